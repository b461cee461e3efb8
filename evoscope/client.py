"""`Client`: runs and experiments on a server."""

import math
import os
import sys
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

from app.settings import Settings
from evoscope._connection import Connection, UnreachableError
from evoscope._coursework import CourseworkClient
from evoscope._progress import show_progress
from evoscope._requests import (
    ComponentArgument,
    Json,
    SweepArgument,
    build_experiment_request,
    build_run_request,
    reject_declaration,
)
from evoscope.errors import ServerError
from evoscope.experiment_results import ExperimentResult
from evoscope.results import Frame, Result

_POLL_SECONDS = 0.3
_TRIAL_PAGE_SIZE = 1000
_RECONNECT_TIMEOUT_SECONDS = 60  # A restarted server resumes its jobs.


@dataclass(frozen=True)
class Job:
    """A run that was submitted to a server. `url` is the page that shows it live."""

    id: str
    url: str


class Client(CourseworkClient):
    """A connection to an Evoscope server, which computes, shows and stores the runs.

    Args:
        url: The server's address. The default is EVOSCOPE_URL, or else the server on this machine.
        key: Its key or a personal token. The default is EVOSCOPE_KEY, or else the key in `data`, which is sent
            only to the server that owns that directory.
        data: The data directory of a server on this machine, if it is not the default or EVOSCOPE_DATA.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, *, data: str | os.PathLike[str] | None = None
    ) -> None:
        settings = Settings()
        self._connection = Connection(
            url or os.environ.get("EVOSCOPE_URL") or settings.url,
            key or settings.key,
            Path(data).expanduser() if data else settings.data,
        )

    def submit(self, problem: Mapping[str, Any], **config: Any) -> Job:
        """Start a run, and return at once. `problem` and `config` are as for `evoscope.solve`, without declarations."""
        request = build_run_request(reject_declaration, problem=problem, **config)
        run = self._connection.request_json("POST", "api/runs", request)
        return Job(run["id"], self._get_page_url(run))

    def wait(self, job: Job | str, *, timeout: float | None = None, progress: bool = True) -> Result:
        """Return the result of `job`, a `Job` or a run's id, once it has ended or is paused.

        `progress` shows a progress bar. After `timeout` seconds or Ctrl-C, the run continues on the server.

        Raises:
            TimeoutError: The run is still active after `timeout` seconds.
            ServerError: The run failed, or the server has been unreachable for a minute.
        """
        run = self._wait_until_inactive(path := _get_run_path(job), timeout, progress)
        if run["status"] == "failed":
            raise ServerError(f"Run {run['id']} failed: {run['error']}")
        if run["best"] is None:
            raise ServerError(
                f"Run {run['id']} is {run['status']}, and has no generation. {run['error'] or ''}".strip()
            )
        history = self._connection.request_json("GET", f"{path}/history")
        # Another client may have resumed the run since.
        history = {name: column[: run["generation"] + 1] for name, column in history.items()}
        front = None
        # Every multi-objective run records this metric, and no other may.
        if "front_size" in history or run["best"].get("keeps_front"):
            front = self._connection.request_json("GET", f"{path}/front?generation={run['generation']}")
        archive = None
        if run["config"]["algorithm"]["kind"] == "map_elites":
            archive = self._connection.request_json("GET", f"{path}/archive?generation={run['generation']}")
        return Result.from_json(run, history, front, archive, self._get_page_url(run))

    def solve(self, problem: Mapping[str, Any], *, progress: bool = True, **config: Any) -> Result:
        """`submit` `problem` with `config`, and `wait` with `progress`. Ctrl-C cancels and returns the best so far."""
        job = self.submit(problem, **config)
        self._wait_or_cancel(_get_run_path(job), "", progress)
        return self.wait(job, progress=False)

    def stream(self, job: Job | str) -> Iterator[Frame]:
        """Yield generations of `job` until it ends: at most 30 a second, and always the last.

        Raises:
            ServerError: The run failed, or the connection was lost.
        """
        for message in self._connection.stream_messages(_get_run_path(job)):
            if message["type"] == "frame":
                yield Frame.from_json(message)
            elif message["type"] == "status" and (run := message["run"])["status"] == "failed":
                raise ServerError(f"Run {run['id']} failed: {run['error']}")

    def cancel(self, job: Job | str) -> None:
        """Cancel `job`, unless it has ended. `wait` then returns its best so far."""
        self._cancel_job(_get_run_path(job))

    def compare(
        self,
        problem: Mapping[str, Any] | None = None,
        variants: Mapping[str, Mapping[str, Any]] | None = None,
        *,
        sweep: SweepArgument | None = None,
        search: Mapping[str, Any] | None = None,
        suite: Mapping[str, ComponentArgument] | None = None,
        repeats: int = 30,
        seed: int | None = None,
        progress: bool = True,
        **settings: Any,
    ) -> ExperimentResult:
        """Run an experiment on the server, and wait for it. The arguments are those of `evoscope.compare`."""
        arguments = {
            "problem": problem,
            "variants": variants,
            "sweep": sweep,
            "search": search,
            "suite": suite,
            "repeats": repeats,
            "seed": seed,
        }
        request = build_experiment_request(reject_declaration, **arguments, **settings)
        path = f"api/experiments/{self._connection.request_json('POST', 'api/experiments', request)['id']}"
        self._wait_or_cancel(path, "/progress", progress)
        experiment = self._connection.request_json("GET", path)
        if experiment["status"] == "failed":
            raise ServerError(f"Experiment {experiment['id']} failed: {experiment['error']}")
        for name, variant in experiment["variants"].items():
            variant["runs"] = self._fetch_trial_details(path, name, variant["runs"])
        return ExperimentResult.from_json(experiment, self._get_page_url(experiment))

    def close(self) -> None:
        """Close the connection. Runs continue on the server."""
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Client({str(self._connection.url)!r})"

    def _fetch_trial_details(self, path: str, variant_name: str, runs: list[Json]) -> list[Json]:
        """Return `runs` of the variant `variant_name` of the experiment at `path`, each with `best` and `curve`."""
        detailed_runs: list[Json] = []
        for page in batched(runs, _TRIAL_PAGE_SIZE, strict=False):
            query = {
                "variant": variant_name,
                "cursor": page[0]["seed"],
                "limit": len(page),
                "details": "true",
            }
            detailed_runs += self._connection.request_json("GET", f"{path}/runs?{urlencode(query)}")["items"]
        return detailed_runs

    def _get_page_url(self, job: Json) -> str:
        return str(self._connection.url.join(job["url"]))

    def _wait_or_cancel(self, path: str, progress_suffix: str, progress: bool) -> None:
        try:
            job = self._wait_until_inactive(path + progress_suffix, None, progress)
        except KeyboardInterrupt:
            self._cancel_job(path)
            print("Interrupted. The result is what the server had found so far.", file=sys.stderr)
        else:
            if job["status"] == "paused" and job["error"]:
                print(f"The server paused the job: {job['error']}", file=sys.stderr)

    def _cancel_job(self, path: str) -> None:
        try:
            self._connection.request_json("POST", f"{path}/cancel")
        except ServerError as error:
            if error.status_code != 409:  # It has already ended.
                raise

    def _wait_until_inactive(self, path: str, timeout: float | None, progress: bool) -> Json:
        response_time = time.monotonic()
        deadline = response_time + (math.inf if timeout is None else timeout)
        with show_progress(progress) as update_progress:
            while True:
                try:
                    job = self._connection.request_json("GET", f"{path}?wait={_POLL_SECONDS}")
                except UnreachableError:
                    if time.monotonic() >= min(deadline, response_time + _RECONNECT_TIMEOUT_SECONDS):
                        raise
                    time.sleep(_POLL_SECONDS)
                    continue
                if job["status"] not in ("queued", "running"):
                    return job
                update_progress(job)
                if (response_time := time.monotonic()) >= deadline:
                    raise TimeoutError(f"Run {job['id']} is still {job['status']} after timeout={timeout} s")


def _get_run_path(job: Job | str) -> str:
    return f"api/runs/{job.id if isinstance(job, Job) else job}"
