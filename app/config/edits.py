"""Changes during a run, and the phases into which they divide it."""

from dataclasses import dataclass

from pydantic import BaseModel, TypeAdapter

from app.algorithms.base import Algorithm
from app.config.fields import AnyAlgorithm, Pace, Seed
from app.config.layers import merge_settings
from app.core.component import ConfigModel, define_setting, iter_plugins
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.problem import Json, Problem
from app.core.stop import StopCriteria
from app.core.subjective import Ratings

_parse_algorithm = TypeAdapter[Algorithm](AnyAlgorithm).validate_python


class Change(ConfigModel):
    help_text = "New settings for a run. Omitted fields keep their values."
    algorithm: Json | None = define_setting(None, "Algorithm", "The algorithm settings that change.")
    stop: StopCriteria | None = define_setting(
        None, "Stop", "New stop criteria, which replace all the old ones."
    )
    pace: Pace | None = define_setting(None, "Pace", "Generations per second; null is maximum speed.")
    seed: Seed | None = define_setting(None, "Seed", "The random seed for the following generations.")

    def to_change(self) -> Change:
        """Return a `Change` without the fields that a subclass adds."""
        return Change(
            **{name: getattr(self, name) for name in self.model_fields_set & set(Change.model_fields)}
        )


class Edit(Change):
    help_text = "A change made during a run, or a user's input for the previous generation."
    generation: int = define_setting(
        ..., "Generation", "The first generation computed with the change.", ge=1, lt=2**53
    )
    ratings: Ratings | None = define_setting(
        None, "Ratings", "One for each individual of the previous generation."
    )
    stopped: bool = define_setting(False, "Stopped", "A user stopped the run at the previous generation.")

    def pin_versions(self, algorithm: Algorithm) -> Edit:
        """Return this edit with its plugins' complete settings in `algorithm`, so that it keeps their version."""
        names = {
            name
            for name in self.algorithm or ()
            if isinstance(value := getattr(algorithm, name), ConfigModel) and any(iter_plugins(value))
        }
        if not (names and self.algorithm):
            return self
        return self.model_copy(update={"algorithm": self.algorithm | algorithm.model_dump(include=names)})

    def omit_fields(self, changes: Json) -> Edit:
        kept = {name: getattr(self, name) for name in self.model_fields_set - {*changes, "algorithm"}}
        algorithm_fields = {
            k: value for k, value in (self.algorithm or {}).items() if k not in changes.get("algorithm", ())
        }
        return Edit(**kept, **({"algorithm": algorithm_fields} if algorithm_fields else {}))


@dataclass(frozen=True)
class Phase:
    """The settings in effect from generation `start` until the next phase."""

    start: int
    algorithm: Algorithm
    stop: StopCriteria
    seed: int
    ratings: list[float] | None = None  # `ratings` and `stopped` apply only to generation `start - 1`.
    stopped: bool = False

    def get_ratings(self, generation: int) -> list[float] | None:
        return self.ratings if self.start == generation + 1 else None

    def is_stopped_at(self, generation: int) -> bool:
        return self.stopped and self.start == generation + 1

    def get_changes_since(self, other: Phase) -> Json:
        """Return the fields of the edit that turns `other` into this phase."""
        old, new = other.algorithm.model_dump(), self.algorithm.model_dump()
        algorithm_fields = {name: value for name, value in new.items() if value != old[name]}
        changes = {
            name: getattr(self, name)
            for name in ("stop", "seed")
            if getattr(self, name) != getattr(other, name)
        }
        return changes | ({"algorithm": algorithm_fields} if algorithm_fields else {})

    def apply_change(self, change: Change, start: int, problem: Problem) -> Phase:
        """Return the phase that begins at `start` with `change` applied, validated for `problem`."""
        algorithm = self.algorithm
        if change.stop:
            with prefix_field_path("stop"):
                problem.check_stop(change.stop)
        if change.algorithm:
            with prefix_field_path("algorithm"):
                if change.algorithm.get("kind", algorithm.kind) != algorithm.kind:
                    raise FieldValidationError(
                        "kind", f"kind cannot change during a run (it is '{algorithm.kind}'); start a new run"
                    )
                # Unchanged components are passed as instances, so a given population is not validated again.
                changed_settings = algorithm.model_dump(include=set(change.algorithm))
                settings = dict(algorithm) | merge_settings(changed_settings, change.algorithm)
                algorithm = _parse_algorithm(settings).resolve_defaults(problem)
                _reject_immutable_changes(self.algorithm, algorithm)
        return Phase(
            start, algorithm, change.stop or self.stop, self.seed if change.seed is None else change.seed
        )


def _reject_immutable_changes(old: BaseModel, new: BaseModel) -> None:
    for name, field in type(new).model_fields.items():
        before, after = getattr(old, name), getattr(new, name)
        if isinstance(field.json_schema_extra, dict) and field.json_schema_extra.get("live") is False:
            if before != after:
                raise FieldValidationError(name, f"{name} cannot change during a run; start a new run")
        elif isinstance(after, BaseModel) and type(before) is type(after):
            with prefix_field_path(name):
                _reject_immutable_changes(before, after)
