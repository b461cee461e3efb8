"""Validated reading of the members of a run file."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
from numpy.lib.format import read_array
from numpy.typing import DTypeLike, NDArray

from app.core.arrays import Genomes
from app.core.errors import FieldValidationError
from app.core.genomes import Genome
from app.core.population import Population


@dataclass(frozen=True)
class SnapshotReader:
    """The `SnapshotSource` for the members of `archive` under `directory`."""

    archive: ZipFile
    directory: str
    max_genome_count: int

    def has_array(self, name: str) -> bool:
        return f"{self.directory}/{name}.npy" in self.archive.NameToInfo

    def read_array(self, name: str, dtype: DTypeLike, *shape: int | range) -> NDArray[Any]:
        array = load_array(self.archive, f"{self.directory}/{name}")
        has_shape = array.ndim == len(shape) and all(
            length in expected if isinstance(expected, range) else length == expected
            for length, expected in zip(array.shape, shape, strict=True)
        )
        if array.dtype != dtype or not has_shape:
            lengths = ", ".join(f"{n[0]} to {n[-1]}" if isinstance(n, range) else str(n) for n in shape)
            raise FieldValidationError(
                "",
                f"The file's {self.directory}/{name}.npy has the wrong type or shape: expected "
                f"{np.dtype(dtype)} with shape ({lengths}), got {str(array.dtype)[:40]} with shape {array.shape}",
            )
        return np.ascontiguousarray(array)

    def read_genomes(self, name: str, genome: Genome, count: int | range) -> Genomes:
        genomes = self.read_array(name, genome.dtype, count, genome.length)
        self.check_genomes(name, genomes, genome)
        return genomes

    def read_population(self, prefix: str, genome: Genome) -> Population:
        genomes = self.read_genomes(f"{prefix}genomes", genome, range(1, self.max_genome_count + 1))
        values, fitness = (
            self.read_array(prefix + name, np.float64, len(genomes)) for name in ("values", "fitness")
        )
        return Population(genomes, values, fitness)

    def check_genomes(self, name: str, genomes: Genomes, genome: Genome) -> None:
        for genes in genomes:
            if error := genome.get_validation_error(genome.to_json(genes)):
                member = f"{self.directory}/{name}.npy"
                raise FieldValidationError(
                    "", f"The file's {member} holds something that is no genome of its problem: {error}"
                )


def read_member(archive: ZipFile, name: str) -> bytes:
    # An unbounded read would fully decompress a member whose header understates its size.
    with archive.open(name) as member:
        return member.read(archive.getinfo(name).file_size)


def load_array(archive: ZipFile, name: str) -> NDArray[Any]:
    with translate_errors(f"The file's {name}.npy is missing or damaged"):
        # Not np.load, which would also open a zip within the zip.
        return read_array(io.BytesIO(read_member(archive, f"{name}.npy")), allow_pickle=False)


@contextmanager
def translate_errors(message: str) -> Iterator[None]:
    """Convert zipfile's and NumPy's errors for malformed data into a `FieldValidationError` with `message`."""
    try:
        yield
    except FieldValidationError:
        raise
    except (
        BadZipFile,
        zlib.error,
        TokenError,
        EOFError,
        KeyError,
        ValueError,
        TypeError,
        SyntaxError,
        OverflowError,
        RuntimeError,
        MemoryError,
    ):
        raise FieldValidationError("", message) from None
