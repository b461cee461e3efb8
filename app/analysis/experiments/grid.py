"""A parameter sweep's metrics, arranged as a grid and averaged by setting."""

import math
from typing import Any

import numpy as np

from app.core.problem import Json

_METRIC_PATHS = {
    "value": ("value", "median"),
    "success": ("success", "rate"),
    "evaluations": ("success", "evaluations", "expected"),
}


def build_sweep_grid(axes: list[Json], summaries: dict[str, Json], ranking: list[str]) -> Json:
    """Return a grid over the first two `axes` for each metric. `summaries` must be in row-major order.

    Further axes are held at the values of the first variant in `ranking`.
    """
    names, shape = list(summaries), _get_shape(axes)
    best_index, held_count = names.index(ranking[0]) if ranking else 0, math.prod(shape[2:])
    held_indices = np.unravel_index(best_index, shape)[2:]
    indices = np.arange(len(names)).reshape(shape[0], -1, held_count)[:, :, best_index % held_count]
    rows = [[names[index] for index in row] for row in indices]
    held = [
        f"{axis['label']} {axis['labels'][index]}" for axis, index in zip(axes[2:], held_indices, strict=True)
    ]
    return {"rows": axes[0], "columns": axes[1] if len(axes) > 1 else None, "held": held, "names": rows} | {
        metric: [[_get_nested_value(summaries[name], path) for name in row] for row in rows]
        for metric, path in _METRIC_PATHS.items()
    }


def compute_main_effects(axes: list[Json], scores: list[float]) -> list[Json]:
    """Return each of `axes` with the mean of the row-major `scores` for each value, over the other axes."""
    table = np.reshape(scores, _get_shape(axes))
    return [
        axis | {"scores": np.moveaxis(table, index, 0).reshape(len(axis["values"]), -1).mean(axis=1)}
        for index, axis in enumerate(axes)
    ]


def _get_shape(axes: list[Json]) -> list[int]:
    return [len(axis["values"]) for axis in axes]


def _get_nested_value(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        value = None if value is None else value[key]
    return value
