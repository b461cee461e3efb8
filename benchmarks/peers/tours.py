"""LKH, through elkai."""

import time


def time_lkh(points: list[list[float]]) -> float:
    """Return the seconds that one run of LKH takes on the Euclidean `points`."""
    import elkai

    cities = elkai.Coordinates2D({str(city): tuple(point) for city, point in enumerate(points)})
    started = time.perf_counter()
    cities.solve_tsp(runs=1)
    return time.perf_counter() - started
