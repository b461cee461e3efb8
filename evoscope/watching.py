"""`watch`: one run in the caller's process, with its live view in a notebook."""

import math
import time
from collections.abc import Mapping
from typing import Any, Literal

from evoscope._environment import hide_engine_frames
from evoscope._extras import require_extra
from evoscope._local_run import LocalRun
from evoscope._progress import is_in_notebook
from evoscope._requests import ComponentArgument
from evoscope.results import Result

_FRAME_SECONDS = 0.05
_INITIAL_PACE, _PACE_DOUBLING_SECONDS = (
    8,
    2,
)  # Most change happens early, and a long run should not take long.


@hide_engine_frames
def watch(
    problem: ComponentArgument,
    *,
    algorithm: ComponentArgument | None = None,
    stop: Mapping[str, Any] | None = None,
    seed: int | None = None,
    preset: str | None = None,
    workers: int = 1,
    pace: float | Literal["auto"] | None = "auto",
    height: int = 640,
    progress: bool = True,
    **config: Any,
) -> Result:
    """Like `solve`, and show the run live below the notebook's cell. Afterwards the view replays it.

    Args:
        pace: Generations per second, or None for maximum speed. "auto" starts at 8 and doubles every 2 seconds.
        height: The view's height in pixels.
        progress: It has no effect, since the view shows the progress.

    Raises:
        RuntimeError: This process is not a notebook's kernel.
    """
    if not is_in_notebook():
        raise RuntimeError(
            "watch needs a Jupyter notebook. In a script, use solve, or Client().submit and open the job's url."
        )
    with require_extra("notebook"):
        from evoscope._widget import RunWidget

    settings = {"algorithm": algorithm, "stop": stop, "seed": seed, "preset": preset}
    local_run = LocalRun(
        workers, problem=problem, pace=None if pace == "auto" else pace, **settings, **config
    )
    widget = RunWidget(local_run, height)
    widget.show()
    pacer = _Pacer(local_run.config.pace or (None if pace == "auto" else math.inf))

    def show_slice() -> float:
        widget.publish_frame()
        return pacer.wait_for_generations() if local_run.run.status == "running" else 0

    try:
        result = local_run.compute_result(show_slice, widget.publish_frame, _FRAME_SECONDS)
    except BaseException as error:
        widget.publish_failure(error)
        raise
    widget.publish_replay()
    return result


class _Pacer:
    """Releases generations at `pace` per second or, if that is None, at an exponentially increasing pace."""

    def __init__(self, pace: float | None) -> None:
        self._pace, self._slice_start_time, self._doubling_count = pace, time.monotonic(), 0.0

    def wait_for_generations(self) -> float:
        """Sleep until the next slice is due, and return its number of generations."""
        pace = self._pace or _INITIAL_PACE * 2 ** min(self._doubling_count, 30)
        if math.isinf(pace):
            return math.inf
        generation_count = math.ceil(pace * _FRAME_SECONDS)
        slice_seconds = generation_count / pace
        time.sleep(max(self._slice_start_time + slice_seconds - time.monotonic(), 0))
        self._slice_start_time = time.monotonic()
        self._doubling_count += slice_seconds / _PACE_DOUBLING_SECONDS
        return generation_count
