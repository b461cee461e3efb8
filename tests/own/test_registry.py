"""Declarations made in the calling process."""

import asyncio
import pickle

import cloudpickle
import numpy as np
import orjson
import pytest

from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run
from app.own import bits, problem
from app.own.loader import UserCodeError
from app.own.registry import register_declaration
from app.workers.tasks import evaluate_genomes, pack_document
from app.workers.worker import LocalWorker

CELL = """
import numpy as np
from app.own import bits, problem
WEIGHT, noise = 2, np.random.default_rng()

def add_noise(value):
    return value + noise.random()

@problem(bits(4), goal="max")
def knapsack(genes, mode="exact"):
    return add_noise(genes.sum()) if mode == "noisy" else WEIGHT * genes.sum()
"""
ONES = np.ones((1, 4), np.uint8)


def execute_cell():
    exec(CELL, variables := {"__name__": "__main__"})
    return variables


def build_config(declared, **settings):
    return RunConfig.model_validate(
        {"problem": register_declaration(declared) | settings, "seed": 1, "stop": {"generations": 3}}
    )


def test_function_without_source_runs_under_a_built_in_name():
    config = build_config(execute_cell()["knapsack"])
    assert config.problem.kind == "own_knapsack"
    assert advance_run(config, None, SliceBudget()).state.best.value == 8


def test_stored_config_outlives_a_new_built_in_kind_of_its_name():
    assert build_config(execute_cell()["knapsack"], kind="knapsack").problem.genome.length == 4


@pytest.mark.parametrize(("length", "ending"), [(5000, "xx"), (10_001, "x… (cut at 10,000 characters)")])
def test_long_description_is_kept_or_visibly_cut(length, ending):
    @problem(bits(4), goal="max", describe=lambda genes: "x" * length)
    def described(genes):
        return 0

    text = build_config(described).problem.decode_solution(ONES[0])["text"]
    assert text.startswith("x" * min(length, 10_000))
    assert text.endswith(ending)


def test_string_setting_is_passed_and_global_generator_is_seeded():
    configs = [build_config(execute_cell()["knapsack"], mode="noisy") for _ in range(2)]
    configs.append(pickle.loads(cloudpickle.dumps(configs[0])))
    (value,) = {config.problem.evaluate_population(ONES).values[0] for config in configs}
    assert 4 < value < 5


def test_worker_receives_the_current_globals():
    variables = execute_cell()

    async def evaluate_with_weights():
        worker = LocalWorker()
        try:
            for variables["WEIGHT"] in (2, 5):
                document = orjson.dumps(register_declaration(variables["knapsack"]))
                reply = await worker.call_task(evaluate_genomes, pack_document("problem", document), ONES)
                values.extend(reply["values"])
        finally:
            worker.stop()

    values = []
    asyncio.run(evaluate_with_weights())
    assert values == [8, 20]


def test_function_declared_twice_keeps_both_declarations():
    def count_ones(genes):
        return genes.sum()

    declared = [problem(bits(length), goal="max")(count_ones) for length in (3, 7)]
    assert [build_config(function).problem.genome.length for function in declared] == [3, 7]
    assert declared[1](ONES) == 4


@pytest.mark.parametrize(("error", "expected"), [(KeyError, UserCodeError), (KeyboardInterrupt,) * 2])
def test_errors_are_wrapped_but_an_interrupt_propagates(error, expected):
    @problem(bits(4), goal="max")
    def failing(genes):
        raise error

    with pytest.raises(expected, match=r"test_registry.py, line \d+" if error is KeyError else None):
        build_config(failing).problem.evaluate_population(ONES)


def test_undeclared_function_is_rejected():
    with pytest.raises(TypeError, match="len is not declared"):
        register_declaration(len)
