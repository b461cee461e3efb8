import pickle
import sqlite3
from dataclasses import replace

import numpy as np
import pytest

from app.accounts.users import User
from app.config import RunConfig
from app.engine import checkpoints
from app.engine.loop import SliceBudget, advance_run
from app.runs import checkpoint_repository, repository
from app.runs.models import Run
from app.storage.database import MIGRATIONS, Database, StorageError
from app.storage.formula_migration import register_functions
from app.workers.tasks import pack_state


@pytest.fixture
def db():
    connection = sqlite3.connect(":memory:")
    register_functions(connection)
    connection.executescript("PRAGMA foreign_keys = ON;" + "".join(MIGRATIONS))
    yield connection
    connection.close()


def store_run(db, slice_count, seconds_per_slice, length=64):
    config = RunConfig.model_validate(
        {"problem": {"kind": "onemax", "length": length}, "stop": {}, "seed": 1}
    )
    run, state, records = Run.from_config(config), None, []
    repository.add_run(db, run)
    for _ in range(slice_count):
        result = advance_run(config, state, SliceBudget(1))
        state, run = (
            result.state,
            replace(run, generation=result.state.generation, seconds=run.seconds + seconds_per_slice),
        )
        repository.commit_slice(db, run, state, result.records, User("host", "Host", "host", None))
        records.append(result.records)
    return run, np.concatenate(records)


def count_rows(db, table):
    return db.execute(f"SELECT count(*) FROM {table}").fetchone()[0]


def test_history_is_chunked_and_read_by_range(db):
    run, records = store_run(db, 600, 0.001)
    assert count_rows(db, "history") < 5
    assert repository.load_history(db, run.id, 250, 500).tobytes() == records[250:500].tobytes()
    assert repository.load_history(db, run.id, 600, 601) is None


def test_checkpoints_are_spaced_by_compute_time_and_include_latest(db):
    run, _ = store_run(db, 200, 0.01)
    assert 25 + 15 <= count_rows(db, "checkpoints") <= 25 + 30  # Every eighth generation is a snapshot.
    assert checkpoint_repository.load_checkpoint(db, run.id, 199).generation == 199
    assert 90 <= checkpoint_repository.load_checkpoint(db, run.id, 100).generation <= 100


def test_checkpoints_respect_byte_budget(db):
    store_run(db, 80, 1.0, length=10_000)
    assert db.execute("SELECT sum(length(state)) FROM checkpoints").fetchone()[0] < 20 * 2**20


def test_instance_is_deduplicated_and_deleted_with_last_run(db):
    runs = [store_run(db, 2, 0.1)[0] for _ in range(2)]
    assert count_rows(db, "problems") == 1
    repository.delete_run(db, runs[0])
    assert repository.load_run(db, runs[1].id) == runs[1]
    repository.delete_run(db, runs[1])
    assert [count_rows(db, table) for table in ("problems", "history", "checkpoints")] == [0, 0, 0]


def test_newer_schema_version_is_rejected(tmp_path):
    newer = sqlite3.connect(tmp_path / "runs.sqlite")
    newer.execute("PRAGMA user_version = 999")
    newer.close()
    with pytest.raises(StorageError, match="newer Evoscope"):
        Database(tmp_path)


@pytest.mark.parametrize(
    ("low", "high"), [(0, 255), (0, 256), (-1, 127), (-1, 128), (-129, 5), (0, 2**31 - 1)]
)
def test_large_genomes_round_trip_through_checkpoint_and_pickle(low, high):
    state = advance_run(RunConfig.model_validate({"problem": {"kind": "onemax"}}), None, SliceBudget(1)).state
    genomes = np.random.default_rng(1).integers(low, high, (600, 1000), np.int32, endpoint=True)
    genomes[0, :2] = low, high
    state.population.genomes = genomes
    stored, pickled = checkpoints.to_bytes(state), pickle.dumps(pack_state(state))
    for restored in (checkpoints.from_bytes(stored), pickle.loads(pickled).content):
        np.testing.assert_array_equal(restored.population.genomes, genomes, strict=True)
        assert restored.population.fitness is restored.population.values
    assert high > 2**16 or max(len(stored), len(pickled)) < 0.51 * genomes.nbytes
