"""Suites and searches from Python, on problems whose value is not simply their best individual's."""

import json
from zipfile import ZipFile

import matplotlib
import moocore
import pytest

import evoscope as evo

matplotlib.use("agg")


@evo.problem(evo.reals(1, 0, 1), goal="min", constraints=lambda x: [0.92 - x[0]])
def narrow(x):
    return x[0]


@pytest.fixture(scope="module")
def suite_result():
    suite = {
        "zdt1": {"problem": {"kind": "multiobjective", "name": "zdt1", "dimensions": 3}},
        "peaks": {"kind": "moving_peaks"},
        "narrow": {
            "problem": narrow,
            "algorithm": {"mutation": {"kind": "none"}, "crossover": {"kind": "none"}},
        },
    }
    sweep = {"algorithm.population": [8, 20]}
    return evo.compare(suite=suite, sweep=sweep, stop={"generations": 8}, repeats=8, seed=1, progress=False)


def test_trial_of_several_objectives_has_its_front_and_hypervolume(suite_result):
    variant = suite_result.variants["population 20 on zdt1"]
    reference_point = evo.solve(**variant["config"], progress=False).front.reference_point
    for run in variant["runs"]:
        assert run["value"] == run["curve"]["value"][-1]
        assert run["value"] == pytest.approx(moocore.hypervolume(run["best"]["front"], ref=reference_point))
    assert suite_result.suite["problems"][0]["ranks"] == [2, 1]


def test_moving_peaks_reports_offline_error_and_no_ecdf(suite_result):
    variant = suite_result.variants["population 20 on peaks"]
    history = evo.solve(**variant["config"], progress=False).history
    curve = variant["runs"][0]["curve"]
    assert curve["value"] == history["offline_error"][curve["generation"]].tolist()
    assert variant["by_generation"]["mean"][-1] == pytest.approx(variant["value"]["mean"])
    assert (variant["problem"]["goal"], variant["ecdf"]) == ("min", None)


def test_infeasible_trials_have_no_value_in_any_output(suite_result, tmp_path):
    variant = suite_result.variants["population 8 on narrow"]
    feasible_count = sum(run["feasible"] for run in variant["runs"])
    assert 0 < feasible_count < 8
    assert variant["by_generation"]["count"] == feasible_count
    assert variant["ecdf"]["fraction"][-1] <= feasible_count / 8
    suite_result.export_ioh(tmp_path / "ioh.zip")
    with ZipFile(tmp_path / "ioh.zip") as archive:
        metadata_name, data_name = [name for name in archive.namelist() if name.startswith("5_")]
        runs = json.loads(archive.read(metadata_name))["scenarios"][0]["runs"]
        values = [line.split()[1] for line in archive.read(data_name).decode().splitlines()]
    assert [run["best"]["y"] is not None for run in runs] == [run["feasible"] for run in variant["runs"]]
    assert min(float(value) for value in values if value not in ("raw_y", "NA")) >= 0.92


def test_plots_select_a_problem(suite_result):
    assert len(suite_result.plot("ecdf").lines) == 2
    assert suite_result.plot("mean", problem="peaks").get_title().startswith("Offline error")
    with pytest.raises(ValueError, match="one of zdt1, peaks, narrow"):
        suite_result.plot()


def test_search_gives_the_same_result_here_and_on_a_server(server):
    search = {"settings": {"algorithm.population": {"low": 4, "high": 60}, "algorithm.elites": [0, 1]}}
    arguments = {
        "search": search | {"candidates": 4, "confirmation_repeats": 4},
        "stop": {"evaluations": 200},
    }
    arguments |= {"repeats": 6, "seed": 1, "progress": False}
    with evo.Client(server.url, server.key) as client:
        local, remote = (
            compare({"kind": "onemax"}, **arguments) for compare in (evo.compare, client.compare)
        )
    assert local.search == remote.search
    local_runs, remote_runs = (result.variants[result.search["winner"]]["runs"] for result in (local, remote))
    assert [run["seed"] for run in local_runs] == [7, 8, 9, 10]
    assert [run | {"seconds": 0} for run in local_runs] == [run | {"seconds": 0} for run in remote_runs]
