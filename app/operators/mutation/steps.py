"""Mutations that add a random step to a numeric gene."""

import math
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome, Integers, Reals
from app.core.random import RngState, draw_normals, draw_uniform
from app.jit.decorators import kernel
from app.operators.mutation.base import SITES_FIELD, SiteMutation
from app.operators.plan import MAX_EXACT_INTEGER, MAX_MAGNITUDE, PlanField


class StepMutation(SiteMutation):
    """The plan's `steps` are added to the genes at its `sites`. Results are clamped to the bounds."""

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        assert isinstance(genome, Integers | Reals)
        _add_steps(children, plan["sites"], plan["steps"], genome.bounds)

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        is_integer = isinstance(genome, Integers)
        limit = MAX_EXACT_INTEGER if is_integer else MAX_MAGNITUDE
        return [
            SITES_FIELD,
            PlanField("steps", "site", np.float64, -limit, limit, is_integer=is_integer, label="step"),
        ]


class Creep(StepMutation):
    title = "Creep"
    help_text = "An integer moves a little up or down."
    kind: Literal["creep"] = "creep"
    genome_types = (Integers,)
    step: int = define_setting(1, "Maximum step", "A gene moves by 1 up to this much.", ge=1, le=10**9)

    def sample_plan_at_sites(self, sites: Indices, genome: Genome, rng: RngState) -> Plan:
        return {"sites": sites, "steps": _sample_integer_steps(sites, self.step, rng)}


class Gaussian(StepMutation):
    title = "Gaussian"
    help_text = "A bell-curved random step is added to a gene: mostly small, now and then large."
    kind: Literal["gaussian"] = "gaussian"
    genome_types = (Reals,)
    sigma: float | None = define_setting(
        None,
        "Step size σ",
        "The steps' standard deviation, in the gene's own units. Left empty, it follows the gene's range.",
        ge=0,
        le=1e300,
    )
    range_share: float = define_setting(
        0.1,
        "Relative step size",
        "Where σ is left empty, it is this fraction of each gene's range.",
        ge=0,
        le=1,
        unit="of the range",
        when={"sigma": [None]},
    )

    def sample_plan_at_sites(self, sites: Indices, genome: Genome, rng: RngState) -> Plan:
        assert isinstance(genome, Reals)
        sigma = self.range_share if self.sigma is None else self.sigma
        steps = _sample_normal_steps(sites, sigma, self.sigma is None, genome.widths, rng)
        return {"sites": sites, "steps": steps}


class Polynomial(StepMutation):
    title = "Polynomial"
    help_text = "A gene takes a step that is usually short, but can cross its whole range."
    kind: Literal["polynomial"] = "polynomial"
    genome_types = (Reals,)
    eta: float = define_setting(
        20.0, "Distribution index η", "A higher index makes shorter steps.", ge=0, le=10_000
    )

    def sample_plan_at_sites(self, sites: Indices, genome: Genome, rng: RngState) -> Plan:
        assert isinstance(genome, Reals)
        return {"sites": sites, "steps": _sample_polynomial_steps(sites, self.eta, genome.widths, rng)}


@kernel
def _sample_integer_steps(sites: Indices, max_step: int, rng: RngState) -> Floats:
    """Return a uniform integer from -`max_step` to `max_step`, other than 0, for each of `sites`."""
    steps = np.empty(len(sites))
    for site in range(len(sites)):
        step = np.floor(draw_uniform(rng) * (2 * max_step)) - max_step
        steps[site] = step + (step >= 0)
    return steps


@kernel
def _sample_polynomial_steps(sites: Indices, eta: float, widths: Floats, rng: RngState) -> Floats:
    steps = np.empty(len(sites))
    for site in range(len(sites)):
        signed_uniform = 2 * draw_uniform(rng) - 1
        root = math.sqrt(abs(signed_uniform)) if eta == 1 else math.pow(abs(signed_uniform), 1 / (eta + 1))
        steps[site] = math.copysign(1 - root, signed_uniform) * widths[sites[site, 1]]
    return steps


@kernel
def _sample_normal_steps(
    sites: Indices, sigma: float, is_relative: bool, widths: Floats, rng: RngState
) -> Floats:
    """Return steps with deviation `sigma`, which is a fraction of each gene's `widths` entry if `is_relative`."""
    steps = draw_normals(rng, len(sites))
    for site in range(len(sites)):
        steps[site] *= sigma * widths[sites[site, 1]] if is_relative else sigma
    return steps


@kernel
def _add_steps(children: Genomes, sites: Indices, steps: Floats, bounds: Genomes) -> None:
    for site in range(len(sites)):
        child, position = sites[site, 0], sites[site, 1]
        new_value = children[child, position] + steps[site]
        children[child, position] = min(max(new_value, bounds[0, position]), bounds[1, position])
