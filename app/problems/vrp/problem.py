"""The vehicle routing problem: evaluation, presentation and files."""

from functools import cached_property
from typing import ClassVar

import numpy as np

from app.core.action import ProblemAction
from app.core.arrays import Genes, Genomes
from app.core.feasibility import VIOLATION
from app.core.population import Population
from app.core.problem import EvaluationContext, Goal, Json, Measure, Objective, Problem
from app.core.random import RngState
from app.core.state import State
from app.core.stop import StopCriteria
from app.formats.protocols import FileExporter, FileImporter
from app.formats.text import ImportResult
from app.operators.deliveries.insertion import complete_giant_tour
from app.problems.tsp.frame_encoding import embed_distance_matrix
from app.problems.vrp import frame_encoding
from app.problems.vrp.files.instances import IMPORT_OPTIONS, read_instance
from app.problems.vrp.files.solutions import format_itinerary, format_sol
from app.problems.vrp.infeasibility import explain_infeasibility
from app.problems.vrp.presets import PRESETS
from app.problems.vrp.settings import VrpSettings
from app.problems.vrp.solution_check import SolutionCheck
from app.representations.giant_tour import GiantTour
from app.representations.split import compute_total_distances, evaluate_giant_tours


class Vrp(VrpSettings, Problem, FileImporter, FileExporter):
    title = "Vehicle routing"
    help_text = (
        "Serve every customer from one depot, with the least driving and no vehicle overloaded or late."
    )
    group = "Routes"
    rank = 2
    constrained = True
    presets = PRESETS
    keywords = "VRP, CVRP, VRPTW, time windows, logistics, permutation, combinatorial optimisation, ruin and recreate"
    gallery_preset = "textbook"
    poster_seconds = 20
    imports = "VRPLIB and Solomon files, and tables of stops as CSV, text, JSON or Excel"
    import_options = IMPORT_OPTIONS
    exports: ClassVar[dict[str, str]] = {"csv": "Itinerary for the drivers", "sol": "Best routes, for VRPLIB"}
    actions: ClassVar[dict[str, type[ProblemAction]]] = {"check": SolutionCheck}

    @cached_property
    def genome(self) -> GiantTour:
        return GiantTour(self.instance.customer_count, self.instance)

    @cached_property
    def objective(self) -> Objective:
        return compute_total_distances, self.instance.arrays

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        distances, violations = evaluate_giant_tours(genomes, self.instance.arrays)
        return Population(genomes, distances, distances, {VIOLATION: violations})

    @property
    def direction(self) -> Goal:
        return "min"

    @property
    def measure(self) -> Measure:
        return Measure("Total distance", "km" if self.metric == "great_circle" else "units")

    def build_heuristic_genomes(self, count: int, rng: RngState) -> Genomes:
        genomes = self.genome.sample_genomes(count, rng)
        for genes in genomes:
            complete_giant_tour(self.instance, genes, np.zeros(1, np.int64))
        return genomes

    def get_default_stop(self) -> StopCriteria:
        target_rule = {"target": self.optimum, "tolerance": 1e-6} if self.optimum else {}
        stall = max(500, 5 * self.genome.length)  # Several of the memetic algorithm's coolings.
        return StopCriteria.model_validate(
            {"stall": stall, "generations": 20_000, "seconds": 60} | target_rule
        )

    def get_infeasibility_reason(self) -> str | None:
        return self._infeasibility_reason

    @cached_property
    def _infeasibility_reason(self) -> str | None:
        return explain_infeasibility(self.instance, self.names, has_clock_times=self.clock_times)

    def get_reference_values(self) -> dict[str, float]:
        return {"Optimum": self.optimum} if self.optimum else {}

    def decode_solution(self, genes: Genes) -> Json:
        return self.describe_routes(self.genome.split_routes(genes))

    def build_scene_data(self) -> Json:
        instance = self.instance
        return {
            "points": embed_distance_matrix(np.array(self.matrix))
            if instance.points is None
            else instance.points,
            "metric": "matrix" if self.matrix else self.metric,
            "names": self.names,
            "directed": not instance.symmetric,
            "demands": instance.demands,
            "capacity": instance.capacity,
            "vehicles": self.vehicles,
            "time_windows": instance.time_windows,
            "service_times": instance.service_times,
            "clock_times": self.clock_times,
            "speed": self.speed,
            "optimum": self.optimum,
        }

    def build_frame_data(self, state: State) -> Json:
        sample_size = frame_encoding.compute_sample_size(self.instance.customer_count)
        sample = state.population.genomes[self.sample_indices(state.population, sample_size)]
        return frame_encoding.encode_frame(
            self.genome, state.best.genes, sample, is_feasible=not state.best.violation
        )

    @classmethod
    def read_file(cls, data: bytes, filename: str, options: dict[str, str]) -> ImportResult:
        return read_instance(data, options)

    def export_solution(self, format: str, genes: Genes, solution: Json) -> str:
        if format == "sol":
            return format_sol(self.instance, solution)
        return format_itinerary(self.instance, solution, self.names, self.clock_times)
