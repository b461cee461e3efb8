"""The data of the regression view: curves for one input, and predicted against actual values for several."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.problem import Json
from app.problems.regression.dataset import Dataset
from app.problems.regression.fitted_tree import FittedTree
from app.problems.regression.points import evaluate_target
from app.representations.tree import Trees

MAX_DISPLAYED_CURVES = 24
_MAX_DISPLAYED_POINTS, _MAX_SCATTER_POINTS, _MAX_DISPLAYED_MEMBERS = 1000, 150, 16
_FINE_GRID_SIZE, _COARSE_GRID_SIZE = 240, 80


@dataclass(frozen=True)
class PictureBuilder:
    dataset: Dataset
    target: str | None  # The formula behind the points, if known.

    @cached_property
    def has_curves(self) -> bool:
        return len(self.dataset.names) == 1

    def build_scene_data(self) -> Json:
        dataset, indices = self.dataset, self._displayed_indices
        grid = self._build_grid(_FINE_GRID_SIZE)
        has_truth = self.has_curves and self.target is not None
        return {
            "inputs": list(dataset.names),
            "x": dataset.inputs[0, indices] if self.has_curves else [],
            "y": dataset.y[indices],
            "displayed_training_count": int(np.count_nonzero(indices < dataset.training_count)),
            "count": len(dataset.y),
            "training_count": dataset.training_count,
            "span": [grid[0, 0], grid[0, -1]],
            "truth": _to_float32(evaluate_target(str(self.target), grid)) if has_truth else None,
        }

    def describe_tree(self, tree: FittedTree) -> Json:
        """Return what the view shows of `tree`: the best, or a member of the front that the user picks."""
        spans, weights, data = tree.term_fit.spans, tree.term_fit.weights, tree.regression_data
        terms = np.flatnonzero(spans[:, 1]) if data.is_weighted else ()
        return tree.description | {
            "tree": tree.nodes,
            "terms": [{"node": spans[term, 0], "weight": weights[term]} for term in terms],
            "constant": weights[0] * (abs(weights[0]) > 100 * data.tolerance),
            "curve": _to_float32(tree.predict_values(self._displayed_inputs)),
        }

    def build_curves(self, trees: Sequence[FittedTree]) -> list[Genes]:
        grid = self._build_grid(_COARSE_GRID_SIZE)
        return [_to_float32(tree.predict_values(grid)) for tree in trees]

    def compute_input_usage(self, genome: Trees, trees: Genomes) -> list[float]:
        """Return the fraction of `trees` that hold each input."""
        return [float((trees == genome.names.index(name)).any(axis=1).mean()) for name in self.dataset.names]

    @cached_property
    def _displayed_indices(self) -> Indices:
        """Evenly spaced points. If many are held out, they take a third of the picture."""
        dataset, capacity = self.dataset, _MAX_DISPLAYED_POINTS if self.has_curves else _MAX_SCATTER_POINTS
        held_out = _space_indices(
            dataset.held_out_count, max(capacity // 3, capacity - dataset.training_count)
        )
        training = _space_indices(dataset.training_count, capacity - len(held_out))
        return np.concatenate((training, dataset.training_count + held_out))

    @cached_property
    def _displayed_inputs(self) -> Floats:
        if self.has_curves:
            return self._build_grid(_FINE_GRID_SIZE)
        return self.dataset.inputs.take(self._displayed_indices, axis=1)

    def _build_grid(self, count: int) -> Floats:
        """Return one row of `count` values that extend 1/12 beyond the first input, to show extrapolation."""
        low, high = self.dataset.inputs[0].min(), self.dataset.inputs[0].max()
        return np.linspace(low - (high - low) / 12, high + (high - low) / 12, count)[None]


def select_displayed_members(errors: Floats, recommended_index: int | None) -> list[int]:
    """Return, in order, `recommended_index` and those of the front's ends and largest relative drops in `errors`."""
    with np.errstate(all="ignore"):
        ratios = errors / np.roll(errors, 1)
    ratios[:1] = ratios[-1:] = ratios[recommended_index] = -1
    return sorted(np.argsort(ratios, kind="stable")[:_MAX_DISPLAYED_MEMBERS].tolist())


def _to_float32(values: Floats) -> Genes:
    """Clip `values` and convert them to float32, which halves the frame size."""
    return values.clip(-1e30, 1e30).astype(np.float32)


def _space_indices(length: int, count: int) -> Indices:
    return np.linspace(0, length - 1, min(length, count)).round().astype(np.int64)
