"""Selection within classes of size, which keeps small trees from being displaced by large approximations."""

import numpy as np

from app.core.arrays import Floats, Indices


def rank_within_classes(costs: Floats, classes: Indices) -> Floats:
    """Return the rank, from 1, of each of `costs` within its entry of `classes`. NaN stays NaN.

    A fraction that grows with the cost is added, so that the lowest cost of all comes first.
    """
    order = np.lexsort((costs, classes))
    ranks = np.empty(len(costs))
    ranks[order] = 1 + np.arange(len(costs)) - np.searchsorted(classes[order], classes[order])
    mantissas, exponents = np.frexp(costs)  # Unlike a logarithm, this is exact on every processor.
    return np.asarray(ranks + 0.5 + np.where(costs == 0, -1100, exponents + mantissas) / 4096)
