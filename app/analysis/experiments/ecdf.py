"""Empirical cumulative distribution functions (ECDF) of running times over a range of targets, as in COCO."""

import numpy as np

from app.analysis.experiments.curves import EVALUATION_GRID, concatenate_curves
from app.analysis.experiments.trials import Sample
from app.core.arrays import Floats
from app.core.problem import Json

TARGET_COUNT = 51
_MIN_LOG_RATIO = 100  # Minimised values that span this factor get logarithmically spaced targets.
_MIN_LOG_TARGET_RATIO = 1e-12  # The last target's lower bound, as a fraction of the first.


def choose_targets(samples: list[Sample]) -> tuple[Floats, bool] | None:
    """Return the targets for `samples` of one problem, easiest first, and whether they are log-spaced.

    They run from the worst value of any curve to the best, or to the variants' common `stop.target`. A trial metric,
    such as the offline error, is an average and not a record, so it has no running time and the result is None.
    """
    variant = samples[0].variant
    values = [concatenate_curves(sample)[0]["value"] for sample in samples]
    extremes = [function.reduce(array) for array in values if len(array) for function in (np.fmin, np.fmax)]
    if variant.metric or not (scores := [variant.sign * value for value in extremes if np.isfinite(value)]):
        return None
    worst, best = min(scores), max(scores)
    stop_rules = {(s.variant.target, s.variant.config["stop"]["tolerance"]) for s in samples}
    if len(stop_rules) == 1 and (rule := stop_rules.pop())[0] is not None:
        # Trials stop at the target, so it is chance which of them get beyond it.
        best = min(best, variant.sign * rule[0] - rule[1])
    first, last = variant.sign * min(worst, best), variant.sign * best
    if variant.goal == "min" and last >= 0:
        min_positive = last or min(array[array > 0].min(initial=np.inf) for array in values)
        if first > _MIN_LOG_RATIO * min_positive:
            return np.geomspace(first, max(min_positive, first * _MIN_LOG_TARGET_RATIO), TARGET_COUNT), True
    return np.linspace(first, last, TARGET_COUNT), False


def compute_ecdf(sample: Sample, targets: Floats) -> Json | None:
    """Return the `fraction` of pairs of a trial and one of `targets` that is reached within `evaluations`.

    A failed trial of `sample` reaches no target. A target stays reached if the value falls again, as a hypervolume can.
    """
    steps, lengths = concatenate_curves(sample)
    if not len(steps):
        return None
    sign = sample.variant.sign
    reached_counts = (sign * targets).searchsorted(sign * steps["value"], "right")
    reached_counts[np.isnan(steps["value"])] = 0
    # Offsetting each trial's counts lets one running maximum serve all trials.
    offsets = np.repeat(np.arange(len(lengths)) * (len(targets) + 1), lengths)
    records = np.maximum.accumulate(reached_counts + offsets) - offsets
    gains, starts = np.diff(records, prepend=0), np.cumsum(lengths) - lengths
    gains[starts] = records[starts]
    end = np.nanmax(sample.evaluations)
    first, last = int(steps["mark"].min()), int(EVALUATION_GRID.searchsorted(end))
    totals = np.bincount(steps["mark"], gains, last + 1).cumsum()[first : last + 1]
    return {
        "evaluations": np.minimum(EVALUATION_GRID[first : last + 1], end).astype(np.int64),
        "fraction": totals / (len(sample) * len(targets)),
    }


def average_ecdfs(ecdfs: list[Json | None]) -> Json | None:
    """Return the mean of `ecdfs`, one for each problem. None counts as 0, and each keeps its last fraction."""
    if not (defined := [ecdf for ecdf in ecdfs if ecdf]):
        return None
    evaluations = np.unique(np.concatenate([ecdf["evaluations"] for ecdf in defined]))
    total = sum(
        np.append(0, ecdf["fraction"])[ecdf["evaluations"].searchsorted(evaluations, "right")]
        for ecdf in defined
    )
    return {"evaluations": evaluations, "fraction": total / len(ecdfs)}
