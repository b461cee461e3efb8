"""The settings of symbolic regression, and the data and genome that they define."""

from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from app.core.component import ConfigModel, define_setting
from app.problems.regression.dataset import Dataset
from app.problems.regression.fitting import RegressionData
from app.problems.regression.interpreter import Machine
from app.problems.regression.points import (
    MAX_MAGNITUDE,
    MAX_NAME_LENGTH,
    MAX_POINTS,
    parse_points,
    sample_target,
)
from app.problems.regression.primitives import FUNCTION_SETS, adapt_for_weighting, create_formula_genome
from app.representations.tree import Trees

_RELATIVE_TOLERANCE = 1e-13  # The rounding error of an exact fit, relative to the RMS of y.
_CONSTANT_PRECISION = 3e-7  # The relative rounding error of a floating-point constant.
_WHEN_TARGET_FORMULA = {"y": [None]}
# The fields' own defaults are those of runs that were stored without these settings.
TABLE_DEFAULTS: dict[str, Any] = {
    "functions": "extended",
    "precision": "floating",
    "holdout": 0.2,
    "training_points": 2000,
    "parsimony": 0.015,
    "nodes": 40,
    "size_classes": 13,
}
_MIN_POINTS_FOR_HOLDOUT, _MAX_POINTS_WITHOUT_LIMIT = 20, 20_000
Numbers = Annotated[
    list[Annotated[float, Field(ge=-MAX_MAGNITUDE, le=MAX_MAGNITUDE)]],
    Field(fail_fast=True, max_length=MAX_POINTS),
]
Inputs = Annotated[dict[Annotated[str, Field(max_length=MAX_NAME_LENGTH)], Numbers], Field(min_length=1)]


def _choose_table_defaults(has_inputs: bool, point_count: int) -> dict[str, Any]:
    if not has_inputs and point_count <= _MAX_POINTS_WITHOUT_LIMIT:
        return {}
    return TABLE_DEFAULTS | ({"holdout": 0.0} if point_count < _MIN_POINTS_FOR_HOLDOUT else {})


class RegressionSettings(ConfigModel):
    table_fields: ClassVar[tuple[str, ...]] = ("x", "inputs", "y")

    target: str = define_setting(
        "6x^3 - 2x - 5",
        "Target",
        "The formula behind the points, in one variable or several. Evolution never sees it.",
        basic=True,
        when=_WHEN_TARGET_FORMULA,
    )
    low: float = define_setting(
        -2.0,
        "From",
        "Each input's lowest value.",
        ge=-MAX_MAGNITUDE,
        le=MAX_MAGNITUDE,
        when=_WHEN_TARGET_FORMULA,
    )
    high: float = define_setting(
        2.0,
        "To",
        "Each input's highest value.",
        ge=-MAX_MAGNITUDE,
        le=MAX_MAGNITUDE,
        when=_WHEN_TARGET_FORMULA,
    )
    samples: int = define_setting(
        40,
        "Points",
        "Evenly spaced for one input, and random for several.",
        ge=2,
        le=MAX_POINTS,
        when=_WHEN_TARGET_FORMULA,
    )
    noise: float = define_setting(
        0.0,
        "Noise",
        "The deviation of a random error in each y.",
        ge=0,
        le=MAX_MAGNITUDE,
        when=_WHEN_TARGET_FORMULA,
    )
    x: Numbers | None = define_setting(None, "x", "Your own points, in place of the target.", widget="none")
    inputs: Inputs | None = define_setting(None, "Inputs", "Named columns, in place of x.", widget="none")
    y: Numbers | None = define_setting(None, "y", "One for each point.", widget="none")
    holdout: float = define_setting(
        0.0,
        "Held-out fraction",
        "The search never sees these points, so the error on them reveals overfitting.",
        ge=0,
        le=0.9,
        basic=True,
    )
    training_points: int | None = define_setting(
        None,
        "Training limit",
        "Points beyond this many are held out too, which keeps the search fast on a large table.",
        ge=2,
        le=MAX_POINTS,
        unit="points",
    )
    functions: Literal["polynomial", "arithmetic", "koza", "all", "extended"] = define_setting(
        "all",
        "Functions",
        "What trees are made of, besides inputs and numbers. Dividing by zero gives 1.",
        labels={name: " ".join(functions) for name, functions in FUNCTION_SETS.items()},
        follows_data=True,
    )
    constants: bool = define_setting(
        True, "Constants", "Whether a leaf may be a number, as well as an input."
    )
    precision: Literal["fixed", "floating"] = define_setting(
        "fixed",
        "Precision of constants",
        "Floating point suits tuned constants, and inputs of any scale.",
        labels={"fixed": "4 decimals", "floating": "7 significant digits"},
        follows_data=True,
    )
    weighted: bool = define_setting(
        True,
        "Least-squares weights",
        "Least squares gives a weight to each subtree that + and - join at the top, and adds a constant.",
        basic=True,
    )
    parsimony: float = define_setting(
        0.04,
        "Parsimony",
        "Selection sees the error raised by this fraction for each node.",
        ge=0,
        le=1,
        basic=True,
    )
    size_classes: int = define_setting(
        0,
        "Size classes",
        "Trees compete within this many classes of size, so that small ones survive. With 0, all compete together.",
        ge=0,
        le=1023,
    )
    depth: int = define_setting(10, "Depth limit", "The most steps from the root to a leaf.", ge=1, le=30)
    nodes: int = define_setting(63, "Size limit", "The most nodes in a tree.", ge=3, le=1023, unit="nodes")

    @model_validator(mode="before")
    @classmethod
    def _apply_table_defaults(cls, data: Any) -> Any:
        if not (isinstance(data, dict) and hasattr(data.get("y"), "__len__")):
            return data
        return _choose_table_defaults(data.get("inputs") is not None, len(data["y"])) | data

    def get_data_defaults(self) -> dict[str, Any]:
        return _choose_table_defaults(self.inputs is not None, len(self.y or ()))

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        _ = self.dataset
        return self

    @property
    def has_own_points(self) -> bool:
        return not (self.x is None and self.inputs is None and self.y is None)

    @cached_property
    def dataset(self) -> Dataset:
        if self.has_own_points:
            columns, y = parse_points(self.x, self.inputs, self.y or [])
        else:
            columns, y = sample_target(self.target, self.low, self.high, self.samples, self.noise)
        return Dataset.split_points(columns, y, self.holdout, self.training_points)

    @cached_property
    def genome(self) -> Trees:
        dataset, functions = self.dataset, FUNCTION_SETS[self.functions]
        trees = create_formula_genome(self.nodes, self.depth, functions, list(dataset.names))
        trees = replace(trees, is_floating=self.precision == "floating")
        if self.weighted:
            trees = adapt_for_weighting(trees, dataset.inputs[:, : dataset.training_count])
        return trees if self.constants else replace(trees, constants=())

    @cached_property
    def regression_data(self) -> RegressionData:
        dataset, primitives = self.dataset, self.genome.primitives
        inputs, y = dataset.inputs[:, : dataset.training_count].copy(), dataset.y[: dataset.training_count]
        # Points of several inputs are in no order: only a change of sign reveals a pole, and an angle moves
        # by about a third of its range from one point to the next.
        near_zero_ratio, max_phase_step = (
            (0.2, 1.5) if len(inputs) == 1 else (0.0, min(1.5 + len(y) / 20, 20.0))
        )
        function_count = len(FUNCTION_SETS[self.functions])
        machine = Machine(
            primitives.arities, function_count, primitives.is_floating, near_zero_ratio, max_phase_step
        )
        tolerance = _RELATIVE_TOLERANCE * float(np.sqrt(np.mean(y**2)))
        min_term_size = _CONSTANT_PRECISION * float(y.std()) if primitives.is_floating else 0.0
        return RegressionData(inputs, y, tolerance, min_term_size, self.weighted, machine)
