"""The classic GA's workloads: tournament 3, crossover 0.8 and one elite."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

BOUND = 5.12  # The domain of Rastrigin's function is [-BOUND, BOUND].


@dataclass(frozen=True)
class Workload:
    name: str
    kind: str
    length: int
    population: int

    def generate_points(self) -> NDArray:
        return np.random.default_rng(self.length).uniform(0, 1000, (self.length, 2))

    def compute_distances(self) -> NDArray:
        return np.linalg.norm(self.generate_points()[:, None] - self.generate_points(), axis=2)

    def create_initial_population(self) -> NDArray:
        rng, shape = np.random.default_rng(1), (self.population, self.length)
        if self.kind == "tsp":
            return rng.random(shape).argsort(axis=1).astype(np.int32)
        return (
            rng.integers(0, 2, shape, np.uint8)
            if self.kind == "onemax"
            else rng.uniform(-BOUND, BOUND, shape)
        )

    def create_cost_function(self) -> Callable[[NDArray], NDArray]:
        """Return a NumPy function that computes the costs of a whole population."""
        if self.kind == "onemax":
            return lambda genomes: -genomes.sum(axis=1, dtype=np.int32)
        if self.kind == "tsp":
            table = self.compute_distances().ravel()
            return lambda tours: table.take(tours * self.length + np.roll(tours, -1, axis=1)).sum(axis=1)
        return lambda x: (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(axis=1)

    def build_config(self) -> dict[str, Any]:
        per_gene = {"per_gene": 1 / self.length}
        problem, crossover, mutation = {
            "onemax": ({"length": self.length}, "two_point", {"kind": "bit_flip"} | per_gene),
            "tsp": (
                {"points": self.generate_points().tolist()},
                "order",
                {"kind": "inversion", "per_child": 0.2},
            ),
            "benchmark": (
                {"name": "rastrigin", "dimensions": self.length},
                "uniform",
                {"kind": "gaussian"} | per_gene,
            ),
        }[self.kind]
        algorithm = {
            "kind": "genetic",
            "population": self.population,
            "elites": 1,
            "selection": {"kind": "tournament", "size": 3},
            "crossover": {"kind": crossover, "rate": 0.8},
            "mutation": mutation,
        }
        return {"problem": {"kind": self.kind} | problem, "algorithm": algorithm, "seed": 1}


WORKLOADS = (
    Workload("OneMax 1000", "onemax", 1000, 1000),
    Workload("TSP 100", "tsp", 100, 500),
    Workload("TSP 1000", "tsp", 1000, 500),
    Workload("Rastrigin 30", "benchmark", 30, 1000),
    Workload("OneMax 64", "onemax", 64, 50),
)
