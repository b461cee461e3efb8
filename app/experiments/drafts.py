"""Variants before validation: the layers of a request, merged into run configs."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from app.config import merge_settings
from app.core.errors import FieldValidationError, prefix_field_path
from app.core.problem import Json
from app.experiments.sweep import SettingChoice


@dataclass(frozen=True)
class VariantDraft:
    """A variant before validation."""

    name: str
    config: Json
    # Prefixes of the config's fields, each with the field of the request that set it. The first match applies.
    sources: list[tuple[str, str]]
    setting_fields: dict[str, str] = field(default_factory=dict)  # The request's field for each varied path.
    problem_name: str = ""  # In a suite.

    def get_reference_key(self, problem_kind: str) -> str:
        """Return the key of the variants that share a reference point: those of `problem_kind` and this suite entry."""
        return f"{problem_kind} {self.problem_name}".rstrip()

    def apply_layer(self, name: str, layer: Json, source: str) -> VariantDraft:
        """Return the draft `name`, with the partial config `layer` from the request's field `source` laid over this."""
        inherited = [
            (f"{key}.", next(origin for prefix, origin in self.sources if f"{key}.".startswith(prefix)))
            for key in self.config
            if key not in layer
        ]
        return VariantDraft(name, merge_settings(self.config, layer), [*inherited, ("", f"{source}.*")])

    def apply_settings(
        self,
        name: str,
        choices: Sequence[SettingChoice],
        values: list[Any],
        source: str,
        value_fields: list[str],
    ) -> VariantDraft:
        """Return the draft `name`, with `values` for `choices`, which the request lists in its field `source`.

        `value_fields` has the path of each value within its choice, such as ".values.2".
        """
        config, sources = self.config, self.sources
        # Components and kinds are merged first, since they would overwrite their nested settings.
        for index in sorted(
            range(len(choices)), key=lambda index: len(choices[index].setting.removesuffix(".kind"))
        ):
            config = merge_settings(config, choices[index].build_override(values[index]))
            sources = [(f"{choices[index].setting}.", f"{source}.{index}{value_fields[index]}"), *sources]
        setting_fields = {choice.setting: f"{source}.{index}.setting" for index, choice in enumerate(choices)}
        return VariantDraft(name, config, sources, setting_fields)

    @contextmanager
    def map_error_fields(self) -> Iterator[None]:
        """Map the field path of a config error to the request field that caused it."""
        try:
            with prefix_field_path(""):
                yield
        except FieldValidationError as error:
            config_field = f"{error.field}."
            source = next(source for start, source in self.sources if config_field.startswith(start))
            field_path = f"{source[:-1]}{error.field}".rstrip(".") if source.endswith("*") else source
            for path, setting_field in self.setting_fields.items():
                if error.message.startswith("Unknown field") and f"{path}.".startswith(config_field):
                    field_path = setting_field
            is_named = (
                field_path.startswith(f"variants.{self.name}.") or field_path == f"variants.{self.name}"
            )
            raise error.with_field(
                field_path, "" if is_named else f" (in the variant '{self.name}')"
            ) from None
