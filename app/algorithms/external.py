"""An algorithm that runs in another program, which posts each generation's genomes."""

from typing import Literal, Self

from pydantic import PrivateAttr

from app.algorithms.base import Algorithm, StageObserver
from app.core.arrays import Genomes
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Genome
from app.core.problem import Capability, EvaluationContext, Json, Problem
from app.core.random import RngState
from app.core.state import State, StepResult
from app.core.stop import StopCriteria

_DEFAULT_MAX_BATCH, _DEFAULT_MAX_GENES = 10_000, 2_000_000


class ExternalAlgorithm(Algorithm):
    title = "External algorithm"
    help_text = (
        "Your own program, in any language, posts genomes to /api/runs/ID/evaluations. "
        "The server evaluates, counts, draws and stores each batch as a generation."
    )
    kind: Literal["external"] = "external"
    genome_types = (Genome,)
    capabilities = frozenset({Capability.CONSTRAINTS, Capability.MULTIPLE_OBJECTIVES})
    is_external = True
    max_batch: int = define_setting(
        _DEFAULT_MAX_BATCH, "Largest batch", "The most genomes in one request.", ge=1, le=100_000, live=False
    )
    _genomes: Genomes | None = PrivateAttr(None)

    def with_genomes(self, genomes: Genomes) -> Self:
        """Return a copy whose next generation is `genomes`."""
        algorithm = self.model_copy()
        algorithm._genomes = genomes
        return algorithm

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        return self._evaluate_batch(problem, EvaluationContext(0, rng, {}))

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state, state.population)
        return self._evaluate_batch(problem, context)

    def get_genome_counts(self) -> dict[str, int]:
        return {"max_batch": self.max_batch}

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        return {"max_batch": max(1, min(_DEFAULT_MAX_BATCH, _DEFAULT_MAX_GENES // problem.genome.length))}

    def _evaluate_batch(self, problem: Problem, context: EvaluationContext) -> StepResult:
        if self._genomes is None:
            raise FieldValidationError(
                "", "An external program made these genomes, so the server does not know their parents."
            )
        population = self.evaluate_offspring(problem, self._genomes, context)[1]
        return StepResult(population, len(population), 0, context.auxiliary_state)
