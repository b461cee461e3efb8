import os
import time

import pytest

from app.jit.inventory import MAX_UNUSED_SECONDS, Inventory, prune_cache

KERNEL_NAME = f"select-{'a' * 24}.kernel"


def create_stale_file(path):
    path.touch()
    os.utime(path, (time.time() - MAX_UNUSED_SECONDS - 60,) * 2)


@pytest.fixture
def create_inventory(tmp_path):
    """Save a complete inventory of one stale kernel in `tmp_path`, and return a function that reopens it."""
    (tmp_path / "source").mkdir()
    (tmp_path / "source/problem.py").write_text("x = 1")
    create_stale_file(tmp_path / KERNEL_NAME)
    Inventory(tmp_path, tmp_path / "source").save_file_names([KERNEL_NAME])
    return lambda: Inventory(tmp_path, tmp_path / "source")


def test_files_of_complete_cache_are_not_pruned(tmp_path, create_inventory):
    assert create_inventory().renew_files()
    prune_cache(tmp_path)
    assert create_inventory().renew_files()


def test_missing_kernel_makes_cache_incomplete(tmp_path, create_inventory):
    (tmp_path / KERNEL_NAME).unlink()
    assert not create_inventory().renew_files()


def test_changed_source_makes_cache_incomplete(tmp_path, create_inventory):
    (tmp_path / "source/problem.py").write_text("x = 2")
    assert not create_inventory().renew_files()


@pytest.mark.parametrize("length", [0, 2, 10])
def test_truncated_inventory_makes_cache_incomplete(tmp_path, create_inventory, length):
    (path,) = tmp_path.glob("*.inventory")
    path.write_bytes(path.read_bytes()[:length])
    assert not create_inventory().renew_files()


def test_pruning_deletes_only_stale_cache_files(tmp_path):
    for name in (KERNEL_NAME, f"select-{'b' * 24}.{'c' * 16}.tmp", "notes.kernel", "draft.tmp"):
        create_stale_file(tmp_path / name)
    (tmp_path / (recent_name := f"select-{'d' * 24}.kernel")).touch()
    prune_cache(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"notes.kernel", "draft.tmp", recent_name}


def test_missing_directory_is_an_incomplete_cache(tmp_path):
    inventory = Inventory(tmp_path / "missing", tmp_path)
    inventory.save_file_names([KERNEL_NAME])
    prune_cache(tmp_path / "missing")
    assert not inventory.renew_files()
