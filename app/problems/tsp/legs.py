"""The length of each leg of a tour, for exports. The web process computes these, so they use no kernel."""

import numpy as np

from app.core.arrays import Floats
from app.representations.cities import EARTH_RADIUS, convert_geo_to_radians, project_to_sphere


def measure_legs(points: Floats, metric: str) -> Floats:
    """Return the distance by `metric` from each of `points` to the next, and from the last to the first."""
    if metric in ("geo", "great_circle"):
        points = project_to_sphere(convert_geo_to_radians(points) if metric == "geo" else np.radians(points))
    squares = ((np.roll(points, -1, axis=0) - points) ** 2).sum(axis=1)
    lengths: Floats = np.sqrt(squares / 10 if metric == "att" else squares)
    if metric in ("geo", "great_circle"):
        angles = 2 * np.arcsin(np.minimum(lengths / 2, 1))
        return np.asarray(np.floor(6378.388 * angles + 1) if metric == "geo" else EARTH_RADIUS * angles)
    if metric == "euclidean":
        return lengths
    return np.floor(lengths + 0.5) if metric == "euc_2d" else np.ceil(lengths)
