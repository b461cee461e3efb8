"""Random number generators whose state depends only on a run's seed and the generation.

The generator is SplitMix64 (Steele, Lea and Flood 2014): a counter passed through a mixing function.
Jumping ahead is one multiplication, so each generation uses a disjoint range of the sequence.
"""

import hashlib
import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import BoolArray, Floats
from app.jit.decorators import inlined, kernel

type RngState = NDArray[np.uint64]
type Seeds = NDArray[np.uint64]  # A copy of a one-element slice is an `RngState`.

_GAMMA = 0x9E3779B97F4A7C15
_GENERATION_STRIDE = (_GAMMA << 34) % 2**64  # 2^34 draws for each of 2^30 generations.


def create_rng(seed: int, generation: int) -> RngState:
    rng = np.empty(1, np.uint64)
    rng[0] = (_hash_seed(seed) + generation * _GENERATION_STRIDE) & 0xFFFFFFFFFFFFFFFF
    return rng


def create_rngs(seed: int, first_generation: int, count: int) -> NDArray[np.uint64]:
    """Return a row with the result of `create_rng` for each of `count` consecutive generations."""
    offsets = np.arange(count, dtype=np.uint64) * np.uint64(_GENERATION_STRIDE)
    return (create_rng(seed, first_generation) + offsets)[:, None]


@lru_cache(maxsize=256)
def _hash_seed(seed: int) -> int:
    return int.from_bytes(hashlib.sha256(str(seed).encode()).digest()[:8])


@kernel
def draw_bits(rng: RngState) -> np.uint64:
    z: np.uint64 = rng[0] + np.uint64(_GAMMA)
    rng[0] = z
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def draw_uniform(rng: RngState) -> float:
    """Draw a uniform float in [0, 1) from `rng`."""
    return float(np.int64(draw_bits(rng) >> np.uint64(11)) * 2.0**-53)


@kernel
def draw_integer(rng: RngState, bound: int) -> int:
    """Draw a uniform integer in [0, `bound`) from `rng`. `bound` is at most 2^32."""
    return int(np.int64(((draw_bits(rng) >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)))


@kernel
def draw_normal(rng: RngState) -> float:
    """Draw a standard normal variate from `rng`, by Marsaglia's polar method."""
    while True:
        x, squared_radius, is_accepted = _draw_polar_point(rng)
        if is_accepted:
            return _to_normal(x, squared_radius)


@inlined
def _draw_polar_point(rng: RngState) -> tuple[float, float, bool]:
    """Draw a point in a square. Return its x, its squared radius, and whether it is in the unit disc."""
    x, y = 2 * draw_uniform(rng) - 1, 2 * draw_uniform(rng) - 1
    squared_radius = x * x + y * y
    return x, squared_radius, (squared_radius > 0) & (squared_radius < 1)


@inlined
def _to_normal(x: float, squared_radius: float) -> float:
    return x * math.sqrt(-2 * math.log(squared_radius) / squared_radius)


@kernel
def draw_uniforms(rng: RngState, count: int) -> Floats:
    numbers = np.empty(count)
    for i in range(count):
        numbers[i] = draw_uniform(rng)
    return numbers


def draw_seeds(rng: RngState, count: int) -> Seeds:
    """Draw `count` seeds below 2^53 (exact in JavaScript), for operators with a variable number of draws."""
    return (draw_uniforms(rng, count) * 2.0**53).astype(np.uint64)


@kernel
def draw_normals(rng: RngState, count: int) -> Floats:
    """Return the results of `count` calls of `draw_normal`."""
    numbers, squared_radii, accepted_count = np.empty(count), np.empty(count), 0
    while accepted_count < count:  # Overwriting a rejected point avoids an unpredictable branch.
        numbers[accepted_count], squared_radii[accepted_count], is_accepted = _draw_polar_point(rng)
        accepted_count += is_accepted
    for i in range(count):
        numbers[i] = _to_normal(numbers[i], squared_radii[i])
    return numbers


@kernel
def draw_bernoulli(rng: RngState, count: int, probability: float) -> BoolArray:
    outcomes = np.empty(count, np.bool_)
    for i in range(count):
        outcomes[i] = draw_uniform(rng) < probability
    return outcomes


@kernel
def draw_uint16s(rng: RngState, count: int) -> NDArray[np.uint16]:
    """Draw `count` uniform 16-bit integers, four from each draw, for per-gene choices that need no finer grid."""
    words = np.empty((count + 3) // 4, np.uint64)
    for i in range(len(words)):
        words[i] = draw_bits(rng)
    return words.view(np.uint16)[:count]
