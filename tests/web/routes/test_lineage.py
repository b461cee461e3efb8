import pytest

from tests.support.server import wait_until

CONFIG = {
    "problem": {"kind": "onemax", "length": 300},
    "algorithm": {"population": 20, "selection": {"kind": "roulette"}},
    "seed": 4,
    "edits": [{"generation": 100, "algorithm": {"crossover": {"kind": "uniform"}}}],
    "stop": {"generations": 260},
}


@pytest.fixture(scope="module")
def run_path(server):
    path = server.submit_run(CONFIG)
    server.wait_until_inactive(path)
    return path


def test_ancestry_reports_progress_then_gene_sources(server, run_path):
    individual, responses = f"{run_path}/generations/260/individuals/3", []

    def poll_ancestry():
        responses.append(server.client.get(f"{individual}/ancestry?since=0&wait=0"))
        return responses[-1].status_code != 202

    wait_until(poll_ancestry)
    progress = [response.json()["progress"] for response in responses[:-1]]
    assert progress == sorted(progress)
    assert 0 < progress[-1] < 1
    ancestry, genes = responses[-1].json(), server.get(individual)["genome"]
    assert sum(ancestry["totals"].values()) == ancestry["length"] == 300
    for position in range(0, 300, 20):
        source = ancestry["sources"][ancestry["genes"][position]]
        ancestor = server.get(f"{run_path}/generations/{source['generation']}/individuals/{source['index']}")
        assert ancestor["genome"][position] == genes[position]
    child, parents = ancestry["family"][:2]
    assert [member["index"] for member in parents["members"]] == child["members"][0]["parents"]
    values = server.get(f"{run_path}/generations/259")["values"]
    assert all(member["value"] == values[member["index"]] for member in parents["members"])
    window = server.get(f"{individual}/ancestry?since=0&first_gene=40&genes=1")
    assert window["sources"][0] | {"genes": 0} == ancestry["sources"][ancestry["genes"][40]] | {"genes": 0}


def test_lineages_span_200_generations_and_end_at_takeover(server, run_path):
    lines = server.get(f"{run_path}/generations/260/lines")
    assert (lines["since"], lines["generations"][0], lines["complete"]) == (60, 60, True)
    assert (lines["alive"][0], lines["alive"][-1], lines["lines"][0]["sizes"][-1]) == (20, 1, 20)
    assert lines["alive"][-2] > 1


@pytest.mark.parametrize(
    ("route", "status"),
    [("261/lines", 404), ("5/lines?since=6", 422), ("5/individuals/20/ancestry", 404), ("0/lines", 200)],
)
def test_out_of_range_lineage_request_is_rejected(server, run_path, route, status):
    assert server.client.get(f"{run_path}/generations/{route}").status_code == status


def test_fork_preview_returns_effective_settings_and_validates_changes(server, run_path):
    def preview_fork(**body):
        return server.client.post(f"{run_path}/forks/preview", json=body)

    kinds = [preview_fork(generation=g).json()["algorithm"]["crossover"]["kind"] for g in (98, 99)]
    assert kinds == ["two_point", "uniform"]
    assert (
        preview_fork(generation=5, algorithm={"elites": 20}).json()["detail"][0]["field"]
        == "algorithm.elites"
    )


def test_diagnosis_includes_remedy_fork(server, run_path):
    assert server.get(f"{run_path}/diagnosis?generation=5") == {"generation": 5, "findings": []}
    finding = server.get(f"{run_path}/diagnosis")["findings"][-1]
    assert finding["kind"] == "flat_wheel"
    fork = server.wait_until_inactive(
        f"/api/runs/{server.request_json('POST', f'{run_path}/forks', finding['cure']['fork'])['id']}"
    )
    assert fork["best"]["value"] > server.get(run_path)["best"]["value"]
