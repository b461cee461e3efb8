"""Symbols whose role varies between block mazes, such as O, and the import options that assign roles."""

from collections import Counter

from app.formats.text import Choice
from app.problems.maze.parsers.symbols import (
    CELL_CHARACTERS,
    FLOOR_CHARACTERS,
    GOAL_CHARACTERS,
    START_CHARACTERS,
    WALL_CHARACTERS,
)

_CHARACTER_BY_ROLE = {"wall": "#", "floor": ".", "start": "S", "goal": "G"}
_OPTION_PREFIX = "symbol_"
_MAX_CHOICES = 6


def infer_translation(rows: list[str]) -> dict[int, str]:
    """Return the standard character for each symbol of `rows` whose role follows from the other symbols."""
    counts = Counter("".join(row.strip() for row in rows))
    circles = [character for character in "Oo" if counts[character]]
    if len(circles) != 1:
        return {}
    circle = circles[0]
    has_floor, has_walls = (
        any(counts[character] for character in alphabet) for alphabet in (FLOOR_CHARACTERS, WALL_CHARACTERS)
    )
    if has_floor != has_walls:
        return {ord(circle): "#" if has_floor else "."}
    has_endpoints = any(counts[character] for character in START_CHARACTERS + GOAL_CHARACTERS)
    if not has_endpoints and counts[circle] == counts["X"] == 1 and counts["#"]:
        return {ord(circle): "S", ord("X"): "G"}
    return {}


def list_unknown_symbol_choices(rows: list[str]) -> tuple[Choice, ...]:
    """Return an unanswered choice for each symbol of `rows` that has no role, unless there are many."""
    symbols = sorted(set("".join(rows)) - set(CELL_CHARACTERS))
    is_answerable = len(symbols) <= _MAX_CHOICES and "".join(symbols).isprintable()
    return tuple(create_symbol_choice(symbol, "") for symbol in symbols) if is_answerable else ()


def create_symbol_choice(symbol: str, role: str) -> Choice:
    labels = {name: name.capitalize() for name in _CHARACTER_BY_ROLE}
    return Choice(f"{_OPTION_PREFIX}{symbol}", f"“{symbol}” is", role, labels)


def read_symbol_roles(options: dict[str, str]) -> dict[str, str]:
    """Return the validated role of each symbol that `options` assigns one."""
    symbols = [name[-1] for name, role in options.items() if name[:-1] == _OPTION_PREFIX and role]
    return {symbol: create_symbol_choice(symbol, "").resolve_value(options) for symbol in symbols}


def apply_symbol_roles(text: str, roles: dict[str, str]) -> str:
    return text.translate({ord(symbol): _CHARACTER_BY_ROLE[role] for symbol, role in roles.items()})
