"""Summary statistics for one variant: box plots, success rate and cost to target."""

import math
from collections import Counter

import numpy as np

from app.analysis.experiments.curves import compute_quantile_bands
from app.analysis.experiments.improvements import compute_generation_means
from app.analysis.experiments.trials import Sample
from app.core.arrays import BoolArray, Floats
from app.core.problem import Json

_MAX_OUTLIERS, _MAX_ERRORS = 50, 5
_Z_95 = 1.959964  # The two-sided 95% critical value of the standard normal distribution.


def summarize_sample(sample: Sample) -> Json:
    variant = sample.variant
    errors = Counter(trial.error for trial in sample.trials if trial.error is not None)
    return {
        "problem": {name: getattr(variant, name) for name in ("kind", "title", "goal", "measure", "metric")},
        "target": variant.target,
        "done": len(sample),
        "failed": errors.total(),
        "infeasible": sample.infeasible_count,
        "errors": [{"error": error, "count": count} for error, count in errors.most_common(_MAX_ERRORS)],
        "value": compute_box_plot(sample.values),
        "evaluations": compute_box_plot(sample.evaluations),
        "seconds": compute_box_plot(sample.seconds),
        "success": None if variant.target is None else summarize_success(sample),
        "curve": compute_quantile_bands(sample),
        "by_generation": compute_generation_means(sample),
    }


@np.errstate(over="ignore", invalid="ignore")
def compute_box_plot(values: Floats) -> Json | None:
    """Return Tukey's box plot statistics and the mean of the finite `values`, or None if there are none."""
    values = np.sort(values[np.isfinite(values)])
    if not (count := len(values)):
        return None
    q1, median, q3 = np.quantile(values, (0.25, 0.5, 0.75))
    is_outlier = (values < q1 - 1.5 * (q3 - q1)) | (values > q3 + 1.5 * (q3 - q1))
    is_outlier &= not is_outlier.all()  # Only if the quartiles overflowed.
    inliers, outliers = values[~is_outlier], values[is_outlier]
    outlier_indices = np.linspace(0, len(outliers) - 1, min(len(outliers), _MAX_OUTLIERS)).round().astype(int)
    scale = math.ldexp(0.5, math.frexp(np.abs(values).max())[1])  # A power of 2 that keeps squares in range.
    deviation = (values / scale).std(ddof=1) * scale if count > 1 else math.nan
    return {
        "count": count,
        "mean": (values / scale).mean() * scale,
        "deviation": deviation,
        "standard_error": deviation / math.sqrt(count),
        "min": values[0],
        "q1": q1,
        "median": median,
        "q3": q3,
        "max": values[-1],
        "low": inliers[0],
        "high": inliers[-1],
        "outliers": outliers[outlier_indices],
    }


def summarize_success(sample: Sample) -> Json:
    success_count, count = int(sample.reached_target.sum()), len(sample)
    return {
        "reached": success_count,
        "of": count,
        "rate": success_count / count if count else None,
        "interval": compute_wilson_interval(success_count, count) if count else None,
        "evaluations": compute_cost_to_target(sample.evaluations, sample.reached_target),
        "seconds": compute_cost_to_target(sample.seconds, sample.reached_target),
    }


def compute_cost_to_target(costs: Floats, reached: BoolArray) -> Json:
    """Return the median and expected cost to the target. `costs` are right-censored where `reached` is false."""
    if not reached.any():
        return {"median": None, "expected": None, "successful": None}
    median = np.median(np.where(reached, costs, math.inf))
    # An unknown cost counts as the highest known cost.
    total_cost = np.nan_to_num(costs, nan=np.nanmax(costs)).sum()
    return {
        "median": median if math.isfinite(median) else None,
        "expected": total_cost / reached.sum(),
        "successful": compute_box_plot(costs[reached]),
    }


def compute_wilson_interval(successes: int, count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval for `successes` out of `count`. It is valid at rates of 0 and 1 too."""
    center = successes + _Z_95**2 / 2
    half_width = _Z_95 * math.sqrt(successes * (count - successes) / count + _Z_95**2 / 4)
    low, high = ((center + sign * half_width) / (count + _Z_95**2) for sign in (-1, 1))
    return low if successes else 0.0, high if successes < count else 1.0
