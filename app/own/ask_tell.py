"""The adapter from a user's ask/tell class to an algorithm."""

from typing import Any

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, null_observer
from app.analysis.front import export_objectives
from app.core.arrays import Genomes
from app.core.component import define_setting
from app.core.feasibility import VIOLATION, export_violations, get_feasible_values
from app.core.objectives import OBJECTIVES
from app.core.population import Population
from app.core.problem import Capability, EvaluationContext, Json, Problem
from app.core.random import RngState, draw_seeds
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.own.attributes import dump_attributes, load_attributes
from app.own.component import CustomComponent
from app.own.genome_view import GenomeView, get_gene_dtype
from app.own.loader import UserCodeError
from app.own.operators import to_maximized_fitness
from app.own.results import convert_genomes

_ATTRIBUTES = "attributes"  # In the auxiliary state: the result of `dump_attributes`.
_DEFAULT_MAX_GENOMES, _DEFAULT_MAX_GENES = 10_000, 10**6


class CustomAlgorithm(CustomComponent, Algorithm):
    """A generation is one `ask` and one `tell`, and its population is the genomes that were asked for.

    Every generation rebuilds the instance from its stored attributes, so a resumed run cannot differ from one that
    never stopped.
    """

    capabilities = frozenset({Capability.CONSTRAINTS, Capability.MULTIPLE_OBJECTIVES})
    max_genomes: int = define_setting(
        _DEFAULT_MAX_GENOMES,
        "Batch limit",
        "The most genomes that one call of ask may return.",
        ge=1,
        le=100_000,
        unit="genomes",
    )

    @classmethod
    def is_compatible(cls, problem: Problem) -> bool:
        return problem.get_required_capabilities() <= cls.capabilities and cls._accepts_genome(problem.genome)

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        return {
            "max_genomes": min(_DEFAULT_MAX_GENOMES, max(_DEFAULT_MAX_GENES // problem.genome.length, 10))
        }

    def get_genome_counts(self) -> dict[str, int]:
        return {"max_genomes": self.max_genomes}

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        return self._ask_and_tell(problem, EvaluationContext(0, rng, {}), null_observer)

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state)
        return self._ask_and_tell(problem, context, observer)

    def _ask_and_tell(
        self, problem: Problem, context: EvaluationContext, observer: StageObserver
    ) -> StepResult:
        genome, name, seeds = problem.genome, self.declaration.kind, draw_seeds(context.rng, 2).tolist()
        with self._enter_code(seeds[0]) as (target, rng):
            instance = self._create_instance(target, problem, context, rng)
            result = instance.ask(rng)
        if (
            isinstance(result, list | tuple | np.ndarray)
            and np.iterable(result)
            and len(result) > self.max_genomes
        ):
            raise UserCodeError(
                f"{name}.ask returned {len(result):,} genomes. Raise the algorithm's max_genomes "
                f"({self.max_genomes:,}) to allow that."
            )
        genomes = convert_genomes(result, genome, f"{name}.ask", range(1, self.max_genomes + 1))
        population = self.evaluate_offspring(problem, genomes, context)[1]
        observer(
            "trials",
            {"values": population.values} | export_violations(population) | export_objectives(population),
            genomes,
        )
        # Seeded again, since the global generators' state depends on where the fitness was evaluated.
        with self._enter_code(seeds[1]):
            self._tell_values(instance, problem, population)
            attributes = np.frombuffer(dump_attributes(instance, rng, name), np.uint8)
        return StepResult(population, len(genomes), 0, context.auxiliary_state | {_ATTRIBUTES: attributes})

    def _create_instance(
        self, search_class: Any, problem: Problem, context: EvaluationContext, rng: np.random.Generator
    ) -> Any:
        if context.generation == 0:
            space = problem.objective_space
            return self._bind_arguments(
                search_class, goal=lambda: list(space.goals) if space else problem.direction
            )(GenomeView(problem.genome), rng)
        instance, data = object.__new__(search_class), context.auxiliary_state[_ATTRIBUTES].tobytes()
        vars(instance).update(load_attributes(data, lambda: GenomeView(problem.genome), rng))
        return instance

    def _tell_values(self, instance: Any, problem: Problem, population: Population) -> None:
        genomes: Genomes = population.genomes.astype(get_gene_dtype(problem.genome))
        takes_violations = "violations" in self.declaration.optional_arguments
        # Without `violations`, only its value can rank an infeasible genome below the feasible ones.
        values = population.values if takes_violations else get_feasible_values(population)
        # An undefined value becomes the worst infinity, since `argmin` and `argmax` would pick a NaN.
        values = problem.sign * to_maximized_fitness(values, problem.sign)
        if space := problem.objective_space:
            values = np.where(
                np.isinf(values)[:, None], -np.inf * space.signs, population.columns[OBJECTIVES]
            )
        if takes_violations:
            violations = population.columns.get(VIOLATION, np.zeros(len(values)))
            instance.tell(genomes, values, violations=violations.copy())
        else:
            instance.tell(genomes, values)
