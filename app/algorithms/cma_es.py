"""The covariance matrix adaptation evolution strategy (Hansen and Ostermeier 2001), with IPOP restarts."""

import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, Self

import numpy as np

from app.algorithms.base import Algorithm, StageObserver, null_observer
from app.algorithms.cma_explanation import (
    build_sample_diagram,
    explain_adaptation,
    explain_sample,
    record_update,
)
from app.algorithms.searcher import clamp_to_evaluation_budget
from app.core.arrays import Plan
from app.core.component import define_setting
from app.core.derivation import (
    MODEL_STAGE,
    SAMPLING_STAGE,
    Derivation,
    Layer,
)
from app.core.errors import FieldValidationError
from app.core.feasibility import export_violations
from app.core.genomes import Reals
from app.core.metrics import Metric
from app.core.population import Population, argsort_by_score
from app.core.problem import Capability, EvaluationContext, Json, Problem, SearchProblem
from app.core.random import RngState
from app.core.state import AuxiliaryState, State, StepResult
from app.core.stop import StopCriteria
from app.operators.plan import PlanField
from app.operators.vectors.covariance import (
    POPULATION,
    STEP_SIZE,
    Distribution,
    compute_constants,
    create_distribution,
    sample_distribution,
    update_distribution,
)

# Keys of the auxiliary state: the distribution, and the sample from it that the population is.
_DISTRIBUTION_KEYS = [f"cma.{name}" for name in Distribution._fields]
_SCALARS, NORMALS, _STEPS, _WIDTHS = "cma.scalars", "cma.normals", "cma.steps", "cma.widths"

_MAX_LENGTH = 1000
_MAX_FLAT_GENERATIONS = 10
_METRICS = (
    Metric("step_size", "Step size σ", lambda state: state.auxiliary_state[_SCALARS][STEP_SIZE]),
    Metric("population_size", "Population λ", lambda state: len(state.population.values)),
)


class CmaEs(Algorithm):
    title = "CMA-ES"
    help_text = (
        "Offspring are drawn from a normal distribution, which moves towards the better half and learns the "
        "shape and size of successful steps."
    )
    plan_fields = MappingProxyType(
        {
            SAMPLING_STAGE: (
                PlanField("mean", "shared", per_gene=True),
                PlanField("normals", "offspring", per_gene=True),
                PlanField("steps", "offspring", per_gene=True),
            )
        }
    )
    kind: Literal["cma_es"] = "cma_es"
    genome_types = (Reals,)
    capabilities = frozenset({Capability.CONSTRAINTS, Capability.DYNAMIC_VALUES})
    population: int = define_setting(
        10,
        "Offspring (λ)",
        "The sample size until the first restart. The default is 4 + 3 ln n, for n genes.",
        ge=2,
        le=100_000,
        basic=True,
        live=False,
    )
    step_size: float = define_setting(
        0.25,
        "Initial step size σ",
        "As a fraction of each gene's range, at the start and after each restart.",
        ge=1e-12,
        le=0.5,
        basic=True,
    )
    restarts: bool = define_setting(
        True, "Restarts", "After converging, start at a random point with twice the population.", basic=True
    )
    max_population: int = define_setting(
        500,
        "Largest population",
        "Restarts do not grow λ beyond this.",
        ge=2,
        le=100_000,
        when={"restarts": [True]},
    )

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        distribution = create_distribution(
            problem.genome.sample_genomes(1, rng)[0], self.step_size, self.population
        )
        count = clamp_to_evaluation_budget(self.population, 0, stop)
        return self._sample_population(
            problem, distribution, count, EvaluationContext(0, rng, {}), null_observer
        )

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        genome, auxiliary_state, fitness = problem.genome, state.auxiliary_state, state.population.fitness
        assert isinstance(genome, Reals)
        old = new = Distribution._make([auxiliary_state[key] for key in _DISTRIBUTION_KEYS])
        ranking, size = argsort_by_score(fitness, problem.fitness_sign), int(old.scalars[POPULATION])

        if len(fitness) == size:  # A sample that an evaluation limit cut short is not learned from.
            is_sound, fields = update_distribution(
                tuple(old),  # type: ignore[arg-type]  # Numba takes longer to inspect a named tuple.
                auxiliary_state[NORMALS],
                auxiliary_state[_STEPS],
                fitness,
                ranking,
                *compute_constants(genome.length, size),
                genome.bounds,
            )
            new = Distribution._make(fields) if is_sound else old
            if self.restarts and (not is_sound or _has_stalled(new)):
                size = max(self.population, min(2 * size, self.max_population))
                new = create_distribution(genome.sample_genomes(1, rng)[0], self.step_size, size)
        if observer is not null_observer:
            observer(MODEL_STAGE, record_update(old, new, ranking, genome.widths), new.mean)

        count = clamp_to_evaluation_budget(size, state.evaluations, stop)
        context = EvaluationContext(state.generation + 1, rng, auxiliary_state)
        result = self._sample_population(problem, new, count, context, observer)
        observer(
            "survival",
            {"survivors": np.arange(len(fitness), len(fitness) + count)},
            result.population.genomes,
        )
        return result

    def explain_offspring(
        self, parents: Population, offspring: Population, plans: Mapping[str, Plan], row: int
    ) -> Derivation:
        return {
            "adaptation": explain_adaptation(parents, plans[MODEL_STAGE]),
            "sampling": explain_sample(offspring, plans[MODEL_STAGE], plans[SAMPLING_STAGE], row),
        }

    def get_metrics(self, problem: Problem) -> tuple[Metric, ...]:
        return _METRICS

    def get_genome_counts(self) -> dict[str, int]:
        return {"population": self.population} | (
            {"max_population": self.max_population} if self.restarts else {}
        )

    def estimate_state_bytes(self, problem: Problem) -> int:
        """Add the normal vectors and the steps, each as large as the genomes, and the two matrices."""
        return 3 * super().estimate_state_bytes(problem) + 2 * 8 * problem.genome.length**2

    def resolve_defaults(self, problem: SearchProblem) -> Self:
        if problem.genome.length > _MAX_LENGTH:
            raise FieldValidationError(
                "kind",
                f"cma_es takes at most {_MAX_LENGTH:,} genes, since its matrix grows with their square, "
                f"got {problem.genome.length:,}; use differential_evolution",
            )
        return self

    @classmethod
    def get_default_settings(cls, problem: Problem) -> Json:
        return {"population": 4 + int(3 * math.log(problem.genome.length))}

    def _sample_population(
        self,
        problem: Problem,
        distribution: Distribution,
        count: int,
        context: EvaluationContext,
        observer: StageObserver,
    ) -> StepResult:
        genome, step_size = problem.genome, distribution.scalars[STEP_SIZE]
        assert isinstance(genome, Reals)
        normals, steps, genomes = sample_distribution(
            distribution.mean, distribution.factor, step_size, genome.bounds, count, context.rng
        )
        if observer is not null_observer:
            plan = {
                "mean": distribution.mean[None],
                "normals": normals,
                "steps": step_size * genome.widths * steps,
            }
            observer(SAMPLING_STAGE, plan, genomes)
        offspring = self.evaluate_offspring(problem, genomes, context)[1]
        observer(
            "evaluation", {"fitness": offspring.fitness} | export_violations(offspring), offspring.values
        )
        auxiliary_state: AuxiliaryState = context.auxiliary_state | {
            NORMALS: normals,
            _STEPS: steps,
            _WIDTHS: genome.widths,
        }
        auxiliary_state.update(zip(_DISTRIBUTION_KEYS, distribution, strict=True))
        return StepResult(offspring, count + context.extra_evaluations, 0, auxiliary_state)


def build_distribution_diagram(state: State) -> list[Layer]:
    """Return the population of `state` and the distribution that it was drawn from."""
    distribution = Distribution._make([state.auxiliary_state[key] for key in _DISTRIBUTION_KEYS])
    return build_sample_diagram(distribution, state.auxiliary_state[_WIDTHS], state.population.genomes)


def _has_stalled(distribution: Distribution) -> bool:
    """Return whether the best and median fitness have long been equal, or the run has had its share of updates."""
    _, age, flat_count, population = distribution.scalars.tolist()
    max_age = 100 + 150 * (len(distribution.mean) + 3) ** 2 / math.sqrt(population)  # Hansen's limit.
    return bool(flat_count >= _MAX_FLAT_GENERATIONS or age >= max_age)
