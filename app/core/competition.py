"""Competitive problems, in which each of two populations is evaluated against the other."""

from abc import abstractmethod
from functools import cached_property
from typing import ClassVar

from app.core.arrays import Genomes
from app.core.population import Population
from app.core.problem import EvaluationContext, Problem, SearchProblem
from app.core.random import RngState
from app.core.state import AuxiliaryState

# Auxiliary state keys for one side's step: its opponents, and whether its parents are re-evaluated.
OPPONENTS, REEVALUATE_PARENTS = "opponents", "retrial"
RANDOM_RIVALS_KEY = "rivals.drawn"  # In the auxiliary state while the rivals are random instead of evolved.
RIVAL_KEYS = tuple(f"rivals.{name}" for name in ("genomes", "values", "fitness"))


class CompetitionSide(SearchProblem):
    """One population's problem in a co-evolution. It is no `Problem`, as the second side never runs alone."""

    plural_name: ClassVar[str]  # The display name of its individuals, such as "Parasites".
    scoring_description: ClassVar[str]  # How their fitness is computed, for the microscope.

    @abstractmethod
    def evaluate_against(self, genomes: Genomes, opponents: Genomes, rng: RngState) -> Population:
        """Evaluate `genomes` against all `opponents` with common random numbers, without advancing `rng`."""

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        """Evaluate `genomes`, and the parents if `REEVALUATE_PARENTS` is set, against the turn's `OPPONENTS`."""
        assert context is not None
        opponents, parents = context.auxiliary_state[OPPONENTS], context.parents
        if parents is not None and context.auxiliary_state[REEVALUATE_PARENTS]:
            reevaluated = self.evaluate_against(parents.genomes, opponents, context.rng)
            context.parents = reevaluated.with_columns(parents.columns)
        return self.evaluate_against(genomes, opponents, context.rng)


class CompetitiveProblem(Problem, CompetitionSide):
    """The first side of a competition, whose values and best individual the run reports."""

    default_opponent_count: ClassVar[int]
    max_matches: ClassVar[int]  # The limit on individuals × opponents in one side's step.

    @cached_property
    @abstractmethod
    def rivals(self) -> CompetitionSide: ...

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        """Use `objective` unless `context` has opponents."""
        if context is not None and OPPONENTS in context.auxiliary_state:
            return CompetitionSide.evaluate_population(self, genomes, context)
        return super().evaluate_population(genomes, context)


def get_rival_population(auxiliary_state: AuxiliaryState) -> Population | None:
    """Return the second population from `auxiliary_state`, or None if there is none."""
    if RIVAL_KEYS[0] not in auxiliary_state:
        return None
    genomes, values, fitness = (auxiliary_state[name] for name in RIVAL_KEYS)
    return Population(genomes, values, fitness)


def add_rival_population(auxiliary_state: AuxiliaryState, rivals: Population) -> AuxiliaryState:
    return auxiliary_state | dict(
        zip(RIVAL_KEYS, (rivals.genomes, rivals.values, rivals.fitness), strict=True)
    )
