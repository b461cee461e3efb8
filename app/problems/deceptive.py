"""The order-3 deceptive function of Goldberg, Korb and Deb (1989)."""

from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.component import define_setting
from app.core.genomes import Bits
from app.core.problem import BuildingBlocks, Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.decorators import kernel
from app.problems.onemax import format_bits

BLOCK_SCORES = (28, 26, 22, 0, 14, 0, 0, 30)  # For 000, 001, 010, ... 111.
_TRAP_PATTERN, _SOLVED_PATTERN = 0b000, 0b111

_SIMPLE_GA = {
    "population": 800,
    "selection": {"size": 2},
    "crossover": {"kind": "one_point", "rate": 1},
    "mutation": {"kind": "none"},
}


class Deceptive(Problem):
    title = "Deceptive traps"
    help_text = "In each block of three bits every clue points to 000, but 111 scores most."
    group = "Theory"
    rank = 2
    kind: Literal["deceptive"] = "deceptive"
    linkage: Literal["tight", "loose"] = define_setting(
        "tight",
        "Linkage",
        "Whether a block's bits are neighbours, or so far apart that crossover nearly always parts them.",
        labels={"tight": "Tight: side by side", "loose": "Loose: far apart"},
        basic=True,
    )
    blocks: int = define_setting(10, "Blocks", "How many blocks of three bits a string has.", ge=1, le=20)

    presets = (
        Preset(
            "best",
            "Strongest",
            "Mutation is high enough to flip a whole block at once, and parents compete, so nothing is lost.",
            {"population": 200, "mutation": {"per_gene": 0.08}, "survival": {"kind": "mixing"}},
        ),
        Preset(
            "tight",
            "Simple GA, tight blocks",
            "One-point crossover seldom cuts a block, so solved blocks spread whole.",
            _SIMPLE_GA,
            {"linkage": "tight"},
            pace=3,
        ),
        Preset(
            "loose",
            "Simple GA, loose blocks",
            "The same GA now cuts most blocks apart, follows the single bits and falls into the traps.",
            _SIMPLE_GA,
            {"linkage": "loose"},
            {"generations": 100},
            pace=3,
        ),
        Preset(
            "reorder",
            "Inversion, loose blocks",
            "The simple GA may now reorder its genes, but the traps close long before a good order can spread.",
            _SIMPLE_GA | {"mutation": {"kind": "reorder"}},
            {"linkage": "loose"},
            {"generations": 100},
            pace=3,
        ),
        Preset(
            "messy",
            "Messy GA, loose blocks",
            "Genes name their own positions, so a block's bits can stand together wherever they belong.",
            {"kind": "messy"},
            {"linkage": "loose"},
            pace=1,
        ),
        Preset(
            "climber",
            "Hill climber",
            "No single flip leads out of 000, so each block stays where it first lands.",
            {"kind": "rmhc", "block": 5},
            stop={"generations": 60},
            pace=5,
        ),
    )
    keywords = "deception, trap function, linkage, building blocks, epistasis"
    gallery_preset = "tight"

    @cached_property
    def genome(self) -> Bits:
        return Bits(3 * self.blocks)

    @cached_property
    def block_positions(self) -> Indices:
        """The three bit indices of each block."""
        positions = np.arange(3 * self.blocks)
        return positions.reshape(-1, 3) if self.linkage == "tight" else positions.reshape(3, -1).T.copy()

    @cached_property
    def objective(self) -> Objective:
        return score_traps, self.block_positions

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Score", "points")

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(
            target=BLOCK_SCORES[_SOLVED_PATTERN] * self.blocks, generations=max(1000, 5 * self.blocks**3)
        )

    def get_building_blocks(self) -> BuildingBlocks:
        return BuildingBlocks(np.ones(self.genome.length, np.uint8), self.block_positions)

    def get_reference_values(self) -> dict[str, float]:
        return {
            "All solved": BLOCK_SCORES[_SOLVED_PATTERN] * self.blocks,
            "All trapped": BLOCK_SCORES[_TRAP_PATTERN] * self.blocks,
        }

    def decode_solution(self, genes: Genes) -> Json:
        patterns = self._decode_blocks(genes)
        solved_count, trapped_count = (
            int((patterns == _SOLVED_PATTERN).sum()),
            int((patterns == _TRAP_PATTERN).sum()),
        )
        return {"bits": format_bits(genes), "solved": solved_count, "trapped": trapped_count}

    def describe_phenotype(self, genes: Genes) -> str:
        return "{solved} solved, {trapped} trapped".format(**self.decode_solution(genes))

    def build_scene_data(self) -> Json:
        return {"places": self.block_positions, "scores": BLOCK_SCORES}

    def build_frame_data(self, state: State) -> Json:
        patterns = self._decode_blocks(state.population.genomes)
        frequencies = [np.bincount(block, minlength=len(BLOCK_SCORES)) / len(block) for block in patterns.T]
        return {"best": self._decode_blocks(state.best.genes), "shares": np.round(frequencies, 4)}

    def _decode_blocks(self, genes: Genomes) -> Indices:
        """Decode each block of `genes` to an integer from 0 to 7."""
        return np.asarray(genes[..., self.block_positions] @ np.array([4, 2, 1], np.uint8))


@kernel
def score_traps(genomes: Genomes, block_positions: Indices) -> Floats:
    values = np.empty(len(genomes))
    for row in range(len(genomes)):
        total = 0
        for block in range(len(block_positions)):
            pattern = 0
            for bit in range(3):
                pattern = 2 * pattern + genomes[row, block_positions[block, bit]]
            total += BLOCK_SCORES[pattern]
        values[row] = total
    return values
