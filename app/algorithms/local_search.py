"""Iterated local search on one tour: the baseline for genetic algorithms on the TSP."""

import math
from types import MappingProxyType
from typing import Literal

import numpy as np

from app.algorithms.base import StageObserver, null_observer
from app.algorithms.searcher import SequentialSearch, clamp_to_evaluation_budget
from app.core.arrays import Plan
from app.core.component import define_setting
from app.core.problem import Json, Problem
from app.core.random import RngState
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.operators.tours.changes import EDGE_CHANGE_FIELDS, compute_edge_changes
from app.operators.tours.descent import UNLIMITED
from app.operators.tours.perturbation import run_iterated_local_search
from app.operators.tours.route import Route
from app.representations.tour import Tour, get_cities


class IteratedLocalSearch(SequentialSearch):
    title = "Local search"
    help_text = (
        "One tour takes every 2-opt or Or-opt move that shortens it. At a local optimum it is perturbed, and "
        "the result is kept if it ends up no longer."
    )
    plan_fields = MappingProxyType({"local_search": EDGE_CHANGE_FIELDS})
    kind: Literal["local_search"] = "local_search"
    genome_types = (Tour,)
    or_opt: bool = define_setting(
        True, "Or-opt", "Also relocate segments, besides reversing them.", basic=True
    )

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        return {"block": min(max(5 * problem.genome.length, 100), 100_000)}

    def get_genome_counts(self) -> dict[str, int]:
        return {"kind": 2}

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        tours = problem.genome.sample_genomes(1, rng)
        auxiliary_state = {
            "anchor": tours[0],
            "excess": np.zeros(1, np.int64),
            "queue": tours[0].astype(np.uint32),
            "ends": np.array([0, tours.shape[1]]),
        }
        return StepResult(problem.evaluate_population(tours), 1, 0, auxiliary_state)

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        neighbor_lists, previous = get_cities(problem.genome).neighbor_lists, state.population
        auxiliary_state = {name: array.copy() for name, array in state.auxiliary_state.items()}
        route = Route.from_state(previous.genomes[0], auxiliary_state["queue"], auxiliary_state["ends"])
        max_evaluations = clamp_to_evaluation_budget(UNLIMITED, state.evaluations, stop)
        target_gap = math.inf if stop.target is None else previous.values[0] - stop.target - stop.tolerance
        required_gain = max(target_gap / neighbor_lists.distances.resolution, 1.0)
        evaluation_count = run_iterated_local_search(
            route,
            auxiliary_state["anchor"],
            auxiliary_state["excess"],
            neighbor_lists,
            self.or_opt,
            self.block,
            max_evaluations,
            required_gain,
            rng,
        )
        tours = route.tour.astype(np.int32)[None]
        if observer is not null_observer:
            plan: Plan = {
                "values": problem.evaluate_population(tours).values,
                "survivors": np.array([1]),
                "tried": np.array([evaluation_count]),
            }
            observer(
                "local_search",
                plan | compute_edge_changes(previous.genomes, tours, neighbor_lists.symmetric),
                tours,
            )
        # A move's delta gives the length of another tour, so it counts as an evaluation.
        return StepResult(
            problem.evaluate_population(tours),
            evaluation_count,
            0,
            auxiliary_state,
            problem.evaluate_population(auxiliary_state["anchor"][None]),
        )
