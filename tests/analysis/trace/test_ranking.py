"""The explanation of multi-objective survivor selection, checked against its definitions."""

import numpy as np
import orjson
import pytest

from app.analysis.population_table import Window
from app.analysis.trace.serializer import TraceSerializer
from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run, trace_generation
from app.engine.serialization import encode_json

POPULATION = 12
PROBLEMS = [
    {"kind": "multiobjective", "name": "dtlz2"},
    {
        "kind": "multiobjective_function",
        "expressions": ["max 10*x", "min y + x^2", "x + y >= 0.2"],
        "bounds": [[0, 1]],
    },
]


def explain_generation(problem, **algorithm):
    config = RunConfig.model_validate(
        {
            "problem": problem,
            "algorithm": {"population": POPULATION} | algorithm,
            "seed": 1,
            "stop": {"generations": 2},
        }
    )
    trace = trace_generation(
        config, config.get_phase(3), advance_run(config, None, SliceBudget()).state, "first"
    )[1]
    document = orjson.loads(encode_json(TraceSerializer(trace, Window()).to_json()))
    return document, -config.problem.objective_space.signs


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("kind", ["nsga2", "nsga3", "moead"])
def test_ranks_follow_from_dominance(problem, kind):
    trace, signs = explain_generation(problem, kind=kind)
    ranking = trace["ranking"]
    assert ranking["objectives"] == [each["objectives"] for each in trace["adults"] + trace["children"]]
    assert ranking["survives"][POPULATION:] == [child["survives"] for child in trace["children"]]
    costs, ranks = np.array(ranking["objectives"]) * signs, np.array(ranking["ranks"])
    for child, cost in zip(trace["children"], costs[POPULATION:], strict=True):
        dominates = (costs <= cost).all(axis=1) & (costs != cost).any(axis=1) & ranking["feasible"]
        assert child["standing"]["dominators"] == dominates.sum()
        if child["feasible"]:
            assert child["standing"]["rank"] == ranks[dominates].max(initial=-1) + 1


@pytest.mark.parametrize(
    "problem", [*PROBLEMS, {"kind": "multiobjective_knapsack", "items": 12}]
)  # It has ties.
def test_crowding_terms_add_up_to_the_distance_that_selection_used(problem):
    finite_count = 0
    for child in explain_generation(problem, kind="nsga2", population=20)[0]["children"]:
        crowding, prefix = child["standing"]["crowding"], f"rank {child['standing']['rank'] + 1}, crowding "
        if any(None in pair for pair in crowding["neighbors"]):
            assert (crowding["distance"], child["fitness_text"]) == (None, prefix + "∞")
            continue
        finite_count += 1
        gaps = np.diff(crowding["neighbors"]).ravel()
        assert crowding["distance"] == pytest.approx(
            sum(gap / span for gap, span in zip(gaps, crowding["spans"], strict=True) if span)
        )
        assert child["fitness_text"] == f"{prefix}{crowding['distance']:.3g}"
    assert finite_count


@pytest.mark.parametrize("problem", PROBLEMS)
def test_niche_is_the_nearest_drawn_direction(problem):
    trace, _ = explain_generation(problem, kind="nsga3")
    ideal = np.array(trace["ranking"]["ideal"])
    directions = trace["ranking"]["directions"] - ideal
    scales = np.abs(directions).max(axis=0)  # Each axis is one of the directions.
    units = directions / scales / np.linalg.norm(directions / scales, axis=1, keepdims=True)
    children = [child for child in trace["children"] if "niche" in child["standing"]]
    assert children
    for child in children:
        point, niche = (child["objectives"] - ideal) / scales, child["standing"]["niche"]
        distances = np.linalg.norm(point - (units @ point)[:, None] * units, axis=1)
        assert niche["distance"] == pytest.approx(distances.min(), abs=1e-7)
        assert niche["direction"] == trace["ranking"]["directions"][distances.argmin()]


@pytest.mark.parametrize("problem", PROBLEMS)
def test_subproblems_are_those_that_each_child_holds(problem):
    trace, _ = explain_generation(problem, kind="moead", neighbors=4)
    holders = {}
    for child in trace["children"]:
        assert (
            child["plan"]["selection"][0]["turn"] == 2 * child["index"]
        )  # Child i is bred for subproblem i.
        for subproblem in child["standing"]["subproblems"]:
            holders[subproblem["index"]] = {"child": child["index"]}
            assert subproblem["new_score"] < subproblem["old_score"] or not subproblem["was_feasible"]
            assert subproblem["replaced"] == trace["adults"][subproblem["index"]]["objectives"]
    assert trace["survivors"] == [holders.get(index, {"adult": index}) for index in range(POPULATION)]
    assert 0 < len(holders) == trace["ranking"]["replaced_count"]
