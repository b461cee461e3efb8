"""The front of error against size: every tree evaluated so far that no tree as small has matched."""

import numpy as np

from app.core.arrays import Floats, Genomes, Indices
from app.core.state import AuxiliaryState, State
from app.representations.tree import PADDING

_TREES, _ERRORS, _ERRORS_TO_BEAT = "front.trees", "front.errors", "front.errors_to_beat"


def count_tree_nodes(trees: Genomes) -> Indices:
    return np.asarray((trees != PADDING).sum(axis=1))


def update_front(auxiliary_state: AuxiliaryState, trees: Genomes, errors: Floats) -> AuxiliaryState:
    """Return `auxiliary_state` with the front of its own trees and of `trees`, which have `errors`."""
    if _TREES in auxiliary_state:
        is_new = errors < auxiliary_state[_ERRORS_TO_BEAT][count_tree_nodes(trees)]
        if not is_new.any():
            return auxiliary_state
        trees = np.concatenate((auxiliary_state[_TREES], trees[is_new]))
        errors = np.concatenate((auxiliary_state[_ERRORS], errors[is_new]))
    sizes = count_tree_nodes(trees)
    order = np.lexsort((errors, sizes))
    lowest_errors = np.fmin.accumulate(np.append(np.inf, errors[order]))
    members = order[errors[order] < lowest_errors[:-1]]
    errors_to_beat = lowest_errors[np.searchsorted(sizes[order], np.arange(trees.shape[1] + 1), "right")]
    return auxiliary_state | {
        _TREES: trees[members],
        _ERRORS: errors[members],
        _ERRORS_TO_BEAT: errors_to_beat,
    }


def get_front(state: State) -> tuple[Genomes, Floats]:
    """Return the trees on the front of `state` and their errors, smallest tree first."""
    # An imported snapshot has no auxiliary state, so its front is that of its population and its best.
    trees = np.concatenate((state.best.genes[None], state.population.genomes))
    front = update_front(state.auxiliary_state, trees, np.append(state.best.value, state.population.values))
    return front[_TREES], front[_ERRORS]
