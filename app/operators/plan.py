"""The declaration of a plan's arrays, from which plans are validated, split by offspring and typed by hand."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from app.core.arrays import Plan

# What one row of an array belongs to:
#   adult      an individual of the previous generation
#   parent     a selected parent, and so also the child that crossover makes in its position
#   pair       two consecutive parents
#   offspring  a child that is kept
#   subset     one of the offspring listed, each at most once, by the first array on this axis
#   site       an (offspring, position) row of the first array on this axis
#   edge       the pair or offspring in the row's own first column
#   survivor   an individual of the next generation
#   shared     the whole generation; there is one row
type Axis = Literal["adult", "parent", "pair", "offspring", "subset", "site", "edge", "survivor", "shared"]

# What the entries are. An index counts genes or nodes from 0, and a rank counts adults from the best. Adult, parent
# and offspring are indices along those axes. A site is (offspring, position). Nodes are a tree in prefix order.
type Content = Literal["number", "fraction", "index", "rank", "adult", "parent", "offspring", "site", "nodes"]
INDEX_CONTENTS = ("index", "rank", "adult", "parent", "offspring", "site")

type Bound = ArrayLike | Callable[[Plan], ArrayLike]  # A function receives the arrays declared before it.

MAX_MAGNITUDE = 1e100
MAX_EXACT_INTEGER = 2**53


@dataclass(frozen=True)
class PlanField:
    """One array of a plan. `low` and `high` are inclusive, and follow from `content` if that names an axis."""

    name: str
    axis: Axis
    dtype: type = np.int64
    low: Bound = 0
    high: Bound = 1
    _: KW_ONLY
    width: int | None = None  # The column count; None for a one-dimensional array.
    per_gene: bool = False  # Rows have `genome.length` columns.
    content: Content = "number"
    is_integer: bool = False  # Entries are integers although `dtype` is a float.
    row_order: Literal["increasing", "permutation"] | None = None
    default: Bound | None = None  # None: a manual plan must give the array.
    # The prompt on the by-hand page. A field with a default is prompted for only if it has a label.
    label: str = ""
    width_setting: str | None = None  # The operator's setting that equals `width`.
    # False: manual plans omit the array, because it is computed or `apply_plan` does not read it.
    is_manual: bool = True
    # In an offspring's trace, the key of the array that lists sites or a subset.
    trace_name: str | None = None
    # Replaces the parser's checks, for ragged input.
    parse: Callable[[Any, Plan], NDArray[Any]] | None = None


def declare_seeds(axis: Axis) -> PlanField:
    """Return the field for one seed per row of `axis`, as `draw_seeds` samples them."""
    return PlanField("seeds", axis, np.uint64, 0, MAX_EXACT_INTEGER, label="seed")


def declare_permutations(name: str, axis: Axis, length: int, **options: Any) -> PlanField:
    """Return the field for one permutation of range(`length`) per row of `axis`. `options` go to `PlanField`."""
    return PlanField(
        name,
        axis,
        np.int32,
        0,
        length - 1,
        per_gene=True,
        content="index",
        row_order="permutation",
        **options,
    )
