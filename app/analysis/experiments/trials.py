"""Data classes for an experiment's variants and trial results."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from app.core.arrays import BoolArray, Floats
from app.core.problem import Goal, Json

COLUMNS = (
    "seed",
    "value",
    "evaluations",
    "generation",
    "moves",
    "seconds",
    "stop_reason",
    "error",
    "feasible",
)


@dataclass(frozen=True, slots=True)
class Trial:
    """The result of one variant with one seed. A failed trial has only `seed`, `seconds` and `error`."""

    seed: int
    seconds: float
    value: float | None = None
    evaluations: int | None = None
    generation: int | None = None
    moves: int | None = None
    stop_reason: str | None = None
    error: str | None = None
    curve: bytes = b""
    genome_hash: int | None = None  # Of its last generation.
    violation: float = 0.0  # Of its best individual. An infeasible trial has no `value`.
    improvements: bytes = b""  # See `improvements.py`. Empty if release 0.1.0 computed the trial.
    best: bytes = b""  # The JSON of its best individual. A server keeps it only in the database.

    @property
    def feasible(self) -> bool | None:
        return not self.violation if self.error is None else None

    def to_row(self) -> Json:
        return {name: getattr(self, name) for name in COLUMNS}


Trials = list[dict[int, Trial]]  # For each variant, its ended trials by seed.


@dataclass(frozen=True)
class Variant:
    """A variant's metadata, so that reporting results does not instantiate its problem."""

    name: str
    config: Json  # Resolved, and without the problem.
    problem_hash: str
    kind: str
    title: str
    goal: Goal
    measure: Json
    metric: str | None = None  # The metric that its trials report instead of their best value.

    @property
    def sign(self) -> float:
        return 1.0 if self.goal == "max" else -1.0

    @property
    def target(self) -> float | None:
        target: float | None = self.config["stop"]["target"]
        return target


@dataclass(frozen=True)
class Sample:
    """A variant's finished trials in seed order, as columns. Unknown or undefined entries are NaN."""

    variant: Variant
    trials: list[Trial]

    def __len__(self) -> int:
        return len(self.trials)

    @cached_property
    def values(self) -> Floats:
        return np.array([trial.value for trial in self.trials], float)

    @cached_property
    def evaluations(self) -> Floats:
        return np.array([trial.evaluations for trial in self.trials], float)

    @cached_property
    def seconds(self) -> Floats:
        return np.array([trial.seconds for trial in self.trials], float)

    @cached_property
    def curve_bytes(self) -> tuple[bytes, list[int]]:
        """The concatenated curves of the trials that have one, and the size of each."""
        curves = [trial.curve for trial in self.trials if trial.curve]
        return b"".join(curves), list(map(len, curves))

    @cached_property
    def reached_target(self) -> BoolArray:
        return np.array([trial.stop_reason == "target" for trial in self.trials], bool)

    @cached_property
    def has_failed(self) -> BoolArray:
        return np.array([trial.error is not None for trial in self.trials], bool)

    @cached_property
    def infeasible_count(self) -> int:
        return sum(trial.violation > 0 for trial in self.trials)

    @cached_property
    def maximized_scores(self) -> Floats:
        """The values, signed so that higher is better. A missing value is -inf."""
        return np.where(np.isnan(self.values), -math.inf, self.variant.sign * self.values)
