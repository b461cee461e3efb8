"""Robot kinematics, sensors, match rules and tournaments."""

import math

import numpy as np
import pytest
from pydantic import ValidationError

from app.config import RunConfig
from app.core.random import create_rng
from app.core.state import StepResult, build_next_state
from app.engine.loop import SliceBudget, advance_run
from app.problems.robots import Robots, layout
from app.problems.robots.arena import RADIUS, SENSOR_RANGE
from app.problems.robots.body import (
    COLUMN_COUNT,
    DEFENDER,
    DEPTH,
    FLAG,
    HEADING,
    HOME,
    INTRUDER,
    MAX_SPEED,
    RAY_COUNT,
    RIVAL,
    ROLE,
    SENSOR_COUNT,
)
from app.problems.robots.game import HALL_OF_FAME_SIZE, update_hall_of_fame
from app.problems.robots.layout import HEIGHT, WIDTH
from app.problems.robots.match import CAPTURE_RADIUS, OUTCOME, PROGRESS
from app.problems.robots.network import GENES_PER_NEURON
from tests.support.evaluation import evaluate_initial_population

OPEN_PROBLEM, MAZE_PROBLEM = Robots(walls=0), Robots()
EAST, SOUTH, WEST, NORTH = (quarter * math.pi / 2 for quarter in range(4))
IDLE_POSES = [(1.6, 1.6, NORTH), (3.6, 1.6, NORTH)]


def build_constant_controller(turn=0.0):
    """Build a network that ignores its sensors and drives at maximum speed."""
    weights = np.zeros((8, GENES_PER_NEURON))
    weights[0, SENSOR_COUNT - 1 :] = 1, 2, turn
    return weights.reshape(1, -1)


def simulate_match(team_poses, opponent_poses=IDLE_POSES, team=None):
    """Return the result and recording of a match without walls. Starts are in screen coordinates."""
    mirrored_poses = [(WIDTH - x, HEIGHT - y, heading - math.pi) for x, y, heading in opponent_poses]
    return OPEN_PROBLEM.game.record_match(
        build_constant_controller() if team is None else team,
        build_constant_controller(),
        np.array([[team_poses, mirrored_poses]], float),
    )


def get_initial_sensor_values(*arguments):
    return simulate_match(*arguments)[1][:, 0, COLUMN_COUNT : COLUMN_COUNT + SENSOR_COUNT]


@pytest.mark.parametrize("maze", range(6))
def test_maze_is_symmetric_and_connected(maze):
    arena = Robots(maze=maze).game.arena
    assert np.array_equal(arena.solid, arena.solid[::-1, ::-1])
    assert arena.solid.sum() > OPEN_PROBLEM.game.arena.solid.sum()
    assert np.array_equal(np.isinf(arena.flag_distances[0, ::5, ::5]), arena.solid)


def test_differential_drive_kinematics():
    starts = [(6, 8, EAST), (6, 14, SOUTH)]
    assert simulate_match(starts)[1][0, 10, :3] == pytest.approx([6 + 10 * MAX_SPEED, 8, EAST])
    # The wheels run at 1 and 0.75, at either end of a diameter.
    assert simulate_match(starts, team=build_constant_controller(turn=2))[1][0, 4, HEADING] == pytest.approx(
        4 * 0.25 * MAX_SPEED / (2 * RADIUS)
    )


def test_wall_collision_stops_or_slides_robot():
    recording = simulate_match([(8, 12, SOUTH), (10, 15, math.pi / 4)])[1]
    assert recording[0, -1, :2] == pytest.approx([8, HEIGHT - 1 - RADIUS])
    assert recording[1, 20, :2] == pytest.approx([10 + 20 * MAX_SPEED / math.sqrt(2), HEIGHT - 1 - RADIUS])


def test_no_robot_ever_enters_a_wall():
    rng, walls = create_rng(1, 0), np.array(layout.build_wall_rectangles(MAZE_PROBLEM.inner_walls))
    for trial in range(30):
        team, rival = MAZE_PROBLEM.genome.sample_genomes(2, rng)[:, None]
        positions = MAZE_PROBLEM.game.record_match(
            team, rival if trial % 3 else None, MAZE_PROBLEM.game.sample_starts(1, rng)
        )[1][..., None, :2]
        nearest = positions.clip(walls[:, :2], walls[:, :2] + walls[:, 2:])
        assert np.linalg.norm(positions - nearest, axis=-1).min() > RADIUS - 1e-9


def test_teammates_collide():
    recording = simulate_match([(6, 8, EAST), (10, 8, WEST)])[1]
    assert recording[:2, 40, 0] == pytest.approx([8 - RADIUS, 8 + RADIUS])


@pytest.mark.parametrize(("x", "tagged"), [(9, 2), (16, 0)])
def test_contact_respawns_intruder(x, tagged):
    recording = simulate_match([(x - 2, 9, EAST), (6, 15, SOUTH)], [(x + 2, 9, WEST), IDLE_POSES[0]])[1]
    assert recording[tagged, 5, 0] == pytest.approx(recording[tagged, 0, 0])
    assert abs(recording[2 - tagged, 5, 0] - recording[2 - tagged, 0, 0]) == pytest.approx(5 * MAX_SPEED)


def test_tagging_is_disabled_in_base():
    recording = simulate_match([(18, 5, EAST), (6, 15, SOUTH)], [(22, 5, WEST), IDLE_POSES[0]])[1]
    assert np.abs(np.diff(recording[..., 0])).max() <= MAX_SPEED + 1e-9
    assert recording[2, 20, 0] - recording[0, 20, 0] == pytest.approx(2 * RADIUS)


def test_match_ends_on_flag_capture_or_timeout():
    result, recording = simulate_match([(15.1, 2.5, EAST), (6, 15, SOUTH)])
    assert (result[OUTCOME], recording.shape[1] - 1) == (
        1,
        math.ceil((22.5 - CAPTURE_RADIUS - 15.1) / MAX_SPEED),
    )
    assert (
        simulate_match([(15.1, 2.5, EAST), (9, 8, SOUTH)], [(8, 14.5, WEST), IDLE_POSES[0]])[0][OUTCOME] == -1
    )
    result, recording = simulate_match([(6, 15.41, SOUTH), (8, 15.41, SOUTH)])
    assert (result[OUTCOME], result[PROGRESS], recording.shape[1] - 1) == (0, 0, OPEN_PROBLEM.game.max_steps)


def test_rays_measure_the_walls_from_left_to_right():
    # The top wall is 2 away on the left, and the right-hand wall 4 ahead.
    ranges = SENSOR_RANGE * (1 - get_initial_sensor_values([(20, 3, EAST), (12, 8.5, EAST)])[:2, :RAY_COUNT])
    slant = math.cos(math.pi / 6)
    assert ranges[0] == pytest.approx([2, 2 / slant, 4, 4, 4 / slant, SENSOR_RANGE, SENSOR_RANGE], abs=0.55)
    assert ranges[0, [0, 3]] == pytest.approx([2, 4], abs=0.15)
    assert ranges[1] == pytest.approx([SENSOR_RANGE] * RAY_COUNT)


def test_sensors_use_robot_coordinates():
    near, far = get_initial_sensor_values(
        [(2.5, 2.5, EAST), (20, 15, EAST)], [(2.5, 7, EAST), (12, 8, EAST)]
    )[:2]
    assert near[[FLAG, FLAG + 1, HOME, HOME + 1]] == pytest.approx([1, 0, 0, 1])
    assert near[[RIVAL, RIVAL + 1, DEPTH, ROLE]] == pytest.approx([0, 0.5, -0.8, -1])
    assert far[[RIVAL, RIVAL + 1, DEPTH, ROLE]] == pytest.approx([0, 0, 0.6, 1])


def test_sensors_and_outputs_are_symmetric_between_sides():
    rng = create_rng(2, 0)
    first_team, second_team = OPEN_PROBLEM.genome.sample_genomes(2, rng)[:, None]
    starts = OPEN_PROBLEM.game.sample_starts(6, rng)
    for start in starts[:, None]:
        left_activations = OPEN_PROBLEM.game.record_match(first_team, second_team, start)[1][
            :2, :10, COLUMN_COUNT:
        ]
        right_activations = OPEN_PROBLEM.game.record_match(second_team, first_team, start[:, ::-1].copy())[1][
            2:, :10, COLUMN_COUNT:
        ]
        assert left_activations == pytest.approx(right_activations, abs=1e-6)


@pytest.mark.parametrize("maze", range(3))
def test_scripted_opponent_beats_random_teams(maze):
    problem, rng = Robots(maze=maze), create_rng(3, 0)
    results = problem.game.play_matches(
        problem.genome.sample_genomes(20, rng), None, problem.game.sample_starts(2, rng)
    )
    assert (results[..., OUTCOME] < 0).mean() >= 0.85


def test_distance_score_only_breaks_ties():
    genomes = OPEN_PROBLEM.genome.sample_genomes(40, create_rng(4, 0))
    wins = evaluate_initial_population(Robots(walls=0, distance_score=False), genomes).values
    values = evaluate_initial_population(OPEN_PROBLEM, genomes).values
    assert 0 < np.count_nonzero(wins) < len(wins)
    assert np.array_equal(np.floor(values), wins)
    assert len(set(values[wins == 0])) > 1


def test_each_loss_costs_a_point_if_losses_count():
    genomes = OPEN_PROBLEM.genome.sample_genomes(40, create_rng(4, 0))
    gross, net = (
        evaluate_initial_population(Robots(walls=0, matches=32, counts_losses=counts_losses), genomes).values
        for counts_losses in (False, True)
    )
    losses = gross - net
    assert losses == pytest.approx(losses.round())
    assert losses.min() >= 0 < losses.max()
    assert (np.floor(gross) + losses.round() <= 32).all()


@pytest.mark.parametrize("maze", [1, 2, 3])
def test_steering_along_the_route_sense_covers_most_of_the_maze(maze):
    weights = np.zeros((8, GENES_PER_NEURON))
    weights[0, [FLAG + 1, SENSOR_COUNT + 1]] = 2  # Turn towards the flag.
    progress = {}
    for senses in ("compass", "tactical"):
        game = Robots(maze=maze, senses=senses, team=1).game
        results = game.play_matches(
            weights.reshape(1, -1),
            build_constant_controller(turn=2),
            game.sample_starts(10, create_rng(1, 0)),
        )
        progress[senses] = results[..., PROGRESS].mean()
    assert progress["tactical"] > max(0.8, progress["compass"])


def test_tactical_senses_tell_an_intruder_from_a_defender():
    game, controller = Robots(walls=0, team=1, senses="tactical").game, build_constant_controller()
    # Both are in team 0's half, 4 tiles apart and face to face. Team 1's start is rotated.
    start = np.array([[[(6, 9, EAST)], [(WIDTH - 10, HEIGHT - 9, EAST)]]], float)
    own, rival = game.record_match(controller, controller, start)[1][:, 0, COLUMN_COUNT:]
    assert own[INTRUDER : DEFENDER + 2] == pytest.approx([1, 0, 0, 0], abs=1e-6)
    assert rival[INTRUDER : DEFENDER + 2] == pytest.approx([0, 0, 1, 0], abs=1e-6)


def test_hall_of_fame_spans_the_whole_run():
    auxiliary_state, rng = {}, create_rng(5, 0)
    for generation in range(400):
        auxiliary_state = update_hall_of_fame(auxiliary_state, np.array([[generation]]), rng)
    assert len(auxiliary_state["hall"]) == HALL_OF_FAME_SIZE
    assert auxiliary_state["hall"].min() < 130 < 270 < auxiliary_state["hall"].max()


def test_single_team_population_has_frame_data():
    single_team = evaluate_initial_population(
        MAZE_PROBLEM, MAZE_PROBLEM.genome.sample_genomes(1, create_rng(7, 0))
    )
    frame_data = MAZE_PROBLEM.build_frame_data(
        build_next_state(None, StepResult(single_team, 1), MAZE_PROBLEM.sign)
    )
    assert [len(match["tracks"]) for match in frame_data["matches"].values()] == [4, 4, 4]


def test_veterans_cannot_exceed_matches():
    with pytest.raises(ValidationError, match=r"at most matches \(2\)"):
        Robots(matches=2, veterans=3)


def test_self_play_beats_initial_population():
    config = RunConfig.model_validate({"problem": {"kind": "robots"}, "seed": 1})
    first = advance_run(config, None, SliceBudget(1)).state
    best_genome, initial_genomes = (
        advance_run(config, first, SliceBudget(15)).state.best.genes[None],
        first.population.genomes,
    )
    starts = config.problem.game.sample_mirrored_starts(40, create_rng(6, 0))
    assert (
        config.problem.game.play_matches(initial_genomes, initial_genomes, starts)[..., OUTCOME] > 0
    ).mean() < 0.25
    assert (
        config.problem.game.play_matches(best_genome, initial_genomes, starts)[..., OUTCOME] > 0
    ).mean() > 0.6
