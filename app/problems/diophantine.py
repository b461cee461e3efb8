"""A linear Diophantine equation."""

import math
from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Integers
from app.core.problem import Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.decorators import kernel
from app.operators.selection.proportional import Roulette

# Within these limits every error is below 2^53, and so exact as a float.
_MAX_TERMS, _MAX_MAGNITUDE, _MAX_TOTAL = 1000, 10**6, 10**15
_MAX_DISPLAYED_ROWS, _MAX_DISPLAYED_TERMS = 10, 12


class Diophantine(Problem):
    title = "Diophantine equation"
    help_text = "Find whole numbers that make an equation true, knowing only how far off each guess is."
    group = "Numbers"
    rank = 30
    kind: Literal["diophantine"] = "diophantine"
    coefficients: list[Annotated[int, Field(ge=-_MAX_MAGNITUDE, le=_MAX_MAGNITUDE)]] = define_setting(
        [1, 2, 3, 4],
        "Coefficients",
        "What each unknown is multiplied by.",
        min_length=1,
        max_length=_MAX_TERMS,
        basic=True,
    )
    total: int = define_setting(
        30, "Total", "What the terms must add up to.", ge=-_MAX_TOTAL, le=_MAX_TOTAL, basic=True
    )
    low: int = define_setting(
        1, "Lower bound", "The least that an unknown may be.", ge=-_MAX_MAGNITUDE, le=_MAX_MAGNITUDE
    )
    high: int = define_setting(
        30, "Upper bound", "The most that an unknown may be.", ge=-_MAX_MAGNITUDE, le=_MAX_MAGNITUDE
    )

    presets = (
        Preset(
            "best",
            "Strongest",
            "Two near misses differ by a step that hardly changes the sum, so such steps make fine corrections.",
            {
                "population": 300,
                "selection": {"kind": "tournament", "size": 2},
                "crossover": {"kind": "differential", "rate": 1, "scale": 1, "whole": 1},
                "mutation": {"kind": "creep", "step": 3, "per_child": 0.3},
                "survival": {"kind": "mixing"},
                "catastrophe": {"stall": 250, "share": 1},
                "elites": 0,  # An elite that survives a restart would restore the same local optimum.
            },
            pace=1,
        ),
        Preset(
            "wheel",
            "Ten on a wheel",
            "Six unknowns, and a population small enough to see whole. The nearer guess gets the wider slice.",
            {
                "population": 10,
                "selection": {"kind": "roulette"},
                "crossover": {"kind": "one_point"},
                "mutation": {"kind": "creep", "step": 3, "per_gene": 0.2},
            },
            problem={"coefficients": [7, 12, 23, 31, 45, 58], "total": 2027},
            pace=1,
        ),
        Preset(
            "textbook",
            "Textbook",
            "Five guesses at a + 2b + 3c + 4d = 30, with shares in proportion to 1 / error.",
            {
                "population": 5,
                "elites": 0,
                "selection": {"kind": "roulette"},
                "crossover": {"kind": "one_point", "rate": 1},
                "mutation": {"kind": "reset", "per_gene": 0.1},
            },
            start=[[1, 28, 15, 3], [14, 9, 2, 4], [13, 5, 7, 3], [23, 8, 16, 19], [9, 13, 5, 2]],
            pace=1,
        ),
    )
    keywords = "integer encoding, roulette wheel selection"
    gallery_preset = "wheel"

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.low > self.high:
            raise FieldValidationError("high", f"high must be at least low ({self.low}), got {self.high}")
        return self

    @cached_property
    def genome(self) -> Integers:
        return Integers(len(self.coefficients), self.low, self.high)

    @cached_property
    def objective(self) -> Objective:
        return compute_absolute_errors, (np.array(self.coefficients, np.int64), self.total)

    @cached_property
    def error_lower_bound(self) -> tuple[int, str]:
        """A lower bound on the error and, if it is positive, the reason. The bound may be unattainable."""
        term_bounds = [sorted((factor * self.low, factor * self.high)) for factor in self.coefficients]
        min_sum, max_sum = map(sum, zip(*term_bounds, strict=True))
        if not min_sum <= self.total <= max_sum:
            return max(
                min_sum - self.total, self.total - max_sum
            ), f"the sum lies between {min_sum:,} and {max_sum:,}"
        divisor = math.gcd(*self.coefficients) or 1
        gap = min(self.total % divisor, -self.total % divisor)
        return gap, f"every sum is a multiple of {divisor:,}" if gap else ""

    @property
    def direction(self) -> Goal:
        return "min"

    @property
    def measure(self) -> Measure:
        return Measure("Error")

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=self.error_lower_bound[0], generations=50_000, seconds=30)

    def get_reference_values(self) -> dict[str, float]:
        return {
            "No guess can do better" if self.error_lower_bound[0] else "Solved": self.error_lower_bound[0]
        }

    def decode_solution(self, genes: Genes) -> Json:
        return {"x": genes.tolist()}

    def describe_phenotype(self, genes: Genes) -> str:
        return f"sum {int(np.array(self.coefficients, np.int64) @ genes):,}"

    def build_scene_data(self) -> Json:
        return {
            "coefficients": self.coefficients[:_MAX_DISPLAYED_TERMS],
            "obstacle": self.error_lower_bound[1],
        }

    def build_frame_data(self, state: State) -> Json:
        population = state.population
        shown_indices = self.sample_indices(population, _MAX_DISPLAYED_ROWS)
        return {
            "best": state.best.genes[:_MAX_DISPLAYED_TERMS],
            "rows": population.genomes[shown_indices, :_MAX_DISPLAYED_TERMS],
            "sums": population.genomes[shown_indices] @ self.objective[1][0],
            "errors": population.values[shown_indices],
            "shares": Roulette().compute_probabilities(population.values, self.sign, state.generation)[
                shown_indices
            ],
        }


@kernel
def compute_absolute_errors(genomes: Genomes, equation: tuple[Indices, int]) -> Floats:
    coefficients, total = equation
    errors = np.empty(len(genomes))
    for row in range(len(genomes)):
        left_side = 0
        for term in range(len(coefficients)):
            left_side += coefficients[term] * genomes[row, term]
        errors[row] = abs(left_side - total)
    return errors
