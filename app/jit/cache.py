"""The disk cache of compiled kernels. A full, read-only or corrupt cache costs only compile time."""

import logging
import os
import pickle
import secrets
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs
from numba.core import serialize, sigutils
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys

from app.jit.fingerprint import compute_fingerprint

CACHE_DIRECTORY = Path(os.environ.get("EVOSCOPE_CACHE") or platformdirs.user_cache_dir("evoscope"))


class KernelRequest(NamedTuple):
    module: str
    name: str
    argument_types: tuple[Any, ...]


# Every cacheable kernel that this process has loaded or compiled, by its file, in the order of the first calls.
requested_kernels: dict[Path, KernelRequest] = {}


class KernelCache:
    """Replaces a dispatcher's cache, with one file per signature, named by its fingerprint.

    Numba's own cache has an index file per kernel, which two processes can corrupt by saving at once.
    """

    def __init__(self, dispatcher: Any, directory: Path = CACHE_DIRECTORY) -> None:
        self._dispatcher, self.cache_path = dispatcher, directory

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        """Return the cached compile result for `signature`, or None."""
        rtsys.initialize(target_context)  # `refresh` would also import all of the compiler, and SciPy's BLAS.
        path, function = self._get_path(signature), self._dispatcher.py_func
        argument_types, _ = sigutils.normalize_signature(signature)
        requested_kernels[path] = KernelRequest(function.__module__, function.__qualname__, argument_types)
        with suppress(OSError):
            os.utime(path)  # `prune_cache` deletes files by their last use.
        try:
            return CompileResult._rebuild(target_context, *pickle.loads(zlib.decompress(path.read_bytes())))
        except Exception:  # The file is missing, fails zlib's checksum, or names a class that has moved.
            _evict_fastmath_helpers(target_context)
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        """Save `result` atomically, unless its code embeds addresses of this process."""
        path = self._get_path(signature)
        if result.library.has_dynamic_globals:
            requested_kernels.pop(path, None)
            return
        temporary_path = path.with_suffix(f".{secrets.token_hex(8)}.tmp")
        try:
            self.cache_path.mkdir(parents=True, exist_ok=True)
            temporary_path.write_bytes(zlib.compress(serialize.dumps(result._reduce()), level=1))
            temporary_path.replace(path)
        except OSError:
            with suppress(OSError):
                temporary_path.unlink()
            if not path.exists():  # Windows refuses to replace a file that another process is reading.
                _warn_unwritable(self.cache_path)

    def _get_path(self, signature: Any) -> Path:
        argument_types, _ = sigutils.normalize_signature(signature)
        target = self._dispatcher.targetctx.codegen().magic_tuple()
        fingerprint = compute_fingerprint(self._dispatcher, argument_types, target)
        return self.cache_path / f"{self._dispatcher.__name__}-{fingerprint}.kernel"


def _evict_fastmath_helpers(target_context: Any) -> None:
    """Numba compiles helpers such as `float ** int` once, with the flags of the first caller, which may be a user's."""
    helpers = target_context.cached_internal_func
    for key in [key for key, helper in helpers.items() if helper.target_context.fastmath]:
        del helpers[key]


@cache
def _warn_unwritable(directory: Path) -> None:
    logging.getLogger("evoscope").warning(
        "Cannot write the kernel cache in %s, so every start compiles the kernels again. "
        "Free disk space, or set EVOSCOPE_CACHE to a writable directory.",
        directory,
    )
