"""The fish tank problem: shark fitness is the percentage of fish caught, fish fitness the percentage escaped."""

from functools import cached_property
from typing import Any, ClassVar, Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.competition import CompetitionSide, CompetitiveProblem, get_rival_population
from app.core.component import define_setting
from app.core.hall_of_fame import HallOfFame
from app.core.population import Population, argsort_by_score
from app.core.problem import Goal, Json, Measure, Objective, Preset
from app.core.random import RngState, create_rng, draw_seeds
from app.core.state import State
from app.core.stop import StopCriteria
from app.problems.fish_tank.movement import HEIGHT, WIDTH
from app.problems.fish_tank.simulation import STEPS_PER_POSE, record_hunt, simulate_hunts
from app.problems.fish_tank.steering import (
    APPROACH,
    MAX_WEIGHT,
    SPRINT,
    STEERING_GENOME,
    TRAITS,
    WALL_AVOIDANCE,
    SteeringGenome,
    describe_behavior,
)

_MAX_DISPLAYED_GENOMES = 40  # Of each population.
_SCRIPTED_HUNT_COUNT = 4
_SCRIPTED_GENOMES = np.zeros((1, STEERING_GENOME.length))
_SCRIPTED_GENOMES[0, [APPROACH, WALL_AVOIDANCE, SPRINT]] = -1.0, 1.0, 1.0

_GA_SETTINGS: Json = {
    "population": 20,
    "selection": {"kind": "tournament", "size": 3},
    "crossover": {"kind": "uniform"},
    "mutation": {"kind": "gaussian", "per_gene": 0.5, "sigma": 0.12},
}
_COEVOLUTION_SETTINGS = _GA_SETTINGS | {
    "kind": "coevolution",
    "opponents": 2,
    "veterans": 1,
    "rivals": _GA_SETTINGS,
}


class Fish(CompetitionSide):
    plural_name: ClassVar[str] = "Fish"
    scoring_description = (
        "A school of its copies is hunted by some of the new sharks. Everyone meets the same ones."
    )
    relative = True
    tank: Any  # The owning `FishTank`.

    @cached_property
    def genome(self) -> SteeringGenome:
        return STEERING_GENOME

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Fish that escape", "%")

    def evaluate_against(self, genomes: Genomes, opponents: Genomes, rng: RngState) -> Population:
        escape_percentages = 100 - self.tank.compute_catch_percentages(opponents[None], genomes[:, None], rng)
        return Population(genomes, escape_percentages, escape_percentages)

    def format_value(self, value: float) -> str:
        return f"{value:.3g}% escape"

    def describe_phenotype(self, genes: Genes) -> str:
        return describe_behavior(genes)


class FishTank(CompetitiveProblem):
    title = "Fish tank"
    help_text = (
        "Sharks evolve to catch fish while the fish evolve to get away, so each sets the other's test."
    )
    group = "Programs and players"
    rank = 40
    plural_name: ClassVar[str] = "Sharks"
    scoring_description = (
        "Its copies hunt schools of some fish of the generation before. Everyone meets the same ones."
    )
    kind: Literal["fish_tank"] = "fish_tank"
    sharks: int = define_setting(2, "Sharks", "How many hunt at once.", ge=1, le=4, basic=True)
    fish: int = define_setting(20, "Fish", "The size of the school.", ge=1, le=40, basic=True)
    confusion: float = define_setting(
        0.15,
        "Confusion",
        "The odds that a strike misses, for each fish close to the victim. With none, a school is no refuge.",
        ge=0,
        le=2,
        basic=True,
    )

    presets = (
        Preset("arms_race", "Arms race", "Sharks and fish both evolve.", _COEVOLUTION_SETTINGS, pace=1),
        Preset(
            "schools",
            "Safety in numbers",
            "A crowd confuses the sharks, so the fish learn to keep together.",
            _COEVOLUTION_SETTINGS,
            problem={"confusion": 1.5},
            pace=1,
        ),
    )
    keywords = "competitive co-evolution, predator and prey, Red Queen, artificial life"
    gallery_preset = "arms_race"
    poster_seconds = 30
    relative = True
    baseline_description = "the percentage caught of a scripted school, which flees and avoids the glass"
    default_opponent_count = 3
    max_matches = 20_000

    @cached_property
    def genome(self) -> SteeringGenome:
        return STEERING_GENOME

    @cached_property
    def rivals(self) -> Fish:
        return Fish(tank=self)

    @cached_property
    def objective(self) -> Objective:
        def evaluate_against_script(genomes: Genomes, fish_genomes: Genomes) -> Floats:
            return self.evaluate_against(genomes, fish_genomes, create_rng(0, 0)).values

        return evaluate_against_script, _SCRIPTED_GENOMES.repeat(_SCRIPTED_HUNT_COUNT, axis=0)

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Fish caught", "%")

    def compute_catch_percentages(self, sharks: Genomes, fish: Genomes, rng: RngState) -> Floats:
        """Return the mean percentage caught per row.

        `sharks` and `fish` broadcast to a matrix of hunts. Hunts in one column use the same seed.
        """
        pairs = np.stack(np.broadcast_arrays(sharks, fish), axis=2)
        seeds = draw_seeds(rng.copy(), pairs.shape[1])
        return np.array(
            [simulate_hunts(row, seeds, self.sharks, self.fish, self.confusion).mean() for row in pairs]
        )

    def evaluate_against(self, genomes: Genomes, opponents: Genomes, rng: RngState) -> Population:
        catch_percentages = self.compute_catch_percentages(genomes[:, None], opponents[None], rng)
        return Population(genomes, catch_percentages, catch_percentages)

    def format_value(self, value: float) -> str:
        return f"{value:.3g}% caught"

    def describe_phenotype(self, genes: Genes) -> str:
        return describe_behavior(genes)

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=120)

    def decode_solution(self, genes: Genes) -> Json:
        steering = {name: gene for (name, *_), gene in zip(TRAITS, genes.tolist(), strict=True)}
        return {
            "steering": steering,
            "habits": describe_behavior(genes),
            "scripted": float(self.evaluate_population(genes[None]).values[0]),
        }

    def build_scene_data(self) -> Json:
        return {
            "width": WIDTH,
            "height": HEIGHT,
            "steps_per_pose": STEPS_PER_POSE,
            "traits": [name for name, *_ in TRAITS],
            "strongest": MAX_WEIGHT,
        }

    def build_frame_data(self, state: State) -> Json:
        rivals, hall = (
            get_rival_population(state.auxiliary_state),
            HallOfFame.from_auxiliary_state(state.auxiliary_state),
        )
        sharks = state.population.genomes[argsort_by_score(state.population.values, 1)]
        fish = _SCRIPTED_GENOMES if rivals is None else rivals.genomes[argsort_by_score(rivals.values, 1)]
        matchups = {"now": (sharks, fish)}
        if hall:
            matchups |= {"first_fish": (sharks, hall.rivals[:1]), "first_sharks": (hall.champions[:1], fish)}
        return {
            "hunts": {
                name: self._build_hunt_replay(*matchup, state.generation)
                for name, matchup in matchups.items()
            },
            "genes": [side[:: -(-len(side) // _MAX_DISPLAYED_GENOMES)].round(2) for side in (sharks, fish)],
            "habits": [describe_behavior(side[0]) for side in (sharks, fish)],
            "scripted": rivals is None,
            "hall": hall and {"generations": hall.generations, "grid": hall.grid.round()},
        }

    def _build_hunt_replay(self, sharks: Genomes, fish: Genomes, seed: int) -> Json:
        """Record a hunt between the first rows of `sharks` and `fish`, cycling rows if there are too few."""
        participants = [
            side[np.arange(count) % len(side)] for side, count in ((sharks, self.sharks), (fish, self.fish))
        ]
        poses, strikes = record_hunt(np.concatenate(participants), self.sharks, self.confusion, seed)
        track_lengths = {
            fish: step // STEPS_PER_POSE + 2 for step, _, fish, is_caught in strikes.tolist() if is_caught
        }
        tracks = [track[: track_lengths.get(body)].round(1) for body, track in enumerate(poses)]
        return {"tracks": tracks, "strikes": strikes}
