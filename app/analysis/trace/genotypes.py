"""Serialises a trace's chromosomes of (position, value) genes, if the run has them."""

from app.analysis.trace.generation_trace import GenerationTrace
from app.analysis.trace.recorder import SubpopulationTrace
from app.core.problem import Json
from app.representations.messy_chromosome import decode_gene_pairs

_GENOTYPE_KEYS = {"crossed": "crossed_genotype", "children": "genotype"}


def get_max_chromosome_length(trace: GenerationTrace) -> int:
    groups = [
        group
        for subpopulation in trace.recording.subpopulations
        for group in subpopulation.genotypes.values()
    ]
    return max((group.shape[-1] for group in groups), default=0)


def serialize_template(trace: GenerationTrace) -> Json:
    genotypes = trace.recording.subpopulations[0].genotypes
    return {"template": genotypes["template"]} if "template" in genotypes else {}


def serialize_child_genotypes(subpopulation: SubpopulationTrace, row: int, columns: slice) -> Json:
    stages = subpopulation.genotypes.keys() & _GENOTYPE_KEYS
    return {
        _GENOTYPE_KEYS[stage]: decode_gene_pairs(subpopulation.genotypes[stage][row])[columns]
        for stage in sorted(stages)
    }


def serialize_parent_genotype(trace: GenerationTrace, index: int, columns: slice) -> Json:
    for subpopulation in trace.recording.subpopulations:
        row = index if subpopulation.population_rows is None else index - subpopulation.population_rows[0]
        if 0 <= row < len(subpopulation.genotypes.get("adults", ())):
            return {"genotype": decode_gene_pairs(subpopulation.genotypes["adults"][row])[columns]}
    return {}
