import numpy as np
import pytest

from app.core.genomes import Bits, Integers, Permutation, Reals
from app.core.random import create_rng
from app.operators.mutation import MUTATIONS
from app.operators.mutation.base import SiteMutation
from tests.support.operator_cases import (
    create_plan,
    find_genome_errors,
    format_digit_rows,
    format_label,
    get_compatible_genome_specs,
    iter_variants,
    parse_digit_rows,
)

WIDE_REAL_GENOME = Reals(2, np.array([[-1000.0, -10], [1000, 10]]))


def create_mutation(kind, **settings):
    return MUTATIONS.kinds[kind](**settings)


def mutate_copy(operator, genome, genomes, seed=0):
    operator, children = operator.resolve_defaults(genome), genomes.copy()
    operator.apply_plan(operator.sample_plan(genome, len(children), create_rng(seed, 1)), genome, children)
    return children


def copy_with_rate(operator, rate):
    return operator.model_copy(update={"per_gene": rate}) if isinstance(operator, SiteMutation) else operator


@pytest.fixture(params=list(iter_variants(MUTATIONS)), ids=format_label)
def operator(request):
    return request.param


@pytest.mark.parametrize(
    ("kind", "plan_fields", "child"),
    [
        ("swap", {"sites": [[0, 1]], "partners": [4]}, "153426789"),
        ("adjacent_swap", {"sites": [[0, 1]], "partners": [2]}, "132456789"),
        ("insert", {"sites": [[0, 1]], "partners": [4]}, "125346789"),
        ("insert", {"sites": [[0, 4]], "partners": [1]}, "134526789"),
        ("inversion", {"sites": [[0, 4]], "partners": [1]}, "154326789"),
        ("scramble", {"mutants": [0], "sources": parse_digit_rows("024315678")}, "135426789"),
    ],
)
def test_permutation_mutation_follows_plan(kind, plan_fields, child):
    children = parse_digit_rows("123456789", first_digit=1)
    create_mutation(kind).apply_plan(create_plan(**plan_fields), Permutation(9), children)
    assert format_digit_rows(children, first_digit=1) == [child]


@pytest.mark.parametrize(
    ("kind", "genome", "genes", "plan_fields", "child"),
    [
        ("bit_flip", Bits(2), [0, 1], {}, [1, 0]),
        ("reset", Integers(2, 1, 9), [5, 5], {"genes": [9.0, 1.0]}, [9, 1]),
        ("creep", Integers(2, 1, 9), [5, 9], {"steps": [-2.0, 1.0]}, [3, 9]),
        ("gaussian", WIDE_REAL_GENOME, [0, 0], {"steps": [20.5, -20.5]}, [20.5, -10]),
    ],
)
def test_value_mutation_follows_plan(kind, genome, genes, plan_fields, child):
    children = genome.from_json([genes, genes])
    create_mutation(kind).apply_plan(create_plan(sites=[[1, 0], [1, 1]], **plan_fields), genome, children)
    assert children.tolist() == [genes, child]


@pytest.mark.parametrize("rate", [0, 0.001, 0.3, 1])
def test_each_gene_mutates_at_the_rate_per_gene(rate):
    flips = mutate_copy(create_mutation("bit_flip", per_gene=rate), Bits(5), np.zeros((40_000, 5), np.uint8))
    assert flips.mean(axis=0) == pytest.approx([rate] * 5, abs=4 * np.sqrt(rate * (1 - rate) / 40_000))


def test_child_mutates_once_at_the_rate_per_child():
    flips = mutate_copy(create_mutation("bit_flip", per_child=0.3), Bits(5), np.zeros((10_000, 5), np.uint8))
    assert flips.sum(axis=1).max() == 1
    assert flips.mean(axis=0) == pytest.approx([0.06] * 5, abs=0.01)


@pytest.mark.parametrize(("unit", "trials_per_child"), [("per_gene", 5), ("per_child", 1)])
def test_sites_follow_per_child_rates(unit, trials_per_child):
    rates = np.tile([0, 0.1, 0.6], 5000)
    sites = create_mutation("bit_flip", **{unit: 0.5}).sample_sites_at_rates(Bits(5), rates, create_rng(1, 1))
    assert np.bincount(sites[:, 0] % 3) / 5000 / trials_per_child == pytest.approx([0, 0.1, 0.6], abs=0.02)


@pytest.mark.parametrize(
    "kind",
    [
        kind
        for kind, mutation_type in MUTATIONS.kinds.items()
        if mutation_type.is_compatible(WIDE_REAL_GENOME)
    ],
)
def test_real_mutation_is_unbiased(kind):
    changes = mutate_copy(copy_with_rate(create_mutation(kind), 1), WIDE_REAL_GENOME, np.zeros((20_000, 2)))
    assert (np.abs(changes.mean(axis=0)) <= 4 * changes.std(axis=0) / np.sqrt(20_000)).all()


def test_step_sizes_match_settings():
    def sample_steps(kind, **settings):
        return mutate_copy(
            create_mutation(kind, per_gene=1, **settings), WIDE_REAL_GENOME, np.zeros((20_000, 2))
        )

    assert sample_steps("gaussian", sigma=0.5).std(axis=0) == pytest.approx([0.5, 0.5], rel=0.03)
    assert sample_steps("gaussian").std(axis=0) == pytest.approx([200, 2], rel=0.03)
    assert np.abs(sample_steps("polynomial", eta=18)).mean(axis=0) == pytest.approx([100, 1], rel=0.03)


@pytest.mark.parametrize(
    ("operator", "probabilities"),
    [(create_mutation("reset"), [0.2] * 5), (create_mutation("creep", step=2), [0.25, 0.25, 0, 0.25, 0.25])],
)
def test_integer_mutation_is_uniform_over_range(operator, probabilities):
    genes = mutate_copy(operator, Integers(1, -2, 2), np.zeros((10_000, 1), np.int32))
    assert np.bincount(genes.ravel() + 2) / 10_000 == pytest.approx(probabilities, abs=0.02)


def test_adjacent_swap_selects_pairs_uniformly():
    children = mutate_copy(
        create_mutation("adjacent_swap", per_child=1), Permutation(4), parse_digit_rows(*["0123"] * 6000)
    )
    orders, counts = np.unique(children, axis=0, return_counts=True)
    assert format_digit_rows(orders) == ["0132", "0213", "1023"]
    assert counts / 6000 == pytest.approx([1 / 3] * 3, abs=0.025)


def test_scramble_generates_all_permutations_of_segment():
    scramble, genome, children = (
        create_mutation("scramble", per_child=1),
        Permutation(5),
        parse_digit_rows(*["01234"] * 2000),
    )
    sampled_plan = scramble.sample_plan(genome, 2000, create_rng(1, 1))
    scramble.apply_plan(sampled_plan, genome, children)
    middle = children[(sampled_plan["sites"][:, 1] == 3) & (sampled_plan["partners"] == 1)]
    assert set(format_digit_rows(middle)) == {"01234", "01324", "02134", "02314", "03124", "03214"}


def test_mutants_are_valid_and_determined_by_plan(operator):
    for genome in get_compatible_genome_specs(operator):
        for resolved_operator in (
            operator.resolve_defaults(genome),
            copy_with_rate(operator, 1.0).resolve_defaults(genome),
        ):
            rng = create_rng(genome.length, 1)
            children, sampled_plan = (
                genome.sample_genomes(21, rng),
                resolved_operator.sample_plan(genome, 21, rng),
            )
            repeated = children.copy()
            resolved_operator.apply_plan(sampled_plan, genome, children)
            resolved_operator.apply_plan(sampled_plan, genome, repeated)
            assert not find_genome_errors(genome, children)
            assert np.array_equal(children, repeated)


def test_mutation_changes_genomes_unless_rate_is_zero(operator):
    genome = max(get_compatible_genome_specs(operator), key=lambda genome: genome.length)
    genomes = genome.sample_genomes(40, create_rng(1, 0))
    assert np.array_equal(mutate_copy(operator, genome, genomes), genomes) == (
        operator.kind in ("none", "reorder")
    )
    if isinstance(operator, SiteMutation):
        assert np.array_equal(mutate_copy(copy_with_rate(operator, 0.0), genome, genomes), genomes)


@pytest.mark.parametrize(
    "kind",
    [kind for kind, mutation_type in MUTATIONS.kinds.items() if issubclass(mutation_type, SiteMutation)],
)
def test_site_mutation_accepts_presampled_sites(kind):
    genome = get_compatible_genome_specs(create_mutation(kind))[-1]
    operator, rng = create_mutation(kind).resolve_defaults(genome), create_rng(1, 1)
    two_step_plan = operator.sample_plan_at_sites(operator.sample_sites(genome, 9, rng), genome, rng)
    np.testing.assert_equal(two_step_plan, operator.sample_plan(genome, 9, create_rng(1, 1)))
