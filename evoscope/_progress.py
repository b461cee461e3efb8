"""The progress bar, in a terminal or a notebook. It disappears when its job ends."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape

from evoscope._requests import Json

type ProgressCallback = Callable[[Json], None]


def is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def show_progress(is_enabled: bool) -> Iterator[ProgressCallback]:
    """Yield a function that shows the progress of a job's JSON, if `is_enabled` and a user can see it."""
    if is_enabled and is_in_notebook():
        with _show_notebook_progress() as update_progress:
            yield update_progress
    elif is_enabled and sys.stderr is not None and sys.stderr.isatty():
        from app.cli.progress import JobProgressBar

        with JobProgressBar(quiet=False, transient=True) as progress_bar:
            yield progress_bar.update_from_job
    else:
        yield lambda _job: None


@contextmanager
def _show_notebook_progress() -> Iterator[ProgressCallback]:
    # Rich's bar needs ipywidgets in a notebook. An updatable display needs nothing.
    from IPython.display import DisplayHandle

    from app.cli.progress import describe_progress

    def render_bar(fraction: float, description: str) -> Json:
        bar = f'<progress value="{fraction:.3f}" style="width: 16em; vertical-align: middle"></progress>'
        return {"text/html": f"{bar} {fraction:.0%} · {escape(description)}"}

    handle = DisplayHandle()
    handle.display(render_bar(0, "starting"), raw=True)
    try:
        yield lambda job: handle.update(render_bar(*describe_progress(job)), raw=True)
    finally:
        handle.update({"text/plain": ""}, raw=True)
