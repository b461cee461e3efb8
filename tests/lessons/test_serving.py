"""The custom lesson directory, step outcomes, and the scratch runs that lessons create."""

import asyncio
from types import SimpleNamespace

import pytest

from app.runs import scratch
from tests.lessons.test_format import LESSON
from tests.support.api_client import PAUSED_ONEMAX_CONFIG, create_member_client
from tests.support.server import Server

SCRATCH_RUNS_URL = "/api/runs?scratch=true"
SHORT_CONFIG = {"problem": {"kind": "onemax", "length": 8}, "stop": {"generations": 3}}


def test_custom_lessons_are_served_and_restart_deletes_scratch_runs(tmp_path):
    directory = tmp_path / "own"
    directory.mkdir()
    (directory / "1 Mine.md").write_text(LESSON.replace("Counting ones", "Ones <b>"), "utf-8")
    (directory / "broken.md").write_text(LESSON.replace("answer: B", "answer: Z"), "utf-8")
    with Server(tmp_path / "data", lessons=directory, workers=1) as server:
        listing = server.client.get("/lessons").text
        assert all(
            expected_text in listing
            for expected_text in ("Ones &lt;b&gt;", "broken.md, line 16", "Why evolution works")
        )
        assert "broken.md, line 16" in server.client.get("/lessons/broken").text
        assert server.client.get("/lessons/absent").status_code == 404

        (directory / "broken.md").write_text(LESSON, "utf-8")
        assert "Does it fall?" in server.client.get("/lessons/broken").text

        run = server.request_json("POST", SCRATCH_RUNS_URL, SHORT_CONFIG | {"paused": True})["id"]
        outcome_url = f"/api/lessons/mine/steps/1/outcome?run={run}"
        assert server.client.get(outcome_url).status_code == 409
        server.request_json("POST", f"/api/runs/{run}/resume")
        server.wait_until_inactive(f"/api/runs/{run}")
        assert server.get(outcome_url) == {"numbers": [3, 6], "holds": True}
        assert create_member_client(server).get(outcome_url).status_code == 404

        server.stop()
        server.start()
        assert server.client.get(f"/api/runs/{run}").status_code == 404


def test_scratch_runs_are_unlisted_quota_exempt_and_capped(server):
    student = create_member_client(server, runs=1)
    ids = [student.request_json("POST", SCRATCH_RUNS_URL, PAUSED_ONEMAX_CONFIG)["id"] for _ in range(9)]
    assert student.request_json("GET", "/api/runs")["items"] == []
    assert [student.get(f"/api/runs/{run}").status_code for run in ids] == [404] + 8 * [200]

    student.request_json("POST", "/api/runs", PAUSED_ONEMAX_CONFIG)
    assert student.post("/api/runs", json=PAUSED_ONEMAX_CONFIG).status_code == 429
    assert student.post(SCRATCH_RUNS_URL, json=PAUSED_ONEMAX_CONFIG).status_code == 201


@pytest.mark.parametrize(("subscribed_polls", "expected_pause_poll"), [(0, 2), (5, 7)])
def test_scratch_run_without_subscribers_is_paused_then_deleted(
    monkeypatch, subscribed_polls, expected_pause_poll
):
    polls, events = [], []
    job = SimpleNamespace(
        is_deleted=False, subscribers=SimpleNamespace(), run=SimpleNamespace(status="running")
    )

    async def record_poll(_):
        job.subscribers.has_subscribers = len(polls) < subscribed_polls
        polls.append(None)

    async def pause_job():
        job.run.status = "paused"
        events.append(len(polls))

    async def delete_job():
        job.is_deleted = True

    job.pause, job.delete = pause_job, delete_job
    monkeypatch.setattr(scratch, "asyncio", SimpleNamespace(sleep=record_poll))
    asyncio.run(scratch._expire_unwatched_job(job))
    assert events == [expected_pause_poll]
    assert len(polls) == subscribed_polls + scratch._POLLS_BEFORE_DELETE
