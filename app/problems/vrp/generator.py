"""Instance generation. `random()` is stable across Python releases, so a seed always gives the same instance."""

import math
import random
from typing import Literal

import numpy as np

from app.problems.tsp.layouts import generate_cities
from app.representations.delivery_instance import DeliveryInstance

type WindowWidth = Literal["none", "wide", "narrow"]

_DEPOT = (60.0, 30.0)  # The centre of the map.
_MAX_DEMAND, _SERVICE_TIME, _DAY_LENGTH = 19, 10, 480
_WINDOW_WIDTHS = {"wide": 180, "narrow": 45}


def generate_instance(
    customer_count: int, layout: str, seed: int, route_size: int, windows: WindowWidth
) -> DeliveryInstance:
    """Return an instance on a 120 by 60 map, whose vehicles hold `route_size` customers of average demand."""
    draw_uniform = random.Random(f"demands {seed}").random
    customers = [
        (round(x / 10, 2), round(y / 10, 2)) for x, y in generate_cities(layout, customer_count, seed)
    ]
    demands = [1 + int(_MAX_DEMAND * draw_uniform()) for _ in customers]
    time_windows = None
    if windows != "none":
        width, rows = _WINDOW_WIDTHS[windows], [(0, _DAY_LENGTH)]
        for point in customers:
            # Each window leaves time to drive there from the depot, and back.
            travel_time = math.ceil(math.dist(point, _DEPOT))
            slack = _DAY_LENGTH - 2 * travel_time - _SERVICE_TIME - width
            earliest = travel_time + int(slack * draw_uniform())
            rows.append((earliest, earliest + width))
        time_windows = np.array(rows, np.float64)
    return DeliveryInstance(
        np.array([_DEPOT, *customers]),
        np.array([0, *demands], np.float64),
        np.array([0] + [0 if time_windows is None else _SERVICE_TIME] * customer_count, np.float64),
        time_windows=time_windows,
        capacity=route_size * (_MAX_DEMAND + 1) // 2,
    )
