"""A bounded, downsampled history stored in a run's state, for views that plot change over time."""

from collections.abc import Callable

import numpy as np

from app.core.arrays import Floats

MAX_ENTRIES = 128


def append_observation(
    observation_log: Floats | None, generation: int, observe: Callable[[], Floats | None]
) -> Floats | None:
    """Append the row (`generation`, `observe()`) if it is sampled. Halve `observation_log` at `MAX_ENTRIES`."""
    if generation % get_observation_stride(generation):
        return observation_log
    if (observation := observe()) is None:
        return None
    entry: Floats = np.concatenate(([generation], observation))[None]
    if observation_log is None:
        return entry
    return np.concatenate(
        (observation_log[::2] if len(observation_log) == MAX_ENTRIES else observation_log, entry)
    )


def get_observation_stride(generation: int) -> int:
    """Return the number whose multiples are observed at `generation`: a power of two that never decreases."""
    return 1 << (generation // MAX_ENTRIES).bit_length()
