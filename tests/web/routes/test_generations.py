import sqlite3

import pytest

from tests.support.server import Server

CONFIG = {"problem": {"kind": "onemax", "length": 150}, "algorithm": {"population": 12}, "seed": 4}
EDITS = [
    {"generation": 10, "algorithm": {"mutation": {"per_gene": 0.1}}},
    {"generation": 25, "algorithm": {"crossover": {"rate": 0.1}, "mutation": {"per_gene": 0.001}}},
]


@pytest.fixture
def parent_path(server):
    path = server.submit_run(CONFIG | {"edits": EDITS, "stop": {"generations": 40}})
    server.wait_until_inactive(path)
    return path


def create_fork(server, parent_path, **body):
    path = f"/api/runs/{server.request_json('POST', f'{parent_path}/forks', body)['id']}"
    server.wait_until_inactive(path)
    return path


def test_replayed_generation_matches_history(server, parent_path):
    history = server.get(f"{parent_path}/history")
    for generation in (30, 0, 9, 10, 11, 40):
        population_table = server.get(f"{parent_path}/generations/{generation}")
        assert (population_table["generation"], population_table["exact"]) == (generation, True)
        assert population_table["values"] == [sum(genes) for genes in population_table["genomes"]]
        assert sum(population_table["values"]) / 12 == pytest.approx(history["mean"][generation])
        frame = server.get(f"{parent_path}/generations/{generation}/frame")
        assert frame["best"]["value"] == history["best_ever"][generation]
    assert server.client.get(f"{parent_path}/generations/41").status_code == 404


@pytest.mark.parametrize("generation", [0, 1, 10, 25, 40])
def test_explanation_links_consecutive_generations(server, parent_path, generation):
    trace = server.get(f"{parent_path}/generations/{generation}/explanation")
    before = server.get(f"{parent_path}/generations/{generation - 1}")["genomes"] if generation else []
    assert [individual["genome"] for individual in trace["adults"]] == before
    assert [
        before[individual["adult"]]
        if "adult" in individual
        else trace["children"][individual["child"]]["genome"]
        for individual in trace["survivors"]
    ] == server.get(f"{parent_path}/generations/{generation}")["genomes"]
    assert trace["parts"]["crossover"]["rate"] == (0.1 if generation >= 25 else 0.8)
    assert server.client.get(f"{parent_path}/generations/41/explanation").status_code == 404


def test_table_sorts_counts_duplicates_and_slices_genes(server, parent_path):
    full_table = server.get(f"{parent_path}/generations/40")
    assert full_table["copies"] == [full_table["genomes"].count(genes) for genes in full_table["genomes"]]
    distinct = server.get(f"{parent_path}/generations/40?sort=value&distinct=true&first_gene=5&genes=3")
    assert sum(distinct["copies"]) == 12 > distinct["total"]
    assert distinct["values"] == sorted(distinct["values"], reverse=True)
    assert distinct["genomes"] == [full_table["genomes"][index][5:8] for index in distinct["indices"]]
    individual = server.get(f"{parent_path}/generations/40/individuals/7")
    assert (individual["genome"], individual["value"], individual["frame"]["population"]) == (
        full_table["genomes"][7],
        full_table["values"][7],
        1,
    )


@pytest.mark.parametrize("generation", [0, 9, 17, 40])
def test_unchanged_fork_equals_parent_after_parent_deletion(server, parent_path, generation):
    child = create_fork(server, parent_path, generation=generation, pace=1000)
    expected = [
        server.get(f"{parent_path}{route}") for route in ("/history", "/generations/5", "/generations/40")
    ]
    run = server.get(parent_path)
    server.client.delete(parent_path)
    assert [
        server.get(f"{child}{route}") for route in ("/history", "/generations/5", "/generations/40")
    ] == expected
    assert server.get(child)["best"] == run["best"]
    assert server.get(child)["parent"] == {"id": run["id"], "generation": generation}


@pytest.mark.parametrize("change", [{"algorithm": {"mutation": {"per_gene": 0.4}}}, {"seed": 77}])
def test_changed_fork_shares_history_prefix_and_replays(server, parent_path, change):
    child = create_fork(server, parent_path, generation=15, **change)
    before, after = (server.get(f"{path}/history") for path in (parent_path, child))
    assert after["mean"][:16] == before["mean"][:16]
    assert after["mean"][16:] != before["mean"][16:]
    run = server.get(child)
    assert run["current"]["algorithm"]["crossover"]["rate"] == 0.1
    assert run["current"]["algorithm"]["mutation"]["per_gene"] == (0.001 if "seed" in change else 0.4)
    server.wait_until_inactive(replay_path := server.submit_run(run["config"]))
    assert server.get(f"{replay_path}/history") == after


@pytest.mark.parametrize(("target", "expected_target"), [(149, 149), (1, None)])
def test_continue_keeps_only_an_unreached_target(server, target, expected_target):
    path = server.submit_run(CONFIG | {"stop": {"generations": 0, "target": target}})
    server.wait_until_inactive(path)
    stop = server.request_json("POST", f"{path}/continue")["current"]["stop"]
    assert (stop["generations"], stop["target"]) == (100, expected_target)


def test_continued_run_equals_uninterrupted_run(server, parent_path):
    assert server.request_json("POST", f"{parent_path}/continue")["status"] == "running"
    assert server.wait_until_inactive(parent_path)["generation"] == 140
    for config in (
        server.get(parent_path)["config"],
        CONFIG | {"edits": EDITS, "stop": {"generations": 140}},
    ):
        server.wait_until_inactive(reference_path := server.submit_run(config))
        assert server.get(f"{reference_path}/history") == server.get(f"{parent_path}/history")


def test_diverging_replay_is_marked_inexact(tmp_path):
    with Server(tmp_path / "data", workers=1) as server:
        server.wait_until_inactive(path := server.submit_run(CONFIG | {"stop": {"generations": 40}}))
        server.stop()
        with sqlite3.connect(
            server.data_directory / "runs.sqlite"
        ) as db:  # Simulates a release with a different RNG.
            db.execute("""UPDATE runs SET settings = replace(settings, '"seed":4', '"seed":5')""")
        db.close()
        server.start()
        population_table = server.get(f"{path}/generations/39")
        assert (population_table["exact"], population_table["generation"]) == (False, 38)
        assert server.client.post(f"{path}/forks", json={"generation": 39}).status_code == 409
        for generation in (1, 39):  # Generation 1 is computed from a stored checkpoint, and still differs.
            assert server.client.get(f"{path}/generations/{generation}/explanation").status_code == 409
