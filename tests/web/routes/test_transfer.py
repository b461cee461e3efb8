import base64
import io
import json
import re
import zipfile

import numpy as np
import pytest

from app.problems import PROBLEMS
from app.runs.archive.recording import MAX_FRAME_COUNT, select_frame_generations
from app.web.standalone import build_import_map
from tests.support.server import Server

RUN_CONFIG = {
    "problem": {"kind": "onemax", "length": 400},
    "algorithm": {"population": 20, "islands": {"count": 2}},
    "stop": {"generations": 40},
    "edits": [{"generation": 10, "algorithm": {"mutation": {"per_gene": 0.02}}}],
    "seed": 5,
    "name": "Grüße",
}


@pytest.fixture(scope="module")
def original_path(server):
    path = server.submit_run(RUN_CONFIG)
    server.wait_until_inactive(path)
    return path


@pytest.fixture(scope="module")
def archive_bytes(server, original_path):
    return server.client.get(f"{original_path}/run.evoscope").content


def import_archive(server, data, headers=None):
    return server.client.post("/api/runs/import", content=data, headers=headers)


def modify_archive(archive_bytes, name, transform):
    """Return the archive with `change` applied to one member, or without that member if `change` is None."""
    source, buffer = zipfile.ZipFile(io.BytesIO(archive_bytes)), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as target:
        for member in source.namelist():
            if member != name:
                target.writestr(member, source.read(member))
            elif transform and name.endswith(".json"):
                target.writestr(name, json.dumps(transform(json.loads(source.read(name)))))
            elif transform:
                with target.open(name, "w") as member_file:
                    np.save(member_file, transform(np.load(io.BytesIO(source.read(name)))))
    return buffer.getvalue()


def test_imported_run_equals_original_and_continues(server, original_path, archive_bytes):
    copy = import_archive(server, archive_bytes).headers["location"]
    before, after = server.get(original_path), server.get(copy)
    assert {name for name in before if before[name] != after[name]} == {"id", "url", "imported"}
    for route in ("history", "generations/23", "generations/40"):
        assert server.get(f"{copy}/{route}") == server.get(f"{original_path}/{route}")
    frames = [
        [m for m in server.collect_stream_messages(path) if m["type"] == "frame"][-1]
        for path in (original_path, copy)
    ]
    assert frames[0] == frames[1]

    server.request_json("POST", f"{copy}/continue", {"stop": {"generations": 60}})
    longer = server.submit_run(RUN_CONFIG | {"stop": {"generations": 60}})
    assert server.wait_until_inactive(copy)["best"] == server.wait_until_inactive(longer)["best"]
    assert server.get(f"{copy}/history") == server.get(f"{longer}/history")


def test_long_imported_run_is_not_recomputed_until_continued(server, original_path, archive_bytes):
    slow = modify_archive(
        archive_bytes, "run.json", lambda run: run | {"snapshots": [run["snapshots"][-1] | {"seconds": 900}]}
    )
    copy = import_archive(server, slow).headers["location"]
    (frame,) = (message for message in server.collect_stream_messages(copy) if message["type"] == "frame")
    assert (frame["generation"], frame["add_ons"]) == (40, {})
    assert server.get(f"{copy}/generations/9") == server.get(f"{original_path}/generations/9")
    server.request_json("POST", f"{copy}/continue", {"stop": {"generations": 45}})
    assert server.wait_until_inactive(copy)["generation"] == 45


def test_diverging_import_serves_snapshots_and_cannot_continue(server, original_path, archive_bytes):
    foreign = modify_archive(
        archive_bytes, "run.json", lambda run: run | {"config": run["config"] | {"seed": 6}}
    )
    copy = import_archive(server, foreign).headers["location"]
    assert server.get(f"{copy}/history") == server.get(f"{original_path}/history")
    assert [m["generation"] for m in server.collect_stream_messages(copy) if m["type"] == "frame"] == [40]
    for _ in range(2):  # A cached snapshot must still be marked inexact.
        population_table = server.get(f"{copy}/generations/40")
        assert "cannot be recomputed" in population_table.pop("mismatch")
        assert population_table == server.get(f"{original_path}/generations/40") | {"exact": False}
    for route, body in (("continue", {}), ("forks", {"generation": 40})):
        assert server.client.post(f"{copy}/{route}", json=body).status_code == 409
    assert import_archive(server, server.client.get(f"{copy}/run.evoscope").content).status_code == 201
    assert get_recording(server, copy)["frames"][-1]["generation"] == 40


@pytest.mark.parametrize(
    ("name", "transform", "message"),
    [
        ("run.json", None, "not a run exported"),
        ("run.json", lambda run: [run], "not a run exported"),
        ("run.json", lambda run: run | {"version": 3}, "Upgrade"),
        ("run.json", lambda run: run | {"status": "running"}, "run.json.status"),
        ("run.json", lambda run: run | {"config": {}}, "run.json.config.problem"),
        (
            "run.json",
            lambda run: run | {"snapshots": [run["snapshots"][-1] | {"generation": 10**9}]},
            "EVOSCOPE_LIMIT",
        ),
        ("history/0.npy", lambda records: records[:-1] if len(records) > 1 else records[:0], "history"),
        ("history/0.npy", lambda records: records["best"], "type or shape"),
        ("history/0.npy", lambda _: np.zeros(130 * 2**20, np.uint8), "Unpacked"),
        ("snapshots/40/genomes.npy", lambda genomes: genomes + 1, "no genome"),
        ("snapshots/40/genomes.npy", lambda genomes: genomes[:, 1:], "type or shape"),
        ("snapshots/40/genomes.npy", lambda genomes: np.tile(genomes, (2, 1)), "type or shape"),
        ("snapshots/40/genomes.npy", lambda genomes: genomes.astype(object), "damaged"),
        ("snapshots/40/best.npy", lambda genes: genes * 9, "no genome"),
        ("snapshots/40/values.npy", lambda values: values[1:], "type or shape"),
        ("snapshots/40/fitness.npy", None, "missing"),
    ],
)
def test_corrupt_archive_is_rejected_and_stores_nothing(server, archive_bytes, name, transform, message):
    newest = server.get("/api/runs?limit=1&brief=true")["items"][0]["id"]
    response = import_archive(server, modify_archive(archive_bytes, name, transform))
    assert (response.status_code, message in response.text) == (422, True), response.text
    assert server.get("/api/runs?limit=1&brief=true")["items"][0]["id"] == newest


def test_non_archive_files_are_rejected(server, archive_bytes):
    for data in (b"", b"name,x,y\n", archive_bytes[: len(archive_bytes) // 2]):
        assert "not a run exported" in import_archive(server, data).text


def test_quotas_apply_to_imports(server, archive_bytes):
    for quota, expected in (({"genes": 7999}, [422]), ({"runs": 1}, [201, 429])):
        (issued_token,) = server.request_json("POST", "/api/tokens", {"names": ["Student"], "quota": quota})[
            "items"
        ]
        responses = [
            import_archive(server, archive_bytes, {"Authorization": f"Bearer {issued_token['token']}"})
            for _ in expected
        ]
        assert [response.status_code for response in responses] == expected
    assert responses[0].json()["owner"] == issued_token["id"]


def test_active_run_exports_current_state(server):
    path = server.submit_run(RUN_CONFIG | {"paused": True})
    copy = import_archive(server, server.client.get(f"{path}/run.evoscope").content).json()
    assert (copy["status"], copy["generation"], server.get(path)["status"]) == ("cancelled", 0, "paused")


def get_recording(server, path):
    return json.loads(
        re.search('application/json">(.*?)</script>', server.client.get(f"{path}/replay.html").text)[1]
    )


def test_replay_contains_run_frames(server, original_path):
    frames = get_recording(server, original_path)["frames"]
    assert [frame["generation"] for frame in frames] == list(range(41))
    assert frames[17] | {"exact": True} == server.get(f"{original_path}/generations/17/frame")


def test_replay_of_a_long_run_has_each_selected_generation(server):
    # A population of this size has a genome hash only in every eighth generation.
    config = RUN_CONFIG | {"algorithm": {"population": 60}, "stop": {"generations": 700}}
    server.wait_until_inactive(path := server.submit_run(config))
    frames = get_recording(server, path)["frames"]
    assert [frame["generation"] for frame in frames] == select_frame_generations(700, MAX_FRAME_COUNT)
    for frame in frames[1::130]:
        assert frame | {"exact": True} == server.get(f"{path}/generations/{frame['generation']}/frame")


def test_table_is_sent_only_to_the_owner(server):
    table = {"inputs": {"a": [1.0, 2.0, 3.0, 4.0], "b": [2.0, 1.0, 5.0, 3.0]}, "y": [2.0, 2.0, 15.0, 12.0]}
    config = {"problem": {"kind": "regression"} | table, "stop": {"generations": 0}}
    server.wait_until_inactive(path := server.submit_run(config))
    secret = server.request_json("PUT", f"{path}/link")["url"].rpartition("/")[2]
    owner_messages = server.collect_stream_messages(path)
    assert [message["type"] for message in owner_messages].count("scene") == 1
    assert table.items() <= owner_messages[0]["problem"].items()
    assert owner_messages[0]["data_defaults"]["precision"] == "floating"
    for messages in (
        server.collect_stream_messages(f"/api/watch/{secret}"),
        get_recording(server, path)["messages"],
    ):
        assert messages[0]["problem"] | table == owner_messages[0]["problem"]
        assert not table.keys() & messages[0]["problem"].keys()


@pytest.mark.parametrize("last_generation", [MAX_FRAME_COUNT, MAX_FRAME_COUNT + 1, 5000, 10**7])
def test_long_run_is_downsampled_to_distinct_generations_with_endpoints(last_generation):
    generations = select_frame_generations(last_generation, MAX_FRAME_COUNT)
    assert generations == sorted(set(generations))
    assert (generations[0], generations[-1], len(generations)) == (0, last_generation, MAX_FRAME_COUNT)


@pytest.mark.parametrize("kind", PROBLEMS.kinds)
def test_exported_page_references_only_bundled_modules(kind):
    modules = build_import_map(kind)
    for url in modules.values():
        code = re.sub(r"(?s)/\*\*.*?\*/", "", base64.b64decode(url.partition(",")[2]).decode())
        assert set(re.findall(r'"([^" ]+\.js)"', code)) <= set(modules)
        assert not re.search(r"import\(.\.|import\.meta|static/", code)


def test_exported_file_larger_than_the_body_limit_is_imported(tmp_path):
    config = {"problem": {"kind": "benchmark", "dimensions": 100}, "stop": {"generations": 0}}
    with Server(tmp_path / "data", workers=1, max_body_bytes=2**17) as server:
        path = server.submit_run(config | {"algorithm": {"kind": "genetic", "population": 400}})
        server.wait_until_inactive(path)
        archive_bytes = server.client.get(f"{path}/run.evoscope").content
        assert len(archive_bytes) > 2**17
        copy = import_archive(server, archive_bytes).raise_for_status().headers["location"]
        assert server.get(copy)["best"] == server.get(path)["best"]
