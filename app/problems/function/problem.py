"""The function optimisation problem: maximise or minimise a user-defined formula."""

from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.component import define_setting
from app.core.decoding import MAX_BITS, decode_reals
from app.core.errors import FieldValidationError
from app.core.genomes import Bits, Reals
from app.core.problem import Goal, Json, Measure, Objective
from app.core.stop import StopCriteria
from app.formula.compiler import Formula, compile_formula
from app.formula.program import compute_stack_depth, evaluate_program, run_program
from app.jit.decorators import kernel
from app.jit.elementwise import Number
from app.problems.function.bounds import Range, check_bounds, define_bounds
from app.problems.function.presets import PRESETS
from app.problems.landscape import Landscape


class Function(Landscape):
    title = "Function optimisation"
    help_text = "Type a formula, and watch the population climb to its highest point or sink to its lowest."
    rank = 10
    kind: Literal["function"] = "function"
    expression: str = define_setting(
        "x sin(10πx) + 2",
        "Formula",
        "In x, y, z or x1, x2, …, as on paper: 2x^2 - sin(πy) + |x|. LaTeX and MATLAB work too.",
        basic=True,
    )
    bounds: list[Range] = define_bounds([[-1.0, 2.0]])
    goal: Goal = define_setting(
        "max",
        "Goal",
        "Whether to maximise or minimise the formula.",
        basic=True,
        labels={"max": "Maximise", "min": "Minimise"},
    )
    encoding: Literal["real", "binary", "gray"] = define_setting(
        "real",
        "Encoding",
        "How genes encode a variable. In Gray code, neighbouring values differ in one bit.",
        basic=True,
        labels={"real": "Real numbers", "binary": "Binary", "gray": "Gray code"},
    )
    bits: int = define_setting(
        16,
        "Bits",
        "k bits encode 2^k evenly spaced values, from the lowest to the highest.",
        ge=1,
        le=MAX_BITS,
        unit="per variable",
        when={"encoding": ["binary", "gray"]},
    )

    presets = PRESETS
    formula_field = "expression"
    is_featured = True
    keywords = "continuous optimisation, real-valued, fitness landscape, Gray code, local optimum"
    gallery_preset = "peaks"

    @model_validator(mode="before")
    @classmethod
    def _infer_binary_encoding(cls, data: Any) -> Any:
        return {"encoding": "binary"} | data if isinstance(data, dict) and "bits" in data else data

    @model_validator(mode="before")
    @classmethod
    def _infer_goal(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(expression := data.get("expression"), str):
            with suppress(ValueError):  # `formula` reports it.
                return {"goal": goal} | data if (goal := compile_formula(expression).goal) else data
        return data

    @model_validator(mode="after")
    def _check_formula_and_bounds(self) -> Self:
        names = self.formula.variables
        if (stated_goal := self.formula.goal) not in (None, self.goal):
            raise FieldValidationError(
                "goal", f"The formula starts with “{stated_goal}”, but goal is {self.goal}; change either"
            )
        check_bounds(self.bounds, names)
        return self

    @cached_property
    def formula(self) -> Formula:
        try:
            return compile_formula(self.expression)
        except ValueError as error:
            raise FieldValidationError("expression", str(error)) from None

    @property
    def variables(self) -> list[str]:
        return self.formula.variables

    @cached_property
    def variable_bounds(self) -> Floats:
        return np.full((2, len(self.variables)), np.transpose(self.bounds), np.float64)

    @cached_property
    def genome(self) -> Bits | Reals:
        variable_count = len(self.variables)
        return (
            Reals(variable_count, self.variable_bounds)
            if self.encoding == "real"
            else Bits(variable_count * self.bits)
        )

    @cached_property
    def objective(self) -> Objective:
        program = tuple(self.formula.program)
        if self.encoding == "real":
            return evaluate_program, program
        return evaluate_bits, (program, self.variable_bounds, self.encoding == "gray")

    def evaluate_vectorized(self, x: Number) -> Floats:
        codes, operands = self.formula.program
        return np.asarray(run_program(codes, operands, x, np.empty((compute_stack_depth(codes), x.shape[1]))))

    def evaluate_points(self, points: Floats, generation: int) -> Floats:
        codes, operands = self.formula.program
        return evaluate_program(points, (codes, operands))

    def decode_points(self, genomes: Genomes) -> Floats:
        return (
            genomes
            if self.encoding == "real"
            else decode_reals(genomes, self.variable_bounds, self.encoding == "gray")
        )

    def format_genotype(self, genes: Genes) -> list[str] | None:
        if self.encoding == "real":
            return None
        return [(bits + ord("0")).tobytes().decode() for bits in genes.reshape(-1, self.bits)]

    @property
    def direction(self) -> Goal:
        return self.goal

    @property
    def measure(self) -> Measure:
        return Measure("Objective value")

    def get_default_stop(self) -> StopCriteria:
        variable_count = len(self.variables)
        return StopCriteria(
            stall=200 + 50 * variable_count, generations=2000 + 1000 * variable_count, seconds=30
        )

    def build_scene_data(self) -> Json:
        return super().build_scene_data() | {"caption": self.expression}


@kernel
def evaluate_bits(genomes: Genomes, data: tuple[tuple[Indices, Floats], Floats, bool]) -> Floats:
    program, bounds, is_gray = data
    return evaluate_program(decode_reals(genomes, bounds, is_gray), program)
