"""The Royal Road functions of Mitchell, Forrest and Holland, built to favour crossover."""

from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.component import define_setting
from app.core.genomes import Bits
from app.core.population import Population
from app.core.problem import BuildingBlocks, Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.decorators import kernel
from app.problems.onemax import format_bits

_MAX_DISPLAYED_ROWS = 32


class RoyalRoad(Problem):
    title = "Royal Road"
    help_text = (
        "Only whole blocks of ones score. It was built for crossover to shine, yet a hill climber wins."
    )
    group = "Theory"
    rank = 1
    kind: Literal["royal_road"] = "royal_road"
    variant: Literal["r1", "r2"] = define_setting(
        "r1",
        "Variant",
        "R1 scores a point for each bit of a full block. R2 scores full pairs and quads of blocks again.",
        labels={"r1": "R1: blocks", "r2": "R2: pairs and quads too"},
        basic=True,
    )
    blocks: int = define_setting(8, "Blocks", "How many blocks a string has.", ge=1, le=16)
    block_size: int = define_setting(
        8, "Block size", "Each further bit makes a block twice as rare.", ge=1, le=12, unit="bits"
    )

    presets = (
        Preset(
            "best",
            "Strongest: a hill climber",
            "One string drifts until a block fills, and never loses it: some 6,500 evaluations.",
            {"kind": "rmhc"},
        ),
        Preset(
            "textbook",
            "Textbook GA",
            "The GA of the 1994 paper. When one block sweeps through, its neighbours' zeros hitchhike with it.",
            {
                "population": 128,
                "elites": 0,
                "selection": {"kind": "sigma", "cap": 1.5},
                "crossover": {"kind": "one_point", "rate": 0.7},
                "mutation": {"per_gene": 0.005},
            },
            pace=20,
        ),
        Preset(
            "idealized",
            "Idealised GA",
            "Samples random strings and keeps every block it sees: about 700 evaluations.",
            {"kind": "idealized", "block": 10},
        ),
    )
    keywords = "schema theorem, building blocks, hitchhiking"
    gallery_preset = "textbook"

    @cached_property
    def genome(self) -> Bits:
        return Bits(self.blocks * self.block_size)

    @cached_property
    def spans(self) -> tuple[int, ...]:
        """The sizes of the groups of adjacent blocks that score as a unit."""
        return (1,) if self.variant == "r1" else (1, 2, 4)

    @cached_property
    def optimum(self) -> int:
        return self.block_size * sum(self.blocks // span * span for span in self.spans)

    @cached_property
    def objective(self) -> Objective:
        return score_blocks, (self.block_size, self.spans[-1])

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Score", "points")

    def get_default_stop(self) -> StopCriteria:
        # The paper's budget of 256,000 for 8 blocks of 8, in proportion for other sizes.
        return StopCriteria(
            target=self.optimum, evaluations=max(256_000, 2**self.block_size * self.blocks**2 * 125 // 8)
        )

    def get_building_blocks(self) -> BuildingBlocks:
        length = self.genome.length
        return BuildingBlocks(np.ones(length, np.uint8), np.arange(length).reshape(self.blocks, -1))

    def observe_population(self, population: Population) -> Floats:
        """Return each block's frequency of completion in `population`, then each block's fraction of ones."""
        return _compute_block_frequencies(population.genomes, self.block_size)

    def get_reference_values(self) -> dict[str, float]:
        return {"Every block": self.optimum}

    def decode_solution(self, genes: Genes) -> Json:
        return {"bits": format_bits(genes), "full": genes.reshape(self.blocks, -1).all(axis=1).tolist()}

    def describe_phenotype(self, genes: Genes) -> str:
        return f"{sum(self.decode_solution(genes)['full'])} of {self.blocks} blocks full"

    def build_scene_data(self) -> Json:
        return {"blocks": self.blocks, "block_size": self.block_size, "spans": self.spans}

    def build_frame_data(self, state: State) -> Json:
        population = state.population
        current_row = np.append(state.generation, self.observe_population(population))[None]
        previous_rows = (
            current_row[:0]
            if state.observation_log is None
            else state.observation_log[state.observation_log[:, 0] < state.generation]
        )
        generations, full, ones = np.split(
            np.vstack((previous_rows, current_row)).round(3).T, [1, 1 + self.blocks]
        )
        return {
            "rows": [
                format_bits(genes)
                for genes in population.genomes[self.sample_indices(population, _MAX_DISPLAYED_ROWS)]
            ],
            "generations": generations[0],
            "full": full,
            "ones": ones,
        }


@kernel
def score_blocks(genomes: Genomes, data: tuple[int, int]) -> Floats:
    block_size, max_span = data
    values = np.empty(len(genomes))
    for row in range(len(genomes)):
        block_score, run_length = 0, 0
        for block in range(genomes.shape[1] // block_size):
            is_full = 1
            for position in range(np.uint64(block * block_size), np.uint64((block + 1) * block_size)):
                is_full &= genomes[row, position]
            run_length = (run_length + 1) * is_full
            block_score += is_full
            for span in (2, 4):
                if span <= max_span and run_length >= span and (block + 1) % span == 0:
                    block_score += span
        values[row] = block_score * block_size
    return values


@kernel
def _compute_block_frequencies(genomes: Genomes, block_size: int) -> Floats:
    block_count = genomes.shape[1] // block_size
    frequencies = np.zeros(2 * block_count)
    for block in range(block_count):
        full_count, total_ones = 0, 0
        for row in range(len(genomes)):
            ones = 0
            for position in range(block * block_size, (block + 1) * block_size):
                ones += genomes[row, position]
            full_count += ones == block_size
            total_ones += ones
        frequencies[block], frequencies[block_count + block] = (
            full_count / len(genomes),
            total_ones / (len(genomes) * block_size),
        )
    return frequencies
