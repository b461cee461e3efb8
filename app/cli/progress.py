"""The progress bar of a run or an experiment, on standard error."""

from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn


class JobProgressBar(Progress):
    def __init__(self, *, quiet: bool, transient: bool = False) -> None:
        description_column = TextColumn("{task.description}", markup=False)
        columns = (BarColumn(24), TaskProgressColumn(), TimeElapsedColumn(), description_column)
        super().__init__(
            *columns, console=Console(stderr=True, quiet=quiet), redirect_stdout=False, transient=transient
        )
        self._task_id = self.add_task("starting", total=1)

    def update_from_job(self, job: dict[str, Any]) -> None:
        """Update the bar from `job`, which is a run or an experiment's summary."""
        completed, description = describe_progress(job)
        self.update(self._task_id, completed=completed, description=description)


def describe_progress(job: dict[str, Any]) -> tuple[float, str]:
    """Return the completed fraction of `job`, and a line that describes its state."""
    if "total" in job:
        progress, description = job["done"] / job["total"], f"{job['done']:,} of {job['total']:,} runs"
    else:
        progress, description = _compute_budget_fraction(job), f"generation {job['generation']:,}"
        description += f", best {job['best']['text']}" if job["best"] else ""
        if counts := job.get("progress"):
            total = f" of {counts['total']:,}" if counts["total"] else ""
            description += (
                f", {counts['evaluated']:,}{total} evaluated in generation {counts['generation']:,}"
            )
    state = job.get("waiting") or job["status"]
    state += f" ({job['stop_reason']})" if job.get("stop_reason") else ""
    return 1 if job["status"] == "finished" else progress, f"{description}: {state}"


def _compute_budget_fraction(run: dict[str, Any]) -> float:
    stop = run["current"]["stop"]
    counts = run.get("progress") or {"evaluated": 0, "total": None, "generation": 0}
    fraction = counts["evaluated"] / counts["total"] if counts["total"] and counts["generation"] else 0
    consumed = {
        "generations": run["generation"] + fraction,
        "evaluations": run["evaluations"] + counts["evaluated"],
        "seconds": run["seconds"],
    }
    return max((amount / stop[rule] for rule, amount in consumed.items() if stop[rule]), default=0.0)
