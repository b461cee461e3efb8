"""Reading of a class list: plain lines, or a table as spreadsheets and learning platforms export it."""

import re
from collections import Counter
from collections.abc import Sequence

from app.formats.table_body import find_chosen_start, set_body
from app.formats.table_import import import_table
from app.formats.tables import MAX_COLUMNS, Row, Table
from app.formats.text import FileParseError, ImportResult

MAX_NAMES, MAX_NAME_LENGTH = 2000, 100

_MAX_TITLE_ROWS = 15
_SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ",", "bar": "|"}
_HEADINGS = {
    "full": r"(full|display|student|participant)s? ?names?|students?|participants?|learners?|teilnehmer|étudiants?"
    r"|nombre completo|姓名|фио",
    "first": r"(student )?(first|given|fore) ?names?|first|vorname|prénom|voornaam|imię|имя",
    "last": r"(student )?(last|family|sur) ?names?|last|nachname|nom de famille|apellidos?(\(s\))?|achternaam"
    r"|cognome|sobrenome|nazwisko|фамилия",
    "name": r"names?|nom|nombre|nome|naam",  # A whole name, or the part that the other column lacks.
    "login": r"e-?mail([ -]address|-adresse)?|user ?names?|login",
    "id": r"(student |user )?(id|number|no\.?)( number)?|matrikelnummer",
    "other": r"groups?|class|section|course|grade|mark|score|role|year",
}
# Gradebooks put these among the students.
_NON_STUDENT_PATTERN = re.compile(
    r"points( possible)?|date|(class|overall) average|student, test|test student|total:?( \d+)?",
    re.IGNORECASE,
)


def read_class_list(data: bytes, options: dict[str, str]) -> ImportResult:
    """Return the names in `data` as `problem["names"]`. `options` override the result's choices."""
    options = dict(options)

    def read_lines(text: str) -> ImportResult | None:
        """Read one name per line, unless a heading shows that `text` has columns."""
        lines = [line for line in text.split("\n") if line.strip(' \t,;"')]
        for name, separator in _SEPARATORS.items():
            rows = [
                [cell.strip(' "') for cell in line.split(separator)] for line in lines[: 2 * _MAX_TITLE_ROWS]
            ]
            if (index := _find_heading(rows)) is not None and len(rows[index]) > 1:
                options.setdefault("separator", name)
                return None
        names = [re.sub(r'^"([^"]*)"$', r"\1", line.strip(" \t,;")) for line in lines]
        index = _find_heading([[name] for name in names[:_MAX_TITLE_ROWS]])
        if index is None:
            return _build_result(names, [])
        return _build_result(
            names[index + 1 :], [f"Left out as a heading: {' / '.join(names[: index + 1])[:200]}."]
        )

    return import_table(data, options, _read_table, read_lines)


def _read_table(table: Table) -> ImportResult:
    rows = table.list_active_rows()
    if (start := find_chosen_start(table, rows)) is None:
        index = _find_heading([_list_texts(row) for row in rows[: 2 * _MAX_TITLE_ROWS]])
        start = 0 if index is None else index + 1
    heading = rows[start - 1] if start else Row(0, [])
    set_body(table, heading, rows[start:], max(row.width for row in rows))
    if not start and not table.options.get("name"):
        return _build_result([" ".join(_list_texts(row)) for row in table.body], [])
    titles = {"name": "Name", "surname": "Surname"}
    columns = table.choose_columns(titles, _detect_columns(_list_texts(heading)), optional=("surname",))
    names = []
    for row in table.body:
        if row.width > heading.width > 0:
            raise table.create_row_error(row, "It has more cells than the heading; quote a name with a comma")
        name = " ".join(row.get_text(column) for column in columns.values()).strip()
        if not name or _NON_STUDENT_PATTERN.fullmatch(name) or row.cells == heading.cells:
            row.skip_reason = "not a student"
        else:
            names.append(name)
    return _build_result(names, [f"Names from {' and '.join(map(table.format_title, columns.values()))}."])


def _list_texts(row: Row) -> list[str]:
    return [row.get_text(column) for column in range(min(row.width, MAX_COLUMNS))]


def _classify_heading(text: str) -> str | None:
    text = text[:60].replace("_", " ").strip(" :*")
    return next(
        (role for role, pattern in _HEADINGS.items() if re.fullmatch(pattern, text, re.IGNORECASE)), None
    )


def _count_titles(row: list[str]) -> int:
    """Return the number of known titles in `row`. One that may be part of a name needs a second beside it."""
    titles = [text for text in row[:MAX_COLUMNS] if _classify_heading(text)]
    is_weak = len(titles) == 1 < len(row) and titles[0].lower() in ("student", "first", "last")
    return 0 if is_weak else len(titles)


def _find_heading(rows: Sequence[list[str]]) -> int | None:
    """Return the index of the row with the most known titles, or of one above a column of e-mail addresses."""
    counts = [_count_titles(row) for row in rows[:_MAX_TITLE_ROWS]]
    if any(counts[: len(rows) - 1]) or max(counts, default=0) > 1:  # A last row with one title is a name.
        return counts.index(max(counts))
    has_addresses = ["@" in "".join(row) for row in rows]
    is_table = len(rows) > 2 and len(rows[0]) == len(rows[1]) > 1
    return 0 if is_table and not has_addresses[0] and all(has_addresses[1:]) else None


def _detect_columns(titles: list[str]) -> dict[str, int]:
    columns = {_classify_heading(title): column for column, title in reversed(list(enumerate(titles)))}
    layouts = [("first", "last"), ("full",), ("name", "last"), ("first", "name")]
    for roles in (*layouts, *((role,) for role in ("name", "last", "first", "login", "id"))):
        if columns.keys() >= set(roles):
            return dict(zip(("name", "surname"), (columns[role] for role in roles), strict=False))
    return {}


def _build_result(raw_names: list[str], notes: list[str]) -> ImportResult:
    if len(raw_names) > MAX_NAMES:
        raise FileParseError(f"A class list may have at most {MAX_NAMES:,} names, got {len(raw_names):,}")
    names = [" ".join(name.split()) for name in raw_names if name.strip()]
    if long_name := next((name for name in names if len(name) > MAX_NAME_LENGTH), None):
        raise FileParseError(f"A name may have at most {MAX_NAME_LENGTH} characters: “{long_name[:40]}…”")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        notes = [*notes, f"Listed more than once, with a token each time: {'; '.join(repeated[:5])}."]
    return ImportResult({"names": names}, len(names), notes)
