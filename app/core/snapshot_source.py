"""The interface through which an algorithm reads its arrays from a snapshot in a run file."""

from typing import Any, Protocol

from numpy.typing import DTypeLike, NDArray

from app.core.arrays import Genomes
from app.core.genomes import Genome
from app.core.population import Population


class SnapshotSource(Protocol):
    """A reader of untrusted data. A method raises `FieldValidationError` on an unexpected dtype or shape."""

    def has_array(self, name: str) -> bool: ...

    def read_array(self, name: str, dtype: DTypeLike, *shape: int | range) -> NDArray[Any]:
        """Return the array `name`. Each entry of `shape` is an axis's length, or the range that it lies in."""

    def read_genomes(self, name: str, genome: Genome, count: int | range) -> Genomes: ...

    def read_population(self, prefix: str, genome: Genome) -> Population: ...
