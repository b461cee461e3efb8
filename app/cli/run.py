"""`evoscope run`: a REST client. Without --url, it calls an in-process server, with no socket."""

import asyncio
import json
import secrets
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import TYPE_CHECKING, Any

import httpx

from app.cli.exit_codes import CommandError, ExitCode
from app.cli.local_key_auth import LocalKeyAuth
from app.cli.progress import JobProgressBar
from app.storage.data_directory import StorageError

if TYPE_CHECKING:
    from app.settings import Settings

type Json = dict[str, Any]
type ClientContext = AbstractAsyncContextManager[httpx.AsyncClient]

_POLL_SECONDS = 0.3
_MAX_PRINTED_TESTS = 6  # Every pair of four variants.
_RECONNECT_TIMEOUT_SECONDS = 60  # A restarted server resumes its runs.
_EXIT_CODES_BY_STATUS = {
    "finished": ExitCode.FINISHED,
    "failed": ExitCode.FAILED,
    "cancelled": ExitCode.STOPPED,
}


def parse_config(data: bytes) -> Json:
    try:
        request = json.loads(data)  # For bytes, it also accepts UTF-16 and byte order marks.
    except (ValueError, RecursionError) as error:
        raise CommandError(ExitCode.BAD_INPUT, f"The config is not JSON: {error}") from None
    if not isinstance(request, dict):
        raise CommandError(
            ExitCode.BAD_INPUT, 'The config must be an object, such as {"problem": {"kind": "onemax"}}'
        )
    return request


def create_remote_client(url: str, key: str | None, data_directory: Path) -> ClientContext:
    """Return a client of `url` that sends `key`, or else the key in `data_directory` if that server owns it."""
    try:
        base_url = httpx.URL(url if "://" in url else f"http://{url}")
        client = httpx.AsyncClient(base_url=base_url, timeout=httpx.Timeout(120, connect=10))
        if key:
            client.headers.update({b"Authorization": f"Bearer {key.strip()}".encode()})
        else:
            client.auth = LocalKeyAuth(base_url, data_directory)
    except httpx.InvalidURL as error:
        raise CommandError(ExitCode.BAD_INPUT, f"--url: {error}") from None
    except StorageError as error:
        raise CommandError(ExitCode.BAD_INPUT, str(error)) from None
    return client


@asynccontextmanager
async def create_in_process_client(settings: Settings, request: Json) -> AsyncIterator[httpx.AsyncClient]:
    from app.main import create_app

    with TemporaryDirectory(prefix="evoscope-") as data_directory:
        # Only a custom problem's run can use several workers.
        key, workers = (
            secrets.token_hex(),
            settings.workers if settings.problems or is_experiment(request) else 1,
        )
        overrides = {
            "data": Path(data_directory),
            "key": key,
            "public_url": None,
            "warm_up": False,
            "workers": workers,
        }
        app = create_app(settings.model_copy(update=overrides), announce=False)
        transport, headers = httpx.ASGITransport(app), {"Authorization": f"Bearer {key}"}
        async with (
            app.router.lifespan_context(app),
            httpx.AsyncClient(transport=transport, base_url="http://localhost", headers=headers) as client,
        ):
            yield client


def run_job(
    client_context: ClientContext, request: Json, *, quiet: bool, is_remote: bool
) -> tuple[bytes, ExitCode]:
    """Submit `request`, and return the job's final JSON and the exit code.

    If `is_remote`, keep polling while the job is paused, since another client may resume it.
    """
    interrupts: list[int] = []

    def handle_interrupt(signal_number: int, _frame: object) -> None:
        interrupts.append(signal_number)
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A second Ctrl-C does not wait.

    async def submit_and_wait() -> tuple[bytes, ExitCode]:
        async with client_context as client:
            await _wait_for_user_problems(client)
            # From here on, an interrupt must cancel the job.
            for signal_number in (signal.SIGINT, signal.SIGTERM):
                signal.signal(signal_number, handle_interrupt)
            route = "api/experiments" if is_experiment(request) else "api/runs"
            job = _parse_response(await _send_request(client, "POST", route, json.dumps(request)))
            if is_remote and not quiet:
                print(f"Watch it at {client.base_url.join(job['url'])}", file=sys.stderr)
            path, wait_while_paused = f"{route}/{job['id']}", is_remote and not request.get("paused")
            with JobProgressBar(quiet=quiet) as progress_bar:
                while not (interrupts or _is_job_done(job, wait_while_paused)):
                    progress_bar.update_from_job(job)
                    job = await _poll_job(client, path, job, interrupts)
                if interrupts:
                    # 409 means that the job has just ended.
                    await _send_request(client, "POST", f"{path}/cancel", allowed_status=409)
                response = await _send_request(client, "GET", path)
                progress_bar.update_from_job(job := _parse_response(response))
            if is_experiment(request) and not quiet:
                _print_comparison(job["comparison"])
            return response.content, ExitCode.INTERRUPTED if interrupts else _report_outcome(
                job, is_error_logged=not is_remote
            )

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return asyncio.run(submit_and_wait())
    except KeyboardInterrupt:
        raise CommandError(ExitCode.INTERRUPTED, "Interrupted.") from None


def is_experiment(request: Json) -> bool:
    return "problem" not in request and not request.keys().isdisjoint(
        ("variants", "sweep", "search", "suite", "base", "repeats")
    )


def _is_job_done(job: Json, wait_while_paused: bool) -> bool:
    """Return whether to stop polling `job`. A pause with an error, such as an exhausted quota, counts as done."""
    return job["status"] in _EXIT_CODES_BY_STATUS or (
        job["status"] == "paused" and bool(job["error"] or not wait_while_paused)
    )


def _print_comparison(comparison: Json) -> None:
    """Print a summary of `comparison` to stderr, since the full JSON is too long to read in a terminal."""
    tests = [test["sentence"] for test in comparison["tests"][:_MAX_PRINTED_TESTS]]
    notes = [note["text"] for note in comparison["notes"]]
    for line in filter(None, (comparison["verdict"], *tests, *notes)):
        print(line, file=sys.stderr)


def _report_outcome(job: Json, *, is_error_logged: bool) -> ExitCode:
    """Print the errors of `job` and return its exit code. If `is_error_logged`, skip the job's own error."""
    if job["error"] and not is_error_logged:
        print(job["error"], file=sys.stderr)
    if job.get("failed"):
        errors = {
            error_count["error"]: None
            for variant in job["variants"].values()
            for error_count in variant["errors"]
        }
        print(
            f"{job['failed']:,} of {job['total']:,} runs failed:",
            *list(errors)[:3],
            sep="\n",
            file=sys.stderr,
        )
        return ExitCode.FAILED
    return _EXIT_CODES_BY_STATUS.get(job["status"], ExitCode.STOPPED)


async def _wait_for_user_problems(client: httpx.AsyncClient) -> None:
    while (health := _parse_response(await _send_request(client, "GET", "healthz"))).get(
        "problems"
    ) == "loading":
        await asyncio.sleep(_POLL_SECONDS)
    if "warm" not in health:
        raise CommandError(
            ExitCode.SERVER_ERROR, f"{client.base_url} does not answer like an Evoscope server."
        )


async def _poll_job(client: httpx.AsyncClient, path: str, job: Json, interrupts: list[int]) -> Json:
    if job["status"] == "paused":  # `wait` does not block for a paused job.
        await asyncio.sleep(_POLL_SECONDS)
    url = f"{path}{'/progress' if 'total' in job else ''}?wait={_POLL_SECONDS}"
    deadline = monotonic() + _RECONNECT_TIMEOUT_SECONDS
    while True:
        try:
            response = await _send_request(client, "GET", url, allowed_status=404)
        except CommandError as error:
            if not isinstance(error.__cause__, httpx.HTTPError) or interrupts or monotonic() > deadline:
                raise
            await asyncio.sleep(_POLL_SECONDS)
            continue
        if response.status_code == 404:
            raise CommandError(ExitCode.STOPPED, f"Job {job['id']} has been deleted from the server.")
        return _parse_response(response)


async def _send_request(
    client: httpx.AsyncClient, method: str, path: str, body: str | None = None, allowed_status: int = 200
) -> httpx.Response:
    try:
        response = await client.request(
            method, path, content=body, headers={"Content-Type": "application/json"}
        )
        if response.status_code in (502, 504):  # From a proxy that cannot reach the server.
            response.raise_for_status()
    except httpx.HTTPError as error:
        cause = str(error) or type(error).__name__
        raise CommandError(ExitCode.SERVER_ERROR, f"{client.base_url} does not answer: {cause}") from error
    if response.is_success or response.status_code == allowed_status:
        return response
    if response.status_code == 401:
        raise CommandError(
            ExitCode.SERVER_ERROR,
            "The server needs its key, or a valid token, as --key or EVOSCOPE_KEY. "
            "For a server on this machine, its --data directory is enough.",
        )
    detail = _parse_response(response).get("detail")
    if isinstance(detail, list):
        detail = "\n".join(
            ": ".join(filter(None, (field_error["field"], field_error["msg"]))) for field_error in detail
        )
    if response.status_code in (413, 422):
        raise CommandError(ExitCode.BAD_INPUT, str(detail))
    raise CommandError(ExitCode.SERVER_ERROR, f"{response.url} answered {response.status_code}: {detail}")


def _parse_response(response: httpx.Response) -> Json:
    try:
        return dict(response.json())
    except ValueError, TypeError:
        redirect_hint = (
            f", and points to {response.headers['location']}" if response.has_redirect_location else ""
        )
        raise CommandError(
            ExitCode.SERVER_ERROR,
            f"{response.url} answered {response.status_code} without Evoscope's JSON{redirect_hint}.",
        ) from None
