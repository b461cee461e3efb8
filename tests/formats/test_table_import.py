import json

import pytest

from app.formats.table_body import find_body
from app.formats.table_import import import_table
from app.formats.text import FileParseError, ImportResult
from tests.support.workbooks import build_xlsx, build_zip

TITLED = "Survey\nname,x,y\nA,1,2\n# B,3,4\nC,5,6\nD,7,8\nTotal,13,16\n"
KML = (
    "<kml><Folder><Placemark><name>A</name><Point><coordinates> 2, 48 </coordinates></Point></Placemark>"
    "<Placemark><LineString><coordinates>1,2,0 3,4,0</coordinates></LineString></Placemark></Folder></kml>"
)


def read_last_columns(table):
    find_body(table, lambda title: title in ("x", "y"))
    columns = table.choose_columns({"x": "x", "y": "y"}, {"x": table.width - 2, "y": table.width - 1})
    table.skip_incomplete_rows(list(columns.values()), by_default=False)
    return ImportResult({"rows": table.parse_columns(list(columns.values())).tolist()}, len(table.body), [])


def read_file(content, **options):
    return import_table(content.encode() if isinstance(content, str) else content, options, read_last_columns)


def test_preview_has_roles_and_row_statuses():
    result = read_file(TITLED)
    assert result.preview.columns == ["", "x", "y"]
    assert [row.status for row in result.preview.rows] == [
        *("skipped", "heading", "data", "skipped", "data", "data", "skipped")
    ]
    assert result.notes[1:] == ["Skipped lines 1, 7 (title or footnote).", "Skipped line 4 (comment)."]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [1, 5, 7]),
        ({"skip": "3,6-9"}, [5]),
        ({"keep": "4,7"}, [1, 3, 5, 7, 13]),
        ({"heading": "3"}, [5, 7]),
        ({"x": "3"}, [2, 6, 8]),
    ],
)
def test_options_select_rows_and_columns(options, expected):
    assert [x for x, _ in read_file(TITLED, **options).problem["rows"]] == expected


@pytest.mark.parametrize("option", ["skip", "keep", "heading", "encoding", "separator", "x"])
def test_invalid_option_is_named(option):
    with pytest.raises(FileParseError, match=f"The option '{option}' must"):
        read_file(TITLED, **{option: "maybe"})


def test_error_preview_shows_the_invalid_row_of_a_long_table():
    with pytest.raises(FileParseError, match="Line 501") as caught:
        read_file("1,2\n" * 500 + "3,oops\n" + "1,2\n" * 500)
    rows = caught.value.preview.rows
    assert len(rows) < 10
    assert [(row.line, row.cells) for row in rows if row.status == "invalid"] == [(501, ["3", "oops"])]


def test_encoding_is_reported_and_can_be_overridden():
    data = "name,x,y\nŁódź,1,2\nKraków,3,4\nGdańsk,5,6".encode("cp1250")
    for options, encoding, name in [({}, "cp1250", "Łódź"), ({"encoding": "cp1252"}, "cp1252", "£ódŸ")]:
        result = read_file(data, **options)
        assert {choice.name: choice.value for choice in result.choices}["encoding"] == encoding
        assert result.preview.rows[1].cells[0] == name


@pytest.mark.parametrize("encode", [lambda rows: build_xlsx({"S": rows}), json.dumps])
def test_text_cell_does_not_change_numeric_cells(encode):
    assert read_file(encode([[1.125, 200], ["5,5", 4], [6, 8]])).problem["rows"] == [
        [1.125, 200],
        [5.5, 4],
        [6, 8],
    ]


def test_workbook_row_of_errors_is_reported():
    data = build_xlsx({"S": [["x", "y"], [1, 2], ["#N/A", "#N/A"], [3, 4], ["#N/A", "#N/A"]]})
    with pytest.raises(FileParseError, match="Row 3: Column 1 holds '#N/A'"):
        read_file(data)
    assert "Skipped rows 3, 5 (missing value)." in read_file(data, incomplete="skip").notes


def test_hidden_sheet_is_read_only_on_request():
    data = build_xlsx({"Old": [[9, 9]] * 3, "Cover": [["Report", 2024]], "New": [[1, 2]] * 3}, hidden=["Old"])
    assert read_file(data).problem["rows"][0] == [1, 2]
    assert read_file(data, sheet="Old").problem["rows"][0] == [9, 9]


def test_kml_lists_can_be_chosen_also_in_an_archive():
    assert read_file(build_zip({"doc.kml": KML})).problem["rows"] == [[48, 2]]
    assert read_file(KML, list="Paths").problem["rows"] == [[2, 1], [4, 3]]


def test_geojson_shapes_are_skipped_and_reported():
    geometries = [{"type": "Point", "coordinates": [2, 48]}, {"type": "LineString", "coordinates": [[1, 2]]}]
    result = read_file(json.dumps({"features": [{"geometry": geometry} for geometry in geometries]}))
    assert (result.problem["rows"], result.notes[-1]) == ([[2, 48]], "Skipped item 2 (not a point).")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE gpx [<!ENTITY a "b">]><gpx>&a;</gpx>', "entity declarations"),
        ("<gpx>\n<wpt></gpx>", "Line 2: This is not valid XML"),
        ('<?xml version="1.0"?><svg/>', "neither GPX nor KML"),
    ],
)
def test_unsupported_xml_is_refused(text, message):
    with pytest.raises(FileParseError, match=message):
        read_file(text)
