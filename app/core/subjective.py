"""Subjective fitness: a user's ratings replace the fitness function."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from app.core.state import State

MAX_CANDIDATES = 32  # More would not fit one screen, or one poll.

# Auxiliary state keys for the view of a subjective problem.
ORIGINS = "origins"  # For each individual, the index of its first parent in the previous generation.
LINEAGES = "lines"  # For each individual, its chain of first parents, oldest first.
FAVORITE_LINEAGE = "favourite_line"  # The lineage of the latest top-rated individual, including itself.


def _require_nonzero_rating(ratings: list[float]) -> list[float]:
    if not any(ratings):
        raise ValueError("At least one rating must be above 0")
    return ratings


Ratings = Annotated[
    list[Annotated[float, Field(ge=0, le=1e9)]],
    Field(max_length=MAX_CANDIDATES, fail_fast=True),
    AfterValidator(_require_nonzero_rating),
]


def apply_ratings(state: State, ratings: Sequence[float] | None) -> State:
    """Return `state` with `ratings` as its fitness, or unchanged if `ratings` is None."""
    if ratings is None:
        return state
    return replace(state, population=state.population.with_fitness(np.array(ratings, np.float64)))
