"""The messy GA: its decoding rules, its operators, its phases, and what it can solve."""

import json
from itertools import groupby, pairwise

import numpy as np
import pytest
from pydantic import ValidationError

from app.algorithms.messy import CHROMOSOME, PROGRESS, TEMPLATE, MessyPhase
from app.analysis.population_table import Window
from app.analysis.trace.serializer import TraceSerializer
from app.config import RunConfig
from app.core.random import create_rng
from app.engine import checkpoints
from app.engine.loop import SliceBudget, advance_run, compute_next_state
from app.engine.serialization import encode_json
from app.operators.messy.blocks import generate_building_blocks, sample_tournament_pairs
from app.operators.messy.variation import apply_cut_and_splice, sample_splice_plan
from app.representations.messy_chromosome import EMPTY, decode_chromosomes, decode_gene_pairs
from tests.support.operator_cases import create_plan, format_digit_rows, parse_digit_rows
from tests.support.traces import iter_traces

LOOSE_LINKAGE = {"kind": "deceptive", "linkage": "loose"}
SMALL_ALGORITHM = {"kind": "messy", "order": 2, "population": 9, "rounds": 3, "splicing": 6, "flip_rate": 0.1}


def build_chromosomes(*rows):
    """Encode `rows` of (position, value) pairs, with 1-based positions as in the textbook."""
    width = max(map(len, rows))
    genes = [[2 * (position - 1) + value for position, value in row] for row in rows]
    return np.array([row + [EMPTY] * (width - len(row)) for row in genes], np.int16)


def build_config(problem=LOOSE_LINKAGE, seed=1, stop=None, **algorithm):
    settings = {"problem": problem, "algorithm": {"kind": "messy"} | algorithm, "seed": seed}
    return RunConfig.model_validate(settings | {"stop": stop or {}})


def iterate_states(config, generations):
    state = None
    for _ in range(generations + 1):
        yield (state := compute_next_state(config, config.get_phase(0), state))


def test_decoding_uses_first_occurrence_then_template():
    underspecified, overspecified = [(1, 0), (2, 1), (4, 0)], [(1, 0), (2, 1), (3, 0), (3, 1), (4, 0)]
    assert format_digit_rows(
        decode_chromosomes(
            build_chromosomes(underspecified, overspecified, overspecified[::-1]),
            parse_digit_rows("1111", dtype=np.uint8)[0],
        )
    ) == [
        "0110",
        "0100",
        "0110",
    ]


@pytest.mark.parametrize(
    ("crossed", "cuts", "max_length", "children"),
    [
        (True, [1, 2], 9, ["167", "4523"]),
        (True, [0, 0], 9, ["1234567", "4567123"]),
        (True, [2, 0], 9, ["124567", "45673"]),
        (True, [0, 0], 5, ["12345", "45671"]),
        (False, [1, 2], 9, ["123", "4567"]),
    ],
)
def test_cut_and_splice_follows_plan(crossed, cuts, max_length, children):
    parents = build_chromosomes(*([(int(digit), 1) for digit in text] for text in ("123", "4567")))
    offspring = apply_cut_and_splice(create_plan(crossed=[crossed], cuts=[cuts]), parents, max_length)
    assert [
        "".join(str(position + 1) for position, _ in decode_gene_pairs(row)) for row in offspring
    ] == children


def test_cut_probability_scales_with_length():
    parents = np.tile(build_chromosomes([(1, 0)], [(1, 0)] * 5), (5000, 1))
    single_gene_cuts, multi_gene_cuts = sample_splice_plan(parents, 0.1, 1, create_rng(1, 1))["cuts"].T
    assert not single_gene_cuts.any()
    assert np.bincount(multi_gene_cuts) / 5000 == pytest.approx([0.6, 0.1, 0.1, 0.1, 0.1], abs=0.02)


@pytest.mark.parametrize(("max_count", "count"), [(50_000, 32_480), (500, 500)])
def test_building_blocks_have_distinct_positions(max_count, count):
    blocks = generate_building_blocks(30, 3, max_count, create_rng(1, 1))
    assert blocks.shape == (count, 3)
    assert set(blocks.ravel()) == set(range(60))
    assert (np.diff(np.sort(blocks // 2)) > 0).all()
    assert len(np.unique(np.sort(blocks), axis=0)) > 0.98 * count


def test_tournament_entrants_are_balanced_and_sorted_by_length():
    entrants = sample_tournament_pairs(
        build_chromosomes(*([(1, 0)] * size for size in range(1, 11))), 10, create_rng(1, 1)
    )
    assert np.bincount(entrants.ravel()).tolist() == [2] * 10
    assert (entrants[:, 0] < entrants[:, 1]).all()


def test_phase_order_and_evaluation_count():
    config = build_config(splicing=2)
    history = list(iterate_states(config, 20))
    phases = {
        key: list(group)
        for key, group in groupby(history, lambda state: tuple(state.auxiliary_state[PROGRESS][:2]))
    }
    assert list(phases)[:5] == [*((1, phase) for phase in MessyPhase), (2, MessyPhase.BUILDING_BLOCKS)]
    climbing, (blocks,), primordial, spliced, (next_era_blocks,), *_ = phases.values()

    local_optimum = climbing[-1].population
    neighbours = local_optimum.genomes ^ np.eye(30, dtype=np.uint8)
    assert (config.problem.evaluate_population(neighbours).values <= local_optimum.values[0]).all()
    assert np.array_equal(blocks.auxiliary_state[TEMPLATE], local_optimum.genomes[0])
    assert np.array_equal(next_era_blocks.auxiliary_state[TEMPLATE], spliced[-1].best.genes)
    assert [len(state.population) for state in primordial] == [32_480] * 6 + [
        32_000,
        16_000,
        8000,
        4000,
        2000,
    ]
    assert spliced[-1].evaluations == 1 + 30 * (len(climbing) - 1) + 32_480 + 2 * 2000
    for state in (blocks, *primordial, *spliced):
        strings = decode_chromosomes(state.population.columns[CHROMOSOME], state.auxiliary_state[TEMPLATE])
        assert np.array_equal(strings, state.population.genomes)
        assert np.array_equal(config.problem.evaluate_population(strings).values, state.population.values)


@pytest.mark.parametrize("seed", range(3))
def test_messy_ga_solves_loose_traps_and_simple_ga_fails(seed):
    stop = {"target": 300, "evaluations": 100_000}
    simple = {"problem": {"kind": "deceptive"}, "preset": "loose", "seed": seed, "stop": stop}
    assert advance_run(build_config(seed=seed, stop=stop), None, SliceBudget()).state.best.genes.all()
    assert advance_run(RunConfig.model_validate(simple), None, SliceBudget()).state.best.value < 300


@pytest.mark.parametrize(
    "problem",
    [{"kind": "onemax", "length": 3}, {"kind": "knapsack"}, {"kind": "short_taps"}, {"kind": "grid_world"}],
    ids=lambda problem: problem["kind"],
)
def test_resumes_in_every_phase_with_correct_best(problem):
    config = build_config(problem, **SMALL_ALGORITHM | {"blocks": 200})
    history = list(iterate_states(config, 24))
    for before, after in pairwise(history):
        resumed = compute_next_state(
            config, config.get_phase(0), checkpoints.from_bytes(checkpoints.to_bytes(before))
        )
        assert checkpoints.to_bytes(resumed) == checkpoints.to_bytes(after)
    assert history[-1].auxiliary_state[PROGRESS][0] > 1
    assert config.problem.evaluate_population(after.best.genes[None]).values[0] == after.best.value


def test_default_order_scales_and_invalid_sizes_are_rejected():
    orders = [build_config({"kind": "onemax", "length": bits}).algorithm.order for bits in (1, 30, 64, 1000)]
    assert orders == [1, 3, 2, 1]
    with pytest.raises(ValidationError, match="at most 1,000 bits"):
        build_config({"kind": "onemax", "length": 1001})
    with pytest.raises(ValidationError, match=r"at most the genome length \(2\), got 3"):
        build_config({"kind": "onemax", "length": 2}, order=3)


def test_trace_reproduces_every_child():
    seen = set()
    for trace in iter_traces(
        {"problem": LOOSE_LINKAGE | {"blocks": 2}, "algorithm": SMALL_ALGORITHM}, generation_count=16
    ):
        trace_json = json.loads(encode_json(TraceSerializer(trace, Window()).to_json()))
        parent_population = trace_json["adults"]
        for child in trace_json["children"] if "template" in trace_json else ():
            first_occurrences = dict(reversed(child["genotype"]))
            assert child["genome"] == [
                first_occurrences.get(position, bit) for position, bit in enumerate(trace_json["template"])
            ]
            for selection_entry in child["plan"].get("selection", ()):
                assert selection_entry["parent"] == max(
                    selection_entry["entrants"], key=lambda entrant: parent_population[entrant]["fitness"]
                )
            if "crossed_genotype" not in child:
                seen.add(len(child["parents"]))
                assert all(
                    parent_population[parent]["genotype"] == child["genotype"] for parent in child["parents"]
                )
                continue
            first_parent, second_parent = (
                parent_population[parent]["genotype"] for parent in child["parents"]
            )
            cuts, side = child["plan"]["crossover"]["cuts"], child["plan"]["crossover"]["side"]
            spliced = (first_parent[: cuts[side] or None] + second_parent[cuts[1 - side] :])[:24]
            flips = child["plan"]["mutation"]["positions"]
            assert child["crossed_genotype"] == spliced
            assert child["genotype"] == [
                [position, bit ^ (index in flips)] for index, (position, bit) in enumerate(spliced)
            ]
            seen |= {"cut"} if any(cuts) and flips else set()
    assert seen == {0, 1, "cut"}
