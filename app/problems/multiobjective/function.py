"""Typed formulas as objectives, with typed inequalities as constraints."""

import random
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import field_validator, model_validator

from app.core.arrays import Floats, Genes, Genomes
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.feasibility import sum_violations
from app.core.genomes import Reals
from app.core.objectives import MAX_OBJECTIVES, ObjectiveSpace
from app.core.population import Population
from app.core.problem import EvaluationContext, Json, Objective, Preset
from app.formula.program import Program, compute_stack_depth, evaluate_program, run_program
from app.formula.system import FormulaSystem, compile_system
from app.problems.function.bounds import Range, check_bounds, define_bounds
from app.problems.multiobjective.base import (
    ALGORITHM_PRESETS,
    MAX_DISPLAYED_VARIABLES,
    MultiObjectiveProblem,
    ReferencePoint,
    check_reference_point,
    define_reference_point,
)

_SAMPLE_SIZE = 500


class MultiObjectiveFunction(MultiObjectiveProblem):
    title = "Multi-objective formulas"
    help_text = (
        "Type several formulas and any constraints, and watch the population spread along their Pareto front."
    )
    group = "Numbers"
    rank = 31
    keywords = "Pareto front, multi-objective optimisation, constraint handling"
    kind: Literal["multiobjective_function"] = "multiobjective_function"
    expressions: str = define_setting(
        "min x^2 + y^2\nmin (x - 2)^2 + (y - 1)^2",
        "Formulas",
        "One on each line: an objective that starts with min or max, or a constraint such as x + y <= 3.",
        basic=True,
        widget="textarea",
    )
    bounds: list[Range] = define_bounds([[-4.0, 4.0]])
    reference_point: ReferencePoint | None = define_reference_point(
        "Left empty, it lies just beyond the front of a fixed random sample."
    )

    presets = (
        *ALGORITHM_PRESETS,
        Preset(
            "constrained",
            "Constrained",
            "Tanaka's problem: the front lies on a wavy constraint's boundary, in separate pieces.",
            {"kind": "nsga2"},
            problem={
                "expressions": "min x\nmin y\nx^2 + y^2 >= 1 + 0.1 cos(16 atan(x/y))\n(x - 0.5)^2 + (y - 0.5)^2 <= 0.5",
                "bounds": [[0, 3.2]],
            },
        ),
    )
    formula_field = "expressions"

    @field_validator("expressions", mode="before")
    @classmethod
    def _join_lines(cls, raw_value: Any) -> Any:
        is_line_list = isinstance(raw_value, list) and all(isinstance(line, str) for line in raw_value)
        return "\n".join(raw_value) if is_line_list else raw_value

    @model_validator(mode="after")
    def _check_formulas_and_bounds(self) -> Self:
        count = len(self.system.objectives)
        if not 2 <= count <= MAX_OBJECTIVES:
            raise FieldValidationError(
                "expressions",
                f"expressions must have 2 to {MAX_OBJECTIVES} objectives, one on each line, got {count}",
            )
        check_bounds(self.bounds, self.system.variables)
        check_reference_point(self.reference_point, count)
        return self

    @cached_property
    def system(self) -> FormulaSystem:
        try:
            return compile_system(self.expressions)
        except ValueError as error:
            raise FieldValidationError("expressions", str(error)) from None

    @property
    def constrained(self) -> bool:  # type: ignore[override]
        return bool(self.system.constraints)

    @cached_property
    def genome(self) -> Reals:
        count = len(self.system.variables)
        return Reals(count, np.full((2, count), np.transpose(self.bounds), np.float64))

    @cached_property
    def objective(self) -> Objective:
        return _evaluate_programs, self.system.objectives

    @cached_property
    def objective_space(self) -> ObjectiveSpace:
        space = ObjectiveSpace(tuple(self.system.names), tuple(self.system.goals))
        if self.reference_point is not None:
            return replace(space, reference_point=np.array(self.reference_point))
        return replace(
            space, reference_point=space.estimate_reference_point(self._sample_objectives(), self.constrained)
        )

    @np.errstate(all="ignore")
    def _sample_objectives(self) -> Floats:
        """Return the objectives of a fixed sample of points. The web process calls this, so it uses NumPy only."""
        genome, draw_uniform = self.genome, random.Random(0).random
        fractions = np.array([draw_uniform() for _ in range(_SAMPLE_SIZE * genome.length)]).reshape(
            _SAMPLE_SIZE, -1
        )
        x = (genome.bounds[0] + fractions * genome.widths).T
        return np.column_stack(
            [
                run_program(codes, operands, x, np.empty((compute_stack_depth(codes), _SAMPLE_SIZE)))
                for codes, operands in self.system.objectives
            ]
        )

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        objectives, constraints = _evaluate_programs(genomes, self.system.objectives), self.system.constraints
        violations = sum_violations(_evaluate_programs(genomes, constraints)) if constraints else None
        return self.objective_space.build_population(genomes, objectives, context, violations)

    def decode_solution(self, genes: Genes) -> Json:
        return {"x": genes.tolist()} | super().decode_solution(genes)

    def build_scene_data(self) -> Json:
        return {
            "bounds": self.genome.bounds[:, :MAX_DISPLAYED_VARIABLES].tolist(),
            "variables": self.system.variables[:MAX_DISPLAYED_VARIABLES],
        }


def _evaluate_programs(points: Floats, programs: list[Program]) -> Floats:
    return np.column_stack([evaluate_program(points, (codes, operands)) for codes, operands in programs])
