"""The second population of a co-evolution, over REST."""

import pytest

from tests.web.routes.test_transfer import import_archive, modify_archive

RUN_CONFIG = {
    "problem": {"kind": "sorting_network", "inputs": 9},
    "algorithm": {"kind": "coevolution", "population": 8, "rivals": {"population": 12}},
    "stop": {"generations": 10},
    "seed": 4,
}


@pytest.fixture(scope="module")
def path(server):
    path = server.submit_run(RUN_CONFIG)
    server.wait_until_inactive(path)
    return path


def test_rival_population_supports_table_trace_and_lineage(server, path):
    def get_rivals(route):
        return server.get(f"{path}/generations/6{route}?side=rivals")

    population_table, trace = get_rivals(""), get_rivals("/explanation")
    assert [len(genes) for genes in population_table["genomes"]] == [9] * 12
    assert [
        trace["children"][individual["child"]]["genome"] for individual in trace["survivors"]
    ] == population_table["genomes"]
    assert trace["parts"]["mutation"]["kind"] == "bit_flip"
    assert get_rivals("/fitness")["values"] == population_table["fitness"]
    individual = get_rivals("/individuals/11")
    assert (
        individual["genome"]
        == population_table["genomes"][11]
        == individual["frame"]["picture"]["flow"]["states"][0]
    )
    assert get_rivals("/individuals/11/ancestry")["length"] == 9
    assert get_rivals("/lines")["alive"][0] == 12
    assert server.get(f"{path}/generations/6/lines")["alive"][0] == 8
    assert len(server.get(f"{path}/generations/0/explanation?side=rivals")["children"]) == 12


@pytest.mark.parametrize("route", ["", "/explanation", "/fitness", "/individuals/0", "/lines"])
def test_single_population_run_rejects_rivals_query(server, route):
    path = server.submit_run({"problem": {"kind": "onemax"}, "stop": {"generations": 1}})
    server.wait_until_inactive(path)
    response = server.client.get(f"{path}/generations/1{route}?side=rivals")
    assert (response.status_code, "one population" in response.text) == (422, True)


def test_fork_shares_both_populations(server, path):
    fork = f"/api/runs/{server.request_json('POST', f'{path}/forks', {'generation': 4})['id']}"
    server.wait_until_inactive(fork)
    assert server.get(f"{fork}/generations/10?side=rivals") == server.get(
        f"{path}/generations/10?side=rivals"
    )


def test_export_keeps_rivals_and_import_validates_them(server, path):
    file = server.client.get(f"{path}/run.evoscope").content
    copy = f"/api/runs/{import_archive(server, file).json()['id']}"
    frames = [server.get(f"{run}/generations/10/frame")["picture"] for run in (path, copy)]
    assert frames[0] == frames[1]
    response = import_archive(
        server, modify_archive(file, "snapshots/10/hall.champions.npy", lambda genes: genes + 500)
    )
    assert (response.status_code, "no genome of its problem" in response.text) == (422, True)
