"""`RunConfig`, and the application of edits and user ratings to it."""

import secrets
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from app.config.edits import Change, Edit, Phase
from app.config.fields import AnyAlgorithm, AnyProblem, Name, Pace, Seed
from app.config.layers import complete_algorithm_settings, get_preset, merge_settings
from app.core.component import Component, ConfigModel, define_setting, iter_plugins
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.problem import Json
from app.core.stop import StopCriteria
from app.problems import PROBLEMS

MAX_EDITS = 2000
_USER_INPUT_FIELDS = ("ratings", "stopped")  # The fields of an edit that apply to a single generation.


def _generate_seed() -> int:
    return secrets.randbelow(10**6)


class RunConfig(ConfigModel):
    title = "Run"
    help_text = "A run is a pure function of this. Only `problem` is required."

    problem: AnyProblem = define_setting(..., "Problem", "What to solve.")
    preset: str | None = define_setting(
        None, "Preset", "A named configuration of the problem. The default is its best-performing one."
    )
    algorithm: AnyAlgorithm = define_setting(None, "Algorithm", "How to search.", validate_default=True)
    stop: StopCriteria = define_setting(
        None, "Stop", "When to stop. The default is the problem's.", validate_default=True
    )
    seed: Seed = Field(
        default_factory=_generate_seed,
        title="Seed",
        description="The same seed and settings give the same run.",
    )
    edits: list[Edit] = define_setting(
        [], "Edits", "Changes during the run.", max_length=MAX_EDITS, widget="none"
    )
    pace: Pace | None = define_setting(None, "Pace", "Null is maximum speed.", unit="generations/s")
    paused: bool = define_setting(False, "Paused", "Wait at generation 0.")
    name: Name | None = define_setting(None, "Name", "A label for the list of runs.")

    @cached_property
    def phases(self) -> list[Phase]:
        phases = [Phase(0, self.algorithm, self.stop, self.seed)]
        for index, edit in enumerate(self.edits):
            with prefix_field_path(f"edits.{index}"):
                if edit.generation <= phases[-1].start:
                    raise FieldValidationError(
                        "generation",
                        f"generation must be greater than the previous edit's ({phases[-1].start}), "
                        f"got {edit.generation}",
                    )
                if edit.ratings is not None:
                    self._check_ratings(edit.ratings, phases[-1])
                next_phase = phases[-1].apply_change(edit, edit.generation, self.problem)
                phases.append(replace(next_phase, ratings=edit.ratings, stopped=edit.stopped))
        return phases

    @cached_property
    def plugins(self) -> list[Component]:
        """The users' problems, operators and algorithms that any phase uses."""
        components = (self.problem, *(phase.algorithm for phase in self.phases))
        return [plugin for component in components for plugin in iter_plugins(component)]

    def get_phase(self, generation: int) -> Phase:
        return next(candidate for candidate in reversed(self.phases) if candidate.start <= generation)

    def apply_change(self, change: Change, generation: int) -> RunConfig:
        """Return a copy with `change` in effect from `generation`. Later edits remain, but cannot revert it."""
        before, scheduled = self.get_phase(generation - 1), self.get_phase(generation)
        if change.algorithm:  # Dependent defaults apply only here, since a stored edit lists every change.
            change = change.model_copy(
                update={
                    "algorithm": merge_settings(
                        scheduled.algorithm.get_dependent_defaults(change.algorithm), change.algorithm
                    )
                }
            )
        after = scheduled.apply_change(change, generation, self.problem)
        changes = after.get_changes_since(before)
        for source in (*(edit for edit in self.edits if edit.generation == generation), change):
            if "pace" in source.model_fields_set:
                changes["pace"] = source.pace
        # Later user input refers to populations that this change invalidates.
        invalidated = after.get_changes_since(scheduled)
        if invalidated or change.stop:
            invalidated |= dict.fromkeys(_USER_INPUT_FIELDS if invalidated.keys() - {"stop"} else ["stopped"])
        if (ratings := scheduled.get_ratings(generation - 1)) is not None:
            changes["ratings"] = ratings
        if scheduled.is_stopped_at(generation - 1) and not invalidated:
            changes["stopped"] = True
        config = self._insert_edit(Edit(generation=generation, **changes), invalidated)
        return config.with_fields(pace=change.pace) if "pace" in change.model_fields_set else config

    def apply_ratings(self, ratings: list[float], generation: int) -> RunConfig:
        """Return a copy with `ratings` for `generation`, and without any later user input."""
        self._check_ratings(ratings, self.get_phase(generation))
        if ratings == self.get_phase(generation + 1).get_ratings(generation):
            return self
        edit = self._get_edit(generation + 1).omit_fields({"stopped": True})
        return self._insert_edit(
            edit.model_copy(update={"ratings": ratings}), dict.fromkeys(_USER_INPUT_FIELDS)
        )

    def apply_manual_stop(self, generation: int) -> RunConfig:
        """Return a copy that records a user's stop at `generation`."""
        return self._insert_edit(self._get_edit(generation + 1).model_copy(update={"stopped": True}), {})

    def needs_ratings(self, generation: int) -> bool:
        """Return whether `generation` must be rated before the next one can be computed."""
        return self.problem.subjective and self.get_phase(generation + 1).get_ratings(generation) is None

    def count_candidates(self, generation: int) -> int:
        """Return the number of individuals to rate in `generation`."""
        return self._count_candidates(self.get_phase(generation))

    def convert_picks_to_ratings(self, picks: list[int], generation: int) -> list[float]:
        """Return ratings for `generation` that count each index's occurrences in `picks`."""
        count = self.count_candidates(generation)
        for pick in picks:
            if not 0 <= pick < count:
                raise FieldValidationError(
                    "picks", f"picks must be indices from 0 to {count - 1}, got {pick}"
                )
        return [float(picks.count(row)) for row in range(count)]

    def with_fields(self, **changes: Any) -> RunConfig:
        """Return a copy with `changes`. It shares `problem` but, unlike `model_copy`, not the cached `phases`."""
        return RunConfig.model_construct(
            **{name: getattr(self, name) for name in RunConfig.model_fields} | changes
        )

    def to_json(self, *excluded_fields: str) -> Json:
        edits = [edit.model_dump(include={"generation", *edit.model_fields_set}) for edit in self.edits]
        return self.model_dump(exclude={"edits", *excluded_fields}) | {"edits": edits}

    def _get_edit(self, generation: int) -> Edit:
        return next((e for e in self.edits if e.generation == generation), Edit(generation=generation))

    def _insert_edit(self, edit: Edit, invalidated: Json) -> RunConfig:
        """Return a copy with `edit` at its generation, and the `invalidated` fields removed from later edits."""
        edits = [old for old in self.edits if old.generation < edit.generation]
        later = (old.omit_fields(invalidated) for old in self.edits if old.generation > edit.generation)
        edits += [new for new in (edit, *later) if new.model_fields_set != {"generation"}]
        if len(edits) > MAX_EDITS:
            raise FieldValidationError(
                "edits", f"A run can have at most {MAX_EDITS:,} edits, got {len(edits):,}"
            )
        config = self.with_fields(edits=edits)
        _ = config.phases
        return config

    def _count_candidates(self, current_phase: Phase) -> int:
        if not self.problem.subjective:
            raise FieldValidationError(
                "ratings", "This problem has a fitness function, so it takes no ratings"
            )
        return current_phase.algorithm.get_genome_counts()["population"]

    def _check_ratings(self, ratings: list[float], current_phase: Phase) -> None:
        if len(ratings) != (count := self._count_candidates(current_phase)):
            raise FieldValidationError(
                "ratings",
                f"ratings must have one entry for each of the {count} individuals, got {len(ratings)}",
            )

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, data: Any) -> Any:
        problem = data.get("problem") if isinstance(data, dict) else None
        with prefix_field_path("problem"):
            problem_class = PROBLEMS.find_class(problem)
        if problem_class is None or problem is None:
            return data
        if data.get("preset") is None and data.get("algorithm") is not None:
            return data
        preset = get_preset(problem_class, data.get("preset"))
        return data | {
            "preset": preset.name,
            "problem": preset.problem | problem,
            "algorithm": data.get("algorithm") or {},
            "stop": preset.stop if data.get("stop") is None else data["stop"],
        }

    @field_validator("algorithm", mode="wrap")
    @classmethod
    def _resolve_algorithm(cls, raw_value: Any, validate: Any, info: ValidationInfo) -> Any:
        if (problem := info.data.get("problem")) is None:
            return None  # `problem` failed validation, and its error is reported instead.
        return validate(
            complete_algorithm_settings(raw_value, problem, info.data.get("preset"))
        ).resolve_defaults(problem)

    @field_validator("seed", mode="before")
    @classmethod
    def _replace_null_seed(cls, raw_value: Any) -> Any:
        return _generate_seed() if raw_value is None else raw_value

    @field_validator("stop", mode="before")
    @classmethod
    def _apply_default_stop(cls, raw_value: Any, info: ValidationInfo) -> Any:
        if raw_value is not None:
            return raw_value
        return info.data["problem"].get_default_stop() if "problem" in info.data else {}

    @model_validator(mode="after")
    def _check_edits(self) -> Self:
        if "phases" in vars(self):  # Pydantic reruns this validator on an already validated instance.
            return self
        with prefix_field_path("algorithm"):
            self.algorithm.check_initial_settings(self.problem)
        with prefix_field_path("stop"):
            self.problem.check_stop(self.stop)
        for index, (edit, phase) in enumerate(zip(self.edits, self.phases[1:], strict=True)):
            self.edits[index] = edit.pin_versions(phase.algorithm)
        return self
