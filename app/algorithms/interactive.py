"""Interactive evolution: the genetic algorithm with a user's ratings as fitness."""

import math
from typing import Annotated, Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import model_validator

from app.algorithms.add_ons.initialization import INITIALIZERS, Initializer, RandomInitializer
from app.algorithms.base import Algorithm, StageObserver, check_elites
from app.algorithms.genetic import Genetic
from app.core.arrays import Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.problem import Capability, Json, Problem
from app.core.random import RngState
from app.core.state import AuxiliaryState, BestIndividual, State, StepResult
from app.core.stop import StopCriteria
from app.core.subjective import FAVORITE_LINEAGE, LINEAGES, MAX_CANDIDATES, ORIGINS
from app.operators.crossover import CROSSOVERS
from app.operators.crossover.base import Crossover, NoCrossover
from app.operators.mutation import MUTATIONS
from app.operators.mutation.base import Mutation
from app.operators.mutation.steps import Creep
from app.operators.selection import SELECTIONS
from app.operators.selection.base import Selection
from app.operators.selection.proportional import Roulette
from app.operators.survival.generational import Generational

_MAX_ANCESTORS = 24  # A lineage keeps its founder and its most recent members.


class Interactive(Algorithm):
    title = "Interactive evolution"
    help_text = (
        "A genetic algorithm that waits in every generation for a person to choose or rate the parents."
    )
    genome_types = (Genome,)
    capabilities = frozenset({Capability.RELATIVE_VALUES, Capability.RATINGS})
    kind: Literal["interactive"] = "interactive"
    population: int = define_setting(
        12,
        "Population",
        "The number of individuals shown in each generation.",
        ge=2,
        le=MAX_CANDIDATES,
        unit="individuals",
        basic=True,
    )
    elites: int = define_setting(
        1,
        "Elites",
        "The best rated survive unchanged, to be compared with their offspring.",
        ge=0,
        le=MAX_CANDIDATES - 1,
        basic=True,
    )
    selection: Annotated[Selection, SELECTIONS] = define_setting(
        Roulette(sampling="universal"), "Selection", "How parents are chosen from the ratings."
    )
    crossover: Annotated[Crossover, CROSSOVERS] = define_setting(
        NoCrossover(), "Crossover", "How parents are combined, if several are chosen.", basic=True
    )
    mutation: Annotated[Mutation, MUTATIONS] = define_setting(
        Creep(), "Mutation", "How offspring change at random.", basic=True
    )
    first_population: Annotated[Initializer, INITIALIZERS] = define_setting(
        RandomInitializer(), "Initialisation", "How generation 0 is created.", live=False
    )
    # Offspring are unrated until they are shown, so survivor selection cannot compare them.
    survival: Generational = define_setting(
        Generational(), "Survivor selection", "Which individuals form the next generation.", widget="none"
    )

    @property
    def genetic(self) -> Genetic:
        return Genetic.model_construct(**{name: value for name, value in self if name != "kind"})

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        initial_population = self.genetic.initialize_population(problem, stop, rng).population
        lineages = np.empty(
            (len(initial_population), 0, problem.genome.length), initial_population.genomes.dtype
        )
        # No individual has been rated yet.
        placeholder_best = BestIndividual(initial_population.genomes[0], math.nan, 0)
        return StepResult(
            initial_population,
            len(initial_population),
            auxiliary_state={LINEAGES: lineages},
            best=placeholder_best,
        )

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        """Compute the generation after `state`, whose fitness holds the user's ratings."""
        population, lineage_observer = state.population, _LineageObserver(observer)
        result = self.genetic.run_generation(problem, state, stop, rng, lineage_observer)
        favorite_index = int(population.fitness.argmax())
        return StepResult(
            result.population.with_fitness(np.zeros(len(result.population))),  # Elites are rated again.
            result.evaluations,
            auxiliary_state=_update_lineages(
                state, lineage_observer.get_parent_indices(len(population)), favorite_index
            ),
            best=BestIndividual(
                population.genomes[favorite_index], float(population.values[favorite_index]), state.generation
            ),
        )

    def get_genome_counts(self) -> dict[str, int]:
        return self.genetic.get_genome_counts()

    @classmethod
    def is_compatible(cls, problem: Problem) -> bool:
        return super().is_compatible(problem) and problem.subjective

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        return {
            "selection": {"kind": "roulette", "sampling": "universal"},
            "crossover": {"kind": "none"},
            "mutation": {"kind": problem.genome.default_mutation},
        }

    def check_initial_settings(self, problem: Problem) -> None:
        self.genetic.check_initial_settings(problem)

    @model_validator(mode="after")
    def _check_elite_count(self) -> Self:
        check_elites(self.elites, self.population)
        return self


class _LineageObserver:
    """Forwards each stage to `observer`, and records each survivor's parent."""

    def __init__(self, observer: StageObserver) -> None:
        self._observer = observer

    def __call__(self, stage: str, plan: Plan, result: NDArray[Any]) -> None:
        if stage == "selection":
            self._parents = result
        elif stage == "birth":
            self._parents = self._parents[plan["born"]]
        elif stage == "survival":
            self._survivors = plan["survivors"]
        self._observer(stage, plan, result)

    def get_parent_indices(self, parent_count: int) -> Indices:
        """Return each survivor's first parent, as an index below `parent_count`. An elite is its own parent."""
        return np.asarray(np.concatenate((np.arange(parent_count), self._parents))[self._survivors])


def _update_lineages(state: State, origins: Indices, favorite_index: int) -> AuxiliaryState:
    lineages = np.concatenate((state.auxiliary_state[LINEAGES], state.population.genomes[:, None]), axis=1)
    if lineages.shape[1] > _MAX_ANCESTORS:
        lineages = np.delete(lineages, 1, axis=1)
    return {
        ORIGINS: origins,
        LINEAGES: lineages[origins],
        FAVORITE_LINEAGE: lineages[favorite_index],
    }
