import numpy as np
import pytest

from app.core.genomes import Bits, Integers, Permutation, Reals
from app.core.random import create_rng
from app.operators.crossover import CROSSOVERS
from tests.support.operator_cases import (
    create_plan,
    find_genome_errors,
    format_digit_rows,
    format_label,
    get_compatible_genome_specs,
    iter_variants,
    parse_digit_rows,
)

PAIR = np.array([0, 1])
REAL_GENOME = Reals(2, np.array([[-10.0, -10], [10, 10]]))


def create_crossover(kind, **settings):
    return CROSSOVERS.kinds[kind](**settings)


def apply_crossover(operator, genome, parents, **plan_fields):
    return operator.apply_plan(create_plan(crossed=[True], **plan_fields), genome, parents, PAIR)


def cross_permutations(operator, first_parent, second_parent, first=1, **plan_fields):
    return format_digit_rows(
        apply_crossover(
            operator,
            Permutation(len(first_parent)),
            parse_digit_rows(first_parent, second_parent, first_digit=first),
            **plan_fields,
        ),
        first,
    )


def sample_offspring(operator, genome, genomes, parents, seed=0):
    sampled_plan = operator.resolve_defaults(genome).sample_plan(
        genome, len(parents) // 2, create_rng(seed, 1)
    )
    return operator.resolve_defaults(genome).apply_plan(sampled_plan, genome, genomes, parents)


def get_edge_set(tour):
    return {frozenset(edge) for edge in zip(tour, np.roll(tour, 1), strict=True)}


@pytest.fixture(params=list(iter_variants(CROSSOVERS)), ids=format_label)
def operator(request):
    return request.param


@pytest.mark.parametrize(
    ("kind", "parents", "plan_fields", "children"),
    [
        ("one_point", ["1001", "0011"], {"cuts": [[2]]}, ["1011", "0001"]),
        ("one_point", ["1010", "1001"], {"cuts": [[3]]}, ["1011", "1000"]),
        ("two_point", ["000000", "111111"], {"cuts": [[1, 4]]}, ["011100", "100011"]),
        ("n_point", ["000000", "111111"], {"cuts": [[1, 2, 4]]}, ["010011", "101100"]),
        ("uniform", ["0000", "1111"], {"swaps": np.uint8([[1, 0, 0, 1]])}, ["1001", "0110"]),
    ],
)
def test_bit_crossover_follows_plan(kind, parents, plan_fields, children):
    bits = Bits(len(parents[0]))
    assert (
        format_digit_rows(
            apply_crossover(
                create_crossover(kind), bits, parse_digit_rows(*parents, dtype=np.uint8), **plan_fields
            )
        )
        == children
    )


def test_one_point_is_incompatible_with_permutations():
    assert cross_permutations(create_crossover("one_point"), "12345", "54321", cuts=[[3]]) == [
        "12321",
        "54345",
    ]
    assert not create_crossover("one_point").is_compatible(Permutation(5))


def test_one_point_matches_diophantine_tutorial():
    genomes = np.int32([[1, 28, 15, 3], [14, 9, 2, 4], [13, 5, 7, 3], [23, 8, 16, 19], [9, 13, 5, 2]])
    parents = np.array([3, 1, 5, 2, 3, 5, 2, 5, 5, 3]) - 1
    matings = create_plan(crossed=[True] * 5, cuts=[[1], [2], [3], [1], [2]])
    children = create_crossover("one_point").apply_plan(matings, Integers(4, 1, 30), genomes, parents)[
        [0, 2, 4, 6, 9]
    ]
    assert children.tolist() == [[13, 28, 15, 3], [9, 13, 2, 4], [13, 5, 7, 2], [14, 13, 5, 2], [13, 5, 5, 2]]


def test_panmictic_takes_genes_from_many_parents():
    sampled_plan = create_plan(
        crossed=[True, False], donors=np.int32([[0, 1, 2], [3, 3, 0], [0, 0, 0], [0, 0, 0]])
    )
    genomes, parents = parse_digit_rows("111", "222", "333", "444"), np.array([3, 2, 1, 0])
    children = create_crossover("panmictic").apply_plan(sampled_plan, Integers(3, 1, 4), genomes, parents)
    assert format_digit_rows(children) == ["432", "114", "222", "111"]


@pytest.mark.parametrize(
    ("kind", "plan_fields", "children"),
    [
        ("order", {"cuts": [[3, 7]]}, ["382456719", "347826591"]),
        ("pmx", {"cuts": [[3, 7]]}, ["932456718", "173826549"]),
        ("cycle", {}, ["137426589", "923856714"]),
    ],
)
def test_permutation_crossover_follows_plan(kind, plan_fields, children):
    assert cross_permutations(create_crossover(kind), "123456789", "937826514", **plan_fields) == children


@pytest.mark.parametrize(
    ("read_from", "parents", "first", "cut", "children"),
    [
        ("last_gene", ["173456289", "943826517"], 1, 4, ["173482659", "943817562"]),
        ("cut", ["03214", "10324"], 0, 2, ["03241", "10243"]),
        ("beginning", ["03214", "10324"], 0, 2, ["03124", "10324"]),
    ],
)
def test_cut_and_fill_from_each_starting_point(read_from, parents, first, cut, children):
    assert (
        cross_permutations(
            create_crossover("cut_and_fill", read_from=read_from), *parents, first, cuts=[[cut]]
        )
        == children
    )


def test_edge_recombination_prefers_shared_edges_and_then_short_lists():
    preferences = parse_digit_rows("152346789", "912345678", first_digit=1)
    children = cross_permutations(create_crossover("edge"), "123456789", "937826514", preferences=preferences)
    assert children == ["156287349", "987326514"]


def test_edge_recombination_adds_few_foreign_edges():
    genome = Permutation(60)
    parents = genome.sample_genomes(2, create_rng(1, 0))
    children = sample_offspring(create_crossover("edge", rate=1), genome, parents, np.tile(PAIR, 20))
    assert (
        np.mean(
            [
                len(get_edge_set(child) - get_edge_set(parents[0]) - get_edge_set(parents[1]))
                for child in children
            ]
        )
        < 5
    )


def test_blend_clamps_children_to_bounds():
    children = apply_crossover(
        create_crossover("blend"), REAL_GENOME, np.array([[0.0, 0], [4, 8]]), weights=[[0.25, -0.5]]
    )
    assert children.tolist() == [[1, -4], [3, 10]]


def cross_zero_and_one(kind, **settings):
    return sample_offspring(
        create_crossover(kind, rate=1, **settings),
        REAL_GENOME,
        np.array([[0.0, 0], [1, 1]]),
        np.tile(PAIR, 5000),
    )


def test_arithmetic_children_lie_on_the_line_between_their_parents():
    children = cross_zero_and_one("arithmetic")
    assert (children[:, 0] == children[:, 1]).all()
    assert np.quantile(children, [0, 0.25, 1]) == pytest.approx([0, 0.25, 1], abs=0.02)
    assert set(cross_zero_and_one("arithmetic", weight=0.25).flat) == {0.25, 0.75}


def test_blend_extends_parent_range_by_alpha():
    children = cross_zero_and_one("blend", alpha=0.5)
    assert np.quantile(children, [0, 0.25, 1]) == pytest.approx([-0.5, 0, 1.5], abs=0.02)


def test_sbx_spread_matches_published_distribution():
    children = cross_zero_and_one("sbx", eta=2)
    spreads = np.abs(children[::2] - children[1::2])
    assert [(spreads < b).mean() for b in (0.5, 1, 2)] == pytest.approx([1 / 16, 0.5, 15 / 16], abs=0.015)


def test_sbx_with_a_gene_rate_copies_the_other_genes():
    children = cross_zero_and_one("sbx", eta=2, gene_rate=0.7)
    is_blended = children[::2] != 0
    differences = (children[1::2] - children[::2])[is_blended]
    assert [is_blended.mean(), (differences > 0).mean()] == pytest.approx([0.7, 0.5], abs=0.02)
    assert [(abs(differences) < b).mean() for b in (0.5, 1, 2)] == pytest.approx(
        [1 / 16, 0.5, 15 / 16], abs=0.02
    )


def test_cuts_are_distinct_and_uniform():
    sampled_plan = create_crossover("n_point", rate=0.3).sample_plan(Bits(6), 5000, create_rng(1, 1))
    assert (np.diff(sampled_plan["cuts"]) > 0).all()
    assert np.bincount(sampled_plan["cuts"].flat) / 5000 == pytest.approx([0] + [0.6] * 5, abs=0.03)
    assert sampled_plan["crossed"].mean() == pytest.approx(0.3, abs=0.03)


def test_children_are_valid_and_determined_by_plan(operator):
    for genome in get_compatible_genome_specs(operator):
        resolved_operator, rng = operator.resolve_defaults(genome), create_rng(genome.length, 1)
        genomes, parents = genome.sample_genomes(5, rng), np.array([0, 1, 2, 2, 4, 3] * 4)
        before, sampled_plan = genomes.copy(), resolved_operator.sample_plan(genome, 12, rng)
        children = resolved_operator.apply_plan(sampled_plan, genome, genomes, parents)
        assert (len(children), children.dtype) == (24, genomes.dtype)
        assert not find_genome_errors(genome, children)
        assert np.array_equal(children, resolved_operator.apply_plan(sampled_plan, genome, genomes, parents))
        assert np.array_equal(genomes, before)
        assert not np.shares_memory(children, genomes)


def test_uncrossed_pair_is_cloned(operator):
    zero_rate_operator = operator.model_copy(update={"rate": 0.0}) if hasattr(operator, "rate") else operator
    for genome in get_compatible_genome_specs(operator):
        genomes, parents = genome.sample_genomes(4, create_rng(2, 0)), np.array([3, 1, 0, 2])
        assert np.array_equal(
            sample_offspring(zero_rate_operator, genome, genomes, parents), genomes[parents]
        )


def test_crossover_produces_new_genomes(operator):
    genome = max(get_compatible_genome_specs(operator), key=lambda genome: genome.length)
    genomes = genome.sample_genomes(2, create_rng(2, 0))
    children = sample_offspring(operator, genome, genomes, np.tile(PAIR, 20))
    assert (len(np.unique(np.vstack((genomes, children)), axis=0)) > 2) == (operator.kind != "none")
