"""A store that is opened by a release whose tournament uses its random numbers differently."""

import io
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.lib.recfunctions import drop_fields

from app.engine.provenance import RESULTS_VERSION, get_current_engine
from tests.support.next_release import CHANGED_RNG_PATCH, NEXT_RESULTS_VERSION_PATCH, create_patched_server
from tests.support.server import Server, wait_until

ONEMAX = {"problem": {"kind": "onemax", "length": 200}, "seed": 1, "stop": {"generations": 300}}
TOURNAMENT = {"population": 20, "selection": {"kind": "tournament"}}
UNAFFECTED = {"population": 20, "selection": {"kind": "rank"}}
FLAT_CONFIG = {
    "problem": {"kind": "function", "expression": "0 * x"},
    "algorithm": {"kind": "genetic", "population": 2, "elites": 0, "selection": {"kind": "tournament"}},
    "seed": 1,
    "stop": {"generations": 60},
}
CONFIGS = {
    "changed": ONEMAX | {"algorithm": TOURNAMENT},
    "continued": ONEMAX | {"algorithm": TOURNAMENT, "stop": {"generations": 21}},
    "unaffected": ONEMAX | {"algorithm": UNAFFECTED},
    "unaffected without hashes": ONEMAX | {"algorithm": UNAFFECTED},
    "large": ONEMAX | {"algorithm": TOURNAMENT | {"population": 200}},
    "large unaffected": ONEMAX | {"algorithm": UNAFFECTED | {"population": 200}},
    "flat": FLAT_CONFIG,
    "flat without hashes": FLAT_CONFIG,
}
VERSION_CHANGE = f"results version {RESULTS_VERSION} → {RESULTS_VERSION + 1}"


def start_paused_experiment(server, algorithm):
    variant = ONEMAX | {"algorithm": algorithm, "stop": {"generations": 100}}
    design = {"variants": {"only": variant}, "repeats": 400, "seed": 1}
    path = f"/api/experiments/{server.request_json('POST', '/api/experiments', design)['id']}"
    wait_until(lambda: server.get(f"{path}/progress")["done"])
    assert server.request_json("POST", f"{path}/pause")["done"] < 400
    return path


def rewrite_history(database_path, path, transform):
    with closing(sqlite3.connect(database_path)) as db, db:
        query = "SELECT rowid, records FROM history WHERE run = ?"
        for rowid, data in db.execute(query, [path.rpartition("/")[2]]).fetchall():
            np.save(buffer := io.BytesIO(), transform(np.load(io.BytesIO(data))))
            db.execute("UPDATE history SET records = ? WHERE rowid = ?", [buffer.getvalue(), rowid])


def perturb_last_bits(records):
    for name in ("diversity", "mean", "best"):
        records[name] = np.nextafter(records[name], np.inf)
    return records


@pytest.fixture(scope="module")
def upgraded_store(tmp_path_factory):
    data_directory = tmp_path_factory.mktemp("upgraded") / "data"
    with Server(data_directory, workers=1) as old_server:
        paths = {name: old_server.submit_run(config) for name, config in CONFIGS.items()}
        genomes = {}
        for name, path in paths.items():
            last_generation = old_server.wait_until_inactive(path)["generation"]
            generations = (
                range(last_generation + 1)
                if name.startswith("flat")
                else [g for g in (16, 17, 37) if g <= last_generation]
            )
            genomes[name] = {g: old_server.get(f"{path}/generations/{g}")["genomes"] for g in generations}
        paths["experiment"] = start_paused_experiment(old_server, TOURNAMENT)
        paths["unaffected experiment"] = start_paused_experiment(old_server, UNAFFECTED)
    database_path = data_directory / "runs.sqlite"
    for name, path in paths.items():
        if name.endswith("without hashes"):  # As release 0.1.0 stored them.
            rewrite_history(
                database_path, path, lambda records: drop_fields(records, "genome_hash", usemask=False)
            )
        if name in ("unaffected", "unaffected without hashes"):
            rewrite_history(database_path, path, perturb_last_bits)
    with create_patched_server(
        data_directory, CHANGED_RNG_PATCH + NEXT_RESULTS_VERSION_PATCH, workers=1
    ) as server:
        yield SimpleNamespace(server=server, paths=paths, genomes=genomes)
    assert "Traceback" not in server.log_path.read_text()


def test_run_and_experiment_keep_engine_and_report_change(upgraded_store):
    for name in ("changed", "experiment"):
        document = upgraded_store.server.get(upgraded_store.paths[name])
        assert document["engine"] == get_current_engine()
        assert VERSION_CHANGE in document["engine_notice"]


@pytest.mark.parametrize("name", ["changed", "large"])
def test_changed_run_rewinds_to_evenly_spread_snapshots(upgraded_store, name):
    server, path = upgraded_store.server, upgraded_store.paths[name]
    frames = {g: server.get(f"{path}/generations/{g}/frame") for g in range(0, 300, 7)}
    assert {frame["generation"] for frame in frames.values()} >= set(range(0, 300, 16))
    assert all(frame["generation"] == g for g, frame in frames.items() if frame["exact"])
    assert VERSION_CHANGE in frames[7]["mismatch"]
    population_table = server.get(f"{path}/generations/17")
    assert (population_table["exact"], population_table["generation"], population_table["genomes"]) == (
        False,
        16,
        upgraded_store.genomes[name][16],
    )


@pytest.mark.parametrize("name", ["flat", "flat without hashes"])
def test_exact_is_decided_by_genomes_on_flat_landscape(upgraded_store, name):
    population_table = [
        upgraded_store.server.get(f"{upgraded_store.paths[name]}/generations/{g}") for g in range(61)
    ]
    assert all(
        table["genomes"] == upgraded_store.genomes[name][table["generation"]] for table in population_table
    )
    assert 10 <= sum(not table["exact"] for table in population_table) <= 30


@pytest.mark.parametrize("name", ["unaffected", "unaffected without hashes", "large unaffected"])
def test_matching_replay_is_accepted_despite_version_and_rounding(upgraded_store, name):
    server, path = upgraded_store.server, upgraded_store.paths[name]
    population_table = server.get(f"{path}/generations/37")
    assert (population_table["exact"], population_table["genomes"]) == (
        True,
        upgraded_store.genomes[name][37],
    )
    server.get(f"{path}/generations/38/explanation")
    fork = server.wait_until_inactive(
        f"/api/runs/{server.request_json('POST', f'{path}/forks', {'generation': 37})['id']}"
    )
    assert fork["best"] == server.get(path)["best"]
    assert [change["start"] for change in fork["engine_changes"]] == [38]


@pytest.mark.parametrize("name", ["changed", "large", "flat without hashes"])
@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("forks", {"generation": 0}),
        ("forks", {"generation": 16}),
        ("forks", {"generation": 17}),
        ("generations/17/explanation", None),
        ("generations/17/individuals/0", None),
        ("generations/16/individuals/0/ancestry", None),
    ],
)
def test_routes_requiring_exact_replay_return_409(upgraded_store, name, route, body):
    response = upgraded_store.server.client.request(
        "POST" if body else "GET", f"{upgraded_store.paths[name]}/{route}", json=body
    )
    assert (response.status_code, VERSION_CHANGE in response.text) == (409, True), response.text


def test_continued_run_records_both_engines_through_export_and_import(upgraded_store):
    server, path = upgraded_store.server, upgraded_store.paths["continued"]
    server.request_json("POST", f"{path}/continue", {"stop": {"generations": 300}})
    run = server.wait_until_inactive(path)
    assert [(c["start"], c["engine"]["results_version"]) for c in run["engine_changes"]] == [
        (22, RESULTS_VERSION + 1)
    ]
    assert f"at generation 22: {VERSION_CHANGE}" in run["engine_notice"]
    assert [server.get(f"{path}/generations/{g}")["exact"] for g in (19, 23)] == [False, True]
    file = server.client.get(f"{path}/run.evoscope").content
    imported = server.client.post("/api/runs/import", content=file).raise_for_status().json()
    assert (imported["engine"], imported["engine_changes"]) == (run["engine"], run["engine_changes"])
    population_table = server.get(f"/api/runs/{imported['id']}/generations/17")
    assert (population_table["exact"], population_table["genomes"]) == (
        False,
        upgraded_store.genomes["continued"][16],
    )


def test_changed_trial_is_not_opened_as_a_run(upgraded_store):
    choice = {"variant": "only", "seed": 1}
    response = upgraded_store.server.client.post(f"{upgraded_store.paths['experiment']}/runs", json=choice)
    assert (response.status_code, VERSION_CHANGE in response.text) == (409, True)
    upgraded_store.server.request_json(
        "POST", f"{upgraded_store.paths['unaffected experiment']}/runs", choice
    )


def test_changed_experiment_adds_no_trials(upgraded_store):
    server, path = upgraded_store.server, upgraded_store.paths["experiment"]
    done_count = server.get(path)["done"]
    server.request_json("POST", f"{path}/resume")
    experiment = server.wait_until_inactive(path)
    assert (experiment["status"], experiment["done"]) == ("paused", done_count)
    assert VERSION_CHANGE in experiment["error"]


def test_unaffected_experiment_resumes_and_records_the_change(upgraded_store):
    server, path = upgraded_store.server, upgraded_store.paths["unaffected experiment"]
    done_count = server.get(path)["done"]
    server.request_json("POST", f"{path}/resume")
    wait_until(lambda: server.get(f"{path}/progress")["done"] > done_count)
    experiment = server.get(path)
    assert [change["start"] for change in experiment["engine_changes"]] == [done_count]
    assert f"at trial {done_count}: {VERSION_CHANGE}" in experiment["engine_notice"]
