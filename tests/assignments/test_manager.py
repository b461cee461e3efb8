"""Assignments through a real server."""

import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from statistics import median

import numpy as np
import pytest

import evoscope
from app.assignments.examples import EXAMPLES
from tests.support.api_client import create_member_client
from tests.support.assignments import create_students, post_assignment, submit_algorithm
from tests.support.paths import read_manual_page
from tests.support.server import wait_until

PAST = "2020-01-01T00:00Z"
SMALL_GA = {"population": 20}
EXTERNAL = {"kind": "external"}


@pytest.fixture
def students(server):
    return create_students(server, "First", "Second")


def get_scores(server, path):
    return {item["name"]: item["score"] for item in server.get(f"{path}/results")["items"]}


def test_submission_matches_ordinary_runs_with_the_exact_budget(server, students):
    path = post_assignment(server)
    submission = submit_algorithm(students[0], path, {"population": 30})
    config = {"problem": server.get(path)["problem"], "algorithm": {"population": 30}}
    stop = {"evaluations": 250, "exact": True}
    runs = [
        server.wait_until_inactive(server.submit_run(config | {"stop": stop, "seed": s})) for s in (3, 1, 8)
    ]
    values = [run["best"]["value"] for run in runs]
    assert [(trial["value"], trial["evaluations"]) for trial in submission["trials"]] == [
        (v, 250) for v in values
    ]
    assert (submission["status"], submission["score"]) == ("finished", median(values))
    assert get_scores(server, path) == {"First": median(values)}


def test_moves_are_charged_and_no_change_to_an_opened_run_alters_the_mark(server, students):
    path, student = post_assignment(server), students[0]
    submission = submit_algorithm(
        student, path, {"population": 10, "local_search": {"kind": "hill_climb", "tries": 4}}
    )
    trial, submission_path = submission["trials"][1], f"{path}/submissions/{submission['id']}"
    assert (trial["evaluations"], trial["charged_moves"]) == (
        210,
        160,
    )  # A fifth generation of 50 would pass 250.
    run_path = f"/api/runs/{student.request_json('POST', f'{submission_path}/runs', {'seed': 1})['id']}"
    run = server.wait_until_inactive(run_path)
    assert (run["best"]["value"], run["evaluations"] + run["moves"]) == (trial["value"], 210)
    student.request_json("POST", f"{run_path}/continue")
    assert server.wait_until_inactive(run_path)["best"]["value"] > trial["value"]
    student.request_json("DELETE", run_path)
    assert [student.request(method, submission_path).status_code for method in ("DELETE", "PATCH")] == [
        405,
        405,
    ]
    assert student.request_json("GET", submission_path) == submission


@pytest.mark.parametrize("field", ["problem", "stop", "seed", "seeds", "edits", "preset", "max_evaluations"])
def test_submission_takes_only_an_algorithm(server, students, field):
    response = students[0].post(f"{post_assignment(server)}/submissions", json={"algorithm": {}, field: None})
    assert (response.status_code, response.json()["detail"][0]["field"]) == (422, field)


def test_students_see_only_their_own_work(server, students):
    path, (author, other) = post_assignment(server, allow=["external"]), students
    submission = submit_algorithm(author, path, EXTERNAL)
    marked_id = submit_algorithm(author, path, SMALL_GA)["id"]
    own_path = post_assignment(other)
    for prefix in (f"{path}/submissions", f"{own_path}/submissions", "/api/runs", "/api/experiments"):
        assert other.get(f"{prefix}/{marked_id}").status_code == 404
    for client in (other, server.client):
        response = client.post(
            f"/api/runs/{submission['trials'][0]['run']}/evaluations", json={"genomes": [[1] * 200]}
        )
        assert response.status_code == 404
    assert other.request_json("GET", f"{path}/submissions?student={submission['student']}")["items"] == []
    assert [client.get(f"{path}/results").status_code for client in students] == [403, 403]
    leaderboard = other.get(f"{path}/leaderboard")
    assert [item["nickname"] for item in leaderboard.json()["items"]] == [submission["nickname"]]
    assert not any(text in leaderboard.text for text in ("First", submission["student"], marked_id))
    assert author.request_json("GET", f"{path}/leaderboard")["you"]["rank"] == 1
    listed_paths = [
        f"/api/assignments/{item['id']}" for item in author.request_json("GET", "/api/assignments")["items"]
    ]
    assert path in listed_paths
    assert own_path not in listed_paths


def test_concurrent_and_repeated_requests_respect_max_submissions(server, students):
    path, body = post_assignment(server, max_submissions=2), {"algorithm": SMALL_GA}
    headers = {"Idempotency-Key": "once"}
    first = students[0].post(f"{path}/submissions", json=body, headers=headers).json()
    assert students[0].post(f"{path}/submissions", json={"algorithm": {"population": 0}}).status_code == 422
    with ThreadPoolExecutor(4) as executor:
        responses = executor.map(lambda _: students[0].post(f"{path}/submissions", json=body), range(4))
        assert sorted(response.status_code for response in responses) == [201, 409, 409, 409]
    assert students[0].post(f"{path}/submissions", json=body, headers=headers).json()["id"] == first["id"]
    page = students[0].request_json("GET", f"{path}/submissions?limit=1")
    last_page = students[0].request_json("GET", f"{path}/submissions?limit=1&cursor={page['next']}")
    assert (page["remaining"], last_page["items"][0]["id"], last_page["next"]) == (0, first["id"], None)


def test_late_work_is_refused_or_marked_apart_until_the_deadline_is_extended(server, students):
    path = post_assignment(server, deadline=PAST)
    assert students[0].post(f"{path}/submissions", json={"algorithm": SMALL_GA}).status_code == 409
    server.request_json("PATCH", path, {"accept_late": True})
    submission = submit_algorithm(students[0], path, SMALL_GA)
    (mark,) = server.get(f"{path}/results")["items"]
    assert (submission["late"], mark["score"], mark["late_score"]) == (True, None, submission["score"])
    assert server.get(f"{path}/leaderboard")["items"] == []
    assert server.client.patch(path, json={"max_evaluations": 9}).status_code == 422
    assert server.request_json("PATCH", path, {"deadline": None})["title"] == "Ones"
    assert get_scores(server, path) == {"First": submission["score"]}


def test_external_trial_holds_its_budget_and_gains_nothing_from_a_known_optimum(server, students):
    path, student = post_assignment(server, allow=["external"], seeds=[1], max_evaluations=5), students[0]
    submission = submit_algorithm(student, path, EXTERNAL)
    run_path, optimum = f"/api/runs/{submission['trials'][0]['run']}", [1] * 200
    assert student.request_json(
        "POST", "/api/evaluate", {"problem": server.get(path)["problem"], "genomes": [optimum]}
    )["values"] == [200]

    def post_batch(genomes, **fields):
        return student.post(f"{run_path}/evaluations", json={"genomes": genomes} | fields)

    values = post_batch([optimum, [0] * 200]).json()["values"]
    assert sum(values) == 200
    assert max(values) < 160
    assert "Only 3 of the 5" in post_batch([optimum] * 4).text
    assert [post_batch([[2] * 200]).status_code, post_batch([optimum], generation=0).status_code] == [
        422,
        409,
    ]
    for method, suffix in [
        ("GET", ""),
        ("PATCH", ""),
        ("DELETE", ""),
        ("POST", "/continue"),
        ("POST", "/forks"),
    ]:
        assert student.request(method, run_path + suffix, json={"generation": 0}).status_code == 404
    assert post_batch([optimum] * 3).json()["status"] == "finished"
    assert post_batch([optimum]).status_code == 409
    assert get_scores(server, path) == {"First": max(values)}

    runs_path = f"{path}/submissions/{submission['id']}/runs"
    assert student.post(runs_path, json={"seed": 1}).status_code == 403
    opened_path = f"/api/runs/{server.request_json('POST', runs_path, {'seed': 1})['id']}"
    run = wait_until(lambda: (run := server.get(opened_path))["status"] == "finished" and run)
    assert (run["generation"], run["evaluations"], run["best"]["value"]) == (1, 5, max(values))


def test_deadline_ends_an_external_submission(server, students):
    path = post_assignment(server, allow=["external"], accept_late=True)
    submission = submit_algorithm(students[0], path, EXTERNAL)
    server.request_json("PATCH", path, {"deadline": submission["created"]})
    response = students[0].post(
        f"/api/runs/{submission['trials'][0]['run']}/evaluations", json={"genomes": [[1] * 200]}
    )
    assert response.status_code == 409
    assert server.get(f"{path}/submissions/{submission['id']}")["status"] == "finished"


def test_infeasible_results_have_no_score(server, students):
    problem = {"kind": "vrp", "customers": 60, "route_size": 10, "vehicles": 12, "windows": "narrow"}
    path = post_assignment(server, problem=problem, seeds=[1], max_evaluations=20, allow=["external"])
    assert submit_algorithm(students[0], path, SMALL_GA)["trials"][0]["value"] is None
    run_id = submit_algorithm(students[1], path, EXTERNAL)["trials"][0]["run"]
    genomes = [list(range(60))]
    assert (
        students[1].request_json("POST", f"/api/runs/{run_id}/evaluations", {"genomes": genomes})[
            "violations"
        ][0]
        > 0
    )
    assert get_scores(server, path) == {"First": None, "Second": None}


def test_gradebook_keeps_text_as_text(server):
    names = ['=HYPERLINK("x")', 'Comma, "Quote" Ü']
    path = post_assignment(server)
    scores = [
        submit_algorithm(student, path, SMALL_GA)["score"] for student in create_students(server, *names)
    ]
    rows = csv.DictReader(
        io.StringIO(server.client.get(f"{path}/results?format=csv").content.decode("utf-8-sig"))
    )
    assert [(row["name"], float(row["score"]), row["rank"]) for row in rows] == [
        (f"'{names[0]}", scores[0], "1"),
        (names[1], scores[1], "1"),
    ]


def test_gradebook_distinguishes_students_with_one_name(server):
    path = post_assignment(server)
    expected_ids = {
        submit_algorithm(student, path, SMALL_GA)["student"]
        for student in create_students(server, "Twin", "Twin")
    }
    rows = csv.DictReader(io.StringIO(server.client.get(f"{path}/results?format=csv").text))
    assert {row["student"] for row in rows} == expected_ids


def test_submission_pauses_at_a_spent_quota_and_ends_with_its_assignment(server):
    path = post_assignment(server, max_evaluations=10**9)
    student = create_member_client(server, seconds=0.05)
    submission = submit_algorithm(student, path, SMALL_GA)
    assert (submission["status"], submission["score"]) == ("paused", None)
    assert "quota" in submission["error"]
    server.client.delete(path).raise_for_status()
    assert student.get(f"{path}/submissions/{submission['id']}").status_code == 404


def test_python_client_sets_and_submits(server):
    (token,) = server.request_json("POST", "/api/tokens", {"names": ["Scripter"]})["items"]
    with (
        evoscope.Client(server.url, server.key) as lecturer,
        evoscope.Client(server.url, token["token"]) as student,
    ):
        assignment = lecturer.create_assignment(
            "Ones",
            {"kind": "onemax", "length": 8},
            max_evaluations=256,
            seeds=range(1, 2),
            deadline=datetime(2900, 1, 1),
            allow=["external"],
        )
        url = server.url + assignment["url"]
        assert student.submit_assignment(url, {"kind": "rmhc"})["score"] == 8
        with pytest.raises(evoscope.ConfigError, match="building blocks"):
            student.submit_assignment(url, {"kind": "idealized"})
        submission = student.submit_assignment(assignment, EXTERNAL)
        genomes = np.arange(256)[:, None] >> np.arange(student.get_assignment(url)["genome"]["length"]) & 1
        assert student.post_genomes(submission["trials"][0]["run"], genomes)["status"] == "finished"
        assert student.get_submission(assignment, submission["id"])["score"] == 8
        assert [(mark["name"], mark["submissions"]) for mark in lecturer.get_results(assignment)] == [
            ("Scripter", 2)
        ]


def test_manual_example_competes(server):
    path = post_assignment(server, **EXAMPLES["black-box"] | {"max_evaluations": 200})
    (token,) = server.request_json("POST", "/api/tokens", {"names": ["Reader"]})["items"]
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", read_manual_page("guide/assignments.md"), re.DOTALL)[1], namespace)
    score = namespace["compete"](server.url, token["token"], path)
    assert 0 < get_scores(server, path)["Reader"] <= score
