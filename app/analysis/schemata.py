"""Schemata, and the lower bound of Holland's schema theorem."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.algorithms.base import Algorithm
from app.algorithms.genetic import Genetic
from app.core.arrays import BoolArray, Genomes, Indices
from app.core.component import Component, ConfigModel
from app.core.errors import FieldValidationError
from app.core.genomes import Bits, Genome
from app.core.problem import Json, Problem
from app.core.state import State
from app.operators.crossover.base import Recombination
from app.operators.mutation.base import SiteMutation
from app.operators.selection.proportional import Roulette

# The operator kinds that the theorem assumes. "none" is equivalent to a rate of 0.
_ASSUMED_KINDS = {
    "selection": ("roulette",),
    "crossover": ("one_point", "none"),
    "mutation": ("bit_flip", "none"),
    "local_search": ("none",),
    "repair": ("none",),
    "survival": ("generational",),
}


@dataclass(frozen=True)
class Schema:
    """A pattern such as 1**0*1, in which * matches either bit. Positions after its end are wildcards."""

    pattern: str
    length: int

    @staticmethod
    def parse_pattern(text: str, genome: Genome) -> Schema:
        """Parse `text` as a schema for `genome`. Whitespace is ignored, and # is a synonym for *."""
        if not isinstance(genome, Bits):
            raise FieldValidationError("pattern", f"pattern requires a genome of bits, got {genome.kind}")
        pattern = "".join(text.split()).replace("#", "*")
        if invalid_symbols := pattern.strip("01*"):
            raise FieldValidationError(
                "pattern", f"pattern must contain only 0, 1 and *, got {invalid_symbols[0]!r}"
            )
        if len(pattern) > genome.length:
            raise FieldValidationError(
                "pattern",
                f"pattern must have at most {genome.length} symbols (the genome length), got {len(pattern)}",
            )
        return Schema(pattern, genome.length)

    @cached_property
    def fixed_positions(self) -> Indices:
        return np.flatnonzero([symbol != "*" for symbol in self.pattern])

    @cached_property
    def bits(self) -> Genomes:
        return np.array([int(symbol) for symbol in self.pattern if symbol != "*"], np.uint8)

    @property
    def order(self) -> int:
        return len(self.fixed_positions)

    @property
    def defining_length(self) -> int:
        return int(self.fixed_positions[-1] - self.fixed_positions[0]) if self.order else 0

    def match_genomes(self, genomes: Genomes) -> BoolArray:
        return np.asarray((genomes[:, self.fixed_positions] == self.bits).all(axis=1))

    def to_json(self) -> Json:
        return {name: getattr(self, name) for name in ("pattern", "length", "order", "defining_length")}


def compute_schema_statistics(schema: Schema, problem: Problem, state: State, algorithm: Algorithm) -> Json:
    """Return the statistics of `schema` in `state`, and the bound on its next instance count under `algorithm`."""
    fitness, is_instance = state.population.fitness, schema.match_genomes(state.population.genomes)
    is_finite, instance_count = np.isfinite(fitness), int(is_instance.sum())
    row = {
        "generation": state.generation,
        "population": len(fitness),
        "instances": instance_count,
        "schema_fitness": fitness[is_instance & is_finite].mean()
        if (is_instance & is_finite).any()
        else math.nan,
        "mean_fitness": fitness[is_finite].mean() if is_finite.any() else math.nan,
    }
    fitness_ratio = crossover_survival = mutation_survival = bound = math.nan
    if isinstance(algorithm, Genetic):
        # Selection probabilities replace raw fitness, so the bound also covers costs and negative values.
        roulette = algorithm.selection if isinstance(algorithm.selection, Roulette) else Roulette()
        selection_probability = float(
            roulette.compute_probabilities(fitness, problem.fitness_sign, state.generation)[is_instance].sum()
        )
        fitness_ratio = selection_probability * len(fitness) / instance_count if instance_count else math.nan
        crossover_survival, mutation_survival = _compute_survival_probabilities(schema, algorithm)
        bound = algorithm.population * selection_probability * crossover_survival * mutation_survival
    return row | {
        "advantage": fitness_ratio,
        "uncut": crossover_survival,
        "unmutated": mutation_survival,
        "next_bound": bound,
    }


def _compute_survival_probabilities(schema: Schema, algorithm: Genetic) -> tuple[float, float]:
    """Return lower bounds on the probabilities that `schema` survives `algorithm`'s crossover and its mutation."""
    crossover, mutation = algorithm.crossover, algorithm.mutation
    crossover_rate = crossover.rate if isinstance(crossover, Recombination) else 0.0
    mutation_rate = 0.0
    if isinstance(mutation, SiteMutation) and mutation.changes_alleles:
        mutation_rate = mutation.per_gene or (mutation.per_child or 0.0) / schema.length
    crossover_survival = 1 - crossover_rate * schema.defining_length / max(schema.length - 1, 1)
    return crossover_survival, (1 - mutation_rate) ** schema.order


def list_assumption_violations(algorithm: Algorithm) -> list[str]:
    """Return the settings of `algorithm` that violate the schema theorem's assumptions."""
    if not isinstance(algorithm, Genetic):
        return [f"algorithm: {algorithm.title}"]
    violations = []
    for name, component in algorithm:
        if name in _ASSUMED_KINDS and component.kind not in _ASSUMED_KINDS[name]:
            violations.append(f"{name.replace('_', ' ')}: {component.title}")
        elif isinstance(component, ConfigModel) and not isinstance(component, Component):
            violations.append(f"add-on: {component.title}")
    if isinstance(algorithm.mutation, SiteMutation) and algorithm.mutation.per_child:
        violations.append("mutation rate: per child")
    return violations + ([f"elites: {algorithm.elites}"] if algorithm.elites else [])


def average_statistics(runs: list[list[Json]]) -> list[Json]:
    """Return the mean statistics of `runs` per generation, ignoring NaN entries."""
    names = list(runs[0][0])
    table = np.array([[list(row.values()) for row in rows] for rows in runs], np.float64)
    with np.errstate(invalid="ignore"):
        means = np.nansum(table, axis=0) / np.isfinite(table).sum(axis=0)
    return [dict(zip(names, row, strict=True)) | {"generation": g} for g, row in enumerate(means.tolist())]
