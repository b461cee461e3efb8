"""What a custom problem's functions receive, and what they may return."""

import math

import numpy as np
import pytest

from app.config import RunConfig, list_compatible_algorithms
from app.core.feasibility import VIOLATION
from app.engine.serialization import serialize_best_solution
from app.own.loader import UserCodeError
from tests.support.own_problems import load_problem, run_problem

MIXED = "variables(count=Integer(1, 9), rate=Real(0.01, 100, log=True), alloy=Choice(['steel', 'brass']))"
GENOMES = np.array([[2.4, 1.0, 0.2], [8.6, -2.0, 1.5]])


def declare_problem(options, body="x['count']", parameters="x"):
    return load_problem(
        f"@problem({MIXED}, goal='min', {options})\ndef mine({parameters}):\n    return {body}\n"
    )


@pytest.mark.parametrize("vectorised", [False, True])
def test_function_gets_the_decoded_variables(vectorised):
    problem = declare_problem(
        f"vectorised={vectorised}", "x['count'] + x['rate'] + 100 * (x['alloy'] == 'brass')"
    )
    assert problem.evaluate_population(GENOMES).values == pytest.approx([12, 109.01])
    variables = problem.decode_solution(GENOMES[0])["variables"]
    assert repr(variables) == repr({"count": 2, "rate": 10.0, "alloy": "steel"})
    assert problem.describe_phenotype(GENOMES[1]) == "count = 9, rate = 0.01, alloy = brass"


@pytest.mark.parametrize("vectorised", [False, True])
@pytest.mark.parametrize(
    ("constraints", "violations"),
    [
        ("lambda x: x['count'] - 5", [0, 4]),
        ("lambda x: [x['count'] - 5, x['rate'] - 7]", [3, 4]),
        ("lambda x: {'a': x['count'] - 5, 'b': x['count'] - 2}", [0, 11]),
        ("lambda x: np.array([x['count'] - 5, x['count'] - 2]).T", [0, 11]),
        ("[lambda x: x['count'] - 5, lambda x, limit: x['count'] - limit]", [0, 10]),
        ("lambda x: x['count'] * np.nan", [math.inf, math.inf]),
        ("lambda x: [x.pop('count') - 9]", [0, 0]),
        ("lambda x: []", [0, 0]),
    ],
)
def test_violation_sums_the_constraints(constraints, violations, vectorised):
    problem = declare_problem(f"constraints={constraints}, vectorised={vectorised}", parameters="x, limit=3")
    population = problem.evaluate_population(GENOMES)
    assert (population.columns[VIOLATION].tolist(), population.values.tolist()) == (violations, [2, 9])


@pytest.mark.parametrize("vectorised", [False, True])
@pytest.mark.parametrize("result", ["[x['count'] <= 5]", "np.array(x['count']) <= 5", "None", "'1'"])
def test_constraint_that_is_no_number_fails(result, vectorised):
    problem = declare_problem(f"constraints=lambda x: {result}, vectorised={vectorised}")
    with pytest.raises(UserCodeError, match=r"The constraints of mine must return .* write `a - b`"):
        problem.evaluate_population(GENOMES)


@pytest.mark.parametrize("vectorised", [False, True])
def test_history_records_the_metrics_of_the_best(vectorised):
    options = f"metrics=['twice'], constraints=lambda x: 4 - x['count'], vectorised={vectorised}"
    records = run_problem(declare_problem(options, "x['count'], {'twice': 2 * x['count']}")).records
    assert records["twice"].tolist() == [8] * 4
    assert 0.5 < records["feasible_fraction"][0] < 0.8  # 6 of the 9 counts.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("metrics=['mean']", "a column called mean already"),
        ("metrics=['peak stress']", "must be an identifier"),
        ("metrics='mass'", "must be a list"),
        ("metrics=['mass']", "its value and a dict with the keys mass, but returned 2"),
        ("constraints=[0.5]", "constraints must be a function"),
        ("constraints=lambda x, load: 0", "missing 1 required positional argument: 'load'"),
    ],
)
def test_invalid_option_names_the_cause(options, message):
    with pytest.raises(UserCodeError, match=message):
        declare_problem(options).evaluate_population(GENOMES)


def test_dynamic_problem_re_evaluates_its_survivors():
    problem = declare_problem("", "x['count'] + 100 * generation", "x, generation")
    state = run_problem(problem, {"population": 30, "elites": 5}).state
    assert state.population.values.min() == state.best.value == 301
    assert state.evaluations == 30 + 3 * 60
    assert serialize_best_solution(problem, state)["solution"]["variables"]["count"] == 1
    assert {"genetic", "differential_evolution", "cma_es"} <= set(list_compatible_algorithms(problem))
    assert "evolution_strategy" not in list_compatible_algorithms(problem)


def test_generation_with_a_default_remains_a_setting():
    problem = declare_problem("", "generation", "x, generation=7")
    assert run_problem(problem).records["best"].tolist() == [7] * 4


@pytest.mark.parametrize("options", ["", "constraints=lambda x: 0", "constraints=lambda x, generation: 0"])
def test_every_preset_runs(options):
    problem = declare_problem(options)
    for preset in problem.presets:
        algorithm = preset.get_algorithm_settings(problem)
        assert (
            RunConfig.model_validate({"problem": problem, "algorithm": algorithm}).algorithm.kind
            == algorithm["kind"]
        )
        assert run_problem(problem, algorithm, 1).state.best.value == 1
