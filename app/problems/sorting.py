"""Sorting a list under two fitness functions, to show how much the choice of one matters."""

from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.component import define_setting
from app.core.genomes import Permutation
from app.core.problem import Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.decorators import kernel

_MAX_DISPLAYED_INDIVIDUALS, _MAX_DISPLAYED_ROWS, _MAX_DISPLAYED_POSITIONS = 40, 12, 120
_DEMO_SETTINGS: Json = {
    "population": 40,
    "selection": {"kind": "tournament", "size": 3},
    "crossover": {"kind": "pmx"},
    "mutation": {"kind": "insert", "per_child": 0.6},
}


class Sorting(Problem):
    title = "Sorting a list"
    help_text = "Put a list in rising order, scored by all its pairs or only by neighbours."
    group = "Puzzles and schedules"
    kind: Literal["sorting"] = "sorting"
    numbers: list[float] = define_setting(
        [float(7 * index % 24 + 1) for index in range(1, 25)],
        "Numbers",
        "The list to sort. Equal numbers are in order either way round.",
        min_length=2,
        max_length=2000,
        basic=True,
    )
    fitness: Literal["pairs", "adjacent"] = define_setting(
        "pairs",
        "Fitness",
        "Counting all pairs rewards every step towards order. Counting neighbours misses most of them.",
        basic=True,
        labels={"pairs": "All pairs in order", "adjacent": "Neighbours in order"},
    )

    presets = (
        Preset(
            "best",
            "Strongest",
            "Parents compete with their children, who each have one number moved.",
            {
                "population": 30,
                "selection": {"kind": "tournament", "size": 3},
                "crossover": {"kind": "order"},
                "mutation": {"kind": "insert", "per_child": 1},
                "survival": {"kind": "mixing"},
            },
        ),
        Preset(
            "pairs",
            "By all pairs",
            "Every step towards order counts, so the bars climb steadily.",
            _DEMO_SETTINGS,
            pace=4,
        ),
        Preset(
            "adjacent",
            "By neighbours",
            "The same algorithm, told less: it builds a few rising runs, and then sticks.",
            _DEMO_SETTINGS,
            problem={"fitness": "adjacent"},
            stop={"generations": 600},
        ),
        Preset(
            "textbook",
            "Textbook",
            "Four numbers, three lists and a roulette wheel: small enough to score by hand.",
            {
                "population": 3,
                "selection": {"kind": "roulette"},
                "crossover": {"kind": "cut_and_fill"},
                "mutation": {"kind": "swap", "per_child": 0.3},
            },
            problem={"numbers": [0, 1, 2, 3]},
            start=[[0, 3, 2, 1], [1, 0, 3, 2], [1, 0, 2, 3]],
            pace=1,
        ),
    )
    keywords = "permutation, fitness function design"
    gallery_preset = "pairs"

    @cached_property
    def genome(self) -> Permutation:
        return Permutation(len(self.numbers))

    @cached_property
    def ranks(self) -> Indices:
        """For each of `numbers`, the count of smaller entries."""
        return np.searchsorted(np.sort(self.numbers), self.numbers).astype(np.int64)

    @cached_property
    def objective(self) -> Objective:
        return (count_ordered_pairs if self.fitness == "pairs" else count_ordered_neighbors), self.ranks

    @property
    def max_scores(self) -> dict[str, int]:
        count = len(self.numbers)
        return {"pairs": count * (count - 1) // 2, "adjacent": count - 1}

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Pairs in order" if self.fitness == "pairs" else "Neighbours in order", "pairs")

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(
            target=self.max_scores[self.fitness], generations=5000 + 20 * self.max_scores["pairs"], seconds=30
        )

    def get_reference_values(self) -> dict[str, float]:
        return {"Sorted": self.max_scores[self.fitness]}

    def decode_solution(self, genes: Genes) -> Json:
        return {"numbers": [self.numbers[gene] for gene in genes.tolist()]}

    def describe_phenotype(self, genes: Genes) -> str:
        return " ".join(f"{number:g}" for number in self.decode_solution(genes)["numbers"])

    def build_scene_data(self) -> Json:
        return {"perfect": self.max_scores}

    def build_frame_data(self, state: State) -> Json:
        population = state.population
        sampled_genomes = np.vstack(
            (
                state.best.genes,
                population.genomes[self.sample_indices(population, _MAX_DISPLAYED_INDIVIDUALS)],
            )
        )
        positions = np.linspace(
            0, len(self.numbers) - 1, min(len(self.numbers), _MAX_DISPLAYED_POSITIONS)
        ).astype(int)
        return {
            "best": state.best.genes,
            "rows": population.genomes[self.sample_indices(population, _MAX_DISPLAYED_ROWS)][:, positions],
            "pairs": count_ordered_pairs(sampled_genomes, self.ranks),  # The best ever comes first.
            "adjacent": count_ordered_neighbors(sampled_genomes, self.ranks),
        }


@kernel
def count_ordered_pairs(genomes: Genomes, ranks: Indices) -> Floats:
    """Count the ordered pairs in each of `genomes` with a Fenwick tree, in O(n log n) time."""
    values, tree = np.empty(len(genomes)), np.empty(len(ranks) + 1, np.int64)
    for row in range(len(genomes)):
        tree[:] = 0
        pair_count = 0
        for position in range(len(ranks)):
            query_index = update_index = ranks[genomes[row, position]] + 1
            while query_index > 0:
                pair_count += tree[query_index]
                query_index -= query_index & -query_index
            while update_index < len(tree):
                tree[update_index] += 1
                update_index += update_index & -update_index
        values[row] = pair_count
    return values


@kernel
def count_ordered_neighbors(genomes: Genomes, ranks: Indices) -> Floats:
    values = np.empty(len(genomes))
    for row in range(len(genomes)):
        pair_count = 0
        for position in range(1, len(ranks)):
            pair_count += ranks[genomes[row, position - 1]] <= ranks[genomes[row, position]]
        values[row] = pair_count
    return values
