"""Tables as spreadsheets, statistics packages, GIS tools and routing services export them."""

import json

import pytest

from app.formats.text import FileParseError
from tests.problems.test_regression_files import read_points
from tests.problems.test_tsp_files import read_tsp_file

NAMES = ["Alba", "Brig", "Cork", "Dover"]
MATRIX = [[0, 3, 4, 5], [6, 0, 7, 8], [9, 12, 0, 13], [14, 15, 16, 0]]
POINTS = [[-23.5505, -46.6333], [-22.9068, -43.1729], [-15.7939, -47.8828], [-12.9777, -38.5016]]
PAIRS = [(a, b, MATRIX[a][b]) for a in range(4) for b in range(4)]
WAYPOINTS = [{"name": name, "location": point} for name, point in zip(NAMES, POINTS, strict=True)]
MEASUREMENTS = [(1, 4), (2, 9), (3, 5), (4, 7), (5, 8)]


def format_rows(template, rows):
    return "".join(template.format(*row) + "\n" for row in rows)


def format_matrix(template):
    return format_rows(template, [(NAMES[i], *row, sum(row), i + 1) for i, row in enumerate(MATRIX)])


def format_cities(template):
    return format_rows(template, [(n, a, b, -a, -b) for n, (a, b) in zip(NAMES, POINTS, strict=True)])


def build_geojson(geometry_type, positions, **members):
    features = [
        {"properties": {"name": name}, "geometry": {"type": geometry_type, "coordinates": position}}
        for name, position in zip(NAMES, positions, strict=True)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features} | members)


MATRIX_FILES = {
    "totals with a unit": ",Alba,Brig,Cork,Dover,Total km\n"
    + format_matrix("{},{},{},{},{},{}")
    + "Total km,29,30,27,26,112",
    "units below shuffled titles": ",Brig,Alba,Dover,Cork\n,km,km,km,km\n"
    + format_matrix("{0},{2},{1},{4},{3}"),
    "margins": ",Alba,Brig,Cork,Dover,All\n" + format_matrix("{},{},{},{},{},{}") + "All,29,30,27,26,112",
    "pandas stack with index names": "a,b,0\n" + format_rows("c{},c{},{}", PAIRS),
    "pandas stack with row numbers": ",level_0,level_1,0\n"
    + format_rows("{},{},{},{}", [(n, *pair) for n, pair in enumerate(PAIRS)]),
    "units in cells": ",Alba,Brig,Cork,Dover\n" + format_matrix("{},{} km,{} km,{} km,{} km"),
    "R console": "     [,1] [,2] [,3] [,4]\n" + format_matrix("[{6},] {1} {2} {3} {4}"),
    "assignment": "distances = [\n" + format_matrix("  [{1}, {2}, {3}, {4}],") + "]",
    "pandas stack": "level_0,level_1,0\n" + format_rows("{},{},{}", PAIRS),
    "pandas stack of names": ",,0\n" + format_rows("c{},c{},{}", PAIRS),
    "OSRM": json.dumps({"destinations": WAYPOINTS, "durations": MATRIX, "sources": WAYPOINTS}),
    "Valhalla": json.dumps(
        {"sources_to_targets": [[{"time": 9, "distance": d} for d in row] for row in MATRIX]}
    ),
    "Google": json.dumps(
        {
            "destination_addresses": NAMES,
            "origin_addresses": NAMES,
            "rows": [
                {
                    "elements": [
                        {"duration": {"value": 9}, "distance": {"text": "1 m", "value": d}} for d in row
                    ]
                }
                for row in MATRIX
            ],
        }
    ),
}
CITY_FILES = {
    "hemispheres in titles": "City,Latitude (°S),Longitude (°W)\n" + format_cities("{0},{3},{4}"),
    "hemispheres in titles and signs": "City,Latitude (°S),Longitude (°W)\n" + format_cities("{},{},{}"),
    "years as titles": "City,Lat,Lon,2010,2020\n" + format_cities("{},{},{},500,600"),
    "category called name": "state_name,city,lat,lon\n" + format_cities("Bahia,{},{},{}"),
    "QGIS columns": "X,Y,name\n" + format_cities("{2},{1},{0}"),
    "well-known text with elevation": "WKT,name\n" + format_cities("POINT Z ({2} {1} 0),{0}"),
    "multipoints": build_geojson("MultiPoint", [[point[::-1]] for point in POINTS]),
    "KML attributes": "<kml>"
    + format_cities(
        "<Placemark><ExtendedData><SchemaData><SimpleData>7</SimpleData><SimpleData>{0}</SimpleData>"
        "</SchemaData></ExtendedData><Point><coordinates>{2},{1}</coordinates></Point></Placemark>"
    )
    + "</kml>",
}
REGRESSION_FILES = {
    "Fortran exponents": format_rows("{}D0 {}.0D+00", MEASUREMENTS),
    "titles with units": "# y (m) x (s)\n" + format_rows("{1} {0}", MEASUREMENTS),
    "titles of two words": "y value   x value\n" + format_rows("{1} {0}", MEASUREMENTS),
    "row of units": "y,x\nmV,s\n" + format_rows("{1},{0}", MEASUREMENTS),
    "unlabelled sums": "x,y\n" + format_rows("{},{}", MEASUREMENTS) + "15,33",
    "statistics": "x,y\n" + format_rows("{},{}", MEASUREMENTS) + "Mean,6.6\nStd dev,2.1",
}


@pytest.mark.parametrize("kind", MATRIX_FILES)
def test_exported_matrix_is_read(kind):
    assert read_tsp_file(MATRIX_FILES[kind].encode()).problem["matrix"] == MATRIX


@pytest.mark.parametrize("kind", CITY_FILES)
def test_exported_cities_are_read(kind):
    expected = {"points": POINTS, "metric": "great_circle", "names": NAMES}
    assert read_tsp_file(CITY_FILES[kind].encode()).problem == expected


@pytest.mark.parametrize("kind", REGRESSION_FILES)
def test_exported_measurements_are_read(kind):
    assert read_points(REGRESSION_FILES[kind]).problem == {"x": [1, 2, 3, 4, 5], "y": [4, 9, 5, 7, 8]}


def test_row_of_sums_is_data_if_kept_or_in_a_short_table():
    assert read_points(REGRESSION_FILES["unlabelled sums"], keep="7").size == 6
    assert read_points("0,0\n1,2\n2,4\n3,6").size == 4


def test_name_that_starts_with_total_is_a_city():
    assert read_tsp_file(b"name,x,y\nA,1,2\nB,5,3\nC,2,8\nTotal Wine,4,4").size == 4


def test_numeric_names_are_kept():
    assert read_tsp_file(b"name,x,y\n007,1,2\n012,5,3\n020,2,8").problem["names"] == ["007", "012", "020"]


def test_projected_geojson_is_planar():
    points = [[500_000 + x, 5_000_000 + y] for x, y in MEASUREMENTS[:4]]
    problem = read_tsp_file(build_geojson("Point", points, crs={"type": "name"}).encode()).problem
    assert (problem["metric"], problem["points"]) == ("euclidean", points)


def test_sparse_roads_between_ids_need_no_heading():
    roads = [(a + 1, (a + step) % 10 + 1, 100 * step + 7 * a) for a in range(10) for step in (1, 3)]
    matrix = read_tsp_file(format_rows("{} {} {}", roads).encode()).problem["matrix"]
    assert matrix[0][:4] == [0, 100, None, 300]


def test_first_row_of_zero_and_one_needs_a_choice():
    data = b"0,1\n310,25\n47,880\n520,64"
    with pytest.raises(FileParseError, match="a city or the column titles") as caught:
        read_tsp_file(data)
    assert {choice.name: choice.value for choice in caught.value.choices}["heading"] == ""
    assert [read_tsp_file(data, heading=heading).size for heading in ("1", "none")] == [3, 4]


def test_measurements_may_be_as_large_as_regression_allows():
    assert read_points("x,y\n1,6.02e23\n2,1.2e24").problem["y"] == [6.02e23, 1.2e24]


def test_unlabelled_sums_below_a_matrix_are_skipped():
    matrix = [[abs(a - b) * 3 for b in range(6)] for a in range(6)]
    rows = [
        ["", *"ABCDEF"],
        *([name, *row] for name, row in zip("ABCDEF", matrix, strict=True)),
        ["", *map(sum, matrix)],
    ]
    assert read_tsp_file(format_rows("{},{},{},{},{},{},{}", rows).encode()).problem["matrix"] == matrix
