"""The move sequence genome: a variable-length list of moves through a grid."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.errors import FieldValidationError
from app.core.genomes import Integers
from app.core.random import RngState, draw_integer
from app.jit.decorators import kernel

HEADINGS = ((-1, 0), (0, 1), (1, 0), (0, -1))  # Moves 0 to 3 in rows and columns: up, right, down, left.
STAY = 4  # Also pads a short list to the width of its row, so that any operator on integers works on moves.
type TransitionTable = NDArray[np.uint32]  # For each cell and move, the cell that it leads to.

_INITIAL_MOVE_COUNT = 8
_MAX_PADDED_GENES = 10**8
_BLOCK_SIZE = 128


@dataclass(frozen=True)
class Moves(Integers):
    """At most `length` moves, made from the cell `start`."""

    transitions: TransitionTable
    start: int

    kind: ClassVar[str] = "moves"
    dtype: ClassVar[type] = np.uint8
    default_mutation: ClassVar[str] = "grow"

    def sample_genomes(self, count: int, rng: RngState) -> Genomes:
        return _sample_moves(count, self.length, rng)

    def get_validation_error(self, genes: Sequence[float]) -> str | None:
        return Integers(len(genes), self.low, self.high).get_validation_error(genes)

    def compute_distances(self, genomes: Genomes, pairs: Indices) -> Floats:
        return _compute_move_distances(genomes, pairs)

    def to_json(self, genes: Genes) -> list[Any]:
        return super().to_json(genes[: len(genes.tobytes().rstrip(bytes([STAY])))])

    def from_json(self, rows: Sequence[Sequence[float]]) -> Genomes:
        width = max([self.length, *map(len, rows)])
        if len(rows) * width > _MAX_PADDED_GENES:
            raise FieldValidationError(
                "genomes",
                f"genomes must have at most {_MAX_PADDED_GENES // width:,} rows of {width:,} moves, got {len(rows):,}",
            )
        genomes: Genomes = np.full((len(rows), width), STAY, self.dtype)
        for row, genes in zip(genomes, rows, strict=True):
            row[: len(genes)] = genes
        return genomes


@kernel
def count_moves(genomes: Genomes, row: int) -> int:
    """Return the length of `genomes[row]` without its padding."""
    count = genomes.shape[1]
    while count >= _BLOCK_SIZE:  # Most of a row is padding, which the processor can check a block at a time.
        moved = np.uint8(0)
        for offset in range(_BLOCK_SIZE):
            moved = np.uint8(
                moved | (genomes[np.uint64(row), np.uint64(count - _BLOCK_SIZE + offset)] ^ STAY)
            )
        if moved:
            break
        count -= _BLOCK_SIZE
    while count > 0 and genomes[row, count - 1] == STAY:
        count -= 1
    return int(count)


@kernel
def simulate_moves(genomes: Genomes, transitions: TransitionTable, start: int) -> tuple[Indices, Indices]:
    """Return the final cell and step count of each row of `genomes` from `start`. Blocked moves do not count."""
    ends, steps = np.empty(len(genomes), np.int64), np.empty(len(genomes), np.int64)
    for row in range(len(genomes)):
        current_cell, step_count = np.uint32(start), 0
        for position in range(count_moves(genomes, row)):
            next_cell = transitions[current_cell, genomes[row, position]]
            step_count += next_cell != current_cell
            current_cell = next_cell
        ends[row], steps[row] = current_cell, step_count
    return ends, steps


@kernel
def _sample_moves(count: int, length: int, rng: RngState) -> Genomes:
    genomes = np.full((count, length), STAY, np.uint8)
    for row in range(count):
        for position in range(min(_INITIAL_MOVE_COUNT, length)):
            genomes[row, position] = draw_integer(rng, STAY)
    return genomes


@kernel
def _compute_move_distances(genomes: Genomes, pairs: Indices) -> Floats:
    distances = np.empty(len(pairs))
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        max_length, difference_count = max(count_moves(genomes, first), count_moves(genomes, second), 1), 0
        for position in range(max_length):
            difference_count += genomes[first, position] != genomes[second, position]
        distances[pair] = difference_count / max_length
    return distances
