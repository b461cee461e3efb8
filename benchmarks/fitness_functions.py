"""Fitness functions as students write them, which every library gets unchanged. Each takes one genome."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.workloads import Workload

_rng = random.Random(1)
_CITIES = [(_rng.random(), _rng.random()) for _ in range(50)]
_DISTANCES = [[math.dist(a, b) for b in _CITIES] for a in _CITIES]


def count_zeros(genes: Sequence[int]) -> int:
    return len(genes) - sum(genes)


def compute_rastrigin(x: Sequence[float]) -> float:
    return sum(value * value - 10 * math.cos(math.tau * value) + 10 for value in x)


def compute_rastrigin_with_numpy(x: Sequence[float]) -> float:
    x = np.asarray(x)
    return np.sum(x * x - 10 * np.cos(math.tau * x) + 10)


def compute_tour_length(tour: Sequence[int]) -> float:
    return sum(_DISTANCES[tour[index - 1]][tour[index]] for index in range(len(tour)))


@dataclass(frozen=True)
class FunctionWorkload:
    """The operators and sizes of `workload`, minimising `function`."""

    workload: Workload
    function: Callable[[Any], float]


FUNCTION_WORKLOADS = (
    FunctionWorkload(Workload("OneMax 100, sum()", "onemax", 100, 100), count_zeros),
    FunctionWorkload(Workload("Rastrigin 30, a loop", "benchmark", 30, 100), compute_rastrigin),
    FunctionWorkload(Workload("Rastrigin 30, NumPy", "benchmark", 30, 100), compute_rastrigin_with_numpy),
    FunctionWorkload(Workload("TSP 50, a loop", "tsp", 50, 100), compute_tour_length),
)
