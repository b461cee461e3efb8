"""Lineage tracking, updated one generation trace at a time so that memory does not grow with the run."""

from dataclasses import dataclass, field

import numpy as np

from app.analysis.trace.generation_trace import GeneOrigin, GeneProvenance, GenerationTrace
from app.analysis.trace.positional_provenance import is_positional, trace_positional_provenance
from app.analysis.trace.recorder import NO_PARENT
from app.core.arrays import Indices
from app.core.feasibility import get_violation
from app.core.population import Population
from app.core.problem import Json

PEDIGREE_DEPTH = 3
_MAX_SAMPLES, _MAX_LINEAGES = 200, 60


@dataclass
class Ancestry:
    """One individual's genes, traced backwards to their creation or to the founders.

    A gene whose entry in `causes` is `INHERITED` is still tracked: it is at `positions` in row `source_rows` of
    `generation`. Any other gene was created by its cause in `origin_generations`, in row `source_rows`.
    """

    generation: int
    causes: Indices
    origin_generations: Indices
    source_rows: Indices
    positions: Indices
    ancestor_rows: list[int]  # The ancestors in `generation`, including those that contributed no gene.
    pedigree: list[Json] = field(default_factory=list)

    @staticmethod
    def from_individual(generation: int, row: int, gene_count: int) -> Ancestry:
        causes, origin_generations, source_rows = (
            np.full(gene_count, start, np.int64) for start in (GeneOrigin.INHERITED, generation, row)
        )
        return Ancestry(generation, causes, origin_generations, source_rows, np.arange(gene_count), [row])

    @property
    def is_complete(self) -> bool:
        """Whether no gene or ancestor remains to be traced."""
        return not self.ancestor_rows and not (self.causes == GeneOrigin.INHERITED).any()

    def step_backward(self, trace: GenerationTrace) -> None:
        """Trace every tracked gene one generation back through `trace`, which produced `generation`."""
        if self.ancestor_rows:
            self._extend_pedigree(trace)
        genes = np.flatnonzero(self.causes == GeneOrigin.INHERITED)
        if len(genes):
            genes = genes[np.argsort(self.source_rows[genes], kind="stable")]
            provenance = _trace_genes(trace, self.source_rows[genes], self.positions[genes])
            self.causes[genes], is_inherited = provenance.causes, provenance.causes == GeneOrigin.INHERITED
            genes = genes[is_inherited]
            self.source_rows[genes] = provenance.parent_rows[is_inherited]
            self.positions[genes] = provenance.positions[is_inherited]
            self.origin_generations[genes] -= 1
        self.generation -= 1

    def to_json(self, window: slice) -> Json:
        """Return the ancestry, with an index into `sources` for each gene in `window`. `totals` count all genes."""
        origins = np.column_stack((self.causes, self.origin_generations, self.source_rows))[window]
        sources, genes, counts = np.unique(origins, axis=0, return_inverse=True, return_counts=True)
        names = ["founder", *(cause.name.lower() for cause in list(GeneOrigin)[1:])]
        return {
            "length": len(self.causes),
            "totals": dict(zip(names, np.bincount(self.causes, minlength=len(names)).tolist(), strict=True)),
            "sources": [
                {"cause": names[cause], "generation": generation, "index": row, "genes": count}
                for (cause, generation, row), count in zip(sources.tolist(), counts.tolist(), strict=True)
            ],
            "genes": genes.ravel(),
            "family": self.pedigree,
        }

    def _extend_pedigree(self, trace: GenerationTrace) -> None:
        if not self.pedigree:
            self.pedigree.append(self._serialize_ancestors(self.generation, trace.after))
        is_survivor = trace.origins < len(trace.before)
        for member in self.pedigree[-1]["members"]:
            parents = trace.survivor_parents[member["index"]].tolist()
            member["parents"] = [parent for parent in dict.fromkeys(parents) if parent != NO_PARENT]
            member["survivor"] = bool(is_survivor[member["index"]])
        self.ancestor_rows = list(
            dict.fromkeys(row for member in self.pedigree[-1]["members"] for row in member["parents"])
        )
        if self.ancestor_rows:
            self.pedigree.append(self._serialize_ancestors(self.generation - 1, trace.before))
        if len(self.pedigree) > PEDIGREE_DEPTH:
            self.ancestor_rows = []

    def _serialize_ancestors(self, generation: int, population: Population) -> Json:
        return {
            "generation": generation,
            "members": [
                {
                    "index": row,
                    "value": float(population.values[row]),
                    "feasible": not get_violation(population, row),
                }
                for row in self.ancestor_rows
            ],
        }


@dataclass
class FounderLineages:
    """The founders' lineages, traced forwards. A child belongs to the lineage of its first parent."""

    generation: int
    # Each row's founder in `generation`, or `NO_PARENT` if it descends from a later random individual.
    lineages: Indices
    samples: list[tuple[int, Indices, Indices]] = field(default_factory=list)  # Generation, founders, sizes.
    stride: int = 1

    @staticmethod
    def from_founders(generation: int, size: int) -> FounderLineages:
        tracker = FounderLineages(generation, np.arange(size))
        tracker.samples.append(tracker._count_lineages())
        return tracker

    @property
    def is_complete(self) -> bool:
        return bool((self.lineages == self.lineages[0]).all())

    def step_forward(self, trace: GenerationTrace) -> None:
        parents = trace.survivor_parents[:, 0]
        self.lineages = np.where(parents == NO_PARENT, NO_PARENT, self.lineages[parents])
        self.generation += 1
        if (self.generation - self.samples[0][0]) % self.stride == 0:
            self.samples.append(self._count_lineages())
        if len(self.samples) > _MAX_SAMPLES:
            self.samples, self.stride = self.samples[::2], 2 * self.stride

    def to_json(self) -> Json:
        """Return the longest-lived lineages with their size in each sample. `others` sums the remaining ones."""
        samples = self.samples + ([self._count_lineages()] if self.samples[-1][0] < self.generation else [])
        longest_lived: dict[int, None] = {}
        for _, lineages, sizes in reversed(samples):
            longest_lived |= dict.fromkeys(
                lineages[np.argsort(-sizes, kind="stable")][: _MAX_LINEAGES + 1].tolist()
            )
        founders = [lineage for lineage in longest_lived if lineage != NO_PARENT][:_MAX_LINEAGES]
        table = np.array(
            [_get_lineage_sizes([*founders, NO_PARENT], lineages, sizes) for _, lineages, sizes in samples]
        ).T
        return {
            "generations": [generation for generation, _, _ in samples],
            "alive": [int((lineages != NO_PARENT).sum()) for _, lineages, _ in samples],
            "lines": [
                {"founder": lineage, "sizes": sizes} for lineage, sizes in zip(founders, table, strict=False)
            ],
            "newcomers": table[-1],
            "others": np.array([sizes.sum() for _, _, sizes in samples]) - table.sum(axis=0),
            "complete": self.is_complete,
        }

    def _count_lineages(self) -> tuple[int, Indices, Indices]:
        return self.generation, *np.unique(self.lineages, return_counts=True)


def _trace_genes(trace: GenerationTrace, rows: Indices, positions: Indices) -> GeneProvenance:
    """Return the provenance of the genes at `positions` in `rows` of `trace.after`. `rows` must be sorted."""
    if is_positional(trace):
        return trace_positional_provenance(trace, rows, positions)
    distinct_rows, starts = np.unique(rows, return_index=True)
    parts = map(
        trace.trace_survivor_provenance, distinct_rows.tolist(), np.split(positions, starts[1:]), strict=True
    )
    return GeneProvenance(*np.hstack([(part.causes, part.parent_rows, part.positions) for part in parts]))


def _get_lineage_sizes(founders: list[int], lineages: Indices, sizes: Indices) -> Indices:
    indices = np.searchsorted(lineages, founders).clip(max=len(lineages) - 1)
    return np.where(lineages[indices] == founders, sizes[indices], 0)
