"""Filling in the settings that a request omits, from its preset and from the problem's defaults."""

from functools import reduce
from typing import Any

from app.algorithms import ALGORITHMS
from app.core.errors import FieldValidationError
from app.core.problem import Preset, Problem

RATE_FIELDS = ("per_gene", "per_child")


def complete_algorithm_settings(raw_settings: Any, problem: Problem, preset: str | None) -> Any:
    """Return `raw_settings` merged over the settings of `preset` and the defaults for `problem`."""
    layers = (
        [get_preset(type(problem), preset).get_algorithm_settings(problem), raw_settings]
        if preset
        else [raw_settings]
    )
    if isinstance(raw_settings := reduce(merge_settings, layers), dict):
        raw_settings = {"kind": _get_default_kind(problem)} | raw_settings
        if algorithm_class := ALGORITHMS.find_class(raw_settings):
            if not algorithm_class.is_compatible(problem):
                compatible_kinds = ", ".join(list_compatible_algorithms(problem))
                raise FieldValidationError(
                    "kind",
                    f"'{raw_settings['kind']}' is incompatible with this problem; compatible kinds: {compatible_kinds}",
                )
            # The defaults are the base layer, since a preset may omit its operators' kinds.
            defaults = {"kind": raw_settings["kind"]} | algorithm_class.get_default_settings(problem)
            matching_layers = [
                layer for layer in layers if layer.get("kind", raw_settings["kind"]) == raw_settings["kind"]
            ]
            raw_settings = reduce(
                merge_settings,
                [algorithm_class.get_dependent_defaults(raw_settings), *matching_layers],
                defaults,
            )
    return raw_settings


def _get_default_kind(problem: Problem) -> str:
    return "interactive" if problem.subjective else "nsga2" if problem.objective_space else "genetic"


def list_compatible_algorithms(problem: Problem) -> list[str]:
    return [kind for kind, algorithm in ALGORITHMS.kinds.items() if algorithm.is_compatible(problem)]


def merge_settings(base: Any, changes: Any) -> Any:
    """Merge `changes` into `base` recursively. A component with a different `kind` replaces the old one."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    if "kind" in base and changes.get("kind", base["kind"]) != base["kind"]:
        return changes
    # `per_gene` and `per_child` are alternatives, so setting either removes both from `base`.
    if any(changes.get(rate) is not None for rate in RATE_FIELDS):
        base = {name: value for name, value in base.items() if name not in RATE_FIELDS}
    return base | {name: merge_settings(base.get(name), value) for name, value in changes.items()}


def get_preset(problem: type[Problem], name: Any) -> Preset:
    for preset in problem.presets:
        if name is None or preset.name == name:
            return preset
    raise FieldValidationError(
        "preset",
        f"Unknown preset {name!r:.50}; this problem has {', '.join(p.name for p in problem.presets)}",
    )
