"""The contract over the registries: whatever a submission may use pays for its use of the objective."""

import typing

import numpy as np
import pytest

from app.algorithms import ALGORITHMS
from app.assignments.budget_rules import CHARGED_KINDS, REFUSAL_REASONS, is_permitted
from app.assignments.resolution import list_permitted_choices
from app.core.component import ComponentRegistry, ConfigModel
from app.core.errors import FieldValidationError
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run
from app.problems import PROBLEMS
from tests.support.assignments import build_assignment

REGISTRIES = {"algorithm": ALGORITHMS} | {
    name: item
    for algorithm in ALGORITHMS.built_in.values()
    for name, field in algorithm.model_fields.items()
    for item in field.metadata
    if isinstance(item, ComponentRegistry)
}
BUDGET = 333
BITS = {"kind": "onemax", "length": 60}
REALS = {"kind": "benchmark", "name": "rastrigin", "dimensions": 4}
TOUR = {"kind": "tsp", "cities": 30}
FRONT = {"kind": "multiobjective", "name": "zdt1"}
MAZE = {"kind": "maze"}
CLIMB = {"kind": "hill_climb", "tries": 4}
ADD_ONS = [
    {"local_search": CLIMB},
    {"local_search": CLIMB | {"inheritance": "baldwinian"}},
    {"local_search": CLIMB | {"share": 0.2}, "islands": {"count": 2}},
    {"catastrophe": {"stall": 1}, "random_immigrants": {}, "hypermutation": {}},
]


def find_problem(kind):
    for problem in (BITS, REALS, TOUR, FRONT, MAZE):
        if ALGORITHMS.built_in[kind].is_compatible(
            PROBLEMS.built_in[problem["kind"]].model_validate(problem)
        ):
            return problem
    raise AssertionError(f"No problem of this test suits {kind}")


def run_with_audit(problem, algorithm):
    """Run one trial. Return its last state, and the number of distinct genomes evaluated up to that state."""
    config = build_assignment(problem=problem, max_evaluations=BUDGET)[1](algorithm)
    genomes_seen, (objective, data) = set(), config.problem.objective
    evaluate_population = config.problem.evaluate_population

    def record_call(function):
        return lambda genomes, *arguments: (
            genomes_seen.update(map(bytes, genomes)) or function(genomes, *arguments)
        )

    object.__setattr__(config.problem, "objective", (record_call(objective), data))
    object.__setattr__(config.problem, "evaluate_population", record_call(evaluate_population))
    state, seen_count = None, 0
    while True:
        result = advance_run(config, state, SliceBudget(generations=1))
        if result.state is not state:  # Otherwise the generation was discarded, with all that it found.
            state, seen_count = result.state, len(genomes_seen)
        if result.stop_reason:
            return state, seen_count


@pytest.mark.parametrize("stage", REGISTRIES)
def test_every_kind_is_either_charged_or_refused_with_a_reason(stage):
    kinds = set(REGISTRIES[stage].built_in)
    assert {
        kind for kind in kinds if is_permitted(stage, kind, False, ()) == (kind in REFUSAL_REASONS)
    } == set()
    assert CHARGED_KINDS.get(stage, kinds) <= kinds


def test_users_code_is_refused_unless_allowed():
    assert not is_permitted("selection", "my_selection", True, ())
    assert not is_permitted("crossover", "uniform", True, ())
    assert is_permitted("repair", "my_repair", True, ["my_repair"])


def test_no_permitted_setting_can_hold_a_genome():
    def iter_annotations(annotation):
        yield annotation
        if isinstance(annotation, type) and issubclass(annotation, ConfigModel):
            for field in annotation.model_fields.values():
                yield from iter_annotations(field.annotation)
        for argument in typing.get_args(annotation):
            yield from iter_annotations(argument)

    kinds_with_lists = {
        kind
        for registry in REGISTRIES.values()
        for kind, member in registry.built_in.items()
        if any(typing.get_origin(item) in (list, tuple, dict) for item in iter_annotations(member))
    }
    assert "given" in kinds_with_lists
    assert kinds_with_lists <= REFUSAL_REASONS.keys()


@pytest.mark.parametrize("kind", sorted(CHARGED_KINDS["algorithm"]))
def test_algorithm_is_charged_for_every_genome_that_it_evaluates(kind):
    state, seen_count = run_with_audit(find_problem(kind), {"kind": kind})
    assert 0 < seen_count <= state.evaluations + state.moves <= BUDGET


@pytest.mark.parametrize("add_ons", ADD_ONS, ids=str)
def test_add_on_is_charged_for_every_genome_that_it_evaluates(add_ons):
    state, seen_count = run_with_audit(BITS, {"population": 10} | add_ons)
    assert state.generation > 2
    assert seen_count <= state.evaluations + state.moves <= BUDGET
    assert ("local_search" in add_ons) == (seen_count > state.evaluations)


@pytest.mark.parametrize("kind", sorted(CHARGED_KINDS["local_search"] - {"none"}))
def test_local_search_moves_end_the_trial(kind):
    resolve = build_assignment(problem=TOUR, max_evaluations=10_000)[1]
    config = resolve({"population": 4, "local_search": {"kind": kind}})
    state = advance_run(config, None, SliceBudget()).state
    assert state.evaluations < state.moves
    assert 5000 < state.evaluations + state.moves <= 10_000


@pytest.mark.parametrize(
    ("kind", "is_charged"), [("greedy", False), *((k, True) for k in ("order", "pmx", "edge"))]
)
def test_only_refused_crossovers_read_distances(kind, is_charged):
    children = []
    for seed in (1, 2):
        assignment, resolve = build_assignment(problem=TOUR | {"seed": seed}, allow=["greedy"])
        config = resolve({"crossover": {"kind": kind, "rate": 1}})
        genome, crossover, rng = config.problem.genome, config.algorithm.crossover, create_rng(1, 0)
        parents = genome.sample_genomes(4, rng)
        children.append(
            crossover.apply_plan(crossover.sample_plan(genome, 2, rng), genome, parents, np.arange(4))
        )
    assert (children[0] == children[1]).all() == is_charged == (kind in CHARGED_KINDS["crossover"])
    assert "eax" not in list_permitted_choices(assignment, config)["crossover"]


@pytest.mark.parametrize("kind", PROBLEMS.built_in)
def test_problem_is_refused_or_has_a_permitted_default(kind):
    problem = PROBLEMS.built_in[kind].model_validate({})
    if problem.relative or (problem.objective_space and problem.objective_space.reference_point is None):
        with pytest.raises(FieldValidationError, match="comparable"):
            build_assignment(problem={"kind": kind})
    else:
        algorithm = build_assignment(problem={"kind": kind})[1]({}).algorithm.model_dump()
        assert (
            not {part["kind"] for part in algorithm.values() if isinstance(part, dict)}
            & REFUSAL_REASONS.keys()
        )
