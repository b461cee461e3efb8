"""The tour kernels, with symmetric and asymmetric distances."""

from itertools import combinations

import numpy as np
import pytest

from app.core.random import create_rng, draw_seeds
from app.jit.decorators import kernel
from app.operators.crossover.tours import Eax, Greedy
from app.operators.tours.assembly import allocate_workspace, apply_ab_cycles
from app.operators.tours.child import init_child_from_parent, write_tour
from app.operators.tours.cycles import find_ab_cycles
from app.operators.tours.descent import improve_tours
from app.operators.tours.entropy import build_edge_table, compute_entropy_loss
from app.operators.tours.nearest_neighbor import build_nearest_neighbor_tours
from app.operators.tours.route import Route
from app.representations.cities import Cities, compute_tour_lengths
from app.representations.tour import Tour


@pytest.fixture(params=["plane", "clusters", "one-way"])
def genome(request):
    rng = np.random.default_rng(3)
    points = rng.random((60, 2)) * 1000
    if request.param == "one-way":
        return Tour(60, Cities.from_matrix(rng.integers(0, 1000, (60, 60))))
    cluster_offsets = np.arange(60)[:, None] // 15 * 10_000 if request.param == "clusters" else 0
    return Tour(60, Cities(points + cluster_offsets, "euc_2d"))


def measure_tours(tours, genome):
    assert (np.sort(tours) == np.arange(genome.length)).all()
    return compute_tour_lengths(tours, genome.cities.distances)


def compute_edge_entropy(tours, symmetric):
    edges = np.stack((tours, np.roll(tours, -1, axis=1)), axis=2).reshape(-1, 2)
    frequencies = np.unique(np.sort(edges) if symmetric else edges, axis=0, return_counts=True)[1] / len(
        tours
    )
    return -(frequencies * np.log(frequencies)).sum()


def apply_local_search(tours, genome, or_opt, is_selected=True):
    tours = tours.copy()
    improve_tours(
        tours,
        np.full(len(tours), is_selected),
        Route.from_size(genome.length),
        genome.cities.neighbor_lists,
        or_opt,
    )
    return tours


def test_local_search_shortens_selected_tours_and_or_opt_improves_further(genome):
    tours = genome.sample_genomes(30, create_rng(1, 0))
    two_opt_lengths, or_opt_lengths = (
        measure_tours(apply_local_search(tours, genome, or_opt), genome) for or_opt in (False, True)
    )
    assert (two_opt_lengths < measure_tours(tours, genome)).all()
    assert or_opt_lengths.mean() < two_opt_lengths.mean()
    assert np.array_equal(apply_local_search(tours, genome, True, is_selected=False), tours)


def test_two_opt_solves_circle():
    angles = np.arange(11) * 2 * np.pi / 11
    genome = Tour(11, Cities(np.column_stack((np.cos(angles), np.sin(angles)))))
    tours = apply_local_search(
        apply_local_search(genome.sample_genomes(20, create_rng(1, 0)), genome, False), genome, False
    )
    assert measure_tours(tours, genome) == pytest.approx(22 * np.sin(np.pi / 11))


def test_nearest_neighbor_tours_are_short_and_diverse(genome):
    tours = build_nearest_neighbor_tours(genome.cities, draw_seeds(create_rng(1, 0), 20))
    assert (
        measure_tours(tours, genome).max()
        < measure_tours(genome.sample_genomes(20, create_rng(1, 0)), genome).min() / 2
    )
    assert len(np.unique(genome.canonicalize_genomes(tours), axis=0)) > 15


@pytest.mark.parametrize("crossover", [Eax(rate=1), Eax(rate=1, cycles=1000), Greedy(rate=1)], ids=repr)
def test_crossover_creates_new_tours_unless_parents_are_equal(genome, crossover):
    tours, plan = (
        genome.sample_genomes(40, create_rng(1, 0)),
        crossover.sample_plan(genome, 20, create_rng(1, 1)),
    )
    children = crossover.apply_plan(plan, genome, tours, np.arange(40))
    assert (measure_tours(children, genome) != measure_tours(tours, genome)).mean() > 0.9
    duplicate_parents = np.arange(40) // 2
    clones = crossover.apply_plan(plan, genome, tours, duplicate_parents)
    assert np.array_equal(
        genome.canonicalize_genomes(clones), genome.canonicalize_genomes(tours[duplicate_parents])
    )


def test_greedy_selects_nearest_unvisited_successor():
    points = np.random.default_rng(1).random((12, 2))
    genome, greedy = Tour(12, Cities(points)), Greedy(rate=1)
    parents = genome.sample_genomes(2, create_rng(1, 0))
    for child in greedy.apply_plan(
        greedy.sample_plan(genome, 1, create_rng(1, 1)), genome, parents, np.arange(2)
    ):
        for visited_count, city in enumerate(child[:-1], 1):
            rotated_parents = [np.roll(parent, -parent.tolist().index(city)) for parent in parents]
            candidates = [
                next(other for other in tour if other not in child[:visited_count])
                for tour in rotated_parents
            ]
            assert child[visited_count] == min(
                candidates, key=lambda other: np.hypot(*(points[other] - points[city]))
            )


@kernel(_nrt=False)
def assemble_child(a, b, workspace, neighbor_lists, edge_frequencies, rng, tour):
    child, cycles, subtours = workspace
    init_child_from_parent(child, neighbor_lists.distances, a, b)
    cycle_count = find_ab_cycles(cycles, child.a, child.b, neighbor_lists.symmetric, 2, rng)
    gain = apply_ab_cycles(
        child, subtours, neighbor_lists, cycles.cities, cycles.bounds[: cycle_count + 1], False
    )
    write_tour(child, tour)
    return gain, compute_entropy_loss(edge_frequencies, child, False)


def test_incremental_length_and_entropy_match_recomputation(genome):
    neighbor_lists, workspace, rng = (
        genome.cities.neighbor_lists,
        allocate_workspace(genome.length),
        create_rng(1, 1),
    )
    tours = build_nearest_neighbor_tours(genome.cities, draw_seeds(rng, 12))
    edge_frequencies = build_edge_table(tours, neighbor_lists.symmetric, True)
    for a, b in combinations(range(12), 2):
        after = tours.copy()
        gain, entropy_loss = assemble_child(
            tours[a], tours[b], workspace, neighbor_lists, edge_frequencies, rng, after[a]
        )
        assert (
            gain * neighbor_lists.distances.resolution
            == measure_tours(tours, genome)[a] - measure_tours(after, genome)[a]
        )
        assert entropy_loss == pytest.approx(
            compute_edge_entropy(tours, neighbor_lists.symmetric)
            - compute_edge_entropy(after, neighbor_lists.symmetric)
        )
