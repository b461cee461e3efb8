from app.engine.provenance import RESULTS_VERSION
from tests.pinned.hashes import read_pinned_hashes
from tests.pinned.results_version import list_changed_configs, read_lock, update_lock


def test_pinned_hashes_change_only_with_results_version():
    assert read_lock()[0] == RESULTS_VERSION, "run `python -m tests.pinned.hashes` to lock the new version"
    assert not list_changed_configs(read_pinned_hashes()), (
        "increment RESULTS_VERSION in app/engine/provenance.py, then run `python -m tests.pinned.hashes`"
    )


def test_lock_accepts_new_configs_and_changed_hashes_only_with_a_new_version(tmp_path):
    (path := tmp_path / "lock.txt").write_text("1\n")
    update_lock({"old": {"genomes": "a"}}, 1, path)
    assert list_changed_configs({"old": {"genomes": "a"}, "new": {"genomes": "b"}}, path) == []
    changed = {"old": {"genomes": "c"}}
    update_lock(changed, 1, path)
    assert list_changed_configs(changed, path) == ["old"]
    update_lock(changed, 2, path)
    assert list_changed_configs(changed, path) == []
