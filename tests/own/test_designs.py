"""The design problems of the examples and the manual, on a real server."""

import re

import pytest

from tests.support.paths import ROOT, read_manual_page
from tests.support.server import Server, wait_until

EXAMPLE_SOURCE = (ROOT / "examples" / "designs.py").read_text(encoding="utf-8")
TANK_SOURCE = re.findall(r"```python\n(.*?)```", read_manual_page("guide/own-problems.md"), re.DOTALL)[1]
OVERLOADED_BRIDGE = {"kind": "truss_bridge", "load": 9000}


@pytest.fixture(scope="module")
def design_server(tmp_path_factory):
    path = tmp_path_factory.mktemp("designs") / "designs.py"
    path.write_text(EXAMPLE_SOURCE + TANK_SOURCE, encoding="utf-8")
    with Server(path.with_name("data"), workers=1, problems=path) as server:
        wait_until(lambda: server.get("/healthz")["problems"] != "loading")
        yield server


def finish_run(server, problem, **config):
    path = server.submit_run({"problem": problem, "seed": 1, "stop": {"generations": 2}} | config)
    return path, server.wait_until_inactive(path)


def test_default_solves_the_pressure_vessel(design_server):
    _, run = finish_run(
        design_server, {"kind": "pressure_vessel"}, stop={"target": 6059.72, "evaluations": 30_000}
    )
    assert (run["stop_reason"], run["best"]["feasible"], run["best"]["violation"]) == ("target", True, 0)
    optimum = {"shell": 13, "head": 7, "radius": 42.098, "length": 176.637}
    assert run["best"]["solution"]["variables"] == pytest.approx(optimum, abs=0.01)


@pytest.mark.parametrize("kind", ["pressure_vessel", "truss_bridge", "moving_target", "tank"])
def test_example_is_drawn_and_explained(design_server, kind):
    path, run = finish_run(design_server, {"kind": kind})
    picture = design_server.get(f"{path}/generations/2/frame")["picture"]
    assert (run["status"], picture.get("draw_error"), len(picture["drawings"])) == ("finished", None, 7)
    assert " = " in design_server.get(f"{path}/generations/2/explanation?count=1")["children"][0]["phenotype"]


def test_infeasible_run_misses_its_target_and_survives_export(design_server):
    path, run = finish_run(design_server, OVERLOADED_BRIDGE, stop={"target": 1e9, "generations": 2})
    assert (run["stop_reason"], run["best"]["feasible"]) == ("generations", False)
    history = design_server.get(f"{path}/history")
    assert (history["best_ever"], history["feasible_fraction"]) == ([None] * 3, [0] * 3)
    assert history["least_violation"][-1] == run["best"]["violation"] > 0

    archive = design_server.client.get(f"{path}/run.evoscope").raise_for_status().content
    copy = design_server.client.post("/api/runs/import", content=archive).raise_for_status().json()
    assert copy["best"] == run["best"]
    tables = [design_server.get(f"{prefix}/generations/2") for prefix in (path, f"/api/runs/{copy['id']}")]
    assert tables[0]["violations"] == tables[1]["violations"]


def test_evaluate_reports_violations(design_server):
    request = {"problem": {"kind": "pressure_vessel"}, "genomes": [[13, 7, 42, 180], [1, 7, 42, 180]]}
    violations = design_server.request_json("POST", "/api/evaluate", request)["violations"]
    assert violations == pytest.approx([0, 0.0193 * 42 / 0.0625 - 1])


def test_experiment_ranks_infeasible_trials_last(design_server):
    too_thin = {"kind": "given", "genomes": [[1, 1, 10, 10]] * 2}
    variants = {"cheap": {"algorithm": {"population": 2, "first_population": too_thin}}, "default": {}}
    base = {"problem": {"kind": "pressure_vessel"}, "stop": {"generations": 0}}
    created = design_server.request_json(
        "POST", "/api/experiments", {"base": base, "variants": variants, "repeats": 3}
    )
    experiment = design_server.wait_until_inactive(f"/api/experiments/{created['id']}")
    cheap = experiment["variants"]["cheap"]
    assert (cheap["infeasible"], cheap["value"], cheap["runs"][0]["feasible"]) == (3, None, False)
    assert experiment["comparison"]["ranking"] == ["default", "cheap"]
    assert "infeasible" in [note["kind"] for note in experiment["comparison"]["notes"]]
