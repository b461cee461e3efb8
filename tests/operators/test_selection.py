import math

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from app.core.random import create_rng
from app.operators.selection import SELECTIONS
from tests.support.operator_cases import create_plan, format_label, iter_variants

MAX, MIN = 1.0, -1.0
ONE_TO_TEN, EARLY_FITNESS, LATE_FITNESS = range(1, 11), [1] * 8 + [3, 6], [8] * 8 + [9, 10]
COSTS = [10, 20, 30, 40]


def create_selection(kind, **settings):
    return SELECTIONS.kinds[kind](**settings)


def compute_percentages(operator, values, sign=MAX, generation=0):
    return 100 * operator.compute_probabilities(np.array(values, float), sign, generation)


def select_parents(operator, values, count, sign=MAX, seed=0):
    fitness = np.array(values, float)
    return operator.apply_plan(
        operator.sample_plan(fitness, sign, count, 0, create_rng(seed, 1)), fitness, sign
    )


@pytest.fixture(
    params=[
        *iter_variants(SELECTIONS),
        create_selection("tournament", epsilon=0.3),
        create_selection("tournament", winner="wheel", size=2, epsilon=0.1),
        create_selection("sigma", cap=1.5),
        create_selection("rank", pressure=2),
    ],
    ids=format_label,
)
def operator(request):
    return request.param


@pytest.mark.parametrize(
    ("operator", "values", "sign", "expected"),
    [
        (create_selection("roulette"), [3, 1, 2], MAX, [50, 16.67, 33.33]),
        (create_selection("roulette"), COSTS, MIN, [48, 24, 16, 12]),
        (create_selection("roulette", transform="complement"), COSTS, MIN, [30, 26.67, 23.33, 20]),
        (
            create_selection("roulette", transform="square_complement"),
            COSTS,
            MIN,
            [32.22, 28.89, 23.33, 15.56],
        ),
        (create_selection("roulette"), [-1, 0, 1], MIN, [79.52, 13.25, 7.23]),
        (create_selection("roulette"), EARLY_FITNESS, MAX, [5.88] * 8 + [17.65, 35.29]),
        (create_selection("roulette"), LATE_FITNESS, MAX, [9.64] * 8 + [10.84, 12.05]),
        (create_selection("roulette"), [84, 24, 26, 133, 28], MIN, [8.80, 30.80, 28.43, 5.56, 26.40]),
        (create_selection("roulette"), [70, 100, 70, 70], MIN, np.array([10, 7, 10, 10]) / 0.37),
        (create_selection("roulette"), 50 * (np.sin([9, 3, 10, 5]) + 1), MAX, [46.29, 37.41, 14.95, 1.35]),
        (create_selection("roulette"), [1, 1, 1.01], MAX, [33.22, 33.22, 33.55]),
        (create_selection("roulette"), [-1, -2], MAX, [91.67, 8.33]),
        (create_selection("roulette"), [0, 5, 0], MIN, [50, 0, 50]),
        (create_selection("roulette"), [1, math.inf, 3], MIN, [75, 0, 25]),
        (create_selection("roulette"), [1, math.inf, 3], MAX, [0, 100, 0]),
        (
            create_selection("sigma"),
            ONE_TO_TEN,
            MAX,
            [2.57, 4.22, 5.87, 7.52, 9.17, 10.83, 12.48, 14.13, 15.78, 17.43],
        ),
        (create_selection("sigma"), EARLY_FITNESS, MAX, [7.86] * 8 + [13.97, 23.14]),
        (create_selection("sigma"), LATE_FITNESS, MAX, [7.78] * 8 + [15.19, 22.59]),
        (create_selection("sigma"), [0] + [1] * 8, MAX, [0] + [12.5] * 8),
        (create_selection("sigma", cap=1.5), [0] * 8 + [9], MAX, np.array([5] * 8 + [9]) / 0.49),
        (create_selection("boltzmann", temperature=1), [10000, 10001], MAX, [26.89, 73.11]),
        (create_selection("rank"), ONE_TO_TEN, MAX, np.linspace(5, 15, 10)),
        (create_selection("rank", pressure=2), [5, 5, 1], MAX, [50, 50, 0]),
        (create_selection("rank", form="exponential", ratio=0.5), [1, 2, 3], MIN, [57.14, 28.57, 14.29]),
        (create_selection("tournament", size=2), [1, 2, 3, 4], MAX, [6.25, 18.75, 31.25, 43.75]),
        (create_selection("tournament", size=2, epsilon=0.5), [1, 2], MAX, [37.5, 62.5]),
        (create_selection("tournament", size=2, winner="wheel"), [1, 3], MAX, [37.5, 62.5]),
        (create_selection("truncation"), [-4, -5, -6, -4], MAX, [50, 0, 0, 50]),
        (create_selection("uniform"), [1, 9], MAX, [50, 50]),
    ],
)
def test_probabilities_match_reference(operator, values, sign, expected):
    assert compute_percentages(operator, values, sign) == pytest.approx(expected, abs=0.0051)


@pytest.mark.parametrize(("temperature", "best"), [(10, 15.05), (5, 20.96), (2, 39.61), (1, 63.21)])
def test_lower_temperature_increases_selection_pressure(temperature, best):
    assert compute_percentages(create_selection("boltzmann", temperature=temperature), ONE_TO_TEN)[
        -1
    ] == pytest.approx(best, abs=0.005)


def test_temperature_decays_to_minimum():
    cooling = create_selection("boltzmann", temperature=10, cooling=0.5, coldest=2)
    best = [
        compute_percentages(cooling, ONE_TO_TEN, generation=generation)[-1] for generation in (0, 1, 3, 10**9)
    ]
    assert best == pytest.approx([15.05, 20.96, 39.61, 39.61], abs=0.005)
    assert list(compute_percentages(create_selection("boltzmann"), [2, 1, 2], generation=10**9)) == [
        50,
        0,
        50,
    ]


def test_roulette_selects_interval_containing_spin():
    spin_plan = create_plan(shares=[0.5, 0, 0.25, 0.25, 0], spins=[0, 0.499, 0.5, 0.75, 1 - 2**-53])
    assert list(create_selection("roulette").apply_plan(spin_plan, np.zeros(5), MAX)) == [0, 0, 2, 3, 3]


def test_tournament_follows_plan():
    tournament, fitness = create_selection("tournament"), np.array([1, 3, math.nan, 4])
    entrants = [[0, 1], [2, 0], [3, 1]]
    assert list(tournament.apply_plan(create_plan(entrants=entrants), fitness, MAX)) == [1, 0, 3]
    assert list(tournament.apply_plan(create_plan(entrants=entrants), fitness, MIN)) == [0, 0, 1]
    assert list(
        tournament.apply_plan(create_plan(entrants=entrants, upsets=[True, False, False]), fitness, MAX)
    ) == [
        0,
        0,
        3,
    ]
    spin_plan = create_plan(entrants=entrants, slices=[1 / 8, 3 / 8, 0, 4 / 8], spins=[0.24, 0, 0.58])
    assert list(tournament.apply_plan(spin_plan, fitness, MAX)) == [0, 0, 1]


def test_pairing_follows_rank():
    values = [30, 60, 10, 50, 20, 40]
    assert [values[i] for i in select_parents(create_selection("nietzsche"), values, 6)] == [
        60,
        50,
        40,
        30,
        20,
        10,
    ]
    assert [values[i] for i in select_parents(create_selection("vasconcelos"), values, 6)] == [
        60,
        10,
        50,
        20,
        40,
        30,
    ]


def test_universal_sampling_has_minimal_spread_and_shuffles_pairs():
    universal = create_selection("roulette", sampling="universal")
    for seed in range(20):
        parents = select_parents(universal, ONE_TO_TEN, 200, seed=seed)
        assert np.abs(np.bincount(parents) - 2 * compute_percentages(universal, ONE_TO_TEN)).max() < 1
        assert (parents[::2] == parents[1::2]).mean() < 0.35


@pytest.mark.parametrize(
    ("values", "sign"),
    [([3, 1, 4, 1, 5, 9, 2, 6], MAX), ([-2, 7, math.nan, 0, 7], MIN), ([0, 2, 1, math.inf], MIN)],
)
def test_sampled_frequencies_match_probabilities(operator, values, sign):
    parents = np.concatenate([select_parents(operator, values, 22, sign, seed) for seed in range(600)])
    probabilities = compute_percentages(operator, values, sign) / 100
    deviation = np.sqrt(probabilities * np.abs(1 - probabilities) / len(parents))
    frequencies = np.bincount(parents, minlength=len(values)) / len(parents)
    assert (np.abs(frequencies - probabilities) <= 4 * deviation + 1e-12).all()


@given(st.lists(st.floats() | st.integers(-3, 3), min_size=1, max_size=9), st.sampled_from([MAX, MIN]))
@example([-1, -2], MAX)
@example([10, 20], MIN)
@example([1.7e308, -1.7e308, 1.7e308], MAX)
@example([1.7e308, 5e-324, 0], MIN)
@example([5e-324, 1e-323], MAX)
@example([math.nan, math.nan], MAX)
@example([math.nan, 1], MIN)
@example([math.nan, -math.inf, math.inf, 0], MAX)
def test_probabilities_are_normalized_and_monotonic(operator, values, sign):
    probabilities = compute_percentages(operator, values, sign)
    assert probabilities.sum() == pytest.approx(100)
    assert (probabilities >= 0).all()
    ranked = probabilities[np.argsort(-sign * np.array(values, float))]  # Undefined values come last.
    assert (np.diff(ranked) <= 1e-7).all()
    parents = select_parents(operator, values, 6, sign)
    assert len(parents) == 6
    assert (probabilities[parents] > 0).all()


@pytest.mark.parametrize("value", [0, 7, -7, 1e308, math.inf, math.nan])
@pytest.mark.parametrize("sign", [MAX, MIN])
def test_equal_values_have_equal_probabilities(operator, value, sign):
    assert compute_percentages(operator, [value] * 4, sign) == pytest.approx([25] * 4)
