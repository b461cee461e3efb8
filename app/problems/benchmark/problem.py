"""The benchmark problem and its settings."""

from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Floats
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Reals
from app.core.problem import Goal, Json, Measure, Objective
from app.core.stop import StopCriteria
from app.jit.elementwise import Number
from app.problems.benchmark.functions import BENCHMARK_SPECS, evaluate_function, evaluate_genomes
from app.problems.benchmark.presets import PRESETS
from app.problems.landscape import Landscape


class Benchmark(Landscape):
    title = "Benchmark functions"
    help_text = "Find the global minimum of a classic benchmark function, in any number of dimensions."
    rank = 20
    kind: Literal["benchmark"] = "benchmark"
    name: Literal["sphere", "rastrigin", "rosenbrock", "ackley", "schwefel"] = define_setting(
        "rastrigin",
        "Function",
        "Each is hard in a different way, and each has a global minimum of 0.",
        basic=True,
        labels={
            "sphere": "Sphere: a bowl",
            "rastrigin": "Rastrigin: many pits",
            "rosenbrock": "Rosenbrock: a bent valley",
            "ackley": "Ackley: a funnel",
            "schwefel": "Schwefel: a far corner",
        },
    )
    dimensions: int = define_setting(
        2, "Dimensions", "How many variables a point has.", ge=1, le=5000, basic=True
    )

    presets = PRESETS
    is_featured = True
    keywords = (
        "continuous optimisation, real-valued, test functions, Rastrigin, Rosenbrock, "
        "Ackley, Schwefel, sphere, PSO"
    )
    gallery_preset = "swarm"

    @model_validator(mode="after")
    def _check_dimensions(self) -> Self:
        if self.name == "rosenbrock" and self.dimensions < 2:
            raise FieldValidationError(
                "dimensions",
                f"dimensions must be at least 2 for Rosenbrock's function, got {self.dimensions}",
            )
        return self

    @cached_property
    def variables(self) -> list[str]:
        return [f"x{index + 1}" for index in range(self.dimensions)]

    @cached_property
    def variable_bounds(self) -> Floats:
        spec = BENCHMARK_SPECS[self.name]
        return np.full((2, self.dimensions), [[spec.low], [spec.high]], np.float64)

    @cached_property
    def genome(self) -> Reals:
        return Reals(self.dimensions, self.variable_bounds)

    @cached_property
    def objective(self) -> Objective:
        return evaluate_genomes, list(BENCHMARK_SPECS).index(self.name)

    def evaluate_vectorized(self, x: Number) -> Floats:
        return np.asarray(evaluate_function(x, self.objective[1], [0.0] * len(x)))

    @property
    def direction(self) -> Goal:
        return "min"

    @property
    def measure(self) -> Measure:
        return Measure("Objective value")

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=0, tolerance=1e-6, generations=2000 + 1000 * self.dimensions, seconds=30)

    def get_reference_values(self) -> dict[str, float]:
        return {"Global optimum": 0}

    def build_scene_data(self) -> Json:
        spec = BENCHMARK_SPECS[self.name]
        caption = f"{self.name.title()}: {spec.formula}"
        return super().build_scene_data() | {"caption": caption, "optimum": spec.optimum}
