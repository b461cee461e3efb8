"""Random immigrants, hypermutation and Baldwinian learning."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.analysis.trace.generation_trace import GeneOrigin
from app.analysis.trace.recorder import NO_PARENT
from app.engine import checkpoints
from app.engine.loop import compute_next_state, trace_generation
from tests.support.optimizers import build_config, iter_explanations, run_to_end
from tests.support.traces import iter_traces

ONEMAX = {"kind": "onemax", "length": 40}
BALDWINIAN = {"local_search": {"kind": "hill_climb", "tries": 5, "inheritance": "baldwinian"}}
ADD_ONS = {"random_immigrants": {"rate": 0.5}, "hypermutation": {"duration": 2}}


@settings(max_examples=25)
@given(
    problem=st.sampled_from(
        [
            {"kind": "onemax", "length": 1},
            {"kind": "queens", "n": 6},
            {"kind": "function", "expression": "sqrt(x)"},
        ]
    ),
    features=st.sampled_from([ADD_ONS, BALDWINIAN, ADD_ONS | BALDWINIAN]),
    others=st.sampled_from(
        [
            {"population": 2},
            {"population": 5, "elites": 0, "self_adaptation": {}},
            {"population": 5, "survival": {"kind": "steady_state"}},
            {"population": 7, "islands": {"count": 2, "interval": 2}, "catastrophe": {"stall": 2}},
        ]
    ),
    seed=st.integers(0, 2**53 - 1),
)
def test_generations_are_valid_and_replayable(problem, features, others, seed):
    config = build_config(problem, features | others, seed)
    problem, phase = config.problem, config.get_phase(0)
    state = compute_next_state(config, phase, None)
    for _ in range(6):
        previous, stored = state, checkpoints.to_bytes(state)
        state = compute_next_state(config, phase, previous)
        assert checkpoints.to_bytes(previous) == stored
        traced_state = trace_generation(config, phase, checkpoints.from_bytes(stored))[0]
        assert checkpoints.to_bytes(traced_state) == checkpoints.to_bytes(state)
        genomes = np.vstack((state.population.genomes, state.best.genes))
        assert len(state.population) == others["population"]
        assert not any(problem.genome.get_validation_error(genes.tolist()) for genes in genomes)
        np.testing.assert_array_equal(
            problem.evaluate_population(genomes).values, [*state.population.values, state.best.value]
        )
        if config.algorithm.elites:
            old, new = (np.fmax.reduce(problem.sign * each.population.fitness) for each in (previous, state))
            assert not new < old


@pytest.mark.parametrize("rate", [0, 0.25, 1])
def test_immigrants_are_random_and_have_no_parents(rate):
    algorithm = {"population": 400, "random_immigrants": {"rate": rate}}
    *_, trace = iter_traces({"problem": ONEMAX, "algorithm": algorithm}, generation_count=12)
    is_immigrant = trace.recording.subpopulations[0].immigrant_flags
    assert is_immigrant.mean() == pytest.approx(rate, abs=0.07 if 0 < rate < 1 else 0)
    np.testing.assert_array_equal((trace.parents == NO_PARENT).all(axis=1), is_immigrant)
    for child in np.flatnonzero(is_immigrant)[:5]:
        assert (trace.trace_child_provenance(child).causes == GeneOrigin.RANDOM).all()
    if rate:
        assert trace.child_values[is_immigrant].mean() == pytest.approx(20, abs=1.2)


def test_hypermutation_follows_each_fall_of_the_best():
    problem = {"kind": "moving_peaks", "period": 6}
    algorithm = {"mutation": {"per_gene": 0.01}, "hypermutation": {"factor": 500, "duration": 2}}
    records = run_to_end(problem, algorithm, generations=20).records
    falls = np.flatnonzero(np.diff(records["best"]) < 0) + 1
    expected = sorted({*(falls + 1).tolist(), *(falls + 2).tolist()})
    assert expected
    assert np.flatnonzero(records["hypermutation"]).tolist() == expected
    for generation, explanation in enumerate(iter_explanations(problem, algorithm, 20), 1):
        is_active = generation in expected
        assert (explanation["broods"][0]["counts"]["mutation"] > 90) == is_active
        assert explanation["children"][0]["plan"]["mutation"].get("hypermutation_rate") == (is_active or None)


def test_hypermutation_changes_nothing_while_the_best_holds():
    plain, armed = (run_to_end(ONEMAX, extra, generations=15) for extra in ({}, {"hypermutation": {}}))
    assert plain.records["genome_hash"].tolist() == armed.records["genome_hash"].tolist()


@pytest.mark.parametrize(("inheritance", "has_new_genomes"), [("baldwinian", False), ("lamarckian", True)])
def test_only_lamarckian_learning_changes_genes(inheritance, has_new_genomes):
    algorithm = {"population": 10, "crossover": {"kind": "none"}, "mutation": {"kind": "none"}}
    algorithm["local_search"] = {"kind": "hill_climb", "inheritance": inheritance}
    first, last = (run_to_end(ONEMAX, algorithm, generations=count).state for count in (0, 3))
    founders = {genes.tobytes() for genes in first.population.genomes}
    assert any(genes.tobytes() not in founders for genes in last.population.genomes) == has_new_genomes
    assert last.best.value == last.best.genes.sum() > first.best.value
    assert (last.evaluations, last.moves) == (40, 3 * 10 * 20)


def test_explanation_shows_the_learned_copy_that_gave_the_fitness():
    for explanation in iter_explanations(ONEMAX, BALDWINIAN | {"population": 8}, 2):
        for child in explanation["children"]:
            learned = child["learned"]["genome"]
            assert (child["value"], child["fitness"]) == (sum(child["genome"]), sum(learned))
            is_changed = np.not_equal(learned, child["genome"])
            np.testing.assert_array_equal(np.less(child["places"]["learning"], 0), is_changed)


def test_baldwinian_learning_holds_an_exact_budget():
    state = run_to_end(ONEMAX, BALDWINIAN | {"population": 10, "elites": 0}, evaluations=24, exact=True).state
    assert (state.evaluations, state.statistics.undefined) == (24, 6)
