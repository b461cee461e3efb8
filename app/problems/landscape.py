"""Base class for problems over real variables, rendered as a curve, a heatmap or parallel coordinates."""

import base64
from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.problem import Json, Problem
from app.core.state import State
from app.jit.elementwise import Number

_CURVE_POINTS, _MAP_POINTS, _SLICE_POINTS = 1201, 161, 121
_MAX_DISPLAYED_POINTS, _MAX_DISPLAYED_LINES, _MAX_DISPLAYED_ROWS, _MAX_DISPLAYED_VARIABLES = 240, 48, 12, 30
_MAX_SHADE = 2**16 - 1

# benchmarks/real_defaults.py compares the candidates.
BEST_REAL_VALUED_SETTINGS: Json = {"kind": "differential_evolution"}
# Differential steps shrink as the population converges, so mutation uses large steps to escape local optima.
GENETIC_REAL_VALUED_SETTINGS: Json = {
    "population": 200,
    "selection": {"kind": "tournament", "size": 2},
    "crossover": {"kind": "differential", "rate": 1},
    "mutation": {"kind": "gaussian", "range_share": 0.3, "per_child": 0.2},
    "survival": {"kind": "mixing"},
}


class Landscape(Problem):
    """A problem whose objective is a function over a box-bounded real domain."""

    group = "Numbers"

    @property
    @abstractmethod
    def variables(self) -> Sequence[str]: ...

    @cached_property
    @abstractmethod
    def variable_bounds(self) -> Floats:
        """Lower bounds in row 0 and upper bounds in row 1, with one column per variable."""

    @abstractmethod
    def evaluate_vectorized(self, x: Number) -> Floats:
        """Evaluate many points with NumPy only. `x` has one row per variable."""

    def evaluate_points(self, points: Floats, generation: int) -> Floats:
        """Evaluate each row of `points` in the landscape of `generation`. This may run a kernel."""
        return self.evaluate_population(points).values

    def decode_points(self, genomes: Genomes) -> Floats:
        """Decode `genomes` to phenotypes, with one row of variables per genome."""
        return genomes

    def format_genotype(self, genes: Genes) -> list[str] | None:
        """Format `genes` as one string per variable, or return None for a real-valued encoding."""
        return None

    def decode_solution(self, genes: Genes) -> Json:
        return {"x": self.decode_points(genes[None])[0].tolist()}

    def describe_phenotype(self, genes: Genes) -> str:
        if self.format_genotype(genes) is None:
            return ""
        point = zip(self.variables[:_MAX_DISPLAYED_VARIABLES], self.decode_solution(genes)["x"], strict=False)
        return ", ".join(f"{name} = {x:.4g}" for name, x in point)

    def build_scene_data(self) -> Json:
        scene: Json = {
            "dimensions": len(self.variables),
            "variables": self.variables[:_MAX_DISPLAYED_VARIABLES],
            "bounds": self._compute_axis_bounds().T.tolist(),
        }
        return scene | self.build_surface_data(self.evaluate_vectorized, _MAP_POINTS)

    def build_surface_data(self, evaluate: Callable[[Floats], Floats], map_points: int) -> Json:
        """Return the `curve` of one variable, or the `map` of two with `map_points` on each side.

        `evaluate` takes one row per variable.
        """
        with np.errstate(all="ignore"):
            if len(self.variables) == 1:
                return {"curve": evaluate(self._sample_axes(_CURVE_POINTS)).tolist()}
            if len(self.variables) == 2:
                grid = np.array(np.meshgrid(*self._sample_axes(map_points))).reshape(2, -1)
                return {"map": _encode_heatmap(evaluate(grid).reshape(map_points, -1), self.sign)}
        return {}

    def build_frame_data(self, state: State) -> Json:
        population, is_high_dimensional = state.population, len(self.variables) > 2
        shown_indices = self.sample_indices(
            population, _MAX_DISPLAYED_LINES if is_high_dimensional else _MAX_DISPLAYED_POINTS
        )
        best = self.decode_points(state.best.genes[None])[0]
        table_indices = self.sample_indices(population, 0 if is_high_dimensional else _MAX_DISPLAYED_ROWS)
        low, high = self._compute_axis_bounds()
        normalized_points = (
            self.decode_points(population.genomes[shown_indices])[:, :_MAX_DISPLAYED_VARIABLES] - low
        ) / (high - low)
        return {
            "places": normalized_points.round(4),  # Each variable from 0 to 1 within its bounds.
            "values": population.values[shown_indices],
            "best": best[:_MAX_DISPLAYED_VARIABLES],
            "rows": [
                self._build_table_row(population.genomes[row], population.values[row])
                for row in table_indices
            ],
            "slices": _encode_heatmap(self._compute_slices(best, state.generation), self.sign)
            if is_high_dimensional
            else None,
        }

    def _compute_axis_bounds(self) -> Floats:
        """Return the bounds of each displayed variable. Equal bounds are widened, since an axis needs a length."""
        low, high = self.variable_bounds[:, :_MAX_DISPLAYED_VARIABLES]
        margin = np.where(low == high, np.maximum(1, np.abs(low) / 10), 0)
        return np.array([low - margin, high + margin])

    def _sample_axes(self, count: int) -> Floats:
        """Return `count` evenly spaced values for each displayed variable."""
        low, high = self._compute_axis_bounds()
        return np.linspace(low, high, count, axis=1, dtype=np.float64)

    def _build_table_row(self, genes: Genes, value: float) -> Json:
        return {"genes": self.format_genotype(genes), "value": float(value)} | self.decode_solution(genes)

    def _compute_slices(self, base_point: Floats, generation: int) -> Floats:
        """Evaluate along each variable's range, with the other variables fixed at `base_point`."""
        points = np.tile(base_point, (_SLICE_POINTS, 1))
        slices = []
        for variable, axis_values in enumerate(self._sample_axes(_SLICE_POINTS)):
            points[:, variable] = axis_values
            slices.append(self.evaluate_points(points, generation))
            points[:, variable] = base_point[variable]
        return np.array(slices)


def _encode_heatmap(values: Floats, sign: float) -> Json:
    """Encode `values` as 16-bit shades: 0 for undefined, 1 for the worst and `_MAX_SHADE` for the best.

    A shade is the mean of the normalised value and its rank, so that both narrow peaks and shallow valleys
    are visible. `key` holds the values of evenly spaced shades.
    """
    is_finite = np.isfinite(values)
    shades, legend_values = np.zeros(values.shape, "<u2"), []
    if is_finite.any():
        scale = np.abs(values[is_finite]).max() or 1.0  # Differences of huge values could overflow.
        scores = sign * values[is_finite] / scale
        knots = np.unique(np.sort(scores)[np.linspace(0, len(scores) - 1, 33).astype(int)])
        levels = (np.linspace(0, 1, len(knots)) + (knots - knots[0]) / (np.ptp(knots) or 1)) / 2
        shades[is_finite] = 1 + np.interp(scores, knots, levels) * (_MAX_SHADE - 1)
        legend_values = (sign * scale * np.interp(np.linspace(0, 1, 5), levels, knots)).tolist()
    return {
        "columns": values.shape[1],
        "shades": base64.b64encode(shades.tobytes()).decode(),
        "key": legend_values,
    }
