"""Users' operators, in process."""

import pickle
import random

import cloudpickle
import numpy as np
import pytest
from pydantic import ValidationError

from app.analysis.population_table import Window
from app.analysis.trace.serializer import TraceSerializer
from app.config import RunConfig
from app.core.population import Population
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run, compute_next_state, trace_generation
from app.own import crossover, initialization, mutation, repair, selection, survival
from app.own.file import inspect_problem_file
from app.own.loader import UserCodeError
from app.own.registry import PROBLEM_FILES, register_declaration
from tests.support.paths import ROOT

ONEMAX, QUEENS = {"kind": "onemax"}, {"kind": "queens", "n": 8}
SPHERE = {"kind": "benchmark", "name": "sphere"}


def build_config(problem=ONEMAX, generations=4, edits=(), **algorithm):
    algorithm = {
        name: register_declaration(value) if callable(value) else value for name, value in algorithm.items()
    }
    return RunConfig.model_validate(
        {"problem": problem, "algorithm": {"population": 10} | algorithm, "edits": list(edits)}
        | {"seed": 1, "stop": {"generations": generations}}
    )


def run_config(config):
    return advance_run(config, None, SliceBudget())


def serialize_first_trace(config):
    phase = config.phases[0]
    trace = trace_generation(config, phase, compute_next_state(config, phase, None))[1]
    return TraceSerializer(trace, Window()).to_json()


@pytest.fixture
def example_file():
    path = ROOT / "examples" / "operators.py"
    PROBLEM_FILES.activate_file(file := inspect_problem_file(str(path), path.read_text(encoding="utf-8")))
    yield file
    PROBLEM_FILES.deactivate_file(None)


@pytest.mark.parametrize(
    ("problem", "algorithm"),
    [
        ({"kind": "queens", "n": 30}, {"crossover": {"kind": "position_based"}}),
        (SPHERE, {"mutation": {"kind": "cauchy_step"}, "first_population": {"kind": "latin_hypercube"}}),
        (ONEMAX, {"selection": {"kind": "shrinking_pool"}, "survival": {"kind": "best_distinct"}}),
        ({"kind": "knapsack"}, {"repair": {"kind": "limit_ones", "max_ones": 8}}),
        (SPHERE, {"kind": "CrossEntropy"}),
    ],
)
def test_examples_improve_the_mean(example_file, problem, algorithm):
    config = RunConfig.model_validate(
        {"problem": problem, "algorithm": algorithm, "seed": 1, "stop": {"generations": 10}}
    )
    means = config.problem.sign * run_config(config).records["mean"]
    assert {plugin.version for plugin in config.plugins} == {example_file.version}
    assert means[-1] > means[0]


def test_edit_without_version_is_pinned(example_file):
    config = build_config(edits=[{"generation": 2, "algorithm": {"repair": {"kind": "limit_ones"}}}])
    assert config.to_json()["edits"][0]["algorithm"]["repair"]["version"] == example_file.version


def test_trace_shows_the_arguments_and_results_of_each_call():
    calls = []

    @crossover
    def halves(parent_a, parent_b, rng, cut=1):
        children = [*parent_a[:cut], *parent_b[cut:]], [*parent_b[:cut], *parent_a[cut:]]
        calls.append(([parent_a.tolist(), parent_b.tolist()], children))
        return children

    @mutation
    def invert(genes, rng):
        return 1 - genes

    @repair
    def clear_first(genes, rng):
        genes[0] = 0
        return genes

    settings = register_declaration(halves) | {"cut": 7, "rate": 1}
    trace = serialize_first_trace(build_config(crossover=settings, mutation=invert, repair=clear_first))
    adults = {adult["index"]: adult["genome"] for adult in trace["adults"]}
    assert len(calls) == 5
    for index, child in enumerate(trace["children"]):
        parents, children = calls[index // 2]
        assert [adults[parent] for parent in child["parents"]] == parents[:: -1 if index % 2 else 1]
        assert child["crossed"] == children[index % 2]
        assert child["crossed"][:7] == parents[index % 2][:7]
        assert child["unrepaired"] == [1 - gene for gene in child["crossed"]]
        assert child["genome"] == [0, *child["unrepaired"][1:]]


def test_repair_covers_generation_zero_and_restarts():
    @repair
    def clear_all(genes, rng):
        return 0 * genes

    result = run_config(build_config(generations=6, repair=clear_all, catastrophe={"stall": 1}))
    assert result.records["best"].tolist() == [0] * 7


@pytest.mark.parametrize("add_on", [{}, {"islands": {"count": 2, "interval": 1}}, {"self_adaptation": {}}])
def test_every_source_of_random_numbers_replays(add_on):
    @mutation
    def flip_three(genes, rng):
        genes[[rng.integers(10), random.randrange(10, 20), np.random.randint(20, 30)]] ^= 1
        return genes

    config = build_config(mutation=flip_three, **add_on)
    expected = run_config(config)
    state = advance_run(config, None, SliceBudget(2)).state
    resumed = advance_run(pickle.loads(cloudpickle.dumps(config)), state, SliceBudget())
    assert resumed.records.tobytes() == expected.records[2:].tobytes()
    assert run_config(config.with_fields(seed=2)).records.tobytes() != expected.records.tobytes()


def test_rates_limit_the_calls():
    @mutation
    def failing(genes, rng):
        raise AssertionError

    assert (
        run_config(build_config(mutation=register_declaration(failing) | {"per_child": 0})).state.generation
        == 4
    )


def test_reused_result_array_is_copied():
    buffer = np.zeros(8, int)

    @mutation
    def reverse(genes, rng):
        buffer[:] = genes[::-1]
        return buffer

    children = serialize_first_trace(build_config(QUEENS, mutation=reverse, local_search={"kind": "none"}))[
        "children"
    ]
    assert all(child["genome"] == child["crossed"][::-1] for child in children)


@pytest.mark.parametrize(
    ("problem", "change", "message"),
    [
        (
            QUEENS,
            lambda genes: [0, 1, 2, 3, 4, 5, 6, 2],
            r"2 appears more than once and 7 is missing. The genome is \[0, 1, 2, 3, 4, 5, 6, 2\]\nIts input: \[",
        ),
        (QUEENS, lambda genes: genes + 2**32, "gene 0 is 4.29"),
        (QUEENS, lambda genes: genes[1:], r"genomes of 8 numbers, but returned an array of shape \(7,\)"),
        (QUEENS, lambda genes: list("abcdefgh"), "genomes of 8 numbers, but returned a list of length 8"),
        (ONEMAX, lambda genes: genes * 0 + 0.5, "gene 0 is 0.5"),
        (ONEMAX, lambda genes: genes * 0 + 256, "gene 0 is 256"),
        (ONEMAX, lambda genes: 1, "but returned 1."),
        (ONEMAX, lambda genes: None, "Is a `return` missing"),
        (SPHERE, lambda genes: genes * np.nan, "gene 0 is nan"),
        (SPHERE, lambda genes: genes * 0 + 1e9, "must lie between"),
        (
            ONEMAX,
            lambda genes: {}["key"],
            r"raised KeyError: 'key' \(test_operators.py, line \d+\)\nTraceback.*\n.*in faulty",
        ),
    ],
)
def test_invalid_mutation_fails_the_run(problem, change, message):
    @mutation
    def faulty(genes, rng):
        return change(genes)

    with pytest.raises(UserCodeError, match=f"^faulty .*{message}"):
        run_config(build_config(problem, mutation=faulty))


@pytest.mark.parametrize(
    ("field", "decorator", "result", "message"),
    [
        ("crossover", crossover, lambda a, b: a, "two children, but returned an array"),
        (
            "crossover",
            crossover,
            lambda a, b: (a, b * 0),
            r"\[0, 0, 0, 0, 0, 0, 0, 0\]\nFirst parent: .*\nSecond parent",
        ),
        ("selection", selection, lambda fitness, count: [0], "10 integer indices"),
        ("selection", selection, lambda fitness, count: fitness, "10 integer indices"),
        ("selection", selection, lambda fitness, count: [-1] * count, "from 0 to 9, but returned -1"),
        ("survival", survival, lambda parents, offspring: [20] * 10, "from 0 to 19, but returned 20"),
        ("first_population", initialization, lambda genome, count: [range(8)], "array of 10 genomes"),
        ("first_population", initialization, lambda genome, count: np.zeros((count, 8)), "invalid genome"),
    ],
)
def test_invalid_result_of_other_operators_fails_the_run(field, decorator, result, message):
    @decorator
    def faulty(first, second, *others):
        return result(first, second)

    with pytest.raises(UserCodeError, match=f"^faulty .*{message}"):
        run_config(build_config(QUEENS, **{field: faulty}))


def test_selection_gets_maximised_fitness():
    @selection
    def best_only(fitness, count, rng, generation):
        assert (fitness.tolist(), generation) == ([-3, -np.inf, -1], 5)
        return [fitness.argmax()] * count

    operator, fitness = build_config(selection=best_only).algorithm.selection, np.array([3, np.nan, 1])
    assert operator.apply_plan(
        operator.sample_plan(fitness, -1, 2, 5, create_rng(0, 0)), fitness, -1
    ).tolist() == [2, 2]


@pytest.mark.parametrize(
    ("result", "elites", "expected"),
    [
        ([3, 4, 5], 0, [3, 4, 5]),
        ([3, 4, 5], 1, [3, 1, 5]),
        ([2, 3, 5], 2, [2, 1, 5]),
        ([1, 1, 1], 2, [1, 2, 1]),
    ],
)
def test_missing_elites_replace_the_least_fit_survivors(result, elites, expected):
    @survival
    def fixed(parent_fitness, offspring_fitness, count, rng):
        return result

    parents, children = (
        Population(np.zeros((3, 1)), np.array(v), np.array(v)) for v in ([1.0, 9, 5], [6.0, 2, 7])
    )
    plan = build_config(survival=fixed).algorithm.survival.sample_plan(
        parents, children, 1, 3, elites, create_rng(0, 0)
    )
    assert plan["survivors"].tolist() == expected


def test_operator_is_refused_for_other_genomes():
    def identity(genes, rng):
        return genes

    for problem, declared in (
        (ONEMAX, mutation(identity, genomes="reals")),
        ({"kind": "maze"}, mutation(identity)),
    ):
        with pytest.raises(ValidationError, match="'identity' is incompatible"):
            build_config(problem, mutation=declared)


def test_invalid_declarations_name_the_cause():
    def two_arguments(parent_a, parent_b):
        pass

    def with_rate(parent_a, parent_b, rng, rate=0.5):
        pass

    with pytest.raises(TypeError, match=r"two_arguments must take \(parent_a, parent_b, rng\)"):
        crossover(two_arguments)
    with pytest.raises(ValueError, match="genomes must be one or more of bits"):
        crossover(with_rate, genomes="bit")
    with pytest.raises(UserCodeError, match="cannot be called `rate`"):
        register_declaration(crossover(with_rate))
