"""Each release's stored data loads unchanged. If this fails, add a migration: users have such files too."""

import gzip
import io
import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.releases.write_fixtures import LINK_SECRET, TOKEN, collect_responses
from tests.support.server import Server

RELEASES = sorted(file.parent for file in Path(__file__).parent.glob("*/runs.sqlite.gz"))
# In release 0.1.0 the values of these problems depended on the compile order or the processor.
COMPILE_ORDER_KINDS = {"benchmark", "fish_tank", "regression", "robots"}


def restrict_to_old_fields(old, new):
    """Return `new` without the fields that `old` lacks, since a release may add some."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: restrict_to_old_fields(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(restrict_to_old_fields, old, new, strict=False))
    return new


def check_experiment_exports(server, path):
    """Assert that the experiment at `path` exports for IOHanalyzer, and that its file imports unchanged."""
    variants = server.get(path)["variants"]
    with ZipFile(io.BytesIO(server.client.get(f"{path}/export?format=ioh").content)) as archive:
        data = archive.read(archive.namelist()[1]).decode()
    last_run = next(iter(variants.values()))["runs"][-1]
    assert data.splitlines()[-1] == f"{last_run['evaluations']} {last_run['value']}"
    content = server.client.get(f"{path}/export?format=evoscope").content
    copy = server.get(server.client.post("/api/experiments/import", content=content).headers["Location"])
    for name, variant in variants.items():
        assert all(copy["variants"][name][field] == variant[field] for field in ("runs", "curve", "ecdf"))


@pytest.mark.parametrize("release", RELEASES, ids=lambda directory: directory.name)
def test_released_database_and_run_file_load_unchanged(release, tmp_path):
    recorded_responses, database_path = (
        json.loads(gzip.decompress((release / "answers.json.gz").read_bytes())),
        tmp_path / "data/runs.sqlite",
    )
    database_path.parent.mkdir()
    database_path.write_bytes(gzip.decompress((release / "runs.sqlite.gz").read_bytes()))
    with closing(
        sqlite3.connect(database_path, isolation_level=None)
    ) as db:  # A room closes after an idle day.
        db.execute("UPDATE rooms SET state = json_set(CAST(state AS TEXT), '$.touched', ?)", [time.time()])
    runs = {path: run for path, run in recorded_responses.items() if path.startswith("/api/runs/")}

    with Server(database_path.parent, workers=1) as server:
        current_responses = collect_responses(server)
        for path, recorded_response in recorded_responses.items():
            assert (
                restrict_to_old_fields(recorded_response, current_responses.get(path)) == recorded_response
            ), path
        for path in recorded_responses:
            if path.startswith("/api/experiments/"):
                check_experiment_exports(server, path)
        for path in runs:  # Its stored config is still valid.
            server.request_json("POST", f"{path}/forks/preview", {"generation": 0})
        replayed = {
            path: server.get(f"{path}/generations/1") for path, run in runs.items() if run["generation"]
        }
        inexact_kinds = {runs[path]["kind"] for path, table in replayed.items() if not table["exact"]}
        assert inexact_kinds <= (COMPILE_ORDER_KINDS if release.name == "0.1.0" else set())

        member_response = server.client.get("/api/runs", headers={"Authorization": f"Bearer {TOKEN}"})
        (paused,) = (f"/api/runs/{run['id']}" for run in member_response.json()["items"])
        server.request_json("POST", f"{paused}/resume")
        assert server.wait_until_inactive(paused)["generation"] == 6
        assert server.get(f"/api/watch/{LINK_SECRET}")["status"] == "finished"

        (edited,) = (run for run in runs.values() if run["name"] == "Edited" and not run["imported"])
        file = (release / "edited.evoscope").read_bytes()
        imported = server.client.post("/api/runs/import", content=file).raise_for_status().json()
        imported["history"] = server.get(f"/api/runs/{imported['id']}/history")
        for key in ("config", "best", "history"):
            assert restrict_to_old_fields(edited[key], imported[key]) == edited[key]

        for file in release.glob("experiment.evoscope"):  # Release 0.1.0 exported none.
            (recorded,) = (item for path, item in recorded_responses.items() if "/experiments/" in path)
            response = server.client.post("/api/experiments/import", content=file.read_bytes())
            variants = server.get(response.raise_for_status().headers["Location"])["variants"]
            trials = {name: variant["runs"] for name, variant in variants.items()}
            assert restrict_to_old_fields(recorded["trials"], trials) == recorded["trials"]
    assert "Traceback" not in server.log_path.read_text()


def test_release_fixtures_exist():
    assert RELEASES
