"""Random vehicle routing instances, and a checker in exact arithmetic that shares no code with the product."""

import math
import random
from fractions import Fraction
from itertools import pairwise

TOLERANCE = Fraction(1, 10**7)  # For unrounded distances and speeds, which the product holds in fixed point.


def to_fraction(number):
    return Fraction(str(number))


def measure_edge(problem, origin, destination):
    if origin == destination:
        return Fraction(0)
    if "matrix" in problem:
        length = to_fraction(problem["matrix"][origin][destination])
    else:
        length = to_fraction(math.dist(problem["points"][origin], problem["points"][destination]))
    return {
        "none": length,
        "nearest": Fraction(math.floor(length + Fraction(1, 2))),
        "one_decimal": Fraction(math.floor(10 * length), 10),
    }[problem.get("rounding", "none")]


def measure_route(problem, route):
    return sum(measure_edge(problem, *edge) for edge in pairwise([0, *route, 0]))


def is_route_feasible(problem, route):
    speed, stop_count = to_fraction(problem.get("speed", 1)), len(problem["demands"])
    service_times = [to_fraction(time) for time in problem.get("service_times", [0] * stop_count)]
    windows = problem.get("time_windows", [(0, None)] * stop_count)
    distance, time = measure_route(problem, route), to_fraction(windows[0][0])
    checks = [
        (sum(to_fraction(problem["demands"][stop]) for stop in route), problem.get("capacity")),
        (distance, problem.get("max_distance")),
        (distance / speed + sum(service_times[stop] for stop in route), problem.get("max_route_time")),
    ]
    for origin, stop in pairwise([0, *route, 0]):
        time = max(time + measure_edge(problem, origin, stop) / speed, to_fraction(windows[stop][0]))
        checks.append((time, windows[stop][1]))
        time += service_times[stop]
    return all(limit is None or value <= to_fraction(limit) + TOLERANCE for value, limit in checks)


def is_solution_feasible(problem, routes):
    customers = sorted(stop for route in routes for stop in route)
    return (
        customers == list(range(1, len(problem["demands"])))
        and len(routes) <= problem.get("vehicles", math.inf)
        and all(route and is_route_feasible(problem, route) for route in routes)
    )


def measure_solution(problem, routes):
    return float(sum(measure_route(problem, route) for route in routes))


def list_splits(customers):
    """Yield every way to cut the list `customers` into routes."""
    if not customers:
        yield []
    for size in range(1, len(customers) + 1):
        for rest in list_splits(customers[size:]):
            yield [customers[:size], *rest]


def create_random_problem(seed, customer_count):
    """Return a config with a random subset of the constraints. Its matrix, if any, is asymmetric and not metric."""
    rng, stops = random.Random(seed), range(customer_count + 1)
    problem = {
        "kind": "vrp",
        "demands": [0] + [rng.randint(0, 9) / 10 for _ in stops[1:]],
        "rounding": rng.choice(["none", "nearest", "one_decimal"]),
    }
    if rng.random() < 0.4:
        problem["matrix"] = [[rng.randint(0, 2000) / 100 for _ in stops] for _ in stops]
    else:
        problem["points"] = [[rng.randint(0, 12), rng.randint(0, 12)] for _ in stops]
    openings = [rng.randint(3, 50) for _ in stops[1:]]
    optional_fields = {
        "capacity": rng.randint(9, 30) / 10,
        "vehicles": rng.randint(1 + customer_count // 6, 1 + customer_count // 2),
        "time_windows": [[2, 100]] + [[time, rng.choice([time + 15, time + 25, None])] for time in openings],
        "service_times": [0] + [rng.randint(0, 30) / 10 for _ in stops[1:]],
        "speed": rng.choice([0.9, 2]),
        "max_distance": rng.randint(28, 60),
        "max_route_time": rng.randint(35, 70),
    }
    return problem | {name: value for name, value in optional_fields.items() if rng.random() < 0.55}
