"""A run's statistics for every generation, as JSON columns or CSV."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Literal

import numpy as np
from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from app.analysis.curve import downsample_records
from app.analysis.statistics import STATISTIC_COLUMNS, Records
from app.engine.serialization import encode_json
from app.web.dependencies import OwnedJob
from app.web.responses.runs import HistoryColumns

router = APIRouter(prefix="/api/runs", tags=["runs"])

RecordChunks = AsyncIterator[Records]
_BUFFER_BYTES = 2**20


@router.get("/{run_id}/history", response_model=HistoryColumns)
async def get_history(
    job: OwnedJob,
    points: Annotated[
        int | None, Query(ge=2, le=100_000, description="Downsample to this many points, keeping extremes.")
    ] = None,
    format: Literal["json", "csv"] = "json",
) -> StreamingResponse:
    """Return the run's statistics in `format`, with one entry per generation unless `points` is set."""
    run = job.run
    columns, chunks = [*STATISTIC_COLUMNS, *run.metric_names], job.read_history(run)
    if points is not None:
        chunks = _downsample_history(chunks, run.generation + 1, points)
    if format == "json":
        return StreamingResponse(_encode_json(chunks, columns), media_type="application/json")
    disposition = {"Content-Disposition": f'attachment; filename="history-{run.id}.csv"'}
    return StreamingResponse(_encode_csv(chunks, columns), headers=disposition, media_type="text/csv")


async def _downsample_history(chunks: RecordChunks, generation_count: int, point_count: int) -> RecordChunks:
    downsample = partial(downsample_records, generation_count=generation_count, max_points=point_count)
    if samples := [await asyncio.to_thread(downsample, records) async for records in chunks]:
        yield await asyncio.to_thread(downsample, np.concatenate(samples))


async def _encode_json(chunks: RecordChunks, columns: list[str]) -> AsyncIterator[bytes]:
    """Yield `columns` as JSON. `chunks` holds rows, so each column is buffered in a temporary file."""
    with ExitStack() as stack:
        files = {name: stack.enter_context(SpooledTemporaryFile(_BUFFER_BYTES)) for name in columns}
        async for records in chunks:
            await asyncio.to_thread(_append_columns, files, records)
        separator = b"{"
        for name, file in files.items():
            yield separator + encode_json(name) + b":["
            file.seek(0)
            while chunk := file.read(_BUFFER_BYTES):
                yield chunk
            separator = b"],"
        yield b"]}"


def _append_columns(files: Mapping[str, IO[bytes]], records: Records) -> None:
    for name, file in files.items():
        file.write((b"," if file.tell() else b"") + encode_json(np.ascontiguousarray(records[name]))[1:-1])


async def _encode_csv(chunks: RecordChunks, columns: list[str]) -> AsyncIterator[bytes]:
    yield ",".join(columns).encode() + b"\r\n"
    async for records in chunks:
        # JSON rows of numbers differ from CSV only in their brackets.
        rows = await asyncio.to_thread(lambda chunk: encode_json(chunk[columns].tolist()), records)
        yield rows[2:-2].replace(b"],[", b"\r\n").replace(b"null", b"") + b"\r\n"
