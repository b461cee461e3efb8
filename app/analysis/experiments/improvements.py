"""The generations in which a trial's value changed, with their exact evaluation counts."""

import numpy as np
import orjson

from app.analysis.experiments.curves import EVALUATION_GRID, decode_curve
from app.analysis.experiments.trials import Sample, Trial
from app.analysis.statistics import Records
from app.core.problem import Json

IMPROVEMENT_DTYPE = np.dtype([("generation", "<u4"), ("evaluations", "<i8"), ("best_ever", "<f8")])
_GENERATION_GRID = np.append(0, EVALUATION_GRID)
_MAX_CELLS = 2_000_000  # The limit on trials times grid points. Above it, grid points are skipped.


def extend_improvements(improvements: bytes, records: Records) -> bytes:
    """Return `improvements` extended by `records`. The result does not depend on how the records are batched.

    Of the changes between two grid points, both of generations and of evaluations, only the last is kept.
    """
    if not len(records):
        return improvements
    rows = np.frombuffer(
        improvements
        + records[["generation", "evaluations", "best_ever"]].astype(IMPROVEMENT_DTYPE).tobytes(),
        IMPROVEMENT_DTYPE,
    )
    is_kept = np.ones(len(rows), bool)
    bits = rows["best_ever"].view(np.uint64)  # Compare bit patterns, so that NaN equals NaN.
    is_kept[1:] = bits[1:] != bits[:-1]
    rows = rows[is_kept]
    # Neither index decreases, so their sum changes whenever one of them does.
    cells = _GENERATION_GRID.searchsorted(rows["generation"]) + EVALUATION_GRID.searchsorted(
        rows["evaluations"]
    )
    is_kept = np.ones(len(rows), bool)
    is_kept[:-1] = cells[:-1] != cells[1:]
    return bytes(rows[is_kept].tobytes())


def serialize_trial_details(trial: Trial) -> Json:
    """Return the row of `trial` with its `best` individual and its `curve`."""
    return trial.to_row() | {"best": orjson.loads(trial.best or b"null"), "curve": _serialize_curve(trial)}


def _serialize_curve(trial: Trial) -> Json | None:
    """Return the columns `generation`, `evaluations` and `value` of `trial`, or None if it failed."""
    if trial.improvements:
        rows = np.frombuffer(trial.improvements, IMPROVEMENT_DTYPE)
        columns = zip(("generation", "evaluations", "value"), IMPROVEMENT_DTYPE.names or (), strict=True)
        return {name: rows[column].tolist() for name, column in columns}
    if not trial.curve:
        return None
    grid_indices, values = decode_curve(trial.curve)  # Release 0.1.0 stored only the values at grid points.
    evaluations = np.minimum(EVALUATION_GRID[grid_indices], trial.evaluations or 0).astype(np.int64)
    return {"generation": None, "evaluations": evaluations.tolist(), "value": values.tolist()}


@np.errstate(over="ignore", invalid="ignore")
def compute_generation_means(sample: Sample) -> Json | None:
    """Return the mean and standard deviation of `sample`'s values by generation. An ended trial keeps its last.

    Trials without a final value are left out. Both are NaN while another trial has no value yet, since a mean over a
    changing subset would show trends that no trial has.
    """
    trials = [
        trial
        for trial, has_value in zip(sample.trials, np.isfinite(sample.values).tolist(), strict=True)
        if has_value and trial.improvements
    ]
    if not trials:
        return None
    rows = np.frombuffer(b"".join(trial.improvements for trial in trials), IMPROVEMENT_DTYPE)
    lengths = [len(trial.improvements) // IMPROVEMENT_DTYPE.itemsize for trial in trials]
    last_generation = max(trial.generation or 0 for trial in trials)
    grid = _GENERATION_GRID[last_generation > _GENERATION_GRID]
    generations = np.append(grid[:: 1 + len(grid) * len(trials) // _MAX_CELLS], last_generation).astype(
        np.int64
    )
    # Offsetting each trial's keys lets one search find the current row for every trial and generation.
    offsets = np.arange(len(trials)) * (last_generation + 1)
    keys = np.repeat(offsets, lengths) + rows["generation"]
    values = rows["best_ever"][keys.searchsorted(offsets[:, None] + generations, "right") - 1]
    return {
        "generation": generations,
        "mean": values.mean(axis=0),
        "deviation": values.std(axis=0, ddof=1) if len(trials) > 1 else np.full(len(generations), np.nan),
        "count": len(trials),
    }
