"""Random search: the baseline that any algorithm should beat."""

from typing import Literal

from app.algorithms.base import StageObserver, null_observer
from app.algorithms.searcher import SequentialSearch, clamp_to_evaluation_budget, evaluate_until_target
from app.core.feasibility import export_violations
from app.core.genomes import Genome
from app.core.problem import Capability, EvaluationContext, Problem
from app.core.random import RngState
from app.core.state import State, StepResult
from app.core.stop import StopCriteria


class RandomSearch(SequentialSearch):
    title = "Random search"
    help_text = "Every trial is an independent random sample, and nothing is learned from it."
    kind: Literal["random_search"] = "random_search"
    genome_types = (Genome,)
    capabilities = frozenset({Capability.CONSTRAINTS, Capability.DYNAMIC_VALUES})

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        return self._run_trials(problem, EvaluationContext(0, rng, {}), 0, stop, null_observer)

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state)
        return self._run_trials(problem, context, state.evaluations, stop, observer)

    def _run_trials(
        self,
        problem: Problem,
        context: EvaluationContext,
        evaluations: int,
        stop: StopCriteria,
        observer: StageObserver,
    ) -> StepResult:
        genomes = problem.genome.sample_genomes(
            clamp_to_evaluation_budget(self.block, evaluations, stop), context.rng
        )
        trials = evaluate_until_target(problem, genomes, context, stop)
        observer("trials", {"values": trials.values} | export_violations(trials), trials.genomes)
        if problem.constrained:
            trials = self.handle_constraints(problem, trials.select_rows(slice(0)), trials, context)[1]
        return StepResult(trials, len(trials) + context.extra_evaluations, 0, context.auxiliary_state)
