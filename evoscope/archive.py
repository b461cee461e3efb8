"""The archive of a MAP-Elites run."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from app.formats.archive_table import iter_archive_rows
from evoscope._extras import require_extra
from evoscope._requests import Json

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Archive:
    """The elites of MAP-Elites. Each array has a row per elite, in the order of the cells.

    Attributes:
        axes: Each descriptor's `name`, `low`, `high` and number of `bins`.
        cells: The bin along each axis.
        descriptors: The behaviour along each axis.
        qualities: What the individuals of a cell compete on. Except in a maze, it equals `values`.
        values: The objective values.
        genomes: A matrix or, if their lengths differ, an array of lists.
        coverage: The fraction of the cells that hold an elite.
        qd_score: The sum of the margins by which `qualities` beat the run's offset, or NaN if it has none.
    """

    axes: list[Json]
    cells: NDArray[np.int64]
    descriptors: NDArray[np.float64]
    qualities: NDArray[np.float64]
    values: NDArray[np.float64]
    genomes: NDArray[Any]
    coverage: float
    qd_score: float

    @classmethod
    def from_json(cls, archive: Json) -> Self:
        """Convert `archive`, as the REST API gives it."""
        shape, genomes = (-1, len(archive["axes"])), archive["genomes"]
        return cls(
            archive["axes"],
            np.array(archive["cells"], np.int64).reshape(shape),
            np.array(archive["descriptors"], np.float64).reshape(shape),
            np.array(archive["qualities"], np.float64),
            np.array(archive["values"], np.float64),
            np.array(genomes, object if len(set(map(len, genomes))) > 1 else None),
            archive["coverage"],
            # JSON has null for both an undefined score and one that overflowed.
            (np.nan if archive["qd_offset"] is None else np.inf)
            if archive["qd_score"] is None
            else archive["qd_score"],
        )

    def to_dataframe(self) -> DataFrame:
        """Return a pandas table with the columns of the CSV export."""
        with require_extra("analysis"):
            from pandas import DataFrame
        header, *rows = iter_archive_rows(vars(self))
        return DataFrame(rows, columns=header)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        return (
            f"<Archive of {len(self):,} elites: coverage={self.coverage:.3g}, qd_score={self.qd_score:.6g}>"
        )
