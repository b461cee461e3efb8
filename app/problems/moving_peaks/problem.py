"""The moving peaks problem: a landscape that changes during a run, and can be measured with noise."""

import math
from functools import cached_property, partial
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genomes
from app.core.component import define_setting
from app.core.genomes import Reals
from app.core.metrics import Metric
from app.core.population import Population
from app.core.problem import EvaluationContext, Goal, Json, Measure, Objective
from app.core.random import draw_normals
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.elementwise import Number
from app.problems.landscape import Landscape
from app.problems.moving_peaks.errors import CURRENT_ERROR, OFFLINE_ERROR, record_errors
from app.problems.moving_peaks.peaks import (
    HEIGHT,
    MAX_COORDINATE,
    POSITION,
    PeakSequence,
    Severity,
    create_peaks,
    evaluate_genomes,
    evaluate_peaks,
)
from app.problems.moving_peaks.presets import PRESETS

_FRAME_MAP_POINTS = 81  # Coarser than a scene's map, since every frame holds one.


class MovingPeaks(Landscape):
    title = "Moving peaks"
    help_text = "Stay on the highest peak while the peaks move, rise and fall."
    rank = 25
    relative = dynamic = True
    baseline_description = "the height before the first change, without noise"
    kind: Literal["moving_peaks"] = "moving_peaks"
    dimensions: int = define_setting(
        2, "Dimensions", "How many variables a point has.", ge=1, le=100, basic=True
    )
    peaks: int = define_setting(10, "Peaks", "How many cones the landscape has.", ge=1, le=200, basic=True)
    period: int | None = define_setting(
        20,
        "Change period",
        "The time between changes. Left empty, the landscape never changes.",
        ge=1,
        le=10**9,
        unit="generations",
        basic=True,
    )
    shift: float = define_setting(
        5.0,
        "Shift length",
        "How far each peak moves in a change. Each variable ranges from 0 to 100.",
        ge=0,
        le=100,
        basic=True,
    )
    correlation: float = define_setting(
        0.0,
        "Correlation λ",
        "At 0 a peak moves in a random direction, and at 1 in a straight line.",
        ge=0,
        le=1,
    )
    height_severity: float = define_setting(
        7.0,
        "Height severity",
        "The standard deviation of a change in height, which is 30 to 70.",
        ge=0,
        le=100,
    )
    width_severity: float = define_setting(
        1.0, "Width severity", "The standard deviation of a change in slope, which is 1 to 12.", ge=0, le=100
    )
    noise: float = define_setting(
        0.0,
        "Noise σ",
        "The standard deviation of a measurement's error. Selection sees only measurements.",
        ge=0,
        le=10**6,
        basic=True,
    )
    samples: int = define_setting(
        1,
        "Samples",
        "An individual's fitness is the mean of this many measurements, each counted as an evaluation.",
        ge=1,
        le=10_000,
    )
    seed: int = define_setting(
        1, "Landscape seed", "Another seed gives other peaks and other changes.", ge=0, lt=2**53
    )

    presets = PRESETS
    keywords = "dynamic optimisation, changing environment, noise, offline error, PSO"
    gallery_preset = "immigrants"

    @cached_property
    def variables(self) -> list[str]:
        return [f"x{index + 1}" for index in range(self.dimensions)]

    @cached_property
    def variable_bounds(self) -> Floats:
        return np.full((2, self.dimensions), [[0.0], [MAX_COORDINATE]])

    @cached_property
    def genome(self) -> Reals:
        return Reals(self.dimensions, self.variable_bounds)

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Objective value")

    @cached_property
    def objective(self) -> Objective:
        return evaluate_genomes, self.get_peaks(0)

    def count_changes(self, generation: int) -> int:
        """Return how often the landscape has changed when `generation` is evaluated."""
        return generation // self.period if self.period else 0

    def get_peaks(self, generation: int) -> Floats:
        return self._peak_sequence.get_peaks(self.count_changes(generation))

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        if context is None:
            return super().evaluate_population(genomes)
        if self.period and context.generation % self.period == 0:
            context.reevaluate_parents(partial(self._measure_genomes, context=context))
        return self._measure_genomes(genomes, context)

    def evaluate_vectorized(self, x: Number) -> Floats:
        return np.asarray(evaluate_peaks(x, self.get_peaks(0)))

    def evaluate_points(self, points: Floats, generation: int) -> Floats:
        return evaluate_genomes(points, self.get_peaks(generation))

    def get_metrics(self) -> tuple[Metric, ...]:
        optimum = Metric("optimum", "Global optimum", lambda state: self._get_optimum(state.generation))
        return OFFLINE_ERROR, CURRENT_ERROR, optimum

    def get_trial_metric(self) -> Metric:
        return OFFLINE_ERROR

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=500)

    def build_scene_data(self) -> Json:
        return super().build_scene_data() | self._describe_peaks(0)

    def build_frame_data(self, state: State) -> Json:
        generation = state.generation
        surface = self.build_surface_data(
            lambda x: self.evaluate_points(np.ascontiguousarray(x.T), generation), _FRAME_MAP_POINTS
        )
        return super().build_frame_data(state) | surface | self._describe_peaks(generation)

    def _measure_genomes(self, genomes: Genomes, context: EvaluationContext) -> Population:
        """Return `genomes` with their true values, and their measurements as fitness. Record the errors."""
        generation = context.generation
        values = fitness = self.evaluate_points(genomes, generation)
        if self.noise:  # The mean of `samples` normal errors is one normal error with a smaller deviation.
            fitness = values + self.noise / math.sqrt(self.samples) * draw_normals(context.rng, len(values))
        population = Population(genomes, values, fitness)
        context.extra_evaluations += (self.samples - 1) * len(values)
        context.auxiliary_state = record_errors(
            context.auxiliary_state, population, self._get_optimum(generation), self.count_changes(generation)
        )
        return population

    def _get_optimum(self, generation: int) -> float:
        optimum: float = max(self.get_peaks(generation)[:, HEIGHT].tolist())  # Faster than NumPy on so few.
        return optimum

    def _describe_peaks(self, generation: int) -> Json:
        peaks, change_count = self.get_peaks(generation), self.count_changes(generation)
        caption = "A fixed landscape"
        if self.period:
            caption = (
                f"Landscape {change_count + 1:,}, to generation {(change_count + 1) * self.period - 1:,}"
            )
        return {
            "caption": caption + (f", with noise σ = {self.noise:g}" if self.noise else ""),
            "changes": change_count,
            "heights": peaks[:, HEIGHT].tolist(),
            "summits": (peaks[:, POSITION : POSITION + min(self.dimensions, 2)] / MAX_COORDINATE).tolist(),
        }

    @cached_property
    def _peak_sequence(self) -> PeakSequence:
        severity = Severity(self.shift, self.correlation, self.height_severity, self.width_severity)
        return PeakSequence(self.seed, severity, {0: create_peaks(self.seed, self.peaks, self.dimensions)})
