"""The algorithms without operators, through every route that looks into a run."""

import pytest

BENCHMARK = {"kind": "benchmark", "dimensions": 3}


@pytest.mark.parametrize(
    ("problem", "kind", "change", "add_on"),
    [
        (BENCHMARK, "differential_evolution", {"scale": 0.9}, "diagram"),
        (BENCHMARK, "cma_es", {"restarts": False}, "diagram"),
        (BENCHMARK, "particle_swarm", {"inertia": 0.4}, "diagram"),
        ({"kind": "onemax"}, "umda", {"population": 7}, "probabilities"),
    ],
)
def test_run_can_be_inspected_forked_and_imported(server, problem, kind, change, add_on):
    path = server.submit_run({"problem": problem, "algorithm": {"kind": kind}, "stop": {"generations": 6}})
    run = server.wait_until_inactive(path)
    for generation in (0, 3):
        assert server.get(f"{path}/generations/{generation}/frame")["add_ons"][add_on]
        for route in ("explanation", "individuals/1", "individuals/1/ancestry"):
            assert server.get(f"{path}/generations/{generation}/{route}")
    assert server.get(f"{path}/diagnosis")

    fork = server.request_json("POST", f"{path}/forks", {"generation": 3, "algorithm": change})
    fork_path = f"/api/runs/{fork['id']}"
    assert server.wait_until_inactive(fork_path)["generation"] == 6
    assert server.get(f"{fork_path}/history")["mean"][:4] == server.get(f"{path}/history")["mean"][:4]

    imported = server.client.post(
        "/api/runs/import", content=server.client.get(f"{path}/run.evoscope").content
    )
    assert imported.json()["best"] == run["best"]


def test_experiment_compares_optimizers_on_equal_evaluations(server):
    kinds = ("differential_evolution", "cma_es", "particle_swarm")
    base = {"problem": BENCHMARK | {"name": "sphere"}, "stop": {"evaluations": 1010}}
    design = {
        "variants": {kind: base | {"algorithm": {"kind": kind}} for kind in kinds},
        "repeats": 3,
        "seed": 1,
    }
    experiment = server.request_json("POST", "/api/experiments", design)
    variants = server.wait_until_inactive(f"/api/experiments/{experiment['id']}")["variants"]
    assert {run["evaluations"] for variant in variants.values() for run in variant["runs"]} == {1010}
    assert min(kinds, key=lambda kind: variants[kind]["value"]["median"]) == "cma_es"
