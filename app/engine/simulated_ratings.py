"""Random ratings that let a subjective run proceed without a user, as in warm-up."""

import random

from app.config import RunConfig


def add_simulated_ratings(config: RunConfig, generations: int) -> RunConfig:
    """Return `config` with one random pick for each of the first `generations` that needs ratings."""
    rng = random.Random(config.seed)
    for generation in range(generations if config.problem.subjective else 0):
        if config.needs_ratings(generation):
            pick = rng.randrange(config.count_candidates(generation))
            config = config.apply_ratings(config.convert_picks_to_ratings([pick], generation), generation)
    return config
