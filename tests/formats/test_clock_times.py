import math

import pytest

from app.formats.clock_times import format_clock_time, parse_clock_time, split_time_range


@pytest.mark.parametrize(
    ("text", "minutes"),
    {
        "9:30": 570, "09:30:30": 570.5, "9h30": 570, "9h": 540, "9.30 Uhr": 570, "2 pm": 840, "2:15\u202fPM": 855,
        "12:00 a.m.": 0, "12pm": 720, "26:00": 1560,
    }.items(),
)  # fmt: skip
def test_clock_time_is_parsed(text, minutes):
    assert parse_clock_time(text) == minutes


@pytest.mark.parametrize("cell", ["9", "9.30", "9:75", "9:3", "13 pm", "9:", "noon", "", 9.5])
def test_other_cells_are_not_clock_times(cell):
    assert math.isnan(parse_clock_time(cell))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("9:00–11:30", [540, 690]),
        ("1 to 3 pm", [780, 900]),
        ("11-1pm", [660, 780]),
        ("9am - 5pm", [540, 1020]),
    ],
)
def test_range_is_split(text, expected):
    assert list(map(parse_clock_time, split_time_range(text))) == expected


def test_formatting_rounds_to_the_minute():
    assert list(map(format_clock_time, [0, 599.6, 1505])) == ["00:00", "10:00", "25:05"]
