"""The facts of a finished run: the variables that a lesson's expressions can use."""

from typing import Any

import numpy as np

from app.analysis.statistics import Records, list_metric_columns
from app.core.problem import Json

type Facts = dict[str, Any]

FACT_NAMES = (
    "best", "text", "found", "first", "last", "mean", "first_mean", "diversity", "drops",
    "generations", "evaluations", "reached", "metrics", "solution", "picture",
)  # fmt: skip


def compute_run_facts(records: Records, sign: float, stop_reason: str | None, best: Json) -> Facts:
    """Return the facts of a run from its `records`. `best` is its best individual, as the API reports it."""
    first, last = records[0], records[-1]
    return {
        "best": float(last["best_ever"]),
        "text": best["text"],
        "found": best["generation"],
        "first": float(first["best"]),
        "last": float(last["best"]),
        "mean": float(last["mean"]),
        "first_mean": float(first["mean"]),
        "diversity": round(100 * float(last["diversity"])),
        "drops": int(np.sum(sign * np.diff(records["best"]) < 0)),
        "generations": int(last["generation"]),
        "evaluations": int(last["evaluations"]),
        "reached": stop_reason == "target",
        "metrics": {name: float(last[name]) for name in list_metric_columns(records)},
        "solution": best["solution"],
    }


def build_scope(runs: list[Facts]) -> Facts:
    """Return the variables for `runs`: one run's facts at the top level, or two runs' under `a` and `b`."""
    return runs[0] if len(runs) == 1 else dict(zip("ab", runs, strict=False))
