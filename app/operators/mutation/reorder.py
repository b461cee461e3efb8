"""Holland's inversion, which lets linkage evolve. The `GeneOrders` trait stores the gene orders."""

from typing import Literal, Self

from app.core.arrays import Genomes, Plan
from app.core.genomes import Bits, Genome
from app.operators.mutation.rearrange import Inversion, Rearrangement
from app.representations.messy_chromosome import check_length


class Reorder(Rearrangement):
    title = "Reorder"
    help_text = (
        "A segment of genes is reversed, and each takes its position with it. Fitness stays the same, but "
        "later cuts part other genes."
    )
    kind: Literal["reorder"] = "reorder"
    genome_types = (Bits,)
    changes_alleles = False
    carries_gene_order = True

    def resolve_defaults(self, genome: Genome) -> Self:
        check_length(genome)
        return super().resolve_defaults(genome)

    def apply_plan(self, plan: Plan, genome: Genome, children: Genomes) -> None:
        """Leave `children` unchanged: this operator modifies only the gene order."""

    def mutate_gene_orders(self, plan: Plan, genome: Genome, orders: Genomes) -> None:
        Inversion().apply_plan(plan, genome, orders)
