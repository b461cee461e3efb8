"""Formulas that release 0.1.0 stored keep their meaning."""

import gzip
import hashlib
import io
import sqlite3
from contextlib import closing
from pathlib import Path

import orjson
import pytest

from app.formula.compiler import compile_formula
from app.formula.migration import migrate_formula
from app.runs.archive.reader import ArchiveReader
from app.settings import Settings
from app.storage.database import Database
from tests.fuzz.test_readers import build_small_config, export_run_members
from tests.support.workbooks import build_zip

OLD_PROBLEM = {"kind": "function", "expression": "x(1)^2 + x(2)^2"}
MIGRATED_EXPRESSION = "x*(1)^2 + x*(2)^2"


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        (OLD_PROBLEM["expression"], MIGRATED_EXPRESSION),
        ("f(tmax) = tmax (2) + exp(1)", "f(tmax) = tmax*(2) + exp(1)"),
        ("x_{1} + log_(2)x", "x {1} + log (2)x"),
        ("x + 2e−3", "x + 2e− 3"),
        ("xy(3) + x² (0.5)", "xy*(3) + x²*(0.5)"),
        ("x(x + 1) + x(1 + 2) + sin (2)", "x(x + 1) + x(1 + 2) + sin (2)"),
    ],
)
def test_brackets_that_were_products_stay_products(stored, expected):
    assert migrate_formula(stored) == expected
    assert not any(name[-1].isdigit() for name in compile_formula(expected).variables)


def test_store_migration_rewrites_and_rehashes_problems(tmp_path):
    path, document = tmp_path / "runs.sqlite", orjson.dumps(OLD_PROBLEM)
    path.write_bytes(
        gzip.decompress((Path(__file__).parents[1] / "releases/0.1.0/runs.sqlite.gz").read_bytes())
    )
    old_hash = hashlib.sha256(document).hexdigest()
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("INSERT INTO problems VALUES (?, ?)", (old_hash, document))
        db.execute("UPDATE runs SET problem = ? WHERE kind = 'function'", (old_hash,))
        db.execute(
            "UPDATE variants SET problem = ?1, json = json_set(CAST(json AS TEXT), '$.problem_hash', ?1)",
            (old_hash,),
        )
    Database(tmp_path).close()
    with closing(sqlite3.connect(path)) as db:
        query = "SELECT DISTINCT hash, json FROM problems JOIN runs ON problem = hash WHERE kind = 'function'"
        ((new_hash, document),) = db.execute(query)
        variants = db.execute("SELECT problem, json FROM variants").fetchall()
        assert not db.execute("SELECT 1 FROM problems WHERE hash = ?", (old_hash,)).fetchall()
    assert orjson.loads(document)["expression"] == MIGRATED_EXPRESSION
    assert new_hash == hashlib.sha256(document).hexdigest()
    assert {(key, orjson.loads(json)["problem_hash"]) for key, json in variants} == {(new_hash, new_hash)}


@pytest.mark.parametrize(("version", "expected"), [(1, MIGRATED_EXPRESSION), (2, OLD_PROBLEM["expression"])])
def test_only_version_1_run_files_are_migrated(version, expected):
    members = export_run_members(build_small_config(OLD_PROBLEM))
    members["run.json"] = orjson.dumps(orjson.loads(members["run.json"]) | {"version": version})
    assert ArchiveReader(io.BytesIO(build_zip(members)), Settings()).config.problem.expression == expected
