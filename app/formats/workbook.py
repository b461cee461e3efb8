"""Workbook parsing in a subprocess with memory and CPU limits.

Calamine allocates a dense sheet before it reports the size, so one distant cell can take gigabytes.
"""

import io
import json
import math
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psutil
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

MAX_ROWS = 200_000
_MAX_CELLS, _MAX_MEMORY_BYTES, _MAX_CPU_SECONDS = 5_000_000, 400 * 2**20, 30
_TOO_LARGE_MESSAGE = (
    f"A sheet may have at most {MAX_ROWS:,} rows and {_MAX_CELLS:,} cells, "
    "counting the empty ones up to its farthest value"
)


class WorkbookError(Exception):
    """A workbook is malformed or exceeds a size limit."""


@contextmanager
def open_workbook(data: bytes, sheet: str) -> Iterator[Iterator[Any]]:
    """Yield an iterator over the sheets of `data`, then the rows of `sheet` (of every sheet if empty).

    The first item maps each sheet's name to whether it is visible, with the visible sheets first.
    """
    command, pipe = [sys.executable, "-P", __file__], subprocess.PIPE
    with psutil.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as reader:
        done, processes = threading.Event(), [reader]
        try:
            messages = _read_messages(reader)
            # In a Windows venv, `sys.executable` is a launcher, and the interpreter is its child.
            processes.insert(0, interpreter := psutil.Process(next(messages)))
            threading.Thread(target=_enforce_limits, args=(interpreter, done), daemon=True).start()
            with suppress(OSError), reader.stdin as stdin:  # If it was killed, `messages` raises the error.
                stdin.write(f"{json.dumps(sheet)}\n".encode() + data)
            yield messages
        finally:
            done.set()
            for process in processes:
                with suppress(psutil.Error):
                    process.kill()


def _enforce_limits(interpreter: psutil.Process, done: threading.Event) -> None:
    """Kill `interpreter` if it exceeds its memory or CPU time limit before `done` is set."""
    with suppress(psutil.Error):
        while not done.wait(0.01):
            if (
                interpreter.memory_info().rss > _MAX_MEMORY_BYTES
                or interpreter.cpu_times().user > _MAX_CPU_SECONDS
            ):
                interpreter.kill()


def _read_messages(reader: psutil.Popen) -> Iterator[Any]:
    while (line := reader.stdout.readline()).endswith(b"\n"):
        if isinstance(response := json.loads(line), str):
            raise WorkbookError(response)
        yield response
    raise WorkbookError(f"The workbook is damaged, or too large. {_TOO_LARGE_MESSAGE}")


def _read_sheets(sheet_name: str, data: bytes) -> Iterator[Any]:
    """Yield the sheet names in `data`, then each selected sheet's rows. A string is an error message."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        is_visible = {
            metadata.name: metadata.visible == SheetVisibleEnum.Visible
            for metadata in workbook.sheets_metadata
            if metadata.typ == SheetTypeEnum.WorkSheet
        }
        names = sorted(is_visible, key=lambda name: not is_visible[name])
        yield {name: is_visible[name] for name in names}
        for name in [sheet_name] if sheet_name else names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            if sheet.height > MAX_ROWS or sheet.height * sheet.width > _MAX_CELLS:
                yield _TOO_LARGE_MESSAGE
                return
            sheet_rows: list[Any] = sheet.to_python(preserve_errors=True)
            lines = enumerate(sheet_rows, (sheet.start or (0, 0))[0] + 1)
            rows = ((line, [_convert_cell(cell) for cell in cells]) for line, cells in lines)
            yield [(line, cells) for line, cells in rows if any(cell != "" for cell in cells)]
    except CalamineError as error:
        yield (
            _TOO_LARGE_MESSAGE
            if "Cell limit" in str(error)
            else f"This is not a workbook that can be opened: {error}"
        )


def _convert_cell(cell: object) -> str | float:
    """Return a numeric `cell` as a float, and any other as text. A date is in ISO 8601 format."""
    if isinstance(cell, int | float) and not isinstance(cell, bool) and math.isfinite(cell):
        return float(cell)
    return cell.value if isinstance(cell, CellError) else str(cell).strip()


if __name__ == "__main__":
    print(os.getpid(), flush=True)
    for message in _read_sheets(json.loads(sys.stdin.buffer.readline()), sys.stdin.buffer.read()):
        print(json.dumps(message), flush=True)
