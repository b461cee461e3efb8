"""Write this release's database, run file and API responses as fixtures for later releases.

uv run python -m tests.releases.write_fixtures    # Once for each release. Never rewrite the files of an earlier one.
"""

import gzip
import hashlib
import json
import sqlite3
import tempfile
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from app.config import RunConfig
from app.gallery.showcase import build_preset_config, list_gallery_problems
from app.storage.backup import create_backup
from tests.support.server import Server, wait_until

# These replace the generated secrets.
TOKEN, LINK_SECRET, EMBED_SECRET = "example-token", "example-link", "example-embed"
ONEMAX = {"problem": {"kind": "onemax", "length": 40}, "algorithm": {"population": 10}, "seed": 1}
OWN_PROBLEM_SOURCE = """
from app.own import bits, problem

@problem(bits(8), goal="max")
def ones(genes):
    return genes.sum()
"""


def iterate_small_configs():
    """Yield each problem's default preset, and then a preset for each algorithm that those do not use."""
    requests = [
        {"problem": {"kind": problem.model_fields["kind"].default}} for problem in list_gallery_problems()
    ]
    presets = [
        build_preset_config(problem, preset)
        for problem in list_gallery_problems()
        for preset in problem.presets
    ]
    seen = set()
    for request in requests + presets:
        config = RunConfig.model_validate(request).to_json()
        if request in requests or config["algorithm"]["kind"] not in seen:
            seen.add(config["algorithm"]["kind"])
            config |= {"seed": 1, "pace": None, "stop": {"generations": 2}}
            smaller = config | {"algorithm": config["algorithm"] | {"population": 8}}
            with suppress(ValueError):  # Not every algorithm has a population, or takes one so small.
                config = RunConfig.model_validate(smaller).to_json()
            yield config


def populate_server(server):
    """Create one resource of each type on `server`, and return the exported files by name."""
    for config in [
        *iterate_small_configs(),
        ONEMAX | {"problem": {"kind": "ones"}, "stop": {"generations": 2}},
    ]:
        path = server.submit_run(config)
        if server.wait_until_inactive(path)["waiting_for"]:
            server.request_json("POST", f"{path}/choices", {"generation": 0, "picks": [1]})
    edited = server.submit_run(ONEMAX | {"name": "Edited", "paused": True, "stop": {"generations": 6}})
    server.request_json("POST", f"{edited}/step")
    server.request_json("PATCH", edited, {"algorithm": {"crossover": {"rate": 0.3}}})
    server.request_json("POST", f"{edited}/resume")
    server.wait_until_inactive(edited)
    server.request_json("PUT", f"{edited}/link")
    fork = server.request_json("POST", f"{edited}/forks", {"generation": 3, "name": "Fork", "seed": 2})
    server.wait_until_inactive(f"/api/runs/{fork['id']}")
    file = server.client.get(f"{edited}/run.evoscope").raise_for_status().content
    server.client.post("/api/runs/import", content=file).raise_for_status()

    (member,) = server.request_json("POST", "/api/tokens", {"names": ["Group 1"]})["items"]
    paused = ONEMAX | {"name": "Paused", "paused": True, "stop": {"generations": 6}}
    member_headers = {"Authorization": f"Bearer {member['token']}"}
    server.client.post("/api/runs", json=paused, headers=member_headers)

    terms = {"title": "OneMax", "problem": ONEMAX["problem"], "max_evaluations": 100, "seeds": [1, 2, 3]}
    submissions = (
        f"/api/assignments/{server.request_json('POST', '/api/assignments', terms)['id']}/submissions"
    )
    response = server.client.post(
        submissions, json={"algorithm": ONEMAX["algorithm"]}, headers=member_headers
    )
    server.wait_until_inactive(f"{submissions}/{response.raise_for_status().json()['id']}")
    server.request_json("POST", "/api/embeds", {"lesson": "why-evolution-works", "step": 2})

    variants = {
        f"{n} elites": ONEMAX | {"algorithm": {"elites": n}, "stop": {"generations": 5}} for n in (1, 2)
    }
    design = {"variants": variants, "repeats": 3, "seed": 1}
    experiment = f"/api/experiments/{server.request_json('POST', '/api/experiments', design)['id']}"
    server.wait_until_inactive(experiment)
    experiment_file = server.client.get(f"{experiment}/export?format=evoscope").raise_for_status().content

    code = server.request_json("POST", "/api/rooms")["code"]
    server.request_json("PUT", f"/api/rooms/{code}/showing", {"run": fork["id"], "title": "A fork"})
    question = {"question": "Will it improve?", "options": ["Yes", "No"]}
    poll = server.request_json("PUT", f"/api/rooms/{code}/poll", question)["poll"]
    server.request_json("POST", "/api/join", {"code": code})
    server.request_json("PUT", "/api/join/answer", {"poll": poll["id"], "picks": [0]})
    return {"edited.evoscope": file, "experiment.evoscope": experiment_file}


def compute_digest(content):
    return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]


def collect_responses(server):
    """Return the responses of `server` that hold only stored data, which is equal on every processor."""
    responses = {path: server.get(path) for path in ("/api/tokens", "/api/rooms")}
    for run in server.get("/api/runs?limit=200")["items"]:
        path = f"/api/runs/{run['id']}"
        last = server.get(f"{path}/generations/{run['generation']}")
        population = compute_digest([last["genomes"], last["values"]])
        responses[path] = run | {"history": server.get(f"{path}/history"), "population": population}
    for experiment in server.get("/api/experiments")["items"]:
        variants = server.get(path := f"/api/experiments/{experiment['id']}")["variants"]
        responses[path] = experiment | {
            "trials": {name: variant["runs"] for name, variant in variants.items()}
        }
    for assignment in server.get("/api/assignments")["items"]:
        path = f"/api/assignments/{assignment['id']}/results"
        responses[path] = server.get(path)["items"]
    for room in server.get("/api/room-results")["items"]:
        responses[path] = server.get(path := f"/api/rooms/{room['code']}/results")
    responses["/api/embeds"] = [
        {key: embed[key] for key in ("id", "lesson", "seconds")}
        for embed in server.get("/api/embeds")["items"]
    ]
    return responses


def write_release_fixtures(output_directory):
    with tempfile.TemporaryDirectory() as temporary_directory:
        data_directory, problem_file, backup_path = (
            Path(temporary_directory, name) for name in ("data", "own.py", "copy")
        )
        problem_file.write_text(OWN_PROBLEM_SOURCE)
        with Server(data_directory, workers=1, problems=problem_file) as server:
            wait_until(lambda: server.get("/healthz")["problems"] != "loading")
            files, responses = populate_server(server), collect_responses(server)
            create_backup(data_directory, backup_path)
        with closing(sqlite3.connect(backup_path, isolation_level=None)) as db:
            db.execute(
                "UPDATE people SET token_hash = ? WHERE role = 'member'",
                [hashlib.sha256(TOKEN.encode()).hexdigest()],
            )
            db.execute("UPDATE links SET secret = ?", [LINK_SECRET])
            db.execute("UPDATE embeds SET secret = ?", [EMBED_SECRET])
            db.execute("UPDATE own_files SET json = json_set(CAST(json AS TEXT), '$.path', 'own.py')")
            db.execute("VACUUM")
        database_bytes, text = backup_path.read_bytes(), json.dumps(responses).encode()
    assert temporary_directory.encode() not in database_bytes + text
    output_directory.mkdir()
    (output_directory / "runs.sqlite.gz").write_bytes(gzip.compress(database_bytes, mtime=0))
    (output_directory / "answers.json.gz").write_bytes(gzip.compress(text, mtime=0))
    for name, content in files.items():
        (output_directory / name).write_bytes(content)


if __name__ == "__main__":
    write_release_fixtures(Path(__file__).with_name(version("evoscope")))
