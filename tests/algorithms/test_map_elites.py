"""MAP-Elites, against a dictionary of the best per cell, and on the faults that no algorithm may have."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evoscope as evo
from app.analysis.elite_archive import MAX_MAP_BINS
from app.config import RunConfig
from app.core.behavior import DESCRIPTORS
from app.engine import checkpoints, serialization
from app.engine.loop import SliceBudget, advance_run, compute_next_state, trace_generation
from app.own.registry import register_declaration
from app.problems.maze.shortest_path import compute_goal_distances
from evoscope._requests import build_run_request
from tests.support.optimizers import build_config, iter_explanations, run_to_end

MAP_ELITES = {"kind": "map_elites"}
MAZE = {"kind": "maze", "rows": 5, "columns": 7}
OBJECTIVES = {
    "mixed_sign": lambda x: x[0] + x[1] - x[2],
    "negative": lambda x: -3 - x[2] ** 2,
    "zero": lambda x: 0.0,
    "huge": lambda x: 1e300 * x[2],
    "partly_undefined": lambda x: math.sqrt(x[2]) if x[2] >= 0 else math.nan,
    "undefined": lambda x: math.nan,
}


def declare_problem(objective, goal="max", **options):
    """The first descriptor leaves its range, and the second is undefined in a strip."""

    @evo.problem(evo.reals(3, -1, 1), goal=goal, descriptors={"u": (-0.5, 0.5), "v": (-1, 1)}, **options)
    def plane(x):
        return objective(x), {"u": x[0], "v": x[1] if x[1] > -0.9 else math.nan}

    return plane


def build_own_config(problem, seed=1, **algorithm):
    request = build_run_request(
        register_declaration, problem=problem, algorithm=MAP_ELITES | algorithm, seed=seed
    )
    return RunConfig.model_validate(request)


def locate_bins(genes, bin_count):
    fractions = genes[0] + 0.5, (genes[1] + 1) / 2
    return tuple(min(max(math.floor(fraction * bin_count), 0), bin_count - 1) for fraction in fractions)


@settings(max_examples=40)
@given(
    name=st.sampled_from(list(OBJECTIVES)),
    goal=st.sampled_from(["min", "max"]),
    size=st.sampled_from([1, 2, 5, 16]),
    bin_count=st.sampled_from([1, 3, 4]),
    seed=st.integers(0, 2**53 - 1),
)
def test_archive_holds_the_first_best_of_each_cell(name, goal, size, bin_count, seed):
    objective = OBJECTIVES[name]
    config = build_own_config(
        declare_problem(objective, goal), seed, population=size, bins=bin_count, qd_offset=0
    )
    phase, sign, expected = config.get_phase(0), config.problem.sign, {}
    state = compute_next_state(config, phase, None)
    offspring = state.population.genomes
    for _ in range(6):
        for genes in offspring:
            if not math.isnan(value := objective(genes)) and genes[1] > -0.9:
                cell = locate_bins(genes, bin_count)
                if cell not in expected or sign * value > sign * objective(expected[cell]):
                    expected[cell] = genes.tolist()
        if expected:
            assert state.population.genomes.tolist() == [expected[cell] for cell in sorted(expected)]
        assert state.metrics["coverage"] == len(expected) / bin_count**2
        np.testing.assert_equal(state.best.value, objective(state.best.genes))
        assert serialization.encode_json(serialization.serialize_frame(config.problem, state, 0.0))

        previous, stored = state, checkpoints.to_bytes(state)
        state = compute_next_state(config, phase, previous)
        assert checkpoints.to_bytes(previous) == stored
        traced_state, trace = trace_generation(config, phase, checkpoints.from_bytes(stored))
        assert checkpoints.to_bytes(traced_state) == checkpoints.to_bytes(state)
        offspring = trace.recording.subpopulations[0].genomes
        assert len(offspring) == size == state.evaluations - previous.evaluations
        assert (abs(offspring) <= 1).all()
        assert state.metrics["qd_score"] >= previous.metrics["qd_score"] * (1 - 1e-12) >= 0


@pytest.mark.parametrize(
    ("goal", "value", "offset", "expected"),
    [("max", 2, None, 8), ("max", 2, -1, 12), ("min", 2, 5, 12), ("max", -2, None, 0), ("max", 2, 3, 0)],
)
def test_qd_score_sums_the_margins_over_the_offset(goal, value, offset, expected):
    config = build_own_config(declare_problem(lambda x: value, goal), bins=2, qd_offset=offset)
    assert advance_run(config, None, SliceBudget(3)).state.metrics["qd_score"] == expected


def test_default_qd_offset_does_not_depend_on_the_first_elites():
    settings = {"algorithm": MAP_ELITES, "stop": {"generations": 2}, "seed": 1}
    maximized = evo.solve(declare_problem(lambda x: x[2]), **settings).archive
    assert maximized.qualities.min() < 0
    assert maximized.qd_score == pytest.approx(maximized.qualities.clip(0).sum())
    minimized = evo.solve(declare_problem(lambda x: x[2], "min"), **settings)
    assert np.isnan([minimized.archive.qd_score, *minimized.history["qd_score"]]).all()


def test_infeasible_individuals_take_no_cell_but_lead_to_feasible_ones():
    problem = declare_problem(lambda x: x[2], constraints=lambda x: [abs(x[2] - 0.3) - 1e-3])
    result = evo.solve(problem, algorithm=MAP_ELITES | {"population": 10}, stop={"generations": 150}, seed=1)
    assert result.history["coverage"][0] == 0 < result.history["coverage"][-1]
    assert (abs(result.archive.genomes[:, 2] - 0.3) <= 1e-3).all()


def test_parents_are_uniform_over_the_elites():
    config = build_own_config(declare_problem(lambda x: x[0]), bins=2, population=4000)
    state = compute_next_state(config, config.get_phase(0), None)
    parents = (
        trace_generation(config, config.get_phase(1), state)[1].recording.subpopulations[0].selected_parents
    )
    assert np.bincount(parents) == pytest.approx([1000] * 4, abs=120)


@pytest.mark.parametrize(
    ("stop", "expected"),
    [({"generations": 0}, 6), ({"generations": 1}, 12), ({"evaluations": 4}, 4), ({"evaluations": 15}, 15)],
)
def test_stops_exactly(stop, expected):
    assert run_to_end(MAZE, MAP_ELITES | {"population": 6}, **stop).state.evaluations == expected


def test_every_maze_cell_gets_its_shortest_route():
    config = build_config(MAZE, MAP_ELITES, generations=300)
    archive = advance_run(config, None, SliceBudget()).state.population
    problem = config.problem
    start = problem.layout.to_cell_index(problem.layout.start)
    distances, queue = {start: 0}, [start]
    for cell in queue:
        for neighbor in set(problem.layout.transitions[cell].tolist()) - distances.keys():
            distances[neighbor] = distances[cell] + 1
            queue.append(neighbor)
    cells = [
        problem.layout.to_cell_index((int(row), int(column))) for column, row in archive.columns[DESCRIPTORS]
    ]
    assert dict(zip(cells, archive.fitness, strict=True)) == distances
    assert archive.values.min() == compute_goal_distances(problem.layout)[start]


def test_explanation_rebuilds_the_archive():
    outcomes = set()
    for explanation in iter_explanations({"kind": "maze"}, MAP_ELITES | {"population": 40}, 12):
        archive = explanation["archive"]
        elites = {
            cell: {"adult": index, "quality": quality}
            for cell, index, quality in zip(
                archive["cells"], archive["indices"], archive["qualities"], strict=True
            )
        }
        for child in explanation["children"]:
            placement = child["placement"]
            incumbent = elites.get(placement["map_cell"])
            assert placement.get("incumbent") == incumbent
            expected = (
                "new"
                if not incumbent
                else "improved"
                if child["fitness"] < incumbent["quality"]
                else "rejected"
            )
            assert placement["outcome"] == expected
            outcomes.add(expected)
            if expected != "rejected":
                elites[placement["map_cell"]] = {"child": child["index"], "quality": child["fitness"]}
        assert explanation["survivors"] == [dict(list(elites[cell].items())[:1]) for cell in sorted(elites)]
    assert outcomes == {"new", "improved", "rejected"}


def test_map_of_a_fine_grid_is_bounded_and_shows_the_best():
    @evo.problem(evo.reals(3, 0, 1), goal="min", descriptors=dict.fromkeys("abc", (0, 1)))
    def cube(x):
        return x.sum(), dict(zip("abc", x, strict=True))

    for problem, bin_count in ((cube, 4), (declare_problem(sum, "min"), 300)):
        config = build_own_config(problem, population=2000, bins=bin_count, qd_offset=0)
        state = compute_next_state(config, config.get_phase(0), None)
        archive = serialization.serialize_frame(config.problem, state, 0.0)["add_ons"]["archive"]
        assert [axis["bins"] for axis in archive["axes"]] == [min(bin_count, MAX_MAP_BINS)] * 2
        assert len(archive["cells"]) < archive["elite_count"] == len(state.population)
        assert archive["qualities"].min() == state.population.values.min()
        assert (state.population.values[archive["indices"]] == archive["qualities"]).all()


def test_grid_follows_the_problem_and_survives_an_edit():
    edit = {"generation": 2, "algorithm": {"population": 3}}
    config = RunConfig.model_validate({"problem": MAZE, "algorithm": MAP_ELITES, "edits": [edit]})
    assert config.to_json()["algorithm"]["bins"] is None
    assert [phase.algorithm.get_genome_counts()["bins"] for phase in config.phases] == [35 + 50, 35 + 3]


@pytest.mark.parametrize(
    ("problem", "algorithm", "message"),
    [
        ({"kind": "onemax"}, {}, "'map_elites' is incompatible with this problem"),
        (MAZE, {"bins": 400}, "at most 100,000 cells, got 400 × 400"),
        (MAZE, {"mutation": {"kind": "gaussian"}}, "compatible kinds: .*grow"),
    ],
)
def test_invalid_settings_are_refused(problem, algorithm, message):
    with pytest.raises(ValueError, match=message):
        build_config(problem, MAP_ELITES | algorithm)


@pytest.mark.parametrize(
    "descriptors", [["u"], {"u": (1, 1)}, {"u": (0, math.inf)}, {"u": 3}, {"u": "ab"}, {"a b": (0, 1)}]
)
def test_invalid_descriptors_are_refused(descriptors):
    with pytest.raises((TypeError, ValueError), match=r"descriptor|identifier"):
        evo.problem(evo.bits(4), goal="max", descriptors=descriptors)


def test_permutations_stay_valid_and_map_elites_is_the_default():
    @evo.problem(evo.permutation(6), goal="min", descriptors={"first": (0, 6)})
    def jumps(order):
        return sum(abs(a - b) for a, b in pairwise(order)), {"first": order[0]}

    archive = evo.solve(jumps, stop={"generations": 60}, seed=1).archive
    assert (np.sort(archive.genomes) == np.arange(6)).all()
    assert archive.values.tolist() == [5, 6, 7, 7, 6, 5]
    assert archive.to_dataframe()["first"].tolist() == archive.genomes[:, 0].tolist() == list(range(6))


@pytest.mark.parametrize(
    ("algorithm", "expected"),
    [({"bins": 20}, 50), ({"bins": 200}, 800), ({"bins": 200, "population": 50}, 50)],
)
def test_default_batch_grows_with_a_fine_grid(algorithm, expected):
    config = RunConfig.model_validate({"problem": MAZE, "algorithm": MAP_ELITES | algorithm})
    assert config.algorithm.population == expected
    assert RunConfig.model_validate(config.to_json()).algorithm.population == expected
