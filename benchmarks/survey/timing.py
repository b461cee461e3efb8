"""The survey's measurements, and their ranking."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import process_time

from benchmarks.harness import print_table

_MIN_GROWTH_SECONDS = 0.002  # Shorter times are too noisy to estimate growth from.
_MAX_EXPONENT = 1.2


@dataclass(frozen=True)
class Timing:
    name: str
    small_seconds: float
    large_seconds: float
    budget_seconds: float  # What a user would not notice, or would accept, at the large size.
    size_ratio: float = 1.0  # The large input's size over the small one's, or 1 if that is undefined.

    @property
    def budget_ratio(self) -> float:
        return max(self.small_seconds, self.large_seconds) / self.budget_seconds

    def format_growth(self) -> str:
        """Return the exponent of time against size, in bold if it is superlinear."""
        if self.size_ratio < 2 or self.large_seconds < _MIN_GROWTH_SECONDS or self.small_seconds <= 0:
            return ""
        exponent = math.log(self.large_seconds / self.small_seconds, self.size_ratio)
        return f"**{exponent:.2f}**" if exponent > _MAX_EXPONENT else f"{exponent:.2f}"


def time_call[Result](function: Callable[[], Result]) -> tuple[float, Result]:
    """Return the processor seconds that `function` takes in this process, and its result."""
    start_time = process_time()
    result = function()
    return process_time() - start_time, result


def print_worst(timings: Iterable[Timing], row_count: int) -> None:
    """Print the `row_count` of `timings` that use most of their budgets, and any others that grow superlinearly."""
    ranked = sorted(timings, key=lambda timing: -timing.budget_ratio)
    print(f"{sum(timing.budget_ratio > 1 for timing in ranked)} of {len(ranked)} exceed their budgets.\n")
    print_table(
        ("What", "Small, ms", "Large, ms", "Budget, ms", "Times the budget", "Exponent"),
        (
            (
                timing.name,
                f"{1000 * timing.small_seconds:,.1f}",
                f"{1000 * timing.large_seconds:,.1f}",
                f"{1000 * timing.budget_seconds:,.0f}",
                f"{timing.budget_ratio:.2f}",
                timing.format_growth(),
            )
            for rank, timing in enumerate(ranked)
            if rank < row_count or "*" in timing.format_growth()
        ),
    )
