"""Numbers that a problem or an algorithm adds to every generation's statistics."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypedDict

from app.core.feasibility import VIOLATION, compute_feasible_fraction
from app.core.state import State


class MetricDescription(TypedDict):
    """A metric's column `name` in the history, its `title` and its `unit`, which may be empty."""

    name: str
    title: str
    unit: str


@dataclass(frozen=True)
class Metric:
    """`compute` is called once for each generation. It uses no random numbers, and returns NaN if undefined."""

    name: str  # Stored with the run, so it never changes.
    title: str
    compute: Callable[[State], float]
    unit: str = ""

    def to_description(self) -> MetricDescription:
        return {"name": self.name, "title": self.title, "unit": self.unit}


# Recorded for every constrained problem. The second shows progress while there is no feasible value to plot.
FEASIBILITY_METRICS = (
    Metric(
        "feasible_fraction", "Feasible fraction", lambda state: compute_feasible_fraction(state.population)
    ),
    Metric("least_violation", "Least violation", lambda state: state.population.columns[VIOLATION].min()),
)
