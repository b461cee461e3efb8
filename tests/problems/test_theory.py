"""The Royal Road, the deceptive function, and the three ways of finding a word."""

import math
import unicodedata

import numpy as np
import pytest

from app.config import RunConfig
from app.core.observation_log import MAX_ENTRIES
from app.engine import checkpoints, serialization
from app.engine.loop import SliceBudget, advance_run
from app.problems.deceptive import Deceptive
from app.problems.royal_road import RoyalRoad
from app.problems.word import Word


def evaluate_bits(problem, bits):
    return problem.evaluate_population(problem.genome.parse_rows([list(map(int, bits))], "bits")).values[0]


def run_seeds(count, **settings):
    config = RunConfig.model_validate(settings)
    return [advance_run(config.with_fields(seed=seed), None, SliceBudget()) for seed in range(count)]


@pytest.mark.parametrize(
    ("block_pattern", "r1", "r2"),
    [
        ("........", 0, 0),
        ("#......#", 16, 16),
        (".##.....", 16, 16),
        ("..##....", 16, 32),
        ("..####..", 32, 64),
        ("....####", 32, 96),
        ("########", 64, 192),
    ],
)
def test_only_full_blocks_and_aligned_groups_score(block_pattern, r1, r2):
    bits = "".join("11111111" if block == "#" else "11101111" for block in block_pattern)
    assert (evaluate_bits(RoyalRoad(), bits), evaluate_bits(RoyalRoad(variant="r2"), bits)) == (r1, r2)


@pytest.mark.parametrize("blocks", [1, 3, 7, 16])
def test_all_ones_is_the_target_at_any_size(blocks):
    for problem in (RoyalRoad(variant="r2", blocks=blocks, block_size=3), Deceptive(blocks=blocks)):
        assert evaluate_bits(problem, "111" * blocks) == problem.get_default_stop().target


def test_block_fractions_are_correct_bounded_and_checkpointed():
    config = RunConfig.model_validate(
        {"problem": {"kind": "royal_road"}, "preset": "textbook", "stop": {}, "seed": 2}
    )
    early = advance_run(config, None, SliceBudget(201)).state
    late = advance_run(config, checkpoints.from_bytes(checkpoints.to_bytes(early)), SliceBudget(703)).state
    frame_data = config.problem.build_frame_data(late)
    assert frame_data["generations"].tolist() == [*range(0, 903, 8), 903]
    assert len(late.observation_log) <= MAX_ENTRIES
    blocks = early.population.genomes.reshape(-1, 8, 8)
    assert frame_data["full"][:, 25] == pytest.approx(blocks.all(axis=2).mean(axis=0), abs=1e-3)
    assert frame_data["ones"][:, 25] == pytest.approx(blocks.mean(axis=(0, 2)), abs=1e-3)


def test_deceptive_scores_and_linkage():
    assert [evaluate_bits(Deceptive(blocks=1), f"{n:03b}") for n in range(8)] == [28, 26, 22, 0, 14, 0, 0, 30]
    assert evaluate_bits(Deceptive(), "0" * 30) == 280
    spread = "1000000000" * 3
    assert evaluate_bits(Deceptive(linkage="loose"), spread) == 30 + 9 * 28
    assert evaluate_bits(Deceptive(), spread) == 14 + 22 + 26 + 7 * 28


def test_simple_ga_needs_tight_linkage_and_default_preset_does_not():
    def get_best_values(**settings):
        return [result.state.best.value for result in run_seeds(5, **settings)]

    assert get_best_values(problem={"kind": "deceptive"}, preset="tight") == [300] * 5
    assert max(get_best_values(problem={"kind": "deceptive"}, preset="loose")) < 300
    assert get_best_values(problem={"kind": "deceptive", "linkage": "loose"}) == [300] * 5


def test_expected_trials_match_lecture():
    expected = Word(target="COMPUTER").build_scene_data()["expected"]
    assert (10 ** expected["blind"], 10 ** expected["letter_by_letter"]) == pytest.approx((26**8, 8 * 26))


@pytest.mark.parametrize(
    ("preset", "target"),
    [("blind", "GA"), ("letter_by_letter", "ABC"), ("cumulative", "A"), ("cumulative", "FINCH")],
)
def test_mean_evaluations_match_expected_trials(preset, target):
    counts = [
        result.state.evaluations
        for result in run_seeds(300, problem={"kind": "word", "target": target}, preset=preset)
    ]
    expected = 10 ** Word(target=target).build_scene_data()["expected"][preset]
    assert abs(np.mean(counts) - expected) < 3 * np.std(counts) / math.sqrt(len(counts))


def test_target_is_unicode_normalized_and_solved():
    sentence = "Où est passé l'été ? Ça, c'est « très » naïf — Ångström, 42 % !"
    composed, decomposed = (Word(target=unicodedata.normalize(form, sentence)) for form in ("NFC", "NFD"))
    assert composed == decomposed
    (result,) = run_seeds(1, problem=decomposed.model_dump())
    assert serialization.serialize_best_solution(decomposed, result.state)["solution"]["text"] == sentence
