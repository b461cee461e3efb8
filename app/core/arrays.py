"""Type aliases for the arrays that pass between the stages of a generation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.jit.decorators import kernel

type Genes = NDArray[Any]  # One individual.
type Genomes = NDArray[Any]  # A population: one contiguous row of genes per individual.
type Floats = NDArray[np.float64]
type Indices = NDArray[np.int64]
type BoolArray = NDArray[np.bool_]
type Plan = dict[str, NDArray[Any]]  # An operator's random choices, by name.


@kernel
def copy_genes(target: Genomes, row: int, source: Genomes, source_row: int, start: int, stop: int) -> None:
    # Unsigned indices cannot wrap around, which lets the compiler copy many genes at a time.
    for position in range(np.uint64(start), np.uint64(stop)):
        target[np.uint64(row), position] = source[np.uint64(source_row), position]
