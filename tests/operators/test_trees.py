import numpy as np
import pytest

from app.core.errors import FieldValidationError
from app.core.random import create_rng
from app.operators.crossover.subtree import SubtreeCrossover
from app.operators.mutation import MUTATIONS
from app.problems.regression.primitives import create_formula_genome
from app.representations.tree import PADDING, Trees
from tests.support.operator_cases import create_plan, find_genome_errors

FORMULA_GENOME = create_formula_genome(63, 5)
RULE_GENOME = Trees(30, ("step", "turn", "if", "not"), (0, 0, 3, 1), depth=4)


def parse_tree(text):
    return [float(token) if token[-1].isdigit() else token for token in text.split()]


def parse_trees(*texts, genome=FORMULA_GENOME):
    return genome.parse_rows([parse_tree(text) for text in texts], "trees")


def cross_trees(genome, *parents, nodes):
    manual_plan = create_plan(crossed=[True], roots=[nodes])
    children = SubtreeCrossover().apply_plan(
        manual_plan, genome, parse_trees(*parents, genome=genome), np.arange(2)
    )
    return [genome.to_json(child) for child in children]


def post_operator_request(server, *genomes, **exercise):
    return server.client.post(
        "/api/operators/apply", json={"genomes": list(map(parse_tree, genomes))} | exercise
    )


def test_insertion_keeps_the_subtree_below_a_new_function():
    genome, mutation = create_formula_genome(7, 3), MUTATIONS.kinds["tree_mix"](per_child=1, insertions=1)
    old = parse_trees(*["- sin x 3"] * 200, "- * x x * x x", genome=genome)
    new, plan = old.copy(), mutation.sample_plan(genome, len(old), create_rng(0, 0))
    mutation.apply_plan(plan, genome, new)
    assert not find_genome_errors(genome, new)
    assert (new[-1] == old[-1]).all()  # It is at the size limit.
    for row in range(200):
        positions = mutation.trace_positions(plan, row, genome, old[row], new[row])
        positions = positions[: len(genome.to_json(new[row]))]
        assert positions[positions >= 0].tolist() == [0, 1, 2, 3]
        assert (new[row, : len(positions)][positions >= 0] == old[row, :4]).all()
        assert positions[plan["nodes"][row]] < 0


def test_subtree_crossover_matches_lecture_example(server):
    parents, children = ("- * + x 1 x + x 3", "* + x x - 2 3"), ["- - 2 3 + x 3", "* + x x * + x 1 x"]
    assert cross_trees(FORMULA_GENOME, *parents, nodes=[1, 4]) == list(map(parse_tree, children))
    result = post_operator_request(
        server, *parents, crossover={"kind": "subtree"}, plan={"roots": [[1, 4]]}
    ).json()["children"]
    assert [child["genome"] for child in result] == list(map(parse_tree, children))
    assert [child["donors"] for child in result] == [[0, 1, 1, 1, 0, 0, 0], [0, 0, 0, 0, 1, 1, 1, 1, 1]]


@pytest.mark.parametrize("genome", [create_formula_genome(63, 2), create_formula_genome(6, 9)])
def test_child_over_limit_copies_parent(genome):
    assert cross_trees(genome, "+ x * x x", "- 1 2", nodes=[4, 0]) == [parse_tree("+ x * x x"), ["x"]]


@pytest.mark.parametrize(
    ("kind", "plan_fields", "child", "source_positions"),
    [
        ("subtree", {"nodes": [1], "grafts": [["sin", 2.5]]}, "- sin 2.5 3", [0, -1, -1, 6]),
        ("point", {"nodes": [2], "grafts": [["/"]]}, "- * / x 1 x 3", [0, 1, -1, 3, 4, 5, 6]),
        ("hoist", {"nodes": [1], "hoisted": [2]}, "- + x 1 3", [0, 2, 3, 4, 6]),
    ],
)
def test_tree_mutation_follows_plan(server, kind, plan_fields, child, source_positions):
    [result] = post_operator_request(
        server, "- * + x 1 x 3", mutation={"kind": kind}, plan=plan_fields
    ).json()["children"]
    assert (result["genome"], result["places"]["mutation"]) == (parse_tree(child), source_positions)


@pytest.mark.parametrize(
    ("role", "kind", "plan_fields", "field", "expected_message"),
    [
        ("crossover", "subtree", {"roots": [[0, 3]]}, "plan.roots.0.1", "tree of 3 nodes"),
        ("mutation", "subtree", {"nodes": [3, -1], "grafts": [["x"], []]}, "plan.nodes.0", "tree of 3 nodes"),
        (
            "mutation",
            "subtree",
            {"nodes": [0, -1], "grafts": [["+", "x"], []]},
            "plan.grafts.0",
            "1 argument",
        ),
        ("mutation", "subtree", {"nodes": [0, -1], "grafts": [[["x"]], []]}, "plan.grafts.0", "one of"),
        ("mutation", "point", {"nodes": [0, -1], "grafts": [["sin"], []]}, "plan.grafts.0", "as many"),
        (
            "mutation",
            "hoist",
            {"nodes": [1, -1], "hoisted": [2, -1]},
            "plan.hoisted.0",
            "outside the subtree",
        ),
        ("mutation", "bit_flip", {}, "mutation.kind", "does not fit"),
    ],
)
def test_invalid_plan_error_names_field(server, role, kind, plan_fields, field, expected_message):
    [error] = post_operator_request(
        server, "+ x 1", "* x x", **{role: {"kind": kind}}, plan=plan_fields
    ).json()["detail"]
    assert (error["field"], expected_message in error["msg"]) == (field, True)


@pytest.mark.parametrize(
    ("genes", "expected_message"),
    [
        ([], "1 argument missing"),
        (["+", "x", "x", "x"], "complete after 3 nodes"),
        (["tan", "x"], "must be one of x + -"),
        (["sin"] * 6 + ["x"], "deeper than the limit of 5"),
        ([0.12345], "4 decimals"),
        (["x"] * 64, "at most 63 nodes, got 64"),
    ],
)
def test_invalid_tree_is_rejected(genes, expected_message):
    with pytest.raises(FieldValidationError) as exc_info:
        FORMULA_GENOME.parse_rows([genes], "genomes")
    assert expected_message in exc_info.value.message


def test_string_gene_is_rejected_for_bit_genome(server):
    request_body = {"problem": {"kind": "onemax", "length": 2}, "genomes": [[1, "x"]]}
    assert "got 'x'" in server.client.post("/api/evaluate", json=request_body).json()["detail"][0]["msg"]


def test_initialization_is_ramped_half_and_half():
    genome = create_formula_genome(127, 17, "+*")
    sizes = (genome.sample_genomes(200, create_rng(1, 0)) != PADDING).sum(axis=1)
    assert sizes[::2].tolist() == [7, 15, 31, 63, 127] * 20
    assert (sizes[1::2] <= sizes[::2]).all()
    assert 3 <= sizes[1::2].min() < sizes[1::2].mean() < sizes[::2].mean() / 2


@pytest.mark.parametrize("genome", [FORMULA_GENOME, RULE_GENOME])
def test_trees_stay_valid_after_repeated_variation(genome):
    rng, crossover, mutation = (
        create_rng(1, 0),
        SubtreeCrossover(),
        MUTATIONS.kinds["tree_mix"](per_child=1),
    )
    population = genome.sample_genomes(40, rng)
    for shift in range(30):
        parents = np.roll(np.arange(40), shift)
        population = crossover.apply_plan(crossover.sample_plan(genome, 20, rng), genome, population, parents)
        mutation.apply_plan(mutation.sample_plan(genome, 40, rng), genome, population)
        assert not find_genome_errors(genome, population)
    assert np.array_equal(genome.from_json([genome.to_json(genes) for genes in population]), population)


def test_crossover_selects_function_nodes_with_90_percent_probability():
    sampled_plan = SubtreeCrossover().sample_plan(FORMULA_GENOME, 3000, create_rng(1, 1))
    SubtreeCrossover().apply_plan(
        sampled_plan, FORMULA_GENOME, parse_trees("+ x * x 1"), np.zeros(6000, np.int64)
    )
    assert np.bincount(sampled_plan["roots"].flat) / 6000 == pytest.approx(
        [0.45, 0.033, 0.45, 0.033, 0.033], abs=0.02
    )


def test_distance_compares_aligned_nodes():
    population = parse_trees("+ x 1", "+ x 1", "* x 1", "+ sin x 1", "sin x")
    distances = [
        FORMULA_GENOME.compute_mean_distance(population, np.array([[0, other]])) for other in range(1, 5)
    ]
    assert distances == pytest.approx([0, 1 / 3, 3 / 7, 1])
