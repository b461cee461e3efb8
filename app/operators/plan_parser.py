"""Parses a manual plan by its operators' declarations. Kernels check no bounds, so every entry is checked here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Plan
from app.core.errors import FieldValidationError
from app.operators.plan import INDEX_CONTENTS, Axis, Bound, PlanField


@dataclass
class PlanParser:
    """`raw_plan` holds JSON lists, whose indices count from `first_index`. `row_counts` holds the known axes."""

    raw_plan: Mapping[str, Any]
    gene_count: int
    row_counts: dict[Axis, int]
    first_index: int = 0
    _known_names: list[str] = field(default_factory=list)

    def parse_fields(self, fields: Iterable[PlanField]) -> Plan:
        """Return the arrays of the manual `fields`. The first array on an unknown axis sets its row count."""
        plan: Plan = {}
        for plan_field in (candidate for candidate in fields if candidate.is_manual):
            self._known_names.append(plan_field.name)
            plan[plan_field.name] = array = self._parse_field(plan_field, plan)
            self.row_counts.setdefault(plan_field.axis, len(array))
        return plan

    def reject_unknown_names(self) -> None:
        for name in self.raw_plan.keys() - set(self._known_names):
            raise FieldValidationError(
                name, f"Unknown plan field {name!r}; expected one of {', '.join(self._known_names)}"
            )

    def _parse_field(self, plan_field: PlanField, plan: Plan) -> NDArray[Any]:
        name, row_count = plan_field.name, self.row_counts.get(plan_field.axis, -1)
        if plan_field.parse:
            return plan_field.parse(self.raw_plan.get(name), plan)
        width = self.gene_count if plan_field.per_gene else plan_field.width
        shape = (row_count,) if width is None else (row_count, width)
        if name not in self.raw_plan and plan_field.default is not None:
            default = np.asarray(_resolve_bound(plan_field.default, plan), plan_field.dtype)
            return np.broadcast_to(default, shape).copy() if row_count >= 0 else default

        offset = self.first_index if plan_field.content in INDEX_CONTENTS else 0
        low, high = (np.add(bound, offset) for bound in self._get_bounds(plan_field, plan))
        is_optional = row_count == 0 or (row_count < 0 and plan_field.axis in ("site", "subset"))
        rows = self.raw_plan.get(name, [] if is_optional else None)
        if isinstance(rows, list) and len(rows) == row_count and None in rows and not low.ndim:
            lowest_row = (low + np.arange(width or 0) * bool(plan_field.row_order)).tolist()
            rows = [(low.item() if width is None else lowest_row) if row is None else row for row in rows]
        array = _convert_rows(name, rows, shape)
        _check_bounds(plan_field, array, low, high)
        _check_order(plan_field, array, offset)
        return (array - offset if offset else array).astype(plan_field.dtype)

    def _get_bounds(self, plan_field: PlanField, plan: Plan) -> tuple[Any, Any]:
        match plan_field.content:
            case "rank":
                return 0, self.row_counts["adult"] - 1
            case "site":
                return 0, [self.row_counts["offspring"] - 1, self.gene_count - 1]
            case "adult" | "parent" | "offspring" as axis:
                return 0, self.row_counts[axis] - 1
        return _resolve_bound(plan_field.low, plan), _resolve_bound(plan_field.high, plan)


def _resolve_bound(bound: Bound, plan: Plan) -> Any:
    return bound(plan) if callable(bound) else bound


def _convert_rows(name: str, rows: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """Return `rows` as a numeric array of `shape`, in which -1 is any row count."""
    try:
        # Strings are rejected first, because NumPy would allocate the longest one's size for every entry.
        has_strings = any(isinstance(entry, str) for entry in np.array(rows, object).ravel())
        array = np.array(None if has_strings else rows)
        array = array.reshape(shape) if (array.ndim == 1 and shape[-1] == 1) or not array.size else array
    except ValueError:
        array = np.array(None)
    row_count = len(array) if shape[0] < 0 and array.ndim else shape[0]
    if array.dtype.kind not in "biuf" or array.shape != (row_count, *shape[1:]):
        count = "any number of" if shape[0] < 0 else shape[0]
        expected = (
            f"{count} list{'s' * (count != 1)} of {shape[1]}" if shape[1:] else f"a list of {count} numbers"
        )
        raise FieldValidationError(
            name, f"{name} {'is missing; expected' if rows is None else 'must be'} {expected}"
        )
    return array


def _check_bounds(plan_field: PlanField, array: NDArray[Any], low: Any, high: Any) -> None:
    is_integer = plan_field.is_integer or not np.issubdtype(plan_field.dtype, np.floating)
    low, high = np.broadcast_to(low, array.shape), np.broadcast_to(high, array.shape)
    is_invalid = ~((low <= array) & (array <= high)) | (is_integer & (array != np.floor(array + 0.0)))
    for index in map(tuple, np.argwhere(is_invalid)):
        expected = f"{'an integer ' * is_integer}from {low[index]:g} to {high[index]:g}"
        raise FieldValidationError(
            ".".join(map(str, (plan_field.name, *index))),
            f"{plan_field.name} must be {expected}, got {array[index]:g}",
        )


def _check_order(plan_field: PlanField, array: NDArray[Any], offset: int) -> None:
    name = plan_field.name
    if plan_field.row_order == "increasing":
        for row in np.flatnonzero((np.diff(array.astype(np.float64)) <= 0).any(axis=1)):
            raise FieldValidationError(
                f"{name}.{row}", f"{name} must be distinct and in ascending order, got {array[row].tolist()}"
            )
    elif plan_field.row_order == "permutation":
        for row in np.flatnonzero((np.sort(array) != np.arange(array.shape[1]) + offset).any(axis=1)):
            last = array.shape[1] - 1 + offset
            raise FieldValidationError(
                f"{name}.{row}", f"{name} must contain each integer from {offset} to {last} exactly once"
            )
    if (plan_field.axis, plan_field.content) == ("subset", "offspring") and len(np.unique(array)) < len(
        array
    ):
        raise FieldValidationError(name, f"{name} must list each child at most once")
