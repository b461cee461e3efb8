"""The types of the settings that runs, edits and experiments share."""

from typing import Annotated

from pydantic import Field

from app.algorithms import ALGORITHMS
from app.algorithms.base import Algorithm
from app.core.problem import Problem
from app.problems import PROBLEMS

AnyProblem = Annotated[Problem, PROBLEMS]
AnyAlgorithm = Annotated[Algorithm, ALGORITHMS]
Pace = Annotated[float, Field(ge=0.01, le=1_000_000)]
Seed = Annotated[int, Field(ge=0, lt=2**53)]
Name = Annotated[str, Field(max_length=200)]
