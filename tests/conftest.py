import os

# Bounds checks are off in production. Tests enable them, also in the servers that they start.
os.environ.setdefault("NUMBA_BOUNDSCHECK", "1")

import pytest
from hypothesis import HealthCheck, settings

from tests.support.server import Server

# The first call of a kernel compiles it, so no deadline could hold.
settings.register_profile(
    "quick", max_examples=30, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# The pins compile every kernel once, while the other processes run tests that mostly wait for servers.
# The long files come next, so that the run ends with short ones and no process idles.
FIRST_PATHS = (
    "tests/pinned/test_hashes.py",
    "tests/runs/",
    "tests/workers/",
    "tests/accounts/",
    "tests/test_compose.py",
    "tests/cli/",
    "tests/browser/",
    "tests/pinned/",
    "tests/lessons/",
    "tests/experiments/",
    "tests/releases/",
    "tests/own/",
    "tests/web/",
    "tests/problems/",
)


# A run with neither paths nor `--all` deselects these, so that CI stays within 20 minutes on two slow cores.
SLOW_PATHS = (
    "tests/accounts/test_usage.py::test_usage_persists",
    "tests/browser/test_add_ons.py",
    "tests/browser/test_biomorphs.py",
    "tests/browser/test_cities.py",
    "tests/browser/test_coevolution.py",
    "tests/browser/test_experiments.py",
    "tests/browser/test_form.py",
    "tests/browser/test_labs.py",
    "tests/browser/test_lecture.py",
    "tests/browser/test_lessons.py",
    "tests/browser/test_maze.py",
    "tests/browser/test_messy.py",
    "tests/browser/test_microscope.py",
    "tests/browser/test_new_operators.py",
    "tests/browser/test_next_release.py",
    "tests/browser/test_number_views.py",
    "tests/browser/test_own_operators.py",
    "tests/browser/test_own_problems.py",
    "tests/browser/test_presenting.py",
    "tests/browser/test_proxy.py::test_sign_in_and_stream_run_through_nginx[]",
    "tests/browser/test_puzzle_views.py",
    "tests/browser/test_restart.py",
    "tests/browser/test_rewind.py",
    "tests/browser/test_run_page.py::test_page_reconnects",
    "tests/browser/test_theory_views.py",
    "tests/cli/test_run.py::test_unreachable",
    "tests/lessons/test_course.py::test_claim_holds_for_other_seeds",
    "tests/pinned/test_processors.py::test_processor_without_avx",
    "tests/runs/evaluations/test_coordinator.py",
    "tests/runs/replay/test_service.py",
    "tests/runs/test_restart.py::test_runs_resume",
    "tests/runs/test_restart.py::test_worker_crash",
    "tests/test_compose.py::test_cluster",
    "tests/web/routes/test_evaluations.py::test_batches_survive_a_crash",
    "tests/web/routes/test_generations.py::test_diverging_replay",
    "tests/web/routes/test_links.py::test_link_persists",
    "tests/web/routes/test_ratings.py::test_run_awaits_ratings_after_crash",
    "tests/web/routes/test_rooms.py::test_room_persists_after_crash",
    "tests/workers/test_dask_pool.py",
    "tests/workers/test_environment.py::test_set_order",
)


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests in SLOW_PATHS")


def pytest_collection_modifyitems(config, items):
    if not (config.getoption("all") or config.getoption("file_or_dir")):
        config.hook.pytest_deselected(items=[item for item in items if item.nodeid.startswith(SLOW_PATHS)])
        items[:] = [item for item in items if not item.nodeid.startswith(SLOW_PATHS)]
    items.sort(key=lambda item: [not item.nodeid.startswith(path) for path in FIRST_PATHS])


def pytest_xdist_auto_num_workers():
    """Return one more than the core count, since a test often waits for a server or a browser."""
    return os.process_cpu_count() + 1


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server") / "data") as running_server:
        yield running_server
    assert "Traceback" not in running_server.log_path.read_text()
