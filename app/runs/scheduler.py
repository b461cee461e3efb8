"""The background task that sends a run's slices to workers, paces them, and commits them."""

import asyncio
import math
from time import monotonic

from app.accounts.quotas import check_stored_bytes
from app.core.state import State
from app.engine.loop import SliceBudget
from app.runs.live_run import LiveRun
from app.runs.models import ACTIVE_STATUSES
from app.runs.services import Services
from app.runs.streaming.subscribers import SubscriberGroup
from app.workers import tasks
from app.workers.argument_cache import CachedArgument
from app.workers.pool_task import Priority

_SLICES_PER_SECOND = 25
# Drawing and sending a population cost its worker about 3 ms a megabyte for each slice.
_LARGE_BYTES, _MAX_SLICE_FACTOR = 10**6, 2


class RunScheduler:
    def __init__(self, live_run: LiveRun, subscribers: SubscriberGroup, services: Services) -> None:
        self._live_run, self._subscribers, self._services = live_run, subscribers, services
        self._pool, self._generation_limit = services.pool, services.settings.limit
        self._task: asyncio.Task[None] | None = None
        self._release_time = -math.inf  # Of the last slice.

    def restart(self) -> None:
        """Discard uncommitted work, and continue from the last committed generation if the run is busy."""
        if self._task:
            self._task.cancel()
        self._task = self._services.spawn_task(self._run_slices()) if self._live_run.is_busy else None

    def reset_pacing(self) -> None:
        """Release the next generation as soon as it is computed."""
        self._release_time = -math.inf

    async def _run_slices(self) -> None:
        try:
            await self._advance_run()
        except Exception as error:
            await self._live_run.halt_on_error(error)

    async def _advance_run(self) -> None:
        live_run = self._live_run
        async with live_run.lock:
            state = await live_run.load_state()
            if state is None and live_run.run.is_external:
                await live_run.commit_waiting_status()
        config, next_slice = live_run.pack_config(), None
        try:
            while live_run.is_busy:
                self._services.check_resource_limits(live_run.owner)
                progress = await (next_slice or self._start_slice(config, state, live_run.run.seconds))
                await self._wait_for_pace(len(progress.records))
                check_stored_bytes(live_run.owner)  # Its other runs may have been stored meanwhile.
                # The next slice is computed while this one is stored.
                state = progress.state
                should_continue = live_run.run.status in ACTIVE_STATUSES and not (
                    progress.stop_reason or progress.is_waiting
                )
                next_slice = self._start_slice(config, state, progress.seconds) if should_continue else None
                async with live_run.lock:
                    await live_run.commit_slice(progress)
                    self._subscribers.publish_slice(progress)
        finally:
            if next_slice:
                next_slice.cancel()

    def _start_slice(
        self, config: CachedArgument[bytes], state: CachedArgument[State] | None, elapsed_seconds: float
    ) -> asyncio.Task[tasks.SliceResult]:
        live_run, pool = self._live_run, self._pool
        pace, is_paused = live_run.run.current["pace"], live_run.run.status == "paused"
        # A browser connects just after it posts a run, so a paced run's first slice counts as watched.
        needs_frame = self._subscribers.has_subscribers or (state is None and pace is not None)
        priority = Priority.WATCHED if needs_frame or is_paused else Priority.BATCH
        generations = math.ceil(pace / _SLICES_PER_SECOND) if pace else math.inf
        if is_paused or state is None:  # Generation 0 does not wait for the kernels of a step to compile.
            generations = 1
        seconds = pool.get_slice_seconds(Priority.WATCHED if state is None else priority)
        # A large population gets longer slices, except as batch work while others are being watched.
        if state and state.content and (needs_frame or seconds > pool.get_slice_seconds(Priority.WATCHED)):
            seconds *= min(max(state.content.population.genomes.nbytes / _LARGE_BYTES, 1), _MAX_SLICE_FACTOR)
        budget = SliceBudget(generations, seconds, elapsed_seconds, self._generation_limit)
        return self._services.spawn_task(live_run.compute_slice(config, state, budget, needs_frame, priority))

    async def _wait_for_pace(self, generations: int) -> None:
        run = self._live_run.run
        pace = run.current["pace"]
        due_time = (
            self._release_time + generations / pace if pace and run.status in ACTIVE_STATUSES else -math.inf
        )
        if due_time > monotonic():
            await asyncio.sleep(due_time - monotonic())
        # Compensate for timer slack, but not for a late slice.
        self._release_time = max(due_time, monotonic() - 0.005)
