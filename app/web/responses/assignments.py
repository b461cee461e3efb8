"""Responses about assignments. docs/guide/assignments.md describes each field."""

from typing import NotRequired

from app.core.problem import Goal
from app.engine.provenance import Engine
from app.runs.models import Status
from app.web.responses import Json, Number, ResponseModel
from app.web.responses.scenes import Measure, PopulationDescription


class AssignmentSummary(ResponseModel):
    """An assignment without its problem. `is_owner` says whether the caller manages it."""

    id: str
    url: str
    created: str
    owner_name: str
    is_owner: bool
    is_past_deadline: bool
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
    measure: Measure


class SearchSpace(ResponseModel):
    """The genomes that an external algorithm posts. Integers and reals have bounds for each gene."""

    kind: str
    length: int
    low: NotRequired[list[float]]
    high: NotRequired[list[float]]


class Assignment(AssignmentSummary):
    """An assignment."""

    problem: Json
    genome: SearchSpace


class AssignmentPage(ResponseModel):
    """One page of assignments. `next` is the cursor of the following page."""

    items: list[AssignmentSummary]
    next: int | None


class AssignmentExamples(ResponseModel):
    """Ready requests for assignments, by name."""

    examples: dict[str, Json]


class AlgorithmPreview(PopulationDescription):
    """A resolved algorithm. `choices` has the kinds that the assignment permits."""

    algorithm: Json


class SubmissionSummary(ResponseModel):
    """A submission without its trials. `score` is null until it is marked, or if half its trials have no value."""

    id: str
    url: str
    student: str
    name: str
    nickname: str
    created: str
    late: bool
    external: bool
    status: Status
    score: Number


class SubmissionTrial(ResponseModel):
    """A submission on one seed. `evaluations` includes `charged_moves`. An external trial takes genomes at `run`."""

    seed: int
    is_complete: bool
    value: Number
    evaluations: int
    charged_moves: int
    generation: int | None
    error: str | None
    run: str | None


class Submission(SubmissionSummary):
    """A submission."""

    algorithm: Json
    trials: list[SubmissionTrial]
    error: str | None
    engine: Engine


class SubmissionPage(ResponseModel):
    """One page of submissions. `remaining` is how many more the caller may make, or null without a limit."""

    items: list[SubmissionSummary]
    next: int | None
    remaining: int | None


class Mark(ResponseModel):
    """A student's result. `submission` is the best one made in time."""

    student: str
    name: str
    nickname: str
    rank: int | None
    score: Number
    late_score: Number
    submissions: int
    pending: int
    submission: SubmissionSummary | None


class Gradebook(ResponseModel):
    """Every student who has submitted, from best to worst."""

    items: list[Mark]


class AssignmentLeader(ResponseModel):
    """A row of the leaderboard."""

    rank: int
    nickname: str
    score: float
    external: bool


class AssignmentLeaderboard(ResponseModel):
    """The best students under their nicknames, the caller's own row, and counts for the whole class."""

    items: list[AssignmentLeader]
    you: AssignmentLeader | None
    students: int
    submissions: int
    pending: int
