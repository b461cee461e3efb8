"""The two-armed bandit, which demonstrates the exploration-exploitation trade-off."""

from typing import Literal

import numpy as np

from app.config import Seed
from app.core.arrays import Floats
from app.core.component import ConfigModel, define_setting
from app.core.problem import Json
from app.core.random import create_rng, draw_uniforms
from app.labs.task_runner import TaskRunner
from app.operators.selection.proportional import Roulette

ROUND_COUNT, PULLS_PER_ROUND = 10, 10  # For the genetic player, a round of pulls is a generation.
MAX_PULLS = ROUND_COUNT * PULLS_PER_ROUND

_SIMULATED_GAME_COUNT = 200


class BanditRequest(ConfigModel):
    help_text = "A slot machine, and the arms pulled so far."
    seed: Seed = define_setting(..., "Seed", "Determines the payout probabilities and the rewards.")
    pulls: list[Literal[0, 1]] = define_setting(
        [], "Pulls", "The arm index of each pull.", max_length=MAX_PULLS
    )


async def play_bandit(request: BanditRequest, run_task: TaskRunner) -> Json:
    """Return the state of the game after `request.pulls`."""
    game: Json = await run_task(compute_game_state, request.seed, request.pulls)
    return game


def sample_payout_probabilities(seed: int) -> Floats:
    """Return each arm's payout probability for `seed`."""
    level, gap, side = draw_uniforms(create_rng(seed, 0), 3)
    probabilities = np.array([0.55 + 0.2 * level, 0.35 + 0.2 * level - 0.1 * gap]).round(2)
    return probabilities if side < 0.5 else probabilities[::-1].copy()


def compute_game_state(seed: int, pulls: list[int]) -> Json:
    """Return the game state for `seed` after `pulls`. The probabilities are included only after the last pull."""
    probabilities, arms = sample_payout_probabilities(seed), np.array(pulls, np.int64)
    rewards = draw_uniforms(create_rng(seed, 1), MAX_PULLS)[: len(arms)] < probabilities[arms]
    pull_masks = arms == np.arange(2)[:, None]
    with np.errstate(invalid="ignore"):
        running_means = np.cumsum(pull_masks & rewards, axis=1) / np.cumsum(pull_masks, axis=1)
    game = {
        "left": MAX_PULLS - len(arms),
        "paid": rewards,
        "coins": int(rewards.sum()),
        "arms": [
            {"pulls": int(pull_mask.sum()), "coins": int(rewards[pull_mask].sum()), "looks": running_mean}
            for pull_mask, running_mean in zip(pull_masks, running_means, strict=True)
        ],
    }
    if len(arms) < MAX_PULLS:
        return game | {"verdict": None}
    final_summary = {
        "chances": probabilities,
        "on_better": pull_masks[probabilities.argmax()].reshape(ROUND_COUNT, PULLS_PER_ROUND).mean(axis=1),
        "even_coins": MAX_PULLS * probabilities.mean(),
        "genetic": _simulate_genetic_player(probabilities, seed),
    }
    return game | {"verdict": final_summary}


def _simulate_genetic_player(probabilities: Floats, seed: int) -> Json:
    """Return the mean results of a GA whose single gene is an arm, and whose fitness is that arm's reward."""
    selection, best_arm_pulls, total_reward = Roulette(sampling="universal"), np.zeros(ROUND_COUNT), 0.0
    rng = create_rng(seed, 2)
    for _ in range(_SIMULATED_GAME_COUNT):
        arms = np.arange(PULLS_PER_ROUND) % 2
        for generation in range(ROUND_COUNT):
            rewards = (draw_uniforms(rng, PULLS_PER_ROUND) < probabilities[arms]).astype(np.float64)
            best_arm_pulls[generation] += np.count_nonzero(arms == probabilities.argmax())
            total_reward += rewards.sum()
            arms = arms[
                selection.apply_plan(
                    selection.sample_plan(rewards, 1.0, PULLS_PER_ROUND, generation, rng), rewards, 1.0
                )
            ]
    return {
        "games": _SIMULATED_GAME_COUNT,
        "on_better": best_arm_pulls / (PULLS_PER_ROUND * _SIMULATED_GAME_COUNT),
        "coins": total_reward / _SIMULATED_GAME_COUNT,
    }
