"""The queue of pending trials. Order affects no result, so it is chosen to advance all variants evenly."""

import math
from collections import deque
from dataclasses import dataclass

from app.core.state import State
from app.experiments.batch import BatchResult, PendingTrial
from app.workers.argument_cache import CachedArgument

_MAX_BATCH_SIZE = 500
_OVERRUN_SECONDS = 0.025
_LARGE_STATE_BYTES = 2_000_000  # Sending a larger state takes as long as a short slice.


@dataclass(eq=False)
class VariantQueue:
    """The unstarted trials of one variant."""

    variant: int
    seeds: deque[int]
    trial_seconds: float = math.inf  # Estimated duration of one trial.
    may_overrun: bool = True  # A generation may exceed a slice. Initially, kernels may need compiling.
    is_isolated: bool = False  # Set after a worker crash: trials then run singly to identify the cause.


@dataclass(frozen=True)
class Batch:
    variant_queue: VariantQueue
    trials: list[PendingTrial]
    state: CachedArgument[State] | None = None


class TrialQueue:
    def __init__(
        self, seeds: list[list[int]], started_trials: list[tuple[int, PendingTrial, CachedArgument[State]]]
    ) -> None:
        self._variant_queues = [
            VariantQueue(variant, deque(pending_seeds)) for variant, pending_seeds in enumerate(seeds)
        ]
        self._started_batches = deque(
            Batch(self._variant_queues[variant], [trial], state) for variant, trial, state in started_trials
        )
        for variant, trial, _ in started_trials:
            self._variant_queues[variant].seeds.remove(trial.seed)

    def take_batch(self, seconds: float) -> Batch | None:
        """Return a batch for a slice of `seconds`. Started trials go first, which limits them to one per worker."""
        if self._started_batches:
            batch = self._started_batches.popleft()
        elif (
            variant_queue := max(self._variant_queues, key=lambda variant_queue: len(variant_queue.seeds))
        ).seeds:
            batch = Batch(variant_queue, [PendingTrial(variant_queue.seeds.popleft())])
        else:
            return None
        variant_queue = batch.variant_queue
        # No trials are appended to one that has exceeded the slice.
        seconds_per_trial = max(variant_queue.trial_seconds, batch.trials[0].seconds)
        extra_count = (
            0
            if variant_queue.is_isolated
            else min(int(seconds / seconds_per_trial), len(variant_queue.seeds), _MAX_BATCH_SIZE)
        )
        batch.trials.extend(PendingTrial(variant_queue.seeds.popleft()) for _ in range(extra_count))
        return batch

    def record_result(self, batch: Batch, result: BatchResult, seconds: float) -> None:
        """Update the duration estimates from `result`, and requeue the incomplete trials of `batch`."""
        variant_queue, completed_trials = batch.variant_queue, result.completed_trials
        state = result.unfinished[1].content if result.unfinished else None
        # The duration of generation 0 does not predict that of later generations.
        is_duration_unknown = state is not None and (
            state.generation == 0 or state.population.genomes.nbytes > _LARGE_STATE_BYTES
        )
        variant_queue.may_overrun = is_duration_unknown or result.seconds > seconds + _OVERRUN_SECONDS
        if completed_trials:
            variant_queue.trial_seconds = max(
                sum(trial.seconds for trial in completed_trials) / len(completed_trials), 1e-6
            )
        if result.unfinished:
            trial, cached_state = result.unfinished
            self._started_batches.append(Batch(variant_queue, [trial], cached_state))
        unstarted_trials = batch.trials[len(completed_trials) + bool(result.unfinished) :]
        variant_queue.seeds.extendleft(trial.seed for trial in reversed(unstarted_trials))

    def split_batch(self, batch: Batch) -> None:
        """Requeue `batch`, which crashed its worker, so that its trials run one at a time."""
        batch.variant_queue.is_isolated = True
        self._started_batches.append(Batch(batch.variant_queue, batch.trials[:1], batch.state))
        batch.variant_queue.seeds.extendleft(trial.seed for trial in reversed(batch.trials[1:]))
