"""Whether the kernel cache is complete for this installation, and the deletion of its unused files."""

import hashlib
import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from numba.core.registry import cpu_target

from app.jit.cache import CACHE_DIRECTORY
from app.jit.fingerprint import compute_fingerprint

# Other installations may share the directory, so a file is stale only once none has used it for this long.
MAX_UNUSED_SECONDS = 30 * 86_400
_CACHE_FILE_PATTERN = re.compile(r".+-[0-9a-f]{24}\.(kernel|inventory|[0-9a-f]{16}\.tmp)")
_SOURCE_DIRECTORY = Path(__file__).parents[1]


class Inventory:
    """The list of the cache files that a complete warm-up used, for one source tree, compiler and processor."""

    def __init__(
        self, cache_directory: Path = CACHE_DIRECTORY, source_directory: Path = _SOURCE_DIRECTORY
    ) -> None:
        source_hash = hashlib.sha256()
        for path in sorted(source_directory.rglob("*.py")):
            source_hash.update(path.read_bytes())
        target = cpu_target.target_context.codegen().magic_tuple()
        self._path = (
            cache_directory / f"kernels-{compute_fingerprint(source_hash.hexdigest(), target)}.inventory"
        )

    def save_file_names(self, file_names: Iterable[str]) -> None:
        """Record `file_names` as the complete cache. The count comes first, so that a partial write is detected."""
        names = sorted(file_names)
        with suppress(OSError):
            self._path.write_text("\n".join([str(len(names)), *names]), encoding="utf-8")

    def renew_files(self) -> bool:
        """Mark the listed files as used now. Return whether the list and all of its files exist."""
        try:
            count, *names = self._path.read_text(encoding="utf-8").splitlines()
        except OSError, ValueError:
            return False
        paths = [self._path, *(self._path.parent / name for name in names)]
        for path in paths:
            with suppress(OSError):  # A read-only cache can be complete too.
                os.utime(path)
        return count == str(len(names)) and all(path.is_file() for path in paths)


def prune_cache(cache_directory: Path = CACHE_DIRECTORY) -> None:
    """Delete the cache's own files in `cache_directory` that were last used over `MAX_UNUSED_SECONDS` ago."""
    for path in cache_directory.glob("*"):
        with suppress(OSError):
            if (
                _CACHE_FILE_PATTERN.fullmatch(path.name)
                and time.time() - path.stat().st_mtime > MAX_UNUSED_SECONDS
            ):
                path.unlink()
