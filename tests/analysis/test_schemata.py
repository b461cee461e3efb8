from dataclasses import replace

import numpy as np
import pytest

from app.analysis.schemata import (
    Schema,
    average_statistics,
    compute_schema_statistics,
    list_assumption_violations,
)
from app.config import RunConfig
from app.core.errors import FieldValidationError
from app.core.genomes import Bits, Permutation
from app.engine.loop import compute_next_state
from app.labs.positional_bias import measure_coinheritance
from app.operators.crossover import CROSSOVERS

TEXTBOOK = {
    "elites": 0,
    "selection": {"kind": "roulette"},
    "crossover": {"kind": "one_point", "rate": 0.5},
    "mutation": {"kind": "bit_flip", "per_gene": 0.1},
}
GENOMES = [[1, 1, 1, 0, 1, 1], [1, 0, 0, 0, 0, 1], [0, 1, 0, 1, 0, 0], [0, 0, 1, 1, 0, 0]]


def build_config(genomes=GENOMES, seed=0, **changes):
    start = {"population": len(genomes), "first_population": {"kind": "given", "genomes": genomes}}
    return RunConfig.model_validate(
        {"problem": {"kind": "onemax", "length": 6}, "algorithm": TEXTBOOK | start | changes, "seed": seed}
    )


def compute_initial_schema_statistics(settings, pattern):
    state = compute_next_state(settings, settings.phases[0], None)
    return state, compute_schema_statistics(
        Schema.parse_pattern(pattern, Bits(6)), settings.problem, state, settings.algorithm
    )


@pytest.mark.parametrize(
    ("text", "order", "defining_length"),
    [("1**0*1", 3, 5), ("1## 0#1", 3, 5), ("**0", 1, 0), ("*10***", 2, 1), ("******", 0, 0), ("", 0, 0)],
)
def test_order_and_defining_length(text, order, defining_length):
    schema = Schema.parse_pattern(text, Bits(6))
    assert (schema.order, schema.defining_length) == (order, defining_length)


@pytest.mark.parametrize(
    ("text", "genome", "expected_message"),
    [
        ("1*x1", Bits(6), "got 'x'"),
        ("1" * 7, Bits(6), "at most 6 symbols .* got 7"),
        ("1", Permutation(6), "permutation"),
    ],
)
def test_invalid_schema_is_rejected(text, genome, expected_message):
    with pytest.raises(FieldValidationError, match=expected_message):
        Schema.parse_pattern(text, genome)


def test_schema_bound_matches_reference():
    _, row = compute_initial_schema_statistics(build_config(), "1**0*1")
    assert (row["instances"], row["schema_fitness"], row["mean_fitness"]) == (2, 3.5, 2.75)
    assert row["next_bound"] == pytest.approx(2 * 3.5 / 2.75 * (1 - 0.5 * 5 / 5) * 0.9**3)


def test_schema_without_instances_has_zero_bound():
    _, row = compute_initial_schema_statistics(build_config(), "000")
    assert (row["instances"], row["next_bound"]) == (0, 0)
    assert np.isnan(row["schema_fitness"])


def sample_next_instance_counts(pattern, genomes, trials=1500, **changes):
    """Return the bound for `pattern`, and the mean and standard error of its next instance count over `trials`
    seeds.
    """
    settings, schema = build_config(genomes, **changes), Schema.parse_pattern(pattern, Bits(6))
    state, row = compute_initial_schema_statistics(settings, pattern)
    phase = settings.phases[0]
    counts = [
        schema.match_genomes(
            compute_next_state(settings, replace(phase, seed=seed), state).population.genomes
        ).sum()
        for seed in range(trials)
    ]
    assert min(counts) < row["next_bound"], "single runs do dip below"
    return row["next_bound"], np.mean(counts), np.std(counts) / trials**0.5


@pytest.mark.parametrize("pattern", ["1", "11", "1**0*1", "*1*1", "***10"])
@pytest.mark.parametrize("genomes", [GENOMES * 3, [*GENOMES, GENOMES[0]]], ids=["even", "odd"])
def test_bound_holds_in_expectation(pattern, genomes):
    bound, mean, standard_error = sample_next_instance_counts(pattern, genomes)
    assert mean > bound - 3 * standard_error


# With one instance among complements, nearly every cut disrupts the schema and few events create it.
SINGLE_INSTANCE_GENOMES = [[1, 1, 1, 0, 0, 0]] + [[0, 0, 0, 1, 1, 1]] * 59
LOW_MUTATION = {"mutation": {"kind": "bit_flip", "per_gene": 0.02}}


def test_bound_is_tight_without_schema_reconstruction():
    bound, mean, standard_error = sample_next_instance_counts(
        "111", SINGLE_INSTANCE_GENOMES, crossover={"kind": "one_point", "rate": 1}, **LOW_MUTATION
    )
    assert mean == pytest.approx(bound, abs=4 * standard_error)


def test_uniform_crossover_violates_bound_and_is_reported():
    changes = {"crossover": {"kind": "uniform", "rate": 1}} | LOW_MUTATION
    bound, mean, standard_error = sample_next_instance_counts("111", SINGLE_INSTANCE_GENOMES, **changes)
    assert mean < bound - 6 * standard_error
    assert list_assumption_violations(build_config(**changes).algorithm) == ["crossover: Uniform"]


@pytest.mark.parametrize(
    ("changes", "expected_violations"),
    [
        ({}, []),
        ({"crossover": {"kind": "none"}, "mutation": {"kind": "none"}}, []),
        ({"selection": {"kind": "tournament"}, "elites": 1}, ["selection", "elites"]),
        ({"mutation": {"per_child": 0.5}}, ["mutation rate"]),
        ({"survival": {"kind": "mixing"}, "catastrophe": {}}, ["survival", "add-on"]),
        ({"local_search": {"kind": "hill_climb"}}, ["local search"]),
    ],
)
def test_violated_theorem_assumptions_are_reported(changes, expected_violations):
    assert [
        reason.partition(":")[0] for reason in list_assumption_violations(build_config(**changes).algorithm)
    ] == expected_violations


def test_mean_over_runs_ignores_nan():
    runs = [[{"generation": 0, "instances": n, "schema_fitness": f}] for n, f in ((0, np.nan), (3, 5.0))]
    assert average_statistics(runs) == [{"generation": 0, "instances": 1.5, "schema_fitness": 5}]


@pytest.mark.parametrize(
    ("kind", "rate", "expected_probability"),
    [
        ("one_point", 1, lambda gap: 1 - gap / 11),
        ("one_point", 0.5, lambda gap: 1 - 0.5 * gap / 11),
        ("two_point", 1, lambda gap: 1 - 2 * gap * (11 - gap) / (11 * 10)),
        ("uniform", 1, lambda gap: 0.5),
    ],
)
def test_measured_positional_bias_matches_the_theory(kind, rate, expected_probability):
    co_inheritance_rates = measure_coinheritance(CROSSOVERS.kinds[kind](rate=rate), 12, 10_000, seed=1)
    assert co_inheritance_rates == pytest.approx(
        [expected_probability(gap) for gap in range(1, 12)], abs=0.02
    )
