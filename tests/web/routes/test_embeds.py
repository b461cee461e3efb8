"""Embedded lesson steps: their links, and what their readers can and cannot do."""

import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.api_client import ApiClient, create_host_client, create_member_client, receive_until
from tests.support.server import Server

LESSON = """\
# Embedded

## Elites

![A dot](dot.svg)

```scene
run:
  problem: {kind: onemax, length: 48}
  algorithm: {population: 20, elites: 1}
  stop: {generations: 4}
controls: [algorithm.elites]
```

It took {generations} generations.

## Private step

![The answers](answers.svg)
"""
CONFIG = {"problem": {"kind": "onemax"}, "paused": True}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    directory = tmp_path_factory.mktemp("embeds")
    for name in ("dot.svg", "answers.svg"):
        (directory / name).write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    with Server(directory / "data", lessons=directory, workers=1) as server:
        server.lesson_file = directory / "embedded.md"
        yield server
    assert "Traceback" not in server.log_path.read_text()


@pytest.fixture
def owner(server):
    server.lesson_file.write_text(LESSON)
    return create_member_client(server)


@pytest.fixture
def embed(owner):
    return owner.request_json("POST", "/api/embeds", {"lesson": "embedded", "step": 1})


@pytest.fixture
def reader(server):
    return ApiClient(server)


def start_run(reader, embed, config=CONFIG):
    return f"{embed['url']}/api/runs/{reader.request_json('POST', embed['url'] + '/api/runs', config)['id']}"


def test_only_embed_page_can_be_framed(owner, embed, reader):
    page = reader.get(embed["url"])
    assert "Private step" not in page.text
    assert "set-cookie" not in page.headers
    assert "frame-ancestors" not in page.headers["content-security-policy"]
    assert "frame-ancestors 'none'" in owner.get("/lessons/embedded").headers["content-security-policy"]


def test_repeated_request_returns_same_embed(owner, embed):
    assert owner.request_json("POST", "/api/embeds", {"lesson": "embedded", "step": 1}) == embed
    assert owner.post("/api/embeds", json={"lesson": "embedded", "step": 3}).status_code == 404


def test_reader_changes_only_controlled_settings(owner, embed, reader):
    url = start_run(reader, embed, CONFIG | {"algorithm": {"population": 900, "elites": 3}, "name": "Mine"})
    change = {"algorithm": {"elites": 5, "population": 900}, "stop": {"generations": 10**6}, "pace": None}
    run = reader.request_json("PATCH", url, change)
    assert (run["name"], run["config"]["problem"]["length"], run["config"]["algorithm"]["elites"]) == (
        None,
        48,
        3,
    )
    assert run["config"]["edits"] == [{"generation": 1, "algorithm": {"elites": 5}, "pace": None}]
    assert reader.patch(url, json={"algorithm": {"elites": 20}}).status_code == 422
    with reader.connect_websocket(f"{url}/stream") as socket:
        reader.request_json("POST", f"{url}/resume")
        receive_until(socket, lambda message: message.get("run", {}).get("status") == "finished")
    outcome_url = f"{embed['url']}/api/lessons/embedded/steps/1/outcome?run={run['id']}"
    assert reader.request_json("GET", outcome_url)["numbers"] == [4]
    assert (
        0
        < owner.request_json("GET", "/api/embeds")["items"][0]["spent"]
        <= owner.get("/api/me").json()["spent"]
    )


def test_embed_ignores_visitor_credentials(server, embed, reader):
    host = create_host_client(server)
    assert host.delete(embed["url"] + server.submit_run(CONFIG)).status_code == 404
    assert reader.get(f"{embed['url']}/api/runs").status_code == 405
    assert reader.post(f"{start_run(reader, embed)}/forks", json={"generation": 0}).status_code == 404
    assert ApiClient(server, embed["url"].rpartition("/")[2]).get("/api/me").status_code == 401


def test_reader_gets_only_images_of_step(owner, embed, reader):
    own_image, other_image = (
        part.partition('"')[0] for part in owner.get("/lessons/embedded").text.split('src="lesson-images')[1:]
    )
    response = reader.get(f"{embed['url']}/lesson-images{own_image}")
    assert response.headers["content-type"] == "image/svg+xml"
    assert "sandbox" in response.headers["content-security-policy"]
    assert reader.get(f"{embed['url']}/lesson-images{other_image}").status_code == 404
    assert reader.get(f"/lesson-images{own_image}").status_code == 401
    assert owner.get(f"/lesson-images{other_image}").status_code == 200


def test_exhausted_quota_refuses_runs_until_raised(owner, embed, reader):
    owner.request_json("PATCH", f"/api/embeds/{embed['id']}", {"seconds": 0})
    assert reader.post(f"{embed['url']}/api/runs", json=CONFIG).status_code == 429
    owner.request_json("PATCH", f"/api/embeds/{embed['id']}", {"seconds": 60})
    assert reader.post(f"{embed['url']}/api/runs", json=CONFIG).status_code == 201


@pytest.mark.parametrize("revoked_path", ["/api/embeds/{id}", "/api/tokens/{owner}"])
def test_revocation_closes_streams_and_deletes_runs(server, embed, reader, revoked_path):
    url = start_run(reader, embed)
    assert create_member_client(server).delete(f"/api/embeds/{embed['id']}").status_code == 404
    with reader.connect_websocket(f"{url}/stream") as socket:
        assert server.client.delete(revoked_path.format(**embed)).is_success
        with pytest.raises(ConnectionClosed, match="4404"):
            receive_until(socket, lambda _: False)
    assert "no longer open" in reader.get(embed["url"]).text
    assert reader.post(f"{embed['url']}/api/runs", json=CONFIG).status_code == 404
    assert server.client.get(url.removeprefix(embed["url"])).status_code == 404


@pytest.mark.parametrize(
    ("old", "new", "expected_step"),
    [
        ("## Elites", "## New\n\n## Elites", 2),
        ("## Elites", "## Elitism", 1),
        ("## Elites\n", "Gone\n\n## A\n\n## B\n", None),
    ],
)
def test_embed_follows_its_step_through_edits(server, owner, embed, reader, old, new, expected_step):
    server.lesson_file.write_text(LESSON.replace(old, new))
    assert owner.request_json("GET", "/api/embeds")["items"][0]["step"] == expected_step
    assert reader.get(embed["url"]).status_code == (200 if expected_step else 404)


def test_embed_and_its_usage_survive_restart(server, owner, embed, reader):
    start_run(reader, embed)
    server.stop()
    server.start()
    assert owner.request_json("GET", "/api/embeds")["items"][0]["spent"] > 0
    start_run(reader, embed)
