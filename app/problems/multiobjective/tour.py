"""The travelling salesperson problem with two objectives."""

from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.component import define_setting
from app.core.objectives import ObjectiveSpace
from app.core.problem import Json, Objective
from app.core.stop import StopCriteria
from app.problems.multiobjective.base import MultiObjectiveProblem
from app.problems.tsp.layouts import generate_cities
from app.representations.cities import Cities, compute_tour_lengths
from app.representations.tour import Tour


class TwoMapTour(MultiObjectiveProblem):
    title = "Two-objective tour"
    help_text = (
        "Every city lies on two maps. A tour that is short on one is long on the other: find the trade-offs."
    )
    group = "Routes"
    rank = 30
    keywords = "Pareto front, multi-objective optimisation, bi-objective TSP, permutation"
    kind: Literal["multiobjective_tour"] = "multiobjective_tour"
    cities: int = define_setting(25, "Cities", "How many cities to generate.", ge=3, le=1000, basic=True)
    seed: int = define_setting(1, "Map seed", "Another seed gives two other maps.", ge=0, lt=2**53)

    @cached_property
    def maps(self) -> Floats:
        """The coordinates of each city on each map, with the shape (2, `cities`, 2)."""
        return np.array([generate_cities("random", self.cities, 2 * self.seed + index) for index in range(2)])

    @cached_property
    def genome(self) -> Tour:
        # A crossover that prefers short edges sees the first map.
        return Tour(self.cities, Cities(self.maps[0], "euclidean"))

    @cached_property
    def objective(self) -> Objective:
        return _measure_tours, (self.genome.cities, Cities(self.maps[1], "euclidean"))

    @cached_property
    def objective_space(self) -> ObjectiveSpace:
        # The best tour on one map is a random tour on the other, so the front ends near a random tour's mean length.
        distances = np.sqrt(np.square(self.maps[:, :, None] - self.maps[:, None]).sum(axis=3))
        mean_lengths = distances.sum(axis=(1, 2)) / (self.cities - 1)
        return ObjectiveSpace(
            ("Length on map A", "Length on map B"), ("min", "min"), np.round(1.2 * mean_lengths, -1)
        )

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(stall=200, generations=20_000, seconds=60)

    def decode_solution(self, genes: Genes) -> Json:
        return {"tour": genes.tolist()} | super().decode_solution(genes)

    def build_scene_data(self) -> Json:
        return {"maps": self.maps}


def _measure_tours(tours: Genomes, maps: tuple[Cities, ...]) -> Floats:
    return np.column_stack([compute_tour_lengths(tours, cities.tabulated_distances) for cities in maps])
