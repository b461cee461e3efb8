"""Import of knapsack items from a benchmark file or a table with a heading."""

import re

from app.formats.cells import Cell, is_number
from app.formats.setting_rows import find_json_settings, parse_setting, take_setting_rows
from app.formats.table_body import check_row_widths, find_body
from app.formats.table_import import TABLE_OPTIONS, import_table
from app.formats.tables import MAX_COLUMNS, Row, Table
from app.formats.text import Choice, FileParseError, ImportResult
from app.problems.knapsack.benchmark_files import find_counted_items, read_collection

MAX_ITEMS, MAX_NAME_LENGTH = 10_000, 60

_ROLES = {"weight": "Weight", "value": "Value", "name": "Name", "copies": "Copies"}
IMPORT_OPTIONS = (*_ROLES, "instance", *TABLE_OPTIONS)
_HEADINGS = {
    "weight": r"w|wt|w_?[ij]|weights?|mass|gewicht|poids|pesos?|waga|вес|重量",
    "value": r"v|p|val|[vp]_?[ij]|values?|profits?|worth|benefit|utility|wert|nutzen|valeur|valore?s?|ценность|价值",
    "name": r"names?|items?|objects?|products?|description|gegenstand|objet|nom|nombre",
    "copies": r"copies|quantity|qty|pieces?|count|anzahl",
    "capacity": r"(knapsack |bag |weight )?(capacity|limit)|max(imum|\.)? ?weight|kapazität|capacité|capacidad",
    "either": r"costs?|prices?|size|volume|points|score",  # A weight beside a value, and a value beside a weight.
}


def read_items(data: bytes, options: dict[str, str]) -> ImportResult:
    """Return the items and the capacity in `data`. `options` override the result's choices."""
    json_capacities: list[Cell] = []

    def read_text(text: str) -> ImportResult | None:
        json_capacities.extend(find_json_settings(text, "capacity|max_?weight"))
        if not (instance := read_collection(text, options)):
            return None
        items, capacity, choice = instance
        note = f"Instance {choice.value} of {len(choice.options):,} in Pisinger's format."
        return _build_result(items, capacity, None, [note], (choice,) if len(choice.options) > 1 else ())

    return import_table(data, options, lambda table: _read_table(table, json_capacities), read_text)


def _read_table(table: Table, capacities: list[Cell]) -> ImportResult:
    has_heading = table.options.get("heading") or any(map(_has_amount_titles, table.list_active_rows()[:20]))
    if not has_heading and (capacity_row := find_counted_items(table)):
        capacities, detected = [capacity_row[0]], {"value": table.width - 2, "weight": table.width - 1}
    else:
        capacities = capacities + take_setting_rows(table, "capacity", _HEADINGS["capacity"])
        if not table.list_active_rows():
            raise FileParseError("The file has no items")
        find_body(table, _classify_heading)
        detected = _detect_columns(table)
        if (column := detected.pop("capacity", None)) is not None:
            capacities += table.sample_column(column)
    columns = table.choose_columns(_ROLES, detected, optional=("name", "copies"))
    check_row_widths(table)
    amount_columns = [columns[role] for role in ("weight", "value", "copies") if role in columns]
    table.skip_incomplete_rows(amount_columns, by_default=False)
    items: list[list[float]] = []
    names: list[str] = []
    for row, (weight, value, *copies) in zip(
        table.body, table.parse_columns(amount_columns).tolist(), strict=True
    ):
        copy_count = copies[0] if copies else 1.0
        if min(weight, value, copy_count) < 0 or not copy_count.is_integer():
            raise table.create_row_error(
                row, "A weight or value must not be negative, and copies must be whole"
            )
        _check_item_count(len(items) + int(copy_count))
        items += [[weight, value]] * int(copy_count)
        names += [row.get_text(columns.get("name", 0))[:MAX_NAME_LENGTH]] * int(copy_count)
    sources = ", ".join(f"{role} from {table.format_title(column)}" for role, column in columns.items())
    capacity = parse_setting(table, "capacity", capacities)
    return _build_result(items, capacity, names if "name" in columns else None, [f"Read {sources}."], ())


def _build_result(
    items: list[list[int]] | list[list[float]],
    capacity: float | None,
    names: list[str] | None,
    notes: list[str],
    choices: tuple[Choice, ...],
) -> ImportResult:
    _check_item_count(len(items))
    if not items:
        raise FileParseError("The file has no items")
    if capacity is None:
        summary = "The file gives no capacity, so it is a third of their weight: set it under Capacity."
    else:
        summary = f"The capacity is {capacity:,.15g}."
    problem = {"items": items, "capacity": capacity, "names": names}
    return ImportResult(problem, len(items), [*notes, f"{len(items):,} items. {summary}"], choices)


def _check_item_count(count: int) -> None:
    if count > MAX_ITEMS:
        raise FileParseError(f"A knapsack may have at most {MAX_ITEMS:,} items")


def _classify_heading(heading: str) -> str | None:
    """Return the role that `heading` names, ignoring a unit, as in "Item weight (kg)"."""
    text = re.sub(r"^item[ _]|\s*[(\[].*|[ _](in )?(k?g|lbs?|usd|eur)$", "", heading[:80].lower()).strip()
    return next(
        (
            role
            for role, pattern in _HEADINGS.items()
            if re.fullmatch(pattern, text.replace("_", " ")) or re.fullmatch(pattern, text)
        ),
        None,
    )


def _has_amount_titles(row: Row) -> bool:
    roles = {_classify_heading(row.get_text(column)) for column in range(min(row.width, MAX_COLUMNS))}
    return len(roles & {"weight", "value", "either"}) > 1


def _detect_columns(table: Table) -> dict[str, int]:
    roles = [
        _classify_heading(table.heading.get_text(column)) for column in range(min(table.width, MAX_COLUMNS))
    ]
    columns = {role: column for column, role in enumerate(roles) if role and roles.count(role) == 1}
    either_column, missing_roles = columns.pop("either", None), {"weight", "value"} - set(roles)
    if either_column is not None and len(missing_roles) == 1:
        columns[missing_roles.pop()] = either_column
    text_columns = [c for c in range(len(roles)) if not all(map(is_number, table.sample_column(c)))]
    if columns.get("name") not in text_columns and (unused := set(text_columns) - set(columns.values())):
        columns["name"] = min(unused)
    if not table.heading.cells and table.width == 2 and not all(map(table.options.get, ("weight", "value"))):
        table.choose_value("weight", "Weight", "", {"1": "column 1", "2": "column 2"})
        table.choose_value("value", "Value", "", {"1": "column 1", "2": "column 2"})
        raise FileParseError(
            f"There is no heading, and the first line is not the item count ({len(table.body) - 1:,}) and the "
            "capacity. Correct the count or, if every line is an item, choose the columns"
        )
    return columns
