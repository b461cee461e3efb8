"""Configurable components. A setting is declared once, for validation, OpenAPI and the browser's form."""

import importlib
import operator
import pkgutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Annotated, Any, ClassVar, Protocol

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    GetCoreSchemaHandler,
    GetJsonSchemaHandler,
    GetPydanticSchema,
    ValidationError,
    ValidatorFunctionWrapHandler,
    model_validator,
)
from pydantic_core import CoreSchema, core_schema

from app.core.errors import FieldValidationError, format_validation_error

# A number or, in a tree, a primitive's name. The custom error replaces the union's two messages.
_GENE_SCHEMA = core_schema.union_schema(
    [core_schema.float_schema(allow_inf_nan=False), core_schema.str_schema()],
    mode="left_to_right",
    custom_error_type="gene",
    custom_error_message="A gene is a finite number or, in a tree, a name",
)
Gene = Annotated[Any, GetPydanticSchema(lambda _source, _handler: _GENE_SCHEMA)]
# Validation stops at the first invalid gene: listing a million errors would block the server for minutes.
GenomeRows = Annotated[list[Annotated[list[Gene], Field(fail_fast=True)]], Field(fail_fast=True)]

_FORM_HINTS = ("unit", "basic", "live", "widget", "when", "labels", "goal", "ignored_by", "follows_data")


def define_setting(default: Any, title: str, description: str, **field_options: Any) -> Any:
    """Return a Pydantic field. `field_options` holds its bounds (`ge`, `le`, ...) and hints for the form.

    `unit` names the unit; `basic` shows it outside the advanced section; `live=False` forbids edits during a
    run; `widget` is "none" or "textarea"; `when={sibling: [values]}` makes it conditional; `labels` titles its
    choices; `goal` ("min" or "max") restricts it to problems with that direction; `ignored_by` lists the
    algorithm kinds under which it is hidden; `follows_data` marks a choice whose default depends on the data.
    """
    hints = {name: field_options.pop(name) for name in _FORM_HINTS if name in field_options}
    return Field(default, title=title, description=description, json_schema_extra=hints, **field_options)


def _add_schema_metadata(schema: dict[str, Any], model: type[ConfigModel]) -> None:
    schema["title"] = model.title or model.__name__
    schema["description"] = model.help_text


def _assign_attributes(model: BaseModel, attributes: dict[str, Any]) -> None:
    for name, value in attributes.items():
        object.__setattr__(model, name, value)


class ConfigModel(BaseModel):
    # Pydantic initialises a model by replacing its `__dict__`, after which CPython cannot specialise attribute and
    # method lookups on it. Assigning the items instead makes the dozens of lookups in a generation much faster.
    __dict__ = property(vars(BaseModel)["__dict__"].__get__, _assign_attributes)

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, json_schema_extra=_add_schema_metadata
    )

    title: ClassVar[str] = ""
    help_text: ClassVar[str] = ""  # Shown to users in the form and in OpenAPI.

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_fields(cls, data: Any) -> Any:
        for name in data if isinstance(data, dict) else ():
            if name not in cls.model_fields:
                raise FieldValidationError(
                    str(name), f"Unknown field; the valid fields are {', '.join(cls.model_fields)}"
                )
        return data


class Component(ConfigModel):
    """A problem, algorithm or operator, identified in its `ComponentRegistry` by `kind`."""

    is_plugin: ClassVar[bool] = False  # Whether a `PluginProvider` supplied its class.

    kind: str


def iter_plugins(model: ConfigModel) -> Iterator[Component]:
    """Yield `model` if it is a plugin, and every plugin among its settings at any depth."""
    if isinstance(model, Component) and model.is_plugin:
        yield model
    for name in type(model).model_fields:
        if isinstance(value := getattr(model, name), ConfigModel):
            yield from iter_plugins(value)


class PluginProvider[Member: Component](Protocol):
    """A source of kinds that are registered at run time, after the schemas are built."""

    @property
    def plugins(self) -> dict[str, type[Member]]: ...

    def find_class(self, raw_settings: dict[str, Any]) -> type[Member] | None:
        """Return the plugin class for `raw_settings`, or None. May raise `FieldValidationError`."""


@dataclass(eq=False)
class ComponentRegistry[Member: Component]:
    """The classes of one component type, by kind. As an annotation, it makes a field accept any of them."""

    built_in: dict[str, type[Member]]
    plugin_provider: PluginProvider[Member] | None = None

    @staticmethod
    def discover_components(base: Any, package: str, menu_order: str = "") -> ComponentRegistry[Any]:
        """Find each subclass of `base` with a `kind` in `package`, so that a new one needs no listing.

        `menu_order` holds space-separated kinds, the most common first. Unlisted kinds follow in module order.
        """
        for module in pkgutil.iter_modules(importlib.import_module(package).__path__, f"{package}."):
            importlib.import_module(module.name)
        classes_by_kind = {
            component_class.model_fields["kind"].default: component_class
            for component_class in _iter_subclasses(base)
        }
        return ComponentRegistry(
            {
                kind: classes_by_kind[kind]
                for kind in (*menu_order.split(), *classes_by_kind)
                if isinstance(kind, str)
            }
        )

    @property
    def kinds(self) -> dict[str, type[Member]]:
        return self.built_in | self.plugin_provider.plugins if self.plugin_provider else self.built_in

    def find_class(self, raw_settings: Any) -> type[Member] | None:
        """Return the class for the `kind` in `raw_settings`, or None."""
        if not isinstance(raw_settings, dict) or not isinstance(kind := raw_settings.get("kind"), str):
            return None
        if self.plugin_provider and (kind not in self.built_in or "version" in raw_settings):
            return self.plugin_provider.find_class(raw_settings) or self.built_in.get(kind)
        return self.built_in.get(kind)

    def __get_pydantic_core_schema__(self, _source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        union = reduce(operator.or_, self.built_in.values())
        union_schema = handler.generate_schema(Annotated[union, Field(discriminator="kind")])
        # Each component is serialised by its own class, since the union lacks the plugin classes.
        return core_schema.no_info_wrap_validator_function(
            self._validate_component, union_schema, serialization=core_schema.simple_ser_schema("any")
        )

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> Any:
        json_schema = handler(schema)
        if self.plugin_provider and self.plugin_provider.plugins:
            json_schema["oneOf"] += [
                component_class.model_json_schema()
                for component_class in self.plugin_provider.plugins.values()
            ]
            del json_schema["discriminator"]  # Its mapping can refer only to shared definitions.
        return json_schema

    def _validate_component(self, raw_settings: Any, validate_union: ValidatorFunctionWrapHandler) -> Any:
        if isinstance(raw_settings, Component) and raw_settings.is_plugin:
            return raw_settings
        component_class = self.find_class(raw_settings)
        try:
            return (
                component_class.model_validate(raw_settings)
                if component_class
                else validate_union(raw_settings)
            )
        except ValidationError as error:
            first_error = error.errors()[0]
        if not component_class and first_error["type"] == "union_tag_invalid":
            raise FieldValidationError(
                "kind", f"Unknown kind; choose one of {', '.join(map(repr, self.kinds))}"
            )
        # The union inserts the kind into the error's path, where a user expects a field name.
        raise FieldValidationError(*format_validation_error(first_error, skip=0 if component_class else 1))


def _iter_subclasses(base: type[Component]) -> Iterator[type[Component]]:
    for subclass in base.__subclasses__():
        yield subclass
        yield from _iter_subclasses(subclass)
