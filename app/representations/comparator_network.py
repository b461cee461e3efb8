"""The genome of a sorting network, and its bit-parallel evaluation on zero-one inputs.

A network that sorts every input of zeros and ones sorts any numbers. Wire i is a row of machine words with a bit
for each input, so one AND and one OR carry out a comparator on 64 inputs.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Genes, Genomes
from app.core.genomes import Integers
from app.jit.decorators import inlined, kernel

MAX_INPUTS = 16
EMPTY = 0  # The gene of a slot with no comparator.
# Gene g compares the wires PAIRS[g]. The first n(n - 1)/2 comparators are those of n wires.
PAIRS = np.array([(0, 0), *((low, high) for high in range(MAX_INPUTS) for low in range(high))])

type Wires = NDArray[np.int64]


@dataclass(frozen=True)
class Comparators(Integers):
    """Slots that each hold a comparator or `EMPTY`. They apply after the fixed comparators in `prefix`."""

    inputs: int
    prefix: tuple[int, ...]

    kind: ClassVar[str] = "comparators"

    @staticmethod
    def from_input_count(inputs: int, prefix: tuple[int, ...] = ()) -> Comparators:
        # Each comparator that ever swaps puts one more pair of wires in order, so these slots always suffice.
        pairs = inputs * (inputs - 1) // 2
        return Comparators(pairs - len(prefix), EMPTY, pairs, inputs, prefix)

    @cached_property
    def all_inputs(self) -> Wires:
        """All 2^n inputs, after the comparators in `prefix`."""
        return self.apply_prefix(np.arange(2**self.inputs)[:, None] >> np.arange(self.inputs) & 1)

    @cached_property
    def unsorted_inputs(self) -> Wires:
        """The distinct rows of `all_inputs` that are still unsorted."""
        rows = np.unique(unpack_wires(self.all_inputs), axis=0)
        return pack_wires(rows[(rows[:, :-1] > rows[:, 1:]).any(axis=1)])

    def apply_prefix(self, inputs: Genomes) -> Wires:
        wires = pack_wires(inputs)
        run_network(np.array(self.prefix, np.int32), wires)
        return wires

    def get_active_comparators(self, genes: Genes) -> list[int]:
        """Return `prefix` and the comparators in `genes` that swap for at least one input."""
        kept = genes.copy()
        run_network(kept, self.all_inputs.copy())
        return [*self.prefix, *kept[kept != EMPTY].tolist()]

    def find_unsorted_input(self, genes: Genes) -> Genes | None:
        """Return an input that the network `genes` fails to sort, or None."""
        wires = self.all_inputs.copy()
        run_network(genes.copy(), wires)
        inversions = unpack_wires(np.bitwise_or.reduce(wires[:-1] & ~wires[1:])[None])[:, 0]
        return inversions.argmax() >> np.arange(self.inputs) & 1 if inversions.any() else None


def pack_wires(inputs: Genomes) -> Wires:
    """Pack the bit rows `inputs` into wires. The last word is padded with all-zero inputs, which are sorted."""
    bits = np.zeros((inputs.shape[1], -(-len(inputs) // 64) * 64), np.uint8)
    bits[:, : len(inputs)] = inputs.T
    return np.packbits(bits, axis=1, bitorder="little").view(np.int64)


def unpack_wires(wires: Wires) -> Genomes:
    return np.unpackbits(wires.view(np.uint8), axis=1, bitorder="little").T


@inlined
def encode_comparator(first_wire: int, second_wire: int) -> int:
    low, high = min(first_wire, second_wire), max(first_wire, second_wire)
    return 1 + high * (high - 1) // 2 + low


@inlined
def apply_comparator(wires: Wires, gene: int) -> bool:
    """Apply the comparator `gene` to `wires` in place, and return whether it swapped any input."""
    low, high, swapped = np.uint64(PAIRS[gene, 0]), np.uint64(PAIRS[gene, 1]), 0
    for word in range(np.uint64(wires.shape[1])):
        inversions = wires[low, word] & ~wires[high, word]
        wires[low, word] ^= inversions
        wires[high, word] ^= inversions
        swapped |= inversions
    return bool(swapped)


@inlined
def get_unsorted_mask(wires: Wires, word: int) -> int:
    """Return a bit mask of the inputs in column `word` of `wires` that have a 1 before a 0."""
    inversions = 0
    for wire in range(len(wires) - 1):
        inversions |= wires[wire, word] & ~wires[wire + 1, word]
    return inversions


@inlined
def count_set_bits(word: int) -> int:
    count = 0
    while word:  # The compiler turns this loop into one instruction.
        word &= word - 1
        count += 1
    return count


@inlined
def copy_wires(wires: Wires, inputs: Wires) -> None:
    for wire in range(len(wires)):
        for word in range(wires.shape[1]):
            wires[wire, word] = inputs[wire, word]


@kernel
def run_network(genes: Genes, wires: Wires) -> None:
    """Apply `genes` to `wires` in place, and set the comparators that never swapped to `EMPTY`."""
    for slot in range(len(genes)):
        if not apply_comparator(wires, genes[slot]):
            genes[slot] = EMPTY
