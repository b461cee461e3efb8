"""Constraint handling in `genetic`, and the feasibility contract of every algorithm that accepts constraints."""

import numpy as np
import pytest

import evoscope as evo
from app.analysis.population_table import TableOptions, Window, build_population_table
from app.analysis.trace.serializer import TraceSerializer
from app.config import RunConfig, list_compatible_algorithms
from app.core.feasibility import VIOLATION
from app.engine.loop import compute_next_state, trace_generation
from tests.support.own_problems import load_problem, run_problem


def declare_problem(genome="reals(4, 0, 1)", limit=1.5):
    """Maximise the sum, which is at most `limit`, so every infeasible value beats every feasible one."""
    options = f"goal='max', vectorised=True, constraints=lambda x: x.sum(axis=1) - {limit}"
    return load_problem(f"@problem({genome}, {options})\ndef mine(x):\n    return x.sum(axis=1)\n")


PROBLEM, BIT_PROBLEM = declare_problem(), declare_problem("bits(3)")
ALGORITHMS = [
    {"constraint_handling": {"kind": "penalty", "coefficient": 0.5}},
    {"constraint_handling": {"kind": "repair"}, "self_adaptation": {}},
    {"islands": {"interval": 1}, "catastrophe": {"stall": 1}, "survival": {"kind": "generational"}},
    {"kind": "evolution_strategy", "survival": "plus"},
]


@pytest.mark.parametrize(
    ("problem", "algorithm"),
    [(PROBLEM, algorithm) for algorithm in ALGORITHMS]
    + [
        (problem, {"kind": kind})
        for problem in (PROBLEM, BIT_PROBLEM)
        for kind in list_compatible_algorithms(problem)
        if kind != "external"
    ],
    ids=lambda value: str(value) if isinstance(value, dict) else value.genome.kind,
)
def test_infeasible_individual_is_labelled_and_never_the_best(problem, algorithm):
    config = RunConfig.model_validate(
        {"problem": problem, "algorithm": algorithm, "seed": 1, "stop": {"target": 1.6}}
    )
    phase = config.get_phase(0)
    state, labels = compute_next_state(config, phase, None), set()
    for _ in range(5):
        state, trace = trace_generation(config, phase, state)
        assert state.best.value <= 1.5
        assert not state.statistics.best > 1.5
        assert phase.stop.get_stop_reason(state, 1, 0) is None
        document = TraceSerializer(trace, Window(count=20)).to_json()
        for individual in (*document["adults"], *document["children"]):
            assert (
                individual["feasible"] == (individual["value"] <= 1.5) != ("infeasible" in individual["text"])
            )
            labels.add(individual["feasible"])
        assert not any(brood["children"]["best"] > 1.5 for brood in document["broods"])
    assert labels == {True, False}
    assert (
        np.diff(build_population_table(problem, state.population, TableOptions(sort="value"))["violations"])
        >= 0
    ).all()


@pytest.mark.parametrize("kind", ["genetic", "evolution_strategy", "differential_evolution"])
def test_search_follows_the_violation_into_a_small_feasible_region(kind):
    result = run_problem(declare_problem(limit=0.05), {"kind": kind}, 40)
    assert np.isnan(result.records["best_ever"][0])
    assert result.records["least_violation"][0] > 0
    assert 0.045 < result.state.best.value <= 0.05


def test_penalty_fitness_has_the_worked_value():
    penalty = {"kind": "penalty", "coefficient": 0.5, "quadratic": True, "growth": 2}
    population = run_problem(PROBLEM, {"constraint_handling": penalty}, 2).state.population
    excess = np.maximum(population.values - 1.5, 0)
    assert excess.any()
    assert population.fitness == pytest.approx(population.values - 0.5 * 3**2 * excess**2)


@pytest.mark.parametrize(("coefficient", "feasible_fraction"), [(0.5, 0), (1000, 1)])
def test_small_penalty_leaves_the_feasible_region(coefficient, feasible_fraction):
    result = run_problem(
        PROBLEM, {"constraint_handling": {"kind": "penalty", "coefficient": coefficient}}, 10
    )
    assert result.records["feasible_fraction"][-1] == pytest.approx(feasible_fraction, abs=0.1)


@pytest.mark.parametrize(
    ("genome", "limit"), [("reals(4, 0, 1)", 1.5), ("bits(20)", 8), ("integers(6, 0, 9)", 20)]
)
def test_repair_makes_offspring_feasible(genome, limit):
    problem = declare_problem(genome, limit)
    plain, repaired = (
        run_problem(problem, {"constraint_handling": handling, "survival": {"kind": "generational"}})
        for handling in ({"kind": "feasibility_first"}, {"kind": "repair", "steps": 10})
    )
    plain_fraction, repaired_fraction = (
        result.records["feasible_fraction"][-1] for result in (plain, repaired)
    )
    assert 1 - repaired_fraction < (1 - plain_fraction) / 2
    population, evaluated = (
        repaired.state.population,
        problem.evaluate_population(repaired.state.population.genomes),
    )
    assert np.array_equal(population.values, evaluated.values)
    assert np.array_equal(population.columns[VIOLATION], evaluated.columns[VIOLATION])


@pytest.mark.parametrize("exact", [False, True])
def test_repair_counts_each_evaluation(exact):
    calls = []

    @evo.problem(evo.reals(4, 0, 1), goal="max", constraints=lambda x: x.sum() - 1.5)
    def compute_sum(x):
        calls.append(x)
        return x.sum()

    stop = {"evaluations": 420, "exact": exact}
    result = evo.solve(compute_sum, algorithm={"constraint_handling": {"kind": "repair"}}, stop=stop, seed=1)
    assert len({x.tobytes() for x in calls}) <= result.evaluations
    assert len(calls) == pytest.approx(result.evaluations, rel=0.05)
    assert (result.evaluations == 420) == exact


@pytest.mark.parametrize("algorithm", [{"kind": "annealing"}, {"local_search": {"kind": "hill_climb"}}])
def test_search_that_ignores_constraints_is_rejected(algorithm):
    with pytest.raises(ValueError, match=r"incompatible with this problem|ignore this problem's constraints"):
        run_problem(PROBLEM, algorithm)
