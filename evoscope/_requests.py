"""Conversion of Python arguments to the JSON of a REST request."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any, NoReturn

from evoscope.errors import ConfigError

type Json = dict[str, Any]
# Settings with a `kind`, or a declared function or class.
type ComponentArgument = Mapping[str, Any] | Callable[..., Any]
type SweepArgument = Mapping[str, Any] | Sequence[Mapping[str, Any]]
type DeclarationResolver = Callable[[Any], Json]

_DESIGN_FIELDS = ("variants", "sweep", "search", "suite", "repeats", "seed", "measure", "name", "study")


def build_run_request(resolve_declaration: DeclarationResolver, **config: Any) -> Json:
    """Return `config` as a run's JSON, with `resolve_declaration` applied to each declared function or class."""
    # Resolving a declaration twice would give it two versions, and so make equal variants differ.
    request: Json = _convert_to_json(_omit_none(config), cache(resolve_declaration), "")
    return request


def build_experiment_request(resolve_declaration: DeclarationResolver, **arguments: Any) -> Json:
    """Return an experiment's JSON. Those of `arguments` that are not fields of a design are added to its `base`."""
    design = {name: arguments.pop(name, None) for name in _DESIGN_FIELDS}
    if isinstance(sweep := design["sweep"], Mapping):
        design["sweep"] = [{"setting": setting, "values": values} for setting, values in sweep.items()]
    if isinstance(search := design["search"], Mapping) and isinstance(search.get("settings"), Mapping):
        settings = [_describe_searched_setting(*item) for item in search["settings"].items()]
        design["search"] = {**search, "settings": settings}
    if isinstance(suite := design["suite"], Mapping):
        # An entry is a run config, or only its problem.
        design["suite"] = {
            name: {"problem": entry}
            if callable(entry) or (isinstance(entry, Mapping) and "kind" in entry)
            else entry
            for name, entry in suite.items()
        }
    base = {**(arguments.pop("base", None) or {}), **_omit_none(arguments)}
    return build_run_request(resolve_declaration, base=base, **design)


def _describe_searched_setting(setting: str, domain: Any) -> Json:
    """Return the JSON of `setting`, whose `domain` is a dict with a range, or a list of values."""
    return {"setting": setting, **(domain if isinstance(domain, Mapping) else {"values": domain})}


def reject_declaration(declared: Any) -> NoReturn:
    name = getattr(declared, "__name__", "name")
    raise ValueError(
        f"Code is never sent to a server. Use evoscope.solve, or have the server load {name} with --problems and "
        f'pass {{"kind": "{name}"}}'
    )


def _omit_none(settings: Json) -> Json:
    return {name: value for name, value in settings.items() if value is not None}


def _convert_to_json(value: Any, resolve_declaration: DeclarationResolver, path: str) -> Any:
    if hasattr(value, "tolist") and not callable(value):  # NumPy's arrays and scalars, and pandas' series.
        value = value.tolist()
    if value is None or isinstance(value, str | int | float):
        return value
    if callable(value):
        try:
            return resolve_declaration(value)
        except (TypeError, ValueError) as error:
            raise ConfigError(path, str(error)) from None
    if isinstance(value, Mapping):
        settings = {
            str(name): _convert_to_json(item, resolve_declaration, f"{path}.{name}".lstrip("."))
            for name, item in value.items()
        }
        # {"kind": my_crossover, "rate": 0.9} gives settings to a declaration.
        return settings.pop("kind") | settings if callable(value.get("kind")) else settings
    if isinstance(value, list | tuple | range):
        return [
            item
            if type(item) in (int, float)
            else _convert_to_json(item, resolve_declaration, f"{path}.{index}")
            for index, item in enumerate(value)
        ]
    raise ConfigError(
        path, f"Expected a number, string, list, dict, array or declaration, got {type(value).__name__}"
    )
