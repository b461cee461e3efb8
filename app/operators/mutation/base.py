"""Mutation base classes and mutation site sampling."""

import math
from abc import abstractmethod
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Genome
from app.core.random import RngState, draw_integer, draw_uniform, draw_uniforms
from app.jit.decorators import kernel
from app.operators.base import InPlaceOperator
from app.operators.plan import PlanField

SITES_FIELD = PlanField("sites", "site", width=2, content="site", label="child, gene", trace_name="positions")


def declare_child_rate(default: float | None) -> Any:
    """Return the setting `per_child` with the given `default`."""
    description = "The chance that a child mutates once."
    return define_setting(default, "Mutation rate", description, ge=0, le=1, unit="per child", basic=True)


class Mutation(InPlaceOperator):
    changes_alleles: ClassVar[bool] = True
    # Individuals also carry the order of their genes, which `mutate_gene_orders` mutates and crossover follows.
    carries_gene_order: ClassVar[bool] = False

    @abstractmethod
    def sample_plan(self, genome: Genome, count: int, rng: RngState) -> Plan: ...

    @abstractmethod
    def get_rate(self) -> float:
        """Return the configured mutation rate, per gene or per child."""

    @abstractmethod
    def sample_plan_at_rates(self, genome: Genome, rates: Floats, rng: RngState) -> Plan:
        """Return a plan for children with individual `rates`, in the unit of `get_rate`."""

    @abstractmethod
    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        """Change `children` in place."""

    def scale_rate(self, factor: float) -> Self:
        """Return a copy whose rate is multiplied by `factor`, up to 1."""
        rates = {name: getattr(self, name, None) for name in ("per_gene", "per_child")}
        return self.model_copy(update={name: min(rate * factor, 1.0) for name, rate in rates.items() if rate})

    def mutate_gene_orders(self, plan: Plan, genome: Genome, orders: Genomes) -> None:
        """Apply `plan` in place to the children's gene `orders`, if `carries_gene_order`."""


class NoMutation(Mutation):
    title = "None"
    help_text = "Children stay as crossover made them, so a gene that is lost never returns."
    kind: Literal["none"] = "none"
    changes_alleles = False

    def sample_plan(self, genome: Genome, count: int, rng: RngState) -> Plan:
        return {}

    def get_rate(self) -> float:
        return 0.0

    def sample_plan_at_rates(self, genome: Genome, rates: Floats, rng: RngState) -> Plan:
        return {}

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        return


class ChildMutation(Mutation):
    """A mutation that changes a child at most once, and whose plan has a row for every child."""

    per_child: float = declare_child_rate(0.2)

    def sample_plan(self, genome: Genome, count: int, rng: RngState) -> Plan:
        return self.sample_plan_at_rates(genome, np.full(count, self.per_child), rng)

    def get_rate(self) -> float:
        return self.per_child


class SiteMutation(Mutation):
    """A mutation whose plan lists, in `sites`, a (child, position) row for each change."""

    default_per_child: ClassVar[float | None] = None  # None: the default rate is 1 / length per gene.

    per_gene: float | None = define_setting(
        None, "Mutation rate", "The chance that each gene mutates.", ge=0, le=1, unit="per gene", basic=True
    )
    per_child: float | None = declare_child_rate(None)

    @model_validator(mode="after")
    def _check_single_rate(self) -> Self:
        if self.per_gene is not None and self.per_child is not None:
            raise FieldValidationError("per_child", "Give the rate either per_gene or per_child, not both")
        return self

    def resolve_defaults(self, genome: Genome) -> Self:
        if self.per_gene is not None or self.per_child is not None:
            return self
        if self.default_per_child is not None:
            return self.model_copy(update={"per_child": self.default_per_child})
        return self.model_copy(update={"per_gene": 1 / genome.length})

    def sample_plan(self, genome: Genome, count: int, rng: RngState) -> Plan:
        return self.sample_plan_at_sites(self.sample_sites(genome, count, rng), genome, rng)

    def get_rate(self) -> float:
        return self.per_gene or self.per_child or 0.0

    def sample_plan_at_rates(self, genome: Genome, rates: Floats, rng: RngState) -> Plan:
        return self.sample_plan_at_sites(self.sample_sites_at_rates(genome, rates, rng), genome, rng)

    def sample_plan_at_sites(self, sites: Indices, genome: Genome, rng: RngState) -> Plan:
        """Return the plan for `sites`, including any further random values per site."""
        return {"sites": sites}

    def sample_sites_at_rates(self, genome: Genome, rates: Floats, rng: RngState) -> Indices:
        """Return sites for children with individual `rates`, by sampling at the maximum rate and thinning."""
        max_rate = float(rates.max())
        sampler = _sample_sites_per_child if self.per_gene is None else _sample_sites_per_gene
        sites = sampler(len(rates), genome.length, max_rate, rng)
        return sites.compress(max_rate * draw_uniforms(rng, len(sites)) < rates[sites[:, 0]], axis=0)

    def sample_sites(self, genome: Genome, count: int, rng: RngState) -> Indices:
        if (rate := self.per_gene) is not None:
            return _sample_sites_per_gene(count, genome.length, rate, rng)
        return _sample_sites_per_child(count, genome.length, self.per_child or 0.0, rng)

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [SITES_FIELD]


@kernel
def _sample_sites_per_gene(count: int, length: int, rate: float, rng: RngState) -> Indices:
    """Return sites at `rate` per gene. Geometric skips need one draw per mutation instead of one per gene."""
    gene_count = count * length
    # The capacity is ten standard deviations above the mean, which is exceeded with probability below 1e-20.
    sites = np.empty(
        (min(gene_count, int(gene_count * rate + 10 * math.sqrt(gene_count * rate)) + 30), 2), np.int64
    )
    scale = 1 / math.log1p(-rate) if rate < 1 else 0.0
    site_count, flat_index = 0, -1
    while rate > 0 and site_count < len(sites):
        skip = math.log(1 - draw_uniform(rng)) * scale
        if not skip < gene_count - flat_index - 1:
            break
        flat_index += int(skip) + 1
        child = np.int64(np.uint64(flat_index) // np.uint64(length))
        sites[site_count, 0], sites[site_count, 1] = child, flat_index - child * length
        site_count += 1
    return sites[:site_count]


@kernel
def _sample_sites_per_child(count: int, length: int, rate: float, rng: RngState) -> Indices:
    sites = np.empty((count, 2), np.int64)
    site_count = 0
    for child in range(count):
        if draw_uniform(rng) < rate:
            sites[site_count, 0], sites[site_count, 1] = child, draw_integer(rng, length)
            site_count += 1
    return sites[:site_count]
