import re

import pytest

from app.config import RunConfig


def test_every_preset_and_default_config_is_valid(server):
    problems = server.get("/api/problems")
    assert {"tsp", "onemax", "word"} <= {problem["kind"] for problem in problems}
    for problem in problems:
        default_preview = server.request_json("POST", "/api/preview", {"problem": {"kind": problem["kind"]}})
        assert (default_preview["config"]["preset"], default_preview["scene"]["goal"]) == (
            problem["presets"][0]["name"],
            problem["goal"],
        )
        for preset in problem["presets"]:
            assert (
                server.request_json("POST", "/api/preview", preset["config"])["config"]["preset"]
                == preset["name"]
            )


def test_evaluate_returns_unrounded_lengths(server):
    problem = {"kind": "tsp", "points": [[0, 0], [1, 0], [1, 1], [0, 1]]}
    values = server.request_json(
        "POST", "/api/evaluate", {"problem": problem, "genomes": [[0, 1, 2, 3], [0, 2, 1, 3]]}
    )
    assert values["values"] == [4, pytest.approx(2 + 2 * 2**0.5, rel=1e-14)]
    assert server.request_json("POST", "/api/evaluate", {"problem": problem, "genomes": []}) == {"values": []}


@pytest.mark.parametrize(
    ("genes", "expected_text"),
    [
        ([0, 1, 1], "1 appears more than once"),
        ([0, 1], "expected 3 genes"),
        ([0, 1, 7], "from 0 to 2"),
        ([0, 1, 1.5], "an integer"),
    ],
)
def test_evaluate_reports_invalid_genome(server, genes, expected_text):
    problem = {"kind": "tsp", "points": [[0, 0], [1, 0], [1, 1]]}
    response = server.client.post("/api/evaluate", json={"problem": problem, "genomes": [[0, 1, 2], genes]})
    (error,) = response.json()["detail"]
    assert (response.status_code, error["field"]) == (422, "genomes.1")
    assert expected_text in error["msg"]


def test_api_docs_load_only_local_assets(server):
    links = re.findall(r"""(?:src=|href=|url: )["']([^"']+)""", server.client.get("/docs").text)
    assert len(links) >= 3
    for link in links:
        assert link.startswith("/")
        assert server.client.get(link).status_code == 200


def test_posters_have_frames_without_warm_up(server):
    for problem in server.get("/api/problems"):
        assert server.get(f"/api/problems/{problem['kind']}/poster")["frame"]["picture"], problem["kind"]


def test_every_listed_algorithm_can_run_the_showcase(server):
    for problem in server.get("/api/problems"):
        assert problem["algorithms"], problem["kind"]
        for kind in problem["algorithms"]:
            config = RunConfig.model_validate(problem["showcase"] | {"algorithm": {"kind": kind}})
            assert config.algorithm.kind == kind
