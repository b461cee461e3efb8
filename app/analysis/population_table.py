"""A population as a sorted, paginated table with duplicate counts."""

from typing import Literal

import numpy as np

from app.analysis.front import export_objectives
from app.core.arrays import Indices
from app.core.component import ConfigModel, define_setting
from app.core.feasibility import argsort_individuals, export_violations
from app.core.genomes import Genome
from app.core.population import Population, argsort_by_score
from app.core.problem import Json, SearchProblem


class Window(ConfigModel):
    help_text = "The rows and genes to show."
    first: int = define_setting(0, "First row", "How many rows to skip.", ge=0)
    count: int | None = define_setting(None, "Rows", "At most this many rows.", ge=1)
    first_gene: int = define_setting(0, "First gene", "How many genes of each genome to skip.", ge=0)
    genes: int | None = define_setting(None, "Genes", "At most this many genes of each genome.", ge=1)

    @property
    def rows(self) -> slice:
        return slice(self.first, self.count and self.first + self.count)

    @property
    def columns(self) -> slice:
        return slice(self.first_gene, self.genes and self.first_gene + self.genes)


class TableOptions(Window):
    help_text = "The order of a population's rows, and the rows and genes to show."
    sort: Literal["index", "value", "fitness", "copies"] = define_setting(
        "index", "Sort by", "The best, or the most copied, first."
    )
    reverse: bool = define_setting(False, "Reverse", "Reverse the sort order.")
    distinct: bool = define_setting(False, "Distinct", "List each genome once.")


def build_population_table(problem: SearchProblem, population: Population, query: TableOptions) -> Json:
    first_indices = find_first_occurrences(population, problem.genome)
    copy_counts = np.bincount(first_indices)[first_indices]
    order = {
        "index": np.arange(len(population)),
        "value": argsort_individuals(population, problem.sign),
        "fitness": argsort_by_score(population.fitness, problem.fitness_sign),
        "copies": np.lexsort((first_indices, -copy_counts)),
    }[query.sort][:: -1 if query.reverse else 1]
    if query.distinct:
        order = order[first_indices[order] == order]
    visible_rows = order[query.rows]
    return (
        {
            "total": len(order),
            "indices": visible_rows,
            "genomes": [
                problem.genome.to_json(genes)[query.columns] for genes in population.genomes[visible_rows]
            ],
            "values": population.values[visible_rows],
            "fitness": population.fitness[visible_rows],
            "copies": copy_counts[visible_rows],
        }
        | export_violations(population, visible_rows)
        | export_objectives(population, visible_rows)
    )


def find_first_occurrences(population: Population, genome: Genome) -> Indices:
    """Return, for each individual in `population`, the index of the first one with an equal genome."""
    index_by_genome: dict[bytes, int] = {}
    rows = enumerate(genome.canonicalize_genomes(population.genomes))
    return np.array([index_by_genome.setdefault(genes.tobytes(), index) for index, genes in rows])
