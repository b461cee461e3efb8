"""A vehicle routing instance, and its conversion to the integers that kernels compute with.

Distances, times and loads are multiplied by a power of 10 and rounded. Decimal input is then exact, so a route
that just fits is feasible in whichever order its terms are summed. Nothing in this module runs a kernel.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from app.core.arrays import Floats, Indices
from app.core.portable_math import LibmArray
from app.representations.cities import EARTH_RADIUS, project_to_sphere

type Rounding = Literal["none", "nearest", "one_decimal"]
type Neighbors = NDArray[np.uint16]

UNLIMITED = 2**61  # A limit that no sum reaches.
_MAX_SCALED_VALUE = 2.0**50  # Below it, a float64 times a power of 10 rounds to the intended integer.
_ROWS_PER_BLOCK = 128  # Limits the temporary arrays of the distance table.


class DeliveryArrays(NamedTuple):
    """The scaled instance. Stop 0 is the depot. A time is stored as the distance driven in that time."""

    distances: Indices  # Row a, column b is from a to b.
    reverse_distances: Indices  # The transpose, so that the edges into a stop are contiguous too.
    demands: Indices
    service_times: Indices
    earliest: Indices
    latest: Indices
    capacity: int
    max_distance: int
    max_route_time: int
    vehicles: int
    has_windows: bool
    distance_scale: float


@dataclass(frozen=True, eq=False)
class DeliveryInstance:
    """An instance in the user's units. Each array has a row per stop, and None means no limit."""

    points: Floats | None
    demands: Floats
    service_times: Floats
    matrix: Floats | None = None  # If set, `points` are only for drawing.
    metric: Literal["euclidean", "great_circle"] = "euclidean"
    rounding: Rounding = "none"
    time_windows: Floats | None = None  # The earliest and the latest start of service, which may be infinite.
    capacity: float | None = None
    vehicles: int | None = None
    speed: float = 1.0
    max_distance: float | None = None
    max_route_time: float | None = None  # Driving and service, without waiting.

    @property
    def customer_count(self) -> int:
        return len(self.demands) - 1

    @cached_property
    def symmetric(self) -> bool:
        return self.matrix is None or bool((self.matrix == self.matrix.T).all())

    @cached_property
    def distance_scale(self) -> float:
        if self.matrix is not None:
            max_edge = float(self.matrix.max())
        elif self.metric == "great_circle":
            max_edge = math.pi * EARTH_RADIUS
        else:
            max_edge = math.hypot(*np.ptp(self._coordinates, axis=0))
        windows = np.zeros(1) if self.time_windows is None else self.time_windows
        max_time = max(windows[np.isfinite(windows)].max(), self.service_times.sum())
        # Rounding to the nearest integer at most doubles an edge, and a solution has up to 2 edges per customer.
        return _choose_scale(max(4 * self.customer_count * max_edge, max_time * self.speed))

    @property
    def time_scale(self) -> float:
        return self.distance_scale * self.speed

    @cached_property
    def load_scale(self) -> float:
        return _choose_scale(float(self.demands.sum()))

    @cached_property
    def limits(self) -> DeliveryArrays:
        """`arrays` with empty distance tables, for code that measures only a few edges."""
        stop_count, no_table = len(self.demands), np.empty((0, 0), np.int64)
        windows = np.tile([0, math.inf], (stop_count, 1)) if self.time_windows is None else self.time_windows
        return DeliveryArrays(
            no_table,
            no_table,
            _scale_values(self.demands, self.load_scale),
            _scale_values(self.service_times, self.time_scale),
            _scale_values(windows[:, 0], self.time_scale),
            _scale_values(windows[:, 1], self.time_scale),
            _scale_limit(self.capacity, self.load_scale),
            _scale_limit(self.max_distance, self.distance_scale),
            _scale_limit(self.max_route_time, self.time_scale),
            self.vehicles or self.customer_count,
            self.time_windows is not None,
            self.distance_scale,
        )

    @cached_property
    def arrays(self) -> DeliveryArrays:
        stops = np.arange(len(self.demands))
        table = np.empty((len(stops), len(stops)), np.int64)
        for start in range(0, len(stops), _ROWS_PER_BLOCK):
            rows = slice(start, start + _ROWS_PER_BLOCK)
            table[rows] = self.measure_edges(stops[rows, None], stops)
        return self.limits._replace(
            distances=table, reverse_distances=table if self.symmetric else table.T.copy()
        )

    @cached_property
    def neighbors(self) -> Neighbors:
        """For each stop, the customers from the nearest to the farthest, by the distance there and back."""
        arrays = self.arrays
        neighbors = np.empty((len(self.demands), self.customer_count), np.uint16)
        for start in range(0, len(neighbors), _ROWS_PER_BLOCK):
            rows = slice(start, start + _ROWS_PER_BLOCK)
            round_trips = arrays.distances[rows, 1:] + arrays.reverse_distances[rows, 1:]
            # The index in the low bits makes the keys distinct, so the fast unstable sort is deterministic.
            index_bits = self.customer_count.bit_length()
            keys = np.sort((round_trips << index_bits) + np.arange(1, len(neighbors)), axis=1)
            neighbors[rows] = keys & ((1 << index_bits) - 1)
        return neighbors

    def measure_edges(self, origins: Indices, destinations: Indices) -> Indices:
        """Return the scaled distances from the stops `origins` to `destinations`, which are broadcast."""
        if self.matrix is not None:
            lengths = self.matrix[origins, destinations]
        else:
            lengths = np.sqrt(
                sum(np.square(axis[origins] - axis[destinations]) for axis in self._coordinates.T)
            )
            if self.metric == "great_circle":
                half_angles = np.arcsin(np.minimum(lengths / 2, 1).view(LibmArray))
                lengths = np.round(2 * EARTH_RADIUS * np.asarray(half_angles), 6)  # Whole millimetres.
        if self.rounding == "nearest":
            lengths = np.floor(lengths + 0.5)
        elif self.rounding == "one_decimal":
            lengths = np.floor(lengths * 10 + 1e-9) / 10  # 1.4 - 1.1 is just below 0.3 in binary.
        return _scale_values(lengths, self.distance_scale)

    def describe_routes(self, routes: list[list[int]]) -> dict[str, Any]:
        """Return the distance, loads and schedules of `routes`, which list customers and need not be feasible."""
        stops = np.array([0, *(stop for route in routes for stop in (*route, 0))])
        all_legs = self.measure_edges(stops[:-1], stops[1:])
        route_legs = np.split(all_legs, np.flatnonzero(stops[1:] == 0) + 1)[:-1]
        return {
            "routes": routes,
            "distance": int(all_legs.sum()) / self.distance_scale,
            "loads": [int(self.limits.demands[route].sum()) / self.load_scale for route in routes],
            "distances": [int(legs.sum()) / self.distance_scale for legs in route_legs],
            "schedules": [
                self._build_schedule(route, legs.tolist())
                for route, legs in zip(routes, route_legs, strict=True)
            ],
        }

    def _build_schedule(self, route: list[int], legs: list[int]) -> dict[str, Any]:
        """Return the times of `route`. The vehicle departs so that it does not wait at its first customer."""
        earliest, service_times = self.limits.earliest, self.limits.service_times
        time = departure = max(int(earliest[0]), int(earliest[route[0]]) - legs[0])
        arrivals, starts = [], []
        for leg, ready_time, service_time in zip(
            legs, earliest[route].tolist(), service_times[route].tolist(), strict=False
        ):
            arrivals.append(time + leg)
            starts.append(max(time + leg, ready_time))
            time = starts[-1] + service_time
        scale = self.time_scale
        return {
            "departure": departure / scale,
            "arrivals": [arrival / scale for arrival in arrivals],
            "starts": [start / scale for start in starts],
            "return": (time + legs[-1]) / scale,
            "legs": [leg / self.distance_scale for leg in legs],
        }

    @cached_property
    def _coordinates(self) -> Floats:
        assert self.points is not None
        return project_to_sphere(np.radians(self.points)) if self.metric == "great_circle" else self.points


def _choose_scale(max_value: float) -> float:
    """Return the largest power of 10, up to 10^15, that keeps `max_value` within `_MAX_SCALED_VALUE`."""
    return float(10 ** math.floor(math.log10(_MAX_SCALED_VALUE / max(max_value, 1))))


def _scale_values(values: ArrayLike, scale: float) -> Indices:
    return np.asarray(np.rint(np.minimum(np.multiply(values, scale), UNLIMITED)), np.int64)


def _scale_limit(limit: float | None, scale: float) -> int:
    return UNLIMITED if limit is None else int(_scale_values(limit, scale))
