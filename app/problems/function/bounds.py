"""The bounds of a typed formula's variables."""

from typing import Annotated, Any

from pydantic import Field

from app.core.component import define_setting
from app.core.errors import FieldValidationError

_MAX_BOUND = 1e100
Range = Annotated[list[float], Field(min_length=2, max_length=2)]


def define_bounds(default: list[list[float]]) -> Any:
    """Return the setting `bounds` with the given `default`."""
    return define_setting(
        default,
        "Bounds",
        "The lowest and highest value: one pair for all variables, or a pair for each. Equal bounds fix a variable.",
        min_length=1,
        max_length=1000,
        basic=True,
    )


def check_bounds(bounds: list[list[float]], names: list[str]) -> None:
    """Raise `FieldValidationError` unless `bounds` suits the variables `names`."""
    if len(bounds) not in (1, len(names)):
        hint = f", or one each for {', '.join(names)}" if names[1:] else ""
        raise FieldValidationError(
            "bounds", f"There are {len(bounds)} pairs of bounds; this formula needs one pair{hint}"
        )
    for index, (low, high) in enumerate(bounds):
        if low > high:
            raise FieldValidationError(
                f"bounds.{index}",
                f"The lower bound must not exceed the upper bound ({high:g}), got {low:g}",
            )
        if max(-low, high) > _MAX_BOUND:
            raise FieldValidationError(
                f"bounds.{index}", f"Bounds must lie within ±{_MAX_BOUND:g}, got [{low:g}, {high:g}]"
            )
