"""Invariants of complete runs, for every operator and problem."""

import numpy as np
import pytest

from app.algorithms.genetic import Genetic
from app.config import RunConfig
from app.engine import checkpoints
from app.engine.loop import SliceBudget, advance_run, compute_next_state
from app.operators.selection import SELECTIONS
from app.operators.survival import SURVIVALS
from app.problems import PROBLEMS
from tests.support.operator_cases import find_genome_errors

ADD_ONS = {"islands": {"count": 2, "interval": 2}, "catastrophe": {"stall": 2}, "self_adaptation": {}}
COMPATIBLE_PROBLEM_KINDS = [
    kind
    for kind, problem in PROBLEMS.kinds.items()
    if Genetic.is_compatible(problem()) and not problem.relative
]


def build_config(problem, edits=(), **algorithm):
    algorithm = {"kind": "genetic"} | algorithm
    return RunConfig.model_validate(
        {"problem": problem, "algorithm": algorithm, "seed": 5, "stop": {}, "edits": list(edits)}
    )


def iterate_states(config, generations):
    state = None
    for generation in range(generations + 1):
        yield (state := compute_next_state(config, config.get_phase(generation), state))


def assert_run_invariants(config, generations=5):
    problem, best_score, evaluations = config.problem, -np.inf, -1
    for state in iterate_states(config, generations):
        population, algorithm = state.population, config.get_phase(state.generation).algorithm
        assert len(population.genomes) == len(population.fitness) == len(population) == algorithm.population
        assert not find_genome_errors(problem.genome, population.genomes)
        np.testing.assert_equal(problem.evaluate_population(population.genomes).values, population.values)
        np.testing.assert_equal(
            problem.evaluate_population(state.best.genes[None]).values[0], state.best.value
        )
        assert not (problem.sign * population.values > problem.sign * state.best.value).any()
        assert state.evaluations > evaluations
        evaluations = state.evaluations
        if algorithm.elites and population.fitness is population.values:
            before, best_score = best_score, np.nan_to_num(problem.sign * population.values, nan=-1e308).max()
            assert best_score >= before


@pytest.mark.parametrize("survival", SURVIVALS.kinds)
@pytest.mark.parametrize("selection", SELECTIONS.kinds)
def test_small_population_keeps_size_and_elite_at_full_mutation(selection, survival):
    operators = {
        "selection": {"kind": selection},
        "survival": {"kind": survival},
        "mutation": {"per_gene": 1},
    }
    for size, length, children in ((2, 1, 2), (2, 9, 1), (5, 9, 2), (5, 2, 1)):
        problem = {"kind": "onemax", "length": length}
        assert_run_invariants(
            build_config(problem, population=size, crossover={"children": children}, **operators)
        )


@pytest.mark.parametrize("kind", COMPATIBLE_PROBLEM_KINDS)
def test_compatible_operators_run_and_others_are_rejected(kind):
    choices = Genetic.get_operator_choices(PROBLEMS.kinds[kind]())
    for field, compatible_kinds in choices.items():
        registry = Genetic.model_fields[field].metadata[0]
        for name in registry.kinds:
            if name in compatible_kinds:
                assert_run_invariants(
                    build_config({"kind": kind}, population=5, **{field: {"kind": name}}), 2
                )
            elif compatible_kinds or name != Genetic.model_fields[field].default.kind:
                with pytest.raises(
                    ValueError, match=compatible_kinds[-1] if compatible_kinds else "no effect"
                ):
                    build_config({"kind": kind}, **{field: {"kind": name}})


@pytest.mark.parametrize("kind", COMPATIBLE_PROBLEM_KINDS)
def test_combined_add_ons_run_and_resume(kind):
    config = build_config({"kind": kind}, population=7, **ADD_ONS)
    assert_run_invariants(config, 8)
    uninterrupted, first = (
        advance_run(config, None, SliceBudget(12)),
        advance_run(config, None, SliceBudget(5)),
    )
    for state in (checkpoints.from_bytes(checkpoints.to_bytes(first.state)), first.state, first.state):
        resumed = advance_run(config, state, SliceBudget(7))
        assert resumed.records.tobytes() == uninterrupted.records[5:].tobytes()
        np.testing.assert_equal(resumed.state.population.columns, uninterrupted.state.population.columns)
        np.testing.assert_equal(resumed.state.auxiliary_state, uninterrupted.state.auxiliary_state)


@pytest.mark.parametrize("selection", SELECTIONS.kinds)
@pytest.mark.parametrize("expression", ["sqrt(x)", "sqrt(-2 - x)", "1 / (x - x)"])
def test_nan_value_is_never_best(selection, expression):
    problem = {"kind": "function", "expression": expression, "bounds": [[-1, 1]], "goal": "min"}
    config = build_config(problem, population=12, selection={"kind": selection}, **ADD_ONS)
    assert_run_invariants(config)
    for state in iterate_states(config, 5):
        undefined = np.isnan(state.population.values)
        assert state.statistics.undefined == undefined.sum()
        assert undefined.all() or not np.isnan(state.best.value)


@pytest.mark.parametrize("add_ons", [{}, ADD_ONS], ids=["plain", "add-ons"])
@pytest.mark.parametrize("survival", SURVIVALS.kinds)
def test_population_survival_and_add_ons_can_change_during_a_run(survival, add_ons):
    changes = [
        {"population": 40, "elites": 3, "islands": {"count": 8} if add_ons else None},
        {"population": 7, "elites": 1, "islands": add_ons.get("islands")},
        {"survival": {"kind": "age"}, "population": 21},
        {"survival": {"kind": survival}, "population": 9} | dict.fromkeys(ADD_ONS),
        ADD_ONS,
    ]
    edits = [{"generation": 1 + 2 * index, "algorithm": change} for index, change in enumerate(changes)]
    config = build_config({"kind": "onemax"}, edits, population=4, survival={"kind": survival}, **add_ons)
    assert_run_invariants(config, 12)
    state = list(iterate_states(config, 7))[-1]
    assert (state.auxiliary_state, state.population.columns) == ({}, {})


def test_interleaved_runs_equal_sequential_runs():
    configs = [build_config({"kind": "onemax", "length": n}, population=9, **ADD_ONS) for n in (3, 4)]
    sequential = [[state.population.genomes for state in iterate_states(config, 9)] for config in configs]
    interleaved = [
        [state.population.genomes for state in pair]
        for pair in zip(*(iterate_states(c, 9) for c in configs), strict=True)
    ]
    np.testing.assert_equal(list(map(list, zip(*interleaved, strict=True))), sequential)


@pytest.mark.parametrize(
    ("survival", "evaluations_per_generation"),
    [("generational", 10), ("overproduction", 20), ("mixing", 10), ("age", 3), ("steady_state", 2)],
)
def test_every_child_counts_as_one_evaluation(survival, evaluations_per_generation):
    config = build_config(
        {"kind": "onemax"}, population=10, survival={"kind": survival}, crossover={"children": 1}
    )
    assert [state.evaluations for state in iterate_states(config, 2)] == [
        10,
        10 + evaluations_per_generation,
        10 + 2 * evaluations_per_generation,
    ]


def rebuild_generation(config, before, trace):
    """Recompute the generation after `before` from the plans in `trace` alone."""
    algorithm, genome, islands = config.algorithm, config.problem.genome, []
    parent_population, fitness, children = before.genomes, before.fitness, None
    for stage, plan, recorded_result in trace:
        match stage:
            case "island":
                result = parent_population = before.genomes[plan["adults"]]
                fitness = before.fitness[plan["adults"]]
            case "selection":
                result = parents = algorithm.selection.apply_plan(plan, fitness, config.problem.fitness_sign)
            case "crossover":
                result = children = algorithm.crossover.apply_plan(plan, genome, parent_population, parents)
            case "birth":
                result = children = children[plan["born"]]
            case "mutation":
                algorithm.mutation.apply_plan(plan, genome, result := children)
            case "local_search":
                algorithm.local_search.apply_plan(plan, config.problem, result := children)
            case "evaluation":
                result = config.problem.evaluate_population(children).values
            case "survival" | "catastrophe":
                islands.append(
                    result := np.vstack((parent_population, plan.get("newcomers", children)))[
                        plan["survivors"]
                    ]
                )
            case "migration":
                islands = [result := np.vstack(islands)]
                result[plan["places"]] = result[plan["migrants"]]
        np.testing.assert_equal(result, recorded_result)
    return np.vstack(islands)


@pytest.mark.parametrize(
    ("algorithm", "stages"),
    [({"selection": {"kind": kind}, "population": 8}, set()) for kind in SELECTIONS.kinds]
    + [({"survival": {"kind": kind}, "crossover": {"children": 1}}, {"birth"}) for kind in SURVIVALS.kinds]
    + [
        (
            ADD_ONS | {"population": 11, "local_search": {"kind": "hill_climb"}},
            {"island", "migration", "catastrophe"},
        )
    ],
)
def test_plans_reproduce_each_generation(algorithm, stages):
    config = build_config({"kind": "onemax", "length": 12}, **algorithm)
    state, trace, seen = compute_next_state(config, config.get_phase(0), None), [], set()

    def observer(stage, plan, result):
        trace.append((stage, {name: array.copy() for name, array in plan.items()}, result.copy()))
        seen.add(stage)

    for _ in range(10):
        trace.clear()
        before, state = state, compute_next_state(config, config.get_phase(0), state, observer)
        np.testing.assert_equal(
            rebuild_generation(config, before.population, trace), state.population.genomes
        )
    assert seen >= stages
