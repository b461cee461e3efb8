"""The hash that verifies a recomputed generation against the stored history."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from app.core.arrays import Genomes
from app.core.competition import RIVAL_KEYS
from app.core.state import State

NO_HASH = 0
# Hashing a larger population in every generation would slow its run by several percent.
MAX_HASH_INTERVAL, _ALWAYS_HASHED_BYTES = 8, 2**14


def hash_genomes(state: State) -> int:
    """Return an odd 63-bit hash of every genome in `state`. It is stored, so its definition never changes."""
    digest = xxh3_64_intdigest(np.ascontiguousarray(state.population.genomes))
    if RIVAL_KEYS[0] in state.auxiliary_state:
        digest = xxh3_64_intdigest(np.ascontiguousarray(state.auxiliary_state[RIVAL_KEYS[0]]), digest)
    return int(_to_stored_hash(digest))


def hash_genomes_if_due(state: State) -> int:
    """Return the hash for `state`'s history record: `NO_HASH` in most generations of a large population."""
    return NO_HASH if state.generation % _get_hash_interval(state.population.genomes) else hash_genomes(state)


def hash_populations_if_due(populations: Genomes, first_generation: int) -> NDArray[np.uint64]:
    """Return `hash_genomes_if_due` for consecutive generations without rivals, whose genomes are `populations`."""
    hashes, interval = np.full(len(populations), NO_HASH, np.uint64), _get_hash_interval(populations[0])
    due_rows = slice(-first_generation % interval, None, interval)
    hashes[due_rows] = _to_stored_hash(np.fromiter(map(xxh3_64_intdigest, populations[due_rows]), np.uint64))
    return hashes


def _get_hash_interval(genomes: Genomes) -> int:
    return 1 if genomes.nbytes <= _ALWAYS_HASHED_BYTES else MAX_HASH_INTERVAL


def _to_stored_hash(digest: Any) -> Any:
    return digest >> 1 | 1
