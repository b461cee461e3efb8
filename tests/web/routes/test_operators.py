"""The lectures' worked examples, and the rejection of invalid plans before they reach a kernel."""

import pytest


def parse_digit_rows(*texts):
    return [[int(digit) for digit in text] for text in texts]


def apply_operators(server, **exercise):
    return server.request_json("POST", "/api/operators/apply", exercise)


def extract_column(individuals, name, scale=1):
    return [round(individual[name] * scale, 2) for individual in individuals]


def test_sine_example(server):
    problem = {"kind": "function", "expression": "50(sin x + 1)", "bounds": [[0, 15]], "encoding": "binary"}
    trace = apply_operators(
        server,
        problem=problem | {"bits": 4},
        genomes=parse_digit_rows("1001", "0011", "1010", "0101"),
        selection={"kind": "roulette"},
        crossover={"kind": "one_point"},
        plan={"spins": [0.2, 0.65, 0.9, 0.4], "cuts": [2, 3]},
    )
    assert extract_column(trace["adults"], "value") == [70.61, 57.06, 22.80, 2.05]
    assert extract_column(trace["adults"], "share", 100) == [46.29, 37.41, 14.95, 1.35]
    assert [child["genome"] for child in trace["children"]] == parse_digit_rows(
        "1011", "0001", "1011", "1000"
    )
    assert extract_column(trace["children"], "value") == [0, 92.07, 0, 99.47]


def test_diophantine_example_with_survivor_selection(server):
    trace = apply_operators(
        server,
        problem={"kind": "diophantine"},
        genomes=[[1, 28, 15, 3], [14, 9, 2, 4], [13, 5, 7, 3], [23, 8, 16, 19], [9, 13, 5, 2]],
        crossover={"kind": "one_point"},
        survival={"kind": "mixing"},
        plan={"parents": [2, 0, 4, 1, 2, 4, 1, 4, 4, 2], "cuts": [1, 2, 3, 1, 2], "born": [0, 2, 4, 6, 9]},
    )
    assert extract_column(trace["adults"], "value") == [84, 24, 26, 133, 28]
    assert extract_column(trace["children"], "value") == [96, 27, 22, 33, 16]
    assert trace["survivors"] == [{"child": 4}, {"child": 2}, {"adult": 1}, {"adult": 2}, {"child": 1}]


@pytest.mark.parametrize(
    ("crossover", "parents", "cuts", "children"),
    [
        ({"kind": "order"}, "123456789 937826514", [3, 7], "382456719 347826591"),
        (
            {"kind": "cut_and_fill", "read_from": "last_gene"},
            "173456289 943826517",
            [4],
            "173482659 943817562",
        ),
        ({"kind": "cut_and_fill"}, "03214 10324", [2], "03241 10243"),
        ({"kind": "cut_and_fill", "read_from": "beginning"}, "03214 10324", [2], "03124 10324"),
        ({"kind": "one_point"}, "12345 54321", [3], "12321 54345"),
    ],
)
def test_permutation_crossover_examples(server, crossover, parents, cuts, children):
    trace = apply_operators(
        server, genomes=parse_digit_rows(*parents.split()), crossover=crossover, plan={"cuts": [cuts]}
    )
    assert [child["genome"] for child in trace["children"]] == parse_digit_rows(*children.split())
    assert {child["valid"] for child in trace["children"]} == {crossover["kind"] != "one_point"}


def test_invalid_tour_has_error_and_no_value(server):
    tours = {
        "problem": {"kind": "tsp", "cities": 5},
        "genomes": parse_digit_rows("01234", "43210", "01234", "01243"),
    }
    children = apply_operators(server, **tours, crossover={"kind": "one_point"}, plan={"cuts": [3, 3]})[
        "children"
    ]
    assert children[0]["fault"] == "0 appears more than once and 3 is missing"
    assert children[0]["places"]["mutation"] == [0, 1, 2, 3, 4]
    assert [child["value"] is None for child in children] == [True, True, False, False]


ONE_POINT, BIT_FLIP = {"crossover": {"kind": "one_point"}}, {"mutation": {"kind": "bit_flip"}}
GENERATIONAL_SETTINGS = {"problem": {"kind": "onemax", "length": 4}, "survival": {"kind": "generational"}}
ROULETTE_SETTINGS = {"selection": {"kind": "roulette"}, "values": [1, 2]}


@pytest.mark.parametrize(
    ("exercise", "field", "expected_text"),
    [
        (ONE_POINT, "plan.cuts", "cuts is missing; expected 1 list of 1"),
        (ONE_POINT | {"plan": {"cuts": [4]}}, "plan.cuts.0.0", "from 1 to 3"),
        (ONE_POINT | {"plan": {"cuts": [1.5]}}, "plan.cuts.0.0", "an integer from 1 to 3, got 1.5"),
        (ONE_POINT | {"plan": {"cuts": [1, 2]}}, "plan.cuts", "1 list of 1"),
        (ONE_POINT | {"plan": {"cuts": ["1"]}}, "plan.cuts", "1 list of 1"),
        (ONE_POINT | {"plan": {"cuts": [1], "spins": [0]}}, "plan.spins", "Unknown plan field"),
        (ONE_POINT | {"plan": {"cuts": [1], "parents": [0]}}, "plan.parents", "pairs"),
        ({"crossover": {"kind": "two_point"}, "plan": {"cuts": [[3, 1]]}}, "plan.cuts.0", "ascending"),
        ({"crossover": {"kind": "order"}}, "crossover.kind", "does not fit"),
        (BIT_FLIP | {"plan": {"sites": [[2, 0]]}}, "plan.sites.0.0", "from 0 to 1"),
        (BIT_FLIP | {"plan": {"sites": [[0, -1]]}}, "plan.sites.0.1", "from 0 to 3"),
        (BIT_FLIP | {"plan": {"sites": [[0, 1], [1]]}}, "plan.sites", "lists of 2"),
        (ROULETTE_SETTINGS | {"plan": {"spins": [0.5, 50]}}, "plan.spins.1", "from 0 to 1"),
        (
            ROULETTE_SETTINGS | {"values": [1], "plan": {"spins": [0.5]}},
            "values",
            "one entry per genome (2), got 1",
        ),
        ({"genomes": [[0, 1], [1]]}, "genomes.1", "expected 2 genes"),
        ({"survival": {"kind": "mixing"}}, "problem", "requires a problem"),
        (
            GENERATIONAL_SETTINGS | {"plan": {"parents": [0]}},
            "plan.parents",
            "2 children (one per genome), got 1",
        ),
        (
            GENERATIONAL_SETTINGS | {"plan": {"parents": [0, 1, 1]}},
            "plan.parents",
            "2 children (one per genome), got 3",
        ),
        ({"plan": {"parents": ["a" * 10**6, *[""] * 10**5]}}, "plan.parents", "numbers"),
    ],
)
def test_invalid_plan_error_names_field(server, exercise, field, expected_text):
    response = server.client.post(
        "/api/operators/apply", json={"genomes": parse_digit_rows("0011", "1010")} | exercise
    )
    assert response.status_code == 422
    [error] = response.json()["detail"]
    assert error["field"] == field
    assert expected_text in error["msg"]
