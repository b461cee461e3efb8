"""Match scheduling: tournaments for fitness, and baseline matches that measure progress."""

from dataclasses import dataclass

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.core.random import RngState, draw_uniform, draw_uniforms
from app.core.state import AuxiliaryState
from app.jit.decorators import kernel
from app.problems.robots.arena import Arena, draw_starts
from app.problems.robots.body import COLUMN_COUNT, SENSOR_COUNT
from app.problems.robots.match import OUTCOME, PROGRESS, SCRIPTED, STEPS, simulate_matches
from app.problems.robots.network import GENES_PER_NEURON

HALL_OF_FAME_SIZE = 12


@dataclass(frozen=True)
class Game:
    arena: Arena
    team_size: int
    max_steps: int  # Steps in a match.

    def sample_starts(self, count: int, rng: RngState) -> Floats:
        return draw_starts(self.arena, count, self.team_size, rng)

    def sample_mirrored_starts(self, count: int, rng: RngState) -> Floats:
        """Sample `count` starts in pairs with the sides swapped, which cancels any starting advantage."""
        starts = self.sample_starts(count // 2, rng)
        return np.stack((starts, starts[:, ::-1]), axis=1).reshape(-1, *starts.shape[1:])

    def play_matches(self, teams: Genomes, opponents: Genomes | None, starts: Floats) -> Floats:
        """Return results by team and start. All `teams` play the same `opponents`; None is the script."""
        genomes, pairs = _build_pairings(teams, opponents, len(starts))
        results = simulate_matches(self.arena, genomes, pairs, starts, self.max_steps, np.empty((0, 0, 0)))
        return results.reshape(len(teams), len(starts), -1)

    def compute_scores(self, results: Floats) -> tuple[Floats, Floats]:
        """Return each team's win count in `results`, and its distance score, which is less than 1."""
        won = results[..., OUTCOME] > 0
        time_left = np.where(won, 1 - results[..., STEPS] / self.max_steps, 0.0)
        return won.sum(axis=1, dtype=np.float64), (results[..., PROGRESS] + time_left).mean(axis=1) / 2

    def record_match(self, team: Genomes, opponent: Genomes | None, start: Floats) -> tuple[Floats, Floats]:
        """Play `team` against `opponent` from `start`, and return the result and the recording."""
        recording = np.zeros(
            (
                2 * self.team_size,
                self.max_steps + 1,
                COLUMN_COUNT + SENSOR_COUNT + team.shape[1] // GENES_PER_NEURON,
            )
        )
        [result] = simulate_matches(
            self.arena, *_build_pairings(team, opponent, 1), start, self.max_steps, recording
        )
        return result, recording[:, : int(result[STEPS]) + 1]


def _build_pairings(teams: Genomes, opponents: Genomes | None, count: int) -> tuple[Genomes, Indices]:
    pairs = np.full((len(teams), count, 2), SCRIPTED, np.int64)
    pairs[..., 0] = np.arange(len(teams))[:, None]
    if opponents is not None:
        pairs[..., 1] = len(teams) + np.arange(count) * len(opponents) // count
        teams = np.concatenate((teams, opponents))
    return teams, pairs.reshape(-1, 2)


def sample_genomes(genomes: Genomes, count: int, rng: RngState) -> Genomes:
    return genomes[(draw_uniforms(rng, count) * len(genomes)).astype(np.int64)]


def update_hall_of_fame(
    auxiliary_state: AuxiliaryState, best_genome: Genomes, rng: RngState
) -> AuxiliaryState:
    """Add `best_genome` to the hall of fame by reservoir sampling, and return the new auxiliary state."""
    hall, count = (
        auxiliary_state.get("hall", best_genome[:0]),
        auxiliary_state.get("champions", np.zeros(1, np.int64)) + 1,
    )
    if len(hall) < HALL_OF_FAME_SIZE:
        hall = np.concatenate((hall, best_genome))
    elif (slot := int(draw_uniform(rng) * count[0])) < HALL_OF_FAME_SIZE:
        hall = hall.copy()
        hall[slot] = best_genome
    return {"hall": hall, "champions": count}


@kernel
def compute_win_rates_against_script(genomes: Genomes, data: tuple[Arena, Floats, int]) -> Floats:
    arena, starts, max_steps = data
    pairs, win_rates = np.full((len(starts), 2), SCRIPTED), np.zeros(len(genomes))
    for row in range(len(genomes)):
        for match in range(len(starts)):
            pairs[match, 0] = row
        results = simulate_matches(arena, genomes, pairs, starts, max_steps, np.empty((0, 0, 0)))
        for match in range(len(starts)):
            win_rates[row] += results[match, OUTCOME] > 0
        win_rates[row] /= len(starts)
    return win_rates
