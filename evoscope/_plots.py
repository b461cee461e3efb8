"""Matplotlib figures of results."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.axes import Axes
from numpy.typing import NDArray

from evoscope._requests import Json

_LABELS = {
    "best_ever": "Best so far",
    "best": "Best of the generation",
    "mean": "Population mean",
    "igd": "IGD",
}


def plot_history(
    history: dict[str, NDArray[Any]],
    title: str,
    columns: Sequence[str],
    x: str,
    axes: Axes | None,
    log: bool,
) -> Axes:
    """Draw `columns` of `history` against the column `x` under `title`, on `axes` or in a new figure."""
    for name in (*columns, x):
        if name not in history:
            raise ValueError(f"The history has no column {name!r}; it has {', '.join(history)}")
    axes = axes or _create_axes()
    labels = {name: _format_label(name) for name in history}
    if "front_size" in history:  # A multi-objective run has one value for each generation, and no mean.
        labels, columns = labels | dict.fromkeys(("best", "best_ever"), "Hypervolume"), columns or ("best",)
    for name in columns or ("best_ever", "mean"):
        axes.plot(history[x], history[name], label=labels[name])
    y_label = labels[columns[0]] if len(columns) == 1 else "Value"
    return _label_axes(axes, title, _format_label(x), y_label, log)


def plot_quartile_curves(variants: dict[str, Json], axes: Axes | None, log: bool) -> Axes:
    """Draw the quartile curves of each of `variants`, on `axes` or in a new figure."""
    axes = axes or _create_axes()
    for name, variant in variants.items():
        if curve := variant["curve"]:
            q1, median, q3 = (np.array(curve[quartile], float) for quartile in ("q1", "median", "q3"))
            _draw_band(axes, name, curve["evaluations"], median, q1, q3)
    subject, y_label = _describe_measure(variants)
    return _label_axes(axes, f"{subject}: median and interquartile range", "Evaluations", y_label, log)


def plot_generation_means(variants: dict[str, Json], axes: Axes | None, log: bool) -> Axes:
    """Draw the mean and standard deviation of each of `variants` by generation, on `axes` or in a new figure."""
    axes = axes or _create_axes()
    for name, variant in variants.items():
        if curve := variant["by_generation"]:
            mean, deviation = np.array(curve["mean"], float), np.array(curve["deviation"], float)
            _draw_band(axes, name, curve["generation"], mean, mean - deviation, mean + deviation)
    subject, y_label = _describe_measure(variants)
    return _label_axes(axes, f"{subject}: mean ± standard deviation", "Generation", y_label, log)


def plot_ecdfs(ecdfs: dict[str, Json | None], axes: Axes | None) -> Axes:
    """Draw `ecdfs`, which are by name, on `axes` or in a new figure."""
    if not any(ecdfs.values()):
        raise ValueError("An ECDF needs trials of one problem that are compared by their best values")
    axes = axes or _create_axes()
    for name, ecdf in ecdfs.items():
        if ecdf:
            axes.step(ecdf["evaluations"], ecdf["fraction"], where="post", label=_escape_label(name))
    axes.set(xscale="log", ylim=(0, 1.02))
    return _label_axes(axes, "ECDF of running times", "Evaluations", "Fraction of (run, target) pairs", False)


def _draw_band(axes: Axes, name: str, x: list[int], center: NDArray[Any], *edges: NDArray[Any]) -> None:
    (line,) = axes.plot(x, center, label=_escape_label(name))
    axes.fill_between(x, *edges, color=line.get_color(), alpha=0.2, linewidth=0)


def _escape_label(name: str) -> str:
    """Return `name` so that Matplotlib does not parse the text between two dollar signs as a formula."""
    return name.replace("$", r"\$")


def _describe_measure(variants: dict[str, Json]) -> tuple[str, str]:
    """Return what the curves of `variants` show, and the label of their axis."""
    problem = next(iter(variants.values()))["problem"]
    name, unit = problem["measure"]["name"], problem["measure"]["unit"]
    return name if problem[
        "metric"
    ] or name == "Hypervolume" else "Best so far", f"{name} ({unit})" if unit else name


def _create_axes() -> Axes:
    return pyplot.subplots(figsize=(7, 4), layout="constrained")[1]


def _format_label(column: str) -> str:
    return _LABELS.get(column, column.replace("_", " ").capitalize())


def _label_axes(axes: Axes, title: str, x_label: str, y_label: str, log: bool) -> Axes:
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.set_title(title, parse_math=False)
    if log:
        axes.set_yscale("log")
    axes.grid(alpha=0.3)
    if axes.lines:
        axes.legend()
    return axes
