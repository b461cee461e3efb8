"""Functions with several known peaks, on which the aim is to hold all of them at once."""

import math
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from app.core.arrays import BoolArray, Floats, Genomes
from app.core.component import define_setting
from app.core.entropy import create_entropy_metric
from app.core.genomes import Reals
from app.core.metrics import Metric
from app.core.population import Population
from app.core.problem import Goal, Json, Measure, Objective, Preset
from app.core.state import State
from app.core.stop import StopCriteria
from app.formula.compiler import Formula, compile_formula
from app.formula.program import compute_stack_depth, evaluate_program, run_program
from app.jit.decorators import kernel
from app.jit.elementwise import Number
from app.problems.landscape import Landscape


class PeakFunction(NamedTuple):
    expression: str
    bounds: tuple[float, float]
    peaks: list[tuple[float, ...]]  # Every local maximum in the interior of the bounds.


def _locate_decreasing_peak(index: int) -> float:
    """Return the zero of the logarithmic derivative of `decreasing_maxima` in its arch `index`, by iteration."""
    x = 0.1
    for _ in range(8):
        x = (index + math.atan2(30 * math.pi, 4 * math.log(2) * (x - 0.1) / 0.64) / math.pi) / 5
    return x


_VINCENT_COORDINATES = [math.exp((math.pi / 2 + 2 * math.pi * period) / 10) for period in range(-2, 4)]
FUNCTIONS = {
    "equal_maxima": PeakFunction("sin(5πx)^6", (0, 1), [(0.1,), (0.3,), (0.5,), (0.7,), (0.9,)]),
    "decreasing_maxima": PeakFunction(
        "2^(-2((x - 0.1)/0.8)²) sin(5πx)^6", (0, 1), [(_locate_decreasing_peak(index),) for index in range(5)]
    ),
    "himmelblau": PeakFunction(
        "200 - (x² + y - 11)² - (x + y² - 7)²",
        (-6, 6),
        [(3, 2), (-2.80511809, 3.13131252), (-3.77931025, -3.28318599), (3.58442834, -1.84812653)],
    ),
    "vincent": PeakFunction(
        "(sin(10 ln(x)) + sin(10 ln(y)))/2", (0.25, 10), list(product(_VINCENT_COORDINATES, repeat=2))
    ),
}

_SMALL_STEPS: Json = {"kind": "gaussian", "range_share": 0.005, "per_gene": 0.5}
_WHEEL_SETTINGS: Json = {
    "selection": {"kind": "roulette", "sampling": "universal"},
    "crossover": {"kind": "none"},
    "mutation": _SMALL_STEPS,
}
_CROWDING_SETTINGS: Json = {
    "selection": {"kind": "random_pairs"},
    "crossover": {"kind": "sbx"},
    "mutation": {"kind": "polynomial", "eta": 50},
    "survival": {"kind": "crowding"},
}


class Multimodal(Landscape):
    title = "Many peaks"
    help_text = "Find every peak of a multimodal function, and keep them all in one population."
    rank = 30
    kind: Literal["multimodal"] = "multimodal"
    name: Literal["equal_maxima", "decreasing_maxima", "himmelblau", "vincent"] = define_setting(
        "equal_maxima",
        "Function",
        "Each is maximised, and its peaks are known.",
        basic=True,
        labels={
            "equal_maxima": "Equal maxima: 5 peaks",
            "decreasing_maxima": "Decreasing maxima: 5 peaks",
            "himmelblau": "Himmelblau: 4 peaks",
            "vincent": "Vincent: 36 peaks",
        },
    )
    accuracy: float = define_setting(
        0.01,
        "Accuracy",
        "An individual finds the peak nearest to it if its value is within this of the peak's.",
        gt=0,
        le=0.1,
    )

    presets = (
        Preset(
            "crowding",
            "Deterministic crowding",
            "A child can replace only the parent that it resembles, so every peak keeps its own climbers.",
            _CROWDING_SETTINGS,
            pace=3,
        ),
        Preset(
            "sharing",
            "Fitness sharing",
            "Neighbours divide their fitness, so each peak holds a crowd in proportion to its height.",
            _WHEEL_SETTINGS | {"fitness_sharing": {"radius": 0.1}},
            problem={"name": "decreasing_maxima"},
            pace=3,
        ),
        Preset(
            "niche_elites",
            "Sharing with elites",
            "Sharing scatters each crowd around its peak. An elite in every niche keeps the summit.",
            _WHEEL_SETTINGS | {"fitness_sharing": {"radius": 0.1}, "elites": 10},
            problem={"name": "himmelblau"},
            pace=3,
        ),
        Preset(
            "probabilistic",
            "Probabilistic crowding",
            "A worse child sometimes wins, so the population keeps moving, and higher peaks hold more of it.",
            {
                "population": 200,
                "selection": {"kind": "random_pairs"},
                "crossover": {"kind": "none"},
                "mutation": {"kind": "reset", "per_gene": 0.5},
                "survival": {"kind": "crowding", "rule": "probabilistic"},
            },
            problem={"name": "decreasing_maxima"},
            pace=3,
        ),
        Preset(
            "cellular",
            "Cellular GA",
            "Individuals mate with their neighbours on a grid, where each peak holds a region.",
            {"kind": "cellular", "crossover": {"kind": "sbx"}, "mutation": {"kind": "polynomial", "eta": 50}},
            problem={"name": "himmelblau"},
            pace=3,
        ),
        Preset(
            "uneven",
            "Thirty-six peaks",
            "Vincent's peaks are equally high, but the narrow ones are hard to find.",
            _CROWDING_SETTINGS | {"population": 1000},
            problem={"name": "vincent"},
            pace=5,
        ),
        Preset(
            "drift",
            "No niches",
            "A plain genetic algorithm finds every peak, and then loses all but one.",
            _WHEEL_SETTINGS | {"selection": {"kind": "tournament", "size": 2}},
            pace=3,
        ),
    )
    keywords = "niching, niches, speciation, multimodal optimisation, diversity, premature convergence"
    gallery_preset = "crowding"

    @cached_property
    def formula(self) -> Formula:
        return compile_formula(FUNCTIONS[self.name].expression)

    @property
    def variables(self) -> list[str]:
        return self.formula.variables

    @cached_property
    def variable_bounds(self) -> Floats:
        return np.array(FUNCTIONS[self.name].bounds, np.float64)[:, None].repeat(len(self.variables), axis=1)

    @cached_property
    def genome(self) -> Reals:
        return Reals(len(self.variables), self.variable_bounds)

    @cached_property
    def objective(self) -> Objective:
        return evaluate_program, tuple(self.formula.program)

    def evaluate_vectorized(self, x: Number) -> Floats:
        codes, operands = self.formula.program
        return np.asarray(run_program(codes, operands, x, np.empty((compute_stack_depth(codes), x.shape[1]))))

    @cached_property
    def peaks(self) -> Floats:
        return np.array(FUNCTIONS[self.name].peaks, np.float64)

    @cached_property
    def peak_values(self) -> Floats:
        return self.evaluate_population(self.peaks).values

    def find_peaks(self, population: Population) -> BoolArray:
        """Return whether each of `peaks` is the nearest to a member of `population` within `accuracy` of its value."""
        return _find_peaks(population.genomes, population.values, self.peaks, self.peak_values, self.accuracy)

    def get_metrics(self) -> tuple[Metric, ...]:
        peaks_found = Metric("peaks_found", "Peaks found", self._count_peaks)
        return peaks_found, self.get_trial_metric(), create_entropy_metric(self.genome)

    def get_trial_metric(self) -> Metric:
        """Nearly every run reaches the best value, so experiments compare the peaks that are missing."""
        return Metric(
            "peaks_missing", "Peaks missing", lambda state: len(self.peaks) - self._count_peaks(state)
        )

    def _count_peaks(self, state: State) -> int:
        return int(np.count_nonzero(self.find_peaks(state.population)))

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Objective value")

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=150)

    def build_scene_data(self) -> Json:
        caption = f"{self.name.replace('_', ' ').capitalize()}: {FUNCTIONS[self.name].expression}"
        return super().build_scene_data() | {"caption": caption, "peaks": self.peaks.tolist()}

    def build_frame_data(self, state: State) -> Json:
        return super().build_frame_data(state) | {"found": self.find_peaks(state.population)}


@kernel
def _find_peaks(
    points: Genomes, values: Floats, peaks: Floats, peak_values: Floats, accuracy: float
) -> BoolArray:
    is_found = np.zeros(len(peaks), np.bool_)
    for row in range(len(points)):
        nearest, min_distance = 0, math.inf
        for peak in range(len(peaks)):
            squared_distance = 0.0
            for variable in range(points.shape[1]):
                squared_distance += (points[row, variable] - peaks[peak, variable]) ** 2
            if squared_distance < min_distance:
                nearest, min_distance = peak, squared_distance
        is_found[nearest] |= abs(values[row] - peak_values[nearest]) <= accuracy
    return is_found
