"""The n-queens problem, with a permutation or an integer encoding."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.component import define_setting
from app.core.genomes import Genome, Integers, Permutation
from app.core.problem import Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.decorators import kernel

_MAX_DISPLAYED_BOARDS, _MAX_DISPLAYED_QUEENS = 13, 4000


@dataclass(frozen=True)
class Placement(Permutation):
    """A permutation in which absolute position matters and adjacency does not."""

    default_crossover: ClassVar[str] = "pmx"


class Queens(Problem):
    title = "Queens"
    help_text = "Place a queen in every column of a chessboard so that no two attack each other."
    group = "Puzzles and schedules"
    rank = 2
    kind: Literal["queens"] = "queens"
    n: int = define_setting(8, "Queens", "The board has as many rows and columns.", ge=1, le=2000, basic=True)
    encoding: Literal["permutation", "integers"] = define_setting(
        "permutation",
        "Genome",
        "A gene is the row of its column's queen. A permutation rules out shared rows; free integers do not.",
        labels={"integers": "Free integers"},
        basic=True,
    )

    presets = (
        Preset(
            "best",
            "Strongest",
            "Large tournaments, little crossover and one small change in every child.",
            {
                "population": 32,
                "selection": {"kind": "tournament", "size": 12},
                "crossover": {"rate": 0.2},
                "mutation": {"per_child": 1},
            },
            pace=4,
        ),
        Preset(
            "sixteen",
            "Sixteen queens",
            "The attacks vanish one by one as the population agrees on where the queens belong.",
            {
                "population": 100,
                "selection": {"kind": "tournament", "size": 4},
                "mutation": {"per_child": 0.7},
            },
            problem={"n": 16},
            pace=3,
        ),
        Preset(
            "integers",
            "Free integers",
            "The same board with any row allowed in any column: evolution must also keep the rows apart.",
            {
                "population": 100,
                "selection": {"kind": "tournament", "size": 4},
                "mutation": {"per_child": 0.7},
            },
            problem={"n": 16, "encoding": "integers"},
        ),
        Preset(
            "textbook",
            "Textbook",
            "After Eiben and Smith: tournaments of five, cut and fill, swaps, and two children a step.",
            {
                "selection": {"kind": "tournament", "size": 5},
                "crossover": {"kind": "cut_and_fill", "rate": 1},
                "mutation": {"kind": "swap", "per_child": 0.8},
                "survival": {"kind": "steady_state"},
            },
            problem={"encoding": "permutation"},
            stop={"target": 0, "evaluations": 10_000},
        ),
    )
    is_featured = True
    keywords = "N-queens, eight queens, constraint satisfaction, permutation"
    gallery_preset = "sixteen"

    @cached_property
    def genome(self) -> Genome:
        return Placement(self.n) if self.encoding == "permutation" else Integers(self.n, 0, self.n - 1)

    @cached_property
    def objective(self) -> Objective:
        return count_attacking_pairs, ()

    @property
    def direction(self) -> Goal:
        return "min"

    @property
    def measure(self) -> Measure:
        return Measure("Attacking pairs", "attacks")

    def format_value(self, value: float) -> str:
        return "1 attack" if value == 1 else super().format_value(value)

    def get_default_stop(self) -> StopCriteria:
        min_attacks = 1 if self.n in (2, 3) else 0  # The only boards with no solution.
        return StopCriteria(target=min_attacks, generations=50_000 + 100 * self.n)

    def decode_solution(self, genes: Genes) -> Json:
        return {"rows": genes.tolist()}

    def build_scene_data(self) -> Json:
        return {"n": self.n}

    def build_frame_data(self, state: State) -> Json:
        population = state.population
        shown_indices = self.sample_indices(
            population, min(_MAX_DISPLAYED_BOARDS, _MAX_DISPLAYED_QUEENS // self.n)
        )
        sampled_genomes = population.genomes[self.sample_indices(population, _MAX_DISPLAYED_QUEENS // self.n)]
        squares, counts = np.unique(sampled_genomes + self.n * np.arange(self.n), return_counts=True)
        return {
            "boards": population.genomes[shown_indices],
            "values": population.values[shown_indices],
            "squares": squares,  # Column × n + row.
            "shares": (counts / len(sampled_genomes)).round(2),
        }


@kernel
def count_attacking_pairs(genomes: Genomes, data: tuple[()]) -> Floats:
    """Count the pairs of queens that share a row or a diagonal in each of `genomes`."""
    n = genomes.shape[1]
    values, line_counts = np.empty(len(genomes)), np.empty(5 * n, np.int32)
    for board in range(len(genomes)):
        line_counts[:] = 0
        pair_count = 0
        for column in range(n):
            row = genomes[board, column]
            for line in (np.uint64(row), np.uint64(n + row + column), np.uint64(4 * n + row - column)):
                pair_count += line_counts[line]
                line_counts[line] += 1
        values[board] = pair_count
    return values
