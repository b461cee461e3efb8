"""A table of named inputs and y, and its split into training and held-out rows."""

import keyword
import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from app.core.arrays import Floats, Indices
from app.core.errors import FieldValidationError
from app.problems.regression.primitives import FUNCTIONS

NUMPY_FUNCTIONS = ("abs", "divide", "where", *filter(str.isidentifier, FUNCTIONS))  # Those in expressions.
_GOLDEN_RATIO = (1 + math.sqrt(5)) / 2


@dataclass(frozen=True)
class Dataset:
    names: dict[str, str]  # Each input's name as given, by its identifier in trees and formulas.
    inputs: Floats  # A row for each input. The training points come first.
    y: Floats
    training_count: int

    @classmethod
    def split_points(
        cls, columns: dict[str, Floats], y: Floats, holdout: float, max_training_count: int | None
    ) -> Self:
        """Hold out the fraction `holdout` of `columns` and `y`, or more to leave `max_training_count` points."""
        inputs = np.array([*columns.values()])
        training_count = min(round(len(y) * (1 - holdout)), max_training_count or len(y))
        # Unlike every fifth row, this sequence cannot coincide with a period in the data, such as a grid's.
        order = np.argsort(np.arange(1, len(y) + 1) * _GOLDEN_RATIO % 1, kind="stable")
        parts: list[Indices] = [np.sort(part) for part in np.split(order, [training_count])]
        if training_count < 2 or not np.ptp(inputs[:, parts[0]], axis=1).any():
            raise FieldValidationError(
                "holdout", f"holdout ({holdout:g}) must leave at least 2 distinct training points"
            )
        if len(inputs) == 1:
            parts = [part[np.argsort(inputs[0, part], kind="stable")] for part in parts]
        order = np.concatenate(parts)
        return cls(create_identifiers(columns), inputs.take(order, axis=1), y[order], training_count)

    @property
    def held_out_count(self) -> int:
        return len(self.y) - self.training_count


def create_identifiers(names: Iterable[str]) -> dict[str, str]:
    """Return `names` by distinct Python identifiers. A name that can serve as one is its own identifier."""
    bases = {name: _to_identifier(name) for name in names}
    used, identifiers = {name for name, base in bases.items() if name == base}, {}
    for name, base in bases.items():
        identifier, suffix = base, 1
        while identifier != name and identifier in used:
            suffix += 1
            identifier = f"{base.rstrip('_')}_{suffix}"
        used.add(identifier)
        identifiers[identifier] = name
    return identifiers


def _to_identifier(name: str) -> str:
    # Python normalises identifiers in source, so "µ" and "x²" would not be found under those keys.
    text = unicodedata.normalize("NFKC", name)
    if not text.isidentifier():
        text = "".join(character if f"x{character}".isidentifier() else " " for character in text)
        text = "_".join(text.split())
    # An underscore and digits name a subexpression, and two underscores begin Python's own names.
    if not text.isidentifier() or re.fullmatch(r"_\d*|__.*", text):
        text = f"x{text}"
    return f"{text}_" if keyword.iskeyword(text) or text in NUMPY_FUNCTIONS else text
