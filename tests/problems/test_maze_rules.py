"""Maze programs: sensing, scoring and generalisation to unseen mazes."""

import numpy as np
import pytest
from pydantic import ValidationError

from app.config import RunConfig
from app.core.random import create_rng
from app.engine.loop import SliceBudget, advance_run
from app.problems.maze_rules import MazeRules
from app.problems.maze_rules.programs import ARITIES, NODE, simulate_programs
from app.problems.maze_rules.trial import DEFAULT_TEST_SET, MazeTestSet
from app.representations.move_sequence import HEADINGS

WALL_FOLLOWER = ["wall_ahead", "left", "then", "step", "right"]
L_SHAPED_MAZE = "S..\n##.\n##G"
TRIAL_PATH = "/api/problems/maze_rules/trial"


def encode_program(problem, program):
    return problem.genome.parse_rows([program], "genomes")[0]


def interpret_program(program, layout, limit):
    """Return the (leaf, cell, heading) of each action, from a recursive reference interpreter."""
    (row, column), heading, log, visited_states = layout.start, 1, [], set()

    def is_blocked(side):
        down, right = HEADINGS[side % 4]
        return not layout.floor[2 * row + 1 + down, 2 * column + 1 + right]

    def execute_node(node, is_active):
        nonlocal row, column, heading
        name = program[node]
        if ARITIES[name]:
            wall = is_blocked(heading + {"wall_left": -1, "wall_right": 1}.get(name, 0))
            second = execute_node(node + 1, is_active and (name == "then" or wall))
            return execute_node(second, is_active and (name == "then" or not wall))
        if is_active and len(log) < limit and (row, column) not in layout.goals:
            if name == "step" and not is_blocked(heading):
                row, column = row + HEADINGS[heading][0], column + HEADINGS[heading][1]
            heading = (heading + {"left": -1, "right": 1}.get(name, 0)) % 4
            log.append([node, layout.to_cell_index((row, column)), heading])
        return node + 1

    while (row, column, heading) not in visited_states:
        visited_states.add((row, column, heading))
        execute_node(0, True)
    return log


@pytest.mark.parametrize(
    ("program", "value", "text", "leaves"),
    [
        (["wall_ahead", "right", "step"], 5.003, "5 actions", [2, 2, 1, 2, 2]),
        (["step"], 50 + 20.001, "2 cells short", [0, 0, 0]),  # It stops after a blocked step.
        (["left"], 50 + 40.001, "4 cells short", [0, 0, 0, 0]),
    ],
)
def test_program_execution_matches_reference(program, value, text, leaves):
    problem = MazeRules(text=L_SHAPED_MAZE, mazes=1)
    genes = encode_program(problem, program)
    assert problem.evaluate_population(genes[None]).values[0] == pytest.approx(value)
    assert problem.format_value(value) == text
    actions, _, logs = simulate_programs(genes[None], problem.displayed_maze_set, record_log=True)
    assert logs[0, 0, : actions[0, 0], NODE].tolist() == leaves


@pytest.mark.parametrize("limit", [9, 300])
def test_random_programs_match_reference_interpreter(limit):
    problem = MazeRules(rows=4, columns=5, mazes=2)
    trees, course = (
        problem.genome.sample_genomes(150, create_rng(1, 0)),
        problem.objective[1]._replace(max_actions=limit),
    )
    actions, remaining_distances, logs = simulate_programs(trees, course, record_log=True)
    for row, genes in enumerate(trees):
        for maze, layout in enumerate(problem.layouts):
            log = np.add(interpret_program(problem.genome.to_json(genes), layout, limit), [0, 20 * maze, 0])
            assert logs[row, maze, : actions[row, maze]].tolist() == log.tolist()
            assert remaining_distances[row, maze] == course.distances[[course.starts[maze], *log[:, 1]]].min()
    assert (remaining_distances == 0).any() or limit == 9


def test_wall_follower_solves_perfect_mazes():
    problem = MazeRules(style="winding")
    solution = problem.decode_solution(encode_program(problem, WALL_FOLLOWER))
    assert (solution["training_solved"], solution["unseen_solved"]) == (8, 20)
    assert (solution["path"][0], solution["path"][-1]) == ((3, 0), (3, 10))
    assert (np.abs(np.diff(solution["path"], axis=0)).sum(axis=1) == 1).all()


def test_unseen_and_training_mazes_are_distinct():
    layouts = [
        *MazeRules(style="winding", seed=0, mazes=50).layouts,
        *DEFAULT_TEST_SET.layouts,
        *MazeTestSet(seed=1).layouts,
    ]
    assert len({layout.floor.tobytes() for layout in layouts}) == 90


def test_multiple_training_mazes_improve_generalization():
    def count_unseen_solved(preset, seed):
        config = RunConfig.model_validate({"problem": {"kind": "maze_rules"}, "preset": preset, "seed": seed})
        return config.problem.decode_solution(advance_run(config, None, SliceBudget()).state.best.genes)[
            "unseen_solved"
        ]

    assert np.median([count_unseen_solved("rule", seed) for seed in range(5)]) >= 18
    assert np.median([count_unseen_solved("route", seed) for seed in range(5)]) <= 10


def test_unsolvable_and_oversized_mazes_are_rejected():
    unreachable_problem = MazeRules(text="S#G", mazes=1)
    assert "unreachable" in unreachable_problem.get_infeasibility_reason()
    assert (
        unreachable_problem.evaluate_population(encode_program(unreachable_problem, ["step"])[None]).values[0]
        > unreachable_problem.action_bound + 1
    )
    with pytest.raises(ValidationError, match="at most 10 at 100×100"):
        MazeRules(rows=100, columns=100, mazes=11)


def test_trial_endpoint_runs_and_validates_program(server):
    successful_trial = server.request_json(
        "POST", TRIAL_PATH, {"genome": WALL_FOLLOWER, "mazes": 30, "rows": 9, "columns": 9}
    )
    assert (successful_trial["mazes"], successful_trial["solved"]) == (30, 30)
    for maze_result in successful_trial["marches"]:
        displacement = np.array([HEADINGS[int(move)] for move in maze_result["route"]]).sum(axis=0)
        assert [(maze_result["maze"]["start"] + displacement).tolist()] == maze_result["maze"]["goals"]
    assert server.request_json("POST", TRIAL_PATH, {"genome": ["step"]})["solved"] == 0
    for body, expected_message in (
        ({"genome": ["then", "step"]}, "1 argument missing"),
        ({"genome": []}, "1 argument missing"),
        ({"genome": ["jump"]}, "must be one of step"),
        ({"genome": ["step"], "mazes": 1000, "rows": 40}, "at most 227"),
    ):
        response = server.client.post(TRIAL_PATH, json=body)
        assert (response.status_code, expected_message in response.text) == (422, True)


def test_imported_maze_file_runs(server):
    problem = server.client.post("/api/problems/maze_rules/import", content=L_SHAPED_MAZE).json()["problem"]
    run = server.wait_until_inactive(
        server.submit_run({"problem": problem | {"mazes": 1}, "seed": 1, "stop": {"generations": 2}})
    )
    children = server.get(f"/api/runs/{run['id']}/generations/2/explanation")["children"]
    assert {(child["phenotype"], child["text"].endswith("actions")) for child in children} == {
        ("arrives", True),
        ("lost", False),
    }
    assert run["best"]["solution"]["path"] == [[0, 0], [0, 1], [0, 2], [1, 2], [2, 2]]
