"""The cellular genetic algorithm: individuals live on a torus, and mate only with their neighbours."""

import math
from functools import lru_cache
from types import MappingProxyType
from typing import Annotated, Literal

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, null_observer
from app.algorithms.offspring import create_offspring
from app.algorithms.one_to_one import select_pairwise
from app.core.arrays import Floats, Indices, Plan
from app.core.component import define_setting
from app.core.entropy import create_entropy_metric
from app.core.genomes import Genome
from app.core.metrics import Metric
from app.core.population import to_maximized_score
from app.core.problem import Capability, EvaluationContext, Json, Problem, SearchProblem
from app.core.random import RngState, draw_integer
from app.core.snapshot_source import SnapshotSource
from app.core.state import AuxiliaryState, State, StepResult
from app.core.stop import StopCriteria
from app.jit.decorators import kernel
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover
from app.operators.crossover.positional import TwoPoint
from app.operators.mutation import MUTATIONS
from app.operators.mutation.base import Mutation
from app.operators.mutation.genes import BitFlip
from app.operators.plan import PlanField

IS_GRID = "is_grid"  # Its presence in the auxiliary state has the population drawn as a grid.
_GRID_STATE = {IS_GRID: np.ones(1, np.bool_)}

type Neighborhood = Literal["von_neumann", "moore"]


class Cellular(Algorithm):
    title = "Cellular GA"
    help_text = (
        "Each individual has a cell of a grid and mates with a neighbour. Its child takes the cell if it is no "
        "worse, so good genes spread slowly and regions stay different."
    )
    plan_fields = MappingProxyType(
        {
            "selection": (PlanField("neighbors", "parent", content="adult"), PlanField("offsets", "shared")),
            "survival": (PlanField("survivors", "survivor"),),
        }
    )
    kind: Literal["cellular"] = "cellular"
    genome_types = (Genome,)
    capabilities = frozenset({Capability.CONSTRAINTS})
    population: int = define_setting(
        400,
        "Population",
        "The number of cells. A square number fills the grid.",
        ge=2,
        le=40_000,
        unit="individuals",
        basic=True,
        live=False,
    )
    neighborhood: Literal["von_neumann", "moore"] = define_setting(
        "von_neumann",
        "Neighbourhood",
        "The cells that an individual can mate with. The grid wraps around at its edges.",
        basic=True,
        labels={"von_neumann": "Von Neumann: a diamond", "moore": "Moore: a square"},
    )
    radius: int = define_setting(
        1, "Radius", "A wider neighbourhood spreads good genes faster.", ge=1, le=3, unit="cells", basic=True
    )
    tournament_size: int = define_setting(
        2,
        "Tournament size",
        "The mate is the fittest of this many neighbours, drawn at random.",
        ge=1,
        le=16,
        unit="entrants",
    )
    crossover: Annotated[Crossover, CROSSOVERS] = define_setting(
        TwoPoint(), "Crossover", "How an individual and its mate are combined.", basic=True
    )
    mutation: Annotated[Mutation, MUTATIONS] = define_setting(
        BitFlip(), "Mutation", "How offspring change at random.", basic=True
    )

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        context = EvaluationContext(0, rng, {})
        genomes = problem.genome.sample_genomes(self.population, rng)
        population = self.evaluate_offspring(problem, genomes, context)[1]
        return StepResult(population, self.population, 0, context.auxiliary_state | _GRID_STATE)

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        """Update all cells at once, each from its neighbours in `state`."""
        parents, sign, size = state.population, problem.fitness_sign, len(state.population)
        neighbors = build_neighbor_table(size, self.neighborhood, self.radius)
        entrants = np.empty((size, self.tournament_size), np.int64)
        parent_indices = _select_mates(neighbors, parents.fitness, sign, entrants, rng)
        if observer is not null_observer:
            observer(
                "selection", self._build_selection_plan(neighbors, entrants, parents.fitness), parent_indices
            )
        genomes, _ = create_offspring(
            problem.genome, parents, parent_indices, size, self.crossover, self.mutation, rng, observer
        )
        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state, parents)
        parents, offspring = self.evaluate_offspring(problem, genomes, context)
        # If fitness differs from the value, the offspring with the best value so far may lose its contest.
        discarded = None if offspring.fitness is offspring.values else offspring
        survivors = select_pairwise(parents, offspring, sign, observer)
        return StepResult(survivors, size + context.extra_evaluations, 0, context.auxiliary_state, discarded)

    def _build_selection_plan(self, neighbors: Indices, entrants: Indices, fitness: Floats) -> Plan:
        """Return the tournament of each cell, once for each of its two parents. `drawn` indexes `neighbors`."""
        plan = {
            "neighbors": neighbors,
            "neighbor_fitness": fitness[neighbors],
            "drawn": entrants,
            "cell_fitness": fitness,
        }
        offsets = list_offsets(self.neighborhood, self.radius)
        return {name: array.repeat(2, axis=0) for name, array in plan.items()} | {"offsets": offsets[None]}

    def get_genome_counts(self) -> dict[str, int]:
        return {"population": 2 * self.population}

    def get_metrics(self, problem: Problem) -> tuple[Metric, ...]:
        return (create_entropy_metric(problem.genome),)

    def import_auxiliary_state(self, problem: Problem, source: SnapshotSource) -> AuxiliaryState:
        return dict(_GRID_STATE)

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        genome = problem.genome
        return {
            "crossover": {"kind": genome.default_crossover},
            "mutation": {"kind": genome.default_mutation},
        }

    @classmethod
    def get_operator_choices(cls, problem: SearchProblem) -> dict[str, list[str]]:
        """Omit the crossovers that take genes from beyond a pair, and the mutations that need a `Trait`."""
        choices = super().get_operator_choices(problem)
        return {
            "crossover": [
                kind
                for kind in choices["crossover"]
                if CROSSOVERS.kinds[kind].inheritance not in ("pool", "difference")
            ],
            "mutation": [
                kind for kind in choices["mutation"] if not MUTATIONS.kinds[kind].carries_gene_order
            ],
        }


def count_columns(size: int) -> int:
    """Return the width of the grid of `size` cells. Unless it divides `size`, the last row is shorter."""
    return math.isqrt(size - 1) + 1


def list_offsets(neighborhood: Neighborhood, radius: int) -> Indices:
    """Return the (row, column) offset of each neighbour within `radius`."""
    steps = range(-radius, radius + 1)
    max_steps = radius if neighborhood == "von_neumann" else 2 * radius
    return np.array(
        [(down, right) for down in steps for right in steps if 0 < abs(down) + abs(right) <= max_steps]
    )


@lru_cache(maxsize=4)
def build_neighbor_table(size: int, neighborhood: Neighborhood, radius: int) -> Indices:
    """Return the neighbours of each of `size` cells. Each column and each row wraps around at its own length."""
    width, (down, right) = count_columns(size), list_offsets(neighborhood, radius).T
    rows, columns = np.divmod(np.arange(size)[:, None], width)
    rows = (rows + down) % ((size - columns - 1) // width + 1)
    return np.asarray(rows * width + (columns + right) % np.minimum(size - rows * width, width))


@kernel
def _select_mates(
    neighbors: Indices, fitness: Floats, sign: float, entrants: Indices, rng: RngState
) -> Indices:
    """Return each cell followed by its mate, and fill `entrants` with the columns of `neighbors` that were drawn."""
    parent_indices = np.empty(2 * len(neighbors), np.int64)
    for cell in range(len(neighbors)):
        mate, best_score = cell, -math.inf
        for index in range(entrants.shape[1]):
            entrants[cell, index] = draw_integer(rng, neighbors.shape[1])
            entrant = neighbors[cell, entrants[cell, index]]
            score = to_maximized_score(fitness[entrant], sign)
            if index == 0 or score > best_score:
                mate, best_score = entrant, score
        parent_indices[2 * cell], parent_indices[2 * cell + 1] = cell, mate
    return parent_indices
