"""OneMax: maximise the number of ones in a bit string."""

from functools import cached_property
from typing import Literal

import numpy as np

from app.core.arrays import Floats, Genes, Genomes
from app.core.component import define_setting
from app.core.genomes import Bits
from app.core.problem import BuildingBlocks, Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.decorators import kernel

_BLOCK_SIZE = 128  # A block's sum fits in uint8.
_MAX_DISPLAYED_ROWS, _MAX_DISPLAYED_BITS = 64, 256


class OneMax(Problem):
    title = "OneMax"
    help_text = "Turn every bit of a string into a one, knowing only how many ones there are."
    group = "Strings"
    kind: Literal["onemax"] = "onemax"
    length: int = define_setting(
        96, "Length", "How many bits a string has.", ge=1, le=100_000, unit="bits", basic=True
    )

    presets = (
        Preset(
            "best",
            "Strongest",
            "Large tournaments and uniform crossover gather the ones quickly.",
            {"selection": {"kind": "tournament", "size": 8}, "crossover": {"kind": "uniform", "rate": 1}},
            pace=2,
        ),
        Preset(
            "classic",
            "Gentle tournament",
            "Tournaments of two and two-point crossover: watch good stretches spread.",
            {"population": 48, "selection": {"size": 2}, "mutation": {"per_child": 0.4}},
            pace=4,
        ),
        Preset(
            "textbook",
            "Textbook",
            "Roulette, one-point crossover and no elites. The wheel goes flat as the strings grow alike.",
            {
                "elites": 0,
                "selection": {"kind": "roulette"},
                "crossover": {"kind": "one_point"},
                "mutation": {"per_gene": 0.001},
            },
        ),
        Preset(
            "islands",
            "Islands",
            "Five small islands each settle on their own strings, until migrants bring what they lack.",
            {
                "population": 60,
                "selection": {"size": 2},
                "crossover": {"kind": "uniform"},
                "mutation": {"per_child": 0.2},
                "islands": {"count": 5, "interval": 12, "migrants": 2},
            },
            pace=4,
        ),
    )
    is_featured = True
    keywords = "bit string, binary encoding, counting ones, simple GA, selection pressure, genetic drift, island model"
    gallery_preset = "classic"

    @cached_property
    def genome(self) -> Bits:
        return Bits(self.length)

    @cached_property
    def objective(self) -> Objective:
        return count_ones, ()

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Ones", "ones")

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=self.length, generations=1000 + 2 * self.length)

    def get_building_blocks(self) -> BuildingBlocks:
        return BuildingBlocks(np.ones(self.length, np.uint8), np.arange(self.length).reshape(-1, 1))

    def get_reference_values(self) -> dict[str, float]:
        return {"All ones": self.length}

    def decode_solution(self, genes: Genes) -> Json:
        return {"bits": format_bits(genes)}

    def build_scene_data(self) -> Json:
        return {"length": self.length}

    def build_frame_data(self, state: State) -> Json:
        shown_indices = self.sample_indices(state.population, _MAX_DISPLAYED_ROWS)
        rows = [format_bits(genes) for genes in state.population.genomes[shown_indices, :_MAX_DISPLAYED_BITS]]
        return {"rows": rows, "values": state.population.values[shown_indices]}


def format_bits(bits: Genes) -> str:
    return (bits + ord("0")).tobytes().decode()


@kernel
def count_ones(genomes: Genomes, data: tuple[()]) -> Floats:
    values = np.empty(len(genomes))
    aligned_length = genomes.shape[1] // _BLOCK_SIZE * _BLOCK_SIZE
    for row in range(len(genomes)):
        one_count = 0
        for block_start in range(0, aligned_length, _BLOCK_SIZE):
            block_sum = np.uint8(0)  # A uint8 accumulator gives more SIMD lanes.
            for position in range(_BLOCK_SIZE):
                block_sum = np.uint8(block_sum + genomes[row, np.uint64(block_start + position)])
            one_count += int(block_sum)
        block_sum = np.uint8(0)
        for position in range(aligned_length, genomes.shape[1]):
            block_sum = np.uint8(block_sum + genomes[row, np.uint64(position)])
        values[row] = one_count + block_sum
    return values
