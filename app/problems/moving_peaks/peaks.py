"""The cones of Branke's (1999) moving peaks benchmark, and their random changes."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from app.core.arrays import Floats, Genomes
from app.core.random import RngState, create_rng, draw_normal, draw_uniform
from app.jit.decorators import inlined, kernel
from app.jit.elementwise import Number, elementwise

# A peak is a row: its height, its width (the slope of the cone), its position, and then its previous shift.
HEIGHT, WIDTH, POSITION = range(3)

# The ranges of Branke's scenario 2.
MAX_COORDINATE = 100.0
MIN_HEIGHT, INITIAL_HEIGHT, MAX_HEIGHT = 30.0, 50.0, 70.0
MIN_WIDTH, MAX_WIDTH = 1.0, 12.0


class Severity(NamedTuple):
    shift: float  # The distance that a peak moves.
    correlation: float  # The weight of its previous shift in the direction, from 0 to 1.
    height: float  # The standard deviations of the changes.
    width: float


def create_peaks(seed: int, count: int, dimensions: int) -> Floats:
    """Return `count` peaks as they are before the first change. This runs no kernel."""
    draws = np.random.default_rng(seed).random((count, 1 + 2 * dimensions))
    widths = MIN_WIDTH + (MAX_WIDTH - MIN_WIDTH) * draws[:, :1]
    positions, shifts = MAX_COORDINATE * draws[:, 1 : 1 + dimensions], draws[:, 1 + dimensions :] - 0.5
    return np.hstack((np.full((count, 1), INITIAL_HEIGHT), widths, positions, shifts))


@dataclass
class PeakSequence:
    """The peaks after any number of changes. `known_peaks` starts with entry 0, and only saves time."""

    seed: int
    severity: Severity
    known_peaks: dict[int, Floats] = field(compare=False)

    def get_peaks(self, change_count: int) -> Floats:
        known_peaks = self.known_peaks
        if change_count in known_peaks:
            return known_peaks[change_count]
        start = max(count for count in known_peaks if count < change_count)
        peaks = known_peaks[start].copy()
        for change in range(start + 1, change_count + 1):
            # No run has a negative seed, so these numbers are independent of the algorithm's.
            change_peaks(peaks, tuple(self.severity), create_rng(-1 - self.seed, change))
        # An entry is kept within a distance proportional to its lowest set bit, so there are O(log n) of them.
        self.known_peaks = {change_count: peaks} | {
            count: entry
            for count, entry in known_peaks.items()
            if count == 0 or abs(change_count - count) <= 4 * (count & -count)
        }
        return peaks


@kernel
def change_peaks(peaks: Floats, severity: tuple[float, ...], rng: RngState) -> None:
    """Move and reshape `peaks` in place, by the fields of `severity`. Every range reflects at its bounds."""
    shift_length, correlation, height_deviation, width_deviation = severity
    dimensions = (peaks.shape[1] - POSITION) // 2
    direction = np.empty(dimensions)
    for peak in peaks:
        position, shift = peak[POSITION : POSITION + dimensions], peak[POSITION + dimensions :]
        for i in range(dimensions):
            direction[i] = draw_uniform(rng) - 0.5
        _scale_to_length(direction, 1.0)
        _scale_to_length(shift, 1.0)
        for i in range(dimensions):
            shift[i] = (1 - correlation) * direction[i] + correlation * shift[i]
        _scale_to_length(shift, shift_length)
        for i in range(dimensions):
            moved = position[i] + shift[i]
            position[i] = _reflect(moved, 0.0, MAX_COORDINATE)
            shift[i] = shift[i] if 0 <= moved <= MAX_COORDINATE else -shift[i]
        peak[HEIGHT] = _reflect(peak[HEIGHT] + height_deviation * draw_normal(rng), MIN_HEIGHT, MAX_HEIGHT)
        peak[WIDTH] = _reflect(peak[WIDTH] + width_deviation * draw_normal(rng), MIN_WIDTH, MAX_WIDTH)


@kernel
def evaluate_genomes(genomes: Genomes, peaks: Floats) -> Floats:
    values = np.empty(len(genomes))
    for row in range(len(genomes)):
        values[row] = evaluate_peaks(genomes[row], peaks)
    return values


@elementwise(forceinline=True, _nrt=False)
def evaluate_peaks(x: Number, peaks: Floats) -> Number:
    """Return the height of the highest of the cones `peaks` at the point `x`."""
    value = -math.inf
    for peak in range(len(peaks)):
        squared_distance = 0.0
        for i in range(len(x)):
            difference = x[i] - peaks[peak, POSITION + i]
            squared_distance += difference * difference
        value = np.maximum(value, peaks[peak, HEIGHT] - peaks[peak, WIDTH] * np.sqrt(squared_distance))
    return value


@inlined
def _scale_to_length(vector: Floats, length: float) -> None:
    """Scale `vector` in place to `length`, unless it is zero."""
    squared_norm = 0.0
    for entry in vector:
        squared_norm += entry * entry
    for i in range(len(vector) if squared_norm > 0 else 0):
        vector[i] *= length / math.sqrt(squared_norm)


@inlined
def _reflect(value: float, low: float, high: float) -> float:
    while not low <= value <= high:
        value = 2 * low - value if value < low else 2 * high - value
    return value
