"""Comparison of a recomputed generation with the stored history."""

import math
from sqlite3 import Connection

import numpy as np
from numpy.typing import ArrayLike

from app.analysis.genome_hash import MAX_HASH_INTERVAL, NO_HASH, hash_genomes
from app.runs import checkpoint_repository, repository
from app.runs.models import RUN_DELETED_MESSAGE, UnknownRunError

_COUNT_COLUMNS = ("evaluations", "undefined")
_VALUE_COLUMNS = ("best", "mean", "worst", "best_ever")
# Far above rounding, which differs between releases, and far below a change of the fitness function.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 1e-6, 1e-9


def are_close(first: ArrayLike | None, second: ArrayLike | None) -> bool:
    """Return whether `first` and `second` differ by no more than rounding. NaN and None are equal."""
    return bool(
        np.allclose(
            np.asarray(first, float),
            np.asarray(second, float),
            _RELATIVE_TOLERANCE,
            _ABSOLUTE_TOLERANCE,
            equal_nan=True,
        )
    )


def is_record_mismatch(stored: np.void, recomputed: np.void) -> bool:
    """Return whether the record `recomputed` shows that its generation is not the `stored` one.

    If `stored` has no hash, False proves nothing: other genomes can have the same statistics.
    """
    has_hash = stored["genome_hash"] != NO_HASH
    equal_columns = (*_COUNT_COLUMNS, "genome_hash") if has_hash else _COUNT_COLUMNS
    close_columns = _VALUE_COLUMNS if has_hash else (*_VALUE_COLUMNS, "diversity")
    return not (
        all(stored[name] == recomputed[name] for name in equal_columns)
        and all(are_close(stored[name], recomputed[name]) for name in close_columns)
    )


def load_record(db: Connection, run_id: str, generation: int) -> np.void:
    records = repository.load_history(db, run_id, generation, generation + 1)
    if records is None:
        raise UnknownRunError(RUN_DELETED_MESSAGE)
    record: np.void = records[0]
    return record


def find_next_hash(db: Connection, run_id: str, generation: int) -> tuple[int, int]:
    """Return the first generation from `generation` on whose genomes are known, and their hash.

    That is a history record with a hash or a stored state. The runs of release 0.1.0 have only the second kind.
    """
    times = checkpoint_repository.list_stored_times(db, run_id)
    stored_generation = min((g for g in times if g >= generation), default=math.inf)
    records = repository.load_history(db, run_id, generation, generation + MAX_HASH_INTERVAL)
    for record in () if records is None else records:
        if record["genome_hash"] != NO_HASH and record["generation"] <= stored_generation:
            return int(record["generation"]), int(record["genome_hash"])
    state = (
        checkpoint_repository.load_stored_state(db, run_id, int(stored_generation))
        if stored_generation < math.inf
        else None
    )
    if state is None:
        raise UnknownRunError(RUN_DELETED_MESSAGE)
    return state.generation, hash_genomes(state)
