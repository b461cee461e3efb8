"""The schedule of snapshots: generations stored in full, which remain valid if the results version changes."""

from app.core.state import State

MAX_SNAPSHOT_COUNT = 32
SNAPSHOT_BYTES = 8 * 2**20  # For each run, before compression.


def get_snapshot_interval(state: State) -> int:
    """Return the number whose multiples are the snapshots of a run that has reached `state`.

    It is a power of two, so a longer run's snapshots are a subset of a shorter run's. Generation 0 is always one.
    """
    capacity = min(max(SNAPSHOT_BYTES // state.count_bytes(), 1), MAX_SNAPSHOT_COUNT)
    return 1 << (state.generation // capacity).bit_length()


class SnapshotCollector:
    """Collects the snapshots within one slice, each with the run's computing time up to it."""

    def __init__(self) -> None:
        self.snapshots: list[tuple[State, float]] = []
        self.interval = 1

    def add_snapshot(self, state: State, seconds: float) -> None:
        """Add `state` at computing time `seconds`, and drop the snapshots that the new `interval` excludes."""
        self.interval = get_snapshot_interval(state)
        candidates = [*self.snapshots, (state, seconds)]
        self.snapshots = [snapshot for snapshot in candidates if snapshot[0].generation % self.interval == 0]
