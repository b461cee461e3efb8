"""The trials of an experiment, in the caller's process or in child processes."""

from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack, closing
from itertools import zip_longest

from app.analysis.experiments.trials import Trial
from app.config import RunConfig
from app.engine.loop import SliceBudget
from app.experiments.batch import PendingTrial, advance_trial
from app.jit.clock import count_blocked_time
from app.own.loader import UserCodeError
from app.workers.call_executor import CallExecutor, pickle_with_modules
from evoscope._environment import GENERATION_LIMIT, SLICE_SECONDS
from evoscope.errors import ConfigError

# A finished trial with its variant's index, or None after a slice of time in which none has finished.
type TrialEvent = tuple[int, Trial] | None


def run_trials(configs: list[RunConfig], seeds: list[list[int]]) -> Generator[TrialEvent]:
    """Run each of `configs` with each seed in its list in `seeds`, in this process."""
    for index, seed in _iter_tasks(seeds):
        for trial in _iter_slices(configs[index], seed):
            yield (index, trial) if trial else None


def run_trials_in_parallel(
    configs: list[RunConfig], seeds: list[list[int]], worker_count: int, module_names: set[str]
) -> Generator[TrialEvent]:
    """Like `run_trials`, in `worker_count` processes. They get the current globals of `module_names`."""
    try:
        payload = pickle_with_modules(configs, module_names)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise ConfigError(
            "workers",
            f"A declared function, or a variable that it uses, cannot be sent to another process: {cause}",
        ) from None
    tasks = _iter_tasks(seeds)
    running: dict[Future[Trial], tuple[CallExecutor, int]] = {}

    def submit_next_task(executor: CallExecutor) -> None:
        if task := next(tasks, None):
            running[executor.submit_task(_finish_trial, *task)] = executor, task[0]

    with ExitStack() as stack:
        for _ in range(min(worker_count, sum(map(len, seeds)))):
            submit_next_task(stack.enter_context(closing(CallExecutor(payload))))
        while running:
            yield None
            for future in wait(running, SLICE_SECONDS, FIRST_COMPLETED).done:
                executor, index = running.pop(future)
                try:
                    executor.loaded.result()
                    trial = future.result()
                    submit_next_task(executor)
                except BrokenExecutor:
                    raise UserCodeError(
                        "A worker process died in a trial. Is memory short, or does the code crash?"
                    ) from None
                yield index, trial


def _iter_tasks(seeds: list[list[int]]) -> Iterator[tuple[int, int]]:
    """Yield each index into `seeds` with each of its seeds. Variants alternate, so that all advance equally."""
    return (
        (index, seed) for row in zip_longest(*seeds) for index, seed in enumerate(row) if seed is not None
    )


def _iter_slices(config: RunConfig, seed: int) -> Iterator[Trial | None]:
    """Yield None after each slice of the trial of `config` and `seed`, and the trial after the last."""
    config, pending_trial, state = config.with_fields(seed=seed), PendingTrial(seed), None
    while True:
        budget = SliceBudget(
            seconds=SLICE_SECONDS, elapsed_seconds=pending_trial.seconds, max_generation=GENERATION_LIMIT
        )
        outcome = advance_trial(config, pending_trial, state, budget)
        if isinstance(outcome, Trial):
            yield outcome
            return
        pending_trial, state = outcome[0], outcome[1].load_value()
        yield None


def _finish_trial(configs: list[RunConfig], index: int, seed: int) -> Trial:
    count_blocked_time(True)
    return next(filter(None, _iter_slices(configs[index], seed)))
