"""Node selection and subtree replacement, shared by the tree operators."""

from collections.abc import Iterable

import numpy as np

from app.core.arrays import Genes, Genomes, Indices
from app.core.errors import FieldValidationError
from app.jit.decorators import inlined
from app.operators.gene_sources import NEW
from app.representations.tree import PADDING, count_nodes, find_subtree_end, get_gene_arity

NO_NODE = -1


def check_nodes(field: str, nodes: Indices, trees: Genomes) -> None:
    """Raise `FieldValidationError` for `field` if an entry of `nodes` is out of range for its row of `trees`."""
    for index, (node, size) in enumerate(zip(nodes, (trees != PADDING).sum(axis=1), strict=True)):
        if node >= size:
            raise FieldValidationError(
                field.format(index), f"The node index is past the end of a tree of {size} nodes"
            )


def splice_positions(old: Genes, start: int, stop: int, inserted: Iterable[int]) -> Indices:
    """Return the positions of the tree `old` with `start:stop` replaced by `inserted`, padded to its length."""
    positions = [*range(start), *inserted, *range(stop, len(old))][: len(old)]
    return np.array(positions + [len(old) - 1 if old[-1] == PADDING else NEW] * (len(old) - len(positions)))


@inlined
def select_node(
    trees: Genomes, row: int, quantile: float, function_probability: float, arities: Indices
) -> int:
    """Return the node of `trees[row]` at `quantile`. Quantiles below `function_probability` select function nodes."""
    size, function_count = count_nodes(trees, row), 0
    for node in range(size):
        function_count += get_gene_arity(trees[row, node], arities) > 0
    selects_function = quantile < function_probability
    if selects_function:
        skip = min(int(quantile / function_probability * function_count), function_count - 1)
    else:
        skip = min(
            int((quantile - function_probability) / (1 - function_probability) * (size - function_count)),
            size - function_count - 1,
        )
    for node in range(size):
        skip -= (get_gene_arity(trees[row, node], arities) > 0) == selects_function
        if skip < 0:
            return node
    return 0


@inlined
def replace_subtree(
    child: Genomes, row: int, recipients: Genomes, recipient_row: int, node: int, donors: Genomes, donor_row: int, root: int,
    arities: Indices, max_depth: int, depth_stack: Indices,
) -> bool:  # fmt: skip
    """Write `recipients[recipient_row]` to `child[row]`, replacing the subtree at `node`.

    The replacement is the subtree at `root` of `donors[donor_row]`. Return False, leaving the row undefined, if the
    result exceeds the row length or `max_depth`. `depth_stack` is scratch space.
    """
    end, size = (
        find_subtree_end(recipients, recipient_row, node, arities),
        count_nodes(recipients, recipient_row),
    )
    inserted_size = find_subtree_end(donors, donor_row, root, arities) - root
    new_size = size - (end - node) + inserted_size
    if new_size > child.shape[1]:
        return False
    for position in range(child.shape[1]):
        child[row, position] = PADDING
    for position in range(node):
        child[row, position] = recipients[recipient_row, position]
    for offset in range(inserted_size):
        child[row, node + offset] = donors[donor_row, root + offset]
    for offset in range(size - end):
        child[row, node + inserted_size + offset] = recipients[recipient_row, end + offset]
    depth_stack[0], stack_size = 0, 1
    # Nodes after the inserted subtree keep their depth, so they are not checked.
    for position in range(node + inserted_size if new_size > max_depth else 0):
        stack_size -= 1
        level = depth_stack[stack_size]
        if level > max_depth:
            return False
        for _ in range(get_gene_arity(child[row, position], arities)):
            depth_stack[stack_size] = level + 1
            stack_size += 1
    return True
