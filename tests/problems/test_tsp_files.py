import csv
import io
import json
import zipfile

import pytest

from app.formats.text import FileParseError
from app.problems.tsp import Tsp
from tests.support.paths import SHARED_DATA, requires_shared_data

DATA_DIRECTORY = SHARED_DATA

NAMES, POINTS = ["São Paulo", "Zürich", "New York"], [[-23.55, -46.63], [47.37, 8.54], [40.71, -74.01]]
CLEAN_CSV = "name,lat,lon\nSão Paulo,-23.55,-46.63\nZürich,47.37,8.54\nNew York,40.71,-74.01\n"
MATRIX = [[0, 10, 20, 30], [10, 0, 21, 31], [20, 21, 0, 12], [30, 31, 12, 0]]
TSPLIB_NODES = "DIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 0 4\n"


def read_tsp_file(content, **options):
    return Tsp.read_file(content.encode() if isinstance(content, str) else content, "", options)


def build_workbook(text):
    """Build an OpenDocument spreadsheet from comma-separated text."""

    def format_cell(value):
        if value[-1].isdigit():
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'

    rows = "".join(
        f"<table:table-row>{''.join(map(format_cell, line.split(',')))}</table:table-row>"
        for line in text.splitlines()
    )
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Stops">{rows}</table:table>')
    return data.getvalue()


NAMED_POINTS = list(zip(NAMES, POINTS, strict=True))
FILE_VARIANTS = {
    "clean": CLEAN_CSV,
    "european": CLEAN_CSV.replace(",", ";").replace(".", ",").replace("\n", "\r\n").encode("cp1252"),
    "unicode text": CLEAN_CSV.replace(",", "\t").encode("utf-16"),
    "spaces": CLEAN_CSV.replace(",", "  "),
    "titled": f"Our trip, 2024\n\n{CLEAN_CSV},,\nTotal,1,2\n",
    "no heading": CLEAN_CSV.partition("\n")[2],
    "reversed": "\n".join(",".join(line.split(",")[::-1]) for line in CLEAN_CSV.splitlines()),
    "compass": CLEAN_CSV.replace("-23.55", "23.55°S").replace("-74.01", "74.01 W"),
    "workbook": build_workbook(CLEAN_CSV),
    "json": json.dumps(
        {"stops": [{"name": name, "lng": lon, "lat": lat} for name, (lat, lon) in NAMED_POINTS]}
    ),
    "json map": json.dumps(dict(NAMED_POINTS)),
    "geojson": json.dumps(
        {
            "features": [
                {
                    "type": "Feature",
                    "properties": {"name": name},
                    "geometry": {"type": "Point", "coordinates": coordinates[::-1]},
                }
                for name, coordinates in NAMED_POINTS
            ]
        }
    ),
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_location_formats_are_parsed(variant):
    assert read_tsp_file(FILE_VARIANTS[variant]).problem == {
        "points": POINTS,
        "names": NAMES,
        "metric": "great_circle",
    }


@pytest.mark.parametrize(
    "text", ["1 5 7\n2 9 4\n3 6 8", "5,7\n9,4\n6,8", "3\n5 7\n9 4\n6 8\nEOF", "[[5,7],[9,4],[6,8]]"]
)
def test_unlabeled_coordinates_use_euclidean_metric(text):
    assert read_tsp_file(text).problem == {"points": [[5, 7], [9, 4], [6, 8]], "metric": "euclidean"}


@pytest.mark.parametrize(
    "text",
    [
        "0 10 20 30\n10 0 21 31\n20 21 0 12\n30 31 12 0",
        ",A,B,C,D\nA,-,10,20,30\nB,10,-,21,31\nC,20,21,-,12\nD,30,31,12,-",
        ",1,2,3,4\n1,0,10,20,30\n2,10,0,21,31\n3,20,21,0,12\n4,30,31,12,0",
        "Distances\nA;B;C;D\n0\n10;0\n20;21;0\n30;31;12;0",
        "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_COL\nEDGE_WEIGHT_SECTION\n10 20 21 30 31 12",
        json.dumps({"names": list("ABCD"), "distances": MATRIX}),
    ],
)
def test_matrix_formats_are_parsed(text):
    assert read_tsp_file(text).problem["matrix"] == MATRIX


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN_CSV.replace("-23.55", "n/a"), "Line 2: Column 2 holds 'n/a'"),
        (CLEAN_CSV.replace("40.71,-74.01", ","), "Line 4: Column 2 is empty"),
        (CLEAN_CSV.replace("47.37", "47,37"), "Line 3: There are 4 values"),
        (CLEAN_CSV.replace("47.37", "147.37"), "Line 3: Latitude 147.37"),
        ("x;y\n1,234;5\n2,345;6\n7;8", "Line 2: '1,234' may hold"),
        (TSPLIB_NODES.replace("2 3 0", "2 3 x"), "Line 5: 'x' is not a number"),
        (TSPLIB_NODES.replace(": 3", ": 4"), "DIMENSION is 4, but"),
        (TSPLIB_NODES + "FIXED_EDGES_SECTION\n1 2\n-1", "Line 7: FIXED_EDGES_SECTION is not supported"),
        ("[[1, 2],\n[3, 4]\n[5, 6]]", "Line 3: This is not valid JSON"),
    ],
)
def test_invalid_file_error_reports_line_and_cause(text, message):
    with pytest.raises(FileParseError, match=message):
        read_tsp_file(text)


def test_options_override_autodetection():
    assert read_tsp_file(CLEAN_CSV, latitude="3").problem["points"] == [point[::-1] for point in POINTS]
    assert read_tsp_file("x;y\n1,234;5\n2,345;6\n7;8", decimal=".").problem["points"][0] == [1234, 5]


@requires_shared_data
def test_every_optimal_tour_has_its_published_length():
    with (DATA_DIRECTORY / "tsplib" / "optima.csv").open() as file:
        optima = {row["name"]: row["optimum"] for row in csv.DictReader(file)}
    tours = list((DATA_DIRECTORY / "tsplib").glob("*.opt.tour"))
    assert tours
    for path in tours:
        name = path.name.removesuffix(".opt.tour")
        problem = Tsp(**read_tsp_file(path.with_name(f"{name}.tsp").read_bytes()).problem)
        cities = path.read_text().partition("TOUR_SECTION")[2].partition("-1")[0].split()
        tour = problem.genome.parse_rows([[int(city) - 1 for city in cities]], "genomes")
        assert problem.evaluate_population(tour).values[0] == int(optima[name]), name


def test_invalid_first_cell_is_not_parsed_as_label():
    with pytest.raises(FileParseError):
        read_tsp_file("A,B,C,D\nn/a,10,20,30\n10,0,21,31\n20,21,0,12\n30,31,12,0")


@pytest.mark.parametrize(
    ("rows", "message"), [(100_002, "3 to 100,000 cities"), (10**6, "at most 1,000,000 lists")]
)
def test_oversized_json_is_rejected_before_table_conversion(rows, message):
    with pytest.raises(FileParseError, match=message):
        read_tsp_file(f"[{','.join(['[1,2]'] * rows)}]")
