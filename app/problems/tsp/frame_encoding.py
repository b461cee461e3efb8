"""Frame data for tours: edge frequencies, and a 2D embedding of a distance matrix."""

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.problem import Json

_MAX_EDGES = 2000
_ROUTE_NEIGHBOR_COUNT = 8
_MAX_REFINED_CITIES = 400  # Each refinement iteration takes O(n²) time.


def compute_sample_size(city_count: int) -> int:
    return min(100, max(4, 40_000 // city_count))


def count_common_edges(tours: Genomes, best: Genes, *, excludes_best: bool = False) -> Json:
    """Return the most frequent edges of `tours` as endpoint pairs with counts, in descending order.

    The edges of `best`, which is drawn over them, are left out if `excludes_best` or if there are many.
    """
    city_count = len(best)
    edges, counts = np.unique(_encode_edges(tours), return_counts=True)
    if excludes_best or city_count > _MAX_EDGES / 4:
        is_outside_best = ~np.isin(edges, _encode_edges(best[None]))
        edges, counts = edges[is_outside_best], counts[is_outside_best]
    # Break ties by a hash, so that truncation does not favour low city indices.
    shown_indices = np.argsort(edges * 40_503 % 65_521 - counts * 65_521)[:_MAX_EDGES]
    endpoints = np.column_stack(np.divmod(edges[shown_indices], city_count))
    return {"edges": endpoints.ravel(), "counts": counts[shown_indices], "counted": len(tours)}


def _encode_edges(tours: Genomes) -> Indices:
    origins = tours.astype(np.int64)
    destinations = np.roll(origins, 1, axis=1)
    return np.asarray(np.minimum(origins, destinations) * tours.shape[1] + np.maximum(origins, destinations))


def embed_distance_matrix(matrix: Floats) -> Floats:
    """Embed `matrix` in 2D by classical multidimensional scaling, refined by stress majorisation.

    NaN in `matrix` is a missing road.
    """
    city_count = len(matrix)
    distances = np.maximum(np.fmin(matrix, matrix.T), 0)
    if np.isnan(distances).any():
        distances = _complete_distances(distances)
    median_distance = np.median(distances[distances > 0]) if distances.any() else 1.0
    # The cap limits sentinel values for missing edges, and the offset separates coincident cities.
    distances = np.minimum(distances / median_distance, 5) + 0.03 * (1 - np.eye(city_count))
    products = -0.5 * distances**2
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    # Subspace iteration finds the principal axes faster than a full eigendecomposition.
    basis = np.cos(np.outer(np.arange(city_count), np.arange(1, min(city_count, 12) + 1)))
    for _ in range(8):
        basis = np.linalg.qr(products @ basis)[0]
    eigenvalues, eigenvectors = np.linalg.eigh(basis.T @ products @ basis)
    points = (basis @ eigenvectors[:, :-3:-1] * np.sqrt(np.abs(eigenvalues[:-3:-1]))) @ [1, 1j]
    points += 1e-3 * np.exp(1j * np.arange(city_count))
    for _ in range(40 if city_count <= _MAX_REFINED_CITIES else 0):
        offsets = points[:, None] - points
        points = (offsets * (distances / np.maximum(np.abs(offsets), 1e-9))).mean(axis=1)
    return np.column_stack((points.real, points.imag)).round(5)


def _complete_distances(distances: Floats) -> Floats:
    """Replace each NaN in the symmetric `distances` with the shortest route along each city's shortest roads."""
    from scipy.sparse import csgraph, csr_array  # Slow to import, and most runs need none.

    is_near = np.argsort(np.argsort(distances, axis=1), axis=1) <= _ROUTE_NEIGHBOR_COUNT
    routes = csgraph.dijkstra(csr_array(np.nan_to_num(distances) * is_near), directed=False)
    routes[np.isinf(routes)] = 2 * routes[np.isfinite(routes)].max()
    return np.where(np.isnan(distances), routes, distances)
