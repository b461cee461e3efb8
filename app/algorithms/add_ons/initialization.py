"""Initialisers, which create the genomes of generation 0."""

from functools import cache
from typing import Literal, Self

import numpy as np
from pydantic import field_validator

from app.core.arrays import Genomes
from app.core.component import Component, ComponentRegistry, GenomeRows, define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Genome
from app.core.problem import SearchProblem
from app.core.random import RngState
from app.problems import PROBLEMS
from app.representations.tree import Trees


class Initializer(Component):
    @classmethod
    def is_compatible(cls, genome: Genome) -> bool:
        return True

    def resolve_defaults(self, genome: Genome) -> Self:
        return self

    def create_genomes(self, problem: SearchProblem, size: int, rng: RngState) -> Genomes:
        return problem.genome.sample_genomes(size, rng)


class RandomInitializer(Initializer):
    title = "Random"
    help_text = "Every individual starts as random genes."
    kind: Literal["random"] = "random"


class ExplicitInitializer(Initializer):
    title = "Given"
    help_text = "The run starts from the genomes that you list. The rest of the population is random."
    kind: Literal["given"] = "given"
    genomes: GenomeRows = define_setting(
        [],
        "Genomes",
        "One on each line or between semicolons, with spaces or commas between genes.",
        widget="textarea",
    )

    @field_validator("genomes")
    @classmethod
    def _check_primitive_names(cls, genomes: GenomeRows) -> GenomeRows:
        for row, genes in enumerate(genomes):
            for gene in genes:
                if isinstance(gene, str) and gene not in _get_primitive_names():
                    names = " ".join(_get_primitive_names())
                    raise FieldValidationError(
                        str(row),
                        f"A gene must be a number or, in a tree, one of {names}, got '{gene[:20]}'",
                    )
        return genomes

    def check_genomes(self, genome: Genome, size: int) -> None:
        """Validate `genomes` for `genome` and `size`. Not in `resolve_defaults`, which each edit calls."""
        genome.parse_rows(self.genomes, "genomes")
        if len(self.genomes) > size:
            raise FieldValidationError(
                "genomes", f"genomes must have at most population ({size}) rows, got {len(self.genomes)}"
            )

    def create_genomes(self, problem: SearchProblem, size: int, rng: RngState) -> Genomes:
        return _pad_with_random_genomes(problem.genome.from_json(self.genomes), problem, size, rng)


class HeuristicInitializer(Initializer):
    title = "Heuristic"
    help_text = "The problem's construction heuristic builds good initial genomes, but with less diversity."
    kind: Literal["heuristic"] = "heuristic"
    share: float = define_setting(
        1.0,
        "Heuristic fraction",
        "The rest are random. At least one individual is always built.",
        ge=0,
        le=1,
        unit="of the population",
    )

    def create_genomes(self, problem: SearchProblem, size: int, rng: RngState) -> Genomes:
        heuristic_genomes = problem.build_heuristic_genomes(max(int(self.share * size + 0.5), 1), rng)
        return _pad_with_random_genomes(heuristic_genomes, problem, size, rng)


@cache
def _get_primitive_names() -> dict[str, None]:
    """Return the primitive names of all built-in tree genomes, as an ordered set."""
    genomes = (problem.model_validate({}).genome for problem in PROBLEMS.built_in.values())
    return {name: None for genome in genomes if isinstance(genome, Trees) for name in genome.names}


def _pad_with_random_genomes(genomes: Genomes, problem: SearchProblem, size: int, rng: RngState) -> Genomes:
    return np.concatenate((genomes, problem.genome.sample_genomes(size - len(genomes), rng)))


INITIALIZERS = ComponentRegistry[Initializer](
    {"random": RandomInitializer, "given": ExplicitInitializer, "heuristic": HeuristicInitializer}
)
