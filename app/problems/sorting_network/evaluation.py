"""Evaluation of sorting networks on all binary inputs, or on the parasites' test inputs."""

import numpy as np

from app.core.arrays import Floats, Genomes
from app.jit.decorators import kernel
from app.representations.comparator_network import (
    Comparators,
    Wires,
    apply_comparator,
    copy_wires,
    count_set_bits,
    get_unsorted_mask,
    unpack_wires,
)


@kernel
def evaluate_networks(genomes: Genomes, data: tuple[Wires, int]) -> Floats:
    return compute_values_and_sizes(genomes, data)[0]


@kernel
def compute_values_and_sizes(genomes: Genomes, data: tuple[Wires, int]) -> tuple[Floats, Floats]:
    """Return the objective value and the active comparator count of each of `genomes`.

    A correct network's value is its size. An incorrect one's is the maximum size plus the percentage of
    inputs that it leaves unsorted.
    """
    all_inputs, prefix_size = data
    values, sizes, wires = np.empty(len(genomes)), np.empty(len(genomes)), all_inputs.copy()
    for row in range(len(genomes)):
        copy_wires(wires, all_inputs)
        size, unsorted_count = prefix_size, 0
        for gene in genomes[row]:
            size += apply_comparator(wires, gene)
        for word in range(wires.shape[1]):
            unsorted_count += count_set_bits(get_unsorted_mask(wires, word))
        sizes[row] = size
        values[row] = (
            prefix_size + genomes.shape[1] + 100 * unsorted_count / 2 ** len(wires)
            if unsorted_count
            else size
        )
    return values, sizes


def compute_failure_matrix(genome: Comparators, networks: Genomes, tests: Genomes) -> Genomes:
    """Return a matrix whose entry [t, n] is 1 if `networks[n]` fails to sort `tests[t]`."""
    return unpack_wires(_compute_packed_failures(networks, genome.apply_prefix(tests)))[: len(tests)]


@kernel
def _compute_packed_failures(networks: Genomes, tests: Wires) -> Wires:
    failed, wires = np.empty((len(networks), tests.shape[1]), np.int64), tests.copy()
    for row in range(len(networks)):
        copy_wires(wires, tests)
        for gene in networks[row]:
            apply_comparator(wires, gene)
        for word in range(wires.shape[1]):
            failed[row, word] = get_unsorted_mask(wires, word)
    return failed
