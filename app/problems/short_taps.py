"""The short-taps problem: scheduling messages so that no brief wiretap catches too many."""

from functools import cached_property
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from app.core.arrays import Floats, Genes, Genomes, Indices
from app.core.component import define_setting
from app.core.errors import FieldValidationError
from app.core.genomes import Bits
from app.core.population import Population
from app.core.problem import EvaluationContext, Goal, Json, Measure, Objective, Preset, Problem
from app.core.state import State
from app.core.stop import StopCriteria
from app.jit.decorators import kernel

TapParameters = tuple[Indices, int, int, int]  # Durations, horizon, window, allowed.

_MAX_DISPLAYED_SCHEDULES = 40
_TEN_MESSAGES = {"durations": [2, 3, 4, 4, 4, 4, 5, 6, 7, 8], "horizon": 20}


class ShortTaps(Problem):
    title = "Short taps"
    help_text = (
        "Choose when to send each message, so that a spy who taps the line briefly hears too few in full."
    )
    group = "Puzzles and schedules"
    rank = 4
    kind: Literal["short_taps"] = "short_taps"
    durations: list[Annotated[int, Field(ge=1)]] = define_setting(
        [2, 3, 4, 5, 6, 7, 8],
        "Messages",
        "How many minutes each message takes to send.",
        min_length=1,
        max_length=200,
        basic=True,
    )
    horizon: int = define_setting(
        15, "Time available", "Every message must end by then.", ge=1, le=2000, unit="minutes", basic=True
    )
    window: int = define_setting(
        10, "Tap length", "How long the spy can listen.", ge=1, le=2000, unit="minutes", basic=True
    )
    allowed: int = define_setting(
        3, "Allowed", "The most whole messages that one tap may hear.", ge=0, le=200, unit="messages"
    )

    presets = (
        Preset(
            "best",
            "Strongest",
            "Tournaments and frequent mutation, which keeps the search moving across plateaus.",
            {"population": 200, "crossover": {"kind": "two_point"}},
            pace=2,
        ),
        Preset(
            "ten",
            "Ten messages",
            "A tighter schedule: few of the possible timings are safe.",
            {"population": 80, "selection": {"kind": "tournament", "size": 2}},
            problem=_TEN_MESSAGES,
            pace=3,
        ),
        Preset(
            "textbook",
            "Textbook",
            "The ten messages with a population of 20, roulette on 1/(1+V) and one-point crossover.",
            {"population": 20, "selection": {"kind": "roulette"}, "crossover": {"kind": "one_point"}},
            problem=_TEN_MESSAGES,
        ),
    )
    keywords = "scheduling, integer encoding"
    gallery_preset = "ten"

    @model_validator(mode="after")
    def _check_horizon(self) -> Self:
        if max(self.durations) > self.horizon:
            raise FieldValidationError(
                "durations",
                f"durations must be at most horizon ({self.horizon} minutes), got {max(self.durations)}",
            )
        if self.window > self.horizon:
            raise FieldValidationError(
                "window", f"window must be at most horizon ({self.horizon} minutes), got {self.window}"
            )
        return self

    @cached_property
    def genome(self) -> Bits:
        latest_start = self.horizon - min(self.durations)
        return Bits(len(self.durations) * max(1, latest_start.bit_length()))

    @cached_property
    def objective(self) -> Objective:
        return count_leaking_taps, (
            np.array(self.durations, np.int64),
            self.horizon,
            self.window,
            self.allowed,
        )

    @property
    def direction(self) -> Goal:
        return "min"

    @cached_property
    def fitness_sign(self) -> float:
        return 1.0

    def assign_fitness(
        self, parents: Population, offspring: Population, context: EvaluationContext
    ) -> tuple[Population, Population]:
        return parents, offspring.with_fitness(1 / (1 + offspring.values))

    @property
    def measure(self) -> Measure:
        return Measure("Taps that hear too much", "leaks")

    def format_value(self, value: float) -> str:
        return "1 leak" if value == 1 else super().format_value(value)

    def get_default_stop(self) -> StopCriteria:
        return StopCriteria(target=0, generations=20_000)

    def decode_solution(self, genes: Genes) -> Json:
        return {"starts": _decode_start_times(genes[np.newaxis], self.objective[1])[0].tolist()}

    def describe_phenotype(self, genes: Genes) -> str:
        return "starts " + " ".join(map(str, self.decode_solution(genes)["starts"]))

    def build_scene_data(self) -> Json:
        return self.model_dump(exclude={"kind"})

    def build_frame_data(self, state: State) -> Json:
        parameters = self.objective[1]
        starts = _decode_start_times(
            state.population.genomes[self.sample_indices(state.population, _MAX_DISPLAYED_SCHEDULES)],
            parameters,
        )
        return {"starts": starts, "heard": _count_intercepted_messages(starts[:1], parameters)[0]}


@kernel
def _decode_start_times(genomes: Genomes, parameters: TapParameters) -> Indices:
    """Decode `genomes` to start times: binary integers modulo each message's number of valid starts."""
    durations, horizon = parameters[0], parameters[1]
    bits_per_message = genomes.shape[1] // len(durations)
    starts = np.empty((len(genomes), len(durations)), np.int64)
    for row in range(len(genomes)):
        for message in range(len(durations)):
            number = 0
            for position in range(message * bits_per_message, (message + 1) * bits_per_message):
                number = 2 * number + genomes[row, position]
            starts[row, message] = number % (horizon - durations[message] + 1)
    return starts


@kernel
def _count_intercepted_messages(starts: Indices, parameters: TapParameters) -> Indices:
    """Count the fully intercepted messages for each schedule in `starts` and each tap start time."""
    durations, horizon, window = parameters[0], parameters[1], parameters[2]
    last_tap = horizon - window
    intercepted_counts = np.zeros((len(starts), last_tap + 1), np.int64)
    for row in range(len(starts)):
        for message in range(len(durations)):
            start = starts[row, message]
            for tap in range(max(start + durations[message] - window, 0), min(start, last_tap) + 1):
                intercepted_counts[row, tap] += 1
    return intercepted_counts


@kernel
def count_leaking_taps(genomes: Genomes, parameters: TapParameters) -> Floats:
    values = np.zeros(len(genomes))
    for block_start in range(0, len(genomes), 256):  # In blocks, which bounds the memory for the counts.
        intercepted_counts = _count_intercepted_messages(
            _decode_start_times(genomes[block_start : block_start + 256], parameters), parameters
        )
        for row in range(len(intercepted_counts)):
            for tap in range(intercepted_counts.shape[1]):
                values[block_start + row] += intercepted_counts[row, tap] > parameters[3]
    return values
