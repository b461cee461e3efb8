"""The cars problem: its physics, its replay and its frames."""

import base64
import subprocess
import sys

import numpy as np
import pytest

from app.config import RunConfig
from app.core.random import create_rng
from app.engine import serialization
from app.engine.loop import compute_next_state
from app.problems.cars import Cars
from app.problems.cars.design import CAR_GENOME, decode_design
from app.problems.cars.problem import MAX_DISPLAYED_CARS
from app.problems.cars.simulation import DRIVE_SECONDS, POSES_PER_SECOND, simulate_drive
from app.problems.cars.terrain import FIRST_X, LAST_X, generate_heights

RANDOM_GENOMES = CAR_GENOME.sample_genomes(24, create_rng(1, 0))


def build_car(spokes=(5, 7), radius=0.4, motor_speed=8.0):
    return np.array([0.3] * 5 + [0.9, 0.3, 0.9, spokes[0], radius, spokes[1], radius, 3.0, motor_speed])


def drive_car(genes, roughness=1.0):
    return simulate_drive.__wrapped__(genes.tobytes(), 1, roughness)


def test_car_on_flat_ground_rolls_at_its_rim_speed():
    drive = drive_car(build_car(), roughness=0.0)
    assert (drive.outcome, len(drive.poses)) == ("timeout", DRIVE_SECONDS * POSES_PER_SECOND + 1)
    assert drive.poses[-1, 0] - drive.poses[-1 - POSES_PER_SECOND, 0] == pytest.approx(8 * 0.4, rel=0.01)
    assert drive.distance == drive.poses[-1, 0]


def test_car_with_wheels_on_its_roof_is_stopped_early():
    drive = drive_car(build_car(spokes=(2, 2), radius=0.1))
    assert drive.outcome == "stalled"
    assert drive.distance < 0.2
    assert len(drive.poses) < 2 * POSES_PER_SECOND


def test_drive_does_not_depend_on_earlier_drives():
    forwards = [drive_car(genes).poses.tobytes() for genes in RANDOM_GENOMES]
    assert [drive_car(genes).poses.tobytes() for genes in RANDOM_GENOMES[::-1]] == forwards[::-1]


@pytest.mark.parametrize("roughness", [0.0, 2.0])
def test_cars_stay_above_the_ground(roughness):
    extremes = np.where(CAR_GENOME.bounds.mean(axis=0) > RANDOM_GENOMES[:8], *CAR_GENOME.bounds)
    heights = generate_heights(1, roughness)
    for genes in (*extremes, *CAR_GENOME.bounds, *RANDOM_GENOMES[:8]):
        x, y = drive_car(genes, roughness).poses[:, :2].T
        assert FIRST_X < x.min() <= x.max() < LAST_X
        assert (y > np.interp(x, np.arange(FIRST_X, LAST_X + 1), heights)).all()


def test_every_spoke_can_carry_a_wheel():
    assert [decode_design(genes).wheels[0].spoke for genes in CAR_GENOME.bounds] == [0, 7]
    assert decode_design(build_car()).wheelbase == pytest.approx(0.9 * 2**0.5)


def test_frame_is_bounded_and_holds_the_evaluated_drives():
    genomes = [build_car().tolist()] * 200  # Each drives for the whole time.
    algorithm = {"population": 200, "first_population": {"kind": "given", "genomes": genomes}}
    config = RunConfig.model_validate({"problem": {"kind": "cars", "roughness": 0}, "algorithm": algorithm})
    state = compute_next_state(config, config.get_phase(0), None)
    frame = serialization.serialize_frame(config.problem, state, 0.0)
    assert len(serialization.encode_json(frame)) < 150_000
    cars = frame["picture"]["cars"]
    assert len(cars) == MAX_DISPLAYED_CARS
    centimetres = np.frombuffer(base64.b64decode(cars[0]["poses"]), "<i2")[::5]
    assert centimetres.max() == round(100 * state.best.value)


def test_course_number_changes_the_course():
    assert len({Cars(seed=seed).build_scene_data()["heights"] for seed in (1, 1, 2)}) == 2


def test_scene_does_not_import_pymunk():
    script = "import sys; from app.problems.cars import Cars; Cars().build_scene_data(); print('pymunk' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
