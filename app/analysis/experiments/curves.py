"""Best-so-far curves against evaluations.

Trials are sampled on `EVALUATION_GRID`, 12 points per doubling, so curves are small and quartiles are exact.
"""

import numpy as np

from app.analysis.experiments.trials import Sample
from app.analysis.statistics import Records
from app.core.problem import Json

EVALUATION_GRID = np.unique(np.round(2 ** (np.arange(12 * 53 + 1) / 12)))
# A value applies from its grid index, `mark`, until the next step.
_STEP_DTYPE = np.dtype([("mark", "<u2"), ("value", "<f8")])
_MAX_CELLS = 2_000_000  # The limit on trials times grid points. Above it, grid points are skipped.
_QUANTILES = {"min": 0, "q1": 0.25, "median": 0.5, "q3": 0.75, "max": 1}


def extend_curve(curve: bytes, records: Records) -> bytes:
    """Return `curve` extended by `records`. The result does not depend on how the records are batched."""
    if not len(records):
        return curve
    steps = np.empty(len(records), _STEP_DTYPE)
    steps["mark"], steps["value"] = (
        np.searchsorted(EVALUATION_GRID, records["evaluations"]),
        records["best_ever"],
    )
    if curve:
        steps = np.concatenate((np.frombuffer(curve, _STEP_DTYPE), steps))
    steps = steps[np.append(steps["mark"][:-1] != steps["mark"][1:], True)]
    bits = steps["value"].view(np.uint64)  # Compare bit patterns, so that NaN equals NaN.
    return bytes(steps[np.append(True, bits[1:] != bits[:-1])].tobytes())


def decode_curve(curve: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices in `EVALUATION_GRID` at which `curve` changes, and its values there."""
    steps = np.frombuffer(curve, _STEP_DTYPE)
    return steps["mark"], steps["value"]


def concatenate_curves(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    """Return the steps of all curves in `sample`, and the step count of each curve."""
    content, sizes = sample.curve_bytes
    return np.frombuffer(content, _STEP_DTYPE), np.array(sizes, np.int64) // _STEP_DTYPE.itemsize


def compute_quantile_bands(sample: Sample) -> Json | None:
    """Return the quantiles of `sample`'s curves at each grid point. A finished trial keeps its last value."""
    steps, lengths = concatenate_curves(sample)
    if not len(steps):
        return None
    end = np.nanmax(sample.evaluations)
    first, last = steps["mark"][np.cumsum(lengths) - lengths].max(), np.searchsorted(EVALUATION_GRID, end)
    stride = 1 + int(last - first) * len(lengths) // _MAX_CELLS
    grid_indices = np.append(np.arange(first, last, stride), last)

    # Offsetting each trial's keys lets one search find the current step for every trial and grid point.
    offsets = np.arange(len(lengths)) * len(EVALUATION_GRID)
    keys = np.repeat(offsets, lengths) + steps["mark"]
    values = steps["value"][np.searchsorted(keys, offsets[:, None] + grid_indices, "right") - 1]
    values[np.isnan(values)] = -sample.variant.sign * np.inf
    evaluations = np.minimum(EVALUATION_GRID[grid_indices], end)
    successes = np.searchsorted(np.sort(sample.evaluations[sample.reached_target]), evaluations, "right")
    return {
        "evaluations": evaluations.astype(np.int64),
        **dict(zip(_QUANTILES, _compute_quantiles(np.sort(values.T, axis=1)), strict=True)),
        "reached": None if sample.variant.target is None else successes / len(sample),
    }


def _compute_quantiles(sorted_values: np.ndarray) -> list[np.ndarray]:
    """Return row quantiles of `sorted_values` like `np.quantile`, but an exact index ignores infinite neighbours."""
    quantiles = []
    for probability in _QUANTILES.values():
        index, fraction = divmod(probability * (sorted_values.shape[1] - 1), 1)
        lower = sorted_values[:, int(index)]
        with np.errstate(invalid="ignore", over="ignore"):
            quantiles.append(
                lower + fraction * (sorted_values[:, int(index) + 1] - lower) if fraction else lower.copy()
            )
    return quantiles
