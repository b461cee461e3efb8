"""EAX offspring generation: each pair has many children, and the best replaces the first parent."""

from app.core.arrays import Genomes, Indices
from app.core.random import Seeds
from app.jit.decorators import inlined, kernel
from app.operators.tours.assembly import EaxWorkspace, apply_ab_cycles
from app.operators.tours.child import init_child_from_parent, undo_changes, write_tour
from app.operators.tours.cycles import find_ab_cycles
from app.operators.tours.entropy import EdgeFrequencyTable, compute_entropy_loss
from app.representations.cities import NeighborLists

# Longer cycles leave many subtours to join, so they are tried only until a child improves on its parent.
_LONG_CYCLE_EDGE_COUNT = 30
_MIN_ENTROPY_LOSS = 1e-9  # A child with no entropy loss outranks any child with a loss.


@kernel(_nrt=False)
def run_eax_generation(
    tours: Genomes,
    mates: Indices,
    rng_states: Seeds,
    offspring_per_pair: int,
    neighbor_lists: NeighborLists,
    edge_table: EdgeFrequencyTable,
    workspace: EaxWorkspace,
    survivors: Genomes,
    offspring_counts: Indices,
) -> None:
    """Write each pair's best improving child to `survivors`, and its number of children to `offspring_counts`."""
    child, cycles, subtours = workspace
    for row in range(len(tours)):
        init_child_from_parent(child, neighbor_lists.distances, tours[row], tours[mates[row]])
        cycle_count = find_ab_cycles(
            cycles, child.a, child.b, neighbor_lists.symmetric, offspring_per_pair, rng_states[row : row + 1]
        )
        best_cycle, offspring_counts[row] = _select_best_cycle(
            workspace, neighbor_lists, edge_table, cycle_count
        )
        if best_cycle >= 0:
            apply_ab_cycles(
                child,
                subtours,
                neighbor_lists,
                cycles.cities,
                cycles.bounds[best_cycle : best_cycle + 2],
                False,
            )
            write_tour(child, survivors[row])
            compute_entropy_loss(edge_table, child, True)


@inlined
def _select_best_cycle(
    workspace: EaxWorkspace, neighbor_lists: NeighborLists, edge_table: EdgeFrequencyTable, count: int
) -> tuple[int, int]:
    """Return the AB-cycle with the highest gain per unit of entropy loss, and the number of children tried.

    The first `count` cycles of `workspace` are candidates. The index is -1 if none shortens the tour.
    """
    child, cycles, subtours = workspace
    best_cycle, best_score, offspring_count = -1, 0.0, 0
    for cycle in range(count):
        if best_cycle >= 0 and cycles.bounds[cycle + 1] - cycles.bounds[cycle] > _LONG_CYCLE_EDGE_COUNT:
            continue
        offspring_count += 1
        gain = apply_ab_cycles(
            child, subtours, neighbor_lists, cycles.cities, cycles.bounds[cycle : cycle + 2], True
        )
        if gain > 0:
            score = gain / max(compute_entropy_loss(edge_table, child, False), _MIN_ENTROPY_LOSS)
            if score > best_score:
                best_cycle, best_score = cycle, score
        undo_changes(child)
    return best_cycle, offspring_count
