"""`solve`: one run in the caller's process."""

from collections.abc import Mapping
from typing import Any

from evoscope._environment import hide_engine_frames
from evoscope._local_run import LocalRun
from evoscope._progress import show_progress
from evoscope._requests import ComponentArgument
from evoscope.results import Result


@hide_engine_frames
def solve(
    problem: ComponentArgument,
    *,
    algorithm: ComponentArgument | None = None,
    stop: Mapping[str, Any] | None = None,
    seed: int | None = None,
    preset: str | None = None,
    workers: int = 1,
    progress: bool = True,
    **config: Any,
) -> Result:
    """Run an evolutionary algorithm in this process. Ctrl-C stops it and returns the best so far.

    Args:
        problem: A function declared with `@problem`, or settings such as `{"kind": "onemax", "length": 100}`.
        algorithm: Settings such as `{"population": 50, "crossover": my_crossover}`, or a class declared with
            `@algorithm`. The default is the problem's best preset.
        stop: Stop criteria, such as `{"evaluations": 20_000}`. The default is the problem's.
        seed: The same seed and settings give the same run, here and on a server. The default is random.
        preset: The name of a preset of the problem, which `algorithm` then overrides.
        workers: The number of processes that share the calls of a slow declared function. The result is the same.
        progress: Whether to show a progress bar in a terminal or a notebook.
        **config: Other fields of a run config, such as `edits` and `name`. `pace` and `paused` have no effect.

    Raises:
        ConfigError: A setting is invalid.
        UserCodeError: A declared function raised an exception or returned an invalid result.
    """
    local_run = LocalRun(
        problem=problem, algorithm=algorithm, stop=stop, seed=seed, preset=preset, workers=workers, **config
    )
    with show_progress(progress) as update_progress:

        def report_progress() -> None:
            update_progress(local_run.run.to_outline_json(""))

        return local_run.compute_result(report_progress, report_progress)
