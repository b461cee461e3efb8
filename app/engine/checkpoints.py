"""Serialisation of a state as an `.npz` archive, without pickles."""

import io
from dataclasses import astuple
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from app.core.population import Population
from app.core.state import BestIndividual, State, Statistics
from app.engine.integer_packing import narrow_integers

_VERSION = 2  # A checkpoint without the key `version` is of version 1, which release 0.1.0 wrote.
_AUXILIARY_PREFIX, _COLUMN_PREFIX, _METRIC_PREFIX = "memory.", "column.", "metric."
# These columns keep the keys that they had in release 0.1.0, which stored them in the auxiliary state.
_STORED_KEYS = {
    "column.gene_order": "memory.add_on.orders",
    "column.crossover_factor": "memory.add_on.crossover_factors",
    "column.mutation_factor": "memory.add_on.mutation_factors",
    "column.is_newcomer": "memory.add_on.newcomers",
    "column.chromosome": "memory.messy.chromosomes",
    "column.step_size": "memory.strengths",
}
_LOADED_KEYS = {stored_key: key for key, stored_key in _STORED_KEYS.items()}
# Similar genomes compress well, so more checkpoints fit. Compressing a larger state would slow the run.
_MAX_COMPRESSED_BYTES = 2**19
_MIN_COMPRESSED_ARRAY_BYTES, _SAMPLED_ROWS = 256, 64


def to_bytes(state: State) -> bytes:
    population, best = state.population, state.best
    arrays: dict[str, Any] = {
        "genomes": narrow_integers(population.genomes),
        "version": _VERSION,
        "values": population.values,
        "best_genes": best.genes,
        "counts": [
            state.generation,
            state.evaluations,
            state.moves,
            best.generation,
            state.steady_since,
        ],
        "numbers": [best.value, state.best_mean, state.steady_mean, *astuple(state.statistics)],
    }
    if arrays["genomes"] is not population.genomes:
        arrays["gene_type"] = population.genomes[:0]
    if population.fitness is not population.values:
        arrays["fitness"] = population.fitness
    if best.violation:
        arrays["best_violation"] = best.violation
    if state.observation_log is not None:
        arrays["chronicle"] = state.observation_log
    arrays |= {_COLUMN_PREFIX + name: column for name, column in population.columns.items()}
    arrays |= {_AUXILIARY_PREFIX + name: array for name, array in state.auxiliary_state.items()}
    arrays |= {_METRIC_PREFIX + name: value for name, value in state.metrics.items()}
    should_compress = sum(np.asarray(array).nbytes for array in arrays.values()) <= _MAX_COMPRESSED_BYTES
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, array in arrays.items():
            header = ZipInfo(f"{_STORED_KEYS.get(name, name)}.npy")
            if should_compress and _is_compressible(np.asarray(array)):
                header.compress_type, header.compress_level = ZIP_DEFLATED, 1
            with archive.open(header, "w", force_zip64=not should_compress) as member:
                np.save(member, array, allow_pickle=False)
    return buffer.getvalue()


def from_bytes(data: bytes) -> State:
    archive = np.load(io.BytesIO(data), allow_pickle=False)
    arrays = {_LOADED_KEYS.get(key, key): array for key, array in archive.items()}
    version = int(arrays.get("version", 1))
    if version > _VERSION:
        raise ValueError(
            f"The checkpoint has version {version}, and this release reads up to {_VERSION}. Upgrade it."
        )
    generation, evaluations, moves, best_generation, steady_since = arrays["counts"].tolist()
    best_value, best_mean, steady_mean, best, mean, worst, deviation, undefined = arrays["numbers"].tolist()
    genomes = arrays["genomes"].astype(arrays.get("gene_type", arrays["genomes"]).dtype, copy=False)
    columns = _select_by_prefix(arrays, _COLUMN_PREFIX)
    return State(
        generation,
        Population(genomes, arrays["values"], arrays.get("fitness", arrays["values"]), columns),
        _select_by_prefix(arrays, _AUXILIARY_PREFIX),
        evaluations,
        moves,
        Statistics(best, mean, worst, deviation, int(undefined)),
        BestIndividual(
            arrays["best_genes"], best_value, best_generation, float(arrays.get("best_violation", 0))
        ),
        best_mean,
        steady_mean,
        steady_since,
        arrays.get("chronicle"),
        {name: float(value) for name, value in _select_by_prefix(arrays, _METRIC_PREFIX).items()},
    )


def _is_compressible(array: NDArray[Any]) -> bool:
    """Return whether `array` repays compression. Floats shrink only by repeating, and are the slowest to try."""
    if array.nbytes < _MIN_COMPRESSED_ARRAY_BYTES or array.dtype.kind != "f":
        return array.nbytes >= _MIN_COMPRESSED_ARRAY_BYTES
    first_column = array.reshape(len(array), -1)[:_SAMPLED_ROWS, 0].tolist()
    return len(set(first_column)) <= 0.75 * len(first_column)


def _select_by_prefix(arrays: dict[str, Any], prefix: str) -> dict[str, Any]:
    return {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}
