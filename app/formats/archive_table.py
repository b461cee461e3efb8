"""The archive of MAP-Elites as a table."""

from collections.abc import Iterator, Mapping
from typing import Any


def iter_archive_rows(archive: Mapping[str, Any]) -> Iterator[list[Any]]:
    """Yield a header and a row per elite of `archive`, which has the REST API's fields as arrays.

    A short genome is padded with None.
    """
    names, gene_count = (
        [axis["name"] for axis in archive["axes"]],
        max(map(len, archive["genomes"]), default=0),
    )
    gene_names = (f"gene_{position}" for position in range(gene_count))
    yield [*(f"{name}_bin" for name in names), *names, "elite_quality", "elite_value", *gene_names]
    columns = (archive[name].tolist() for name in ("cells", "descriptors", "qualities", "values"))
    for cell, descriptors, quality, value, genes in zip(*columns, archive["genomes"], strict=True):
        yield [*cell, *descriptors, quality, value, *genes, *[None] * (gene_count - len(genes))]
