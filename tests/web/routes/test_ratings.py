"""Interactive runs that wait for ratings, and manual stopping."""

import pytest

from tests.support.server import Server

BIOMORPHS_CONFIG = {"problem": {"kind": "biomorphs"}, "algorithm": {"population": 5}, "seed": 4}
ENDLESS_CONFIG = {"problem": {"kind": "onemax"}, "algorithm": {"population": 10}, "stop": {}, "pace": 200}


def run_with_picks(server, picks, config=BIOMORPHS_CONFIG):
    path = server.submit_run(config)
    server.wait_until_inactive(path)
    for generation, pick in enumerate(picks):
        server.request_json("POST", f"{path}/choices", {"generation": generation, "picks": [pick]})
    return path


def create_fork(server, path, **body):
    child = f"/api/runs/{server.request_json('POST', f'{path}/forks', body)['id']}"
    return child, server.wait_until_inactive(child)


def get_genomes(server, path, generation):
    return server.get(f"{path}/generations/{generation}")["genomes"]


def get_run_state(run):
    return run["status"], run["waiting_for"] or run["stop_reason"], run["generation"]


def test_run_waits_for_ratings_and_selects_only_picked_parent(server):
    path = server.submit_run(BIOMORPHS_CONFIG)
    assert get_run_state(server.get(f"{path}?wait=60")) == ("paused", "ratings", 0)
    assert server.get(path)["best"]["value"] is None
    run = server.request_json("POST", f"{path}/choices", {"generation": 0, "picks": [3]})
    assert get_run_state(run) == ("paused", "ratings", 1)
    assert run["config"]["edits"] == [{"generation": 1, "ratings": [0, 0, 0, 1, 0]}]
    chosen = get_genomes(server, path, 0)[3]
    assert run["best"]["genome"] == chosen
    assert chosen in get_genomes(server, path, 1)

    trace = server.get(f"{path}/generations/1/explanation")
    assert {parent for child in trace["children"] for parent in child["parents"]} == {3}
    assert [adult["fitness"] for adult in trace["adults"]] == [0, 0, 0, 1, 0]
    assert server.get(f"{path}/generations/0")["fitness"] == [0, 0, 0, 1, 0]
    assert server.get(f"{path}/generations/1")["fitness"] == [0] * 5
    assert server.get(f"{path}/generations/1/individuals/2")["frame"]["alone"]
    assert server.client.get(f"{path}/generations/1/individuals/2/ancestry").is_success


def test_ratings_allocate_offspring_and_lineage_follows_pick(server):
    path = run_with_picks(server, [], BIOMORPHS_CONFIG | {"algorithm": {"population": 12, "elites": 0}})
    server.request_json("POST", f"{path}/choices", {"generation": 0, "ratings": [3, 1] + [0] * 10})
    origins = server.get(f"{path}/generations/1/frame")["picture"]["origins"]
    assert sorted(origins) == [0] * 9 + [1] * 3
    minority_index = origins.index(1)
    server.request_json("POST", f"{path}/choices", {"generation": 1, "picks": [minority_index]})
    line = server.get(f"{path}/generations/2/frame")["picture"]["line"]
    assert line == [get_genomes(server, path, 0)[1], get_genomes(server, path, 1)[minority_index]]


@pytest.mark.parametrize(
    ("action", "body", "status", "cause"),
    [
        ("choices", {"generation": 0, "picks": [0]}, 409, "generation 1"),
        ("choices", {"generation": 2, "picks": [0]}, 409, "generation 1"),
        ("choices", {"generation": 1, "picks": [5]}, 422, "from 0 to 4"),
        ("choices", {"generation": 1, "picks": [-1]}, 422, "from 0 to 4"),
        ("choices", {"generation": 1, "ratings": [1, 2]}, 422, "each of the 5"),
        ("choices", {"generation": 1, "ratings": [0] * 5}, 422, "above 0"),
        ("choices", {"generation": 1, "ratings": [1] * 5, "picks": [0]}, 422, "not both"),
        ("choices", {"generation": 1}, 422, "picks"),
        ("resume", None, 409, "/choices"),
        ("step", None, 409, "/choices"),
    ],
)
def test_rejection_names_cause_and_leaves_run_waiting(server, action, body, status, cause):
    path = run_with_picks(server, [1])
    before, response = server.get(path), server.client.post(f"{path}/{action}", json=body)
    assert (response.status_code, cause in response.text) == (status, True)
    assert server.get(path) == before


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (BIOMORPHS_CONFIG | {"algorithm": {"kind": "genetic"}}, "compatible kinds: interactive"),
        (BIOMORPHS_CONFIG | {"algorithm": {"population": 33}}, "32"),
        (BIOMORPHS_CONFIG | {"edits": [{"generation": 1, "ratings": [1]}]}, "edits.0.ratings"),
        (ENDLESS_CONFIG | {"algorithm": {"kind": "interactive"}}, "is incompatible"),
        (ENDLESS_CONFIG | {"edits": [{"generation": 1, "ratings": [1] * 10}]}, "takes no ratings"),
    ],
)
def test_incompatible_ratings_config_is_rejected(server, config, cause):
    response = server.client.post("/api/runs", json=config)
    assert (response.status_code, cause in response.text) == (422, True)


def test_config_replays_ratings_edits_and_stop(server):
    path = run_with_picks(server, [1, 4])
    server.request_json("PATCH", path, {"algorithm": {"population": 7}})
    for generation, pick in ((2, 0), (3, 6)):
        server.request_json("POST", f"{path}/choices", {"generation": generation, "picks": [pick]})
    run = server.request_json("POST", f"{path}/stop")
    replay_path = server.submit_run(run["config"])
    assert (
        get_run_state(server.wait_until_inactive(replay_path))
        == get_run_state(run)
        == ("finished", "person", 4)
    )
    assert server.get(f"{replay_path}/history") == server.get(f"{path}/history")
    server.request_json("POST", f"{path}/continue")
    assert get_run_state(server.wait_until_inactive(path)) == ("paused", "ratings", 4)


def test_fork_keeps_later_ratings_only_for_same_population(server):
    path = run_with_picks(server, [1, 4, 2])
    server.request_json("POST", f"{path}/stop")
    same, run = create_fork(server, path, generation=1)
    assert get_run_state(run) == ("finished", "person", 3)
    assert get_genomes(server, same, 3) == get_genomes(server, path, 3)
    other, run = create_fork(server, path, generation=1, picks=[0])
    assert get_run_state(run) == ("paused", "ratings", 2)
    assert run["best"]["genome"] == get_genomes(server, path, 1)[0]
    assert server.get(f"{other}/generations/1")["fitness"] == [1, 0, 0, 0, 0]
    assert get_run_state(create_fork(server, path, generation=1, seed=9)[1]) == ("paused", "ratings", 2)
    assert get_run_state(create_fork(server, other, generation=2, paused=True)[1]) == ("paused", "ratings", 2)


def test_new_stop_rules_finish_waiting_run(server):
    path = run_with_picks(server, [1])
    assert get_run_state(server.request_json("PATCH", path, {"stop": {"generations": 5}})) == (
        "paused",
        "ratings",
        1,
    )
    assert get_run_state(server.request_json("PATCH", path, {"stop": {"generations": 1}})) == (
        "finished",
        "generations",
        1,
    )


def test_imported_run_accepts_further_ratings(server):
    path = run_with_picks(server, [1, 4])
    file = server.client.get(f"{path}/run.evoscope").content
    copy = f"/api/runs/{server.client.post('/api/runs/import', content=file).json()['id']}"
    server.request_json("POST", f"{copy}/continue")
    assert get_run_state(server.wait_until_inactive(copy)) == ("paused", "ratings", 2)
    for run_path in (path, copy):
        server.request_json("POST", f"{run_path}/choices", {"generation": 2, "picks": [3]})
    assert get_genomes(server, copy, 3) == get_genomes(server, path, 3)


def test_run_awaits_ratings_after_crash(tmp_path, server):
    with Server(tmp_path / "data", workers=1) as restarted_server:
        path = run_with_picks(restarted_server, [1, 4])
        restarted_server.kill()
        restarted_server.start()
        assert get_run_state(restarted_server.get(path)) == ("paused", "ratings", 2)
        restarted_server.request_json("POST", f"{path}/choices", {"generation": 2, "picks": [3]})
        assert get_genomes(restarted_server, path, 3) == get_genomes(
            server, run_with_picks(server, [1, 4, 3]), 3
        )


def test_manual_stop_finishes_any_run(server):
    path = server.submit_run(ENDLESS_CONFIG)
    server.wait_for_generation(path, 3)
    run = server.request_json("POST", f"{path}/stop")
    assert get_run_state(run)[:2] == ("finished", "person")
    assert get_run_state(
        server.wait_until_inactive(server.submit_run(run["config"] | {"pace": None}))
    ) == get_run_state(run)
    assert server.client.post(f"{path}/stop").status_code == 409
    assert server.collect_stream_messages(path)[-1]["run"]["stop_reason"] == "person"
    _, changed = create_fork(server, path, generation=1, stop={"generations": run["generation"] + 2})
    assert get_run_state(changed) == ("finished", "generations", run["generation"] + 2)


def test_experiment_rejects_interactive_problem(server):
    response = server.client.post(
        "/api/experiments", json={"variants": {"by eye": BIOMORPHS_CONFIG}, "repeats": 2}
    )
    assert (response.status_code, "variants.by eye.problem" in response.text) == (422, True)
