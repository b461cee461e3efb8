import pytest

from tests.pinned.hashes import compute_hashes, list_configs, read_pinned_hashes
from tests.pinned.names import list_engine_names, read_pinned_names

CONFIGS = list_configs()
PINNED = read_pinned_hashes()


def test_every_config_is_pinned():
    assert sorted(CONFIGS) == sorted(PINNED), "run `python -m tests.pinned.hashes` to pin new configs"


@pytest.mark.parametrize("config_id", CONFIGS)
def test_run_matches_pinned_hashes(config_id):
    assert compute_hashes(CONFIGS[config_id]) == PINNED[config_id]


def test_stage_names_plan_keys_and_checkpoint_keys_remain():
    """This is not in test_names.py because it needs every kernel, which the tests above have loaded."""
    missing_names = sorted(set(read_pinned_names()["engine"]) - list_engine_names())
    assert not missing_names
