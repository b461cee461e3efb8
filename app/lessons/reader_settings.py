"""Restricts an embed's requests to the step's own runs and the settings that its controls name."""

from functools import reduce
from typing import Any

from app.config import Change, RunConfig, merge_settings
from app.config.layers import RATE_FIELDS
from app.core.problem import Json
from app.lessons.scene import Scene, get_by_path

_SECTIONS = ("problem", "algorithm", "stop")


def restrict_config(scene: Scene, requested: RunConfig) -> RunConfig:
    """Return the run of `scene` that `requested` refers to, with its seed, pace and controlled settings."""
    settings = requested.to_json()
    variants = [config.to_json() for config in scene.configs]
    controlled_keys = {tuple(control.split(".")[:2]) for control in scene.controls}
    # The request does not name its variant. Controls act on the last one, which therefore wins a tie.
    index = min(
        reversed(range(len(variants))),
        key=lambda index: len(_find_differences(variants[index], settings) - controlled_keys),
    )
    raw_config, variant = [*scene.raw_configs.values()][index], variants[index]
    changes = _select_changes(scene, settings, variant)
    if "stop" in changes:  # A config's stop criteria replace the defaults as a whole.
        changes["stop"] = variant["stop"] | changes["stop"]
    config = merge_settings(raw_config, changes)
    if "picture" in scene.controls and settings["problem"]["kind"] == variant["problem"]["kind"]:
        config["problem"] = settings["problem"]
    return RunConfig.model_validate(config | {name: settings[name] for name in ("seed", "pace", "paused")})


def restrict_change(scene: Scene, requested: Change, current_stop: Json) -> Change:
    """Return the pace and the controlled settings of `requested`, for a run whose stop criteria are `current_stop`."""
    changes = _select_changes(scene, requested.model_dump(), {"stop": current_stop})
    if "stop" in changes:
        changes["stop"] = current_stop | changes["stop"]
    return Change.model_validate(changes | requested.model_dump(include={"pace"}, exclude_unset=True))


def _select_changes(scene: Scene, settings: Json, current: Json) -> Json:
    """Return the part of `settings` that the controls of `scene` name, and that differs from `current`."""
    changes: Json = {}
    for *parents, name in (control.split(".") for control in scene.controls if control != "picture"):
        if not isinstance(values := get_by_path(settings, parents), dict):
            continue
        for key in RATE_FIELDS if name in RATE_FIELDS else [name]:  # A rate's control can switch its unit.
            if key in values and (
                values[key] is None or values[key] != get_by_path(current, [*parents, key])
            ):
                change: Any = reduce(lambda value, parent: {parent: value}, parents[::-1], {key: values[key]})
                changes = merge_settings(changes, change)
    return changes


def _find_differences(first: Json, second: Json) -> set[tuple[str, ...]]:
    return {
        (section, key)
        for section in _SECTIONS
        for key, value in first[section].items()
        if second[section].get(key) != value
    } | ({("preset",)} if first["preset"] != second["preset"] else set())
