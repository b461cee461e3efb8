from itertools import pairwise

import numpy as np
import pytest

from app.analysis.schemata import list_assumption_violations
from app.config import RunConfig
from app.operators.selection import SELECTIONS

EARLY_FITNESS, LATE_FITNESS = [1] * 8 + [3, 6], [8] * 8 + [9, 10]


def post_lab_request(server, route, **body):
    return server.request_json("POST", f"/api/labs/{route}", body)


def index_by_kind(response):
    return {scheme["selection"]["kind"]: scheme for scheme in response["schemes"]}


def run_to_completion(server, config):
    path = server.submit_run(config)
    server.wait_until_inactive(path)
    return path


@pytest.mark.parametrize(
    ("example", "roulette", "sigma"),
    [
        ("Early", [5.88, 17.65, 35.29], [7.86, 13.97, 23.14]),
        ("Late", [9.64, 10.84, 12.05], [7.78, 15.19, 22.59]),
    ],
)
def test_selection_probabilities_match_examples(server, example, roulette, sigma):
    schemes = index_by_kind(
        post_lab_request(server, "shares", values=server.get("/api/labs/selection")["examples"][example])
    )
    assert set(schemes) == set(SELECTIONS.kinds)
    for kind, percents in (("roulette", roulette), ("sigma", sigma)):
        assert [100 * fraction for fraction in schemes[kind]["shares"][-3:]] == pytest.approx(
            percents, abs=0.006
        )


def test_negative_values_report_shift(server):
    schemes = index_by_kind(post_lab_request(server, "shares", values=[-1, 0, 1], goal="min"))
    assert schemes["roulette"]["shares"] == pytest.approx([0.7952, 0.1325, 0.0723], abs=1e-4)
    assert (schemes["roulette"]["shift"], schemes["rank"]["shift"]) == (pytest.approx(1.2), 0)


@pytest.mark.parametrize("values", [[0], [0.1, 0.1, 0.1], [None, -2, -1], [-1e308, 1e308], [5e-324, 0]])
@pytest.mark.parametrize("goal", ["max", "min"])
def test_edge_case_values_give_finite_results(server, values, goal):
    request = {"values": values, "goal": goal}
    for scheme in post_lab_request(server, "shares", **request)["schemes"]:
        assert sum(scheme["shares"]) == pytest.approx(1)
    for scheme in post_lab_request(server, "landscape", **request)["schemes"]:
        assert np.mean(scheme["matings"]) == pytest.approx(1)
        assert len(set(values)) > 1 or np.ptp(scheme["matings"]) == 0
    for scheme in post_lab_request(server, "takeover", generations=2, **request)["schemes"]:
        assert all(0 < fraction <= 1 for fraction in scheme["held"])


def test_roulette_flattens_late_landscape_unlike_sigma_scaling(server):
    early, late = (
        post_lab_request(server, "landscape", values=values) for values in (EARLY_FITNESS, LATE_FITNESS)
    )
    assert (min(late["heights"]), max(late["heights"])) == (8, 10)
    assert index_by_kind(late)["roulette"]["matings"] == pytest.approx(
        late["heights"] / np.mean(late["heights"])
    )
    assert np.ptp(index_by_kind(early)["roulette"]["matings"]) > 5 * np.ptp(
        index_by_kind(late)["roulette"]["matings"]
    )
    assert index_by_kind(early)["sigma"]["matings"] == pytest.approx(index_by_kind(late)["sigma"]["matings"])


def test_takeover_matches_closed_forms(server):
    schemes = index_by_kind(post_lab_request(server, "takeover", values=LATE_FITNESS, generations=8))
    steps = np.arange(9.0)
    assert schemes["roulette"]["held"] == pytest.approx(
        10**steps / (8 * 8**steps + 9**steps + 10**steps), abs=0.03
    )
    assert schemes["tournament"]["held"] == pytest.approx(1 - 0.9 ** (3**steps), abs=0.03)
    assert [schemes[kind]["time"] for kind in ("tournament", "truncation", "roulette")] == [4, 4, None]
    assert schemes["nietzsche"]["held"] == pytest.approx([0.1] * 9)


def test_fitness_route_returns_selection_fitness(server):
    path = run_to_completion(server, {"problem": {"kind": "queens"}, "seed": 1, "stop": {"generations": 3}})
    fitness_sample, population_table = (
        server.get(f"{path}/generations/2/fitness"),
        server.get(f"{path}/generations/2"),
    )
    assert fitness_sample == {
        "values": population_table["fitness"],
        "goal": "min",
        "total": population_table["total"],
    }
    response = server.client.get(f"{path}/schema?pattern=1")
    assert response.status_code == 422
    assert "requires a genome of bits" in response.text


def test_large_population_is_sampled_best_to_worst(server):
    config = {"problem": {"kind": "onemax"}, "algorithm": {"population": 6000}, "stop": {"generations": 0}}
    path = run_to_completion(server, config)
    fitness_sample, population_table = (
        server.get(f"{path}/generations/0/fitness"),
        server.get(f"{path}/generations/0?genes=1"),
    )
    assert (len(fitness_sample["values"]), fitness_sample["total"]) == (5000, 6000)
    assert (fitness_sample["values"][0], fitness_sample["values"][-1]) == (
        max(population_table["fitness"]),
        min(population_table["fitness"]),
    )


def test_schema_trial_equals_run_of_its_config(server):
    trial = post_lab_request(server, "schema", pattern="1*0", seed=5)
    assert (
        list_assumption_violations(RunConfig.model_validate(trial["config"]).algorithm)
        == trial["outside"]
        == []
    )
    path = run_to_completion(server, trial["config"])
    history = server.get(f"{path}/schema?pattern=1*0")
    assert history["generations"] == trial["generations"]
    assert (history["order"], history["defining_length"], history["next"]) == (2, 2, None)
    genomes = np.array(server.get(f"{path}/generations/17")["genomes"])
    matching = genomes[(genomes[:, 0] == 1) & (genomes[:, 2] == 0)]
    row = history["generations"][17]
    assert (row["instances"], row["schema_fitness"]) == (len(matching), matching.sum(axis=1).mean())


def test_mean_instance_count_exceeds_schema_bound(server):
    rows = post_lab_request(server, "schema", pattern="111", runs=100, generations=15)["generations"]
    assert all(after["instances"] > before["next_bound"] for before, after in pairwise(rows))


def test_edit_violates_schema_theorem_assumptions(server):
    edit = {"generation": 10, "algorithm": {"selection": {"kind": "rank"}, "crossover": {"rate": 0}}}
    path = run_to_completion(
        server, post_lab_request(server, "schema", pattern="")["config"] | {"edits": [edit]}
    )
    assert server.get(f"{path}/schema?pattern=11&count=9")["outside"] == []
    history = server.get(f"{path}/schema?pattern=11&first=8&count=2")
    assert history["outside"] == ["selection: Rank"]
    assert [row["uncut"] for row in history["generations"]] == pytest.approx([1 - 0.7 / 19, 1])


def test_hill_climber_has_instances_but_no_bound(server):
    path = run_to_completion(
        server, {"problem": {"kind": "royal_road"}, "seed": 1, "stop": {"generations": 2}}
    )
    history = server.get(f"{path}/schema?pattern=*")
    assert history["outside"][0].startswith("algorithm")
    assert all(
        row["instances"] == row["population"] and row["next_bound"] is None for row in history["generations"]
    )


def test_long_schema_history_is_paginated(server):
    config = post_lab_request(server, "schema", pattern="")["config"] | {"stop": {"generations": 4000}}
    path, rows, next_generation, page_count = run_to_completion(server, config), [], 0, 0
    while next_generation is not None:
        page = server.get(f"{path}/schema?pattern=11&first={next_generation}&count=10000&wait=0")
        rows, next_generation, page_count = rows + page["generations"], page["next"], page_count + 1
    assert page_count > 1
    assert [row["generation"] for row in rows] == list(range(4001))
    assert rows[3990:] == server.get(f"{path}/schema?pattern=11&first=3990")["generations"]
    for query, status in (("first=4001", 404), ("count=10001", 422), ("first=-1", 422), ("wait=61", 422)):
        assert server.client.get(f"{path}/schema?pattern=1&{query}").status_code == status


def test_positional_bias_covers_binary_crossovers(server):
    measured = {
        result["crossover"]["kind"]: result
        for result in post_lab_request(server, "positional-bias", length=2)["crossovers"]
    }
    assert {"one_point", "two_point", "n_point", "uniform"} <= set(measured)
    assert measured["one_point"]["together"] == [0]


def test_bandit_hides_probabilities_until_last_pull(server):
    pulls = [0, 1] * 10 + [1] * 80
    early, game = (post_lab_request(server, "bandit", seed=3, pulls=pulls[:count]) for count in (20, 100))
    assert (early["left"], early["verdict"], early["paid"]) == (80, None, game["paid"][:20])
    assert game["coins"] == sum(game["paid"]) == sum(arm["coins"] for arm in game["arms"])
    verdict, right = game["verdict"], game["arms"][1]
    assert right["looks"][-1] == right["coins"] / 90 == pytest.approx(verdict["chances"][1], abs=0.15)
    assert verdict["on_better"] == [0.5, 0.5] + [np.argmax(verdict["chances"])] * 8
    genetic = verdict["genetic"]
    assert genetic["on_better"][0] == 0.5 < genetic["on_better"][3] < genetic["on_better"][9]
    assert verdict["even_coins"] < genetic["coins"] < 100 * max(verdict["chances"])


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        ("shares", {"values": []}, "values"),
        ("shares", {"values": [1] * 5001}, "values"),
        ("landscape", {"values": [None]}, "values"),
        ("landscape", {"values": ["NaN"]}, "values.0"),
        ("shares", {"values": [1], "selections": []}, "selections"),
        ("shares", {"values": [1], "selections": [{"kind": "rank"}] * 25}, "selections"),
        ("shares", {"values": [1], "selections": [{"kind": "lottery"}]}, "selections.0.kind"),
        ("takeover", {"values": [1], "generations": 201}, "generations"),
        ("takeover", {"values": [1], "seed": -1}, "seed"),
        ("schema", {"pattern": "12"}, "pattern"),
        ("schema", {"pattern": "1" * 21}, "pattern"),
        ("schema", {"pattern": " " * 4097}, "pattern"),
        *[
            ("schema", {"pattern": "1", name: value}, name)
            for name, values in {
                "length": (1, 65),
                "population": (1, 501),
                "generations": (0, 101),
                "runs": (0, 201),
                "crossover_rate": (-0.1, 1.1),
                "mutation_rate": (-0.1, 1.1),
                "seed": (-1, 2**53 - 1),
            }.items()
            for value in values
        ],
        ("positional-bias", {"length": 1}, "length"),
        ("positional-bias", {"length": 129}, "length"),
        ("positional-bias", {"pairs": 0}, "pairs"),
        ("positional-bias", {"pairs": 10_001}, "pairs"),
        ("positional-bias", {"crossovers": [{"kind": "uniform"}] * 25}, "crossovers"),
        ("positional-bias", {"crossovers": [{"kind": "order"}]}, "crossovers.0.kind"),
        ("bandit", {"seed": 1, "pulls": [2]}, "pulls.0"),
        ("bandit", {"seed": 1, "pulls": [0] * 101}, "pulls"),
    ],
)
def test_out_of_range_input_error_names_field(server, route, body, field):
    response = server.client.post(f"/api/labs/{route}", json=body)
    assert (response.status_code, response.json()["detail"][0]["field"]) == (422, field)
