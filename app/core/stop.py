"""Stop criteria: stateless predicates on a run's state."""

import math
from collections.abc import Iterator
from typing import Any

from app.core.component import ConfigModel, define_setting
from app.core.feasibility import compute_feasible_fraction
from app.core.state import State
from app.core.state_block import StateBlock

MAX_GENERATIONS = 10**9


class StopCriteria(ConfigModel):
    title = "Stop"
    help_text = "The run ends when any of these criteria is met."

    generations: int | None = define_setting(
        None, "Generations", "Stop after this many generations.", ge=0, le=MAX_GENERATIONS, basic=True
    )
    evaluations: int | None = define_setting(
        None, "Evaluations", "Stop after this many fitness evaluations.", ge=0, lt=2**53
    )
    exact: bool = define_setting(
        False,
        "Exact budget",
        "Never pass the evaluation limit: the last generation evaluates only as many offspring as are left.",
    )
    count_moves: bool = define_setting(
        False, "Count moves", "Each move that a local search tries counts as an evaluation towards the limit."
    )
    seconds: float | None = define_setting(
        None,
        "Time",
        "Stop after this much computing. Pacing, pauses and queueing do not count.",
        ge=0,
        unit="s",
    )
    target: float | None = define_setting(None, "Target", "Stop when the best value reaches or passes this.")
    tolerance: float = define_setting(
        0.0, "Tolerance", "A value this close to the target counts as reaching it.", ge=0
    )
    stall: int | None = define_setting(
        None,
        "Stall",
        "Stop after this many generations without a new best value.",
        ge=1,
        lt=2**53,
        unit="generations",
    )
    mean: float | None = define_setting(
        None, "Mean", "Stop when the population's mean reaches or passes this."
    )
    mean_stall: int | None = define_setting(
        None,
        "Mean stall",
        "Stop after this many generations in which the mean neither sets a record nor moves beyond its noise.",
        ge=1,
        lt=2**53,
        unit="generations",
    )
    deviation: float | None = define_setting(
        None,
        "Deviation",
        "Stop when the values' standard deviation falls to this: the population has converged.",
        ge=0,
    )

    def get_target_score(self, sign: float) -> float:
        """Return the minimum `sign * value` that meets `target`, or NaN (never met) if `target` is None."""
        return math.nan if self.target is None else sign * self.target - self.tolerance

    def get_stop_reason(self, state: State, sign: float, seconds: float) -> str | None:
        """Return the first criterion that `state` and `seconds` meet, or None. Targets precede budgets."""
        for name, is_met in self._test_criteria(state, sign):
            if is_met and (name not in ("mean", "deviation") or _is_mostly_feasible(state)):
                return name
        return "seconds" if self.is_time_limit_reached(seconds) else None

    def count_generations_to_stop(self, block: StateBlock, sign: float) -> int:
        """Return how many states of `block` lead up to and include the first that meets a criterion, or all."""
        is_last = block.generation == block.generation[-1]
        for _, is_met in self._test_criteria(block, sign):
            is_last |= is_met
        return int(is_last.argmax()) + 1

    def _test_criteria(self, state: State | StateBlock, sign: float) -> Iterator[tuple[str, Any]]:
        """Yield each criterion but the time limit with whether `state` meets it, which is an array for a block."""
        if self.target is not None:
            yield "target", sign * state.best_ever >= self.get_target_score(sign)
        if self.mean is not None:
            yield "mean", sign * state.mean >= sign * self.mean
        if self.deviation is not None:
            yield "deviation", state.deviation <= self.deviation
        if self.generations is not None:
            yield "generations", state.generation >= self.generations
        if self.evaluations is not None:
            yield "evaluations", self.count_charged_evaluations(state) >= self.evaluations
        if self.stall is not None:
            yield "stall", state.generation - state.record_generation >= self.stall
        if self.mean_stall is not None:
            yield "mean_stall", state.generation - state.steady_since >= self.mean_stall

    def count_charged_evaluations(self, state: State | StateBlock) -> Any:
        """Return how much of the evaluation limit `state` has used."""
        return state.evaluations + state.moves if self.count_moves else state.evaluations

    def is_budget_exceeded(self, state: State) -> bool:
        """Return whether `state` passes an exact evaluation limit."""
        if not self.exact or self.evaluations is None:
            return False
        return bool(self.count_charged_evaluations(state) > self.evaluations)

    def is_time_limit_reached(self, seconds: float) -> bool:
        """Return whether `seconds` reaches the time limit, which also applies during initialisation."""
        return self.seconds is not None and seconds >= self.seconds


def _is_mostly_feasible(state: State) -> bool:
    """Return whether the statistics of `state`, which omit infeasible individuals, cover half its population."""
    return compute_feasible_fraction(state.population) >= 0.5
