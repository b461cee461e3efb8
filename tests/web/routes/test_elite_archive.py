"""A MAP-Elites run through every route that looks into it."""

import csv
import io

import pytest

import evoscope as evo

CONFIG = {
    "problem": {"kind": "maze"},
    "algorithm": {"kind": "map_elites", "population": 20},
    "stop": {"generations": 8},
    "seed": 1,
}


@pytest.fixture(scope="module")
def path(server):
    path = server.submit_run(CONFIG)
    server.wait_until_inactive(path)
    return path


def test_archive_agrees_with_history_frame_and_individuals(server, path):
    history = server.get(f"{path}/history")
    assert server.get(f"{path}/archive")["coverage"] == history["coverage"][8]
    archive = server.get(f"{path}/archive?generation=3")
    assert archive["coverage"] == history["coverage"][3] == len(archive["cells"]) / (24 * 11)
    assert (
        archive["qd_score"]
        == history["qd_score"][3]
        == sum(archive["qd_offset"] - q for q in archive["qualities"])
    )
    archive_map = server.get(f"{path}/generations/3/frame")["add_ons"]["archive"]
    assert archive_map["cells"] == [column * 11 + row for column, row in archive["cells"]]
    index = archive_map["indices"][-1]
    solution = server.get(f"{path}/generations/3/individuals/{index}")["solution"]
    assert (solution["path"][-1][::-1], solution["steps"]) == (archive["cells"][-1], archive["qualities"][-1])
    for route in ("0/explanation", "3/explanation", "3/individuals/1/ancestry"):
        assert server.get(f"{path}/generations/{route}")


def test_csv_and_python_give_the_same_archive(server, path):
    archive = server.get(f"{path}/archive")
    rows = list(csv.DictReader(io.StringIO(server.client.get(f"{path}/archive?format=csv").text)))
    assert [[int(row["column_bin"]), int(row["row_bin"])] for row in rows] == archive["cells"]
    assert [
        [int(row[name]) for name in row if name.startswith("gene_") and row[name]] for row in rows
    ] == archive["genomes"]
    with evo.Client(server.url, server.key) as client:
        results = client.wait(path.rpartition("/")[2], progress=False), evo.solve(**CONFIG)
    for result in results:
        assert result.archive.qualities.tolist() == archive["qualities"]
        assert [list(genes) for genes in result.archive.genomes] == archive["genomes"]


def test_fork_and_import_keep_the_archive(server, path):
    fork = server.request_json("POST", f"{path}/forks", {"generation": 3, "algorithm": {"population": 5}})
    fork_path = f"/api/runs/{fork['id']}"
    assert server.wait_until_inactive(fork_path)["evaluations"] == 4 * 20 + 5 * 5
    assert server.get(f"{fork_path}/archive?generation=3") == server.get(f"{path}/archive?generation=3")
    imported = server.client.post(
        "/api/runs/import", content=server.client.get(f"{path}/run.evoscope").content
    )
    imported_path = f"/api/runs/{imported.json()['id']}"
    assert server.get(f"{imported_path}/archive") == server.get(f"{path}/archive")
    assert server.get(f"{imported_path}/generations/8/individuals/2")["frame"]["alone"]


def test_run_of_another_algorithm_has_no_archive(server):
    path = server.submit_run(CONFIG | {"algorithm": {"kind": "genetic"}})
    server.wait_until_inactive(path)
    response = server.client.get(f"{path}/archive")
    assert (response.status_code, "map_elites" in response.text) == (422, True)


def test_experiment_has_equal_evaluations(server):
    base = {"problem": {"kind": "cars"}, "stop": {"evaluations": 20}}
    variants = {
        kind: base | {"algorithm": {"kind": kind, "population": 5}} for kind in ("map_elites", "genetic")
    }
    experiment = server.request_json(
        "POST", "/api/experiments", {"variants": variants, "repeats": 2, "seed": 1}
    )
    variants = server.wait_until_inactive(f"/api/experiments/{experiment['id']}")["variants"]
    assert {run["evaluations"] for variant in variants.values() for run in variant["runs"]} == {20}
