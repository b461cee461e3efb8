"""Capture-the-flag, after Andrew Nelson's work on competitive evolution of robot controllers."""

import zlib
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from app.core.arrays import Floats, Genes, Genomes
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Reals
from app.core.population import Population
from app.core.problem import EvaluationContext, Goal, Json, Measure, Objective, Problem
from app.core.random import RngState, create_rng
from app.core.state import State
from app.core.stop import StopCriteria
from app.problems.robots import layout
from app.problems.robots.arena import BASE_RADIUS, BEARING_COUNT, RADIUS, SENSOR_RANGE, build_arena
from app.problems.robots.body import RAY_COUNT, RAY_SPACING, SENSOR_COUNT
from app.problems.robots.game import (
    Game,
    compute_win_rates_against_script,
    sample_genomes,
    update_hall_of_fame,
)
from app.problems.robots.match import CAPTURE_RADIUS, OUTCOME
from app.problems.robots.network import GENES_PER_NEURON, MAX_WEIGHT
from app.problems.robots.presets import PRESETS
from app.problems.robots.replays import TRACK_STRIDE, build_replay, build_route

MATCH_STEPS = 300
TRIAL_MATCHES = 20
_MAX_DISPLAYED_ROUTES = 10


class Robots(Problem):
    title = "Robots"
    help_text = "Robots with neural networks learn capture-the-flag, with no teacher but each other."
    group = "Programs and players"
    rank = 50
    kind: Literal["robots"] = "robots"
    maze: int = define_setting(6, "Maze", "Each number gives another maze.", ge=0, le=10**6, basic=True)
    walls: float = define_setting(
        1.0, "Walls", "With none, the field is open.", ge=0, le=1, unit="of the maze"
    )
    team: int = define_setting(
        2, "Team", "All robots of a team run one network.", ge=1, le=4, unit="robots", basic=True
    )
    neurons: int = define_setting(
        8, "Hidden neurons", "Between the senses and the wheels.", ge=1, le=12, unit="neurons"
    )
    senses: Literal["compass", "tactical"] = define_setting(
        "compass",
        "Senses",
        "A compass points at the flags and the nearest rival through walls. Tactical senses follow the shortest "
        "route to the flag, and tell intruders from defenders.",
    )
    matches: int = define_setting(
        6,
        "Matches",
        "In a generation every team plays the same rivals, from the same starts.",
        ge=1,
        le=32,
        unit="per team",
    )
    veterans: int = define_setting(
        1,
        "Hall of fame",
        "Matches against champions of the past, so that old tricks are not forgotten.",
        ge=0,
        le=32,
        unit="of the matches",
    )
    distance_score: bool = define_setting(
        True,
        "Distance score",
        "Of teams with equal wins, the one that gets nearer the flag, or sooner, is ahead.",
    )
    counts_losses: bool = define_setting(
        False, "Losses count", "Each lost match costs a point, so that defending pays as well as attacking."
    )

    relative = True
    baseline_description = f"The fraction of {TRIAL_MATCHES} fixed matches won against the scripted team"
    presets = PRESETS
    keywords = "neuroevolution, evolutionary robotics, competitive co-evolution, self-play"
    gallery_preset = "best"
    poster_seconds = 15

    @model_validator(mode="after")
    def _check_veteran_count(self) -> Self:
        if self.veterans > self.matches:
            raise FieldValidationError(
                "veterans", f"veterans must be at most matches ({self.matches}), got {self.veterans}"
            )
        return self

    @cached_property
    def inner_walls(self) -> list[layout.Wall]:
        return layout.generate_inner_walls(self.maze, self.walls)

    @cached_property
    def game(self) -> Game:
        arena = build_arena(layout.rasterize_walls(self.inner_walls), self.senses == "tactical")
        return Game(arena, self.team, MATCH_STEPS)

    @cached_property
    def genome(self) -> Reals:
        length = self.neurons * GENES_PER_NEURON
        return Reals(length, np.repeat([[-MAX_WEIGHT], [MAX_WEIGHT]], length, axis=1))

    @cached_property
    def objective(self) -> Objective:
        starts = self.game.sample_mirrored_starts(TRIAL_MATCHES, create_rng(-1, 0))  # No run has this seed.
        return compute_win_rates_against_script, (self.game.arena, starts, MATCH_STEPS)

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        name = "Net wins" if self.counts_losses else "Wins"
        return Measure(f"{name} plus distance score" if self.distance_score else name)

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=1000)

    def evaluate_population(self, genomes: Genomes, context: EvaluationContext | None = None) -> Population:
        if context is None:
            return super().evaluate_population(genomes)
        parents, rng = context.parents, context.rng
        if parents is None:
            values = self._play_tournament(genomes, sample_genomes(genomes, self.matches, rng), rng)
            return Population(genomes, values, values)
        best_genome = parents.genomes[self.sample_indices(parents, 1)]
        context.auxiliary_state = update_hall_of_fame(context.auxiliary_state, best_genome, rng)
        peers = sample_genomes(parents.genomes, self.matches - self.veterans, rng)
        opponents = np.concatenate(
            (peers, sample_genomes(context.auxiliary_state["hall"], self.veterans, rng))
        )
        # Re-evaluate the parents, since their previous scores were against other opponents.
        values = self._play_tournament(np.concatenate((parents.genomes, genomes)), opponents, rng)
        parent_values, values = values[: len(parents)], values[len(parents) :]
        context.parents = Population(parents.genomes, parent_values, parent_values, parents.columns)
        return Population(genomes, values, values)

    def _play_tournament(self, teams: Genomes, opponents: Genomes, rng: RngState) -> Floats:
        results = self.game.play_matches(teams, opponents, self.game.sample_starts(len(opponents), rng))
        wins, distance = self.game.compute_scores(results)
        if self.counts_losses:
            wins -= (results[..., OUTCOME] < 0).sum(axis=1)
        return wins + distance if self.distance_score else wins

    def evaluate_against_baselines(self, genes: Genes) -> Floats:
        """Return the win and loss rates of `genes` against random teams, then against the scripted team."""
        rng = create_rng(-1 - zlib.crc32(genes.tobytes()), 2)  # Starts independent of those for fitness.
        starts = self.game.sample_mirrored_starts(TRIAL_MATCHES, rng)
        opponents = self.genome.sample_genomes(TRIAL_MATCHES // 2, rng), None
        outcomes = [
            self.game.play_matches(genes[None], opponent, starts)[0, :, OUTCOME] for opponent in opponents
        ]
        return np.array([(outcome == result).mean() for outcome in outcomes for result in (1, -1)])

    def observe_population(self, population: Population) -> Floats:
        return self.evaluate_against_baselines(population.genomes[self.sample_indices(population, 1)[0]])

    def format_value(self, value: float) -> str:
        return f"{round(value, 2):g} points"

    def decode_solution(self, genes: Genes) -> Json:
        weights, outcome_rates = (
            genes.reshape(self.neurons, GENES_PER_NEURON),
            self.evaluate_against_baselines(genes).tolist(),
        )
        return {
            "from_senses": weights[:, :SENSOR_COUNT].tolist(),
            "to_outputs": weights[:, SENSOR_COUNT:].tolist(),
            "trial_matches": TRIAL_MATCHES,
        } | dict(
            zip(
                ("beats_random", "loses_to_random", "beats_script", "loses_to_script"),
                outcome_rates,
                strict=True,
            )
        )

    def build_scene_data(self) -> Json:
        return {
            "width": layout.WIDTH,
            "height": layout.HEIGHT,
            "blocks": layout.build_wall_rectangles(self.inner_walls),
            "flags": layout.FLAG_POSITIONS,
            "base": BASE_RADIUS,
            "reach": CAPTURE_RADIUS,
            "radius": RADIUS,
            "range": SENSOR_RANGE,
            "rays": (np.arange(RAY_COUNT) - RAY_COUNT // 2) * RAY_SPACING * 2 * np.pi / BEARING_COUNT,
            "neurons": self.neurons,
            "largest_weight": MAX_WEIGHT,
            "stride": TRACK_STRIDE,
            "steps": MATCH_STEPS,
        }

    def build_frame_data(self, state: State) -> Json:
        rng, population = create_rng(-1, 3 + state.generation), state.population
        best_genome, start = state.best.genes[None], self.game.sample_starts(1, rng)
        runner_up = population.genomes[self.sample_indices(population, len(population))[:2]][
            -1:
        ]  # Or itself, if alone.
        opponents = {"runner_up": runner_up, "random": self.genome.sample_genomes(1, rng), "script": None}
        sampled_genomes = population.genomes[self.sample_indices(population, _MAX_DISPLAYED_ROUTES + 1)[1:]]
        return {
            "weights": best_genome.reshape(self.neurons, -1).round(2),
            "matches": {
                name: build_replay(self.game, best_genome, opponent, start)
                for name, opponent in opponents.items()
            },
            "routes": [build_route(self.game, team[None], best_genome, start) for team in sampled_genomes],
            "trials": state.observation_log,
        }
