import csv
import io

import pytest

from tests.support.api_client import create_member_client
from tests.support.server import wait_until

PATH = "/api/experiments"
BASE = {
    "problem": {"kind": "onemax", "length": 40},
    "algorithm": {"population": 20},
    "stop": {"evaluations": 4000, "target": 40},
}
TWO_VARIANT_DESIGN = {
    "base": BASE,
    "variants": {"calm": {}, "wild": {"algorithm": {"mutation": {"per_gene": 0.4}}}},
    "seed": 5,
}
TWO_VARIANT_DESIGN |= {"repeats": 8}
ENDLESS_DESIGN = {"variants": {"quick": BASE, "endless": BASE | {"stop": {}}}, "repeats": 3}
POPULATION_SWEEP = {"setting": "algorithm.population", "values": [10, 30]}


def submit_experiment(client, design):
    return f"{PATH}/{client.request_json('POST', PATH, design)['id']}"


def open_trial(server, path, variant, seed):
    return (
        f"/api/runs/{server.request_json('POST', f'{path}/runs', {'variant': variant, 'seed': seed})['id']}"
    )


def summarize_run(run):
    return run["best"]["value"], run["evaluations"], run["generation"]


@pytest.fixture(scope="module")
def finished_experiment(server):
    path = submit_experiment(server, TWO_VARIANT_DESIGN | {"name": "Calm or Wild?", "study": "mutation"})
    return path, server.wait_until_inactive(path)


def test_trial_equals_run_with_same_config_and_seed(server, finished_experiment):
    _, experiment = finished_experiment
    assert [experiment[name] for name in ("status", "total", "done", "failed")] == ["finished", 16, 16, 0]
    for variant in experiment["variants"].values():
        assert [trial["seed"] for trial in variant["runs"]] == list(range(5, 13))
        trial = variant["runs"][3]
        run = server.wait_until_inactive(server.submit_run(variant["config"] | {"seed": 8}))
        assert summarize_run(run) == (trial["value"], trial["evaluations"], trial["generation"])
        assert run["stop_reason"] == trial["stop_reason"]
        assert variant["curve"]["median"][-1] == variant["value"]["median"]
    assert [variant["success"]["rate"] for variant in experiment["variants"].values()] == [1, 0]
    assert experiment["comparison"]["verdict"] == "calm beats wild."


def test_progress_brief_and_paginated_responses(server, finished_experiment):
    path, experiment = finished_experiment
    calm_variant = experiment["variants"]["calm"]
    assert calm_variant.keys() - server.get(f"{path}?brief=true")["variants"]["calm"].keys() == {
        "runs",
        "config",
    }
    assert server.get(f"{path}/progress").items() < experiment.items()
    first = server.get(f"{path}/runs?variant=calm&limit=5")
    rest = server.get(f"{path}/runs?variant=calm&cursor={first['next']}")
    assert (first["items"] + rest["items"], rest["next"]) == (calm_variant["runs"], None)
    assert [item["id"] for item in server.get(f"{PATH}?study=mutation&q=wild")["items"]] == [experiment["id"]]
    assert server.get(f"{PATH}?study=mutation&status=failed")["items"] == []
    assert server.get(f"{path}/export?format=json") == experiment


def test_opened_trial_is_exact_after_time_limit(server):
    timed = {"problem": {"kind": "onemax", "length": 20_000}, "algorithm": {}, "stop": {"seconds": 0.15}}
    path = submit_experiment(server, {"variants": {"timed": timed}, "repeats": 1, "seed": 3})
    (trial,) = server.wait_until_inactive(path)["variants"]["timed"]["runs"]
    assert trial["stop_reason"] == "seconds"
    run = open_trial(server, path, "timed", 3)
    assert server.client.delete(path).status_code == 204
    assert server.client.get(path).status_code == 404
    assert summarize_run(server.wait_until_inactive(run)) == (
        trial["value"],
        trial["evaluations"],
        trial["generation"],
    )


def test_sweep_returns_grid_and_setting_columns(server):
    schemes = {
        "setting": "algorithm.selection",
        "values": [{"kind": "roulette"}, {"kind": "tournament", "size": 5}],
    }
    design = {"base": BASE, "sweep": [POPULATION_SWEEP, schemes], "repeats": 2, "seed": 1}
    path = submit_experiment(server, design)
    experiment = server.wait_until_inactive(path)
    name = "population 30, selection roulette"
    grid, variant = experiment["grid"], experiment["variants"][name]
    assert grid["names"][1] == [name, "population 30, selection tournament size=5"]
    assert (grid["value"][1][0], grid["success"][1][0]) == (
        variant["value"]["median"],
        variant["success"]["rate"],
    )
    algorithm = variant["config"]["algorithm"]
    assert (algorithm["population"], algorithm["selection"]["kind"]) == (30, "roulette")
    assert server.request_json("POST", f"{PATH}/preview", design)["variants"][name] == variant["config"]
    row = list(csv.DictReader(io.StringIO(server.client.get(f"{path}/export").content.decode("utf-8-sig"))))[
        5
    ]
    assert [row[key] for key in ("variant", "algorithm.population", "algorithm.selection")] == [
        name,
        "30",
        "roulette",
    ]
    assert (row["seed"], float(row["value"])) == ("2", variant["runs"][1]["value"])


def test_swept_kind_preserves_swept_parameter(server):
    rates = {"setting": "algorithm.crossover.rate", "values": [0.25]}
    kinds = {"setting": "algorithm.crossover.kind", "values": ["uniform"]}
    base = BASE | {"algorithm": {"crossover": {"kind": "one_point"}}}
    (config,) = server.request_json("POST", f"{PATH}/preview", {"base": base, "sweep": [rates, kinds]})[
        "variants"
    ].values()
    assert config["algorithm"]["crossover"].items() >= {"kind": "uniform", "rate": 0.25}.items()


def test_csv_escapes_names_and_leaves_undefined_values_empty(server):
    name = '=HYPERLINK("x"),\nü'
    undefined_problem = {"kind": "function", "expression": "sqrt(x)", "bounds": [[-2, -1]]}
    config = {
        "problem": undefined_problem,
        "algorithm": {"kind": "random_search"},
        "stop": {"generations": 1},
    }
    path = submit_experiment(server, {"variants": {name: config, "twin": config}, "repeats": 2})
    variant = server.wait_until_inactive(path)["variants"][name]
    assert (variant["runs"][0]["value"], variant["value"], variant["curve"]["median"][-1]) == (
        None,
        None,
        None,
    )
    row = next(csv.DictReader(io.StringIO(server.client.get(f"{path}/export").content.decode("utf-8-sig"))))
    assert (row["variant"], row["value"]) == (f"'{name}", "")


def test_partial_results_persist_across_pause_and_cancel(server):
    path = submit_experiment(server, ENDLESS_DESIGN)
    wait_until(lambda: server.get(f"{path}?wait=0.05")["variants"]["quick"]["runs"])
    assert server.request_json("POST", f"{path}/pause")["status"] == "paused"
    paused_progress = server.get(f"{path}/progress?wait=30")
    assert server.request_json("POST", f"{path}/resume")["status"] == "running"
    wait_until(lambda: server.get(f"{path}/progress")["seconds"] > paused_progress["seconds"])
    experiment = server.request_json("POST", f"{path}/cancel")
    assert (experiment["status"], experiment["variants"]["endless"]["runs"]) == ("cancelled", [])
    assert experiment["done"] == len(experiment["variants"]["quick"]["runs"]) > 0
    assert experiment["comparison"]["notes"][0]["kind"] == "unfinished"
    assert server.client.post(f"{path}/resume").status_code == 409


def create_sweep_design(setting, *values):
    return {"base": BASE, "sweep": [{"setting": setting, "values": list(values)}]}


@pytest.mark.parametrize(
    ("design", "field", "expected_text"),
    [
        ({"base": BASE}, "variants", "either"),
        ({"variants": {"a": {}}}, "variants.a.problem", "required"),
        (
            TWO_VARIANT_DESIGN | {"variants": {"a": {"algorithm": {"population": 1}}}},
            "variants.a.algorithm.population",
            "2",
        ),
        (
            TWO_VARIANT_DESIGN | {"base": {"problem": {"kind": "onemax", "length": 0}}},
            "base.problem.length",
            "'calm'",
        ),
        ({"variants": {"a": {"problem": {"kind": "biomorphs"}}}}, "variants.a.problem", "waits for a person"),
        (TWO_VARIANT_DESIGN | {"repeats": 10**6}, "repeats", "at most 25,000 repeats"),
        (TWO_VARIANT_DESIGN | {"seed": 2**53 - 2}, "seed", "at most"),
        (
            TWO_VARIANT_DESIGN | {"base": BASE | {"edits": [{"generation": 1, "seed": 2}]}},
            "base.edits.0",
            "only its algorithm",
        ),
        (
            TWO_VARIANT_DESIGN | {"base": BASE | {"stop": {}}, "measure": "evaluations"},
            "base.stop.target",
            "needs a target",
        ),
        (create_sweep_design("algorithm.population", 10, 1), "sweep.0.values.1", "2"),
        (create_sweep_design("algorithm.populaton", 10), "sweep.0.setting", "the valid fields are"),
        (create_sweep_design("algorithm.selecton.size", 10), "sweep.0.setting", "the valid fields are"),
        (create_sweep_design("algorithm.population", 10, 10), "sweep.0.values", "more than once"),
        (create_sweep_design("algorithm.population", 10**30), "sweep.0.values", "cannot be stored"),
        (create_sweep_design("algorithm.population", *range(2, 403)), "sweep", "EVOSCOPE_MAX_VARIANTS"),
        (create_sweep_design("algorithm", 3), "sweep.0.values.0", ""),
        (create_sweep_design("preset", ["x"]), "sweep.0.values.0", ""),
        (create_sweep_design("seed", 1, 2), "sweep.0.setting", "starts with"),
        ({"base": BASE, "sweep": [POPULATION_SWEEP] * 2}, "sweep.1.setting", "different"),
        (
            create_sweep_design("stop.target", *range(400)) | {"base": {"name": "x" * 200_000}},
            "base",
            "MAX_BODY_BYTES",
        ),
    ],
)
def test_invalid_design_error_names_field(server, design, field, expected_text):
    response = server.client.post(PATH, json=design)
    assert response.status_code == 422
    (error,) = response.json()["detail"]
    assert error["field"] == field
    assert expected_text in error["msg"]


def test_only_existing_trial_can_be_opened(server, finished_experiment):
    for choice, expected_text in (
        ({"variant": "tame", "seed": 5}, "calm; wild"),
        ({"variant": "calm", "seed": 4}, "5 to 12"),
    ):
        response = server.client.post(f"{finished_experiment[0]}/runs", json=choice)
        assert (response.status_code, expected_text in response.text) == (422, True)


def test_experiment_is_private_to_owner(server):
    student, other = create_member_client(server), create_member_client(server)
    path = submit_experiment(student, TWO_VARIANT_DESIGN)
    routes = [("GET", suffix) for suffix in ("", "/progress", "/export", "/runs?variant=calm")]
    routes += [("POST", f"/{suffix}") for suffix in ("runs", "pause", "resume", "cancel")] + [("DELETE", "")]
    assert {other.request(method, path + suffix).status_code for method, suffix in routes} == {404}
    assert other.request_json("GET", PATH)["items"] == []
    assert [item["owner_name"] for item in student.request_json("GET", PATH)["items"]] == ["A colleague"]
    assert server.wait_until_inactive(path)["status"] == "finished"


def test_quotas_count_experiments_with_runs(server):
    student = create_member_client(server, active_runs=1, runs=3, genes=1000)
    oversized_response = student.post(PATH, json=create_sweep_design("algorithm.population", 20, 30))
    assert (oversized_response.status_code, oversized_response.json()["detail"][0]["field"]) == (
        422,
        "sweep.0.values.1",
    )
    assert "this one as 4" in student.post(PATH, json=TWO_VARIANT_DESIGN | {"repeats": 200}).json()["detail"]
    path = submit_experiment(student, ENDLESS_DESIGN | {"repeats": 100})
    assert (
        student.post("/api/runs", json=BASE).status_code
        == student.post(PATH, json=TWO_VARIANT_DESIGN).status_code
        == 429
    )
    student.request_json("POST", f"{path}/cancel")
    server.wait_until_inactive(submit_experiment(student, TWO_VARIANT_DESIGN))
    assert "stored runs is reached" in student.post("/api/runs", json=BASE).json()["detail"]
    student.request_json("DELETE", path)
    assert student.post("/api/runs", json=BASE).status_code == 201


def test_exhausted_quota_pauses_experiment_until_raised(server):
    student = create_member_client(server, seconds=1e-6)
    path = submit_experiment(student, TWO_VARIANT_DESIGN)
    paused, user = server.wait_until_inactive(path), student.request_json("GET", "/api/me")
    assert (paused["status"], "used up" in paused["error"]) == ("paused", True)
    # A batch that the quota aborts is charged, but adds nothing to the experiment's `seconds`.
    assert user["spent"] >= max(paused["seconds"], 1e-6)
    assert student.post(f"{path}/resume").status_code == 429
    server.request_json("PATCH", f"/api/tokens/{user['id']}", {"quota": {"seconds": 100}})
    student.request_json("POST", f"{path}/resume")
    finished = server.wait_until_inactive(path)
    assert finished["done"] == 16
    assert student.request_json("GET", "/api/me")["spent"] >= finished["seconds"] > 0
