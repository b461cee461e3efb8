"""Each search algorithm's acceptance rule, on uncompiled objectives and on the Royal Road."""

import math
import subprocess
import sys
from itertools import combinations

import numpy as np
import pytest
from pydantic import ValidationError

from app.algorithms.evolution_strategy import EvolutionStrategy
from app.config import RunConfig
from app.core.genomes import Bits, Integers, Permutation, Reals
from app.engine.loop import SliceBudget, advance_run, compute_next_state
from app.operators.climbing.climber import ACCEPTED, DEFERRED, REJECTED
from app.problems.onemax import OneMax

CLIMBERS = ["sahc", "nahc", "rmhc", "annealing"]
GENERAL_SEARCHERS = [*CLIMBERS, "random_search", "evolution_strategy"]


def build_real_genome(length):
    return Reals(length, np.array([[-2.0] * length, [3.0] * length]))


def create_stub_problem(genome, value_function, sign=1.0):
    """Return a problem that applies `value_function` to each genome and records the genomes evaluated."""
    evaluated_genomes = []

    def evaluate_genomes(genomes, _data):
        evaluated_genomes.extend(genomes.tolist())
        return np.array([value_function(genes) for genes in genomes.tolist()], np.float64)

    problem = OneMax()
    vars(problem).update(genome=genome, objective=(evaluate_genomes, None), sign=sign)
    return problem, evaluated_genomes


def build_config(problem, algorithm, seed=1, **stop):
    return RunConfig.model_validate({"problem": problem, "algorithm": algorithm, "stop": stop, "seed": seed})


def run_search(problem, algorithm, seed=1, **stop):
    return advance_run(build_config(problem, algorithm, seed, **stop), None, SliceBudget())


def observe_first_step(problem, algorithm, start=None):
    """Return the genes of generation 0 and the stage data that an observer receives in generation 1."""
    config, observed = build_config(problem, algorithm), {}
    state = compute_next_state(config, config.get_phase(0), None)
    if start is not None:
        config = next(
            config
            for config in (config.with_fields(seed=seed) for seed in range(1000))
            if (state := compute_next_state(config, config.get_phase(0), None)).population.genomes[0].tolist()
            == start
        )
    compute_next_state(
        config,
        config.get_phase(1),
        state,
        lambda _, plan, candidates: observed.update(plan, tried=candidates.tolist()),
    )
    return state.population.genomes[0].tolist(), observed


def compute_weighted_sum(bits):
    return bits[0] + 4 * bits[1] + 2 * bits[2]


def test_steepest_ascent_takes_best_flip_and_restarts_at_optimum():
    _, observed = observe_first_step(
        create_stub_problem(Bits(3), compute_weighted_sum)[0], {"kind": "sahc", "block": 13}, start=[0, 0, 0]
    )
    assert observed["values"][:12].tolist() == [1, 4, 2, 5, 0, 6, 7, 2, 4, 6, 3, 5]
    assert observed["standing"][:12].tolist() == [0, 0, 4, 4, 4, 6, 6, 6, 7, 7, 7, 7]
    assert observed["verdicts"][:3].tolist() == [DEFERRED, DEFERRED, REJECTED]
    assert observed["restarts"].tolist() == [False] * 12 + [True]


def test_next_ascent_accepts_first_improvement_and_restarts():
    _, observed = observe_first_step(
        create_stub_problem(Bits(3), compute_weighted_sum)[0], {"kind": "nahc", "block": 7}, start=[0, 1, 0]
    )
    assert observed["values"][:6].tolist() == [5, 1, 7, 6, 3, 5]
    assert observed["standing"][:6].tolist() == [5, 5, 7, 7, 7, 7]
    assert observed["positions"].tolist() == [0, 1, 2, 0, 1, 2, -1]


def test_pass_visits_every_neighbor_once():
    def scan_flat_neighborhood(genome, size):
        start, observed = observe_first_step(
            create_stub_problem(genome, lambda _: 0)[0], {"kind": "sahc", "block": size + 1}
        )
        assert observed["restarts"].tolist() == [False] * size + [True]
        return start, observed["tried"][:size]

    (a, b), candidates = scan_flat_neighborhood(Integers(2, -1, 2), 6)
    assert candidates == [[x, b] for x in range(-1, 3) if x != a] + [[a, y] for y in range(-1, 3) if y != b]
    start, candidates = scan_flat_neighborhood(Permutation(4), 6)
    assert [tuple(np.flatnonzero(np.subtract(genes, start))) for genes in candidates] == list(
        combinations(range(4), 2)
    )
    (x,), candidates = scan_flat_neighborhood(build_real_genome(1), 2)
    assert candidates == [[max(x - 0.25, -2)], [min(x + 0.25, 3)]]


def test_rmhc_mutates_one_gene_and_accepts_ties():
    problem, _ = create_stub_problem(Integers(6, 0, 9), lambda genes: max(genes[:3]))
    genes, observed = observe_first_step(problem, {"kind": "rmhc", "block": 300})
    for candidate, position, decision in zip(
        observed["tried"], observed["positions"], observed["verdicts"], strict=True
    ):
        assert np.flatnonzero(np.subtract(candidate, genes)).tolist() == [position]
        assert (decision == ACCEPTED) == (max(candidate[:3]) >= max(genes[:3]))
        genes = candidate if decision == ACCEPTED else genes


def test_annealing_uses_metropolis_criterion():
    algorithm = {"kind": "annealing", "temperature": 2, "half_life": 10**12, "block": 6000}
    _, observed = observe_first_step(create_stub_problem(Bits(1), lambda bits: 3 * bits[0])[0], algorithm)
    assert (observed["verdicts"][observed["values"] == 3] == ACCEPTED).all()
    assert (observed["verdicts"][observed["values"] == 0] == ACCEPTED).mean() == pytest.approx(
        math.exp(-1.5), abs=0.02
    )


def test_annealing_temperature_starts_at_mean_loss_and_halves():
    algorithm = {"kind": "annealing", "half_life": 10, "block": 21}
    _, observed = observe_first_step(
        create_stub_problem(Bits(1), lambda bits: 8 * bits[0])[0], algorithm, start=[1]
    )
    assert observed["temperatures"][::10] == pytest.approx([8, 4, 2])


@pytest.mark.parametrize("kind", GENERAL_SEARCHERS)
@pytest.mark.parametrize(
    "genome", [Bits(1), Integers(1, 4, 4), Integers(1, -3, 3), build_real_genome(1), Permutation(1)]
)
def test_single_gene_search_counts_every_evaluation(kind, genome):
    problem, evaluated_genomes = create_stub_problem(genome, sum, sign=-1.0)
    result = run_search(problem, {"kind": kind}, evaluations=250)
    assert len(evaluated_genomes) == result.state.evaluations == 250
    assert not any(map(genome.get_validation_error, evaluated_genomes))
    assert result.state.best.value == min(map(sum, evaluated_genomes))


@pytest.mark.parametrize("kind", GENERAL_SEARCHERS)
@pytest.mark.parametrize("sign", [1.0, -1.0])
def test_nan_value_ranks_last(kind, sign):
    problem, _ = create_stub_problem(Bits(6), lambda bits: sign * sum(bits) if bits[0] else math.nan, sign)
    for seed in range(4):
        result = run_search(problem, {"kind": kind}, seed, target=sign * 6, evaluations=5000)
        assert result.state.best.genes.tolist() == [1] * 6


@pytest.mark.parametrize("kind", CLIMBERS)
def test_python_objective_matches_compiled_objective(kind):
    compiled = run_search(OneMax(length=40), {"kind": kind, "block": 30}, generations=10)
    interpreted = run_search(
        create_stub_problem(Bits(40), sum)[0], {"kind": kind, "block": 30}, generations=10
    )
    assert interpreted.records.tobytes() == compiled.records.tobytes()


def test_second_process_loads_kernel_from_cache():
    run_search(OneMax(), {"kind": "rmhc"}, generations=1)
    script = """
from numba.core import event
from app.config import RunConfig
from app.engine.loop import SliceBudget, advance_run
with event.install_recorder("numba:compile") as compiled:
    advance_run(RunConfig(problem={"kind": "onemax"}, algorithm={"kind": "rmhc"}), None, SliceBudget(2))
print(len(compiled.buffer))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "0"


@pytest.mark.parametrize("survival", ["comma", "plus", "tournament"])
def test_evolution_strategy_converges_with_self_adaptation(survival):
    problem, _ = create_stub_problem(build_real_genome(4), lambda x: math.hypot(*x), sign=-1.0)
    algorithm = {"kind": "evolution_strategy", "survival": survival, "parents": 5, "children": 35}
    adaptive = run_search(problem, algorithm, generations=120)
    assert adaptive.state.best.value < 1e-5
    assert run_search(problem, algorithm | {"self_adaptive": False}, generations=120).state.best.value > 1e-2
    assert (np.diff(adaptive.records["best"]) <= 0).all() == (survival != "comma")
    assert len(adaptive.state.population) == (35 if survival == "comma" else 40)


@pytest.mark.parametrize("problem", ["onemax", "benchmark", "tsp"])
def test_evolution_strategy_accepts_compatible_crossovers(problem):
    problem_instance = build_config({"kind": problem}, {"kind": "rmhc"}).problem
    for kind in EvolutionStrategy.get_operator_choices(problem_instance)["crossover"]:
        crossover = {"kind": kind} | ({} if kind == "none" else {"children": 1})
        algorithm = {"kind": "evolution_strategy", "parents": 1, "children": 7, "crossover": crossover}
        state = run_search(problem_instance, algorithm, generations=3).state
        assert (state.evaluations, len(state.population)) == (28, 7)
        assert not any(map(problem_instance.genome.get_validation_error, state.population.genomes.tolist()))


def test_validation_error_suggests_valid_settings():
    with pytest.raises(ValidationError, match=r"at least parents \(15\)"):
        build_config(OneMax(), {"kind": "evolution_strategy", "children": 5})
    with pytest.raises(ValidationError, match=r"'idealized' is incompatible.*rmhc"):
        build_config({"kind": "tsp"}, {"kind": "idealized"})


def test_hill_climb_counts_moves_separately():
    problem, evaluated_genomes = create_stub_problem(
        Permutation(12), lambda genes: sum(np.diff(genes) < 0), sign=-1.0
    )
    algorithm = {"population": 6, "local_search": {"kind": "hill_climb", "tries": 7}}
    config, stages = build_config(problem, algorithm), {}
    state = compute_next_state(config, config.get_phase(0), None)
    state = compute_next_state(
        config, config.get_phase(1), state, lambda stage, _, result: stages.update({stage: result.copy()})
    )
    assert (state.evaluations, state.moves) == (12, 42)
    assert not any(map(problem.genome.get_validation_error, evaluated_genomes))
    gains = (
        problem.evaluate_population(stages["mutation"]).values
        - problem.evaluate_population(stages["local_search"]).values
    )
    assert gains.min() >= 0 < gains.max()


@pytest.mark.parametrize(("fraction", "min_moves", "max_moves"), [(0, 0, 0), (0.5, 8000, 12000)])
def test_hill_climb_applies_to_configured_fraction(fraction, min_moves, max_moves):
    result = run_search(OneMax(), {"local_search": {"kind": "hill_climb", "share": fraction}}, generations=10)
    assert min_moves <= result.state.moves <= max_moves


@pytest.mark.parametrize(("kind", "published"), [("rmhc", 6179), ("idealized", 696)])
def test_royal_road_evaluations_match_published_means(kind, published):
    config = RunConfig.model_validate(
        {"problem": {"kind": "royal_road"}, "algorithm": {"kind": kind, "block": 999}}
    )
    counts = [
        advance_run(config.with_fields(seed=seed), None, SliceBudget()).state.evaluations
        for seed in range(300)
    ]
    assert np.mean(counts) == pytest.approx(published, rel=0.12)


@pytest.mark.parametrize("kind", ["sahc", "nahc"])
def test_strict_climbers_fail_royal_road(kind):
    result = run_search(
        {"kind": "royal_road"}, {"kind": kind, "block": 10_000}, target=64, evaluations=256_000
    )
    assert result.stop_reason == "evaluations"
