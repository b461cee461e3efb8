"""The symbolic regression problem: evaluation, and what a run reports."""

from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.metrics import Metric
from app.core.population import Population, argsort_by_score
from app.core.problem import EvaluationContext, Goal, Json, Measure, Objective, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.formats.protocols import FileImporter
from app.formats.table_import import TABLE_OPTIONS, import_table
from app.formats.text import ImportResult
from app.problems.regression.file_import import read_points
from app.problems.regression.fitted_tree import FittedTreeCache
from app.problems.regression.fitting import compute_errors
from app.problems.regression.front import count_tree_nodes, get_front, update_front
from app.problems.regression.pictures import MAX_DISPLAYED_CURVES, PictureBuilder, select_displayed_members
from app.problems.regression.presets import PRESETS
from app.problems.regression.settings import RegressionSettings
from app.problems.regression.size_classes import rank_within_classes
from app.problems.regression.tuning import tune_constants


class Regression(RegressionSettings, Problem, FileImporter):
    title = "Symbolic regression"
    help_text = "Genetic programming: breed formulas, as trees, until one passes through the points."
    group = "Programs and players"
    rank = 1
    kind: Literal["regression"] = "regression"

    presets = PRESETS
    is_featured = True
    keywords = "GP, expression trees, curve fitting, machine learning, parsimony"
    gallery_preset = "wave"
    poster_seconds = 3
    keeps_front = True
    formula_field = "target"
    imports = "Tables of inputs and y as CSV, text, JSON or Excel"
    import_options = ("x", "y", *TABLE_OPTIONS)

    @cached_property
    def objective(self) -> Objective:
        return compute_errors, self.regression_data

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        population = super().evaluate_population(genomes)
        if context:
            context.auxiliary_state = update_front(context.auxiliary_state, genomes, population.values)
        return population

    def assign_fitness(
        self, parents: Population, offspring: Population, context: EvaluationContext
    ) -> tuple[Population, Population]:
        if not (self.parsimony or self.size_classes):
            return parents, offspring
        sizes = count_tree_nodes(offspring.genomes)
        fitness = self._penalize_size(offspring.values, sizes)
        if self.size_classes:
            fitness = rank_within_classes(fitness, (sizes - 1) * self.size_classes // self.nodes)
        return parents, offspring.with_fitness(fitness)

    def tune_constants(
        self, trees: Genomes, rows: Indices, offsets: Floats, max_steps: int, sample_size: int
    ) -> int:
        return tune_constants(trees, rows, offsets, max_steps, sample_size, self.regression_data)

    def get_default_operators(self) -> Json:
        is_tuned = self.constants and (self.has_own_points or self.precision == "floating")
        return {"local_search": {"kind": "levenberg_marquardt"}} if is_tuned else {}

    @property
    def direction(self) -> Goal:
        return "min"

    @property
    def measure(self) -> Measure:
        return Measure("Training error" if self.dataset.held_out_count else "Error", "RMS")

    def format_value(self, value: float) -> str:
        return f"{value:,.4g} RMS"

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=0, stall=500, seconds=8)

    def get_metrics(self) -> tuple[Metric, ...]:
        metric = Metric("held_out_error", "Held-out error", self._compute_held_out_error, "RMS")
        return (metric,) if self.dataset.held_out_count else ()

    def decode_solution(self, genes: Genes) -> Json:
        return self.fitted_trees.fit_tree(genes).description

    def describe_phenotype(self, genes: Genes) -> str:
        return self.fitted_trees.fit_tree(genes).formula

    def describe_front(self, state: State) -> Json:
        trees, errors, recommended_index = self._get_front(state)
        return {
            "names": ["nodes", "error"],
            "goals": ["min", "min"],
            "objectives": np.column_stack((count_tree_nodes(trees), errors)),
            "genomes": [self.genome.to_json(genes) for genes in trees],
            "solutions": [
                self.decode_solution(genes) | {"recommended": index == recommended_index}
                for index, genes in enumerate(trees)
            ],
        }

    def observe_state(self, state: State) -> Floats:
        sizes = count_tree_nodes(state.population.genomes)
        row = [sizes.mean(), sizes[argsort_by_score(state.population.values, self.sign)[0]]]
        errors = (
            [state.best.value, self._compute_held_out_error(state)] if self.dataset.held_out_count else []
        )
        return np.array(row + errors)

    def build_scene_data(self) -> Json:
        return self.pictures.build_scene_data()

    def build_frame_data(self, state: State) -> Json:
        pictures, population, fit_tree = self.pictures, state.population, self.fitted_trees.fit_tree
        sample = self.sample_indices(population, MAX_DISPLAYED_CURVES if pictures.has_curves else 0)
        trees, errors, recommended_index = self._get_front(state)
        members = select_displayed_members(errors, recommended_index) if self._shows_front else []
        return pictures.describe_tree(fit_tree(state.best.genes)) | {
            "curves": pictures.build_curves([fit_tree(genes) for genes in population.genomes[sample]]),
            "usage": pictures.compute_input_usage(self.genome, population.genomes),
            "front": [
                pictures.describe_tree(fit_tree(trees[index])) | {"recommended": index == recommended_index}
                for index in members
            ],
            "sizes": state.observation_log,
        }

    @classmethod
    def read_file(cls, data: bytes, filename: str, options: dict[str, str]) -> ImportResult:
        return import_table(data, options, read_points)

    @cached_property
    def fitted_trees(self) -> FittedTreeCache:
        return FittedTreeCache(self.genome, self.dataset, self.regression_data)

    @cached_property
    def pictures(self) -> PictureBuilder:
        return PictureBuilder(self.dataset, None if self.has_own_points else self.target)

    @property
    def _shows_front(self) -> bool:
        """A typed target of one input, with no held-out points, shows the size of the trees instead."""
        return self.has_own_points or self.dataset.held_out_count > 0 or not self.pictures.has_curves

    def _penalize_size(self, errors: Floats, sizes: Indices) -> Floats:
        # Flooring the error at `tolerance` lets the size penalty rank exact fits.
        penalties = np.minimum(np.float_power(1 + self.parsimony, sizes), 1e50)
        return np.maximum(errors, self.regression_data.tolerance) * penalties

    def _get_front(self, state: State) -> tuple[Genomes, Floats, int | None]:
        """Return the front's trees, their errors, and the index of the one that `parsimony` favours, if any."""
        trees, errors = get_front(state)
        costs = self._penalize_size(errors, count_tree_nodes(trees))
        return trees, errors, int(costs.argmin()) if len(costs) else None

    def _compute_held_out_error(self, state: State) -> float:
        return self.fitted_trees.fit_tree(state.best.genes).held_out_error
