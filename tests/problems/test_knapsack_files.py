"""Knapsack file import, and the optimum of instances too large for a table."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run
from app.formats.text import FileParseError
from app.problems.knapsack import Knapsack
from app.problems.knapsack.optimum import search_core
from tests.problems.test_puzzles import compute_knapsack_optimum
from tests.support.paths import SHARED_DATA, requires_shared_data

ITEMS = [[5, 20], [4, 12], [6, 6]]
COUNTED_FILE = "3 10\n20 5\n12 4\n6 6\n"
COLLECTION_FILE = (
    "first\nn 3\nc 10\nz 32\ntime 0.00\n1,20,5,1\n2,12,4,1\n3,6,6,0\n-----\n\n"
    "second\nn 1\nc 7\nz 9\ntime 0.00\n1,9,2,1\n-----\n"
)
NAMED_FILE = "Capacity: 10 kg\nItem;Weight (kg);Value\nTent;5;20\nStove;4;12\nBook;6;6\n"
FILES = {
    "counted": COUNTED_FILE,
    "optimal bits": f"{COUNTED_FILE}1 1 0 \n",
    "optimum": f"{COUNTED_FILE}32\n",
    "two lines": "3\n10\n\n20 5\n12 4\n6 6",
    "capacity first": "10 3\n20 5\n12 4\n6 6",
    "capacity last": "3\n0 20 5\n1 12 4\n2 6 6\n10",
    "title": f"A small instance\n\n{COUNTED_FILE}",
    "semicolons": COUNTED_FILE.replace(" ", ";"),
    "collection": COLLECTION_FILE,
    "named": NAMED_FILE,
    "capacity column": "profit,weight,capacity\n20,5,10\n12,4,\n6,6,",
    "capacity footer": "id,cost,benefit\n1,5,20\n2,4,12\n3,6,6\n\nMax weight,10,",
    "capacity cell": "Capacity,10\nweight,value\n5,20\n4,12\n6,6",
    "json": '{"capacity": 10, "items": [{"value": 20, "weight": 5}, {"value": 12, "weight": 4}, {"value": 6, "weight": 6}]}',
}


def import_knapsack(text, **options):
    return Knapsack(**Knapsack.read_file(text.encode(), "", options).problem)


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
def test_each_layout_gives_the_same_instance(text):
    problem = import_knapsack(text)
    assert (list(map(list, problem.items)), problem.capacity, problem.optimum) == (ITEMS, 10, 32)


@requires_shared_data
def test_sample_file_has_expected_optimum():
    assert import_knapsack((SHARED_DATA / "inputs/knapsack.kp").read_text()).optimum == 32


def test_options_choose_the_instance_and_the_columns():
    assert import_knapsack(COLLECTION_FILE, instance="2").items == [(2, 9)]
    assert import_knapsack(COUNTED_FILE, weight="1").items == [(20, 5), (12, 4), (6, 6)]
    assert import_knapsack("5 20\n4 12", weight="1", value="2").items == [(5, 20), (4, 12)]


def test_first_item_under_a_heading_is_never_a_count():
    assert import_knapsack("weight value\n2 10\n20 5\n12 4").items == [(2, 10), (20, 5), (12, 4)]


def test_names_reach_the_solution_until_the_items_change():
    problem = import_knapsack(NAMED_FILE)
    assert problem.decode_solution(np.array([1, 1, 0], np.uint8))["names"] == ["Tent", "Stove"]
    assert Knapsack(**problem.model_dump() | {"items": ITEMS[:2]}).names is None


def test_copies_are_separate_items_and_a_missing_capacity_is_reported():
    imported = Knapsack.read_file(b"item,weight,value,pieces\nmap,9,150,1\nwater,153,200,2", "", {})
    assert imported.problem["names"] == ["map", "water", "water"]
    assert any("gives no capacity" in note for note in imported.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COUNTED_FILE.replace("3 10", "4 10"), r"not the item count \(3\)"),
        (COUNTED_FILE.replace("3 10", "2 10"), r"not the item count \(3\)"),
        (COUNTED_FILE.replace("12 4", "12 -4"), "Line 3: .* negative"),
        (COLLECTION_FILE.replace("n 3", "n 4"), "Line 2: The instance says 'n 4', but 3 items follow"),
        ("Capacity: 10", "no items"),
        ("a,b,c\n1,5,20\n7,4,12", "unclear which of 3 columns"),
        (f"{NAMED_FILE}Capacity;11", "must be one number"),
        ("weight,value,copies\n1,1,99999999999", "at most 10,000 items"),
    ],
)
def test_unclear_file_is_rejected(text, message):
    with pytest.raises(FileParseError, match=message):
        import_knapsack(text)


@given(
    st.lists(st.tuples(st.integers(1, 40), st.integers(1, 40)), min_size=2, max_size=25),
    st.sampled_from([None, 0, 10, -10]),
    st.floats(0, 1),
)
def test_core_search_matches_the_table(items, value_offset, fraction):
    weights, values = np.array(items).T
    if value_offset is not None:
        values = np.maximum(weights + value_offset, 1)
    capacity = int(weights.max() + fraction * (weights.sum() - 1 - weights.max()))
    expected = compute_knapsack_optimum(np.c_[weights, values].tolist(), capacity)
    assert search_core(weights, values, capacity) == expected


def test_ten_thousand_correlated_items_stop_at_the_optimum():
    weights = np.random.default_rng(1).integers(1, 1001, 10_000)
    capacity = int(weights.sum()) // 2
    text = f"10000 {capacity}\n" + "\n".join(f"{weight + 100} {weight}" for weight in weights)
    problem = import_knapsack(text).model_dump()
    config = RunConfig.model_validate(
        {"problem": problem, "algorithm": {"population": 200}, "preset": "best", "seed": 1}
    )
    max_item_count = np.searchsorted(np.sort(weights).cumsum(), capacity, "right")
    assert config.stop.target == capacity + 100 * max_item_count
    assert advance_run(config, None, SliceBudget(100)).state.best.value == config.stop.target


def test_experiment_preset_has_to_evolve():
    for seed in range(10):
        request = {"problem": {"kind": "knapsack"}, "preset": Knapsack.experiment_preset, "seed": seed}
        config = RunConfig.model_validate(request)
        assert advance_run(config, None, SliceBudget(3)).state.best.value < config.stop.target
