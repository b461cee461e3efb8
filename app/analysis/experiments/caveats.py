"""Caveats for an unfair or incomplete comparison."""

from collections.abc import Iterator

import numpy as np

from app.analysis.experiments.report_text import format_integer, join_names
from app.analysis.experiments.trials import Sample
from app.core.problem import Json

_MIN_REPEATS = 10
_MIN_INSTANT_FRACTION = 0.1
_MAX_BUDGET_RATIO = 1.1  # The last generation overshoots the budget, so a small excess is tolerated.


def list_caveats(samples: list[Sample], measure: str, repeats: int) -> list[Json]:
    entries = _iter_fairness_caveats(samples, measure) if len(samples) > 1 else ()
    return list_trial_caveats(samples, repeats) + [{"kind": kind, "text": text} for kind, text in entries]


def list_trial_caveats(samples: list[Sample], repeats: int) -> list[Json]:
    """Return only the caveats about the trials of `samples`, which have `repeats` each when complete."""
    return [{"kind": kind, "text": text} for kind, text in _iter_trial_caveats(samples, repeats)]


def _iter_trial_caveats(samples: list[Sample], repeats: int) -> Iterator[tuple[str, str]]:
    finished_count, total = sum(map(len, samples)), repeats * len(samples)
    if finished_count < total:
        yield "unfinished", f"Only {finished_count:,} of {total:,} runs have ended, and quick ones end first."
    if failed_count := sum(int(sample.has_failed.sum()) for sample in samples):
        names = join_names([sample.variant.name for sample in samples if sample.has_failed.any()])
        yield (
            "failures",
            f"{failed_count:,} of {finished_count:,} runs failed with an error, in {names}. They rank last and count as "
            "missing the target, but have no value to plot.",
        )
    if infeasible_count := sum(sample.infeasible_count for sample in samples):
        names = join_names([sample.variant.name for sample in samples if sample.infeasible_count])
        yield (
            "infeasible",
            f"{infeasible_count:,} of {finished_count:,} runs found no feasible individual, in {names}. They rank "
            "last, and have no value to plot.",
        )
    if timed_out_names := [
        s.variant.name for s in samples if any(t.stop_reason == "seconds" for t in s.trials)
    ]:
        yield (
            "time",
            f"The time limit stopped runs of {join_names(timed_out_names)}, so results depend on the machine and its load.",
        )
    trials = [trial for sample in samples for trial in sample.trials]
    instant_count = sum(trial.generation == 0 and trial.stop_reason == "target" for trial in trials)
    if instant_count > _MIN_INSTANT_FRACTION * finished_count and len(samples) > 1:
        yield (
            "instant",
            f"{instant_count:,} of {finished_count:,} runs reached the target in generation 0, before selection, "
            "crossover or mutation could matter. Choose a harder problem to compare those.",
        )
    if repeats < _MIN_REPEATS and len(samples) > 1:
        yield "few", f"With fewer than {_MIN_REPEATS} repeats, a test can miss even a large difference."


def _iter_fairness_caveats(samples: list[Sample], measure: str) -> Iterator[tuple[str, str]]:
    if len({sample.variant.problem_hash for sample in samples}) > 1:
        yield "problems", "The variants solve different problems, so a difference may lie in the problem."
    if len({(s.variant.target, s.variant.config["stop"]["tolerance"]) for s in samples}) > 1:
        yield "targets", "The variants do not stop at the same target."
    elif measure == "value" and any(sample.reached_target.any() for sample in samples):
        yield "targets", "Trials stop at the target, so their final values hide which got there sooner."
    if text := _describe_unequal_budgets([sample for sample in samples if not sample.has_failed.all()]):
        yield "budgets", text
    if local_search_names := [s.variant.name for s in samples if any(trial.moves for trial in s.trials)]:
        yield (
            "moves",
            f"Evaluations leave out the moves that local search tried in {join_names(local_search_names)}.",
        )


def _describe_unequal_budgets(samples: list[Sample]) -> str | None:
    """Return a caveat if one of `samples` missed the target with fewer evaluations than another used, else None."""
    unsuccessful_evaluations = {
        s.variant.name: s.evaluations[~s.reached_target & ~s.has_failed] for s in samples
    }
    budgets = {
        name: float(np.median(evaluations))
        for name, evaluations in unsuccessful_evaluations.items()
        if len(evaluations)
    }
    if not budgets:
        return None
    max_evaluations = {s.variant.name: float(np.nanmax(s.evaluations)) for s in samples} | budgets
    min_budget_name, max_budget_name = (
        min(budgets, key=budgets.__getitem__),
        max(max_evaluations, key=max_evaluations.__getitem__),
    )
    if max_evaluations[max_budget_name] <= _MAX_BUDGET_RATIO * budgets[min_budget_name]:
        return None
    return (
        f"Budgets are unequal: {min_budget_name} was stopped after about {format_integer(budgets[min_budget_name])} "
        f"evaluations, while {max_budget_name} had {format_integer(max_evaluations[max_budget_name])}. "
        "To compare like with like, stop both by evaluations."
    )
