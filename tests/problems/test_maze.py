"""Maze objective values, operators, fitness functions and generation."""

import hashlib
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from app.algorithms.genetic import Genetic
from app.config import RunConfig
from app.core.problem import EvaluationContext
from app.core.random import create_rng
from app.engine import serialization
from app.engine.loop import SliceBudget, advance_run
from app.operators.local_search.no_detours import NoDetours
from app.operators.mutation.grow import APPEND, CHANGE, DELETE, KEEP, Grow
from app.problems.maze import Maze, base, problem
from app.problems.maze.shortest_path import find_reachable_cells, find_shortest_path
from tests.support.evaluation import evaluate_initial_population

UP, RIGHT, DOWN, LEFT, STAY = range(5)
U_SHAPED_MAZE = "S..#\n##.#\nG..#"  # Six steps round a wall, with the goal two cells below the start.
ROUTE = [RIGHT, RIGHT, DOWN, DOWN, LEFT, LEFT]
STYLES = ["loops", "winding", "rooms", "trap", "empty"]
move_lists = st.lists(st.integers(UP, STAY), max_size=60)


def read_genomes(maze, *move_lists):
    return maze.genome.parse_rows(move_lists, "genomes")


def run_maze(seed=1, **request):
    config = RunConfig.model_validate({"problem": {"kind": "maze"}, "seed": seed} | request)
    return config.problem, advance_run(config, None, SliceBudget())


@pytest.mark.parametrize("fitness", ["novelty", "straight_line", "walking"])
@pytest.mark.parametrize(
    ("moves", "value", "expected_text"),
    [
        (ROUTE, 6, "6 steps"),
        ([UP, DOWN, STAY, *ROUTE, RIGHT], 6, "6 steps"),  # Blocked moves do not count; the goal is absorbing.
        ([RIGHT, LEFT, *ROUTE], 8, "8 steps"),
        ([RIGHT, LEFT] * 97 + ROUTE, 100.5, "200 steps"),
        (ROUTE[:-1], 110, "1 cell short"),
        ([], 120, "2 cells short"),
        ([RIGHT] * 9, 100 + 10 * 8**0.5, "2.8 cells short"),
    ],
)
def test_value_ranks_by_arrival_then_step_count(fitness, moves, value, expected_text):
    maze = Maze(text=U_SHAPED_MAZE, fitness=fitness)
    assert maze.evaluate_population(read_genomes(maze, moves)).values[0] == pytest.approx(value)
    assert evaluate_initial_population(maze, read_genomes(maze, moves)).values[0] == pytest.approx(value)
    assert maze.format_value(value) == expected_text


def test_fitness_follows_configured_mode():
    def compute_fitness(name):
        maze = Maze(text=U_SHAPED_MAZE, fitness=name)
        return evaluate_initial_population(
            maze, read_genomes(maze, [], [], ROUTE[:2], ROUTE)
        ).fitness.tolist()

    assert compute_fitness("straight_line") == pytest.approx([120, 120, 100 + 10 * 8**0.5, 6])
    assert compute_fitness("walking") == [160, 160, 140, 6]
    assert compute_fitness("novelty")[:3] == [1, 2, 1]


def test_novelty_penalty_grows_until_shorter_path_is_found():
    maze = Maze(text=U_SHAPED_MAZE)
    longer_path = read_genomes(maze, [RIGHT, LEFT, RIGHT])

    def evaluate_generation(parents, genomes, archive):
        context = EvaluationContext(1, create_rng(0, 0), archive, parents)
        return *Genetic().evaluate_offspring(maze, genomes, context), context.auxiliary_state

    parents, offspring, archive = evaluate_generation(
        evaluate_initial_population(maze, longer_path), longer_path, {}
    )
    assert (parents.fitness[0], offspring.fitness[0]) == (1, 2)
    assert evaluate_generation(parents, longer_path, archive)[1].fitness[0] == 4
    superseded, shorter_path, _ = evaluate_generation(parents, read_genomes(maze, [RIGHT]), archive)
    assert shorter_path.fitness[0] == 1
    assert superseded.fitness[0] > 10**6


def test_solution_omits_blocked_moves():
    maze = Maze(text=U_SHAPED_MAZE)
    assert maze.decode_solution(read_genomes(maze, [DOWN, RIGHT, UP, LEFT])[0]) == {
        "reached": False,
        "steps": 2,
        "path": [(0, 0), (0, 1), (0, 0)],
    }


@pytest.mark.parametrize(
    ("action", "relative_position", "span", "expected"),
    [
        (KEEP, 0, 2, [0, 1, 2, 3]),
        (APPEND, 1, 1, [0, 1, 2, 3, 3]),
        (APPEND, 1, 3, [0, 1, 2, 3, 3, 2]),  # Capacity remains for two moves.
        (DELETE, 0.25, 2, [0, 3]),
        (DELETE, 0.5, 3, [0, 1]),
        (CHANGE, 0.3, 1, [0, 3, 2, 3]),
    ],
)
def test_grow_mutation_follows_plan(action, relative_position, span, expected):
    maze = Maze(text=U_SHAPED_MAZE, moves=6)
    children = read_genomes(maze, [0, 1, 2, 3])
    plan = {
        "actions": np.array([action]),
        "places": np.array([relative_position], float),
        "spans": np.array([span]),
        "moves": np.array([[3, 2, 1]], np.uint8),
    }
    Grow().apply_plan(plan, maze.genome, children)
    assert maze.genome.to_json(children[0]) == expected


def test_grow_mutation_matches_rate():
    actions = Grow(per_child=0.5).sample_plan(Maze().genome, 20_000, create_rng(1, 1))["actions"]
    assert np.bincount(actions) / 20_000 == pytest.approx([0.5, 0.35, 0.1, 0.05], abs=0.01)


@given(st.lists(move_lists, min_size=1, max_size=4))
def test_detour_removal_keeps_endpoint_and_removes_loops(lists):
    maze = Maze(style="empty", rows=4, columns=5)
    children = read_genomes(maze, *lists)
    ends = [maze.decode_solution(genes)["path"][-1] for genes in children]
    NoDetours().apply_plan({}, maze, children)
    for genes, end in zip(children, ends, strict=True):
        path = maze.decode_solution(genes)["path"]
        assert path[-1] == end
        assert len(set(path)) == len(path) == len(maze.genome.to_json(genes)) + 1


@pytest.mark.parametrize("seed", range(8))
def test_showcase_converges_to_shortest_route(seed):
    maze, result = run_maze(seed, preset=Maze.gallery_preset)
    assert result.stop_reason == "deviation"
    assert result.state.generation < 75
    assert set(result.state.population.values) == {len(find_shortest_path(maze.layout))}


@pytest.mark.parametrize("style", ["loops", "trap"])
def test_only_straight_line_fitness_fails_deceptive_mazes(style):
    def is_goal_reached(preset, seed):
        maze, result = run_maze(seed, problem={"kind": "maze", "style": style}, preset=preset)
        return maze.decode_solution(result.state.best.genes)["reached"]

    for seed in range(3):
        assert [is_goal_reached(preset, seed) for preset in ("straight_line", "walking", "novelty")] == [
            False,
            True,
            True,
        ]


def test_default_run_uses_no_path_search(monkeypatch):
    for name in ("compute_goal_distances", "find_shortest_path"):
        monkeypatch.setattr(problem, name, None)
    for name in ("find_shortest_path", "find_reachable_cells"):
        monkeypatch.setattr(base, name, None)
    maze, result = run_maze()
    assert maze.decode_solution(result.state.best.genes)["reached"]


@pytest.mark.parametrize("mutation", ["reset", "grow"])
def test_basic_genetic_algorithm_reaches_goal(mutation):
    small_maze = {"kind": "maze", "rows": 6, "columns": 9}
    maze, result = run_maze(
        problem=small_maze, algorithm={"mutation": {"kind": mutation}}, stop={"generations": 400}
    )
    assert maze.decode_solution(result.state.best.genes)["reached"]


@given(st.sampled_from(STYLES), st.integers(3, 20), st.integers(3, 20), st.integers(0, 10**6))
def test_generated_maze_is_connected(style, height, width, seed):
    layout = Maze(style=style, rows=height, columns=width, seed=seed).layout
    assert find_reachable_cells(layout).shape == (height, width)
    assert find_reachable_cells(layout).all()


def test_generated_mazes_match_pinned_hash():
    floors = b"".join(
        Maze(style=style, rows=12, columns=20, seed=5).layout.floor.tobytes() for style in STYLES
    )
    assert hashlib.sha256(floors).hexdigest()[:12] == "599193a1679d"


@pytest.mark.parametrize(
    ("endpoints", "expected_message"),
    [
        ({"start": (3, 0)}, "outside the maze's 3 rows and 4 columns"),
        ({"goal": (0, -1)}, "outside"),
        ({"goal": (1, 0)}, "in a wall"),
        ({"start": (2, 0)}, "different cells"),
    ],
)
def test_invalid_start_or_goal_is_rejected(endpoints, expected_message):
    with pytest.raises(ValidationError, match=expected_message):
        Maze(text=U_SHAPED_MAZE, **endpoints)


def test_frame_contains_every_route():
    maze, result = run_maze(stop={"generations": 20})
    frame_data = json.loads(serialization.encode_json(maze.build_frame_data(result.state)))
    nodes, routes = [""], []
    for fork, steps in zip(frame_data["forks"], frame_data["steps"], strict=True):
        nodes += [nodes[fork] + steps[: count + 1] for count in range(len(steps))]
        routes.append(nodes[fork] + steps)
    paths = [
        maze.decode_solution(genes)["path"]
        for genes in (result.state.best.genes, *result.state.population.genomes)
    ]
    decoded_paths = [
        maze.decode_solution(read_genomes(maze, list(map(int, route)))[0])["path"] for route in routes
    ]
    assert decoded_paths[0] == paths[0]
    assert sorted(decoded_paths) == sorted(paths)


def test_frame_size_is_bounded_for_long_random_routes():
    maze, result = run_maze(
        problem={"kind": "maze", "style": "empty", "rows": 250, "columns": 250, "moves": 3000},
        stop={"generations": 0},
    )
    result.state.population.genomes[:] = np.random.default_rng(1).integers(0, 4, (500, 3000))
    assert len(serialization.encode_json(maze.build_frame_data(result.state))) < 70_000
