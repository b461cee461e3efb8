"""The request models of assignments and submissions."""

from collections import Counter
from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, StringConstraints, field_validator

from app.config import AnyProblem, Seed
from app.core.component import ConfigModel, define_setting
from app.core.problem import Json
from app.core.stop import MAX_GENERATIONS

MAX_SUBMISSIONS = 1000  # Of one student to one assignment.
_MAX_SEEDS = 100
_MIN_YEAR, _MAX_YEAR = 2000, 2999


def _check_deadline(deadline: datetime) -> datetime:
    if deadline.tzinfo is None:
        raise ValueError("deadline needs a time zone, as in 2027-03-01T17:00+01:00 or 2027-03-01T16:00Z")
    if not _MIN_YEAR <= deadline.year <= _MAX_YEAR:
        raise ValueError(f"deadline must be in the years {_MIN_YEAR} to {_MAX_YEAR}, got {deadline.year}")
    return deadline.astimezone(UTC)


Deadline = Annotated[datetime, AfterValidator(_check_deadline)]
Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Identifier = Annotated[str, StringConstraints(min_length=1, max_length=200)]


# Not a `ConfigModel`, whose class attribute `title` would clash with the field.
class AssignmentChange(BaseModel, extra="forbid", frozen=True):
    """The parts of an assignment that can change without altering a score. Omitted fields are kept."""

    title: Title = define_setting("", "Title", "What students see.")
    description: str = define_setting("", "Description", "The task, as plain text.", max_length=10_000)
    deadline: Deadline | None = define_setting(None, "Deadline", "ISO 8601, with a time zone. Null is none.")
    accept_late: bool = define_setting(
        False, "Accept late work", "Mark submissions after the deadline apart, instead of refusing them."
    )
    max_submissions: int | None = define_setting(
        None, "Submissions", "How many each student may make.", ge=1, le=MAX_SUBMISSIONS
    )


class AssignmentRequest(AssignmentChange, frozen=True):
    """A problem, a budget and seeds, on which students' algorithms are marked."""

    title: Title = define_setting(..., "Title", "What students see.")
    problem: AnyProblem = define_setting(..., "Problem", "The instance that every submission solves.")
    max_evaluations: int = define_setting(
        ..., "Budget", "Evaluations and local-search moves in one trial.", ge=1, le=MAX_GENERATIONS
    )
    seeds: list[Seed] = define_setting(
        ..., "Seeds", "A submission runs once on each.", min_length=1, max_length=_MAX_SEEDS
    )
    algorithm: Json | None = define_setting(
        None, "Algorithm", "The starting settings, over which a submission's are laid."
    )
    editable: list[Identifier] | None = define_setting(
        None,
        "Editable settings",
        "The settings of `algorithm` that students may change. Null is all.",
        max_length=100,
    )
    allow: list[Identifier] = define_setting(
        [],
        "Allowed kinds",
        "Kinds that are otherwise refused, such as `given` or `external`.",
        max_length=100,
    )

    @field_validator("seeds")
    @classmethod
    def _check_distinct_seeds(cls, seeds: list[int]) -> list[int]:
        ((seed, count),) = Counter(seeds).most_common(1)
        if count > 1:
            raise ValueError(f"seeds must be distinct, got {seed} {count} times")
        return seeds


class SubmissionRequest(ConfigModel):
    help_text = "An algorithm. The problem, the budget and the seeds are the assignment's."
    algorithm: Json = define_setting(..., "Algorithm", "As in a run's config.")
