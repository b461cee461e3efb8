"""Detects failure modes of a genetic algorithm from one generation, each with evidence and a suggested fix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.algorithms.genetic import Genetic
from app.analysis.statistics import compute_diversity
from app.core.arrays import Genomes
from app.core.feasibility import get_feasible_values
from app.core.genomes import Bits, Integers, Reals
from app.core.problem import Json, Problem
from app.core.random import create_rng
from app.core.state import State
from app.core.stop import StopCriteria
from app.operators.mutation import MUTATIONS
from app.operators.mutation.base import Mutation, SiteMutation
from app.operators.selection.proportional import Roulette
from app.operators.selection.tournament import Tournament

MIN_STALL_GENERATIONS = 20  # The minimum number of generations before settings are diagnosed.
_MUTATION_SAMPLE_SIZE = 200  # Individuals sampled to measure a mutation's effect.
_CONVERGED_DISTANCE_RATIO = 0.1  # Diversity, relative to the distance between random individuals.
_RANDOMIZED_DISTANCE_RATIO = 0.2  # Mutation distance, on the same scale.
_TARGET_GAP_DEVIATIONS = 100  # The gap from the best value to the target, in standard deviations.
_NEAR_TARGET_FRACTION = 0.01  # Of the gap between the target and the median random score.
# The parents' mean advantage, in standard deviations. A tournament of size 2 gives about 0.56.
_MIN_SELECTION_INTENSITY = 0.1


@dataclass(frozen=True)
class Finding:
    kind: str
    title: str
    evidence: str
    remedy: str
    algorithm: Json  # The algorithm settings that the remedy changes.
    generation: int  # The generation to fork from.

    def to_json(self) -> Json:
        fork = {"generation": self.generation, "algorithm": self.algorithm}
        remedy = {"title": self.remedy, "fork": fork}
        return {"kind": self.kind, "title": self.title, "evidence": self.evidence, "cure": remedy}


@dataclass
class RunDiagnostics:
    """Diagnoses `state`. `algorithm` produced every generation after `start_generation`."""

    problem: Problem
    algorithm: Genetic
    stop: StopCriteria
    state: State
    start_generation: int

    def list_findings(self) -> list[Finding]:
        """Return the findings, with the most likely cause first."""
        if self._elapsed_generations < MIN_STALL_GENERATIONS or self._is_solved:
            return []
        if self.problem.relative:  # Relative values are not comparable between generations.
            return [finding] if (finding := self._detect_low_selection_pressure()) else []
        convergence_finding = self._detect_lost_alleles() or self._detect_premature_convergence()
        return [
            finding
            for finding in (
                self._detect_random_search(),
                convergence_finding,
                self._detect_low_selection_pressure(),
            )
            if finding
        ]

    def _detect_random_search(self) -> Finding | None:
        mutation, genome = self.algorithm.mutation, self.problem.genome
        if not isinstance(mutation, SiteMutation) or not self._is_long_stall(
            self._mean_stall_generations, min_fraction=0.1
        ):
            return None
        changes_per_child = (mutation.per_gene or 0) * genome.length
        relative_distance = self._measure_mutation_distance(mutation)
        if (
            changes_per_child < 3
            or relative_distance < _RANDOMIZED_DISTANCE_RATIO
            or not self._is_long_stall(self._best_stall_generations, min_fraction=0.1)
        ):
            return None
        return Finding(
            "random_search",
            "The mutation rate is too high for selection to act.",
            f"It changes {changes_per_child:,.0f} of each child's {genome.length:,} genes, which takes the child "
            f"{min(relative_distance, 1):.0%} of the way to a random one. The mean has not improved in "
            f"{self._mean_stall_generations:,} generations.",
            "one mutation per child",
            {"mutation": {"kind": mutation.kind, "per_gene": 1 / genome.length}},
            self.start_generation,
        )

    def _detect_lost_alleles(self) -> Finding | None:
        genome, mutation = self.problem.genome, self.algorithm.mutation
        if not isinstance(genome, Bits | Integers) or not self._is_long_stall(self._best_stall_generations):
            return None
        fixed_gene_count = int((self._genomes == self._genomes[0]).all(axis=0).sum())
        per_generation = _estimate_changes_per_child(mutation, genome.length) * len(self._genomes)
        if (
            fixed_gene_count < genome.length / 2
            or per_generation > genome.length / 50
            or not self._can_improve
        ):
            return None
        recovery_text = (
            f"Mutation touches each only once in {genome.length / per_generation:,.0f} generations."
            if per_generation
            else "No mutation changes a value, so the others can never return."
        )
        return Finding(
            "lost_alleles",
            "Alleles have been lost.",
            f"Everyone has the same value in {fixed_gene_count:,} of {genome.length:,} genes. {recovery_text}",
            "one mutation per child",
            {"mutation": self._default_mutation.model_dump()},
            max(self.state.best.generation, self.start_generation),
        )

    def _detect_premature_convergence(self) -> Finding | None:
        population_diversity = compute_diversity(self._genomes, self.problem.genome)
        stagnation = self._describe_stagnation()
        if not stagnation or population_diversity > _CONVERGED_DISTANCE_RATIO * self._random_distance:
            return None
        remedies = self._suggest_diversity_settings()
        if not remedies or not self._can_improve:
            return None
        return Finding(
            "converged",
            "The population has converged prematurely.",
            f"Diversity is down to {population_diversity:.1%}, and {stagnation}, "
            + (
                "short of the target."
                if self._target_scores
                else "though one mutation can still improve the best."
            ),
            " and ".join(title for title, _ in remedies.values()),
            {name: component for name, (_, component) in remedies.items()},
            self.start_generation,
        )

    def _describe_stagnation(self) -> str | None:
        if self._is_long_stall(self._best_stall_generations, min_fraction=0.25):
            return f"nothing better has appeared in {self._best_stall_generations:,} generations"
        # Real-valued genomes can improve by negligible amounts indefinitely.
        if isinstance(self.problem.genome, Reals) and self._target_scores:
            gap = min(self._target_scores) - self.problem.sign * self.state.best.value
            if gap > _TARGET_GAP_DEVIATIONS * self.state.statistics.deviation:
                return f"the values have clustered around {self.state.mean:.4g}"
        return None

    def _suggest_diversity_settings(self) -> dict[str, tuple[str, Json]]:
        """Return a description and replacement settings for each operator that reduces diversity."""
        algorithm, remedies = self.algorithm, {}
        if (
            self._measure_mutation_distance(algorithm.mutation)
            < self._measure_mutation_distance(self._default_mutation) / 2
        ):
            remedies["mutation"] = "more mutation", self._default_mutation.model_dump()
        # Among clones all probabilities are equal, so infer the pressure from the tournament size.
        if isinstance(algorithm.selection, Tournament) and algorithm.selection.size > 3:
            remedies["selection"] = "tournaments of two", {"kind": "tournament", "size": 2}
        return remedies

    def _detect_low_selection_pressure(self) -> Finding | None:
        selection, fitness = self.algorithm.selection, self.state.population.fitness
        # Other survivor selection schemes may supply the selection pressure themselves.
        if not isinstance(selection, Roulette) or self.algorithm.survival.kind != "generational":
            return None
        if self.algorithm.fitness_sharing:  # A flat wheel is then the intended equilibrium.
            return None
        if not np.isfinite(fitness).all() or (fitness == np.median(fitness)).mean() > 0.5:
            return None
        sign = self.problem.fitness_sign
        probabilities = selection.compute_probabilities(fitness, sign, self.state.generation)
        if sign * (probabilities @ fitness - fitness.mean()) > _MIN_SELECTION_INTENSITY * fitness.std():
            return None
        expected_counts = probabilities * len(probabilities)
        return Finding(
            "flat_wheel",
            "The wheel is nearly flat.",
            f"The best can expect {expected_counts.max():.2f} matings and the worst {expected_counts.min():.2f}, "
            "so parents are chosen almost at random.",
            "sigma scaling",
            {"selection": {"kind": "sigma", "sampling": selection.sampling}},
            self.start_generation,
        )

    @property
    def _genomes(self) -> Genomes:
        return self.state.population.genomes

    @property
    def _elapsed_generations(self) -> int:
        return self.state.generation - self.start_generation

    @property
    def _best_stall_generations(self) -> int:
        return self.state.generation - self.state.best.generation

    @property
    def _mean_stall_generations(self) -> int:
        return self.state.generation - self.state.steady_since

    def _is_long_stall(self, stall_generations: int, min_fraction: float = 0.0) -> bool:
        return stall_generations >= max(MIN_STALL_GENERATIONS, min_fraction * self.state.generation)

    @cached_property
    def _target_scores(self) -> list[float]:
        """The maximised scores of the run's target and the problem's default target, if set."""
        target_scores = (
            stop.get_target_score(self.problem.sign) for stop in (self.stop, self.problem.get_default_stop())
        )
        return [target_score for target_score in target_scores if not np.isnan(target_score)]

    @property
    def _is_solved(self) -> bool:
        return any(
            self.problem.sign * self.state.best.feasible_value >= target_score
            for target_score in self._target_scores
        )

    @cached_property
    def _can_improve(self) -> bool:
        """Whether the best value is short of the target or, without a target, a sampled mutant improves on it."""
        best, sign = self.state.best, self.problem.sign
        if best.violation:
            return True
        if self.problem.is_evaluation_slow:
            return bool(self._target_scores) and not self._is_solved
        if self._target_scores:
            random_scores = (
                sign
                * self.problem.evaluate_population(
                    self.problem.genome.sample_genomes(11, create_rng(0, 0))
                ).values
            )
            target_score = min(self._target_scores)
            return not target_score - sign * best.value < _NEAR_TARGET_FRACTION * (
                target_score - np.median(random_scores)
            )
        mutants = self._create_mutants(
            self._default_mutation, np.repeat(best.genes[None], _MUTATION_SAMPLE_SIZE, axis=0)
        )
        return bool(
            (
                sign * get_feasible_values(self.problem.evaluate_population(mutants))
                > sign * best.value + 1e-6 * abs(best.value)
            ).any()
        )

    @cached_property
    def _default_mutation(self) -> Mutation:
        genome = self.problem.genome
        return MUTATIONS.kinds[genome.default_mutation].model_validate({}).resolve_defaults(genome)

    @cached_property
    def _random_distance(self) -> float:
        genome = self.problem.genome
        return compute_diversity(genome.sample_genomes(10, create_rng(0, 0)), genome) or 1.0

    def _measure_mutation_distance(self, mutation: Mutation) -> float:
        """Return the mean distance that `mutation` moves a genome, relative to the distance between random genomes."""
        before = self._genomes[np.arange(_MUTATION_SAMPLE_SIZE) % len(self._genomes)]
        combined = np.concatenate((before, self._create_mutants(mutation, before)))
        pairs = np.column_stack(
            (np.arange(_MUTATION_SAMPLE_SIZE), _MUTATION_SAMPLE_SIZE + np.arange(_MUTATION_SAMPLE_SIZE))
        )
        return self.problem.genome.compute_mean_distance(combined, pairs) / self._random_distance

    def _create_mutants(self, mutation: Mutation, genomes: Genomes) -> Genomes:
        genome, mutants = self.problem.genome, genomes.copy()
        mutation.apply_plan(mutation.sample_plan(genome, len(mutants), create_rng(0, 1)), genome, mutants)
        return mutants


def _estimate_changes_per_child(mutation: Mutation, length: int) -> float:
    if not mutation.changes_alleles:
        return 0.0
    if isinstance(mutation, SiteMutation):
        return mutation.per_child or (mutation.per_gene or 0.0) * length
    return 1.0
