"""An assignment in memory, with the summaries of its submissions."""

import asyncio
from dataclasses import fields
from functools import cached_property

import orjson
from pydantic import TypeAdapter

from app.accounts.quotas import QuotaError
from app.accounts.users import User
from app.assignments.models import Assignment, SubmissionSummary
from app.assignments.nicknames import draw_nickname
from app.assignments.requests import MAX_SUBMISSIONS
from app.assignments.standings import Standing, compute_standings
from app.config import AnyProblem
from app.core.errors import prefix_field_path
from app.core.problem import Problem
from app.runs.models import ConflictError
from app.workers import tasks

_validate_problem = TypeAdapter[Problem](AnyProblem).validate_python


class LiveAssignment:
    def __init__(
        self, assignment: Assignment, problem_json: bytes, submissions: list[SubmissionSummary]
    ) -> None:
        self.assignment, self.problem_json = assignment, problem_json
        self.packed_problem = tasks.pack_document("problem", problem_json)
        self.submissions = {submission.id: submission for submission in submissions}  # Oldest first.
        self.lock = asyncio.Lock()  # Held to change the assignment, or to add a submission.
        self.is_deleted = False
        self._standings: list[Standing] | None = None

    @cached_property
    def problem(self) -> Problem:
        """The instance. Building a large one is slow, so the first use belongs in a thread."""
        with prefix_field_path("problem"):
            return _validate_problem(orjson.loads(self.problem_json))

    @property
    def standings(self) -> list[Standing]:
        if self._standings is None:
            self._standings = compute_standings(self.assignment, self.submissions.values())
        return self._standings

    def publish_assignment(self, assignment: Assignment) -> None:
        self.assignment, self._standings = assignment, None

    def publish_submission(self, submission: SubmissionSummary) -> None:
        summary_fields = {field.name: getattr(submission, field.name) for field in fields(SubmissionSummary)}
        self.submissions[submission.id], self._standings = SubmissionSummary(**summary_fields), None

    def list_submissions(self, student_id: str) -> list[SubmissionSummary]:
        return [submission for submission in self.submissions.values() if submission.student == student_id]

    def get_nickname(self, student_id: str) -> str:
        """Return the nickname that `student_id` has in this assignment, or else an unused one."""
        nicknames = {submission.student: submission.nickname for submission in self.submissions.values()}
        return nicknames.get(student_id) or draw_nickname(nicknames.values())

    def count_remaining_submissions(self, student_id: str) -> int | None:
        """Return how many more submissions `student_id` may make, or None without a limit. Failed ones are free."""
        if self.assignment.max_submissions is None or self.assignment.is_managed_by(student_id):
            return None
        used_count = sum(submission.status != "failed" for submission in self.list_submissions(student_id))
        return max(self.assignment.max_submissions - used_count, 0)

    def check_open(self, student: User, timestamp: str) -> None:
        """Raise unless `student` may make a submission at `timestamp`."""
        assignment = self.assignment
        if assignment.is_late(timestamp) and not assignment.accepts_late_work(student.id):
            raise ConflictError(f"The deadline, {assignment.deadline}, has passed.")
        if self.count_remaining_submissions(student.id) == 0:
            raise ConflictError(
                f"You have used all your submissions: max_submissions is {assignment.max_submissions}."
            )
        if len(self.list_submissions(student.id)) >= MAX_SUBMISSIONS:
            raise QuotaError(f"The limit of {MAX_SUBMISSIONS:,} submissions to one assignment is reached.")
