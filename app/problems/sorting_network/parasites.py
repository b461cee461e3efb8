"""The parasite population: each genome is one test input, scored by the networks that fail to sort it."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from app.core.arrays import Genomes
from app.core.competition import CompetitionSide
from app.core.genomes import Bits
from app.core.population import Population
from app.core.problem import Goal, Measure
from app.core.random import RngState
from app.problems.sorting_network.evaluation import compute_failure_matrix


class Parasites(CompetitionSide):
    plural_name: ClassVar[str] = "Parasites"
    scoring_description = (
        "A parasite meets the new networks. Its fitness is the percentage beaten plus 1, "
        "shared with its copies."
    )
    relative = True
    hosts: Any  # The networks' genome.

    @cached_property
    def genome(self) -> Bits:
        return Bits(self.hosts.inputs)

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Networks beaten", "%")

    def format_value(self, value: float) -> str:
        return f"{value:.3g}% beaten"

    def evaluate_against(self, genomes: Genomes, opponents: Genomes, rng: RngState) -> Population:
        failure_percentages = 100 * compute_failure_matrix(self.hosts, opponents, genomes).mean(axis=1)
        # Fitness sharing among duplicates prevents one input from taking over the population.
        _, unique_indices, copy_counts = np.unique(
            genomes @ (1 << np.arange(genomes.shape[1])), return_inverse=True, return_counts=True
        )
        return Population(
            genomes, failure_percentages, (failure_percentages + 1) / copy_counts[unique_indices]
        )
