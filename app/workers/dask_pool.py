"""A Dask cluster as the pool's workers, with one `ClusterWorker` per connected Dask worker.

Each task is pinned to one worker, so the pool controls the order and argument caches stay effective.
"""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import Any, Literal

import cloudpickle
import dask
from distributed import Client, Security

from app.core.problem import Json
from app.workers import dask_tasks
from app.workers.bootstrap import load_engine
from app.workers.environment import HASH_SEED, get_hash_seed
from app.workers.pool import Pool
from app.workers.worker import Worker, WorkerUnreachableError

log = logging.getLogger("evoscope")

_POLL_INTERVAL, _SCHEDULER_TIMEOUT = 0.25, 10.0
_RESTART_TIMEOUT = 1.0
_OUTAGE_MESSAGES = {
    "unreachable": "The cluster's scheduler cannot be reached. Runs resume when it is back.",
    "no_workers": "The cluster has no workers that can run Evoscope. Runs resume when one joins.",
}


class ClusterWorker(Worker):
    def __init__(self, client: Client, address: str, spawn: Callable[..., object]) -> None:
        super().__init__()
        self._client, self._address, self._spawn = client, address, spawn
        self._removal_cause: asyncio.Future[type[BrokenExecutor]] = asyncio.get_running_loop().create_future()

    async def wait_until_ready(self, *, verify: bool = False) -> None:
        if verify:
            try:
                await self._submit_task(int)
            except BrokenExecutor:
                raise WorkerUnreachableError from None

    def restart(self) -> None:
        """Kill the process. Dask's nanny starts another, which joins the cluster as a new worker."""
        if not self.is_removed:
            self.stop()
            self._spawn(self._kill_process())

    def stop(self, cause: type[BrokenExecutor] = BrokenExecutor) -> None:
        if not self.is_removed:
            self.is_removed = True
            self._removal_cause.set_result(cause)

    async def _submit_task(self, task: Callable[..., Any], *args: Any) -> Any:
        if self.is_removed or self._client.status != "running":
            raise WorkerUnreachableError
        # As bytes, Dask neither searches the arguments for its keys nor hands back read-only arrays.
        payload = cloudpickle.dumps((task, args))
        future = self._client.submit(
            dask_tasks.run_pickled_task, payload, workers=[self._address], pure=False
        )
        result_task = asyncio.create_task(_await_result(future))
        try:
            await asyncio.wait([result_task, self._removal_cause], return_when=asyncio.FIRST_COMPLETED)
            if not result_task.done():
                raise self._removal_cause.result()
            if result_task.result() is None:
                raise BrokenExecutor if self._client.status == "running" else WorkerUnreachableError
        finally:
            result_task.cancel()
            future.release()
        result, error = cloudpickle.loads(result_task.result())
        if error:
            raise error
        return result

    async def _kill_process(self) -> None:
        try:
            await self._client.restart_workers(
                [self._address], timeout=_RESTART_TIMEOUT, raise_for_error=False
            )
        except Exception as error:
            log.warning("The cluster's worker %s could not be restarted: %r", self._address, error)


class Cluster:
    def __init__(self, address: str, pool: Pool) -> None:
        self._address, self._pool = address, pool
        self._state: Literal["connected", "unreachable", "no_workers"] = "unreachable"
        # Includes rejected workers, so that none is checked twice.
        self._workers_by_address: dict[str, ClusterWorker] = {}
        self._background_tasks: set[asyncio.Task[None]] = set()
        self._last_message: str | None = None
        pool.outage_message = _OUTAGE_MESSAGES[self._state]

    def get_status(self) -> Json:
        return {
            "state": self._state,
            "workers": len(self._pool.workers),
            "message": self._pool.outage_message,
        }

    async def run_connection_loop(self) -> None:
        """Synchronize the pool's workers with the cluster's, reconnecting whenever the scheduler is lost."""
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"})
        for name in ("distributed", "distributed.client"):  # They log a traceback for every retry.
            logging.getLogger(name).setLevel(logging.CRITICAL)
        while not _is_cancel_requested():
            client = None
            try:
                client = _create_client(self._address)
                await client
                await self._poll_workers(client)
            except Exception as error:
                self._set_state("unreachable", f" ({self._address}: {str(error) or type(error).__name__})")
            finally:
                for background_task in self._background_tasks:
                    background_task.cancel()
                for address in list(self._workers_by_address):
                    self._remove_worker(address, WorkerUnreachableError)
                with suppress(Exception):
                    await asyncio.wait_for(client.close(), 1)  # type: ignore[union-attr]
            await asyncio.sleep(_POLL_INTERVAL)

    async def _poll_workers(self, client: Client) -> None:
        connection = client.scheduler_comm
        while client.scheduler_comm is connection:
            thread_counts = await asyncio.wait_for(client.nthreads(), _SCHEDULER_TIMEOUT)
            for address, worker in list(self._workers_by_address.items()):
                if worker.is_removed or address not in thread_counts:
                    self._remove_worker(address, BrokenExecutor)
            for address in thread_counts.keys() - self._workers_by_address.keys():
                self._workers_by_address[address] = ClusterWorker(client, address, self._spawn_task)
                self._spawn_task(self._register_worker(address, self._workers_by_address[address]))
            self._set_state("connected" if self._pool.workers else "no_workers")
            await asyncio.sleep(_POLL_INTERVAL)
        raise ConnectionError("the connection was lost")

    async def _register_worker(self, address: str, worker: ClusterWorker) -> None:
        """Add `worker` to the pool if its source hash and hash seed match. A busy worker is checked once idle."""
        reason = "it or the scheduler lacks this release of Evoscope"
        with suppress(Exception):
            if await worker.call_task(dask_tasks.get_source_hash) == dask_tasks.SOURCE_HASH:
                if (hash_seed := await worker.call_task(get_hash_seed)) == HASH_SEED:
                    await worker.call_task(load_engine)
                    await worker.call_task(dask_tasks.isolate_global_generator)
                    self._pool.add_worker(worker)
                    self._set_state("connected" if self._pool.workers else "no_workers")
                    return
                reason = f"its PYTHONHASHSEED must be {HASH_SEED}, got {hash_seed}"
        if not worker.is_removed:
            log.warning("The worker %s is rejected: %s.", address, reason)

    def _remove_worker(self, address: str, cause: type[BrokenExecutor]) -> None:
        worker = self._workers_by_address.pop(address)
        worker.stop(cause)
        self._pool.remove_worker(worker)

    def _spawn_task(self, coroutine: Any) -> None:
        self._background_tasks.add(background_task := asyncio.create_task(coroutine))
        background_task.add_done_callback(self._background_tasks.discard)

    def _set_state(self, state: Literal["connected", "unreachable", "no_workers"], cause: str = "") -> None:
        self._state, self._pool.outage_message = state, _OUTAGE_MESSAGES.get(state)
        message = self._pool.outage_message or f"Workers in the cluster: {len(self._pool.workers)}."
        if message != self._last_message:
            self._last_message = message
            log.log(logging.WARNING if self._pool.outage_message else logging.INFO, "%s%s", message, cause)


def _is_cancel_requested() -> bool:
    """Return whether the current task was cancelled. `Client.close` suppresses the `CancelledError`."""
    return (task := asyncio.current_task()) is not None and task.cancelling() > 0


def _create_client(address: str) -> Client:
    """Return an unconnected client for the scheduler at `address`."""
    security = None
    if address.startswith("tcp://"):  # Dask would load the configured certificate, which may not exist.
        require_encryption = bool(dask.config.get("distributed.comm.require-encryption"))
        security = Security(require_encryption, tls_ca_file=None)
    return Client(
        address, asynchronous=True, set_as_default=False, timeout=_SCHEDULER_TIMEOUT / 2, security=security
    )


async def _await_result(future: Any) -> Any:
    """Return the result of `future`, or None if Dask lost the task or a lost scheduler cancelled it."""
    with suppress(Exception, asyncio.CancelledError):
        return await future
    return None
