"""Biomorphs, after Dawkins's The Blind Watchmaker. static/js/views/biomorphs/develop.js builds the phenotype."""

from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.genomes import Integers
from app.core.population import Population
from app.core.problem import EvaluationContext, Goal, Json, Measure, Objective, Preset, Problem
from app.core.random import RngState, draw_uniforms
from app.core.state import State
from app.core.stop import StopCriteria
from app.core.subjective import FAVORITE_LINEAGE, LINEAGES, ORIGINS
from app.jit.decorators import kernel

_MAX_GENE_MAGNITUDE = 9

# Gene names in genome order, with their values in the base genome (the "sapling" preset).
BASE_GENES = {
    "upper width": 3,
    "middle width": 4,
    "lower width": 3,
    "stem height": 5,
    "upper height": 4,
    "middle height": 1,
    "lower height": -2,
    "root height": -3,
    "branchings": -4,
    "curl": 0,
    "segments": -1,
    "spacing": 0,
    "taper": 0,
    "symmetry": -1,
    "hue": -4,
    "hue shift": 0,
    "thickness": 0,
    "blossom": -1,
}

_CREEP_MUTATION = {"kind": "creep", "step": 3, "per_gene": 0.25}


class Biomorphs(Problem):
    title = "Biomorphs"
    help_text = (
        "Breed creatures by eye. There is no fitness function: you, or the whole class, choose the parents."
    )
    group = "Programs and players"
    relative = subjective = True
    kind: Literal["biomorphs"] = "biomorphs"

    presets = (
        Preset(
            "wild",
            "From the wild",
            "Twelve random creatures. Pick one, and its mutant children take their places.",
            {"kind": "interactive", "mutation": _CREEP_MUTATION},
            pace=1,
        ),
        Preset(
            "sapling",
            "From a sapling",
            "Dawkins's experiment: start from a plain tree, and see how far small steps lead.",
            {"kind": "interactive", "mutation": _CREEP_MUTATION, "first_population": {"kind": "heuristic"}},
            pace=1,
        ),
        Preset(
            "crossing",
            "Cross your favourites",
            "Rate several, or let the class vote. Children mix the genes of two parents.",
            {
                "kind": "interactive",
                "crossover": {"kind": "uniform", "rate": 0.9},
                "mutation": _CREEP_MUTATION | {"per_gene": 0.15},
            },
            pace=1,
        ),
    )
    keywords = "interactive evolution, Dawkins, artificial selection, evolutionary art"
    gallery_preset = "wild"
    poster_seconds = 0  # Generation 0 has the highest diversity.

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        """The distance from `BASE_GENES`. It reports progress and is not used for selection."""
        return Measure("Distance from the sapling", "steps")

    @cached_property
    def genome(self) -> Integers:
        return Integers(len(BASE_GENES), -_MAX_GENE_MAGNITUDE, _MAX_GENE_MAGNITUDE)

    @cached_property
    def base_genes(self) -> Genes:
        return np.array(list(BASE_GENES.values()), np.int32)

    @cached_property
    def objective(self) -> Objective:
        return _compute_manhattan_distances, self.base_genes

    def assign_fitness(
        self, parents: Population, offspring: Population, context: EvaluationContext
    ) -> tuple[Population, Population]:
        """Set the fitness of `offspring` to 0, since they are not rated yet."""
        return parents, offspring.with_fitness(np.zeros(len(offspring)))

    def build_heuristic_genomes(self, count: int, rng: RngState) -> Genomes:
        """Return `count` genomes: `BASE_GENES`, then copies with each gene offset by -1, 0 or 1."""
        offsets = (draw_uniforms(rng, count * len(BASE_GENES)) * 3).astype(np.int32).reshape(count, -1) - 1
        offsets[0] = 0
        return np.asarray(self.base_genes + offsets)

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(generations=1000)

    def format_value(self, value: float) -> str:
        return f"{value:,.0f} {'step' if value == 1 else 'steps'} from the sapling"

    def decode_solution(self, genes: Genes) -> Json:
        return {"genes": dict(zip(BASE_GENES, genes.tolist(), strict=True))}

    def build_scene_data(self) -> Json:
        return {"sapling": self.base_genes}

    def build_frame_data(self, state: State) -> Json:
        population, auxiliary_state = state.population, state.auxiliary_state
        frame_data: Json = {"candidates": population.genomes, "ratings": population.fitness}
        # Lineages are absent in an imported snapshot, and do not match a single-individual state.
        if len(auxiliary_state.get(ORIGINS, ())) == len(population):
            frame_data |= {
                "origins": auxiliary_state[ORIGINS],
                "parents": auxiliary_state[LINEAGES][:, -1],
                "line": auxiliary_state[FAVORITE_LINEAGE],
            }
        return frame_data


@kernel
def _compute_manhattan_distances(genomes: Genomes, base_genes: Genes) -> Floats:
    distances = np.zeros(len(genomes))
    for row in range(len(genomes)):
        for position in range(len(base_genes)):
            distances[row] += abs(genomes[row, position] - base_genes[position])
    return distances
