"""The extension points of an algorithm, exercised by components that exist only here."""

import numpy as np
import pytest

from app.accounts.quotas import check_size
from app.accounts.users import User
from app.algorithms.base import Algorithm, null_observer
from app.algorithms.genetic import Genetic
from app.config import RunConfig, list_compatible_algorithms
from app.core.errors import FieldValidationError
from app.core.random import create_rng
from app.core.state import build_next_state
from app.core.stop import StopCriteria
from app.engine import checkpoints
from app.operators.survival import SURVIVALS
from app.problems.onemax import OneMax
from app.settings import Settings

ADD_ONS = {"islands": {"count": 2, "interval": 2}, "catastrophe": {"stall": 2}, "self_adaptation": {}}


class AnnotatedOneMax(OneMax):
    """Adds a two-dimensional column, and the generation in which each individual was evaluated."""

    def evaluate_population(self, genomes, context=None):
        columns = {"prefix": genomes[:, :8].copy(), "birth": np.full(len(genomes), context.generation)}
        return super().evaluate_population(genomes).with_columns(columns)


class DuplicatePenalty(Genetic):
    """Gives fitness -1 to every copy of a genome after the first, among parents and offspring together."""

    def assign_fitness(self, problem, parents, offspring, context):
        genomes = np.concatenate((parents.genomes, offspring.genomes))
        fitness = np.full(len(genomes), -1.0)
        first_indices = np.unique(genomes, axis=0, return_index=True)[1]
        fitness[first_indices] = np.concatenate((parents.values, offspring.values))[first_indices]
        return parents.with_fitness(fitness[: len(parents)]), offspring.with_fitness(fitness[len(parents) :])


def run_generations(algorithm, problem, generation_count):
    """Yield each state, passing it through a checkpoint before the next step."""
    algorithm = algorithm.resolve_defaults(problem)
    state = build_next_state(
        None, algorithm.initialize_population(problem, StopCriteria(), create_rng(1, 0)), problem.sign
    )
    for generation in range(1, generation_count + 1):
        state = checkpoints.from_bytes(checkpoints.to_bytes(state))
        result = algorithm.run_generation(
            problem, state, StopCriteria(), create_rng(1, generation), null_observer
        )
        state = build_next_state(state, result, problem.sign)
        yield state


@pytest.mark.parametrize("add_ons", [{}, ADD_ONS], ids=["plain", "add_ons"])
@pytest.mark.parametrize("survival", SURVIVALS.kinds)
def test_problem_columns_stay_aligned_with_genomes(survival, add_ons):
    algorithm = Genetic(population=12, survival={"kind": survival}, **add_ons)
    for state in run_generations(algorithm, AnnotatedOneMax(length=16), 12):
        population = state.population
        np.testing.assert_array_equal(population.columns["prefix"], population.genomes[:, :8])


def test_context_has_the_generation_being_created():
    *_, state = run_generations(Genetic(population=6, elites=0), AnnotatedOneMax(length=16), 3)
    assert state.population.columns["birth"].tolist() == [3] * 6


def test_survival_uses_the_fitness_assigned_to_parents_and_offspring():
    def count_distinct_genomes(algorithm_type):
        algorithm = algorithm_type(population=10, survival={"kind": "mixing"})
        *_, state = run_generations(algorithm, OneMax(length=16), 60)
        return len(np.unique(state.population.genomes, axis=0))

    assert (count_distinct_genomes(Genetic), count_distinct_genomes(DuplicatePenalty)) == (1, 10)


def test_unlisted_capability_makes_algorithm_incompatible(monkeypatch):
    assert not Algorithm.is_compatible(OneMax())
    monkeypatch.setattr(OneMax, "get_required_capabilities", lambda self: {"new capability"})
    assert list_compatible_algorithms(OneMax()) == []
    monkeypatch.setattr(Genetic, "capabilities", frozenset({"new capability"}))
    assert list_compatible_algorithms(OneMax()) == ["genetic"]


def test_state_estimate_counts_the_step_sizes():
    config = RunConfig.model_validate(
        {"problem": {"kind": "benchmark"}, "algorithm": {"kind": "evolution_strategy", "survival": "plus"}}
    )
    *_, state = run_generations(config.algorithm, config.problem, 1)
    state_bytes = state.population.genomes.nbytes + state.population.columns["step_size"].nbytes
    assert config.algorithm.estimate_state_bytes(config.problem) == state_bytes


def test_oversized_state_is_rejected(monkeypatch):
    config = RunConfig.model_validate({"problem": {"kind": "onemax"}, "algorithm": {"kind": "genetic"}})
    settings, user = Settings(max_genes=10**6), User("test", "Test", "member", None)
    monkeypatch.setattr(Genetic, "estimate_state_bytes", lambda self, problem: 16_000_001)
    with pytest.raises(
        FieldValidationError, match="16,000,001 bytes exceeds the 16,000,000 allowed by this server"
    ):
        check_size(config, settings, user)
