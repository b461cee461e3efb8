"""Suites, sweeps of several settings and searches, on trials with known values."""

import random
from dataclasses import replace

import pytest

from app.analysis.experiments.trials import Trial
from app.core.errors import FieldValidationError, prefix_field_path
from app.experiments.analysis import Analysis, run_tests
from app.experiments.design import Design
from app.experiments.models import Setup, Summary
from app.experiments.race import list_pending_seeds

BASE = {"problem": {"kind": "onemax"}, "algorithm": {"population": 20}, "stop": {"generations": 1}}
POPULATION_RANGE = {"setting": "algorithm.population", "low": 10, "high": 200, "log": True}
SEARCH = {"settings": [POPULATION_RANGE], "candidates": 8, "confirmation_repeats": 10}


def create_setup(request):
    with prefix_field_path(""):
        design = Design.model_validate({"base": BASE, "seed": 0, "repeats": 12} | request)
    return design, Setup.from_design(design, lambda _config: None)


def analyze_design(request, compute_value):
    """Return the results and trials of `request`, where a trial's value is `compute_value(variant, seed)`."""
    design, setup = create_setup(request)
    summary, trials = Summary.from_design(design, setup, "host"), [{} for _ in setup.variants]
    while any(pending_seeds := list_pending_seeds(summary, setup, trials)):
        index = next(index for index, seeds in enumerate(pending_seeds) if seeds)
        for seed in pending_seeds[index]:
            trials[index][seed] = Trial(
                seed, 0.1, compute_value(setup.variants[index], seed), 100, 1, 0, "generations"
            )
    assert sum(map(len, trials)) == summary.total
    analysis = Analysis(replace(summary, done=summary.total), setup, trials)
    return analysis.to_json(run_tests(analysis.rank_pairs, analysis.rank_table)), trials


def get_population(variant):
    return variant.config["algorithm"]["population"]


def test_suite_ranks_each_problem_by_its_own_goal():
    suite = {f"OneMax {length}": {"problem": {"length": length}} for length in range(10, 16)}
    suite["Sphere"] = {"problem": {"kind": "benchmark"}}
    variants = {"small": {}, "large": {"algorithm": {"population": 50}}}
    results, _ = analyze_design(
        {"suite": suite, "variants": variants}, lambda variant, seed: get_population(variant) + seed
    )
    problems = results["suite"]["problems"]
    assert [problem["comparison"]["verdict"] for problem in problems[-2:]] == [
        "large beats small.",
        "small beats large.",
    ]
    assert problems[0]["variants"] == results["order"][:2] == ["small on OneMax 10", "large on OneMax 10"]
    assert results["suite"]["mean_ranks"] == pytest.approx({"large": 8 / 7, "small": 13 / 7})
    assert results["suite"]["critical_difference"] == 1
    assert "do not differ significantly (Friedman test, p = 0.125)" in results["comparison"]["verdict"]


def test_sweep_of_three_settings_has_main_effects_and_a_slice_through_the_best():
    axes = {"population": [10, 20], "elites": [1, 2, 3], "selection.size": [2, 4]}
    sweep = [{"setting": f"algorithm.{path}", "values": values} for path, values in axes.items()]
    results, _ = analyze_design(
        {"sweep": sweep}, lambda variant, _: variant.config["algorithm"]["selection"]["size"]
    )
    assert [effect["scores"].tolist() for effect in results["effects"]] == [
        [0.5] * 2,
        [0.5] * 3,
        [0.25, 0.75],
    ]
    assert results["grid"]["held"] == ["size 4"]
    assert results["grid"]["names"][1][2] == "population 20, elites 3, size 4"
    assert results["grid"]["value"] == [[4] * 3] * 2


@pytest.mark.parametrize(
    ("method", "expected_rounds"), [("race", [(8, 4), (4, 7), (2, 12)]), ("random", [(8, 12)])]
)
def test_search_finds_best_candidate_and_confirms_it_on_fresh_seeds(method, expected_rounds):
    results, trials = analyze_design(
        {"search": SEARCH | {"method": method}}, lambda variant, _: get_population(variant)
    )
    search = results["search"]
    assert [(entry["candidates"], entry["repeats"]) for entry in search["rounds"]] == expected_rounds
    populations = [candidate["values"][0] for candidate in search["candidates"]]
    assert populations == sorted(set(populations), reverse=True)
    assert all(type(population) is int and 10 <= population <= 200 for population in populations)
    assert results["order"] == ["Base settings", f"population {populations[0]}"]
    assert search["confirmed"]
    assert list(trials[0]) == list(range(12, 22))
    assert results["variants"][search["winner"]]["done"] == 10


def test_winner_by_luck_is_not_confirmed():
    results, _ = analyze_design(
        {"search": SEARCH}, lambda variant, seed: random.Random(f"{variant.name} {seed}").random()
    )
    assert results["search"]["confirmed"] is False
    assert results["comparison"]["verdict"].startswith("Not confirmed on 10 fresh seeds")


def test_small_space_gives_each_candidate_once_and_real_ranges_stay_real():
    design, _ = create_setup({"search": {"settings": [{"setting": "algorithm.elites", "values": [1, 2, 3]}]}})
    assert sorted(design.candidate_values) == [[1], [2], [3]]
    design, _ = create_setup(
        {"search": {"settings": [{"setting": "algorithm.crossover.rate", "low": 0, "high": 1}]}}
    )
    assert len(design.candidate_values) == 16


@pytest.mark.parametrize(
    ("request_fields", "expected_field"),
    [
        ({"search": {"settings": [POPULATION_RANGE | {"low": 0}]}}, "search.settings.0.low"),
        ({"search": {"settings": [POPULATION_RANGE | {"high": 10}]}}, "search.settings.0.high"),
        ({"search": {"settings": [POPULATION_RANGE | {"values": [5]}]}}, "search.settings.0.values"),
        (
            {"search": {"settings": [POPULATION_RANGE | {"setting": "stop.generations"}]}},
            "search.settings.0.setting",
        ),
        (
            {"search": {"settings": [POPULATION_RANGE | {"setting": "algorithm.size"}]}},
            "search.settings.0.setting",
        ),
        ({"search": {"settings": [POPULATION_RANGE] * 2}}, "search.settings.1.setting"),
        ({"search": SEARCH, "variants": {"a": {}}}, "variants"),
        ({"variants": {"a": {}}, "suite": {"p": {"kind": "onemax"}, "q": {}}}, "suite.p.problem"),
        (
            {"variants": {"a": {}}, "suite": {"p": {"problem": {}}, "q": {"problem": {"length": 0}}}},
            "suite.q.problem.length",
        ),
    ],
)
def test_invalid_design_names_field(request_fields, expected_field):
    with pytest.raises(FieldValidationError) as error:
        create_setup(request_fields)
    assert error.value.field == expected_field
