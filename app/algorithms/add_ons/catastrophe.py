"""Partial restarts: random immigrants replace most of a stagnant population."""

from collections.abc import Callable

import numpy as np

from app.algorithms.add_ons.traits import add_default_traits
from app.algorithms.base import Algorithm, StageObserver
from app.core.arrays import Genomes, Plan
from app.core.component import ConfigModel, define_setting
from app.core.feasibility import export_violations
from app.core.population import argsort_by_score, concatenate_populations
from app.core.problem import EvaluationContext, SearchProblem
from app.core.state import State, StepResult

IS_NEWCOMER = "is_newcomer"  # A column that exists only in the generation of a restart.


class PartialRestart(ConfigModel):
    title = "Restarts"
    help_text = "When the best value has stalled, random individuals replace most of the population."

    stall: int = define_setting(
        30,
        "Stall limit",
        "The number of generations without a new best value that triggers a restart.",
        ge=1,
        le=10**6,
        unit="generations",
    )
    share: float = define_setting(
        0.9,
        "Replaced fraction",
        "The least fit are replaced first. Elites are kept, and at least one individual is replaced.",
        ge=0,
        le=1,
        unit="of the population",
    )

    def is_due(self, state: State) -> bool:
        return (state.generation - state.best.generation) % (self.stall + 1) == self.stall

    def replace_population(
        self,
        algorithm: Algorithm,
        problem: SearchProblem,
        context: EvaluationContext,
        size: int,
        elites: int,
        observer: StageObserver,
        repair: Callable[[Genomes], object],
    ) -> StepResult:
        """Keep the best of `context.parents`, at least `elites`, and pad to `size` with random genomes.

        `repair` changes those in place before they are evaluated.
        """
        assert context.parents is not None
        kept_count = max(size - max(int(self.share * size + 0.5), 1), elites)
        kept = np.sort(argsort_by_score(context.parents.fitness, problem.fitness_sign)[:kept_count])
        genomes = problem.genome.sample_genomes(size - len(kept), context.rng)
        repair(genomes)
        parents, immigrants = algorithm.evaluate_offspring(problem, genomes, context)
        population = concatenate_populations(
            [parents.select_rows(kept), add_default_traits(immigrants, parents.columns)]
        )
        survivors = np.concatenate((kept, len(parents) + np.arange(len(immigrants))))
        plan: Plan = {"survivors": survivors, "newcomers": genomes, "values": immigrants.values}
        observer("catastrophe", plan | export_violations(immigrants), population.genomes)
        population = population.with_columns({IS_NEWCOMER: survivors >= len(parents)})
        return StepResult(population, len(immigrants), 0, context.auxiliary_state, immigrants)
