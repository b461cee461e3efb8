"""The statistics recorded for every generation."""

import random
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from app.analysis.genome_hash import NO_HASH, hash_genomes, hash_genomes_if_due, hash_populations_if_due
from app.core.arrays import Floats, Genomes, Indices
from app.core.genomes import Genome
from app.core.state import State
from app.core.state_block import StateBlock

type Records = NDArray[np.void]
RECORD_DTYPE = np.dtype(
    [
        ("generation", np.int64),
        ("evaluations", np.int64),
        ("best", np.float64),
        ("mean", np.float64),
        ("worst", np.float64),
        ("deviation", np.float64),
        ("undefined", np.int32),
        ("best_ever", np.float64),
        ("diversity", np.float64),
        ("genome_hash", np.int64),
    ]
)
STATISTIC_COLUMNS = tuple(name for name in RECORD_DTYPE.names or () if name != "genome_hash")

_ANCHOR_COUNT, _PARTNERS_PER_ANCHOR = 12, 4


def get_record_dtype(metric_names: Sequence[str]) -> np.dtype[np.void]:
    """Return `RECORD_DTYPE` with a column for each of `metric_names`."""
    return (
        np.dtype(RECORD_DTYPE.descr + [(name, np.float64) for name in metric_names])
        if metric_names
        else RECORD_DTYPE
    )


def list_metric_columns(records: Records) -> list[str]:
    return [name for name in records.dtype.names or () if name not in (RECORD_DTYPE.names or ())]


def build_record(state: State, genome: Genome, metric_names: Sequence[str] = ()) -> tuple[Any, ...]:
    """Return `state`'s row of the history, in the order of `get_record_dtype(metric_names)`."""
    statistics = state.statistics
    row = (
        state.generation,
        state.evaluations,
        statistics.best,
        statistics.mean,
        statistics.worst,
        statistics.deviation,
        statistics.undefined,
        state.best_ever,
        compute_diversity(state.population.genomes, genome),
        hash_genomes_if_due(state),
    )
    return (*row, *[state.metrics.get(name, np.nan) for name in metric_names]) if metric_names else row


def build_block_records(block: StateBlock, diversities: Floats, count: int) -> Records:
    """Return the rows of `build_record` for the first `count` states of `block`, which have `diversities`."""
    hashes = hash_populations_if_due(block.genomes[:count], int(block.generation[0]))
    columns = (block.generation, block.evaluations, *block.statistics, block.best_ever, diversities, hashes)
    records = np.empty(count, RECORD_DTYPE)
    for name, column in zip(RECORD_DTYPE.names or (), columns, strict=True):
        records[name] = column[:count]
    return records


def build_verification_records(state: State, genome: Genome) -> Records:
    """Return one record for `state`, always with its hash, to verify against the stored history."""
    records = np.array([build_record(state, genome)], RECORD_DTYPE)
    records["genome_hash"] = hash_genomes(state)
    return records


def concatenate_records(chunks: Sequence[Records]) -> Records:
    """Join `chunks`, whose columns may differ. A missing hash becomes `NO_HASH`, and a missing number NaN."""
    columns = {
        name: chunk.dtype[name]
        for chunk in (np.empty(0, RECORD_DTYPE), *chunks)
        for name in chunk.dtype.names or ()
    }
    dtype = np.dtype(list(columns.items()))
    return np.concatenate([conform_records(chunk, dtype) for chunk in chunks])


def conform_records(records: Records, dtype: np.dtype[np.void]) -> Records:
    """Return `records` with the columns of `dtype`."""
    if records.dtype == dtype:
        return records
    conformed = np.empty(len(records), dtype)
    for name in dtype.names or ():
        missing = NO_HASH if name == "genome_hash" else np.nan
        conformed[name] = records[name] if name in (records.dtype.names or ()) else missing
    return conformed


def compute_diversity(genomes: Genomes, genome: Genome) -> float:
    """Return the mean pairwise distance of `genomes`, from 0 to 1: exact for up to 10, else from 48 pairs."""
    return (
        genome.compute_mean_distance(genomes, _sample_index_pairs(len(genomes))) if len(genomes) > 1 else 0.0
    )


def count_duplicates(genomes: Genomes, genome: Genome) -> int:
    """Return the number of `genomes` that equal an earlier one."""
    rows = np.ascontiguousarray(genome.canonicalize_genomes(genomes))
    return len(rows) - len(set(map(xxh3_128_digest, rows)))  # Python's own hash of a row takes longer.


@lru_cache(maxsize=64)
def _sample_index_pairs(size: int) -> Indices:
    if size * (size - 1) // 2 <= _ANCHOR_COUNT * _PARTNERS_PER_ANCHOR:
        return np.array(list(combinations(range(size), 2)), np.int64)
    # Adjacent rows are siblings, so partners are sampled at random. The seed is fixed, so the run's RNG is not
    # consumed. Pairs share their first member, which saves computation for tours.
    draw_uniform = random.Random(size).random
    anchors = [int((i + draw_uniform()) * size / _ANCHOR_COUNT) for i in range(_ANCHOR_COUNT)]
    pairs = [
        (a, (a + 1 + int(draw_uniform() * (size - 1))) % size)
        for a in anchors
        for _ in range(_PARTNERS_PER_ANCHOR)
    ]
    return np.array(pairs, np.int64)
