"""Data classes for stored assignments and submissions, and the rule that scores a submission."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from statistics import median

from app.core.problem import Goal, Json
from app.engine.provenance import Engine
from app.runs.models import Status


def format_timestamp(moment: datetime | None = None) -> str:
    """Return `moment`, by default the present, in one fixed ISO 8601 form, so that timestamps compare as strings."""
    return (moment or datetime.now(UTC)).astimezone(UTC).isoformat(timespec="milliseconds")


@dataclass(frozen=True)
class Assignment:
    """An assignment without its problem instance."""

    id: str
    owner: str
    created: str
    title: str
    description: str
    deadline: str | None
    accept_late: bool
    max_submissions: int | None
    max_evaluations: int
    seeds: list[int]
    algorithm: Json | None
    editable: list[str] | None
    allow: list[str]
    kind: str
    problem_title: str
    goal: Goal
    measure: Json

    @property
    def sign(self) -> float:
        return 1.0 if self.goal == "max" else -1.0

    def is_managed_by(self, user_id: str) -> bool:
        """Return whether `user_id` is the owner or the host, whose submissions are tests."""
        return user_id in (self.owner, "host")

    def accepts_late_work(self, user_id: str) -> bool:
        return self.accept_late or self.is_managed_by(user_id)

    def is_late(self, timestamp: str) -> bool:
        return self.deadline is not None and timestamp > self.deadline


@dataclass(frozen=True)
class TrialScore:
    """A submission's result on one seed. `value` is None unless it is feasible, defined and within the budget."""

    seed: int
    is_complete: bool = False
    value: float | None = None
    evaluations: int = 0  # As charged, so with `charged_moves`.
    charged_moves: int = 0
    generation: int | None = None  # The last one.
    error: str | None = None


@dataclass(frozen=True)
class SubmissionSummary:
    id: str
    student: str
    nickname: str
    created: str
    is_external: bool
    status: Status
    score: float | None


@dataclass(frozen=True)
class Submission(SubmissionSummary):
    config: Json  # Resolved, and without the problem.
    trials: list[TrialScore]  # In the order of the assignment's seeds.
    engine: Engine
    mask_seed: int  # Secret: see `masking.py`.
    error: str | None = None


def to_maximized_score(value: float | None, sign: float) -> float:
    """Return `sign * value`, or -inf if `value` is missing or not finite."""
    return sign * value if value is not None and math.isfinite(value) else -math.inf


def to_value(maximized_score: float, sign: float) -> float | None:
    """Invert `to_maximized_score`."""
    return sign * maximized_score if math.isfinite(maximized_score) else None


def compute_score(trials: Iterable[TrialScore], sign: float) -> float | None:
    """Return the median value of `trials`, in which one without a value is the worst. None if that decides it."""
    return to_value(median(to_maximized_score(trial.value, sign) for trial in trials), sign)
