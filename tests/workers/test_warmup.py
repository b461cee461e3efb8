import asyncio

import pytest

from app.config import RunConfig
from app.gallery.recording import read_recording
from app.jit.inventory import Inventory
from app.workers import warmup
from app.workers.worker import LocalWorker

SHOWCASE = {"problem": {"kind": "onemax"}, "preset": "classic"}


class RecordingPool:
    def __init__(self):
        self.workers, self.signatures = [LocalWorker(), LocalWorker()], []

    async def submit_task(self, _function, *signatures, **_options):
        self.signatures += signatures


class FakeCompiler:
    """Stands in for the compiling process. Each config gives one cache file, or the error in `errors`."""

    def __init__(self, cache_directory):
        self.cache_directory, self.configs, self.errors = cache_directory, [], []
        self.on_config = lambda: None

    async def wait_until_ready(self):
        await asyncio.sleep(0)

    async def call_task(self, task, config=None, _generation_count=None):
        if task is warmup.list_warmup_runs:
            return [({"problem": {"kind": kind}}, 2) for kind in ("first", "last")]
        self.configs.append(config)
        self.on_config()
        if self.errors:
            raise self.errors.pop()
        (self.cache_directory / (name := config["problem"]["kind"])).touch()
        return [name]

    def stop(self):
        pass


@pytest.fixture
def compiler(tmp_path, monkeypatch):
    compiler = FakeCompiler(tmp_path)
    monkeypatch.setattr(warmup, "_create_compiler", lambda: compiler)
    monkeypatch.setattr(warmup, "Inventory", lambda: Inventory(tmp_path, tmp_path))
    monkeypatch.setattr(warmup, "prune_cache", lambda: None)
    return compiler


@pytest.fixture
def pool():
    pool = RecordingPool()
    yield pool
    for worker in pool.workers:
        worker.stop()


def run_warm_up(pool):
    warm_up = warmup.WarmUp(pool, asyncio.create_task)
    asyncio.run(warm_up.run())
    assert warm_up.is_warm


def test_second_start_compiles_nothing(compiler, pool):
    run_warm_up(pool)
    assert len(compiler.configs) == 2
    run_warm_up(pool)
    assert len(compiler.configs) == 2


def test_featured_cards_are_compiled_first():
    kinds = [config["problem"]["kind"] for config, _ in warmup.list_warmup_runs()]
    assert kinds.index("tsp") < kinds.index("onemax") < kinds.index("vrp")


@pytest.mark.parametrize("error", [ValueError(), warmup.BrokenExecutor()])
def test_failed_config_is_tried_at_the_next_start(compiler, pool, error):
    compiler.errors.append(error)
    run_warm_up(pool)
    count = len(compiler.configs)
    run_warm_up(pool)
    assert len(compiler.configs) == 2 * count


def test_kernels_of_a_first_run_are_prefetched_once_and_in_reverse(compiler, pool):
    warm_up = warmup.WarmUp(pool, asyncio.create_task)
    compiler.on_config = lambda: warm_up.prefetch_kernels(RunConfig.model_validate(SHOWCASE))
    asyncio.run(warm_up.run())
    onemax, tsp = read_recording("onemax"), read_recording("tsp")
    common_kernels = tsp["first_frame_kernels"] + tsp["step_kernels"]
    prefetched_kernels = onemax["first_frame_kernels"][::-1] + onemax["step_kernels"][::-1]
    assert pool.signatures == prefetched_kernels + 2 * common_kernels
