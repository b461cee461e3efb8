"""The axes of a sweep, and the names that they give to its variants."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from app.core.component import ConfigModel
from app.core.problem import Json
from app.engine.serialization import encode_json

_CONFIG_SECTIONS = ("problem", "preset", "algorithm", "stop")
_MAX_LABEL_LENGTH = 50
Label = Annotated[str, Field(min_length=1, max_length=200)]


class SettingChoice(ConfigModel):
    """A setting that a sweep or a search varies."""

    setting: str = Field(
        description="Its path in a run config, such as algorithm.population.",
        pattern=r"^\w+(\.\w+)*$",  # A setting of users' code is any identifier, such as `CR`.
        max_length=100,
    )
    label: Label | None = Field(None, description="The setting's name in variant names. By default its key.")

    def build_override(self, value: Any) -> Json:
        """Return `value` nested under the path `setting`, as a partial run config."""
        override: Json = reduce(lambda inner, key: {key: inner}, self.setting.split(".")[::-1], value)
        return override

    @field_validator("setting")
    @classmethod
    def _validate_setting_path(cls, path: str) -> str:
        if path.partition(".")[0] not in _CONFIG_SECTIONS:
            raise ValueError(
                f"A setting's path starts with one of {', '.join(_CONFIG_SECTIONS)}, got {path!r}"
            )
        return path


class Axis(SettingChoice):
    help_text = "A setting, and the values to try."
    values: list[Any] = Field(description="Numbers, words or whole parts.", min_length=1, max_length=10_000)
    labels: list[Label] | None = Field(None, description="A name for each value.", max_length=10_000)

    @field_validator("values")
    @classmethod
    def _validate_unique_values(cls, values: list[Any]) -> list[Any]:
        return check_unique_values(values)

    @model_validator(mode="after")
    def _check_label_count(self) -> Self:
        if self.labels and len(self.labels) != len(self.values):
            raise ValueError(
                f"labels must have one entry per value ({len(self.values)}), got {len(self.labels)}"
            )
        return self


def check_unique_values(values: list[Any]) -> list[Any]:
    """Return `values`. Raise `ValueError` if one is repeated or is not JSON."""
    try:
        (encoded_value, count), *_ = Counter(map(encode_json, values)).most_common(1)
    except TypeError as error:
        raise ValueError(f"A value cannot be stored: {error}") from None
    if count > 1:
        raise ValueError(f"{encoded_value.decode()[:_MAX_LABEL_LENGTH]} is listed more than once")
    return values


def describe_axes(axes: list[Axis]) -> list[Json]:
    """Return `axes` as JSON, each with a short setting label and unique value labels."""
    return [
        axis.model_dump() | {"label": label, "labels": build_value_labels(axis.labels or axis.values)}
        for axis, label in zip(axes, build_setting_labels(axes), strict=True)
    ]


def build_setting_labels(choices: Sequence[SettingChoice]) -> list[str]:
    """Return the `label` of each of `choices`, or else a short form of its path that no other has."""
    labels = [choice.setting.removesuffix(".kind").rpartition(".")[2] for choice in choices]
    if len(set(labels)) < len(labels):
        labels = [choice.setting.removeprefix("algorithm.") for choice in choices]
    return [choice.label or label for choice, label in zip(choices, labels, strict=True)]


def build_value_labels(values: list[Any]) -> list[str]:
    """Return a short, unique label for each of `values`."""
    labels = [
        label if len(label) <= _MAX_LABEL_LENGTH else f"{label[:_MAX_LABEL_LENGTH]}…"
        for label in map(format_label, values)
    ]
    if len(set(labels)) < len(labels):
        return [f"{label} #{number}" for number, label in enumerate(labels, 1)]
    return labels


def format_label(value: Any) -> str:
    if isinstance(value, dict) and value:
        return " ".join(
            format_label(item) if name == "kind" else f"{name}={format_label(item)}"
            for name, item in value.items()
            if name != "version"  # The hash of users' code.
        )
    return value if isinstance(value, str) else encode_json(value).decode()
