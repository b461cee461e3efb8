"""The methods of `Client` for assignments. They return the JSON of the REST API."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from evoscope._connection import Connection
from evoscope._requests import Json, build_run_request, reject_declaration
from evoscope.errors import ServerError

type AssignmentArgument = Mapping[str, Any] | str  # An assignment, its id or its page's URL.


class CourseworkClient(ABC):
    _connection: Connection

    def create_assignment(
        self,
        title: str,
        problem: Mapping[str, Any],
        *,
        max_evaluations: int,
        seeds: Sequence[int],
        deadline: datetime | str | None = None,
        **terms: Any,
    ) -> Json:
        """Set an assignment on `problem`, with `max_evaluations` for each of `seeds`, and return it.

        A `deadline` that is a datetime without a time zone is in this machine's. `terms` are the other fields of
        `POST /api/assignments`, such as `max_submissions`, `editable` and `allow`.
        """
        deadline = deadline.astimezone().isoformat() if isinstance(deadline, datetime) else deadline
        fields = {"title": title, "problem": problem, "max_evaluations": max_evaluations, "seeds": seeds}
        return self._post_json("api/assignments", **fields, deadline=deadline, **terms)

    def get_assignment(self, assignment: AssignmentArgument) -> Json:
        """Return `assignment`, which is an id or a page's URL, with its `problem`, `genome` and terms."""
        return self._connection.request_json("GET", _get_assignment_path(assignment))

    def submit_assignment(
        self, assignment: AssignmentArgument, algorithm: Mapping[str, Any], *, wait: bool = True
    ) -> Json:
        """Submit `algorithm` to `assignment`, and return the submission: with `wait`, once it has its `score`.

        Raises:
            ConfigError: The assignment does not permit `algorithm`. No submission is used up.
            ServerError: The deadline has passed, no submission is left, or every trial failed.
        """
        path = f"{_get_assignment_path(assignment)}/submissions"
        submission = self._post_json(path, algorithm=algorithm)
        if wait:
            submission = self._wait_until_inactive(f"{path}/{submission['id']}", None, False)
        if submission["status"] == "failed":
            raise ServerError(f"Submission {submission['id']} failed: {submission['error']}")
        return submission

    def get_submission(self, assignment: AssignmentArgument, submission_id: str) -> Json:
        """Return the submission `submission_id` to `assignment`, with its `status`, `score` and `trials`."""
        return self._connection.request_json(
            "GET", f"{_get_assignment_path(assignment)}/submissions/{submission_id}"
        )

    def post_genomes(self, run_id: str, genomes: Any) -> Json:
        """Evaluate the rows `genomes` as the next generation of `run_id`: an external run, or a trial's `run`."""
        return self._post_json(f"api/runs/{run_id}/evaluations", genomes=genomes)

    def get_results(self, assignment: AssignmentArgument) -> list[Json]:
        """Return each student's `name`, `score` and `rank` in `assignment`, which you must own."""
        return list(
            self._connection.request_json("GET", f"{_get_assignment_path(assignment)}/results")["items"]
        )

    def _post_json(self, path: str, **fields: Any) -> Json:
        return self._connection.request_json("POST", path, build_run_request(reject_declaration, **fields))

    @abstractmethod
    def _wait_until_inactive(self, path: str, timeout: float | None, progress: bool) -> Json: ...


def _get_assignment_path(assignment: AssignmentArgument) -> str:
    identifier = assignment if isinstance(assignment, str) else assignment["id"]
    return f"api/assignments/{identifier.strip().rstrip('/').rpartition('/')[2]}"
