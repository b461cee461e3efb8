"""Every registered operator's declaration matches the plans that it samples, and its gene sources are true."""

import numpy as np
import pytest

from app.core.genomes import Permutation
from app.core.random import create_rng, draw_uniforms
from app.operators.crossover import CROSSOVERS
from app.operators.gene_sources import NEW, match_edges
from app.operators.local_search import LOCAL_SEARCHES
from app.operators.mutation import MUTATIONS
from app.operators.plan_parser import PlanParser
from app.operators.selection import SELECTIONS
from tests.support.operator_cases import format_label, get_compatible_genome_specs, iter_variants
from tests.support.traces import TRACE_CONFIGS, iter_traces

PARENT_COUNT = 6


def check_declaration(operator, genome, plan, row_counts):
    """Parse the sampled `plan` as a manual one, which checks its shapes and bounds, and compare the result."""
    fields = operator.declare_plan(genome)
    assert plan.keys() <= {field.name for field in fields}
    raw_plan = {}
    for field in fields:
        if field.name not in plan:
            assert field.default is not None, field.name
            continue
        array = plan[field.name]
        assert array.dtype == field.dtype, field.name
        assert len(array) == row_counts.get(field.axis, len(array)), field.name
        raw_plan[field.name] = (
            list(map(genome.to_json, array)) if field.content == "nodes" else array.tolist()
        )
    parsed = PlanParser(raw_plan, genome.length, row_counts).parse_fields(fields)
    for field in fields:
        if field.name in parsed.keys() & plan.keys() and field.content != "nodes":
            assert np.array_equal(parsed[field.name], plan[field.name]), field.name
    return parsed


@pytest.mark.parametrize("selection", list(iter_variants(SELECTIONS)), ids=format_label)
def test_selection_plan_matches_declaration(selection):
    rng = create_rng(1, 0)
    plan = selection.sample_plan(draw_uniforms(rng, 9), 1.0, PARENT_COUNT, 0, rng)
    check_declaration(selection, Permutation(4), plan, {"adult": 9, "parent": PARENT_COUNT})


@pytest.mark.parametrize("crossover", list(iter_variants(CROSSOVERS)), ids=format_label)
def test_crossover_plan_matches_declaration_and_donors_rebuild_the_child(crossover):
    for genome in get_compatible_genome_specs(crossover):
        rng, parents = create_rng(2, 0), np.arange(PARENT_COUNT)
        population = genome.sample_genomes(PARENT_COUNT, rng)
        plan = crossover.resolve_defaults(genome).sample_plan(genome, PARENT_COUNT // 2, rng)
        children = crossover.apply_plan(plan, genome, population, parents)
        parsed = check_declaration(
            crossover, genome, plan, {"parent": PARENT_COUNT, "pair": PARENT_COUNT // 2}
        )
        assert np.array_equal(crossover.apply_plan(parsed, genome, population, parents), children)
        for index in np.flatnonzero(np.repeat(plan.get("crossed", []), 2)).tolist():
            pair, child = population[[index, index ^ 1]], children[index]
            donors = crossover.trace_donors(plan, genome, pair, index, child)
            positions = crossover.trace_donor_positions(plan, genome, pair, index)
            assert set(donors.tolist()) <= {NEW, *crossover.list_parents(plan, index)}
            if crossover.inheritance in ("genes", "pool"):
                assert NEW not in donors
            for donor in set(donors.tolist()) - {NEW}:
                is_donated = donors == donor
                if crossover.inheritance == "edges":
                    assert NEW not in match_edges(population[donor], child, True)[is_donated]
                elif not isinstance(genome, Permutation):  # Every parent has every gene of a permutation.
                    assert np.array_equal(population[donor, positions[is_donated]], child[is_donated])


@pytest.mark.parametrize("mutation", list(iter_variants(MUTATIONS)), ids=format_label)
def test_mutation_plan_matches_declaration(mutation):
    # A manual graft must be within the tree's depth limit, whereas a sampled one may be 3 deep and is then skipped.
    for genome in (
        genome for genome in get_compatible_genome_specs(mutation) if getattr(genome, "depth", 3) >= 3
    ):
        rng = create_rng(3, 0)
        before = genome.sample_genomes(20, rng)
        after = before.copy()
        plan = mutation.resolve_defaults(genome).sample_plan(genome, len(after), rng)
        mutation.apply_plan(plan, genome, after)
        mutation.apply_plan(
            check_declaration(mutation, genome, plan, {"offspring": len(after)}), genome, before
        )
        assert np.array_equal(before, after)


@pytest.mark.parametrize("kind", sorted(LOCAL_SEARCHES.kinds.keys() - {"none"}))
def test_local_search_plan_matches_declaration(kind):
    setup = next(setup for name, setup in TRACE_CONFIGS.items() if name.startswith(f"local_search-{kind}-"))
    trace = next(iter_traces(setup))
    [subpopulation] = trace.recording.subpopulations
    row_counts = {"offspring": len(subpopulation.genomes), "shared": 1}
    check_declaration(
        trace.algorithm.local_search, trace.problem.genome, subpopulation.plans["local_search"], row_counts
    )
