"""Evolving a text, after Dawkins's weasel."""

import math
import string
import unicodedata
from functools import cached_property
from typing import Any, Literal

import numpy as np
from pydantic import field_validator

from app.core.arrays import Floats, Genes, Genomes
from app.core.component import define_setting
from app.core.genomes import Integers
from app.core.problem import BuildingBlocks, Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.decorators import kernel
from app.problems.word_expected_trials import compute_expected_trials

_MAX_DISPLAYED_ROWS = 24
_OFFSPRING_COUNT = 100


class Word(Problem):
    title = "Evolving a phrase"
    help_text = "Evolve random letters into a text, knowing only how many of them are right."
    group = "Strings"
    kind: Literal["word"] = "word"
    target: str = define_setting(
        "METHINKS IT IS LIKE A WEASEL",
        "Target text",
        "The alphabet is A to Z, with any other characters that the text uses.",
        min_length=1,
        max_length=500,
        basic=True,
    )

    presets = (
        Preset(
            "best",
            "Strongest",
            "Large tournaments and uniform crossover gather the right letters quickly.",
            {"selection": {"size": 8}, "crossover": {"kind": "uniform", "rate": 1}},
            pace=2,
        ),
        Preset(
            "classic", "Plain GA", "Tournaments, two-point crossover and one mutation per child.", {}, pace=5
        ),
        Preset(
            "blind",
            "Blind guessing",
            "Guess the whole word afresh each time. Eight letters take 26⁸ trials: some 200 billion.",
            {"kind": "random_search", "block": 1000},
            {"target": "COMPUTER"},
        ),
        Preset(
            "letter_by_letter",
            "Letter by letter",
            "Guess at each letter until it is right, and keep it. Eight letters take 8 × 26 trials.",
            {"kind": "idealized", "order": "in_turn", "block": 1},
            {"target": "COMPUTER"},
            pace=20,
        ),
        Preset(
            "cumulative",
            "Cumulative selection",
            "One parent has a hundred mutants, and the best of them is the next parent. No letter is locked.",
            {
                "kind": "evolution_strategy",
                "parents": 1,
                "children": _OFFSPRING_COUNT,
                "crossover": {"kind": "none"},
                "self_adaptive": False,
            },
            pace=5,
        ),
    )
    is_featured = True
    keywords = "weasel program, Dawkins, infinite monkeys, string matching"
    gallery_preset = "classic"

    @field_validator("target", mode="before")
    @classmethod
    def _compose_accents(cls, target: Any) -> Any:
        """Normalise `target` to NFC, so that a letter with a combining accent is one gene."""
        return unicodedata.normalize("NFC", target) if isinstance(target, str) else target

    @cached_property
    def alphabet(self) -> str:
        return string.ascii_uppercase + "".join(sorted(set(self.target) - set(string.ascii_uppercase)))

    @cached_property
    def genome(self) -> Integers:
        return Integers(len(self.target), 0, len(self.alphabet) - 1)

    @cached_property
    def target_genes(self) -> Genes:
        return np.array([self.alphabet.index(letter) for letter in self.target], np.int32)

    @cached_property
    def objective(self) -> Objective:
        return count_matches, self.target_genes

    @property
    def direction(self) -> Goal:
        return "max"

    @property
    def measure(self) -> Measure:
        return Measure("Letters right", "letters")

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(
            target=len(self.target), generations=1000 + 2 * len(self.target) * len(self.alphabet)
        )

    def get_building_blocks(self) -> BuildingBlocks:
        return BuildingBlocks(self.target_genes, np.arange(len(self.target)).reshape(-1, 1))

    def get_reference_values(self) -> dict[str, float]:
        return {"The whole text": len(self.target)}

    def decode_solution(self, genes: Genes) -> Json:
        return {"text": self._decode_text(genes)}

    def build_scene_data(self) -> Json:
        length, alphabet_size = len(self.target), len(self.alphabet)
        # As powers of ten, since blind guessing soon passes the largest float.
        expected = {
            "blind": length * math.log10(alphabet_size),
            "cumulative": math.log10(compute_expected_trials(length, alphabet_size, _OFFSPRING_COUNT)),
            "letter_by_letter": math.log10(length * alphabet_size),
        }
        return {"target": self.target, "alphabet": self.alphabet, "expected": expected}

    def build_frame_data(self, state: State) -> Json:
        population = state.population
        shown_indices = self.sample_indices(population, _MAX_DISPLAYED_ROWS)
        return {
            "best": self._decode_text(state.best.genes),
            "rows": [self._decode_text(genes) for genes in population.genomes[shown_indices]],
            "values": population.values[shown_indices],
            "shares": (population.genomes == self.target_genes).mean(axis=0).round(3),
        }

    def _decode_text(self, genes: Genes) -> str:
        return "".join(self.alphabet[gene] for gene in genes.tolist())


@kernel
def count_matches(genomes: Genomes, target: Genes) -> Floats:
    values = np.empty(len(genomes))
    for row in range(len(genomes)):
        match_count = 0
        for position in range(len(target)):
            match_count += genomes[row, position] == target[position]
        values[row] = match_count
    return values
