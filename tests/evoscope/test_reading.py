"""`read_problem` and `Result.export`."""

import pytest

import evoscope as evo

CITIES = "name;east;north\nÅs;0;0\nBø;3;0\nCe;3;4\n"


def test_file_is_solved_and_exported(tmp_path, capsys):
    (tmp_path / "cities.csv").write_text(CITIES, encoding="utf-8")
    problem = evo.read_problem("tsp", tmp_path / "cities.csv", x=3, y=2)
    assert problem["points"] == [[0, 0], [0, 3], [4, 3]]
    assert "3 cities" in capsys.readouterr().err
    result = evo.solve(problem, algorithm={"kind": "random_search"}, stop={"generations": 1})
    result.export(tmp_path / "best.CSV")
    lines = (tmp_path / "best.CSV").read_bytes().decode().split("\r\n")
    assert lines[0].startswith("\ufeffstop,")
    assert lines[1].startswith("1,1,Ås,")
    assert lines[3].endswith(",12.0")
    with pytest.raises(evo.ConfigError, match="Unknown format 'xlsx'; expected one of: tour, csv"):
        result.export(tmp_path / "best.xlsx")


def test_ambiguous_file_lists_the_option(tmp_path):
    (tmp_path / "cities.csv").write_text("x;y\n1,234;2,345\n3,456;4,567\n5,678;1,111\n")
    with pytest.raises(evo.ConfigError, match=r"cities.csv: Line 2: .*\nOption decimal: \. \(Decimal point"):
        evo.read_problem("tsp", tmp_path / "cities.csv")


def test_kind_without_importer_is_rejected(tmp_path):
    with pytest.raises(evo.ConfigError, match=r"kind must be one of .*tsp.*; got 'onemax'"):
        evo.read_problem("onemax", tmp_path / "cities.csv")


def test_misspelt_option_is_rejected(tmp_path):
    (tmp_path / "cities.csv").write_text(CITIES, encoding="utf-8")
    with pytest.raises(evo.ConfigError, match=r"Unknown option 'capacty'; the valid options are: capacity, "):
        evo.read_problem("vrp", tmp_path / "cities.csv", capacty=40)


def test_fleet_options_override_a_benchmark_file(tmp_path, capsys):
    (tmp_path / "a.vrp").write_text(
        "TYPE: CVRP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nCAPACITY: 5\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 1 1\n"
        "DEMAND_SECTION\n1 0\n2 4\n3 4\nDEPOT_SECTION\n1\n-1\nEOF\n"
    )
    problem = evo.read_problem("vrp", tmp_path / "a.vrp", capacity=8, vehicles=1)
    assert (problem["capacity"], problem["vehicles"]) == (8, 1)
    assert "at most 1, with a capacity of 8" in capsys.readouterr().err
