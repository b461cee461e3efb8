"""The hall of fame of a co-evolution: both sides' past champions and their pairwise results."""

from dataclasses import dataclass, fields

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.core.competition import CompetitiveProblem
from app.core.population import Population, argsort_by_score
from app.core.problem import SearchProblem
from app.core.random import create_rng
from app.core.state import AuxiliaryState

MAX_CHAMPIONS = 16
_MATCHES_PER_ENTRY = 4  # Matches per entry of `HallOfFame.grid`.


@dataclass(frozen=True)
class HallOfFame:
    generations: Indices
    champions: Genomes
    rivals: Genomes
    grid: Floats  # Row i, column j: the fitness of champion i against rival j.

    @staticmethod
    def from_auxiliary_state(auxiliary_state: AuxiliaryState) -> HallOfFame | None:
        names = [f"hall.{field.name}" for field in fields(HallOfFame)]
        return HallOfFame(*(auxiliary_state[name] for name in names)) if names[0] in auxiliary_state else None

    def to_auxiliary_state(self) -> AuxiliaryState:
        return {f"hall.{field.name}": getattr(self, field.name) for field in fields(self)}


def update_hall_of_fame(
    hall: HallOfFame | None,
    problem: CompetitiveProblem,
    generation: int,
    population: Population,
    rivals: Population,
) -> HallOfFame:
    """Add the best of `population` and `rivals` to `hall` if `generation` is sampled. Halve `hall` when full."""
    if hall is None:
        hall = HallOfFame(np.zeros(0, np.int64), population.genomes[:0], rivals.genomes[:0], np.zeros((0, 0)))
    if generation % (1 << (generation // MAX_CHAMPIONS).bit_length()):
        return hall
    kept = slice(None, None, 2 if len(hall.generations) == MAX_CHAMPIONS else 1)
    champions = np.concatenate((hall.champions[kept], _get_best_genome(problem, population)))
    opponents = np.concatenate((hall.rivals[kept], _get_best_genome(problem.rivals, rivals)))

    def evaluate_matches(genomes: Genomes, opponent: int) -> Floats:
        # Common random numbers make the entries depend only on the two genomes.
        return problem.evaluate_against(
            genomes, opponents[[opponent] * _MATCHES_PER_ENTRY], create_rng(0, 0)
        ).fitness

    grid = np.pad(hall.grid[kept, kept], (0, 1))
    grid[:, -1] = evaluate_matches(champions, -1)
    grid[-1, :-1] = [evaluate_matches(champions[-1:], opponent)[0] for opponent in range(len(opponents) - 1)]
    return HallOfFame(np.append(hall.generations[kept], generation), champions, opponents, grid)


def _get_best_genome(side: SearchProblem, population: Population) -> Genomes:
    return population.genomes[argsort_by_score(population.values, side.sign)[:1]]
