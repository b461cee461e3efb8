"""How an algorithm without operators shows its work: worked sums of vectors, and diagrams of them."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from app.core.arrays import BoolArray, Floats

SAMPLING_STAGE = "sampling"  # Creates the offspring. Its plan may hold two `parents` for each.
MODEL_STAGE = "model"  # Records the distribution that is sampled.

type Shape = Literal["dots", "rings", "lines", "arrows", "outline"]
type Color = Literal["population", "muted", "ink", "best", "change", "good"]  # Names in the browser's theme.


@dataclass(frozen=True)
class Layer:
    """One kind of mark in the plane of the first two genes. Lines and arrows join consecutive pairs of `points`."""

    shape: Shape
    label: str
    color: Color
    points: Floats


@dataclass(frozen=True)
class Term:
    """One row of a worked sum, with an entry of `values` for each gene. `marked` genes are highlighted."""

    label: str
    values: Floats
    color: Color = "population"
    marked: BoolArray | None = None

    def to_json(self, columns: slice) -> dict[str, Any]:
        marked = [] if self.marked is None else np.flatnonzero(self.marked[columns]).tolist()
        return {"label": self.label, "values": self.values[columns], "color": self.color, "marked": marked}


@dataclass(frozen=True)
class DerivationStep:
    text: str
    terms: list[Term]
    diagram: list[Layer] = field(default_factory=list)

    def to_json(self, columns: slice) -> dict[str, Any]:
        terms = [term.to_json(columns) for term in self.terms]
        return {"text": self.text, "terms": terms, "diagram": self.diagram}


type Derivation = dict[str, DerivationStep]  # By the walkthrough's stage name, in order.


def build_layer(shape: Shape, label: str, color: Color, *vectors: ArrayLike) -> Layer:
    """Return a layer from `vectors`: one array of points, or the starts and the ends of lines or arrows.

    With a single gene, the second coordinate is the row number, so that the marks do not overlap.
    """
    points = np.stack([np.atleast_2d(rows)[:, :2] for rows in vectors], axis=1).astype(np.float64)
    if points.shape[2] == 1:
        points = np.concatenate((points, np.indices(points.shape)[0]), axis=2)
    return Layer(shape, label, color, points.reshape(-1, 2))


def format_gene_count(marked: BoolArray) -> str:
    """Return the number of true entries in `marked` as text, such as "1 gene"."""
    count = int(marked.sum())
    return f"{count:,} gene{'' if count == 1 else 's'}"
