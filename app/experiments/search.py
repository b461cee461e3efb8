"""The request model of a search over settings, its random candidates and its rounds."""

import math
import random
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.engine.serialization import encode_json
from app.experiments.sweep import SettingChoice, check_unique_values

MAX_CANDIDATES = 1000
_FIRST_ROUND_REPEATS = 4
_DRAWS_PER_CANDIDATE = (
    20  # Duplicates are drawn again, but a small space has fewer points than were requested.
)
_SIGNIFICANT_DIGITS = 3
_MAX_BOUND = 1e15


class SearchedSetting(SettingChoice):
    help_text = "A setting, with either a range from `low` to `high` or a list of `values`."
    values: list[Any] | None = Field(
        None, description="Equally likely values.", min_length=1, max_length=1000
    )
    low: float | None = Field(None, description="The lowest value.", ge=-_MAX_BOUND, le=_MAX_BOUND)
    high: float | None = Field(None, description="The highest value.", ge=-_MAX_BOUND, le=_MAX_BOUND)
    log: bool = Field(False, description="Sample the logarithm uniformly.")
    integer: bool | None = Field(None, description="Sample integers. By default, if the base's value is one.")

    def sample_value(self, fraction: float, base_config: Json) -> Any:
        """Return the value at the quantile `fraction`. The resolved `base_config` shows the setting's type."""
        if self.values:
            return self.values[int(fraction * len(self.values))]
        assert self.low is not None
        assert self.high is not None
        is_integer = type(self._get_base_value(base_config)) is int if self.integer is None else self.integer
        low, high = (math.ceil(self.low), math.floor(self.high) + 1) if is_integer else (self.low, self.high)
        value = low ** (1 - fraction) * high**fraction if self.log else low + fraction * (high - low)
        if is_integer:
            return min(max(math.floor(value), low), high - 1)
        # Short numbers make readable names, and hide the last bit, in which platforms' `pow` may differ.
        magnitude = min(high - low, value) if self.log else high - low
        return min(max(round(value, _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(magnitude))), low), high)

    def _get_base_value(self, base_config: Json) -> Any:
        value: Any = base_config
        for key in self.setting.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return value

    @field_validator("values")
    @classmethod
    def _validate_unique_values(cls, values: list[Any] | None) -> list[Any] | None:
        return values and check_unique_values(values)

    @model_validator(mode="after")
    def _validate_range(self) -> Self:
        if self.setting.partition(".")[0] != "algorithm":
            raise FieldValidationError(
                "setting",
                f"A search tunes the algorithm, so setting must start with algorithm, got {self.setting}",
            )
        if (self.low is None) != (self.high is None) or (self.low is None) == (self.values is None):
            raise FieldValidationError("values", "Give either `values`, or both `low` and `high`")
        if self.low is not None and self.high is not None:
            if self.low >= self.high:
                raise FieldValidationError(
                    "high", f"high must be greater than low ({self.low:g}), got {self.high:g}"
                )
            if self.log and self.low <= 0:
                raise FieldValidationError("low", f"With log, low must be greater than 0, got {self.low:g}")
        return self


class Search(ConfigModel):
    title = "Search"
    help_text = "Tries random settings, and tests the winner against the base on fresh seeds."

    settings: list[SearchedSetting] = define_setting(
        ..., "Settings", "What to tune.", min_length=1, max_length=10
    )
    method: Literal["race", "random"] = define_setting(
        "race", "Method", "A race drops the worse half after each round. Otherwise all run on every seed."
    )
    candidates: int = define_setting(
        16, "Candidates", "How many random settings to try.", ge=2, le=MAX_CANDIDATES
    )
    confirmation_repeats: int = define_setting(
        30, "Fresh seeds", "On how many new seeds the winner meets the base.", ge=1, le=10**9
    )

    def sample_candidates(self, seed: int, base_config: Json) -> list[list[Any]]:
        """Return up to `candidates` distinct lists of values for `settings`, as a function of `seed` and `base_config`."""
        draw_uniform, candidates = random.Random(seed).random, {}
        for _ in range(_DRAWS_PER_CANDIDATE * self.candidates):
            values = [setting.sample_value(draw_uniform(), base_config) for setting in self.settings]
            candidates[encode_json(values)] = values
            if len(candidates) == self.candidates:
                break
        return list(candidates.values())

    def to_plan(self, candidate_values: list[list[Any]], repeats: int) -> Json:
        """Return what an experiment stores of this search, given `candidate_values` and its `repeats`."""
        rounds = self._plan_rounds(len(candidate_values), repeats)
        return {"request": self.model_dump(), "values": candidate_values, "rounds": rounds}

    def _plan_rounds(self, candidate_count: int, repeats: int) -> list[tuple[int, int]]:
        """Return each round's number of candidates, from `candidate_count`, and cumulative seeds, up to `repeats`."""
        round_count = (candidate_count - 1).bit_length() if self.method == "race" else 1
        first_repeats = min(_FIRST_ROUND_REPEATS, repeats)
        rounds = []
        for index in range(round_count - 1):  # The seed counts form a geometric series.
            seed_count = round(first_repeats * (repeats / first_repeats) ** (index / (round_count - 1)))
            rounds.append((candidate_count, seed_count))
            candidate_count = math.ceil(candidate_count / 2)
        return [*rounds, (candidate_count, repeats)]
