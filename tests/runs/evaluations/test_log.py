"""The stored evaluation log of a run."""

import asyncio
from contextlib import closing

from app.accounts.usage import _sum_stored_bytes
from app.config import RunConfig
from app.engine.evaluation_chunks import decode_results
from app.runs import repository
from app.runs.evaluations import log
from app.runs.models import Run
from app.storage.database import Database


def test_log_counts_as_stored_bytes_and_keeps_its_newest_results(tmp_path, monkeypatch):
    monkeypatch.setattr(log, "_MAX_BYTES", 1000)
    run = Run.from_config(RunConfig.model_validate({"problem": {"kind": "onemax"}}))
    results = {bytes([index]) * 16: bytes([index]) * 8 for index in range(20)}

    async def store_and_reload(database):
        await database.run_transaction(repository.add_run, run)
        initial_bytes = await database.run_transaction(_sum_stored_bytes, ["host"])
        writer, reader = log.EvaluationLog(database, run.id), log.EvaluationLog(database, run.id)
        for key, result in results.items():
            writer.unstored_results[key] = result
            writer.store_results()
            await writer.prune_chunks()
        await reader.load_summary(run)
        assert (await reader.create_update(None)).start == 20
        added_bytes = await database.run_transaction(_sum_stored_bytes, ["host"]) - initial_bytes
        return added_bytes, (await reader.create_update(0)).chunks

    with closing(Database(tmp_path)) as database:
        added_bytes, chunks = asyncio.run(store_and_reload(database))
    stored = [entry for chunk in chunks.values() for entry in decode_results(chunk).items()]
    assert 800 < added_bytes <= 1000
    assert stored == list(results.items())[-len(chunks) :]
