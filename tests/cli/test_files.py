"""The options --file, --option and --export of `evoscope run`."""

import json
from pathlib import Path

import pytest

from app.cli import files
from app.cli.exit_codes import CommandError

ITEMS = "Capacity: 5\nweight,value\n1,2\n3,4\n"


@pytest.mark.parametrize("is_experiment", [False, True])
def test_config_overrides_file(tmp_path, is_experiment):
    (tmp_path / "items.csv").write_text(ITEMS)
    config = {"problem": {"kind": "knapsack", "capacity": 3}}
    request = {"base": config, "repeats": 2} if is_experiment else config
    files.add_problem_file(request, tmp_path / "items.csv", ["weight=2"], quiet=True)
    assert config["problem"] == {"kind": "knapsack", "capacity": 3, "items": [[2, 1], [4, 3]], "names": None}


@pytest.mark.parametrize(
    ("assignments", "expected"), [(["weight"], "must be NAME=VALUE"), ([], "absent.csv: No such file")]
)
def test_invalid_file_options_are_rejected(tmp_path, assignments, expected):
    with pytest.raises(CommandError) as error:
        files.add_problem_file({"problem": {"kind": "tsp"}}, tmp_path / "absent.csv", assignments, quiet=True)
    assert expected in error.value.message


@pytest.mark.parametrize(
    ("config", "path", "expected"),
    [
        ({"problem": {"kind": "onemax"}}, "best.csv", "problem onemax exports none"),
        ({"problem": {"kind": "tsp"}}, "absent/best.csv", "absent does not exist"),
        ({"base": {"problem": {"kind": "tsp"}}}, "best.csv", "is an experiment"),
    ],
)
def test_export_is_rejected_before_the_run(config, path, expected):
    with pytest.raises(CommandError) as error:
        files.check_export_paths(config, [Path(path)])
    assert expected in error.value.message


def test_best_solution_is_exported(tmp_path):
    problem = {"kind": "tsp", "points": [[0, 0], [3, 0], [3, 4]]}
    run = {"config": {"problem": problem}, "best": {"genome": [2, 0, 1], "solution": {"tour": [2, 0, 1]}}}
    files.export_best_solution(json.dumps(run).encode(), [tmp_path / "best.tour"])
    assert "Length = 12\n" in (tmp_path / "best.tour").read_text()
