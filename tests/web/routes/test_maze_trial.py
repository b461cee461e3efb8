"""Mazes through REST."""

U_SHAPED_MAZE = "S..#\n##.#\nG..#"
UNSOLVABLE_MAZE = "S.#G"


def test_imported_maze_is_solved_and_path_exported(server):
    response = server.client.post("/api/problems/maze/import?filename=hook.txt", content=U_SHAPED_MAZE).json()
    assert response["size"] == 7
    path = server.submit_run({"problem": response["problem"], "seed": 1})
    best = server.wait_until_inactive(path)["best"]
    assert best["value"] == 6
    assert best["solution"]["reached"]
    assert best["solution"]["path"] == [[0, 0], [0, 1], [0, 2], [1, 2], [2, 2], [2, 1], [2, 0]]
    assert server.client.get(f"{path}/export/csv").text.splitlines()[-1] == "6,2,0"


def test_shortest_path_target_stops_run(server):
    problem = {"kind": "maze", "style": "rooms"}
    steps = len(
        server.request_json("POST", "/api/preview", {"problem": problem})["scene"]["picture"]["route"]
    )
    run = server.wait_until_inactive(
        server.submit_run({"problem": problem, "seed": 1, "stop": {"target": steps}})
    )
    assert (run["stop_reason"], run["generation"]) == ("target", run["best"]["generation"])
    assert len(run["best"]["solution"]["path"]) == steps + 1


def test_move_lists_of_any_length_are_evaluated(server):
    request = {
        "problem": {"kind": "maze", "text": U_SHAPED_MAZE},
        "genomes": [[], [0] * 5000 + [1, 1, 2, 2, 3, 3]],
    }
    assert server.request_json("POST", "/api/evaluate", request)["values"] == [120, 6]
    response = server.client.post("/api/evaluate", json=request | {"genomes": [[1, 5]]})
    assert response.status_code == 422
    assert "gene 1 is 5" in response.text


def test_unreachable_goal_is_reported_and_can_be_moved(server):
    response = server.client.post("/api/problems/maze/import", content=UNSOLVABLE_MAZE).json()
    assert "unreachable" in response["notes"][-1]
    refusal = server.client.post("/api/runs", json={"problem": response["problem"]})
    assert refusal.status_code == 422
    assert "unreachable" in refusal.text
    assert (
        server.wait_until_inactive(server.submit_run({"problem": response["problem"] | {"goal": [0, 1]}}))[
            "best"
        ]["value"]
        == 1
    )


def test_too_few_moves_and_invalid_text_are_rejected(server):
    for problem, expected_text in (
        ({"text": U_SHAPED_MAZE, "moves": 5}, "'moves' to 6"),
        ({"text": "S.\n?G"}, "Line 2"),
    ):
        response = server.client.post("/api/runs", json={"problem": {"kind": "maze"} | problem})
        assert response.status_code == 422
        assert expected_text in response.text
