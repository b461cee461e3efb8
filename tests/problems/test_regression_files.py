import pytest

from app.formats.text import FileParseError
from app.problems.regression import Regression
from tests.support.paths import SHARED_DATA, requires_shared_data


def read_points(text, **options):
    return Regression.read_file(text.encode(), "", options)


@requires_shared_data
@pytest.mark.parametrize(
    ("filename", "x", "y", "note"),
    [
        ("regression-y-first.dat", [1, 2, 3, 4], [10.5, 20.5, 30.5, 40.5], "x from “x”"),
        ("regression-missing-cells.csv", [1, 2, 4, 5], [10, 20, 40, 50], "Skipped line 4 (missing value)"),
        ("regression-comment.txt", [1, 2, 3, 5, 6], [2, 4, 6, 10, 12], "Skipped line 5 (comment)"),
        ("regression-dates.csv", [0, 31, 60, 91], [5, 7, 8, 12], "days since 2020-01-01"),
    ],
)
def test_files_give_their_points(filename, x, y, note):
    result = read_points((SHARED_DATA / "inputs" / filename).read_text())
    assert result.problem == {"x": x, "y": y}
    assert note in " ".join(result.notes)


@pytest.mark.parametrize(
    ("heading", "options", "input_columns", "y_column"),
    [
        ("a,b,c,d", {}, {"a": 0, "b": 1, "c": 2}, 3),
        ("a,Y,c,d", {}, {"a": 0, "c": 2, "d": 3}, 1),
        ("x,y,Target,d", {}, {"x": 0, "y": 1, "d": 3}, 2),
        ("id,b,c,d", {}, {"b": 1, "c": 2}, 3),
        ("a,a,,d", {}, {"a": 0, "a_2": 1, "x3": 2}, 3),
        ("a,b,c,d", {"y": "1"}, {"b": 1, "c": 2, "d": 3}, 0),
        ("a,b,c,d", {"x": "4, 2", "y": "3"}, {"b": 1, "d": 3}, 2),
    ],
)
def test_target_and_inputs_are_chosen(heading, options, input_columns, y_column):
    columns = [[3, 4, 2], [9, 8, 9], [1, 5, 7], [6, 0, 5]]
    problem = read_points(f"{heading}\n3,9,1,6\n4,8,5,0\n2,9,7,5", **options).problem
    inputs = {name: columns[column] for name, column in input_columns.items()}
    assert problem == {"inputs": inputs, "y": columns[y_column]}


@pytest.mark.parametrize(
    ("heading", "options", "expected_message"),
    [
        ("y,b,y", {}, "which of 3 columns to use for y"),
        ("a,b,c", {"x": "1,3", "y": "3"}, "different columns for x and y"),
        ("a,b,c", {"x": "1,9"}, "must list columns from 1 to 3"),
    ],
)
def test_unclear_columns_are_rejected(heading, options, expected_message):
    with pytest.raises(FileParseError, match=expected_message):
        read_points(f"{heading}\n3,9,1\n4,8,5\n2,9,7", **options)


def test_text_column_is_reported_as_unused():
    result = read_points("day,town,rain,sales\n2020-01-01,Alba,3,10\n2020-01-03,Brig,0,12")
    assert result.problem == {"inputs": {"day": [0, 2], "rain": [3, 0]}, "y": [10, 12]}
    assert "Not used: “town”." in result.notes


@pytest.mark.parametrize(
    "dates",
    [
        ("13/01/2020", "01/02/2020"),
        ("1/13/20", "2/1/20"),
        ("13.01.2020", "1.2.2020"),
        ("13-Jan-20", "1 February 2020"),
        ("1970-01-01", "1970-01-20T00:00:00.000Z"),
        ("Jan 13, 2020", "Feb 2020"),
        ("2020-01-13 12:00", "2020-02-01T13:00:00+01:00"),
    ],
)
def test_date_spellings_give_the_same_days(dates):
    assert read_points("day;price\n{};5\n{};7".format(*dates)).problem == {"x": [0, 19], "y": [5, 7]}


def test_ambiguous_dates_need_a_choice():
    text = "day,price\n01/01/2020,5\n01/02/2020,7"
    with pytest.raises(FileParseError, match="Line 3: '01/02/2020' may have the day or the month first"):
        read_points(text)
    assert [read_points(text, dates=order).problem["x"][1] for order in ("dmy", "mdy")] == [31, 1]


def test_spaces_in_a_date_are_not_the_separator():
    assert read_points("1 Jan 2020,5\n1 Feb 2020,7").problem == {"x": [0, 31], "y": [5, 7]}
