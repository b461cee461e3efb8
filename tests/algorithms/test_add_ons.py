import json

import numpy as np
import pytest

from app.algorithms.add_ons.self_adaptation import RATE_FACTORS
from app.core.random import create_rng
from app.engine import serialization
from app.engine.loop import compute_next_state
from app.problems.onemax import OneMax
from tests.algorithms.test_genetic import build_config, iterate_states

NO_VARIATION = {"crossover": {"kind": "none"}, "mutation": {"kind": "none"}}


def build_onemax_config(length=8, **algorithm):
    return build_config({"kind": "onemax", "length": length}, **algorithm)


def build_given_population(*counts):
    """Return `first_population` settings with one string per entry of `counts`, which is its number of ones."""
    return {"kind": "given", "genomes": [[1] * ones + [0] * (8 - ones) for ones in counts]}


def get_add_on_frame_data(config, state):
    return json.loads(serialization.encode_json(serialization.serialize_frame(config.problem, state, 0.0)))[
        "add_ons"
    ]


def test_given_population_is_padded_with_random_genomes():
    (state,) = iterate_states(
        build_onemax_config(population=30, first_population=build_given_population(8, 0)), 0
    )
    assert list(state.population.values[:2]) == [8, 0]
    assert len(np.unique(state.population.genomes, axis=0)) > 20


def test_heuristic_initializes_configured_fraction(monkeypatch):
    monkeypatch.setattr(
        OneMax, "build_heuristic_genomes", lambda self, count, rng: np.ones((count, 64), np.uint8)
    )
    (state,) = iterate_states(
        build_onemax_config(64, population=10, first_population={"kind": "heuristic", "share": 0.3}), 0
    )
    assert list(state.population.values == 64) == [True] * 3 + [False] * 7


@pytest.mark.parametrize(
    ("algorithm", "message"),
    [
        ({"first_population": {"kind": "heuristic"}}, "has no heuristic"),
        ({"first_population": {"kind": "given", "genomes": [[1, 0]]}}, "expected 8 genes, got 2"),
        (
            {"first_population": build_given_population(1, 2, 3), "population": 2},
            r"at most population \(2\) rows, got 3",
        ),
        ({"islands": {"count": 4}, "population": 11, "elites": 2}, "population of at least 12"),
        ({"islands": {"count": 2, "migrants": 5}, "population": 10}, "at most 4"),
    ],
)
def test_invalid_add_on_is_rejected(algorithm, message):
    with pytest.raises(ValueError, match=message):
        build_onemax_config(**algorithm)


def test_given_population_can_shrink_by_edit():
    edits = [{"generation": 1, "algorithm": {"population": 2}}]
    config = build_onemax_config(population=3, first_population=build_given_population(1, 2, 3), edits=edits)
    assert [len(state.population) for state in iterate_states(config, 1)] == [3, 2]


def test_restart_follows_stall_and_keeps_best():
    config = build_onemax_config(
        population=10, first_population=build_given_population(8), catastrophe={"stall": 3, "share": 0.7}
    )
    history = list(iterate_states(config, 9))
    restart_frames = {
        state.generation: get_add_on_frame_data(config, state)
        for state in history
        if get_add_on_frame_data(config, state)
    }
    assert restart_frames == {4: {"newcomers": 7}, 8: {"newcomers": 7}}
    assert sorted(history[4].population.values[:3]) == sorted(history[3].population.values)[-3:]
    assert history[4].evaluations - history[3].evaluations == 7


def test_migration_replaces_worst_of_next_island():
    islands = {"count": 3, "interval": 2, "migrants": 1}
    config = build_onemax_config(
        population=6,
        first_population=build_given_population(1, 1, 4, 4, 7, 7),
        islands=islands,
        **NO_VARIATION,
    )
    history = list(iterate_states(config, 3))
    assert [state.population.values.tolist() for state in history[1:3]] == [
        [1, 1, 4, 4, 7, 7],
        [1, 7, 4, 1, 7, 4],
    ]
    assert "migration" not in get_add_on_frame_data(config, history[1])
    assert get_add_on_frame_data(config, history[2])["islands"][0] == {
        "size": 2,
        "best": 7,
        "mean": 4,
        "values": [7, 1],
    }
    assert get_add_on_frame_data(config, history[3])["migration"] == {
        "generation": 2,
        "destinations": [1, 2, 0],
        "migrants": 1,
    }


def test_islands_without_migrants_stay_isolated():
    islands = {"count": 2, "interval": 1, "migrants": 0}
    config = build_onemax_config(
        population=5,
        first_population=build_given_population(0, 0, 8, 8, 8),
        islands=islands,
        mutation={"kind": "none"},
    )
    assert list(iterate_states(config, 10))[-1].population.values.tolist() == [0, 0, 8, 8, 8]


def test_random_migration_route_is_derangement():
    config = build_onemax_config(islands={"route": "random"})
    (state,) = iterate_states(config, 0)
    plans = [
        config.algorithm.islands.sample_migration_plan(state.population, 1.0, create_rng(1, g))
        for g in range(60)
    ]
    routes = np.array([plan["destinations"] for plan in plans])
    assert (np.sort(routes) == np.arange(4)).all()
    assert (routes != np.arange(4)).all()
    assert set(routes[:, 0]) == {1, 2, 3}


def test_excessive_mutation_rate_adapts_downward():
    config = build_onemax_config(200, mutation={"per_gene": 0.1}, self_adaptation={"reach": 20})
    adapted, fixed = (
        list(iterate_states(run_config, 120))[-1]
        for run_config in (config, build_onemax_config(200, mutation={"per_gene": 0.1}))
    )
    assert 1 / 20 <= get_add_on_frame_data(config, adapted)["rate_factors"]["mutation"] < 0.2
    assert adapted.best.value > fixed.best.value + 10


@pytest.mark.parametrize("survival", ["generational", "mixing", "age"])
def test_rate_factors_persist_through_survival_and_migration(survival):
    config = build_onemax_config(
        64,
        population=15,
        selection={"size": 1},
        crossover={"rate": 1, "kind": "uniform", "children": 1},
        mutation={"per_gene": 0.4},
        survival={"kind": survival},
        self_adaptation={"learning_rate": 0.05},
        islands={"count": 3, "interval": 2},
        catastrophe={"stall": 3},
    )
    state, factor_by_genome, repeat_count = compute_next_state(config, config.get_phase(0), None), {}, 0
    for _ in range(15):
        state = compute_next_state(config, config.get_phase(0), state)
        for genes, factor in zip(
            state.population.genomes, state.population.columns[RATE_FACTORS["mutation"]], strict=True
        ):
            repeat_count += genes.tobytes() in factor_by_genome
            assert factor_by_genome.setdefault(genes.tobytes(), factor) == factor
    assert repeat_count > 30


def test_grow_mutation_uses_adapted_rates():
    config = build_config({"kind": "maze"}, mutation={"per_child": 0.3}, self_adaptation={"learning_rate": 1})
    state, plans = compute_next_state(config, config.get_phase(0), None), {}
    compute_next_state(config, config.get_phase(0), state, lambda stage, plan, _: plans.update({stage: plan}))
    rates, mutated = plans["mutation"]["rates"], plans["mutation"]["actions"] > 0
    assert mutated[rates == 1].all()
    assert mutated[rates > 0.3].mean() > mutated[rates < 0.3].mean() + 0.2
