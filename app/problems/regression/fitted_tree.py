"""A tree with its weights: its predictions, errors and formulas, each computed on first use."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from app.core.arrays import Floats, Genes
from app.core.problem import Json
from app.problems.regression.dataset import Dataset
from app.problems.regression.fitting import RegressionData, fit_tree, predict_values
from app.problems.regression.formatting import TreeFormatter, compute_rms_distance, evaluate_source
from app.problems.regression.notation import to_latex, to_plain_text
from app.representations.tree import Trees

_MAX_CACHED_TREES = 128


@dataclass
class FittedTree:
    genes: Genes
    nodes: list[Any]  # `genes` in their JSON form.
    dataset: Dataset
    regression_data: RegressionData

    def __post_init__(self) -> None:
        self.term_fit, self.error = fit_tree(self.genes, self.regression_data)

    def predict_values(self, inputs: Floats) -> Floats:
        """Return the prediction for each column of the contiguous array `inputs`."""
        return predict_values(self.genes, self.term_fit, self.regression_data.machine, inputs)

    @cached_property
    def held_out_error(self) -> float:
        """The RMSE on the held-out points. NaN if there are none, or if a prediction is undefined."""
        dataset, start = self.dataset, self.dataset.training_count
        if not dataset.held_out_count:
            return math.nan
        error = compute_rms_distance(self.predict_values(dataset.inputs)[start:], dataset.y[start:])
        return 0.0 if error <= self.regression_data.tolerance else error if error < math.inf else math.nan

    @cached_property
    def expression(self) -> str:
        """Python source that gives the tree's predictions at all points, held-out ones included."""
        source = self._training_formatter.format_expression()
        if not self.dataset.held_out_count:
            return source
        # Simplifying for all points is slow, and is needed only if a held-out one requires a guard.
        formatter = self._create_formatter(self.dataset.inputs, self.dataset.y)
        is_valid = formatter.is_equivalent(evaluate_source(source, formatter.inputs))
        return source if is_valid else formatter.format_expression()

    @cached_property
    def formula(self) -> str:
        return to_plain_text(self._rounded_source)

    @cached_property
    def description(self) -> Json:
        """The tree as `best.solution` gives it."""
        used_names = set(re.split(r"[-+*/(), ]", self.expression))
        return {
            "expression": self.expression,
            "formula": self.formula,
            "latex": to_latex(self._rounded_source),
            "nodes": len(self.nodes),
            "inputs": {key: name for key, name in self.dataset.names.items() if key in used_names},
            "error": self.error,
            "held_out_error": self.held_out_error if self.dataset.held_out_count else None,
        }

    @cached_property
    def _rounded_source(self) -> str:
        formatter = self._training_formatter
        return formatter.round_numbers(formatter.format_expression(emit_guards=False))

    @cached_property
    def _training_formatter(self) -> TreeFormatter:
        return self._create_formatter(self.regression_data.inputs, self.regression_data.y)

    def _create_formatter(self, inputs: Floats, y: Floats) -> TreeFormatter:
        columns = dict(zip(self.dataset.names, inputs, strict=True))
        predictions = self.predict_values(inputs)
        return TreeFormatter(
            self.nodes, self.term_fit, columns, y, predictions, self.regression_data.tolerance
        )


@dataclass
class FittedTreeCache:
    """Keeps the most recently used trees, since the best and the front change in few generations."""

    genome: Trees
    dataset: Dataset
    regression_data: RegressionData
    _trees: dict[bytes, FittedTree] = field(default_factory=dict)

    def fit_tree(self, genes: Genes) -> FittedTree:
        key = genes.tobytes()
        if key not in self._trees:
            nodes = self.genome.to_json(genes)
            self._trees[key] = FittedTree(genes.copy(), nodes, self.dataset, self.regression_data)
        tree = self._trees[key] = self._trees.pop(key)
        if len(self._trees) > _MAX_CACHED_TREES:
            del self._trees[next(iter(self._trees))]
        return tree
