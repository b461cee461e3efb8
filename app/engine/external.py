"""One generation of a run whose algorithm runs in another program."""

from dataclasses import replace

import numpy as np

from app.algorithms.external import ExternalAlgorithm
from app.analysis.statistics import build_record
from app.config import RunConfig
from app.core.arrays import Genomes
from app.core.state import State
from app.engine.loop import SliceBudget, SliceResult, advance_run, compute_next_state
from app.engine.metrics import describe_metrics
from app.jit.clock import read_computing_time


def evaluate_batch(
    config: RunConfig, state: State | None, budget: SliceBudget, genomes: Genomes
) -> SliceResult:
    """Evaluate `genomes` as the generation after `state`, and apply the stop criteria to it."""
    phase, start_time = config.get_phase(state.generation + 1 if state else 0), read_computing_time()
    assert isinstance(phase.algorithm, ExternalAlgorithm)
    state = compute_next_state(config, replace(phase, algorithm=phase.algorithm.with_genomes(genomes)), state)
    seconds = budget.elapsed_seconds + budget.delegated_seconds + read_computing_time() - start_time
    result = advance_run(config, state, replace(budget, elapsed_seconds=seconds, delegated_seconds=0))
    metric_names = [metric["name"] for metric in describe_metrics(config)]
    record = build_record(state, config.problem.genome, metric_names)
    return replace(result, records=np.array([record], result.records.dtype))
