"""The results of a search: its candidates' standings, and whether fresh seeds confirm the winner."""

import numpy as np

from app.analysis.experiments.comparison import SIGNIFICANCE_LEVEL, adjust_p_values_holm
from app.analysis.experiments.trials import Trials
from app.core.problem import Json
from app.experiments.models import Setup, Summary
from app.experiments.race import BASE_INDEX, Race


def describe_search(summary: Summary, setup: Setup, trials: Trials, race: Race, problems: list[Json]) -> Json:
    """Return the search of `setup` at `race`. `problems` has the comparison on fresh seeds for each problem."""
    assert setup.search is not None
    names, selection_seeds = setup.configuration_names, summary.seeds[: summary.repeats]
    candidates = []
    for index, values in enumerate(setup.search["values"], BASE_INDEX + 1):
        round_number, score = race.standings.get(index, (0, None))
        run_count = sum(
            seed in selection_seeds for offset in setup.problem_offsets for seed in trials[offset + index]
        )
        candidates.append(
            {"name": names[index], "values": values, "round": round_number, "score": score, "done": run_count}
        )
    # Equal scores keep the order of the previous round, so the winner may have to be moved ahead of its equals.
    winner_name = None if race.winner is None else names[race.winner]
    candidates.sort(key=lambda entry: (entry["name"] != winner_name, -entry["round"], -(entry["score"] or 0)))
    # Testing before all trials have ended would be optional stopping.
    if winner_name is None or summary.done < summary.total:
        is_confirmed, verdict = None, _describe_progress(winner_name, len(race.survivors), len(candidates))
    else:
        is_confirmed, verdict = _describe_confirmation(winner_name, summary.confirmation_repeats, problems)
    return {
        "request": setup.search["request"],
        "rounds": [
            {"candidates": count, "repeats": seed_count} for count, seed_count in setup.search["rounds"]
        ],
        "candidates": candidates,
        "winner": winner_name,
        "confirmed": is_confirmed,
        "verdict": verdict,
    }


def _describe_progress(winner_name: str | None, survivor_count: int, candidate_count: int) -> str:
    if winner_name is None:
        return f"No winner yet: {survivor_count:,} of {candidate_count:,} candidates remain."
    return f"The winner is {winner_name}. Its test on fresh seeds is not complete."


def _describe_confirmation(winner_name: str, repeats: int, problems: list[Json]) -> tuple[bool, str]:
    """Return whether `winner_name` beats the base on some of `problems` and loses on none, and a sentence on it."""
    tests = [test for problem in problems for test in problem["comparison"]["tests"]]
    # Each problem is another chance of a false win, so Holm's correction spans all of them.
    p_values = adjust_p_values_holm(np.array([test["p"] for test in tests]), len(problems))
    winners = [test["winner"] for test, p in zip(tests, p_values, strict=True) if p < SIGNIFICANCE_LEVEL]
    win_count = winners.count(winner_name)
    loss_count = len(winners) - win_count
    is_confirmed = win_count > 0 and not loss_count
    if len(problems) > 1:
        outcome = f"beats the base settings on {win_count:,} of {len(problems):,} problems, and loses on {loss_count:,}"
    elif is_confirmed:
        outcome = "beats the base settings"
    else:
        outcome = (
            "loses to the base settings"
            if loss_count
            else "is not significantly better than the base settings"
        )
    label = "Confirmed" if is_confirmed else "Not confirmed"
    return is_confirmed, f"{label} on {repeats:,} fresh seeds: the winner ({winner_name}) {outcome}."
