"""Assigning workers to tasks, so that no user's long task makes another user wait.

A kernel cannot be interrupted. So a long task that delays another user moves to the background lane: it keeps its
process, at a low priority, and a new process replaces it. If the lane is full, the task is aborted and waits for the
lane. A cluster cannot add processes, so its lane is all of its workers but one.
"""

import asyncio
from collections import Counter
from time import monotonic

from app.workers.pool_task import LONG_TASK_SECONDS, PoolTask, Priority
from app.workers.worker import LocalWorker, Worker, WorkerUnreachableError

_MAX_CREDIT_SECONDS = 0.5
_EQUAL_PRIORITY_PERIOD = 4  # One grant in this many ignores the priority, so that batch work never starves.
_IDLE_TIMEOUT = 5.0  # For a background process, which the job's next slice can reuse.


class Dispatcher:
    def __init__(self, worker_count: int, max_background_tasks: int) -> None:
        """Create `worker_count` local workers. A count of 0 means a cluster."""
        self.workers: list[Worker] = [LocalWorker() for _ in range(worker_count)]
        self.waiting_tasks: list[PoolTask] = []
        self.running_tasks: list[PoolTask] = []
        self._is_cluster, self._max_background_tasks = worker_count == 0, max_background_tasks
        self._idle_workers = list(self.workers)
        self._idle_background_workers: dict[Worker, asyncio.TimerHandle] = {}
        self._grant_count = 0
        self._served_seconds: dict[str, float] = {}  # Elapsed in workers, by group.
        self._virtual_time = 0.0

    def enqueue_task(self, task: PoolTask) -> None:
        # Idle time earns no credit: a group that returns starts level with those being served.
        served_seconds = self._served_seconds.get(task.account.group, 0.0)
        self._served_seconds[task.account.group] = max(
            served_seconds, self._virtual_time - _MAX_CREDIT_SECONDS
        )
        self.waiting_tasks.append(task)
        self._dispatch_tasks()

    def release_worker(self, task: PoolTask) -> None:
        """Return the worker of the ended `task` to the idle workers."""
        self.running_tasks.remove(task)
        self._served_seconds[task.account.group] += task.elapsed_seconds
        worker = task.worker
        if worker.is_removed:
            self.remove_worker(worker)
        elif worker in self.workers:
            self._idle_workers.append(worker)
        else:
            timer = asyncio.get_running_loop().call_later(_IDLE_TIMEOUT, self._stop_idle_worker, worker)
            self._idle_background_workers[worker] = timer
        self._dispatch_tasks()

    def add_worker(self, worker: Worker) -> None:
        self.workers.append(worker)
        self._idle_workers.append(worker)
        self._dispatch_tasks()

    def remove_worker(self, worker: Worker) -> None:
        self.workers = [other for other in self.workers if other is not worker]
        self._idle_workers = [other for other in self._idle_workers if other is not worker]
        for task in self.waiting_tasks:
            if task.required_worker is worker and not task.worker_future.done():
                task.worker_future.set_exception(WorkerUnreachableError())

    def rebalance_workers(self) -> None:
        """Free the workers of long tasks that delay another user, and share a full lane evenly."""
        eligible = self._get_eligible_tasks()
        delayed_tasks = [
            task for task in eligible if not task.is_background and task.priority is not Priority.WARM_UP
        ]
        for task in list(self.running_tasks):
            is_blocking = task.is_long and not (task.is_background or task.abort_error)
            if is_blocking and self._background_capacity and any(_must_yield(task, t) for t in delayed_tasks):
                self._move_to_background(task)
        background_tasks = self._get_background_tasks()
        if background_tasks and len(background_tasks) >= self._background_capacity:
            counts = Counter(task.account.user_id for task in background_tasks)
            ((user_id, max_count),) = counts.most_common(1)
            # A user's oldest task is never aborted here, so each user's work advances.
            if any(task.is_background and counts[task.account.user_id] < max_count - 1 for task in eligible):
                [task for task in background_tasks if task.account.user_id == user_id][-1].abort_task(
                    WorkerUnreachableError()
                )
        self._dispatch_tasks()

    def close(self) -> None:
        for worker in {
            *self.workers,
            *self._idle_background_workers,
            *(task.worker for task in self.running_tasks),
        }:
            worker.stop()
        self.workers, self._idle_workers = [], []

    @property
    def _background_capacity(self) -> int:
        return max(len(self.workers) - 1, 0) if self._is_cluster else self._max_background_tasks

    def _get_background_tasks(self) -> list[PoolTask]:
        return [task for task in self.running_tasks if task.is_background]

    def _count_long_tasks(self, *, merge_shards: bool = False) -> Counter[str]:
        """Return the count by user id. With `merge_shards`, the shards of one job count once."""
        user_ids = {
            task.job_id if merge_shards and task.is_shard else task: task.account.user_id
            for task in self.running_tasks
            if task.is_background or task.is_long
        }
        return Counter(user_ids.values())

    def _get_eligible_tasks(self) -> list[PoolTask]:
        """Return the waiting tasks, except those of users who have as many long tasks as there are workers."""
        self.waiting_tasks = [task for task in self.waiting_tasks if not task.worker_future.done()]
        counts = self._count_long_tasks()
        # One run's shards can fill the workers, so they count as one against its user's other work.
        merged_counts = self._count_long_tasks(merge_shards=True) if counts else counts
        return [
            task
            for task in self.waiting_tasks
            if (counts if task.is_shard else merged_counts).get(task.account.user_id, 0) < len(self.workers)
            or (task.account.is_host and not task.is_background)
        ]

    def _move_to_background(self, task: PoolTask) -> None:
        is_full = len(self._get_background_tasks()) >= self._background_capacity
        task.is_background = True
        if is_full:
            task.abort_task(WorkerUnreachableError())
        elif isinstance(task.worker, LocalWorker):
            task.worker.lower_priority()
            self.remove_worker(task.worker)
            self.add_worker(LocalWorker())

    def _stop_idle_worker(self, worker: Worker) -> None:
        del self._idle_background_workers[worker]
        worker.stop()

    def _can_start_task(self, task: PoolTask, has_background_capacity: bool) -> bool:
        if task.is_background and not self._is_cluster:
            return has_background_capacity
        if task.is_background and not has_background_capacity:
            return False
        return (
            task.required_worker in self._idle_workers if task.required_worker else bool(self._idle_workers)
        )

    def _dispatch_tasks(self) -> None:
        while task := self._select_task():
            task.check_account()
            if not task.worker_future.done():
                task.worker_future.set_result(self._acquire_worker(task))
                self.running_tasks.append(task)

    def _select_task(self) -> PoolTask | None:
        has_background_capacity = len(self._get_background_tasks()) < max(self._background_capacity, 1)
        ready = [
            task for task in self._get_eligible_tasks() if self._can_start_task(task, has_background_capacity)
        ]
        if not ready:
            return None
        self._grant_count += 1
        min_priority = Priority.WATCHED if self._grant_count % _EQUAL_PRIORITY_PERIOD else Priority.BATCH
        served_seconds, counts = self._served_seconds, self._count_long_tasks()
        self._virtual_time = max(
            self._virtual_time, min(served_seconds[task.account.group] for task in ready)
        )
        return min(
            ready,
            key=lambda task: (
                task.priority is Priority.WARM_UP,
                counts.get(task.account.user_id, 0) if task.is_background else 0,
                not (counts and _is_delayed_host_request(task)),
                max(task.priority, min_priority),
                served_seconds[task.account.group],
            ),
        )

    def _acquire_worker(self, task: PoolTask) -> Worker:
        def count_cached_keys(worker: Worker) -> int:
            return len(worker.cached_keys & task.cached_keys)

        if not task.is_background or self._is_cluster:
            worker = task.required_worker or max(self._idle_workers, key=count_cached_keys)
            self._idle_workers.remove(worker)
        elif self._idle_background_workers:
            worker = max(self._idle_background_workers, key=count_cached_keys)
            self._idle_background_workers.pop(worker).cancel()
        else:
            worker = LocalWorker()
            worker.lower_priority()
        return worker


def _must_yield(long_task: PoolTask, delayed_task: PoolTask) -> bool:
    is_other_user = delayed_task.account.user_id != long_task.account.user_id
    return is_other_user or (long_task.is_shard and not delayed_task.is_shard)


def _is_delayed_host_request(task: PoolTask) -> bool:
    """Return whether `task` is an interactive host request that has been queued for too long."""
    is_interactive = task.account.is_host and task.priority is Priority.WATCHED
    return is_interactive and monotonic() - task.queue_time > LONG_TASK_SECONDS
