"""Networks are checked here by sorting plain lists, with no bits packed."""

from itertools import product

import numpy as np
import pytest

from app.config import RunConfig
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run
from app.problems.sorting_network import SortingNetwork
from app.representations.comparator_network import PAIRS

FOUR_INPUT_NETWORK = [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]]


def encode_network(problem, comparators):
    row = [PAIRS.tolist().index(pair) for pair in comparators]
    return problem.genome.parse_rows([row + [0] * (problem.genome.length - len(row))], "genomes")


def is_sorted_by_network(comparators, values):
    values = list(values)
    for low, high in comparators:
        values[low], values[high] = sorted((values[low], values[high]))
    return values == sorted(values)


def count_unsorted_inputs(comparators, inputs):
    return sum(not is_sorted_by_network(comparators, bits) for bits in product((0, 1), repeat=inputs))


def test_correct_network_value_counts_active_comparators():
    problem = SortingNetwork(inputs=4)
    padded = encode_network(problem, [*FOUR_INPUT_NETWORK, [0, 3]])
    assert problem.evaluate_population(padded).values.tolist() == [5]
    assert problem.decode_solution(padded[0]) == {
        "comparators": FOUR_INPUT_NETWORK,
        "correct": True,
        "unsorted": 0,
        "fixed": 0,
    }


def test_faulty_network_ranks_below_every_correct_one():
    problem = SortingNetwork(inputs=4)
    bubble = [[0, 1], [1, 2], [2, 3], [0, 1], [1, 2], [0, 1]]
    largest, faulty = (
        problem.evaluate_population(encode_network(problem, comparators)).values[0]
        for comparators in (bubble, FOUR_INPUT_NETWORK[:-1])
    )
    assert (largest, faulty) == (6, 6 + 25)
    assert problem.format_value(faulty) == "4 of 16 unsorted"


@pytest.mark.parametrize(("inputs", "opening"), [(2, "none"), (5, "none"), (7, "hypercube"), (9, "none")])
def test_all_inputs_are_checked_and_only_redundant_comparators_are_dropped(inputs, opening):
    problem = SortingNetwork(inputs=inputs, opening=opening)
    for row in problem.genome.sample_genomes(6, create_rng(inputs, 0)):
        all_comparators, solution = (
            PAIRS[[*problem.genome.prefix, *row]].tolist(),
            problem.decode_solution(row),
        )
        assert (
            solution["unsorted"]
            == count_unsorted_inputs(all_comparators, inputs)
            == count_unsorted_inputs(solution["comparators"], inputs)
        )


def test_single_unsorted_input_is_detected():
    problem = SortingNetwork(inputs=16, opening="none")
    # An insertion sort without its last step fails only where a lone 0 comes last.
    insertion = [[low, low + 1] for high in range(1, 16) for low in reversed(range(high))]
    faulty = encode_network(problem, insertion[:-1])[0]
    assert problem.decode_solution(faulty)["unsorted"] == 1
    assert problem.genome.find_unsorted_input(faulty).tolist() == [1] * 15 + [0]


def test_hypercube_prefix_size_depends_on_input_count():
    assert [len(SortingNetwork(inputs=n).genome.prefix) for n in (12, 13, 16)] == [0, 22, 32]
    with pytest.raises(ValueError, match="at least 4 inputs"):
        SortingNetwork(inputs=2, opening="hypercube")


@pytest.mark.parametrize(("inputs", "min_size"), [(2, 1), (3, 3), (4, 5), (6, 12), (8, 19)])
def test_default_preset_finds_minimal_network(inputs, min_size):
    config = RunConfig.model_validate({"problem": {"kind": "sorting_network", "inputs": inputs}, "seed": 1})
    best = advance_run(config, None, SliceBudget(50)).state.best
    comparators = config.problem.decode_solution(best.genes)["comparators"]
    assert (best.value, len(comparators), count_unsorted_inputs(comparators, inputs)) == (
        min_size,
        min_size,
        0,
    )


@pytest.mark.parametrize("inputs", [4, 11, 16])
def test_repair_makes_network_correct(inputs):
    problem = SortingNetwork(inputs=inputs, opening="auto" if inputs > 4 else "hypercube")
    assert (
        problem.evaluate_population(problem.build_heuristic_genomes(40, create_rng(1, 0))).values.max()
        <= problem.max_correct_value
    )


def test_networks_and_parasites_are_scored_on_each_other():
    problem, rng = SortingNetwork(inputs=4, thrift=False), create_rng(0, 0)
    networks = np.concatenate(
        [
            encode_network(problem, comparators)
            for comparators in (FOUR_INPUT_NETWORK, FOUR_INPUT_NETWORK[:-1], [])
        ]
    )
    tests = np.array([[0, 0, 1, 1], [1, 0, 1, 0], [1, 0, 1, 0], [1, 0, 0, 0]], np.uint8)
    assert problem.evaluate_against(networks, tests, rng).fitness.tolist() == [0, 50, 75]
    parasites = problem.rivals.evaluate_against(tests, networks, rng)
    assert parasites.values == pytest.approx([0, 200 / 3, 200 / 3, 100 / 3])
    assert parasites.fitness == pytest.approx((parasites.values + 1) / [1, 2, 2, 1])


def test_size_only_breaks_ties():
    problem = SortingNetwork(inputs=16, opening="none")
    insertion = [[low, low + 1] for high in range(1, 16) for low in reversed(range(high))]
    networks = np.concatenate(
        [encode_network(problem, comparators) for comparators in (insertion, [[0, 15]], [])]
    )
    tests = np.zeros((1016, 16), np.uint8)
    tests[0, 0] = 1
    assert problem.evaluate_against(networks, tests, create_rng(0, 0)).fitness.argsort().tolist() == [1, 0, 2]


def test_frame_traces_unsorted_input():
    config = RunConfig.model_validate(
        {"problem": {"kind": "sorting_network"}, "preset": "parasites", "seed": 1}
    )
    frame_data = config.problem.build_frame_data(advance_run(config, None, SliceBudget(3)).state)
    states = frame_data["flow"]["states"]
    assert len(states) == len(frame_data["best"]["genes"]) + 1
    assert not is_sorted_by_network(PAIRS[frame_data["best"]["genes"]], states[0])
    assert sorted(states[0]) == sorted(states[-1]) != states[-1]
