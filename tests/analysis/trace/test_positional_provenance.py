import numpy as np
import pytest

from app.algorithms.genetic import Genetic
from app.analysis.trace.positional_provenance import is_positional, trace_positional_provenance
from app.config import RunConfig
from app.engine.loop import compute_next_state, trace_generation
from app.problems import PROBLEMS

ADD_ONS = [
    {"crossover": {"kind": "one_point", "children": 1}},
    {"population": 7},
    {"catastrophe": {"stall": 1}},
    {"random_immigrants": {}},
    {"islands": {"count": 2}},
    {"self_adaptation": {}},
    {"local_search": {"kind": "hill_climb"}},
]


@pytest.mark.parametrize("kind", ["onemax", "diophantine", "benchmark"])
def test_all_individuals_together_have_the_provenance_of_each_alone(kind):
    choices = Genetic.get_operator_choices(PROBLEMS.kinds[kind]())
    variants = [
        {field: {"kind": name}} for field in ("crossover", "mutation", "survival") for name in choices[field]
    ]
    compared_count = 0
    for variant in variants + (ADD_ONS if kind == "onemax" else []):
        algorithm = {"kind": "genetic", "population": 10, "crossover": {"kind": "two_point"}} | variant
        config = RunConfig.model_validate({"problem": {"kind": kind}, "algorithm": algorithm, "seed": 3})
        state = compute_next_state(config, config.phases[0], None)
        for _ in range(4):
            state, trace = trace_generation(config, config.phases[0], state)
            if is_positional(trace):
                rows, positions = np.indices(trace.after.genomes.shape).reshape(2, -1)
                together = trace_positional_provenance(trace, rows, positions)
                alone = [trace.trace_survivor_provenance(row) for row in range(len(trace.after))]
                for name, array in vars(together).items():
                    assert np.array_equal(array, np.hstack([getattr(part, name) for part in alone])), variant
                compared_count += 1
    assert compared_count >= 20
