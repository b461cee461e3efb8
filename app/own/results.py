"""Validation of what users' operators and algorithms return. Kernels check no bounds, so nothing may skip it."""

import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.genomes import Bits, Genome, Integers, Permutation, Reals
from app.jit.decorators import kernel
from app.own.genome_view import get_gene_bounds
from app.own.loader import UserCodeError, sanitize_text

_MAX_LISTED_GENES = 60
_STANDARD_VALIDATORS = {base.get_validation_error for base in (Bits, Integers, Reals, Permutation)}
_SHORT_REPR = reprlib.Repr(maxlist=12, maxtuple=12, maxother=100)


def store_genes(rows: Floats, row: int, genes: Any, name: str) -> None:
    """Copy `genes`, which the function `name` returned, to `rows[row]`. It may reuse its array in the next call."""
    try:
        # NumPy would parse a string such as "0001" as one number, and broadcast it to every gene.
        if len(genes) == rows.shape[1] and not isinstance(genes, str | bytes):
            rows[row] = genes
            return
    except TypeError, ValueError, OverflowError:
        pass
    raise create_result_error(name, f"genomes of {rows.shape[1]} numbers", genes)


def convert_genomes(result: Any, genome: Genome, name: str, counts: range) -> Genomes:
    """Return `result`, a sequence of genomes from the function `name`, as an array. `counts` bounds its length."""
    if (
        not isinstance(result, list | tuple | np.ndarray)
        or getattr(result, "ndim", 2) != 2
        or len(result) not in counts
    ):
        count_text = f"{counts[0]:,} to {counts[-1]:,}" if len(counts) > 1 else f"{counts[0]:,}"
        raise create_result_error(name, f"a list or 2-D array of {count_text} genomes", result)
    if isinstance(result, np.ndarray) and result.shape[1] == genome.length and result.dtype.kind in "biuf":
        return check_genomes(np.array(result, np.float64, order="C"), genome, name)
    rows = np.empty((len(result), genome.length))
    for row, genes in enumerate(result):
        store_genes(rows, row, genes, name)
    return check_genomes(rows, genome, name)


def check_genomes(
    rows: Floats, genome: Genome, name: str, get_inputs: Callable[[int], dict[str, Genes]] = lambda row: {}
) -> Genomes:
    """Return `rows` in the dtype of `genome`, or raise `UserCodeError` for the first that is invalid.

    `name` is the function that returned them, and `get_inputs` gives the labelled genomes that it made a row from.
    """
    is_integer, is_permutation = not isinstance(genome, Reals), isinstance(genome, Permutation)
    row = _find_invalid_row(rows, get_gene_bounds(genome), is_integer, is_permutation)
    if row < 0 and type(genome).get_validation_error not in _STANDARD_VALIDATORS:
        row = next((i for i, genes in enumerate(rows.tolist()) if genome.get_validation_error(genes)), -1)
    if row < 0:
        return rows.astype(genome.dtype, copy=False)
    reason = genome.get_validation_error(rows[row].tolist())
    summary = f"{name} returned an invalid genome: {reason}. The genome is {_format_genes(rows[row])}"
    inputs = (f"{label}: {_format_genes(genes)}" for label, genes in get_inputs(row).items())
    raise UserCodeError("\n".join((summary, *inputs)))


def convert_indices(result: Any, count: int, bound: int, name: str) -> Indices:
    """Return `result`, from the function `name`, as `count` indices below `bound`."""
    try:
        indices = np.asarray(result)
    except TypeError, ValueError:
        indices = np.empty(0)
    if indices.shape != (count,) or indices.dtype.kind not in "iu":
        raise create_result_error(name, f"{count:,} integer indices", result)
    if indices.min() < 0 or indices.max() >= bound:
        index = indices[(indices < 0) | (indices >= bound)][0]
        raise UserCodeError(f"{name} must return indices from 0 to {bound - 1}, but returned {index}.")
    return indices.astype(np.int64)


def create_result_error(name: str, expected: str, result: Any) -> UserCodeError:
    """Return the error for the function `name`, which returned `result` instead of `expected`."""
    if isinstance(result, np.ndarray):
        entries = _SHORT_REPR.repr(result.flat[: _SHORT_REPR.maxlist + 1].tolist())
        text = f"an array of shape {result.shape} and type {result.dtype}: {entries}"
    elif isinstance(result, list | tuple):
        text = f"a {type(result).__name__} of length {len(result):,}: {_SHORT_REPR.repr(result)}"
    else:
        text = _SHORT_REPR.repr(result.item() if isinstance(result, np.generic) else result)
    hint = " Is a `return` missing?" if result is None else ""
    message = f"{name} must return {expected}, but returned {' '.join(text.split())}.{hint}"
    return UserCodeError(sanitize_text(message))


def _format_genes(genes: Genes) -> str:
    texts = [repr(gene).removesuffix(".0") for gene in genes[:_MAX_LISTED_GENES].tolist()]
    return f"[{', '.join(texts)}{', …' if len(genes) > _MAX_LISTED_GENES else ''}]"


@kernel
def _find_invalid_row(rows: Floats, bounds: Floats, is_integer: bool, is_permutation: bool) -> int:
    """Return the index of the first of `rows` that is no genome, or -1."""
    last_rows = np.full(rows.shape[1], -1)  # The last row in which each item of a permutation appeared.
    for row in range(len(rows)):
        for position in range(rows.shape[1]):
            gene, column = rows[row, position], min(position, bounds.shape[1] - 1)
            if not bounds[0, column] <= gene <= bounds[1, column] or (is_integer and gene != int(gene)):
                return row
            if is_permutation:
                if last_rows[int(gene)] == row:
                    return row
                last_rows[int(gene)] = row
    return -1
