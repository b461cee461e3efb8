"""The progress of a search, as a pure function of its finished trials, so that it resumes exactly."""

from dataclasses import dataclass, field

import numpy as np

from app.analysis.experiments.comparison import compute_scores, resolve_measure
from app.analysis.experiments.trials import Sample, Trials
from app.experiments.models import Setup, Summary

BASE_INDEX = 0  # The first configuration of a search is its base, and the others are the candidates.


@dataclass
class Race:
    """`survivors` are the indices of the configurations that are to run on `seeds` now."""

    survivors: list[int]
    seeds: range
    # By configuration: the number of the last round that it finished, and its score in that round.
    standings: dict[int, tuple[int, float]] = field(default_factory=dict)
    winner: int | None = None


def replay_race(summary: Summary, setup: Setup, trials: Trials) -> Race:
    """Apply each round of `setup.search` that `trials` complete. After the last comes the confirmation."""
    assert setup.search is not None
    race = Race(list(range(BASE_INDEX + 1, len(setup.configuration_names))), range(0))
    for round_number, (candidate_count, seed_count) in enumerate(setup.search["rounds"], 1):
        race.survivors, race.seeds = race.survivors[:candidate_count], summary.seeds[:seed_count]
        scores = []
        for offset in setup.problem_offsets:
            indices = [offset + survivor for survivor in race.survivors]
            if any(seed not in trials[index] for index in indices for seed in race.seeds):
                return race
            samples = [
                Sample(setup.variants[index], [trials[index][seed] for seed in race.seeds])
                for index in indices
            ]
            scores.append(compute_scores(samples, resolve_measure(samples, setup.measure)))
        for survivor, score in zip(race.survivors, np.mean(scores, axis=0).tolist(), strict=True):
            race.standings[survivor] = round_number, score
        race.survivors.sort(key=lambda survivor: -race.standings[survivor][1])
    winner = race.survivors[0]
    return Race([BASE_INDEX, winner], summary.seeds[summary.repeats :], race.standings, winner)


def list_pending_seeds(summary: Summary, setup: Setup, trials: Trials) -> list[list[int]]:
    """Return, for each variant of `setup`, the seeds that `trials` lack and that can run now."""
    configuration_count = len(setup.configuration_names)
    race = (
        replay_race(summary, setup, trials)
        if setup.search
        else Race(list(range(configuration_count)), summary.seeds)
    )
    survivors = set(race.survivors)
    return [
        [seed for seed in race.seeds if seed not in completed_trials]
        if index % configuration_count in survivors
        else []
        for index, completed_trials in enumerate(trials)
    ]
