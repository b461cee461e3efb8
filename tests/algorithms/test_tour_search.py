"""Complete runs of the tour algorithms, against brute force and on degenerate instances."""

import json
from itertools import permutations

import numpy as np
import pytest

from app.config import RunConfig
from app.engine import checkpoints
from app.engine.loop import SliceBudget, advance_run, compute_next_state

RNG = np.random.default_rng(5)
SMALL_INSTANCES = {
    "three": {"points": [[0, 0], [3, 0], [0, 4]]},
    "four": {"points": RNG.random((4, 2)).tolist()},
    "eight": {"points": RNG.random((8, 2)).tolist()},
    "one point": {"points": [[2, 2]] * 6},
    "globe": {"points": RNG.uniform(-80, 80, (8, 2)).tolist(), "metric": "great_circle"},
    "one-way three": {"matrix": [[0, 1, 5], [5, 0, 1], [1, 5, 0]]},
    "one-way": {"matrix": RNG.integers(0, 100, (8, 8)).tolist()},
    "negative": {"matrix": RNG.normal(size=(7, 7)).tolist()},
}


def build_config(problem, **settings):
    return RunConfig.model_validate({"problem": {"kind": "tsp"} | problem, "seed": 1} | settings)


def find_best_tour_length(config):
    result = advance_run(config, None, SliceBudget())
    assert sorted(result.state.best.genes) == list(range(config.problem.genome.length))
    return result.state.best.value


def get_edge_set(tour):
    return {frozenset(edge) for edge in zip(tour, np.roll(tour, -1), strict=True)}


@pytest.mark.parametrize("preset", [None, "local_search"])
@pytest.mark.parametrize("name", SMALL_INSTANCES)
def test_small_instances_match_brute_force(name, preset):
    config = build_config(SMALL_INSTANCES[name], preset=preset, stop={"generations": 30})
    all_tours = np.array(
        [(0, *rest) for rest in permutations(range(1, config.problem.genome.length))], np.int32
    )
    assert find_best_tour_length(config) == config.problem.evaluate_population(all_tours).values.min()


@pytest.mark.parametrize(
    ("points", "optimum"),
    [
        ([[x, 0] for x in range(300)], 598),
        ([[x, y] for x in range(16) for y in range(16)], 256),
        ([[x, y] for x in range(6) for y in range(6)] * 15, 36),
    ],
    ids=["line", "grid", "grid of duplicates"],
)
def test_instances_with_tied_distances_are_solved(points, optimum):
    points = np.random.default_rng(1).permutation(points).tolist()
    assert (
        find_best_tour_length(build_config({"points": points}, stop={"generations": 150, "target": optimum}))
        == optimum
    )


@pytest.mark.parametrize(("scatter", "tolerance"), [(0, 1e-9), (1e-6, 0.03)], ids=["twins", "tight clusters"])
def test_clustered_points_match_tour_of_centers(scatter, tolerance):
    rng, stop = np.random.default_rng(4), {"generations": 15}
    cluster_centers = rng.random((60, 2))
    clustered_points = rng.permutation(np.tile(cluster_centers, (14, 1))) + scatter * rng.random((840, 2))
    center_length, clustered_length = (
        find_best_tour_length(build_config({"points": p.tolist()}, stop=stop))
        for p in (cluster_centers, clustered_points)
    )
    assert clustered_length == pytest.approx(center_length, rel=tolerance)


def test_planted_asymmetric_tour_is_found():
    rng = np.random.default_rng(2)
    matrix, planted_tour = rng.integers(2, 30, (120, 120)), rng.permutation(120)
    matrix[rng.random(matrix.shape) < 0.02] = 1
    matrix[planted_tour, np.roll(planted_tour, -1)] = 1
    assert (
        find_best_tour_length(
            build_config({"matrix": matrix.tolist()}, stop={"generations": 200, "target": 120})
        )
        == 120
    )


def test_entropy_selection_preserves_diversity():
    def measure_final_diversity(entropy):
        algorithm = {"kind": "edge_assembly", "entropy": entropy, "restarts": False}
        config = build_config({"cities": 300}, algorithm=algorithm, stop={"generations": 12})
        return advance_run(config, None, SliceBudget()).records["diversity"][-1]

    assert measure_final_diversity(True) > 1.5 * measure_final_diversity(False)


@pytest.mark.parametrize("restarts", [True, False])
def test_mean_increases_only_at_restart(restarts):
    algorithm = {"kind": "edge_assembly", "population": 10, "restarts": restarts}
    records = advance_run(
        build_config({}, algorithm=algorithm, stop={"generations": 60}), None, SliceBudget()
    ).records
    assert (np.diff(records["mean"]) > 0).any() == restarts


def test_incremental_initialization_gives_same_history():
    config = build_config({"cities": 1500}, stop={"generations": 1})
    result, sizes = advance_run(config, None, SliceBudget(seconds=0)), []
    while result.state.pending_count:
        assert (len(result.records), result.stop_reason) == (0, None)
        sizes.append(len(result.state.population) + result.state.pending_count)
        result = advance_run(
            config, checkpoints.from_bytes(checkpoints.to_bytes(result.state)), SliceBudget(seconds=0)
        )
    assert len(sizes) > 1
    assert set(sizes) == {config.algorithm.population}
    records = np.concatenate((result.records, advance_run(config, result.state, SliceBudget()).records))
    assert records.tobytes() == advance_run(config, None, SliceBudget()).records.tobytes()


def test_observer_receives_changed_edges():
    config, observed = build_config({"cities": 80}), {}
    before = compute_next_state(config, config.phases[0], None)
    after = compute_next_state(
        config, config.phases[0], before, lambda stage, plan, _: observed.update({stage: plan})
    )
    assert np.array_equal(
        after.population.genomes, compute_next_state(config, config.phases[0], before).population.genomes
    )
    assert len(observed["crossover"]["added"]) > 0
    for row, parent in enumerate(before.population.genomes):
        removed, added = (
            {frozenset(edge[1:]) for edge in observed["crossover"][name] if edge[0] == row}
            for name in ("removed", "added")
        )
        assert get_edge_set(parent) - removed | added == get_edge_set(after.population.genomes[row])
        assert (observed["survival"]["survivors"][row] == row) == (not added)


def test_local_search_stops_counting_at_the_move_that_meets_the_target():
    def count_evaluations(block):
        algorithm = {"kind": "local_search", "block": block}
        result = advance_run(
            build_config({}, algorithm=algorithm, stop={"target": 9000}), None, SliceBudget()
        )
        assert result.state.best.value <= 9000
        return result.state.evaluations

    assert count_evaluations(10) == count_evaluations(100_000)


def test_initialization_streams_progress_and_can_be_canceled(server):
    path = server.submit_run(
        {
            "problem": {"kind": "tsp", "cities": 20_000},
            "algorithm": {"kind": "edge_assembly", "population": 900},
        }
    )
    with server.connect_stream(path) as socket:
        frames = (frame for frame in map(json.loads, socket) if frame["type"] == "frame")
        first, second = next(frames), next(frames)
    assert first["unbuilt"] > second["unbuilt"] > 0
    assert server.get(path)["evaluations"] >= second["population"]
    assert server.request_json("POST", f"{path}/cancel")["status"] == "cancelled"


def test_timeout_during_initialization_returns_best_and_resumes(server):
    request = {"problem": {"kind": "tsp", "cities": 1500}, "seed": 1}
    path = server.submit_run(request | {"stop": {"seconds": 0}})
    run = server.wait_until_inactive(path)
    assert (run["status"], run["stop_reason"]) == ("finished", "seconds")
    assert run["evaluations"] + run["best"]["unbuilt"] == 100 > run["evaluations"]
    assert sorted(run["best"]["genome"]) == list(range(1500))
    assert server.client.get(f"{path}/generations/0/frame").status_code == 404

    server.request_json("POST", f"{path}/continue", {"stop": {"generations": 1}})
    uninterrupted = server.submit_run(request | {"stop": {"generations": 1}})
    assert server.wait_until_inactive(path)["best"] == server.wait_until_inactive(uninterrupted)["best"]
    assert server.get(f"{path}/history") == server.get(f"{uninterrupted}/history")
