"""Selects one of a run's populations. Only co-evolution has a second."""

from typing import Literal

from app.algorithms.base import Algorithm
from app.algorithms.coevolution import Coevolution
from app.core.competition import CompetitiveProblem, get_rival_population
from app.core.errors import FieldValidationError
from app.core.population import Population
from app.core.problem import Problem, SearchProblem
from app.core.state import State

SideName = Literal["first", "rivals"]


def get_side_problem(problem: Problem, side: SideName) -> SearchProblem:
    return problem.rivals if side == "rivals" and isinstance(problem, CompetitiveProblem) else problem


def get_side_algorithm(algorithm: Algorithm, side: SideName) -> Algorithm:
    """Return `algorithm` with the operators of `side`."""
    if side == "first" or not isinstance(algorithm, Coevolution):
        return algorithm
    return algorithm.model_copy(update=algorithm.rivals.get_settings())


def get_side_population(state: State, side: SideName) -> Population:
    population = state.population if side == "first" else get_rival_population(state.auxiliary_state)
    if population is None:
        raise FieldValidationError("side", f"side must be 'first' in a run with one population, got {side!r}")
    return population
