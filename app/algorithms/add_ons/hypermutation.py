"""Triggered hypermutation (Cobb 1990): a burst of mutation after the best value gets worse."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.algorithms.base import StageObserver, null_observer
from app.core.arrays import Plan
from app.core.component import ConfigModel, define_setting
from app.core.feasibility import compute_feasible_statistics
from app.core.metrics import Metric
from app.core.state import State, StepResult
from app.operators.plan import PlanField

# In the auxiliary state: the latest generation whose worse best value started a burst.
_TRIGGER_GENERATION = "hypermutation.trigger"
HYPERMUTATION_FIELD = PlanField("hypermutation_rate", "shared", np.float64)


class Hypermutation(ConfigModel):
    title = "Hypermutation"
    help_text = "When a generation's best is worse than the last one's, the mutation rate rises for a while."

    factor: float = define_setting(
        10.0,
        "Rate factor",
        "The mutation rate is multiplied by this during a burst, up to a rate of 1.",
        ge=1,
        le=10**6,
        unit="times",
        basic=True,
    )
    duration: int = define_setting(
        5, "Duration", "The length of a burst.", ge=1, le=10**6, unit="generations", basic=True
    )

    def is_active(self, state: State, generation: int) -> bool:
        """Return whether `generation` is in the latest burst that `state` records."""
        trigger = state.auxiliary_state.get(_TRIGGER_GENERATION)
        return trigger is not None and 0 < generation - int(trigger[0]) <= self.duration

    def detect_change(self, state: State, result: StepResult, sign: float) -> None:
        """Start a burst in `result` if its best value is worse under `sign` than that of `state`.

        A generation within a burst starts none, or without elites the burst's own damage would prolong it.
        """
        generation = state.generation + 1
        best_value = compute_feasible_statistics(result.population, sign)[1]
        if sign * best_value < sign * state.statistics.best and not self.is_active(state, generation):
            trigger = {_TRIGGER_GENERATION: np.array([generation])}
            result.auxiliary_state = (result.auxiliary_state or {}) | trigger

    def create_metric(self) -> Metric:
        return Metric(
            "hypermutation", "Hypermutation on", lambda state: self.is_active(state, state.generation)
        )


def report_raised_rate(observer: StageObserver, rate: float) -> StageObserver:
    """Return `observer` with `rate` added to the plans of the mutation stage."""

    def observe_stage(stage: str, plan: Plan, result: NDArray[Any]) -> None:
        rate_entry = {HYPERMUTATION_FIELD.name: np.array([rate])} if stage == "mutation" else {}
        observer(stage, plan | rate_entry, result)

    return null_observer if observer is null_observer else observe_stage
