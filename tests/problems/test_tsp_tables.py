"""The layouts of city tables: points, matrices and lists of pairs."""

import csv
import io
import json
import random
from itertools import permutations

import numpy as np
import pytest

from app.formats.text import FileParseError
from app.problems.tsp import Tsp
from tests.problems.test_tsp_files import MATRIX, read_tsp_file
from tests.support.paths import SHARED_DATA, requires_shared_data

NAMES = ["Alba", "Brig", "Cork", "Dover"]
POINTS = [[48.85, 2.35], [45.76, 4.84], [43.3, 5.37], [47.22, -1.55]]
SEPARATORS = [",", ";", "\t", "|", " "]


def read_input(filename, **options):
    return read_tsp_file((SHARED_DATA / "inputs" / filename).read_bytes(), **options)


def compute_optimum(matrix):
    """Return the shortest tour's length by the Held-Karp algorithm."""
    lengths = np.nan_to_num(np.array(matrix, float), nan=np.inf)
    cities = np.arange(len(lengths))
    paths = np.full((2 ** len(lengths), len(lengths)), np.inf)
    paths[1, 0] = 0
    for visited in range(1, len(paths), 2):
        others = cities[(visited >> cities) & 1 == 0]
        paths[visited | 1 << others, others] = (paths[visited][:, None] + lengths[:, others]).min(axis=0)
    return (paths[-1] + lengths[:, 0]).min()


@requires_shared_data
@pytest.mark.parametrize(
    ("filename", "city_count", "optimum"),
    [
        ("matrix-pandas-index.csv", 12, 280),
        ("matrix-numeric-ids.csv", 12, 280),
        ("matrix-two-label-columns.csv", 12, 280),
        ("matrix-nested.json", 4, 14),
        ("matrix-minus-one.csv", 5, 17),
        ("matrix-inf.csv", 4, 14),
        ("matrix-total-row.csv", 4, 14),
        ("pair-list.tsv", 4, 14_000),
    ],
)
def test_distance_files_have_their_optimum(filename, city_count, optimum):
    matrix = read_input(filename).problem["matrix"]
    assert (len(matrix), compute_optimum(matrix)) == (city_count, optimum)


@requires_shared_data
@pytest.mark.parametrize(
    "suffix",
    [
        *("-longitude-first.csv", "-one-cell.csv", "-dms-columns.csv", "-footnote.csv"),
        *("-properties.geojson", "-features.ndjson", ".gpx", ".kml"),
    ],
)
def test_city_files_give_the_same_cities(suffix):
    assert read_input(f"cities{suffix}").problem == {
        "points": POINTS,
        "names": NAMES,
        "metric": "great_circle",
    }


@requires_shared_data
def test_windows_1252_names_are_decoded():
    assert read_input("cities-windows-1252.csv").problem["names"][1:4] == ["Orléans", "Besançon", "Nîmes"]


@requires_shared_data
def test_distance_column_of_pair_list_can_be_chosen():
    assert compute_optimum(read_input("pair-list.tsv", distance="4").problem["matrix"]) == 900


@requires_shared_data
def test_symmetric_matrix_row_is_not_a_heading():
    problem = read_tsp_file((SHARED_DATA / "cities" / "europe-matrix.csv").read_bytes()).problem
    assert (len(problem["matrix"]), problem["names"][0]) == (24, "Barcelona")


def format_table(rows, separator, rng):
    """Write `rows` with a random decimal mark, line ending, title and footnote."""
    mark = "." if separator == "," else rng.choice(".,")
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=rng.choice(["\n", "\r\n"]))
    writer.writerows([["Survey"], []] * rng.randrange(2))
    for row in rows:
        cells = [str(cell).replace(".", mark) if isinstance(cell, float) else cell for cell in row]
        writer.writerow([cell for cell in cells if cell != "" or separator != " "])
    writer.writerows([[], ["Source:atlas"]] * rng.randrange(2))
    return text.getvalue()


def create_labels(style, count, rng):
    return {
        "none": None,
        "names": [f"{rng.choice(NAMES)}{chr(97 + index)}" for index in range(count)],
        "numbered names": [f"Stop {index}" for index in range(count)],
        "from 0": [str(index) for index in range(count)],
        "from 1": [str(index + 1) for index in range(count)],
        "ids": [str(number) for number in sorted(rng.sample(range(500, 900), count))],
    }[style]


def create_matrix(count, rng, is_symmetric):
    draw = rng.choice([lambda: rng.randrange(20, 99), lambda: rng.randrange(80, 4000) / 4])
    matrix = [[0 if a == b else draw() for b in range(count)] for a in range(count)]
    if is_symmetric:
        return [[matrix[min(a, b)][max(a, b)] for b in range(count)] for a in range(count)]
    return matrix


def write_points(labels, count, rng):
    points = [[rng.randrange(-4000, 4000) / 4, rng.randrange(1000, 4000) / 4] for _ in range(count)]
    rows = [[label, *point] for label, point in zip(labels, points, strict=True)] if labels else points
    has_heading = rng.random() < 0.5 or (labels and labels[0].isdigit() and int(labels[0]) > 1)
    if has_heading:
        rows = [["id", "x", "y"][-len(rows[0]) :], *rows]
        order = rng.sample(range(len(rows[0])), len(rows[0]))
        rows = [[row[column] for column in order] for row in rows]
    expected = {"points": points, "metric": "euclidean"}
    return rows, expected | ({"names": labels} if labels and not labels[0].isdigit() else {})


def write_matrix(labels, count, rng):
    shape = rng.choice(["full", "asymmetric", "missing roads", "lower", "upper", "strictly lower"])
    matrix = create_matrix(count, rng, shape != "asymmetric")
    if shape == "missing roads":
        matrix[1][3] = matrix[3][1] = None
    marker, diagonal = rng.choice(["inf", -1, "-", "NA", 99999]), rng.choice([0, 0, "-"])
    rows = [
        [diagonal if a == b else marker if distance is None else distance for b, distance in enumerate(row)]
        for a, row in enumerate(matrix)
    ]
    rows = {
        "lower": [row[: a + 1] for a, row in enumerate(rows)],
        "strictly lower": [row[:a] for a, row in enumerate(rows)],
        "upper": [[""] * a + row[a:] for a, row in enumerate(rows)],
    }.get(shape, rows)
    if not labels:
        return rows, {"matrix": matrix}
    sides = "both" if shape == "strictly lower" else rng.choice(["both", "both", "top", "left"])
    if sides != "top":
        rows = [[label, *row] for label, row in zip(labels, rows, strict=True)]
    if sides != "left":
        rows = [[rng.choice(["", "City"])] * (sides == "both") + labels, *rows]
    return rows, {"matrix": matrix, "names": labels}


def write_pairs(labels, count, rng):
    labels = labels or create_labels("from 1", count, rng)
    is_symmetric = rng.random() < 0.5
    matrix = create_matrix(count, rng, is_symmetric)
    pairs = [(a, b) for a, b in permutations(range(count), 2) if a < b or not is_symmetric]
    heading = rng.choice([[], [["from", "to", "km"]], [["a", "b", "c"]]])
    return heading + [[labels[a], labels[b], matrix[a][b]] for a, b in pairs], {
        "matrix": matrix,
        "names": labels,
    }


@pytest.mark.parametrize("write_rows", [write_points, write_matrix, write_pairs])
@pytest.mark.parametrize("style", ["none", "names", "numbered names", "from 0", "from 1", "ids"])
def test_random_instances_are_read_back(write_rows, style):
    rng = random.Random(style)
    for separator in SEPARATORS * 6:
        count = rng.randrange(5, 14)
        rows, expected = write_rows(create_labels(style, count, rng), count, rng)
        text = format_table(rows, separator, rng)
        assert read_tsp_file(text).problem == expected, text


@pytest.mark.parametrize(
    "text",
    [
        ",B,A,D,C\nA,10,0,30,20\nB,0,10,31,21\nC,21,20,12,0\nD,31,30,0,12",
        ",A,B,C,D,Total\nA,0,10,20,30,60\nB,10,0,21,31,62\nC,20,21,0,12,53\nD,30,31,12,0,73",
        ",A,B,C,D,Note\nA,0,10,20,30,ok\nB,10,0,21,31,ok\nC,20,21,0,12,old\nD,30,31,12,0,ok",
        "from,to,km\nA,B,10\na,C,20\nA.,D,30\nB,C,21\nＢ,D,31\nC,D,12\nD,A,30",
        ",A,B,C,D\n0,0,10,20,30\n1,10,0,21,31\n2,20,21,0,12\n3,30,31,12,0",
        "A,B,C,D\n0,10,20,30\n0,0,21,31\n0,0,0,12\n0,0,0,0",
        ",A,B,C\nB,10\nC,20,21\nD,30,31,12",
        ",B,C,D\nA,10,20,30\nB,,21,31\nC,,,12",
        "| | A | B | C | D |\n|---|---|---|---|---|\n|A|0|10|20|30|\n|B|10|0|21|31|\n|C|20|21|0|12|\n|D|30|31|12|0|",
        json.dumps({a: dict(zip("ABCD", row, strict=True)) for a, row in zip("ABCD", MATRIX, strict=True)}),
        json.dumps({"A": {"B": 10, "C": 20, "D": 30}, "B": {"C": 21, "D": 31}, "C": {"D": 12}}),
        json.dumps(
            {"names": list("ABCD"), "durations": np.multiply(MATRIX, 2).tolist(), "distances": MATRIX}
        ),
    ],
)
def test_labelled_matrix_forms_are_read(text):
    assert read_tsp_file(text).problem == {"matrix": MATRIX, "names": list("ABCD")}


@pytest.mark.parametrize(
    ("text", "option", "city_counts"),
    [
        ("0 5 7\n1 0 4\n2 6 0", "layout", {"points": 3, "matrix": 3}),
        ("0,1,2,3\n1,0,5,6\n2,5,0,7\n3,6,7,0", "labels", {"0": 4, "1": 3}),
        ("0,3,0,4\n3,0,9,5\n0,9,0,3\n4,5,3,0", "missing", {"0": 4, "none": 4}),
        ("from,to,km\nA,B,1\nB,A,2\nB,C,3\nC,A,4", "direction", {"both": 3, "one": 3}),
        ("from,to,x,y\nA,B,1,7\nB,C,5,2\nC,A,3,9\nA,D,4,4", "layout", {"points": 4}),
        ("from;to;metres;s\nA;B;3.000;200\nB;C;4.500;310\nC;A;5.000;260", "decimal", {}),
        ("name,population,area\nParis,2100000,105\nLyon,520000,48\nNice,340000,72", "layout", {"points": 3}),
        ("1 2 7\n2 3 9\n3 4 4\n1 4 6\n4 5 3\n5 1 8", "layout", {}),
    ],
)
def test_ambiguous_table_offers_the_choice(text, option, city_counts):
    with pytest.raises(FileParseError) as caught:
        read_tsp_file(text)
    assert {choice.name: choice.value for choice in caught.value.choices}[option] == ""
    results = [read_tsp_file(text, **{option: value}) for value in city_counts]
    assert [result.size for result in results] == list(city_counts.values())
    assert len({str(result.problem) for result in results}) == len(results)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",A,B,C\nA,0,1,2\nB,1,0,oops\nC,2,3,0", "Line 3: Column 4 holds 'oops'"),
        (",A,B,C\nA,0,1,2\nB,1,0,\nC,2,3,0", "Line 3: Column 4 is empty"),
        (",A,B,C,D\nA,0,1,2,3\nB,1,0,4,5\nD,3,5,6,0", "is unclear"),
        ("from,to,km\nA,B,1\nB,C,2\nC,A,3\nA,B,4", "Line 5: The road from A to B is listed twice"),
        ("a,b,c\n5,7,30\n9,4,10\n6,8,20", "is unclear"),
    ],
)
def test_damaged_table_is_refused(text, message):
    with pytest.raises(FileParseError, match=message):
        read_tsp_file(text)


@pytest.mark.parametrize(
    "template",
    [
        "name,geometry;{name},POINT ({lon} {lat})",
        'name,lon/lat;{name},"({lon}, {lat})"',
        "name,a,b;{name},{east},{lat}°N",
        "name,a,b,c,d;{name},{lat},N,{degrees},{letter}",
    ],
)
def test_coordinate_order_follows_the_evidence(template):
    heading, row = template.split(";")
    rows = [
        row.format(
            name=name,
            lat=lat,
            lon=lon,
            degrees=abs(lon),
            letter="EW"[lon < 0],
            east=f"{abs(lon)}°{'EW'[lon < 0]}",
        )
        for name, (lat, lon) in zip(NAMES, POINTS, strict=True)
    ]
    assert read_tsp_file("\n".join([heading, *rows]), metric="great_circle").problem["points"] == POINTS


@pytest.mark.parametrize("text", [",0,1\n0,5.5,7.5\n1,9.5,4.5\n2,6.5,8.5", "0,1\n5.5,7.5\n9.5,4.5\n6.5,8.5"])
def test_pandas_column_numbers_are_not_a_city(text):
    assert read_tsp_file(text).problem["points"] == [[5.5, 7.5], [9.5, 4.5], [6.5, 8.5]]


@pytest.mark.parametrize(
    ("text", "city_count"),
    [
        ("(1, 5),\n(3, 7),\n(9, 2)", 3),
        ("[0 3 5 4;\n3 0 4 5;\n5 4 0 3;\n4 5 3 0]", 4),
        ("4 6\n1 2 3\n1 3 5\n1 4 4\n2 3 4\n2 4 5\n3 4 3", 4),
        ("name,start,end,lat,lon\nA,08:00,10:00,48.1,2.1\nB,09:00,11:00,47.1,2.4\nC,08:00,12:00,46.1,3.1", 3),
        ("x,1,2,3,4,5\ny,2,4,6,8,3", 5),
    ],
)
def test_pasted_forms_are_read(text, city_count):
    assert read_tsp_file(text).size == city_count


def test_geojson_geometry_overrides_rounded_properties():
    features = [
        {
            "properties": {"Latitude": 48, "Longitude": 2},
            "geometry": {"type": "Point", "coordinates": point[::-1]},
        }
        for point in POINTS
    ]
    assert read_tsp_file(json.dumps(features)).problem == {"points": POINTS, "metric": "great_circle"}


def test_infeasibility_agrees_with_exhaustive_search():
    rng, outcomes = np.random.default_rng(1), set()
    for trial in range(120):
        has_road = rng.random((7, 7)) < 0.45
        has_road = np.triu(has_road) | np.triu(has_road).T if trial % 2 else has_road
        matrix = np.where(has_road, 1, None).tolist()
        is_feasible = bool(np.isfinite(compute_optimum(matrix)))
        assert (Tsp(matrix=matrix).get_infeasibility_reason() is None) == is_feasible
        outcomes.add(is_feasible)
    assert outcomes == {True, False}


def test_import_says_why_no_tour_exists():
    notes = read_tsp_file("from,to,km\nA,B,1\nB,C,2\nC,A,3\nC,D,4").notes
    assert "No tour exists: D has a road to only one other city." in notes


def test_tour_over_missing_road_is_worse_than_any_other_and_says_so():
    problem = Tsp(matrix=[[0, 900, None, 900], [900, 0, 900, 1], [None, 900, 0, 900], [900, 1, 900, 0]])
    tours = problem.genome.parse_rows([[0, 1, 2, 3], [0, 2, 1, 3]], "tours")
    valid, invalid = problem.evaluate_population(tours).values
    assert (valid, invalid) == (3600, 11_801)
    assert problem.measure.name == "Tour length + 10,000 per missing road"
    assert problem.format_value(invalid) == "No tour: 1 missing road"
    assert [problem.decode_solution(tour)["missing_roads"] for tour in tours] == [[], [[0, 2]]]
    assert (
        problem.export_solution("csv", tours[1], problem.decode_solution(tours[1])).splitlines()[1]
        == "1,1,no road,no road"
    )
    assert "Not a tour" in problem.export_solution("tour", tours[1], problem.decode_solution(tours[1]))
    assert np.isfinite(problem.build_scene_data()["points"]).all()


@pytest.mark.parametrize("metric", ["euclidean", "great_circle", "euc_2d", "ceil_2d", "att", "geo"])
def test_exported_total_equals_the_tour_length(metric):
    rng = np.random.default_rng(1)
    problem = Tsp(points=rng.uniform(-80, 80, (40, 2)).round(2).tolist(), metric=metric)
    tours = problem.genome.parse_rows([rng.permutation(40).tolist()], "tours")
    length = pytest.approx(problem.evaluate_population(tours).values[0], rel=1e-12)
    rows = list(
        csv.DictReader(
            io.StringIO(problem.export_solution("csv", tours[0], problem.decode_solution(tours[0])))
        )
    )
    assert float(rows[-1]["total_distance"]) == length
    assert sum(float(row["leg_distance"]) for row in rows) == length
    assert (
        float(
            problem.export_solution("tour", tours[0], problem.decode_solution(tours[0]))
            .split("Length = ")[1]
            .split()[0]
        )
        == length
    )
