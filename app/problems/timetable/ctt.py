"""Parser and formatter for the ITC-2007 `.ctt` format. The parser also reads its extension, `.ectt`."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from app.formats.text import FileParseError
from app.problems.timetable.instance import Course, Instance

MAX_CHARACTERS = 2_000_000
_MAX_LECTURES, _MAX_STUDENTS, _MAX_CURRICULUM_PAIRS = 10_000, 100_000, 20_000_000
_COUNT_BOUNDS = {  # The (minimum, maximum) of each header count.
    "Courses": (1, 2500),
    "Rooms": (1, 500),
    "Days": (1, 31),
    "Periods_per_day": (1, 48),
    "Curricula": (0, 10_000),
    "Constraints": (0, 200_000),
}
_SECTIONS = {  # Each section's header count and record format.
    "COURSES": ("Courses", "course, teacher, lectures, minimum days, students"),
    "ROOMS": ("Rooms", "room, seats"),
    "CURRICULA": ("Curricula", "curriculum, number of courses, those courses"),
    "UNAVAILABILITY_CONSTRAINTS": ("Constraints", "course, day, period"),
}
_EXTENDED_SECTIONS = _SECTIONS | {
    "COURSES": ("Courses", "course, teacher, lectures, minimum days, students, double lectures"),
    "ROOMS": ("Rooms", "room, seats, site"),
    "ROOM_CONSTRAINTS": ("RoomConstraints", "course, room"),
}
_DAILY_LECTURES = "Min_Max_Daily_Lectures"
_EXTENDED_HEADINGS = (_DAILY_LECTURES, "RoomConstraints", "ROOM_CONSTRAINTS")
_HEADER_NAMES = {name.upper(): name for name in ("Name", *_COUNT_BOUNDS, *_EXTENDED_HEADINGS)} | {
    "UNAVAILABILITYCONSTRAINTS": "Constraints"
}
_HEADING_PATTERN = re.compile(rf"^\W*({'|'.join((*_HEADER_NAMES, *_SECTIONS))}) *:", re.IGNORECASE)


class Token(NamedTuple):
    text: str
    line: int

    def parse_integer(self, field_name: str, low: int, high: int) -> int:
        if not re.fullmatch(r"[0-9]{1,9}(\.0*)?", self.text) or not low <= float(self.text) <= high:
            cause = f"{field_name} must be an integer from {low} to {high:,}, not '{self.text[:40]}'"
            raise FileParseError(cause, self.line)
        return int(float(self.text))

    def require_unique(self, entity_name: str, known_names: Container[str]) -> str:
        if self.text in known_names:
            raise FileParseError(f"The {entity_name} '{self.text[:40]}' is listed twice", self.line)
        return self.text

    def require_known_course(self, known_names: Container[str]) -> str:
        if self.text not in known_names:
            raise FileParseError(f"The course '{self.text[:40]}' is not listed under COURSES", self.line)
        return self.text


@dataclass
class Entry:
    """A header line or a section: its line number and the tokens after its colon."""

    line: int
    tokens: list[Token] = field(default_factory=list)


def parse_ctt(text: str) -> Instance:
    entries = _parse_entries(text)
    counts = {}
    for name, bounds in (_COUNT_BOUNDS | {"RoomConstraints": (0, 10**6)}).items():
        if name not in entries:
            continue
        if len(tokens := entries[name].tokens) != 1:
            line = tokens[1].line if tokens else entries[name].line
            raise FileParseError(f"'{name}:' takes one number, got {len(tokens)} values", line)
        counts[name] = tokens[0].parse_integer(name, *bounds)
    days, periods = counts["Days"], counts["Periods_per_day"]

    courses: dict[str, Course] = {}
    for course, teacher, lectures, min_days, students, *_ in _iterate_records(entries, "COURSES", counts):
        courses[course.require_unique("course", courses)] = Course(
            teacher.text,
            lectures.parse_integer("A course's lectures", 0, days * periods),
            min_days.parse_integer("A course's minimum days", 0, 1000),
            students.parse_integer("A course's students", 0, _MAX_STUDENTS),
        )
    rooms: dict[str, int] = {}
    for room, seats, *_ in _iterate_records(entries, "ROOMS", counts):
        rooms[room.require_unique("room", rooms)] = seats.parse_integer("A room's seats", 0, _MAX_STUDENTS)
    curricula: dict[str, list[str]] = {}
    for curriculum, _, *course_tokens in _iterate_records(entries, "CURRICULA", counts):
        members: dict[str, None] = {}
        for course in course_tokens:
            members[course.require_unique("course", members)] = None
        curricula[curriculum.require_unique("curriculum", curricula)] = [
            course.require_known_course(courses) for course in course_tokens
        ]
    unavailable = [
        (
            course.require_known_course(courses),
            day.parse_integer("The day", 0, days - 1),
            period.parse_integer("The period", 0, periods - 1),
        )
        for course, day, period in _iterate_records(entries, "UNAVAILABILITY_CONSTRAINTS", counts)
    ]
    title = " ".join(token.text for token in entries["Name"].tokens)
    unscored = _list_unscored_constraints(entries, counts) if _DAILY_LECTURES in entries else []
    instance = Instance(title, days, periods, courses, rooms, curricula, unavailable, unscored)
    _check_size(instance, entries)
    return instance


def _list_unscored_constraints(entries: dict[str, Entry], counts: dict[str, int]) -> list[str]:
    """Describe the data in the `entries` of an `.ectt` file that the ITC-2007 cost ignores."""
    if len(daily_limits := entries[_DAILY_LECTURES].tokens) != 2:
        raise FileParseError(f"'{_DAILY_LECTURES}:' takes two numbers", entries[_DAILY_LECTURES].line)
    low, high = (token.parse_integer(_DAILY_LECTURES, 0, 1000) for token in daily_limits)
    double_count = sum(
        record[-1].parse_integer("A course's double lectures", 0, 1)
        for record in _iterate_records(entries, "COURSES", counts)
    )
    sites = {record[-1].text for record in _iterate_records(entries, "ROOMS", counts)}
    unsuitable_count = len(list(_iterate_records(entries, "ROOM_CONSTRAINTS", counts)))
    return [
        f"the daily load of a curriculum ({low} to {high} lectures)",
        *[f"double lectures (asked for by {double_count:,} of the courses)"] * (double_count > 0),
        *[f"travel between {len(sites):,} sites"] * (len(sites) > 1),
        *[f"unsuitable rooms ({unsuitable_count:,} listed)"] * (unsuitable_count > 0),
    ]


def format_ctt(instance: Instance) -> str:
    sections: list[list[tuple[object, ...]]] = [
        [(name, *course) for name, course in instance.courses.items()],
        list(instance.rooms.items()),
        [(name, len(courses), *courses) for name, courses in instance.curricula.items()],
        list(instance.unavailable),
    ]
    sizes = [len(rows) for rows in sections]
    counts = zip(_COUNT_BOUNDS, (*sizes[:2], instance.days, instance.periods, *sizes[2:]), strict=True)
    lines = [f"Name: {instance.name}", *(f"{name}: {count}" for name, count in counts)]
    for heading, rows in zip(_SECTIONS, sections, strict=True):
        lines += ["", f"{heading}:", *(" ".join(map(str, row)) for row in rows)]
    return "\n".join([*lines, "", "END.", ""])


def _tokenize_text(text: str) -> Iterator[Token]:
    """Tokenize `text` from the 'Name:' line onwards. Earlier lines are skipped as titles."""
    # Detect a CSV separator on the 'Courses:' line only, since elsewhere it may be part of a name.
    count_line = re.search(r'courses ?:[ \t"\d]*([;,|])[ \t"\d;,|]*$', text, re.IGNORECASE | re.MULTILINE)
    separators = re.compile(rf'[\s"\ufeff{count_line[1] if count_line else ""}]+')
    lines = [_HEADING_PATTERN.sub(r"\1: ", line) for line in text.split("\n")]
    first = next((index for index, line in enumerate(lines) if line.lower().startswith("name:")), 0)
    for line_number, line in enumerate(lines[first:], first + 1):
        yield from (Token(token, line_number) for token in separators.split(line) if token)


def _parse_entries(text: str) -> dict[str, Entry]:
    """Group the tokens of `text` by heading, up to END."""
    entries, current = {"Name": Entry(1)}, Entry(1)
    tokens = list(_tokenize_text(text))
    for index, token in enumerate(tokens):
        key = token.text.upper()
        if key == "END." or (key == "END" and index == len(tokens) - 1):
            break
        name = _HEADER_NAMES.get(key[:-1], key[:-1])
        if name in entries and name.upper() in _SECTIONS:
            name = name.upper()  # 'Courses:' is a count the first time, and a section the second.
        if key.endswith(":") and name in (*_HEADER_NAMES.values(), *_SECTIONS):
            if name in entries and name != "Name":
                raise FileParseError(f"'{token.text}' appears a second time", token.line)
            current = entries[name] = Entry(token.line)
        else:
            current.tokens.append(token)
    if len(entries) == 1:
        raise FileParseError(
            "This is not a .ctt or .ectt instance, which begins with 'Name:', 'Courses:' and 'Rooms:'", 1
        )
    names = [*_COUNT_BOUNDS, *_SECTIONS]
    if entries.keys() & _EXTENDED_HEADINGS:
        names += _EXTENDED_HEADINGS
    for index, name in enumerate(names):
        if name not in entries:
            next_line = next(
                (entries[later].line for later in names[index:] if later in entries), tokens[-1].line
            )
            raise FileParseError(f"'{name}:' is missing before this point", next_line)
    return entries


def _iterate_records(
    entries: dict[str, Entry], heading: str, counts: dict[str, int]
) -> Iterator[list[Token]]:
    """Yield the records of the section `heading`, and check their number against `counts`.

    A record may span lines or share a line. One that does both has a missing or extra token.
    """
    sections = _EXTENDED_SECTIONS if _DAILY_LECTURES in entries else _SECTIONS
    (count_name, record_format), tokens = sections[heading], entries[heading].tokens
    start = record_count = 0
    while start < len(tokens):
        end = start + record_format.count(",") + 1
        if heading == "CURRICULA" and start + 1 < len(tokens):
            end = (
                start
                + 2
                + tokens[start + 1].parse_integer("A curriculum's number of courses", 0, counts["Courses"])
            )
        line = tokens[start].line
        shares_line = (start > 0 and tokens[start - 1].line == line) or (
            end < len(tokens) and tokens[end].line == tokens[end - 1].line
        )
        if end > len(tokens) or (shares_line and tokens[end - 1].line != line):
            raise FileParseError(
                f"A word is missing or extra; a line under {heading} has: {record_format}", line
            )
        yield tokens[start:end]
        start, record_count = end, record_count + 1
    if record_count != counts[count_name]:
        cause = f"The header says '{count_name}: {counts[count_name]}', but {record_count} are listed under {heading}"
        raise FileParseError(cause, entries[count_name].line)


def _check_size(instance: Instance, entries: dict[str, Entry]) -> None:
    lectures, capacity = instance.lecture_count, len(instance.rooms) * instance.days * instance.periods
    if not 1 <= lectures <= _MAX_LECTURES:
        cause = f"There are {lectures:,} lectures; from 1 to {_MAX_LECTURES:,} are supported"
        raise FileParseError(cause, entries["COURSES"].line)
    if lectures > capacity:
        cause = f"{lectures:,} lectures cannot fit: all the rooms together have {capacity:,} periods"
        raise FileParseError(cause, entries["ROOMS"].line)
    if sum(len(courses) ** 2 for courses in instance.curricula.values()) > 2 * _MAX_CURRICULUM_PAIRS:
        cause = f"The curricula link more than {_MAX_CURRICULUM_PAIRS:,} pairs of courses, which is the limit"
        raise FileParseError(cause, entries["CURRICULA"].line)
