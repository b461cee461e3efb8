"""The genetic algorithm with edge assembly crossover (EAX) of Nagata and Kobayashi (2013)."""

from types import MappingProxyType
from typing import Literal

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, null_observer
from app.core.arrays import Genomes, Indices
from app.core.component import define_setting
from app.core.population import Population
from app.core.problem import Json, Problem
from app.core.random import RngState, Seeds, draw_seeds, draw_uniforms
from app.core.state import PENDING_SEEDS, State, StepResult
from app.core.stop import StopCriteria
from app.operators.plan import PlanField
from app.operators.tours.assembly import allocate_workspace
from app.operators.tours.changes import EDGE_CHANGE_FIELDS, compute_edge_changes
from app.operators.tours.duplicate_cities import expand_duplicate_cities, merge_duplicate_cities
from app.operators.tours.entropy import build_edge_table
from app.operators.tours.initial_tours import create_initial_tours
from app.operators.tours.offspring import run_eax_generation
from app.representations.tour import Tour, get_cities

_GENES_PER_BATCH = 50_000  # One batch of the initial population takes a few hundredths of a second.


class EdgeAssembly(Algorithm):
    title = "Edge assembly GA"
    help_text = (
        "Each tour takes a few edges from a mate, in many ways. The offspring that saves the most length for "
        "the least loss of diversity replaces it."
    )
    plan_fields = MappingProxyType(
        {"selection": (PlanField("mates", "adult"),), "crossover": EDGE_CHANGE_FIELDS}
    )
    kind: Literal["edge_assembly"] = "edge_assembly"
    genome_types = (Tour,)
    population: int = define_setting(
        100,
        "Population",
        "The number of tours.",
        ge=2,
        le=10_000,
        unit="individuals",
        basic=True,
        live=False,
    )
    brood: int = define_setting(
        20,
        "Offspring",
        "The maximum number of offspring that a pair tries.",
        ge=1,
        le=1000,
        unit="per pair",
        basic=True,
    )
    entropy: bool = define_setting(
        True,
        "Entropy-based selection",
        "Keep diversity: weigh an offspring's gain against the rare edges that it loses.",
        basic=True,
    )
    restarts: bool = define_setting(True, "Restarts", "Build a new population when no tour can be improved.")

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        # On large instances the time limit is reached long before diversity is lost.
        return {"population": min(max(500_000 // problem.genome.length, 20), 100)}

    def get_genome_counts(self) -> dict[str, int]:
        return {"population": self.population}

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        return _build_batch(
            problem, np.empty((0, problem.genome.length), np.int32), draw_seeds(rng, self.population)
        )

    def continue_initialization(self, problem: Problem, state: State) -> StepResult:
        return _build_batch(problem, state.population.genomes, state.auxiliary_state[PENDING_SEEDS])

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        population, cities = state.population, get_cities(problem.genome)
        seeds = draw_seeds(rng, self.population)
        if self.restarts and state.auxiliary_state.get("stuck"):
            tours, moves = _create_tours(problem, seeds)
            new_population, rows = problem.evaluate_population(tours), len(population) + np.arange(len(tours))
            observer(
                "restart", {"newcomers": tours, "values": new_population.values, "survivors": rows}, tours
            )
            return StepResult(new_population, len(tours), moves)

        # Each tour mates with its successor in a random cyclic order.
        ring = np.argsort(draw_uniforms(rng, self.population))
        mates = np.empty_like(ring)
        mates[ring] = np.roll(ring, -1)

        neighbor_lists, parents = (
            cities.distinct_cities[0].neighbor_lists,
            merge_duplicate_cities(cities, population.genomes),
        )
        edge_frequencies = build_edge_table(parents, neighbor_lists.symmetric, self.entropy)
        workspace, tours, offspring_counts = (
            allocate_workspace(parents.shape[1]),
            parents.copy(),
            np.zeros_like(ring),
        )
        run_eax_generation(
            parents,
            mates,
            seeds.copy(),
            self.brood,
            neighbor_lists,
            edge_frequencies,
            workspace,
            tours,
            offspring_counts,
        )
        survivors = problem.evaluate_population(expand_duplicate_cities(cities, tours))

        if observer is not null_observer:
            _report_stages(
                observer,
                population,
                survivors,
                mates,
                {"seeds": seeds, "tried": offspring_counts},
                neighbor_lists.symmetric,
            )
        is_stagnant = (survivors.values >= population.values).all()
        return StepResult(survivors, int(offspring_counts.sum()), 0, {"stuck": np.array(is_stagnant)})


def _create_tours(problem: Problem, seeds: Seeds) -> tuple[Genomes, int]:
    cities = get_cities(problem.genome)
    tours, moves = create_initial_tours(cities.distinct_cities[0], seeds)
    return expand_duplicate_cities(cities, tours), moves


def _build_batch(problem: Problem, existing_tours: Genomes, seeds: Seeds) -> StepResult:
    count = max(_GENES_PER_BATCH // problem.genome.length, 1)
    tours, moves = _create_tours(problem, seeds[:count])
    return StepResult(
        problem.evaluate_population(np.concatenate((existing_tours, tours))),
        len(tours),
        moves,
        {PENDING_SEEDS: seeds[count:]},
    )


def _report_stages(
    observer: StageObserver,
    population: Population,
    survivors: Population,
    mates: Indices,
    plan: Json,
    symmetric: bool,
) -> None:
    """Report the stages to `observer`. Pair i has one offspring, which is its parent if none was shorter."""
    rows, crossed = np.arange(len(mates)), (survivors.genomes != population.genomes).any(axis=1)
    observer("selection", {"mates": mates}, np.column_stack((rows, mates)).ravel())
    plan = (
        plan | {"crossed": crossed} | compute_edge_changes(population.genomes, survivors.genomes, symmetric)
    )
    observer("crossover", plan, survivors.genomes.repeat(2, axis=0))
    observer("birth", {"born": 2 * rows}, survivors.genomes)
    observer("evaluation", {"fitness": survivors.fitness}, survivors.values)
    observer("survival", {"survivors": np.where(crossed, len(rows) + rows, rows)}, survivors.genomes)
