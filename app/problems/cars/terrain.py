"""The ground: a height for each metre, in slopes that grow steeper with distance."""

import random
from functools import lru_cache

FIRST_X, LAST_X = -12, 320  # No car is fast enough to pass `LAST_X`.
_FLAT_UNTIL_X = 4
_FULL_ROUGHNESS_X = 110
_MAX_BUMP, _MAX_HILL_SLOPE, _HILL_LENGTH = 0.85, 0.6, 7


@lru_cache(maxsize=16)
def generate_heights(seed: int, roughness: float) -> tuple[float, ...]:
    """Return the height at each metre from `FIRST_X` to `LAST_X`, to the centimetre, for `seed` and `roughness`."""
    draw_uniform = random.Random(seed).random  # Python keeps this sequence the same in every version.
    heights, elevation, slope, target_slope = [], 0.0, 0.0, 0.0
    for x in range(FIRST_X, LAST_X + 1):
        progress = min((x - _FLAT_UNTIL_X) / _FULL_ROUGHNESS_X, 1.0)
        amplitude = roughness * (0.2 + 0.8 * progress) if progress > 0 else 0.0
        if x % _HILL_LENGTH == 0:  # The pull towards height 0 keeps the course within a band.
            target_slope = (2 * draw_uniform() - 1) * _MAX_HILL_SLOPE * amplitude - elevation / 30
        slope += (target_slope - slope) / 2
        elevation += slope
        heights.append(round(elevation + (draw_uniform() - 0.5) * _MAX_BUMP * amplitude, 2))
    return tuple(heights)
