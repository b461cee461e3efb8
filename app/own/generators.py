"""The NumPy generator that users' operators and algorithms get for one stage."""

from functools import cached_property
from hashlib import shake_128
from typing import Any

import numpy as np
from numpy.random.bit_generator import ISpawnableSeedSequence


class _HashedSeed(ISpawnableSeedSequence):
    """Expands a seed with one hash, since `SeedSequence` takes as long as a small generation."""

    def __init__(self, seed: int) -> None:
        self._seed = seed

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> Any:
        return np.frombuffer(shake_128(b"%d" % self._seed).digest(8 * n_words), dtype, n_words)

    def spawn(self, n_children: int) -> Any:
        return self._spawner.spawn(n_children)

    @cached_property
    def _spawner(self) -> np.random.SeedSequence:
        return np.random.SeedSequence(self._seed)


def create_generator(seed: int) -> np.random.Generator:
    return np.random.Generator(np.random.PCG64(_HashedSeed(seed)))  # type: ignore[arg-type]
