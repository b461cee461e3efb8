"""Invariants of every problem and preset, parametrised from the registry."""

import json

import numpy as np
import pytest

from app.assets import STATIC_DIRECTORY
from app.config import RunConfig
from app.engine import checkpoints, serialization
from app.engine.loop import SliceBudget, advance_run
from app.engine.simulated_ratings import add_simulated_ratings
from app.problems import PROBLEMS

PRESETS = [(kind, preset.name) for kind, problem in PROBLEMS.kinds.items() for preset in problem.presets]


@pytest.fixture(params=PRESETS, ids="-".join)
def config(request):
    kind, preset = request.param
    return add_simulated_ratings(
        RunConfig.model_validate({"problem": {"kind": kind}, "preset": preset, "seed": 3}), 8
    )


def remove_stop_rules(config):
    return RunConfig.model_validate(config.to_json() | {"stop": {}})


@pytest.mark.parametrize("kind", PROBLEMS.kinds)
def test_problem_has_view_and_showcase_preset(kind):
    problem = PROBLEMS.kinds[kind]
    assert (STATIC_DIRECTORY / "js" / "views" / f"{kind}.js").is_file()
    assert problem.gallery_preset in [preset.name for preset in problem.presets]


def test_preset_has_stop_limit(config):
    assert (config.stop.generations, config.stop.evaluations, config.stop.seconds) != (None, None, None)


def test_config_resolution_is_idempotent(config):
    resolved = json.loads(serialization.encode_json(config.to_json()))
    assert RunConfig.model_validate(resolved).to_json() == config.to_json()


def test_best_is_a_valid_genome_with_the_reported_value(config):
    problem = config.problem
    result = advance_run(config, None, SliceBudget(6))
    genes = json.loads(
        serialization.encode_json(serialization.serialize_best_solution(problem, result.state))
    )["genome"]
    genomes, best, population = (
        problem.genome.parse_rows([genes], "genomes"),
        result.state.best,
        result.state.population,
    )
    if problem.subjective:
        assert (problem.evaluate_population(genomes).values[0], best.generation) == (
            best.value,
            result.state.generation - 1,
        )
    elif space := problem.objective_space:
        assert (population.genomes[space.find_front(population)] == genomes).all(axis=1).any()
        assert problem.evaluate_population(genomes).values[0] <= best.value == result.records["best"][-1]
    elif problem.relative:
        assert best.generation == result.state.generation
        np.testing.assert_equal(result.records["best_ever"], result.records["best"])
        assert (population.genomes == genomes).all(axis=1).any()
        assert not (problem.sign * population.values > problem.sign * best.value).any()
    else:
        assert problem.evaluate_population(genomes).values[0] == best.value
        assert (problem.sign * result.records["best_ever"] >= problem.sign * result.records["best"]).all()
        assert (np.diff(problem.sign * result.records["best_ever"]) >= 0).all()
    assert ((result.records["diversity"] >= 0) & (result.records["diversity"] <= 1)).all()


def test_run_resumed_from_a_checkpoint_has_the_same_history(config):
    config = remove_stop_rules(config)
    uninterrupted, first = (
        advance_run(config, None, SliceBudget(7)),
        advance_run(config, None, SliceBudget(3)),
    )
    stored = checkpoints.to_bytes(first.state)
    for state in (
        checkpoints.from_bytes(stored),
        first.state,
        first.state,
    ):  # A step must not mutate its input state.
        assert (
            advance_run(config, state, SliceBudget(4)).records.tobytes()
            == uninterrupted.records[3:].tobytes()
        )


def test_scene_and_a_frame_are_small_json(config):
    state = advance_run(config, None, SliceBudget(2)).state
    for message in (
        serialization.serialize_scene(config),
        serialization.serialize_frame(config.problem, state, 0.0),
    ):
        encoded = serialization.encode_json(message)
        assert json.loads(encoded)["picture"]
        assert len(encoded) < 200_000
