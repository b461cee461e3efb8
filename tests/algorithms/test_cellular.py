import numpy as np
import pytest

from app.algorithms.cellular import build_neighbor_table
from app.analysis.cell_grid import serialize_cell_grid
from tests.support.optimizers import build_config, iter_explanations, run_to_end

ONEMAX = {"kind": "onemax", "length": 20}


@pytest.mark.parametrize(
    ("size", "neighborhood", "cell", "expected"),
    [
        (16, "von_neumann", 5, [1, 4, 6, 9]),
        (16, "von_neumann", 0, [12, 3, 1, 4]),
        (16, "moore", 15, [10, 11, 8, 14, 12, 2, 3, 0]),
        (14, "von_neumann", 13, [9, 12, 12, 1]),
        (14, "von_neumann", 11, [7, 10, 8, 3]),
    ],
)
def test_neighbors_wrap_around(size, neighborhood, cell, expected):
    assert build_neighbor_table(size, neighborhood, 1)[cell].tolist() == expected


def test_every_size_has_valid_and_mutual_neighbors():
    for size in range(2, 70):
        table = build_neighbor_table(size, "von_neumann", 1)
        assert all(cell in table[neighbor] for cell in range(size) for neighbor in table[cell])
        assert np.unique(build_neighbor_table(size, "moore", 3)).tolist() == list(range(size))


def test_wider_neighborhood_takes_over_sooner():
    def count_generations(**settings):
        copying = {"kind": "cellular", "crossover": {"kind": "none"}, "mutation": {"kind": "none"}}
        records = run_to_end({"kind": "multimodal"}, copying | settings, generations=150).records
        return np.flatnonzero(records["worst"] == records["best"])[0]

    assert count_generations() > 1.5 * count_generations(neighborhood="moore", radius=3)


def test_explanation_rebuilds_mates_and_survivors():
    settings = {"kind": "cellular", "population": 14, "tournament_size": 3}
    for explanation in iter_explanations(ONEMAX, settings):
        fitness = [adult["fitness"] for adult in explanation["adults"]]
        for cell, child in enumerate(explanation["children"]):
            turn, mate = child["plan"]["selection"]
            assert turn["parent"] == cell
            assert turn["neighbor_fitness"] == [fitness[neighbor] for neighbor in turn["neighbors"]]
            assert mate["parent"] == max(
                (turn["neighbors"][slot] for slot in turn["drawn"]), key=fitness.__getitem__
            )
            assert explanation["survivors"][cell] == {
                "child" if child["fitness"] >= fitness[cell] else "adult": cell
            }


def test_crossover_beyond_the_neighborhood_is_refused():
    with pytest.raises(ValueError, match="two_point"):
        build_config(ONEMAX, {"kind": "cellular", "crossover": {"kind": "panmictic"}})


@pytest.mark.parametrize(("size", "columns", "cell_count"), [(14, 4, 14), (3600, 30, 900)])
def test_grid_shows_values_and_gives_clones_one_hue(size, columns, cell_count):
    problem, settings = {"kind": "onemax", "length": 3}, {"kind": "cellular", "population": size}
    state = run_to_end(problem, settings, generations=0).state
    grid = serialize_cell_grid(build_config(problem, settings).problem, state)["grid"]
    assert (grid["columns"], len(grid["hues"]), grid["levels"][grid["best"]]) == (columns, cell_count, 1)
    assert 1 < len(set(grid["hues"])) <= 8
    assert grid["levels"].min() == 0


def test_grid_survives_rewinding_forking_and_import(server):
    path = server.submit_run(
        {"problem": {"kind": "multimodal"}, "preset": "cellular", "stop": {"generations": 8}}
    )
    server.wait_until_inactive(path)
    fork = server.request_json("POST", f"{path}/forks", {"generation": 4, "algorithm": {"radius": 3}})
    imported = server.client.post(
        "/api/runs/import", content=server.client.get(f"{path}/run.evoscope").content
    )
    fork_path, imported_path = (f"/api/runs/{run['id']}" for run in (fork, imported.json()))
    server.wait_until_inactive(fork_path)

    def get_grid(run_path, generation):
        return server.get(f"{run_path}/generations/{generation}/frame")["add_ons"]["grid"]

    assert get_grid(fork_path, 3) == get_grid(path, 3)
    assert get_grid(fork_path, 8) != get_grid(path, 8) == get_grid(imported_path, 8)
    resized = server.client.post(f"{path}/forks", json={"generation": 4, "algorithm": {"population": 9}})
    assert resized.status_code == 422
