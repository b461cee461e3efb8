"""Cities and the distances between them.

Distances are integer multiples of `resolution`. Integer sums are exact, so a tour has the same length from
any starting city, and rounding never appears as an improvement. TSPLIB's metrics are already integers; for
the others `resolution` is about 2^-52 of the longest possible tour.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Floats, Genomes, Indices
from app.jit.decorators import inlined, kernel
from app.jit.reductions import sum_values

Metric = Literal["euclidean", "euc_2d", "ceil_2d", "att", "geo", "great_circle", "matrix"]
_EUCLIDEAN, _EUC_2D, _CEIL_2D, _ATT, _GEO, _GREAT_CIRCLE, _MATRIX = range(7)

EARTH_RADIUS = 6371.0088  # The mean, in km.
_NEIGHBOR_COUNT = 10
_MAX_TABLE_CITIES = 1500  # Limits the memory of the distance table.
# Above this count, a square root is faster than a table lookup that misses the CPU cache.
_MAX_CACHED_TABLE_CITIES = 200


class Distances(NamedTuple):
    """The data from which kernels compute edge lengths."""

    metric: int
    points: Floats
    table: Indices  # Empty if distances are computed on demand.
    resolution: float


class NeighborLists(NamedTuple):
    """Each city's nearest neighbours, which kernels use as candidate edges."""

    distances: Distances
    neighbors: NDArray[np.uint32]  # One row per city, nearest first.
    lengths: Indices  # The distance to each of `neighbors`, in units of `resolution`.
    symmetric: bool


@dataclass(frozen=True, eq=False)
class Cities:
    """Rows of (x, y), or of (latitude, longitude) for `great_circle` (degrees) and `geo` (DDD.MM).

    The constructor, `len` and `symmetric` run no kernel.
    """

    points: Floats
    metric: Metric = "euclidean"
    matrix: Floats | None = None

    @classmethod
    def from_matrix(cls, matrix: Floats) -> Self:
        """Create cities for which `matrix[a, b]` is the distance from a to b. The diagonal is ignored."""
        matrix = np.array(matrix, np.float64)
        np.fill_diagonal(matrix, 0)
        return cls(np.zeros((len(matrix), 2)), "matrix", matrix)

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def symmetric(self) -> bool:
        return self.matrix is None or bool((self.matrix == self.matrix.T).all())

    @cached_property
    def distances(self) -> Distances:
        metric, points, resolution = (
            get_args(Metric).index(self.metric),
            np.array(self.points, np.float64),
            1.0,
        )
        if self.matrix is not None:
            # A table is summed in 64-bit integers, so a huge "no road" entry leaves the small ones precise.
            resolution = _compute_resolution(np.abs(self.matrix).max(axis=1).sum(), bits=60)
            return Distances(
                metric, points, np.rint(self.matrix / resolution).astype(np.int64, order="C"), resolution
            )
        if metric == _EUCLIDEAN:
            resolution = _compute_resolution(len(self) * math.hypot(*np.ptp(points, axis=0)))
            points = (points - points.min(axis=0)) / resolution
        elif metric == _GEO:
            points = convert_geo_to_radians(points)
        elif metric == _GREAT_CIRCLE:
            resolution = _compute_resolution(len(self) * math.pi * EARTH_RADIUS)
            points = project_to_sphere(np.radians(points))
        distances = Distances(metric, np.ascontiguousarray(points), np.empty((0, 0), np.int64), resolution)
        return (
            _add_distance_table(distances)
            if metric >= _GEO or len(self) <= _MAX_CACHED_TABLE_CITIES
            else distances
        )

    @cached_property
    def tabulated_distances(self) -> Distances:
        """`distances` with a table, for populations, whose shared edges stay in the CPU cache."""
        return _add_distance_table(self.distances)

    @cached_property
    def neighbor_lists(self) -> NeighborLists:
        return self._build_neighbor_lists(self._find_nearest(np.arange(len(self))))

    def build_subset_neighbor_lists(self, subset: Indices) -> NeighborLists:
        """Return lists in which cities in `subset`, which must exceed a list's length, link only to each other."""
        nearest: Indices = np.column_stack((self.neighbor_lists.neighbors, np.arange(len(self))))
        nearest[subset] = self._find_nearest(subset)
        return self._build_neighbor_lists(nearest)

    @cached_property
    def spatial_order(self) -> Indices:
        """The city indices in k-d tree order, which keeps nearby cities together. Unsorted for a matrix."""
        return np.asarray(
            _build_kd_tree(self._cartesian_points).indices if self.matrix is None else np.arange(len(self))
        )

    @cached_property
    def distinct_cities(self) -> tuple[Cities, Indices]:
        """The cities without duplicate points, and each original city's index among them."""
        points, inverse_indices = np.unique(self.points, axis=0, return_inverse=True)
        if 3 <= len(points) < len(self):
            return Cities(points, self.metric), inverse_indices.ravel()
        return self, np.arange(len(self))

    def _find_nearest(self, subset: Indices) -> Indices:
        """Return the nearest cities within `subset` for each of its cities, with one extra for the city itself."""
        count = min(_NEIGHBOR_COUNT + 1, len(self))
        if self.matrix is None:
            return np.asarray(
                subset[
                    _build_kd_tree(self._cartesian_points[subset]).query(
                        self._cartesian_points[subset], count
                    )[1]
                ]
            )
        return subset[
            np.argsort(self.distances.table[np.ix_(subset, subset)], axis=1, kind="stable")[:, :count]
        ]

    def _build_neighbor_lists(self, nearest: Indices) -> NeighborLists:
        lengths = compute_edge_lengths(self.distances, np.ascontiguousarray(nearest))
        lengths[nearest == np.arange(len(self))[:, None]] = np.iinfo(np.int64).max
        order = np.argsort(lengths, axis=1, kind="stable")[:, :-1]
        neighbors = np.take_along_axis(nearest, order, axis=1).astype(np.uint32)
        return NeighborLists(
            self.distances, neighbors, np.take_along_axis(lengths, order, axis=1), self.symmetric
        )

    @cached_property
    def _cartesian_points(self) -> Floats:
        """Cartesian points whose Euclidean distances have the same order as the cities' distances."""
        points = self.distances.points
        coordinates = project_to_sphere(points) if self.metric == "geo" else points - points.min(axis=0)
        # A k-d tree cannot split duplicate points, and would take quadratic time on them.
        jitter = np.random.default_rng(0).random(coordinates.shape) * 1e-12 * (np.abs(coordinates).max() or 1)
        return np.asarray(coordinates + jitter)


def _add_distance_table(distances: Distances) -> Distances:
    size = len(distances.points)
    if len(distances.table) or size > _MAX_TABLE_CITIES:
        return distances
    return distances._replace(table=compute_edge_lengths(distances, np.tile(np.arange(size), (size, 1))))


def _build_kd_tree(points: Floats) -> Any:
    from scipy.spatial import KDTree  # Slow to import, and most runs need none.

    return KDTree(points)


def _compute_resolution(max_tour_length: float, bits: int = 52) -> float:
    return 2.0 ** max(math.frexp(max_tour_length)[1] - bits, -1000)


def convert_geo_to_radians(points: Floats) -> Floats:
    """Convert DDD.MM `points` to radians. TSPLIB's optima depend on this value of pi and on truncation."""
    degrees = np.trunc(points)
    return np.asarray(3.141592 * (degrees + 5 * (points - degrees) / 3) / 180)


def project_to_sphere(radians: Floats) -> Floats:
    latitude, longitude = radians.T
    cos_latitude = np.cos(latitude)
    return np.column_stack(
        (cos_latitude * np.cos(longitude), cos_latitude * np.sin(longitude), np.sin(latitude))
    )


@inlined
def compute_distance(distances: Distances, a: int, b: int) -> int:
    """Return the distance from city `a` to city `b`, in units of `distances.resolution`."""
    metric, points, table, resolution = distances
    i, j = np.uint32(a), np.uint32(b)
    if len(table):
        return int(table[i, j])
    if metric >= _GEO:
        return int(_compute_spherical_distance(metric, points, resolution, int(i), int(j)))
    return int(_compute_planar_distance(metric, points[i, 0] - points[j, 0], points[i, 1] - points[j, 1]))


@inlined
def _compute_planar_distance(metric: int, dx: float, dy: float) -> float:
    squared_distance = dx * dx + dy * dy
    if metric <= _EUC_2D:
        return float(np.floor(math.sqrt(squared_distance) + 0.5))
    return float(np.ceil(math.sqrt(squared_distance / 10 if metric == _ATT else squared_distance)))


@kernel(_nrt=False)
def _compute_spherical_distance(metric: int, points: Floats, resolution: float, a: int, b: int) -> float:
    dx, dy = points[a, 0] - points[b, 0], points[a, 1] - points[b, 1]
    if metric == _GEO:
        q1, q2, q3 = math.cos(dy), math.cos(dx), math.cos(points[a, 0] + points[b, 0])
        cosine = max(-1.0, min(((1 + q1) * q2 - (1 - q1) * q3) / 2, 1.0))
        return float(np.floor(6378.388 * math.acos(cosine) + 1))
    chord = math.sqrt(dx * dx + dy * dy + (points[a, 2] - points[b, 2]) ** 2)
    return float(np.rint(2 * EARTH_RADIUS * math.asin(min(chord / 2, 1.0)) / resolution))


@kernel
def compute_edge_lengths(distances: Distances, destinations: Indices) -> Indices:
    """Return the distance from each city to the cities in its row of `destinations`."""
    lengths = np.empty_like(destinations)
    for city in range(len(destinations)):
        for slot in range(destinations.shape[1]):
            lengths[city, slot] = compute_distance(distances, city, destinations[city, slot])
    return lengths


@kernel
def compute_tour_lengths(tours: Genomes, distances: Distances) -> Floats:
    size = tours.shape[1]
    lengths = np.empty(len(tours))
    x, y = np.empty(size + 1), np.empty(size + 1)
    for row in range(len(tours)):
        if len(distances.table) or distances.metric > _EUC_2D:
            lengths[row] = _sum_edge_lengths(tours, row, distances) * distances.resolution
        else:
            lengths[row] = _sum_edge_lengths_vectorized(tours, row, distances, x, y) * distances.resolution
    return lengths


@inlined
def _sum_edge_lengths(tours: Genomes, row: int, distances: Distances) -> int:
    total, current_city = 0, tours[row, tours.shape[1] - 1]
    for position in range(tours.shape[1]):
        total += compute_distance(distances, current_city, tours[row, position])
        current_city = tours[row, position]
    return total


@kernel(_nrt=False)
def _sum_edge_lengths_vectorized(
    tours: Genomes, row: int, distances: Distances, x: Floats, y: Floats
) -> float:
    """Return the length of `tours[row]`. Gathering coordinates into `x` and `y` vectorises the square roots."""
    size, points = tours.shape[1], distances.points
    for position in range(size):
        city = np.uint32(tours[row, position])
        x[position], y[position] = points[city, 0], points[city, 1]
    x[size], y[size] = x[0], y[0]
    for position in range(size):
        x[position] = _compute_planar_distance(
            _EUCLIDEAN, x[position + 1] - x[position], y[position + 1] - y[position]
        )
    return float(sum_values(x[:size]))
