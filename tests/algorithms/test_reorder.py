"""Inversion that moves genes with their positions."""

import numpy as np
import pytest
from pydantic import ValidationError

from app.algorithms.add_ons.orders import GENE_ORDER
from app.analysis.add_ons import serialize_add_ons
from app.config import RunConfig
from app.core.errors import FieldValidationError
from app.engine.loop import SliceBudget, advance_run, compute_next_state, trace_generation
from app.labs.manual_generation import ManualGenerationRequest, apply_manual_plan

LOOSE_LINKAGE = {"kind": "deceptive", "linkage": "loose"}
ALWAYS_REORDER = {"kind": "reorder", "per_child": 1}


def apply_reorder_plan(**plan):
    exercise = ManualGenerationRequest(
        genomes=[[1] * 6, [0] * 6],
        crossover={"kind": "one_point"},
        mutation=ALWAYS_REORDER,
        plan={"cuts": [2]} | plan,
    )
    return apply_manual_plan(exercise.parse_generation())["children"]


def build_config(problem=LOOSE_LINKAGE, edits=(), **algorithm):
    algorithm = {"population": 12, "mutation": ALWAYS_REORDER} | algorithm
    return RunConfig.model_validate(
        {"problem": problem, "algorithm": algorithm, "seed": 2, "stop": {}, "edits": edits}
    )


def test_reorder_preserves_decoded_genome():
    child = apply_reorder_plan(sites=[[0, 1]], partners=[4])[0]
    assert child["genotype"] == [[0, 1], [4, 0], [3, 0], [2, 0], [1, 1], [5, 0]]
    assert child["genome"] == child["crossed"] == [1, 1, 0, 0, 0, 0]


def test_crossover_cuts_in_gene_order():
    first, second = apply_reorder_plan(orders=[[0, 5, 1, 2, 3, 4], [3, 2, 1, 0, 4, 5]])
    assert (first["genome"], second["genome"]) == ([1, 0, 0, 0, 0, 1], [1, 1, 0, 0, 1, 1])
    assert [position for position, _ in first["genotype"]] == [0, 5, 1, 2, 3, 4]


def test_invalid_order_and_long_genome_are_rejected():
    with pytest.raises(FieldValidationError, match="each integer from 0 to 5 exactly once"):
        apply_reorder_plan(orders=[[0] * 6] * 2)
    with pytest.raises(ValidationError, match="at most 1,000 bits"):
        build_config({"kind": "onemax", "length": 1001})


@pytest.mark.parametrize(
    "overrides",
    [
        {"survival": {"kind": "mixing"}, "crossover": {"children": 1}},
        {"islands": {"count": 3, "interval": 2}, "self_adaptation": {}},
        {"catastrophe": {"stall": 2, "share": 0.5}},
    ],
    ids=lambda overrides: next(iter(overrides)),
)
def test_gene_order_stays_aligned_with_individual(overrides):
    config = build_config(**overrides)
    state = compute_next_state(config, config.get_phase(0), None)
    for _ in range(15):
        before = state.population.columns[GENE_ORDER]
        state, trace = trace_generation(config, config.get_phase(0), state)
        offspring_orders = [
            subpopulation.genotypes["children"] // 2
            if subpopulation.genotypes
            else [range(30)] * len(subpopulation.genomes)
            for subpopulation in trace.recording.subpopulations
        ]
        assert np.array_equal(
            state.population.columns[GENE_ORDER], np.concatenate([before, *offspring_orders])[trace.origins]
        )
    assert (np.sort(state.population.columns[GENE_ORDER]) == np.arange(30)).all()
    assert (state.population.columns[GENE_ORDER] != np.arange(30)).any()


def test_edit_enables_and_disables_reorder():
    edits = [
        {"generation": g, "algorithm": {"mutation": m}}
        for g, m in ((2, ALWAYS_REORDER), (4, {"kind": "none"}))
    ]
    config = build_config(edits=edits, mutation={"kind": "bit_flip"})
    has_gene_order = [
        GENE_ORDER in advance_run(config, None, SliceBudget(count)).state.population.columns
        for count in range(1, 6)
    ]
    assert has_gene_order == [False, False, True, True, False]


@pytest.mark.parametrize(("linkage", "span"), [("tight", 2), ("loose", 20)])
def test_frame_reports_block_span(linkage, span):
    config = build_config(LOOSE_LINKAGE | {"linkage": linkage})
    first, later = (
        serialize_add_ons(config.problem, advance_run(config, None, SliceBudget(count)).state)["reorder"]
        for count in (1, 30)
    )
    assert (first["orders"], first["span"]) == (1, span)
    assert later["orders"] > 1
    assert 2 < later["span"] < 20
