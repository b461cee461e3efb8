"""A steady-state memetic algorithm for vehicle routes, whose child is annealed over many short generations."""

import math
from typing import Annotated, Literal, Self

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, observe_evaluation
from app.core.arrays import Genomes, Indices
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.population import Population, argsort_by_score, concatenate_populations
from app.core.problem import Capability, EvaluationContext, Json, Problem, SearchProblem
from app.core.random import RngState
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover
from app.operators.crossover.route_exchange import RouteExchange
from app.operators.local_search import LOCAL_SEARCHES
from app.operators.local_search.base import LocalSearch
from app.operators.local_search.ruin_recreate import RuinRecreate
from app.operators.selection import SELECTIONS
from app.operators.selection.base import Selection
from app.operators.selection.tournament import Tournament
from app.representations.giant_tour import GiantTour

# In the auxiliary state: the number of completed coolings, and the generations spent on the current one.
_COOLING = "cooling"


class RouteMemetic(Algorithm):
    """Row 0 holds the child that is being annealed.

    The run's duration is unknown, so each cooling is longer than the last, up to a limit.
    """

    title = "Memetic GA for routes"
    help_text = (
        "Two parents exchange routes. Their child is improved by ruin and recreate over several generations, "
        "and replaces the worst individual."
    )
    kind: Literal["route_memetic"] = "route_memetic"
    genome_types = (GiantTour,)
    capabilities = frozenset({Capability.CONSTRAINTS})
    population: int = define_setting(
        8, "Population", "The number of solutions.", ge=2, le=200, unit="individuals", basic=True, live=False
    )
    selection: Annotated[Selection, SELECTIONS] = define_setting(
        Tournament(), "Selection", "How parents are chosen."
    )
    crossover: Annotated[Crossover, CROSSOVERS] = define_setting(
        RouteExchange(), "Crossover", "How parents are combined.", basic=True
    )
    local_search: Annotated[LocalSearch, LOCAL_SEARCHES] = define_setting(
        RuinRecreate(), "Local search", "How the child is improved in each generation."
    )
    first_cooling: int = define_setting(
        25,
        "First cooling",
        "How long the first child is annealed.",
        ge=1,
        le=1_000_000,
        unit="moves per customer",
    )
    cooling_growth: float = define_setting(
        2.0, "Cooling growth", "How many times as long each child is annealed as the one before.", ge=1, le=10
    )
    longest_cooling: int = define_setting(
        1000, "Longest cooling", "Where that growth ends.", ge=1, le=1_000_000, unit="moves per customer"
    )

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        return {
            "selection": {"kind": "tournament", "size": 6},
            "crossover": {"kind": "route_exchange", "rate": 1},
            "local_search": {"kind": "ruin_recreate", "moves": 4000},
        }

    @classmethod
    def get_operator_choices(cls, problem: SearchProblem) -> dict[str, list[str]]:
        return super().get_operator_choices(problem) | {"local_search": ["ruin_recreate"]}

    def resolve_defaults(self, problem: SearchProblem) -> Self:
        if not isinstance(self.local_search, RuinRecreate):
            raise FieldValidationError(
                "local_search.kind",
                f"'{self.kind}' requires 'ruin_recreate'; for another, use the algorithm 'genetic'",
            )
        return super().resolve_defaults(problem)

    def get_genome_counts(self) -> dict[str, int]:
        return {"population": self.population + 2}

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        genomes = problem.build_heuristic_genomes(self.population, rng)
        population = self.evaluate_offspring(problem, genomes, EvaluationContext(0, rng, {}))[1]
        return StepResult(population, self.population, 0, {_COOLING: np.zeros(2, np.int64)})

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        cooling_count, step = state.auxiliary_state.get(_COOLING, np.zeros(2, np.int64)).tolist()
        # An edit may have shortened the cooling.
        step_count = max(self._count_generations(cooling_count, problem.genome.length), step + 1)
        genomes = (
            state.population.genomes[:1].copy() if step else self._create_child(problem, state, rng, observer)
        )

        plan = self.local_search.sample_plan(1, rng) | {"progress": np.array([[step, step + 1]]) / step_count}
        moves = self.local_search.apply_plan(plan, problem, genomes)
        observer("local_search", plan, genomes)

        context = EvaluationContext(state.generation + 1, rng, {}, state.population)
        parents, offspring = self.evaluate_offspring(problem, genomes, context)
        observe_evaluation(observer, parents, offspring)
        rows = np.arange(len(parents))
        survivors: Indices = np.append(
            len(parents), rows[rows != (0 if step else _find_replaced_row(parents))]
        )
        pool = concatenate_populations((parents, offspring))
        if step + 1 == step_count:
            # The last rows have never been annealed. As parents they would undo the early coolings.
            best = argsort_by_score(pool.fitness[survivors], problem.fitness_sign)[0]
            survivors[cooling_count + 1 :] = survivors[best]
        population = pool.select_rows(survivors)
        observer("survival", {"survivors": survivors}, population.genomes)
        cooling = (cooling_count, step + 1) if step + 1 < step_count else (cooling_count + 1, 0)
        return StepResult(population, 1, moves, {_COOLING: np.array(cooling, np.int64)})

    def _count_generations(self, cooling_index: int, customer_count: int) -> int:
        """Return the number of generations that the cooling at `cooling_index` lasts."""
        assert isinstance(self.local_search, RuinRecreate)
        exponent = min(cooling_index, 20 / math.log(max(self.cooling_growth, 1 + 1e-9)))  # Prevents overflow.
        moves = min(self.first_cooling * self.cooling_growth**exponent, self.longest_cooling) * customer_count
        return math.ceil(moves / self.local_search.moves)

    def _create_child(
        self, problem: Problem, state: State, rng: RngState, observer: StageObserver
    ) -> Genomes:
        population, sign = state.population, problem.fitness_sign
        plan = self.selection.sample_plan(population.fitness, sign, 2, state.generation, rng)
        parent_indices = self.selection.apply_plan(plan, population.fitness, sign)
        observer("selection", plan, parent_indices)
        plan = self.crossover.sample_plan(problem.genome, 1, rng)
        children = self.crossover.apply_plan(plan, problem.genome, population.genomes, parent_indices)
        observer("crossover", plan, children)
        # The child of the fitter parent is kept.
        born = argsort_by_score(population.fitness[parent_indices], sign)[:1]
        observer("birth", {"born": born}, children[born])
        return children[born]


def _find_replaced_row(population: Population) -> int:
    """Return the worst row that has the same fitness as another, and so is probably a clone, or else the worst."""
    ranking = argsort_by_score(population.fitness, -1.0)
    duplicates = ranking[1:][np.diff(population.fitness[ranking]) == 0]
    return int(duplicates[-1] if len(duplicates) else ranking[-1])
