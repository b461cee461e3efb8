"""Particle swarm optimisation. The population is the particles' personal bests."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal

import numpy as np

from app.algorithms.base import StageObserver, null_observer
from app.algorithms.one_to_one import OneToOneSearch, explain_replacement, finish_generation
from app.algorithms.searcher import clamp_to_evaluation_budget
from app.core.arrays import Plan
from app.core.component import define_setting
from app.core.derivation import (
    SAMPLING_STAGE,
    Derivation,
    DerivationStep,
    Layer,
    Term,
    build_layer,
    format_gene_count,
)
from app.core.genomes import Reals
from app.core.population import Population
from app.core.problem import EvaluationContext, Problem
from app.core.random import RngState, draw_uint16s
from app.core.state import State, StepResult
from app.core.stop import StopCriteria
from app.operators.plan import PlanField
from app.operators.vectors.velocity import DRAW_SCALE, find_leaders, move_particles

POSITIONS, _VELOCITIES = "swarm.positions", "swarm.velocities"  # Keys of the auxiliary state.
_DISPLAYED_PARTICLES, _DISPLAYED_ROWS = 40, 12
_PER_GENE_ARRAYS = ("origins", "velocities", "cognitive_draws", "social_draws")


class ParticleSwarm(OneToOneSearch):
    title = "Particle swarm"
    help_text = (
        "Each particle keeps some of its velocity, and is pulled towards its own best point and the best "
        "point of its neighbours."
    )
    plan_fields = MappingProxyType(
        {SAMPLING_STAGE: tuple(PlanField(name, "offspring", per_gene=True) for name in _PER_GENE_ARRAYS)}
    )
    kind: Literal["particle_swarm"] = "particle_swarm"
    population: int = define_setting(
        40, "Particles", "The size of the swarm.", ge=1, le=100_000, basic=True, live=False
    )
    topology: Literal["global", "ring"] = define_setting(
        "global",
        "Topology",
        "Whose best points a particle knows. On a ring, news spreads slowly, so the swarm explores for longer.",
        labels={"global": "Global: the whole swarm", "ring": "Ring: two neighbours"},
        basic=True,
    )
    # The defaults are equivalent to Clerc and Kennedy's (2002) constriction with φ = 4.1.
    inertia: float = define_setting(
        0.7298, "Inertia w", "The fraction of its velocity that a particle keeps.", ge=0, le=1.2, basic=True
    )
    cognitive: float = define_setting(
        1.4962,
        "Cognitive weight c₁",
        "The largest pull towards the particle's own best.",
        ge=0,
        le=4,
        basic=True,
    )
    social: float = define_setting(
        1.4962, "Social weight c₂", "The largest pull towards its neighbours' best.", ge=0, le=4, basic=True
    )

    def initialize_population(self, problem: Problem, stop: StopCriteria, rng: RngState) -> StepResult:
        result = super().initialize_population(problem, stop, rng)
        positions = result.population.genomes
        velocities = (problem.genome.sample_genomes(len(positions), rng) - positions) / 2
        result.auxiliary_state = (result.auxiliary_state or {}) | {
            POSITIONS: positions,
            _VELOCITIES: velocities,
        }
        return result

    def run_generation(
        self, problem: Problem, state: State, stop: StopCriteria, rng: RngState, observer: StageObserver
    ) -> StepResult:
        genome, sign, bests = problem.genome, problem.fitness_sign, state.population
        assert isinstance(genome, Reals)
        count = clamp_to_evaluation_budget(len(bests), state.evaluations, stop)
        origins, old_velocities = state.auxiliary_state[POSITIONS], state.auxiliary_state[_VELOCITIES]

        leaders = find_leaders(bests.fitness, sign, self.topology == "ring")
        draws = draw_uint16s(rng, count * 2 * genome.length).reshape(count, 2, -1)
        weights = (self.inertia, self.cognitive, self.social)
        positions, velocities = move_particles(
            origins, old_velocities, bests.genomes, leaders, draws, weights, genome.bounds
        )
        genomes = positions[:count]
        if observer is not null_observer:
            arrays = (origins, old_velocities, draws[:, 0] * DRAW_SCALE, draws[:, 1] * DRAW_SCALE)
            plan = dict(zip(_PER_GENE_ARRAYS, arrays, strict=True))
            observer(
                SAMPLING_STAGE, plan | {"parents": np.column_stack((np.arange(len(bests)), leaders))}, genomes
            )

        context = EvaluationContext(state.generation + 1, rng, state.auxiliary_state, bests)
        bests, particles = self.evaluate_offspring(problem, genomes, context)
        auxiliary_state = {POSITIONS: positions, _VELOCITIES: velocities}
        return finish_generation(bests, particles, sign, context, auxiliary_state, observer)

    def explain_offspring(
        self, parents: Population, offspring: Population, plans: Mapping[str, Plan], row: int
    ) -> Derivation:
        plan = {name: array[row] for name, array in plans[SAMPLING_STAGE].items()}
        origin, position, leader = plan["origins"], offspring.genomes[row], plan["parents"][1]
        own_best, leader_best = parents.genomes[plan["parents"]]
        terms = [
            Term("w × old velocity", self.inertia * plan["velocities"], "ink"),
            Term(f"+ c₁r₁ × (#{row} − x)", self.cognitive * plan["cognitive_draws"] * (own_best - origin)),
            Term(
                f"+ c₂r₂ × (#{leader} − x)",
                self.social * plan["social_draws"] * (leader_best - origin),
                "best",
            ),
        ]
        corners = np.cumsum([origin, *(term.values for term in terms)], axis=0)
        velocity = np.sum([term.values for term in terms], axis=0)
        velocity_step = DerivationStep(
            f"The particle at x keeps w = {self.inertia:.3g} of its velocity. It is pulled towards its personal "
            f"best, #{row}, and the best of {'the swarm' if self.topology == 'global' else 'its neighbourhood'}, "
            f"#{leader}. Each gene draws its own r₁ and r₂, from 0 to 1.",
            [*terms, Term("= New velocity", velocity, "change")],
            [
                build_layer("rings", f"own best #{row}", "population", own_best),
                build_layer("dots", f"leader #{leader}", "best", leader_best),
                *(
                    build_layer("arrows", label, term.color, *corners[index : index + 2])
                    for index, (label, term) in enumerate(
                        zip(("inertia", "cognitive", "social"), terms, strict=True)
                    )
                ),
                build_layer("arrows", "new velocity", "change", origin, corners[-1]),
            ],
        )
        is_stopped = ~np.isclose(
            position - origin, velocity, rtol=1e-9, atol=4 * np.spacing(abs(corners).max(axis=0))
        )
        bound_text = (
            f" It meets the bounds in {format_gene_count(is_stopped)}, where it stops and rebounds at half speed."
            if is_stopped.any()
            else ""
        )
        movement_step = DerivationStep(
            f"The particle moves by its velocity, and its new position is child {row + 1}.{bound_text}",
            [
                Term("Position x", origin, "ink"),
                Term("+ New velocity", velocity, "change"),
                Term(f"→ Child {row + 1}", position, "good", is_stopped),
            ],
            [
                build_layer("dots", "position x", "ink", origin),
                build_layer("arrows", "velocity", "change", origin, corners[-1]),
                build_layer("dots", "child", "good", position),
            ],
        )
        replacement = explain_replacement(
            parents, offspring, plans["survival"]["survivors"], row, "personal best"
        )
        return {"velocity": velocity_step, "movement": movement_step, "replacement": replacement}


def build_swarm_diagram(state: State) -> list[Layer]:
    """Return the first particles in `state`, with their velocities and personal bests."""
    bests = state.population.genomes
    rows = slice(min(len(bests), _DISPLAYED_PARTICLES if bests.shape[1] > 1 else _DISPLAYED_ROWS))
    positions, velocities = state.auxiliary_state[POSITIONS][rows], state.auxiliary_state[_VELOCITIES][rows]
    return [
        build_layer("lines", "to its best", "muted", positions, bests[rows]),
        build_layer("dots", "personal best", "population", bests[rows]),
        build_layer("arrows", "velocity", "change", positions, positions + velocities),
        build_layer("dots", "particle", "change", positions),
    ]
