"""Queens, knapsacks, short taps and the grid world: worked values, definitions and defaults."""

import random
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from app.config import RunConfig
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run
from app.problems.grid_world import GridWorld
from app.problems.knapsack import Knapsack
from app.problems.queens import Queens
from app.problems.short_taps import ShortTaps
from tests.support.evaluation import evaluate_initial_population

SEVEN_MESSAGES = {"durations": [2, 3, 4, 5, 6, 7, 8], "horizon": 15}
TEN_MESSAGES = {"durations": [2, 3, 4, 4, 4, 4, 5, 6, 7, 8], "horizon": 20}


def parse_bits(text):
    return np.array([[int(bit) for bit in text.replace(" ", "")]], np.uint8)


def solve_problem(problem, seed=1):
    config = RunConfig.model_validate({"problem": problem, "seed": seed})
    return config.problem.decode_solution(advance_run(config, None, SliceBudget()).state.best.genes)


def count_attacks(rows):
    return sum(abs(a - b) in (0, j - i) for (i, a), (j, b) in combinations(enumerate(rows), 2))


def count_leaks(starts, durations, horizon, window=10, allowed=3):
    messages = list(zip(starts, durations, strict=True))
    assert all(0 <= start <= horizon - duration for start, duration in messages)
    taps = range(horizon - window + 1)
    return sum(sum(tap <= s and s + d <= tap + window for s, d in messages) > allowed for tap in taps)


def compute_knapsack_optimum(items, capacity):
    best = [0] * (capacity + 1)
    for weight, value in items:
        best = best[:weight] + [max(a, b + value) for a, b in zip(best[weight:], best, strict=False)]
    return best[capacity]


@given(st.integers(1, 12).flatmap(lambda n: st.lists(st.integers(0, n - 1), min_size=n, max_size=n)))
def test_queens_value_counts_attacking_pairs(rows):
    assert Queens(n=len(rows), encoding="integers").evaluate_population(np.array([rows], np.int32)).values[
        0
    ] == count_attacks(rows)


@pytest.mark.parametrize(("n", "min_attacks"), [(1, 0), (2, 1), (3, 1), (6, 0), (8, 0), (100, 0), (137, 0)])
def test_default_preset_minimizes_queen_attacks(n, min_attacks):
    rows = solve_problem({"kind": "queens", "n": n})["rows"]
    assert (len(rows), count_attacks(rows)) == (n, min_attacks)


def test_default_preset_solves_integer_encoded_queens():
    assert count_attacks(solve_problem({"kind": "queens", "n": 8, "encoding": "integers"})["rows"]) == 0


def test_reference_schedules_have_no_leaks():
    seven_message_problem, genes = (
        ShortTaps(**SEVEN_MESSAGES),
        parse_bits("0000 1011 1010 0111 0011 0000 0011"),
    )
    assert seven_message_problem.decode_solution(genes[0]) == {"starts": [0, 11, 10, 7, 3, 0, 3]}
    ten_message_genes = parse_bits("".join(f"{start:05b}" for start in (0, 0, 0, 7, 7, 16, 6, 14, 13, 9)))
    assert (
        seven_message_problem.evaluate_population(genes).values[0],
        ShortTaps(**TEN_MESSAGES).evaluate_population(ten_message_genes).values[0],
    ) == (0, 0)


def test_start_time_wraps_modulo_valid_range():
    assert ShortTaps(**SEVEN_MESSAGES).decode_solution(parse_bits("1111" * 7)[0])["starts"] == [
        1,
        2,
        3,
        4,
        5,
        6,
        7,
    ]


@pytest.mark.parametrize(
    "scenario",
    [SEVEN_MESSAGES, TEN_MESSAGES, {"durations": [1, 9, 12], "horizon": 12, "window": 9, "allowed": 0}],
)
def test_leaks_follow_the_definition_and_fitness_is_their_reciprocal(scenario):
    problem = ShortTaps(**scenario)
    population = evaluate_initial_population(problem, problem.genome.sample_genomes(300, create_rng(1, 0)))
    expected = [
        count_leaks(problem.decode_solution(genes)["starts"], **scenario) for genes in population.genomes
    ]
    assert population.values.tolist() == expected
    assert population.fitness.tolist() == [1 / (1 + count) for count in expected]


@pytest.mark.parametrize("scenario", [SEVEN_MESSAGES, TEN_MESSAGES])
@pytest.mark.parametrize("seed", range(3))
def test_default_preset_finds_leak_free_schedule(scenario, seed):
    assert count_leaks(solve_problem({"kind": "short_taps"} | scenario, seed)["starts"], **scenario) == 0


@pytest.mark.parametrize(
    ("genome", "moves", "value"),
    [
        ("10 10 10 11 11 11 00 00", "EEESSSNN", 2),  # Moves after the goal are not made.
        ("00 10 10 10 10 11 11 11", "NEEEESSS", 0),  # Two are wasted on the edge.
        ("10 11 00 01 10 11 10 01", "ESNWESEW", -4),
        ("00 01 00 01 00 01 00 01", "NWNWNWNW", -6),
    ],
)
def test_grid_value_is_unused_moves_minus_remaining_distance(genome, moves, value):
    solution = GridWorld().decode_solution(parse_bits(genome)[0])
    assert (solution["moves"], solution["reached"]) == (moves, value >= 0)
    assert GridWorld().evaluate_population(parse_bits(genome)).values[0] == value


def test_grid_textbook_preset_selects_only_best():
    config = RunConfig.model_validate({"problem": {"kind": "grid_world"}, "preset": "textbook"})
    assert (config.problem.genome.length, config.algorithm.population) == (16, 4)
    assert config.algorithm.selection.compute_probabilities(
        np.array([-4.0, -5, -6, -4]), 1.0, 0
    ).tolist() == [
        0.5,
        0,
        0,
        0.5,
    ]


def test_default_preset_finds_shortest_grid_route():
    path = solve_problem({"kind": "grid_world", "size": 9, "start": [7, 1], "goal": [0, 6]})["path"]
    assert (path[0], path[-1], len(path)) == ([7, 1], [0, 6], 13)


def test_knapsack_repair_is_greedy_and_penalty_ranks_last():
    knapsack_settings = {"items": [(6, 6), (5, 20), (4, 12), (1, 1)], "capacity": 10}
    assert Knapsack(**knapsack_settings).decode_solution(parse_bits("1110")[0]) == {
        "items": [1, 2, 3],
        "weight": 10,
        "value": 33,
    }
    genomes = np.concatenate([parse_bits("1110"), parse_bits("0110"), parse_bits("0000")])
    assert Knapsack(**knapsack_settings, overweight="penalty").evaluate_population(
        genomes
    ).values.tolist() == [-5, 32, 0]


@given(
    st.lists(st.tuples(st.integers(1, 30), st.integers(1, 30)), min_size=1, max_size=7), st.integers(1, 90)
)
def test_knapsack_optimum_matches_exhaustive_search(items, capacity):
    genomes = np.array(list(product((0, 1), repeat=len(items))), np.uint8)
    for overweight in ("repair", "penalty"):
        problem = Knapsack(items=items, capacity=capacity, overweight=overweight)
        assert (
            problem.evaluate_population(genomes).values.max()
            == problem.optimum
            == compute_knapsack_optimum(items, capacity)
        )


@given(
    st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), min_size=1, max_size=6), st.integers(0, 90)
)
def test_decimal_and_zero_items_match_scaled_integers(items, capacity):
    choices = list(product((0, 1), repeat=len(items)))
    totals = np.array(choices) @ np.array(items)
    best = totals[totals[:, 0] <= capacity, 1].max() / 100
    decimals = [(weight / 10, value / 100) for weight, value in items]
    for overweight in ("repair", "penalty"):
        problem = Knapsack(items=decimals, capacity=capacity / 10, overweight=overweight)
        assert (
            problem.evaluate_population(np.array(choices, np.uint8)).values.max() == problem.optimum == best
        )


def test_grid_world_reference_names_the_route_length():
    assert GridWorld(size=6).get_reference_values() == {"Best score (shortest route, 10 moves)": 2}


def test_decimal_weights_fill_capacity_exactly():
    problem = Knapsack(items=[(0.1, 0.1), (0.2, 0.2), (0.05, 0)], capacity=0.3, overweight="penalty")
    assert problem.decode_solution(parse_bits("110")[0]) == {"items": [0, 1], "weight": 0.3, "value": 0.3}
    assert problem.format_value(problem.evaluate_population(parse_bits("111")).values[0]) == "0.05 too heavy"


@pytest.mark.parametrize("spread", [0, 20, 200])
@pytest.mark.parametrize("count", [25, 120])
def test_default_preset_matches_dynamic_programming(count, spread):
    rng = random.Random(count + spread)
    weights = [rng.randint(1, 200) for _ in range(count)]
    items = [(weight, max(1, weight + 20 + rng.randint(-spread, spread))) for weight in weights]
    capacity = sum(weights) * 2 // 5
    packed = [
        items[item]
        for item in solve_problem({"kind": "knapsack", "items": items, "capacity": capacity})["items"]
    ]
    assert sum(weight for weight, _ in packed) <= capacity
    assert sum(value for _, value in packed) == compute_knapsack_optimum(items, capacity)


@pytest.mark.parametrize(
    ("problem", "expected_message"),
    [
        ({"kind": "short_taps", "durations": [16]}, "durations must be at most horizon"),
        ({"kind": "short_taps", "window": 16}, "window must be at most horizon"),
        ({"kind": "grid_world", "goal": [4, 0]}, "must be on the grid"),
        ({"kind": "grid_world", "goal": [0, 0]}, "goal must differ from start"),
        ({"kind": "knapsack", "items": [[-1, 3]]}, "must be at least 0"),
    ],
)
def test_invalid_puzzle_is_rejected(problem, expected_message):
    with pytest.raises(ValidationError, match=expected_message):
        RunConfig.model_validate({"problem": problem})
