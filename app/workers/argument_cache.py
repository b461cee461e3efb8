"""Large arguments that a worker keeps between tasks, so that they are neither resent nor rebuilt."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from app.core.arrays import Genomes
from app.core.state import State
from app.engine.integer_packing import MIN_NARROWING_BYTES, narrow_integers

CacheName = Literal["problem", "config", "state", "evaluations"]

_CACHE_CAPACITIES: dict[CacheName, int] = {"problem": 8, "config": 16, "state": 2, "evaluations": 4}
_caches: dict[CacheName, OrderedDict[str, Any]] = {
    cache_name: OrderedDict() for cache_name in _CACHE_CAPACITIES
}


class CacheMissError(Exception):
    """The worker has evicted a `CachedArgument`, so its content must be resent."""


@dataclass(frozen=True)
class CachedArgument[Content]:
    cache_name: CacheName
    key: str
    content: Content | None  # None when sent to a worker that has cached it.

    def load_value(self, build: Callable[[Content], Any] = lambda content: content) -> Any:
        """Return the worker's cached value for `key`. On a cache miss, compute it as `build(content)`."""
        if self.key not in _caches[self.cache_name]:
            if self.content is None:
                raise CacheMissError
            CachedArgument(self.cache_name, self.key, build(self.content)).store_in_cache()
        _caches[self.cache_name].move_to_end(self.key)
        return _caches[self.cache_name][self.key]

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle integer genomes in the fewest bytes, since the worker is idle during the transfer."""
        state = self.content
        if not isinstance(state, State):
            return CachedArgument, (self.cache_name, self.key, state)
        genomes = state.population.genomes
        if genomes.dtype == np.uint8 and genomes.nbytes >= MIN_NARROWING_BYTES and genomes.max() <= 1:
            return _unpack_bits, (self.key, _with_genomes(state, np.packbits(genomes)), genomes.shape)
        return _unpack_state, (self.key, _with_genomes(state, narrow_integers(genomes)), genomes.dtype.str)

    def store_in_cache(self) -> None:
        cache = _caches[self.cache_name]
        cache[self.key] = self.content
        while len(cache) > _CACHE_CAPACITIES[self.cache_name]:
            cache.popitem(last=False)


def _unpack_state(key: str, state: State, gene_dtype: str) -> CachedArgument[State]:
    return CachedArgument(
        "state", key, _with_genomes(state, state.population.genomes.astype(gene_dtype, copy=False))
    )


def _unpack_bits(key: str, state: State, shape: tuple[int, int]) -> CachedArgument[State]:
    genomes = np.unpackbits(state.population.genomes, count=shape[0] * shape[1]).reshape(shape)
    return CachedArgument("state", key, _with_genomes(state, genomes))


def _with_genomes(state: State, genomes: Genomes) -> State:
    return replace(state, population=replace(state.population, genomes=genomes))


def get_cached_keys() -> set[str]:
    return {key for cache in _caches.values() for key in cache}
