"""The options of an import that override a setting, in a file of any format."""

import math

from app.core.problem import Json
from app.formats.text import Choice, FileParseError
from app.problems.vrp.files.headings import SETTING_LABELS
from app.problems.vrp.limits import ROUNDING_LABELS


def parse_setting_options(options: dict[str, str]) -> Json:
    """Return the settings that `options` gives: `rounding`, and those of `SETTING_LABELS`."""
    settings: Json = {
        name: convert_setting(name, _parse_positive_number(name, options[name]))
        for name in SETTING_LABELS
        if options.get(name)
    }
    if options.get("rounding"):
        settings["rounding"] = Choice("rounding", "Rounding", "", ROUNDING_LABELS).resolve_value(options)
    return settings


def convert_setting(name: str, value: float) -> float:
    """Return `value` in the type of the setting `name`. A fractional vehicle count is left for validation."""
    return int(value) if name == "vehicles" and value.is_integer() else value


def _parse_positive_number(name: str, text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not 0 < value < math.inf:
        raise FileParseError(f"The option '{name}' must be a positive number, got {text[:40]!r}")
    return value
