"""The request model of an experiment, and its expansion into run configs."""

import json
import math
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Annotated, Any, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from app.analysis.experiments.comparison import ComparisonMeasure
from app.config import Name, RunConfig, merge_settings
from app.core.component import ConfigModel, define_setting
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.engine.serialization import encode_json
from app.experiments.drafts import VariantDraft
from app.experiments.search import Search
from app.experiments.sweep import Axis, SettingChoice, build_setting_labels, build_value_labels, describe_axes

VariantName = Annotated[str, StringConstraints(min_length=1, max_length=400)]
# The name of a variant of a sweep, a search or a suite is composed of several.
ComposedName = Annotated[str, StringConstraints(min_length=1, max_length=4000)]
MAX_SEED = 2**53 - 1
MAX_SWEEP_AXES = 8
_BASE_NAME = "Base settings"


class Design(ConfigModel):
    title = "Experiment"
    help_text = "Variants to compare, each run on the same seeds. Give `variants`, a `sweep` or a `search`."

    base: Json = define_setting({}, "Base", "The parts of a run config that the variants share.")
    variants: dict[VariantName, Json] | None = define_setting(
        None, "Variants", "Run configs by name, each laid over the base.", min_length=1, max_length=10_000
    )
    sweep: list[Axis] | None = define_setting(
        None,
        "Sweep",
        "Settings of the base to vary, in every combination.",
        min_length=1,
        max_length=MAX_SWEEP_AXES,
    )
    search: Search | None = define_setting(None, "Search", "Settings of the base to tune.")
    suite: dict[VariantName, Json] | None = define_setting(
        None,
        "Suite",
        "Problems by name, each a run config laid over the base. Every variant runs on each.",
        min_length=2,
        max_length=10_000,
    )
    repeats: int = define_setting(30, "Repeats", "How many seeds each variant runs on.", ge=1, le=10**9)
    seed: int = Field(None, title="Seed", description="The first seed.", ge=0, validate_default=True)
    measure: ComparisonMeasure = define_setting(
        "auto", "Measure", "Compare evaluations to the target, or final values."
    )
    name: Name | None = define_setting(None, "Name", "A label for the list of experiments.")
    study: Name | None = define_setting(None, "Study", "A tag by which to find it again.")

    @property
    def confirmation_repeats(self) -> int:
        return self.search.confirmation_repeats if self.search else 0

    @property
    def variant_count(self) -> int:
        """The number of variants. A search over a small space may have fewer."""
        if self.search:
            return (self.search.candidates + 1) * self._problem_count
        count = len(self.variants or ()) or math.prod(len(axis.values) for axis in self.sweep or ())
        return count * self._problem_count

    @property
    def _problem_count(self) -> int:
        return len(self.suite or ()) or 1

    @cached_property
    def candidate_values(self) -> list[list[Any]]:
        """The values of each candidate of `search`."""
        assert self.search is not None
        draft = self._build_base_drafts()[0]
        with draft.map_error_fields():
            base_config = RunConfig.model_validate(draft.config).to_json("problem")
        return self.search.sample_candidates(self.seed, base_config)

    def estimate_expanded_bytes(self) -> int:
        """Estimate the JSON size of all variants, each with its own copy of `base`."""
        value_lists = [axis.values for axis in self.sweep or ()]
        value_lists += [
            setting.values for setting in (self.search.settings if self.search else ()) if setting.values
        ]
        variant_bytes = (
            _count_json_bytes(self.base) + _count_json_bytes(self.suite or 0) / self._problem_count
        )
        variant_bytes += sum(_count_json_bytes(values) / len(values) for values in value_lists)
        return (
            round(variant_bytes * self.variant_count) + _count_json_bytes(self.variants) * self._problem_count
        )

    def list_configuration_names(self) -> list[str]:
        """Return the names of what is compared. Without a `suite`, those are the variants' names."""
        return [draft.name for draft in self._generate_drafts(VariantDraft(_BASE_NAME, {}, [("", "base.*")]))]

    def generate_configs(
        self, reference_points: Json | None = None
    ) -> Iterator[tuple[VariantDraft, RunConfig]]:
        """Yield each variant. `reference_points` has a point, by reference key, for the problems that lack one."""
        overrides = {"seed": self.seed, "pace": None, "paused": False, "name": None}
        for draft in self._generate_suite_drafts():
            with draft.map_error_fields():
                config = RunConfig.model_validate(draft.config | overrides)
                for index, edit in enumerate(config.edits):
                    if edit.stop is not None or edit.seed is not None:
                        raise FieldValidationError(
                            f"edits.{index}", "A trial's edits may change only its algorithm"
                        )
                if self.measure == "evaluations" and config.stop.target is None:
                    raise FieldValidationError("stop.target", "Comparing evaluations needs a target to reach")
                if config.algorithm.is_external:
                    raise FieldValidationError(
                        "algorithm.kind", "An external algorithm cannot run in an experiment"
                    )
            if config.stop.evaluations and "exact" not in config.stop.model_fields_set:
                # Otherwise a larger population would get more evaluations in its last generation.
                stop = config.stop.model_copy(update={"exact": True})
                config = config.with_fields(stop=stop)
            if (
                reference_points
                and (space := config.problem.objective_space)
                and space.reference_point is None
            ):
                settings = config.problem.model_dump() | {
                    "reference_point": reference_points.get(draft.get_reference_key(config.problem.kind))
                }
                config = config.with_fields(problem=config.problem.model_validate(settings))
            yield draft, config

    def _build_base_drafts(self) -> list[VariantDraft]:
        """Return `base`, or `base` with each problem of `suite`."""
        # Without an algorithm, the base would be the best preset while the candidates modify the plain algorithm.
        base = merge_settings({"algorithm": {}}, self.base) if self.search else self.base
        draft = VariantDraft(_BASE_NAME, base, [("", "base.*")])
        layers = (self.suite or {}).items()
        return [draft.apply_layer(_BASE_NAME, layer, f"suite.{name}") for name, layer in layers] or [draft]

    def _generate_suite_drafts(self) -> Iterator[VariantDraft]:
        names = set()
        for problem_name, base in zip(self.suite or [""], self._build_base_drafts(), strict=True):
            for draft in self._generate_drafts(base):
                name = f"{draft.name} on {problem_name}" if problem_name else draft.name
                if name in names:
                    raise FieldValidationError(
                        "suite" if self.suite else "sweep", f"Two variants would be named '{name}'"
                    )
                names.add(name)
                yield replace(draft, name=name, problem_name=problem_name)

    def _generate_drafts(self, base: VariantDraft) -> Iterator[VariantDraft]:
        if self.search:
            yield base
            yield from _generate_candidate_drafts(base, self.search, self.candidate_values)
        elif self.sweep:
            yield from _generate_sweep_drafts(base, self.sweep)
        for name, layer in (self.variants or {}).items():
            yield base.apply_layer(name, layer, f"variants.{name}")

    @field_validator("seed", mode="before")
    @classmethod
    def _resolve_seed(cls, raw_seed: Any) -> Any:
        return secrets.randbelow(10**6) if raw_seed is None else raw_seed

    @model_validator(mode="after")
    def _validate_design(self) -> Self:
        if [self.variants, self.sweep, self.search].count(None) != 2:
            raise FieldValidationError(
                "variants", "Give either named `variants`, or a `sweep` or a `search` over `base`"
            )
        _check_distinct_settings(self.sweep or (), "sweep")
        _check_distinct_settings(self.search.settings if self.search else (), "search.settings")
        for name, layer in (self.suite or {}).items():
            if "problem" not in layer:
                raise FieldValidationError(
                    f"suite.{name}.problem",
                    'problem is required: an entry of a suite is like {"problem": {"kind": "onemax"}}',
                )
        if self.seed > (max_seed := MAX_SEED - self.repeats - self.confirmation_repeats + 1):
            raise FieldValidationError(
                "seed",
                f"The last seed must be below 2^53, so the first is at most {max_seed}, got {self.seed}",
            )
        return self


def _check_distinct_settings(choices: Sequence[SettingChoice], field: str) -> None:
    paths = [choice.setting for choice in choices]
    for index, path in enumerate(paths):
        if paths.index(path) < index:
            raise FieldValidationError(
                f"{field}.{index}.setting", f"Vary different settings, got {path} twice"
            )


def _generate_sweep_drafts(base: VariantDraft, axes: list[Axis]) -> Iterator[VariantDraft]:
    descriptions = describe_axes(axes)
    for indices in product(*(range(len(axis.values)) for axis in axes)):
        pairs = list(zip(descriptions, indices, strict=True))
        name = ", ".join(f"{axis['label']} {axis['labels'][index]}" for axis, index in pairs)
        values = [axis.values[index] for axis, index in zip(axes, indices, strict=True)]
        yield base.apply_settings(name, axes, values, "sweep", [f".values.{index}" for index in indices])


def _generate_candidate_drafts(
    base: VariantDraft, search: Search, candidates: list[list[Any]]
) -> Iterator[VariantDraft]:
    columns = []
    for label, values in zip(
        build_setting_labels(search.settings), zip(*candidates, strict=True), strict=True
    ):
        distinct_values = {encode_json(value): value for value in values}
        value_labels = dict(
            zip(distinct_values, build_value_labels(list(distinct_values.values())), strict=True)
        )
        columns.append([f"{label} {value_labels[encode_json(value)]}" for value in values])
    for candidate, labels in zip(candidates, zip(*columns, strict=True), strict=True):
        yield base.apply_settings(
            ", ".join(labels), search.settings, candidate, "search.settings", [""] * len(labels)
        )


def _count_json_bytes(document: Any) -> int:
    return len(json.dumps(document, separators=(",", ":")))
