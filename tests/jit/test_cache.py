import errno
import os
from collections import namedtuple
from pathlib import Path

import numba

from app.jit.cache import KernelCache


def double_value(x):
    return 2 * x


def read_first_field(pair):
    return pair.first


def create_kernel(directory, function=double_value):
    kernel = numba.njit(function)
    kernel._cache = KernelCache(kernel, directory)
    return kernel


def is_cache_hit(directory, argument=21):
    kernel = create_kernel(directory)
    assert kernel(argument) == 2 * argument
    return bool(kernel.stats.cache_hits)


def test_truncated_file_is_recompiled_and_saved_again(tmp_path):
    assert not is_cache_hit(tmp_path)
    (path,) = tmp_path.iterdir()
    path.write_bytes(path.read_bytes()[:40])
    assert [is_cache_hit(tmp_path), is_cache_hit(tmp_path)] == [False, True]


def test_interleaved_saves_of_two_signatures_both_load(tmp_path, monkeypatch):
    write_bytes = Path.write_bytes

    def save_other_signature_first(path, data):
        monkeypatch.undo()
        assert not is_cache_hit(tmp_path, 1.5)
        write_bytes(path, data)

    monkeypatch.setattr(Path, "write_bytes", save_other_signature_first)
    assert not is_cache_hit(tmp_path, 21)
    assert is_cache_hit(tmp_path, 21)
    assert is_cache_hit(tmp_path, 1.5)


def test_reordered_tuple_fields_invalidate_the_cache(tmp_path):
    assert create_kernel(tmp_path, read_first_field)(namedtuple("Pair", "first second")(1, 2)) == 1
    assert create_kernel(tmp_path, read_first_field)(namedtuple("Pair", "second first")(1, 2)) == 2


def test_kernels_run_when_the_cache_is_unwritable(tmp_path, monkeypatch, caplog):
    def raise_disk_full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "a file").touch()
    assert not is_cache_hit(tmp_path / "a file")
    monkeypatch.setattr(Path, "replace", raise_disk_full)
    assert not is_cache_hit(tmp_path / "full")
    assert not list((tmp_path / "full").iterdir())
    assert caplog.text.count("EVOSCOPE_CACHE") == 2


def test_zeroed_block_is_detected(tmp_path):
    assert not is_cache_hit(tmp_path)
    (path,) = tmp_path.iterdir()
    data = path.read_bytes()
    path.write_bytes(data[:500] + bytes(64) + data[564:])
    assert not is_cache_hit(tmp_path)


def test_loading_marks_the_file_as_used(tmp_path):
    assert not is_cache_hit(tmp_path)
    (path,) = tmp_path.iterdir()
    os.utime(path, (0, 0))
    assert is_cache_hit(tmp_path)
    assert path.stat().st_mtime > 0
