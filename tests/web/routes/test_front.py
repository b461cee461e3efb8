"""The Pareto front by REST, for built-in problems, external algorithms and a `--problems` file."""

import csv
import io
import re

import numpy as np
import pytest

import evoscope as evo
from tests.support.paths import read_manual_page
from tests.support.server import Server, wait_until

ZDT1 = {"kind": "multiobjective", "name": "zdt1", "dimensions": 2}
CONFIG = {"problem": ZDT1, "algorithm": {"population": 20}, "stop": {"generations": 5}, "seed": 1}
MANUAL_SOURCE = re.search(r"```python\n(.*?)```", read_manual_page("guide/multi-objective.md"), re.DOTALL)[1]
UNREFERENCED_SOURCE = """
@evo.problem(evo.bits(12), goal={"=ones": "max", "Länge": "max"})
def conflict(genes):
    return sum(genes), sum(genes[:4]) - sum(genes[4:])
"""


def finish_run(server, config):
    server.wait_until_inactive(path := server.submit_run(config))
    return path


def read_csv(response):
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))


@pytest.mark.parametrize(("query", "generation"), [("", 5), ("?generation=1", 1)])
def test_front_is_the_generations_non_dominated_members(server, query, generation):
    path = finish_run(server, CONFIG)
    front, table = server.get(f"{path}/front{query}"), server.get(f"{path}/generations/{generation}")
    points = np.array(table["objectives"])
    expected = [i for i, p in enumerate(points) if not ((points <= p).all(1) & (points < p).any(1)).any()]
    assert sorted(front["indices"]) == expected
    assert front["objectives"] == sorted(points[expected].tolist())
    assert front["genomes"] == [table["genomes"][index] for index in front["indices"]]
    assert front["hypervolume"] == server.get(f"{path}/history")["best"][generation]
    header, *rows = read_csv(
        server.client.get(f"{path}/front", params={"format": "csv", "generation": generation})
    )
    assert header == ["f1", "f2", "gene_1", "gene_2"]
    assert np.array(rows, float).tolist() == np.hstack((front["objectives"], front["genomes"])).tolist()


def test_requests_without_a_front_are_refused(server):
    response = server.client.get(f"{finish_run(server, {'problem': {'kind': 'onemax'}})}/front")
    assert (response.status_code, "one objective" in response.text) == (422, True)
    assert server.client.get(f"{finish_run(server, CONFIG)}/front?generation=6").status_code == 404


def test_manual_operators_refuse_several_objectives(server):
    response = server.client.post("/api/operators/apply", json={"problem": ZDT1, "genomes": [[0, 0], [1, 1]]})
    assert (response.status_code, "one objective" in response.text) == (422, True)


def test_client_and_solve_return_the_same_front(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with evo.Client(server.url, server.key) as client:
        remote, local = (solve(**CONFIG, progress=False).front for solve in (client.solve, evo.solve))
    assert remote.to_dataframe().equals(local.to_dataframe())
    assert remote.hypervolume == local.hypervolume > 0


def test_external_algorithm_gets_objectives_and_a_front(server):
    path = server.submit_run({"problem": ZDT1, "algorithm": {"kind": "external"}})
    assert server.client.get(f"{path}/front").status_code == 409
    reply = server.request_json("POST", f"{path}/evaluations", {"genomes": [[0.25, 0], [0, 1], [0, 0]]})
    assert reply["objectives"] == [[0.25, 0.5], [0, 10], [0, 1]]
    front = server.get(f"{path}/front")
    assert front["indices"] == [2, 0]
    assert front["hypervolume"] == pytest.approx(0.25 * 0.1 + 0.85 * 0.6)
    server.request_json("POST", f"{path}/cancel")


def test_manual_example_runs(capsys):
    exec(MANUAL_SOURCE, {})
    hypervolume, header, *_ = capsys.readouterr().out.splitlines()
    assert float(hypervolume) > 0
    assert header.split() == ["Area", "Stiffness", "width", "height"]


def test_problem_file_serves_runs_and_experiments(server, tmp_path):
    (file := tmp_path / "mine.py").write_text(
        MANUAL_SOURCE.partition("result =")[0] + UNREFERENCED_SOURCE, "utf-8"
    )
    config = CONFIG | {"problem": {"kind": "conflict"}}
    with Server(tmp_path / "data", workers=1, problems=file) as own_server:
        wait_until(lambda: "conflict" in own_server.client.get("/api/problems").text)
        path = finish_run(own_server, config)
        front, archive = (
            own_server.get(f"{path}/front"),
            own_server.client.get(f"{path}/run.evoscope").content,
        )
        assert read_csv(own_server.client.get(f"{path}/front?format=csv"))[0][:2] == ["'=ones", "Länge"]

        design = {
            "base": config,
            "sweep": [{"setting": "algorithm.population", "values": [20, 8]}],
            "seed": 1,
            "repeats": 2,
        }
        experiment_id = own_server.request_json("POST", "/api/experiments", design)["id"]
        first, second = own_server.wait_until_inactive(f"/api/experiments/{experiment_id}")[
            "variants"
        ].values()
    assert first["problem"]["measure"]["name"] == "Hypervolume"
    assert first["runs"][0]["value"] == front["hypervolume"]
    assert second["config"]["problem"]["reference_point"] == front["reference_point"]

    imported = server.client.post("/api/runs/import", content=archive)  # That server lacks the code.
    assert server.get(f"/api/runs/{imported.json()['id']}/front") == front
