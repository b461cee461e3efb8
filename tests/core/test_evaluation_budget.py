import numpy as np
import pytest

from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run, replay_generations, trace_generation
from app.experiments.design import Design
from app.problems.onemax import OneMax

PROBLEM = {"kind": "onemax", "length": 200}


def build_config(algorithm, problem=PROBLEM, **stop):
    return RunConfig.model_validate({"problem": problem, "algorithm": algorithm, "stop": stop, "seed": 1})


@pytest.mark.parametrize("budget", [7, 30, 500])
@pytest.mark.parametrize(
    "algorithm",
    [
        {"population": 30},
        {"population": 30, "islands": {"count": 3}},
        {"population": 30, "survival": {"kind": "overproduction"}},
        {"kind": "random_search"},
    ],
)
def test_exact_budget_equals_the_genomes_evaluated(monkeypatch, algorithm, budget):
    counts, evaluate_population = [], OneMax.evaluate_population

    def count_genomes(self, genomes, context=None):
        counts.append(len(genomes))
        return evaluate_population(self, genomes, context)

    if "islands" in algorithm and budget < 30:
        budget += 30  # The first island uses up the rest.
    monkeypatch.setattr(OneMax, "evaluate_population", count_genomes)
    result = advance_run(build_config(algorithm, evaluations=budget, exact=True), None, SliceBudget())
    assert (result.stop_reason, result.state.evaluations, sum(counts)) == ("evaluations", budget, budget)
    assert result.state.best.genes.sum() == result.state.best.value


def test_only_the_last_generation_differs_and_it_replays():
    config = build_config({"population": 30}, evaluations=500, exact=True)
    exact = advance_run(config, None, SliceBudget())
    whole = advance_run(build_config({"population": 30}, evaluations=500), None, SliceBudget())
    assert whole.state.evaluations == 510
    assert np.array_equal(exact.records[:-1], whole.records[:-1])
    previous = replay_generations(config, None, exact.state.generation - 1, 60)
    state, trace = trace_generation(config, config.get_phase(1), previous)
    assert np.array_equal(state.population.genomes, exact.state.population.genomes)
    assert np.isnan(trace.child_values).sum() == 10


def test_generation_that_cannot_be_cut_is_discarded():
    config = build_config({"population": 10}, {"kind": "robots"}, evaluations=25, exact=True)
    result = advance_run(config, None, SliceBudget())
    assert (result.stop_reason, result.state.evaluations) == ("evaluations", 20)


@pytest.mark.parametrize(("stop", "expected"), [({}, True), ({"exact": False}, False)])
def test_experiments_use_an_exact_budget_by_default(stop, expected):
    design = Design(variants={"a": {"problem": PROBLEM, "stop": {"evaluations": 50} | stop}})
    assert [config.to_json()["stop"]["exact"] for _, config in design.generate_configs()] == [expected]
