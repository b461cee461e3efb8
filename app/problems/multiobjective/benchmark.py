"""The multi-objective benchmark problem and its settings."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Genes
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Reals
from app.core.objectives import MAX_OBJECTIVES, ObjectiveSpace
from app.core.problem import Json, Objective, Preset
from app.core.stop import StopCriteria
from app.problems.multiobjective.base import (
    ALGORITHM_PRESETS,
    MAX_DISPLAYED_VARIABLES,
    MultiObjectiveProblem,
    ReferencePoint,
    check_reference_point,
    define_reference_point,
)
from app.problems.multiobjective.suites import evaluate_dtlz, evaluate_zdt
from app.problems.multiobjective.true_fronts import sample_true_front

# How many variables set the distance from the front, in the functions' papers.
_DISTANCE_VARIABLES = {
    "zdt1": 29,
    "zdt2": 29,
    "zdt3": 29,
    "zdt4": 9,
    "zdt6": 9,
    "dtlz1": 5,
    "dtlz2": 10,
    "dtlz7": 20,
}


class MultiObjectiveBenchmark(MultiObjectiveProblem):
    title = "Multi-objective benchmarks"
    help_text = (
        "Objectives conflict, so no solution is best. Find the Pareto front: all the best trade-offs at once."
    )
    group = "Numbers"
    rank = 30
    is_featured = True
    keywords = (
        "Pareto front, multi-objective optimisation, ZDT, DTLZ, hypervolume, non-dominated sorting, "
        "crowding distance"
    )
    kind: Literal["multiobjective"] = "multiobjective"
    name: Literal["zdt1", "zdt2", "zdt3", "zdt4", "zdt6", "dtlz1", "dtlz2", "dtlz7"] = define_setting(
        "zdt1",
        "Function",
        "All objectives are minimised. ZDT has two, and DTLZ any number.",
        basic=True,
        labels={
            "zdt1": "ZDT1: convex",
            "zdt2": "ZDT2: concave",
            "zdt3": "ZDT3: disconnected",
            "zdt4": "ZDT4: many local fronts",
            "zdt6": "ZDT6: uneven density",
            "dtlz1": "DTLZ1: a plane, with local fronts",
            "dtlz2": "DTLZ2: a sphere",
            "dtlz7": "DTLZ7: disconnected",
        },
    )
    objectives: int | None = define_setting(
        None, "Objectives", "Left empty, ZDT has 2 and DTLZ has 3.", ge=2, le=MAX_OBJECTIVES, basic=True
    )
    dimensions: int | None = define_setting(
        None,
        "Dimensions",
        "How many variables a point has. Left empty, as in the function's paper.",
        ge=2,
        le=5000,
    )
    reference_point: ReferencePoint | None = define_reference_point(
        "Left empty, each is 1.1, or 2.2 times the objective count for the last of DTLZ7."
    )

    presets = (
        *ALGORITHM_PRESETS,
        Preset(
            "weighted_sum",
            "Weighted sums",
            "A hundred weightings of the objectives on a concave front. They find only its two ends.",
            {"kind": "moead", "decomposition": "weighted_sum"},
            problem={"name": "zdt2"},
        ),
        Preset(
            "three_objectives",
            "Three objectives",
            "NSGA-III covers DTLZ2's spherical front with a regular lattice.",
            {"kind": "nsga3"},
            problem={"name": "dtlz2"},
        ),
    )

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        count = self.objective_count
        if self.name.startswith("zdt") and count != 2:
            raise FieldValidationError(
                "objectives",
                f"objectives must be 2 for {self.name}, got {count}; the DTLZ functions take more",
            )
        if self.dimensions is not None and self.dimensions < count:
            raise FieldValidationError(
                "dimensions", f"dimensions must be at least objectives ({count}), got {self.dimensions}"
            )
        check_reference_point(self.reference_point, count)
        return self

    @property
    def objective_count(self) -> int:
        return self.objectives or (2 if self.name.startswith("zdt") else 3)

    @cached_property
    def genome(self) -> Reals:
        length = self.dimensions or self.objective_count - 1 + _DISTANCE_VARIABLES[self.name]
        bounds = np.repeat([[0.0], [1.0]], length, axis=1)
        if self.name == "zdt4":
            bounds[:, 1:] = [[-5], [5]]
        return Reals(length, bounds)

    @cached_property
    def objective(self) -> Objective:
        number = int(self.name[-1])
        return (
            (evaluate_zdt, number)
            if self.name.startswith("zdt")
            else (evaluate_dtlz, (number, self.objective_count))
        )

    @cached_property
    def objective_space(self) -> ObjectiveSpace:
        count = self.objective_count
        default_point = [1.1] * (count - 1) + [22 * count / 10 if self.name == "dtlz7" else 1.1]
        return ObjectiveSpace(
            tuple(f"f{index + 1}" for index in range(count)),
            tuple("min" for _ in range(count)),
            np.array(self.reference_point or default_point),
            sample_true_front(self.name, count),
        )

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=500 if self.name in ("zdt4", "dtlz1") else 250)

    def decode_solution(self, genes: Genes) -> Json:
        return {"x": genes.tolist()} | super().decode_solution(genes)

    def build_scene_data(self) -> Json:
        return {"bounds": self.genome.bounds[:, :MAX_DISPLAYED_VARIABLES].tolist()}
