"""The cars problem: settings, presets, evaluation and frame data."""

import base64
from dataclasses import asdict
from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.behavior import BehaviorSpace, Descriptor
from app.core.component import define_setting
from app.core.genomes import Reals
from app.core.population import Population
from app.core.problem import Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.problems.cars.design import CAR_GENOME, RADIUS_RANGE, SPOKE_RANGE, decode_design
from app.problems.cars.simulation import (
    POSES_PER_SECOND,
    SUSPENSION_TRAVEL,
    Drive,
    simulate_drive,
)
from app.problems.cars.terrain import FIRST_X, generate_heights

MAX_DISPLAYED_CARS = 50
# A pose in a frame: x and y in centimetres and the angle in 1/65,536 turns, then for each wheel its suspension
# travel in centimetres and its angle in 1/256 turns. Angles wrap around.
_POSE_DTYPE = np.dtype("<i2, <i2, <i2, i1, i1, i1, i1")
_POSE_SCALES = np.array([100, 100, 2**15 / np.pi, *[100, 2**7 / np.pi] * 2])

_OPERATORS: Json = {
    "crossover": {"kind": "uniform"},
    "mutation": {"kind": "gaussian", "per_gene": 0.2, "range_share": 0.15},
}


class Cars(Problem):
    title = "Cars"
    help_text = "Bodies, wheels and springs evolve to drive as far as they can over rough ground."
    group = "Programs and players"
    rank = 1
    kind: Literal["cars"] = "cars"
    roughness: float = define_setting(
        1.0, "Roughness", "The size of the hills and bumps, which grow with distance.", ge=0, le=2, basic=True
    )
    seed: int = define_setting(
        1, "Course number", "Each number gives another course.", ge=0, lt=2**53, basic=True
    )

    presets = (
        Preset(
            "genetic",
            "Genetic algorithm",
            "Thirty cars race, and those that get furthest become the parents of the next thirty.",
            {"population": 30, "elites": 1, "selection": {"kind": "tournament", "size": 3}} | _OPERATORS,
            pace=1,
        ),
        Preset(
            "map_elites",
            "MAP-Elites",
            "The best car for every wheelbase and wheel size. Click a cell of the map to see it drive.",
            {"kind": "map_elites", "population": 30},
            stop={"generations": 200},
            pace=3,
        ),
    )
    is_featured = True
    keywords = "physics simulation, morphology, evolutionary design, quality diversity"
    gallery_preset = "genetic"
    poster_seconds = 6
    has_full_warmup = False

    @cached_property
    def genome(self) -> Reals:
        return CAR_GENOME

    @cached_property
    def objective(self) -> Objective:
        def compute_distances(genomes: Genomes, _data: int) -> Floats:
            return np.array([self._simulate_drive(genes).distance for genes in genomes])

        return compute_distances, 0

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Distance", "m")

    @cached_property
    def behavior_space(self) -> BehaviorSpace:
        descriptors = (
            Descriptor("wheelbase", "Wheelbase", 0, 2 * SPOKE_RANGE[1], 12, "m"),
            Descriptor("wheel_radius", "Mean wheel radius", *RADIUS_RANGE, 10, "m"),
        )
        return BehaviorSpace(descriptors, "Distance", "m", 0, _OPERATORS)

    def measure_behavior(self, population: Population) -> tuple[Floats, Floats]:
        designs = map(decode_design, population.genomes)
        return np.array(
            [(design.wheelbase, design.mean_wheel_radius) for design in designs]
        ), population.values

    def get_default_operators(self) -> Json:
        return _OPERATORS

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=60)

    def format_value(self, value: float) -> str:
        return f"{value:.1f} m"

    def decode_solution(self, genes: Genes) -> Json:
        design, drive = decode_design(genes), self._simulate_drive(genes)
        return asdict(design) | {
            "wheelbase": design.wheelbase,
            "outcome": drive.outcome,
            "seconds": (len(drive.poses) - 1) / POSES_PER_SECOND,
        }

    def build_scene_data(self) -> Json:
        return {
            "first_x": FIRST_X,
            "heights": generate_heights(self.seed, self.roughness),
            "poses_per_second": POSES_PER_SECOND,
            "suspension_travel": SUSPENSION_TRAVEL,
        }

    def build_frame_data(self, state: State) -> Json:
        genomes = state.population.genomes[self.sample_indices(state.population, MAX_DISPLAYED_CARS)]
        return {"cars": [self._serialize_car(genes) for genes in genomes]}

    def _serialize_car(self, genes: Genes) -> Json:
        drive = self._simulate_drive(genes)
        poses = np.rec.fromarrays(list((drive.poses * _POSE_SCALES).round().astype(np.int64).T), _POSE_DTYPE)
        return {
            "genes": np.floor(genes * 1000) / 1000,  # Rounding up could move a wheel to the next spoke.
            "distance": drive.distance,
            "stalled": drive.outcome == "stalled",
            "poses": base64.b64encode(poses.tobytes()).decode(),
        }

    def _simulate_drive(self, genes: Genes) -> Drive:
        return simulate_drive(genes.tobytes(), self.seed, self.roughness)
