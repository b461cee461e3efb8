import csv
import io
import json

import pytest

ONEMAX = {"problem": {"kind": "onemax", "length": 200}, "algorithm": {"population": 30}, "seed": 5}
ENDLESS_CONFIG = ONEMAX | {"stop": {}, "pace": 50}


def test_run_requires_only_problem(server):
    response = server.client.post("/api/runs", json={"problem": {"kind": "word", "target": "COMPUTER"}})
    assert response.status_code == 201
    run = server.wait_until_inactive(response.headers["location"])
    assert (run["status"], run["stop_reason"], run["url"]) == ("finished", "target", f"/runs/{run['id']}")
    assert run["best"]["solution"] == {"text": "COMPUTER"}
    assert run["evaluations"] == (run["generation"] + 1) * run["config"]["algorithm"]["population"]


def test_history_is_independent_of_pace_pauses_and_steps(server):
    config = ONEMAX | {"stop": {"generations": 40}}
    fast, paced, stepped = (
        server.submit_run(config | overrides) for overrides in ({}, {"pace": 200}, {"paused": True})
    )
    assert [server.request_json("POST", f"{stepped}/step")["generation"] for _ in range(3)] == [1, 2, 3]
    server.request_json("PATCH", stepped, {"pace": 20})
    server.request_json("POST", f"{stepped}/resume")
    server.wait_for_generation(stepped, 5)
    paused_run = server.request_json("POST", f"{stepped}/pause")
    assert server.get(f"{stepped}?wait=1") == paused_run
    server.request_json("PATCH", stepped, {"pace": None})
    server.request_json("POST", f"{stepped}/resume")
    histories = [
        server.wait_until_inactive(path) and server.get(f"{path}/history") for path in (fast, paced, stepped)
    ]
    assert histories[0]["generation"] == list(range(41))
    assert histories[0] == histories[1] == histories[2]


def test_edit_applies_from_next_generation_and_replays(server):
    config = ONEMAX | {"stop": {"generations": 30}}
    unedited, edited = server.submit_run(config), server.submit_run(config | {"paused": True})
    for _ in range(4):
        server.request_json("POST", f"{edited}/step")
    run = server.request_json("PATCH", edited, {"algorithm": {"mutation": {"per_gene": 0.3}}})
    assert [edit["generation"] for edit in run["config"]["edits"]] == [5]
    assert run["current"]["algorithm"]["mutation"]["per_gene"] == 0.3
    server.request_json("POST", f"{edited}/resume")
    replay_path = server.submit_run(server.wait_until_inactive(edited)["config"])
    assert server.wait_until_inactive(replay_path)["current"] == run["current"]
    before, after, replayed = (
        server.wait_until_inactive(p) and server.get(f"{p}/history") for p in (unedited, edited, replay_path)
    )
    assert after["mean"][:5] == before["mean"][:5]
    assert after["mean"][5] != before["mean"][5]
    assert replayed == after


def test_inapplicable_controls_return_409(server):
    path = server.submit_run(ENDLESS_CONFIG)
    assert "Pause it" in server.client.post(f"{path}/step").json()["detail"]
    assert server.request_json("POST", f"{path}/cancel")["status"] == "cancelled"
    for control in ("pause", "resume", "step", "cancel"):
        assert server.client.post(f"{path}/{control}").status_code == 409
    assert server.client.patch(path, json={"pace": 1}).status_code == 409
    assert server.request_json("PATCH", path, {"name": "Kept"})["name"] == "Kept"


def test_rejected_edit_changes_nothing(server):
    path = server.submit_run(ONEMAX | {"paused": True})
    before = server.get(path)
    response = server.client.patch(path, json={"name": "New", "algorithm": {"crossover": {"kind": "order"}}})
    assert response.status_code == 422
    assert response.json()["detail"][0]["field"] == "algorithm.crossover.kind"
    assert server.get(path) == before


def test_runs_are_listed_newest_first_filtered_and_paginated(server):
    paths = [server.submit_run(ONEMAX | {"name": f"Étude {n}", "paused": True}) for n in range(5)]
    server.request_json("POST", f"{paths[0]}/cancel")
    first = server.get("/api/runs?q=éTUDE&limit=3&brief=true")
    second = server.get(f"/api/runs?q=éTUDE&limit=3&cursor={first['next']}")
    assert [run["name"][-1] for run in first["items"] + second["items"]] == list("43210")
    assert second["next"] is None
    assert second["items"][-1] == server.get(paths[0]) | {"owner_name": "Host"}
    assert len(server.get("/api/runs?q=Étude&status=cancelled")["items"]) == 1
    assert server.get("/api/runs?q=Étude&problem=word")["items"] == []


def test_deletion_closes_stream_and_keeps_other_runs(server):
    path, other_path = server.submit_run(ENDLESS_CONFIG), server.submit_run(ONEMAX)
    with server.connect_stream(path) as socket:
        socket.recv()
        assert server.client.delete(path).status_code == 204
        with pytest.raises(Exception, match="4404"):
            list(socket)
    assert server.client.get(path).status_code == 404
    assert server.wait_until_inactive(other_path)["config"]["problem"]["length"] == 200


def test_history_is_downsampled_and_exported_as_csv(server):
    noisy = {"population": 6, "elites": 0, "mutation": {"per_gene": 0.2}}
    path = server.submit_run(ONEMAX | {"algorithm": noisy, "stop": {"generations": 20_000}})
    server.wait_until_inactive(path)
    full, downsampled = server.get(f"{path}/history"), server.get(f"{path}/history?points=100")
    assert full["generation"] == list(range(20_001))
    assert 50 < len(downsampled["generation"]) <= 100
    assert (downsampled["generation"][0], downsampled["generation"][-1]) == (0, 20_000)
    for name in ("best", "worst", "mean", "diversity"):
        assert downsampled[name] == [full[name][generation] for generation in downsampled["generation"]]
        assert (min(downsampled[name]), max(downsampled[name])) == (min(full[name]), max(full[name]))
    rows = list(csv.DictReader(io.StringIO(server.client.get(f"{path}/history?format=csv").text)))
    assert [float(row["mean"]) for row in rows] == full["mean"]


@pytest.mark.parametrize(
    ("change", "field", "expected_text"),
    [
        ({"problem": {"kind": "chess"}}, "problem.kind", "onemax"),
        ({"problem": {"kind": "onemax", "lenght": 9}}, "problem.lenght", "length"),
        ({"problem": {"kind": "onemax", "length": 0}}, "problem.length", "length must be at least 1, got 0"),
        ({"problem": {"kind": "tsp", "points": [[0, 0], [1, 1], [2, "x"]]}}, "problem.points.2.1", "number"),
        ({"preset": "nope"}, "preset", "textbook"),
        ({"algorithm": {"crossover": {"kind": "order"}}}, "algorithm.crossover.kind", "two_point"),
        (
            {"algorithm": {"crossover": {"rate": 2}}},
            "algorithm.crossover.rate",
            "rate must be at most 1, got 2",
        ),
        ({"algorithm": {"mutation": {"rate": 0.1}}}, "algorithm.mutation.rate", "per_gene, per_child"),
        (
            {"algorithm": {"mutation": {"per_gene": 0.1, "per_child": 1}}},
            "algorithm.mutation.per_child",
            "both",
        ),
        (
            {"algorithm": {"population": 5, "elites": 5}},
            "algorithm.elites",
            "less than population (5), got 5",
        ),
        ({"algorithm": 7}, "algorithm", "JSON object"),
        (
            {"problem": {"kind": "onemax", "length": 10**5}, "algorithm": {"population": 10**5}},
            "algorithm.population",
            "20,000,000",
        ),
        ({"edits": [{"generation": 3, "algorithm": {"population": 1}}]}, "edits.0.algorithm.population", "2"),
        ({"stop": {"target": float("nan")}}, "stop.target", "finite"),
        ({"seed": 2**53}, "seed", "less than"),
        ({"name": "\ud800"}, "name", "string"),
    ],
)
def test_invalid_request_error_names_field_and_accepted_values(server, change, field, expected_text):
    headers = {"content-type": "application/json"}
    response = server.client.post("/api/runs", content=json.dumps(ONEMAX | change), headers=headers)
    assert response.status_code == 422
    (error,) = response.json()["detail"]
    assert error["field"] == field
    assert expected_text in error["msg"]


def test_non_json_body_is_reported(server):
    assert "Content-Type" in server.client.post("/api/runs", data={"a": "b"}).text
    broken = server.client.post("/api/runs", content="{'a'}", headers={"content-type": "application/json"})
    assert "not JSON" in broken.json()["detail"][0]["msg"]


@pytest.mark.parametrize(
    ("algorithm", "field"),
    [
        ({"population": 5000}, "population"),
        ({"population": 1000, "survival": {"kind": "overproduction", "factor": 3}}, "survival"),
        ({"population": 1500, "crossover": {"children": 1}}, "crossover"),
        ({"kind": "rmhc", "block": 5000}, "block"),
        ({"kind": "evolution_strategy", "children": 5000}, "children"),
        ({"kind": "evolution_strategy", "parents": 5000, "survival": "plus"}, "parents"),
    ],
)
def test_size_limit_error_names_exceeding_setting(server, algorithm, field):
    config = {"problem": {"kind": "onemax", "length": 10_000}, "algorithm": algorithm}
    (error,) = server.client.post("/api/runs", json=config).json()["detail"]
    assert error["field"] == f"algorithm.{field}"
    assert "EVOSCOPE_MAX_GENES" in error["msg"]
