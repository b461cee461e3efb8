"""Filling the kernel cache in the background, and sharing a first run's compilation among the workers."""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import Any

from app.config import RunConfig
from app.gallery.recording import read_recording
from app.gallery.showcase import list_gallery_problems
from app.jit.inventory import Inventory, prune_cache
from app.jit.signatures import Signature, compile_signature
from app.problems import PROBLEMS
from app.workers.pool import Pool, WorkerLostError
from app.workers.pool_task import Priority
from app.workers.warmup_tasks import list_warmup_runs, run_warmup_config
from app.workers.worker import LocalWorker, Worker

log = logging.getLogger("evoscope")


class WarmUp:
    def __init__(self, pool: Pool, spawn_task: Callable[[Coroutine[Any, Any, None]], object]) -> None:
        self.is_warm = False
        self._pool, self._spawn_task = pool, spawn_task
        self._unprefetched_kinds: set[str] = set()  # Empty unless the cache is being filled.

    async def run(self) -> None:
        """Compile every kernel unless the cache is complete, and delete the cache's stale files."""
        inventory = await asyncio.to_thread(Inventory)
        if not await asyncio.to_thread(inventory.renew_files):
            await self._fill_cache(inventory)
        await asyncio.to_thread(prune_cache)
        await asyncio.gather(*map(self._load_common_kernels, self._pool.workers))
        self.is_warm = True

    def prefetch_kernels(self, config: RunConfig) -> None:
        """If `config` is a card's first run on a cold cache, compile its kernels in the other workers too."""
        if config.problem.kind in self._unprefetched_kinds and config.preset == config.problem.gallery_preset:
            self._unprefetched_kinds.remove(config.problem.kind)
            if recording := read_recording(config.problem.kind):
                # The run compiles from the start of each list, so it finds the end in the cache.
                signatures = iter(recording["first_frame_kernels"][::-1] + recording["step_kernels"][::-1])
                for _ in self._pool.workers[1:]:
                    self._spawn_task(self._compile_signatures(signatures))

    async def _fill_cache(self, inventory: Inventory) -> None:
        if any(isinstance(worker, LocalWorker) for worker in self._pool.workers):  # Not on a cluster.
            self._unprefetched_kinds = set(PROBLEMS.built_in)
            with suppress(WorkerLostError):  # A worker starts first, since a run may be waiting for it.
                await self._pool.submit_task(int, priority=Priority.WARM_UP)
        compiler = _create_compiler()
        file_names: set[str] = set()
        is_complete = True
        try:
            await compiler.wait_until_ready()
            for config, generation_count in await compiler.call_task(list_warmup_runs):
                try:
                    await compiler.wait_until_ready()  # This lowers the priority of a new process.
                    file_names.update(await compiler.call_task(run_warmup_config, config, generation_count))
                except BrokenExecutor:
                    log.warning("The process that compiles kernels was lost, and is replaced.")
                    compiler.stop()
                    compiler, is_complete = _create_compiler(), False
                except Exception:
                    log.exception("Warming up failed for %s", config)
                    is_complete = False
        finally:
            compiler.stop()
            self._unprefetched_kinds = set()
        if is_complete:
            await asyncio.to_thread(inventory.save_file_names, file_names)

    async def _load_common_kernels(self, worker: Worker) -> None:
        """Load the first card's kernels in `worker`. Most runs share them, and the first load is the slowest."""
        problem = next(problem for problem in list_gallery_problems() if not problem.is_plugin)
        if recording := read_recording(problem.model_fields["kind"].default):
            signatures = iter(recording["first_frame_kernels"] + recording["step_kernels"])
            await self._compile_signatures(signatures, worker)

    async def _compile_signatures(
        self, signatures: Iterator[Signature], worker: Worker | None = None
    ) -> None:
        """Submit a task for each of `signatures`, so that a run waits for one kernel at most."""
        for signature in signatures:
            try:
                await self._pool.submit_task(
                    compile_signature, signature, priority=Priority.WARM_UP, required_worker=worker
                )
            except WorkerLostError:
                return
            except Exception as error:  # A run compiles whatever it needs, so only time is lost.
                log.warning("Cannot compile %s (%r). Run `python -m app.gallery`.", signature[0], error)


def _create_compiler() -> LocalWorker:
    """Return a low-priority process outside the pool, so that no run waits behind the compiler."""
    compiler = LocalWorker()
    compiler.lower_priority()
    return compiler
