"""Helpers for the tests of the algorithms that have no operators."""

import json

import numpy as np

from app.analysis.population_table import Window
from app.analysis.trace.serializer import TraceSerializer
from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run
from app.engine.serialization import encode_json
from tests.support.traces import iter_traces


def build_config(problem, algorithm, seed=1, **stop):
    return RunConfig.model_validate({"problem": problem, "algorithm": algorithm, "stop": stop, "seed": seed})


def run_to_end(problem, algorithm, seed=1, **stop):
    return advance_run(build_config(problem, algorithm, seed, **stop), None, SliceBudget())


def iter_explanations(problem, algorithm, generation_count=4):
    """Yield the explanation of each generation, as a REST client receives it."""
    for trace in iter_traces({"problem": problem, "algorithm": algorithm}, 1, generation_count):
        yield json.loads(encode_json(TraceSerializer(trace, Window()).to_json()))


def get_terms(child, step):
    """Return the rows of the worked sum of `step` in the derivation of `child`."""
    return np.array([term["values"] for term in child["derivation"][step]["terms"]])
