"""Regression data points: samples of a target formula, and the checks of a user's own."""

import numpy as np

from app.core.arrays import Floats
from app.core.errors import FieldValidationError
from app.core.portable_math import LibmArray
from app.formula.compiler import compile_formula
from app.formula.program import compute_stack_depth, run_program

MAX_POINTS, MAX_INPUTS, MAX_VALUES, MAX_MAGNITUDE = 200_000, 200, 5_000_000, 1e30
MAX_NAME_LENGTH = 100


def sample_target(
    target: str, low: float, high: float, count: int, noise: float
) -> tuple[dict[str, Floats], Floats]:
    """Return `count` values from `low` to `high` of each variable of `target`, and y with normal `noise`."""
    if not low < high:
        raise FieldValidationError("high", f"high must be greater than low ({low:g}), got {high:g}")
    try:
        variables = compile_formula(target)[0]
    except ValueError as error:
        raise FieldValidationError("target", str(error)) from None
    check_size("target", len(variables), count)
    rng = np.random.default_rng(0)
    errors = noise * rng.standard_normal(count)
    if len(variables) > 1:
        columns = {name: rng.uniform(low, high, count) for name in variables}
    else:
        columns = {"x": np.linspace(low, high, count)}
    y = evaluate_target(target, np.array([*columns.values()]))
    for point in np.flatnonzero(~(np.abs(y) <= MAX_MAGNITUDE)):
        position = ", ".join(f"{name} = {values[point]:g}" for name, values in columns.items())
        raise FieldValidationError(
            "target", f"At {position} target is undefined or beyond ±{MAX_MAGNITUDE:g}; choose another range"
        )
    return columns, y + errors


def evaluate_target(target: str, inputs: Floats) -> Floats:
    """Return the formula `target` at `inputs`, which has a row for each of its variables."""
    _, (codes, operands), _ = compile_formula(target)
    with np.errstate(all="ignore"):
        stack = np.empty((compute_stack_depth(codes), inputs.shape[1])).view(LibmArray)
        return np.asarray(run_program(codes, operands, inputs, stack))


def check_size(field: str, input_count: int, point_count: int) -> None:
    """Raise `FieldValidationError` for `field` if `input_count` inputs of `point_count` points are too many."""
    if input_count > MAX_INPUTS or input_count * point_count > MAX_VALUES:
        raise FieldValidationError(
            field,
            f"There can be at most {MAX_INPUTS} inputs and {MAX_VALUES:,} input values, "
            f"got {input_count:,} inputs of {point_count:,} points",
        )


def parse_points(
    x: list[float] | None, inputs: dict[str, list[float]] | None, y: list[float]
) -> tuple[dict[str, Floats], Floats]:
    """Return the columns of `inputs`, or else `x`, and `y`, as arrays. Raise `FieldValidationError` if invalid."""
    if inputs is not None and x is not None:
        raise FieldValidationError("inputs", "Give either x or inputs, not both")
    columns = inputs or {"x": x or []}
    check_size("inputs", len(columns), len(y))
    for name, values in columns.items():
        if len(values) != len(y):
            label = f"inputs[{name!r}]" if inputs else "x"
            raise FieldValidationError(
                "y", f"y must have the same length as {label} ({len(values):,}), got {len(y):,}"
            )
    # Clients may reorder the keys of a JSON object, which must not change a run.
    arrays = {name: np.array(columns[name], np.float64) for name in sorted(columns)}
    if not (y and any(map(np.ptp, arrays.values()))):
        field, subject = ("inputs", "An input") if inputs else ("x", "x")
        raise FieldValidationError(
            field, f"{subject} must have at least 2 distinct values, got {min(len(y), 1)}"
        )
    return arrays, np.array(y, np.float64)
