from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.api_client import create_member_client
from tests.support.server import Server

RUN_CONFIG = {"problem": {"kind": "onemax"}, "stop": {"generations": 2}}
REQUESTS = {"/api/runs": RUN_CONFIG, "/api/experiments": {"variants": {"a": RUN_CONFIG}, "repeats": 1}}


def post_with_key(client, path, key, **changes):
    return client.post(path, json=REQUESTS[path] | changes, headers={"Idempotency-Key": key})


@pytest.mark.parametrize("path", REQUESTS)
def test_concurrent_requests_with_same_key_start_one_job(server, path):
    student = create_member_client(server, runs=1)
    with ThreadPoolExecutor(4) as executor:
        responses = list(executor.map(lambda _: post_with_key(student, path, "key-1"), range(4)))
    (job,) = student.request_json("GET", path)["items"]
    assert {(r.status_code, r.json()["id"], r.headers["Location"]) for r in responses} == {
        (201, job["id"], f"{path}/{job['id']}")
    }
    assert post_with_key(student, path, "key-2").status_code == 429


@pytest.mark.parametrize("path", REQUESTS)
def test_key_is_scoped_to_user_and_request_until_deletion(server, path):
    student = create_member_client(server)
    job_id = post_with_key(student, path, "key").json()["id"]
    assert post_with_key(create_member_client(server), path, "key").json()["id"] != job_id
    (other_path,) = REQUESTS.keys() - {path}
    for response in (
        post_with_key(student, path, "key", name="Changed"),
        post_with_key(student, other_path, "key"),
    ):
        assert (response.status_code, "different request" in response.text) == (422, True)
    student.request_json("DELETE", f"{path}/{job_id}")
    assert post_with_key(student, path, "key", name="Changed").status_code == 201


def test_rejected_request_leaves_key_unused(server):
    student = create_member_client(server)
    assert (
        post_with_key(student, "/api/runs", "key", algorithm={"population": 10**5, "elites": 0}).status_code
        == 422
    )
    assert post_with_key(student, "/api/runs", "key").status_code == 201
    assert post_with_key(student, "/api/runs", "k" * 256).status_code == 422


def test_key_persists_after_crash(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        run_id = post_with_key(server.client, "/api/runs", "key").json()["id"]
        server.kill()
        server.start()
        assert post_with_key(server.client, "/api/runs", "key").json()["id"] == run_id
