"""Assignments and students for tests."""

from app.assignments.requests import AssignmentRequest
from app.assignments.resolution import create_assignment, resolve_config
from tests.support.api_client import ApiClient
from tests.support.server import wait_until

ASSIGNMENT_REQUEST = {
    "title": "Ones",
    "problem": {"kind": "onemax", "length": 200},
    "max_evaluations": 250,
    "seeds": [3, 1, 8],
}


def build_assignment(**fields):
    """Return an unstored assignment with `fields`, and a function that resolves an algorithm under its rules."""
    request = AssignmentRequest.model_validate(ASSIGNMENT_REQUEST | fields)
    assignment = create_assignment(request, "host")
    return assignment, lambda algorithm: resolve_config(assignment, request.problem, algorithm)


def post_assignment(client, **fields):
    """Set an assignment with `fields` through `client`, and return its API path."""
    return f"/api/assignments/{client.request_json('POST', '/api/assignments', ASSIGNMENT_REQUEST | fields)['id']}"


def create_students(server, *names):
    tokens = server.request_json("POST", "/api/tokens", {"names": names})["items"]
    return [ApiClient(server, item["token"]) for item in tokens]


def wait_until_marked(student, submission_path):
    def get_if_inactive():
        submission = student.request_json("GET", f"{submission_path}?wait=30")
        return submission["status"] not in ("queued", "running") and submission

    return wait_until(get_if_inactive)


def submit_algorithm(student, path, algorithm):
    """Submit `algorithm` to the assignment at `path`, and return the submission once the server is done with it."""
    submission = student.request_json("POST", f"{path}/submissions", {"algorithm": algorithm})
    return wait_until_marked(student, f"{path}/submissions/{submission['id']}")
