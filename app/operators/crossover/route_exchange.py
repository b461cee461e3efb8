"""Route exchange crossover, after the selective route exchange of Nagata and Kobayashi (2010)."""

import math
from typing import Literal, NamedTuple

import numpy as np

from app.core.arrays import Genes, Genomes, Indices, Plan
from app.core.component import define_setting
from app.core.genomes import Genome
from app.core.problem import Json
from app.core.random import RngState, draw_uniforms
from app.operators.crossover.base import Recombination
from app.operators.deliveries.insertion import complete_giant_tour
from app.operators.gene_sources import NEW
from app.operators.plan import PlanField
from app.representations.giant_tour import GiantTour


class _Exchange(NamedTuple):
    """The genes of a child before reinsertion."""

    taken_routes: list[Genes]
    kept_routes: list[Genes]
    missing_genes: Genes


class RouteExchange(Recombination):
    title = "Route exchange"
    help_text = (
        "A child takes its mate's routes around one customer, drops the routes of its own that they mostly cover, "
        "and reinserts the customers left over."
    )
    kind: Literal["route_exchange"] = "route_exchange"
    genome_types = (GiantTour,)
    share: float = define_setting(
        0.5, "Share of routes", "The largest fraction of the mate's routes that a child takes.", gt=0, le=1
    )

    def sample_plan(self, genome: Genome, pair_count: int, rng: RngState) -> Plan:
        return super().sample_plan(genome, pair_count, rng) | {
            "centers": (draw_uniforms(rng, pair_count) * genome.length).astype(np.int64),
            "route_shares": draw_uniforms(rng, pair_count) * self.share,
        }

    def apply_plan(self, plan: Plan, genome: Genome, genomes: Genomes, parents: Indices) -> Genomes:
        assert isinstance(genome, GiantTour)
        children = genomes[parents]
        for index in np.flatnonzero(plan["crossed"].repeat(2)).tolist():
            exchange = _exchange_routes(plan, genome, genomes[parents[[index, index ^ 1]]], index)
            routes = exchange.taken_routes + exchange.kept_routes
            children[index] = np.concatenate([*routes, exchange.missing_genes])
            complete_giant_tour(genome.instance, children[index], np.cumsum([0, *map(len, routes)]))
        return children

    def declare_plan(self, genome: Genome) -> list[PlanField]:
        return [
            *super().declare_plan(genome),
            PlanField("centers", "pair", high=genome.length - 1, content="index", label="customer"),
            PlanField("route_shares", "pair", np.float64, content="fraction", label="share of routes"),
        ]

    def trace_donors(self, plan: Plan, genome: Genome, parents: Genomes, index: int, child: Genes) -> Indices:
        assert isinstance(genome, GiantTour)
        exchange, donors = _exchange_routes(plan, genome, parents, index), np.full(len(child), index)
        donors[np.concatenate(exchange.taken_routes)], donors[exchange.missing_genes] = index ^ 1, NEW
        return np.asarray(donors[child])

    def describe_child_plan(self, child_plan: Json) -> dict[str, str]:
        share, customer = child_plan["route_shares"], child_plan["centers"] + 1
        return {
            "crossover": f"{{child}} takes the routes of {{mate}} nearest to customer {customer:,} ({share:.1%} of them, "
            "rounded up), keeps {kept} in the routes of {own}, and reinserts {created} at the least cost"
        }


def _exchange_routes(plan: Plan, genome: GiantTour, parents: Genomes, index: int) -> _Exchange:
    """Return the exchange that `plan` specifies for child `index`. `parents` holds its own parent and the mate."""
    own_routes, mate_routes = map(genome.split_genes, parents)
    ranks = np.argsort(genome.instance.neighbors[plan["centers"][index // 2] + 1])  # By gene.
    taken_count = max(math.ceil(plan["route_shares"][index // 2] * len(mate_routes)), 1)
    taken_routes = sorted(mate_routes, key=lambda route: ranks[route].min())[:taken_count]
    is_free = np.ones(genome.length, np.bool_)
    is_free[np.concatenate(taken_routes)] = False
    kept_routes = [route[is_free[route]] for route in own_routes if 2 * is_free[route].sum() > len(route)]
    for route in kept_routes:
        is_free[route] = False
    return _Exchange(taken_routes, kept_routes, parents[0][is_free[parents[0]]])
