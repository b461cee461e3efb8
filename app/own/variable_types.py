"""The types of named variables. Each is stored in one real gene, so that any real-coded operator applies."""

import math
import numbers
import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Floats

MAX_INTEGER, MAX_REAL = 10**9, 1e100
_MAX_OPTION_COUNT, _MAX_OPTION_LENGTH = 1000, 200

type Option = bool | int | float | str | None


@dataclass(frozen=True)
class Real:
    """A real number from `low` to `high`. With `log`, each factor of ten is searched equally."""

    low: float
    high: float
    log: bool = False
    kind: Literal["real"] = field(default="real", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        _normalize_bounds(self, float, MAX_REAL)

    @property
    def gene_bounds(self) -> tuple[float, float]:
        return _scale_bounds(self.low, self.high, self.log)

    def decode_genes(self, genes: Floats) -> NDArray[Any]:
        return np.asarray(_unscale_genes(genes, self.log).clip(self.low, self.high))


@dataclass(frozen=True)
class Integer:
    """An integer from `low` to `high` inclusive. With `log`, each factor of ten is searched equally."""

    low: int
    high: int
    log: bool = False
    kind: Literal["integer"] = field(default="integer", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        _normalize_bounds(self, int, MAX_INTEGER)

    @property
    def gene_bounds(self) -> tuple[float, float]:
        # The margins make `low` and `high` as likely as the integers between them.
        return _scale_bounds(self.low - 0.5, self.high + 0.5, self.log)

    def decode_genes(self, genes: Floats) -> NDArray[Any]:
        return _round_genes(_unscale_genes(genes, self.log), self.low, self.high)


@dataclass(frozen=True)
class Choice:
    """One of `options`, each of which is a string, a number, a boolean or None."""

    options: Sequence[Option]
    kind: Literal["choice"] = field(default="choice", kw_only=True, repr=False)

    def __post_init__(self) -> None:
        # A set's order differs between processes, so workers would disagree on each option's index.
        if isinstance(self.options, str | set | frozenset) or not isinstance(self.options, Iterable):
            raise TypeError(
                f'options must be a list, as in Choice(["a", "b"]), got {reprlib.repr(self.options)}'
            )
        options = [_normalize_option(option) for option in self.options]
        if not 1 <= len(options) <= _MAX_OPTION_COUNT:
            raise ValueError(f"options must have 1 to {_MAX_OPTION_COUNT:,} entries, got {len(options):,}")
        object.__setattr__(self, "options", options)

    @property
    def gene_bounds(self) -> tuple[float, float]:
        return -0.5, len(self.options) - 0.5

    def decode_genes(self, genes: Floats) -> NDArray[Any]:
        has_one_type = len({type(option) for option in self.options}) == 1
        options = np.array(self.options, None if has_one_type else object)
        return options[_round_genes(genes, 0, len(options) - 1)]


type Variable = Real | Integer | Choice


def _normalize_bounds(variable: Real | Integer, number_type: type[float], max_magnitude: float) -> None:
    """Validate the bounds of `variable`, and convert them to `number_type`."""
    low, high = variable.low, variable.high
    if not (isinstance(low, numbers.Real) and isinstance(high, numbers.Real)):
        raise TypeError(f"low and high must be numbers, got {reprlib.repr(low)} and {reprlib.repr(high)}")
    if not -max_magnitude <= low < high <= max_magnitude:
        raise ValueError(
            f"low must be less than high, and both within ±{max_magnitude:g}, got {low} and {high}"
        )
    if number_type is int and (low % 1 or high % 1):
        raise ValueError(f"low and high of an Integer must be integers, got {low} and {high}")
    if variable.log and low <= 0:
        raise ValueError(f"low must be positive with log=True, got {low}")
    for name, value in (("low", number_type(low)), ("high", number_type(high)), ("log", bool(variable.log))):
        object.__setattr__(variable, name, value)


def _normalize_option(raw_option: object) -> Option:
    option = raw_option.item() if isinstance(raw_option, np.generic) else raw_option
    if type(option) is str and len(option) <= _MAX_OPTION_LENGTH:
        return option
    if option is None or type(option) is bool or (type(option) is int and abs(option) < 2**53):
        return option
    if type(option) is float and math.isfinite(option):
        return option
    raise TypeError(
        f"An option must be a string of up to {_MAX_OPTION_LENGTH} characters, a finite number, a boolean or "
        f"None, got {reprlib.repr(option)}. For other objects, list the keys of a dict that holds them"
    )


def _scale_bounds(low: float, high: float, log: bool) -> tuple[float, float]:
    return (math.log10(low), math.log10(high)) if log else (low, high)


def _unscale_genes(genes: Floats, log: bool) -> Floats:
    # The last digit of NumPy's power depends on the processor's vector instructions.
    return np.array([10.0**gene for gene in genes.tolist()]) if log else genes


def _round_genes(genes: Floats, low: int, high: int) -> NDArray[np.int64]:
    return np.asarray(np.floor(genes + 0.5).clip(low, high), np.int64)
