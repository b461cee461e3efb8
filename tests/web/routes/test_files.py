import csv
import io

import pytest

IMPORT_URL = "/api/problems/tsp/import?filename=stops.csv"


def test_file_is_imported_run_and_exported(server):
    response = server.client.post(
        IMPORT_URL, content="name,x,y\n=1+1,0,0\nZoë,-300,400\nC,-300,0\nD,0,400"
    ).json()
    assert response["size"] == 4
    path = server.submit_run({"problem": response["problem"], "algorithm": {}, "stop": {"generations": 2}})
    assert server.wait_until_inactive(path)["best"]["value"] == pytest.approx(1400)

    tour = server.client.get(f"{path}/export/tour").text.partition("TOUR_SECTION")[2].split()
    assert tour in (["1", "3", "2", "4", "-1", "EOF"], ["1", "4", "2", "3", "-1", "EOF"])
    rows = list(csv.reader(io.StringIO(server.client.get(f"{path}/export/csv").content.decode("utf-8-sig"))))
    assert rows[1][2] == "'=1+1"
    assert rows[3][:5] == ["3", "2", "Zoë", "-300.0", "400.0"]
    assert rows[0][5:] == ["leg_distance", "total_distance"]
    assert sorted(row[5] for row in rows[1:]) == ["300.0", "300.0", "400.0", "400.0"]
    assert rows[-1][6] == "1400.0"
    assert server.client.get(f"{path}/export/pdf").status_code == 404


def test_ambiguous_file_is_rejected_with_column_choices(server):
    table = "5 7 30\n9 4 10\n6 8 20\n1 1 50"
    response = server.client.post(IMPORT_URL, content=table)
    assert response.status_code == 422
    assert {"x", "y"} <= {choice["name"] for choice in response.json()["choices"]}
    assert server.client.post(f"{IMPORT_URL}&x=1&y=3", content=table).json()["problem"]["points"][0] == [
        5,
        30,
    ]


def test_run_avoids_missing_roads_and_is_refused_without_a_tour(server):
    roads = "from,to,km\nA,B,6\nA,C,2\nB,C,8\nB,D,5\nC,D,4\nC,E,9\nD,E,2\nB,E,3"
    problem = server.client.post(IMPORT_URL, content=roads).json()["problem"]
    best = server.wait_until_inactive(server.submit_run({"problem": problem}))["best"]
    assert (best["value"], best["solution"]["missing_roads"]) == (17, [])

    imported = server.client.post(f"{IMPORT_URL}&skip=2", content=roads).json()
    assert [row["line"] for row in imported["preview"]["rows"] if row["status"] == "skipped"] == [2]
    response = server.client.post("/api/runs", json={"problem": imported["problem"]})
    assert response.status_code == 422
    assert "A has a road to only one other city" in response.text
