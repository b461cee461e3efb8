"""A file that reserves disk space, since even deleting a run writes to SQLite's journal."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_BLOCK_BYTES, _BLOCK_COUNT = 2**18, 32


class DiskReserve:
    def __init__(self, path: Path) -> None:
        self._path = path

    def allocate_space(self) -> None:
        """Grow the reserve file to its full size, or as far as free space allows."""
        block = os.urandom(_BLOCK_BYTES)  # Zeros would reserve no space on a compressing file system.
        with suppress(OSError), self._path.open("ab", buffering=0) as file:
            for _ in range(_BLOCK_COUNT - file.tell() // _BLOCK_BYTES):
                file.write(block)

    @contextmanager
    def release_space(self) -> Iterator[None]:
        with suppress(OSError):
            self._path.unlink()
        try:
            yield
        finally:
            self.allocate_space()
