"""Recently recomputed states, so that stepping through a run's past costs one generation a step."""

from collections import OrderedDict
from collections.abc import Hashable

from app.core.state import State
from app.workers.argument_cache import CachedArgument

_MAX_STATE_COUNT, _MAX_BYTES = 64, 200 * 2**20


class StateCache:
    def __init__(self) -> None:
        self._states: OrderedDict[tuple[Hashable, int], CachedArgument[State]] = OrderedDict()

    def add_state(self, key: Hashable, cached_state: CachedArgument[State]) -> None:
        """Cache `cached_state` under `key` and its generation, and evict the least recently added states."""
        assert cached_state.content is not None
        self._states[key, cached_state.content.generation] = cached_state
        self._states.move_to_end((key, cached_state.content.generation))
        while len(self._states) > 1 and (
            len(self._states) > _MAX_STATE_COUNT or self._count_bytes() > _MAX_BYTES
        ):
            self._states.popitem(last=False)

    def find_latest_state(
        self, key: Hashable, first_generation: int, last_generation: int
    ) -> CachedArgument[State] | None:
        """Return the latest state under `key` from `first_generation` to `last_generation`."""
        generations = [
            g
            for entry_key, g in self._states
            if entry_key == key and first_generation <= g <= last_generation
        ]
        return self._states[key, max(generations)] if generations else None

    def _count_bytes(self) -> int:
        return sum(
            cached_state.content.count_bytes()
            for cached_state in self._states.values()
            if cached_state.content
        )
