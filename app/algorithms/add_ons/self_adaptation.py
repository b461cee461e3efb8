"""Self-adaptation: each individual carries its own rates, as factors of the configured rates."""

from dataclasses import dataclass, field

import numpy as np

from app.algorithms.offspring import Trait
from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.component import ConfigModel, define_setting
from app.core.genomes import Genome
from app.core.population import Columns, Population
from app.core.portable_math import compute_exp
from app.core.random import RngState, draw_normals, draw_uniforms
from app.operators.crossover.base import Crossover, Recombination
from app.operators.mutation.base import Mutation

RATE_FACTORS = {"crossover": "crossover_factor", "mutation": "mutation_factor"}  # Column names, by operator.


class SelfAdaptation(ConfigModel):
    title = "Self-adaptive rates"
    help_text = (
        "Offspring inherit their crossover and mutation rates with small changes, so good rates spread."
    )

    learning_rate: float = define_setting(
        0.2,
        "Learning rate",
        "An offspring's rates differ from its parents' by about this fraction.",
        ge=0,
        le=2,
    )
    reach: float = define_setting(
        10.0,
        "Maximum factor",
        "Rates stay within this factor of the configured rates.",
        ge=1,
        le=1000,
        unit="times",
    )


@dataclass
class AdaptiveRates(Trait):
    """Per-offspring rates, which replace those of `crossover` and `mutation`."""

    settings: SelfAdaptation
    crossover: Crossover
    mutation: Mutation
    population: Population
    parent_indices: Indices
    factors: Columns = field(default_factory=dict)  # One entry for each of `parent_indices`.

    def adjust_crossover_plan(self, plan: Plan, rng: RngState) -> Plan:
        """Cross each pair at the mean of its offspring's rates."""
        if not isinstance(self.crossover, Recombination):
            return plan
        rates = self._sample_rates(RATE_FACTORS["crossover"], self.crossover.rate, rng)
        rates = (rates[::2] + rates[1::2]) / 2
        return plan | {"rates": rates, "crossed": draw_uniforms(rng, len(rates)) < rates}

    def sample_mutation_plan(self, genome: Genome, births: Indices, rng: RngState) -> Plan | None:
        if self.mutation.kind == "none":
            return None
        rates = self._sample_rates(RATE_FACTORS["mutation"], self.mutation.get_rate(), rng)[births]
        return self.mutation.sample_plan_at_rates(genome, rates, rng) | {"rates": rates}

    def apply_mutation_plan(
        self, plan: Plan, genome: Genome, births: Indices, genomes: Genomes, rng: RngState
    ) -> Columns:
        if len(births) == len(self.parent_indices):
            return self.factors
        return {name: factors[births] for name, factors in self.factors.items()}

    def _sample_rates(self, name: str, rate: float, rng: RngState) -> Floats:
        """Mutate the factors in column `name` before use, so that selection acts on the rate that was applied."""
        inherited = self.population.columns[name][self.parent_indices]
        factors = np.sqrt(inherited[::2] * inherited[1::2]).repeat(2)
        factors *= compute_exp(self.settings.learning_rate * draw_normals(rng, len(factors)))
        max_factor = self.settings.reach
        self.factors[name] = factors.clip(1 / max_factor, max_factor if rate * max_factor <= 1 else 1 / rate)
        return np.minimum(rate * self.factors[name], 1.0)
