"""PyVRP's default solver."""

import math
import time

import numpy as np


def solve_with_pyvrp(
    instance: dict[str, np.ndarray], capacity: int, vehicles: int, seconds: float, seed: int
) -> float:
    """Return the best feasible cost after `seconds` of processor time, or infinity.

    `instance` holds the integer arrays `points`, `distances`, `demands`, `service_times` and, optionally, `windows`.
    """
    import pyvrp

    points, distances, demands = instance["points"], instance["distances"], instance["demands"].tolist()
    windows = [
        {"tw_early": early, "tw_late": late}
        for early, late in np.asarray(instance.get("windows", [])).tolist()
    ]
    windows = windows or [{}] * len(points)
    data = pyvrp.ProblemData(
        [pyvrp.Location(x, y) for x, y in points.tolist()],
        [
            pyvrp.Client(
                stop, [demands[stop]], service_duration=int(instance["service_times"][stop]), **windows[stop]
            )
            for stop in range(1, len(points))
        ],
        [pyvrp.Depot(0, **windows[0])],
        [pyvrp.VehicleType(vehicles, [capacity], **windows[0])],
        [distances],
        [distances],
    )
    deadline = time.process_time() + seconds
    result = pyvrp.solve(data, lambda _cost: time.process_time() >= deadline, seed, collect_stats=False)
    return float(result.cost()) if result.is_feasible() else math.inf
