"""Which calls a batch of genomes causes, and which random numbers they get."""

import random
import zlib

import numpy as np
import pytest

from app.config import RunConfig
from app.engine import evaluation_cache
from app.engine.evaluation_cache import EvaluationCache
from app.engine.loop import SliceBudget, advance_run
from app.own.adapter import create_problem_class
from app.own.file import inspect_problem_file

HEADER = (
    "import random\nimport numpy as np\nfrom app.own import *\n_calls = []\nRNG = np.random.default_rng(1)\n"
)
GENOMES = np.array([[0, 1, 0, 1], [1, 1, 0, 0], [0, 1, 0, 1], [1, 1, 1, 1]], np.uint8)
NOISE_EXPRESSIONS = ["random.random()", "np.random.normal()", "RNG.random()", "genes[0] and random.gauss()"]


def load_problem(expression="genes.sum()", options="", parameters="genes"):
    """Return a problem whose value is `expression`, and the list of its function's arguments."""
    source = f"@problem(bits(4), goal='max', {options})\ndef mine({parameters}):\n"
    source += f"    _calls.append(genes)\n    return {expression}\n"
    file = inspect_problem_file("mine.py", HEADER + source)
    calls = file.load_code().definitions[0].fitness.__globals__["_calls"]
    calls.clear()
    return create_problem_class(file, "mine")(), calls


def run_problem(problem, **algorithm):
    config = {"problem": problem, "algorithm": algorithm, "seed": 1, "stop": {"generations": 5}}
    with EvaluationCache().activate():
        return advance_run(RunConfig.model_validate(config), None, SliceBudget())


@pytest.mark.parametrize("algorithm", [{"population": 20}, {"kind": "rmhc", "block": 20}])
def test_identical_genomes_are_evaluated_once(algorithm):
    problem, calls = load_problem()
    assert run_problem(problem, **algorithm).state.evaluations > 100
    assert len(calls) == len({genes.tobytes() for genes in calls}) <= 16


@pytest.mark.parametrize("algorithm", [{"population": 20}, {"kind": "rmhc", "block": 20}])
def test_noisy_problem_gets_new_random_numbers_for_every_evaluation(algorithm):
    problem, calls = load_problem("_calls.append(noise := random.random()) or noise", "noisy=True")
    result = run_problem(problem, **algorithm)
    assert len(set(calls[1::2])) == len(calls) // 2 == result.state.evaluations
    assert run_problem(problem, **algorithm).records.tobytes() == result.records.tobytes()


def test_function_of_the_generation_is_cached_only_within_it():
    problem, calls = load_problem("generation", parameters="genes, generation")
    assert run_problem(problem, population=50).records["worst"].tolist() == [0, 1, 2, 3, 4, 5]
    assert len(calls) <= 6 * 16


@pytest.mark.parametrize("expression", NOISE_EXPRESSIONS)
def test_value_does_not_depend_on_the_rest_of_the_batch(expression):
    together = load_problem(expression)[0].evaluate_population(GENOMES).values
    problem = load_problem(expression)[0]
    assert together.tolist() == [problem.evaluate_population(genes[None]).values[0] for genes in GENOMES]
    assert together.tolist() == problem.evaluate_population(GENOMES).values.tolist()
    assert together[1] != together[3]


def test_vectorised_function_gets_the_whole_batch():
    problem, calls = load_problem("genes.sum(axis=1)", "vectorised=True")
    run_problem(problem, population=20)
    assert [len(rows) for rows in calls] == [20] * 6


def test_settings_stored_by_release_0_1_0_keep_its_random_numbers():
    problem, _ = load_problem("random.random()")
    stored_settings = {"kind": "mine", "version": problem.version}
    stored_problem = type(problem).model_validate(stored_settings)
    generator = random.Random(zlib.crc32(GENOMES.astype(np.int64).data))
    assert stored_problem.evaluate_population(GENOMES).values.tolist() == [
        generator.random() for _ in GENOMES
    ]
    assert stored_problem.model_dump() == stored_settings
    assert type(problem).model_validate(problem.model_dump()).per_genome_calls


def test_eviction_bounds_the_cache_without_changing_the_run(monkeypatch):
    problem, calls = load_problem("genes.sum() + random.random()")
    expected_records = run_problem(problem, kind="random_search", block=8).records
    call_count = len(calls)
    monkeypatch.setattr(evaluation_cache, "_MAX_FAST_BYTES", 500)
    monkeypatch.setattr(evaluation_cache, "_SLOW_GENOME_SECONDS", 100)
    assert run_problem(problem, kind="random_search", block=8).records.tobytes() == expected_records.tobytes()
    assert len(calls) > 2 * call_count
