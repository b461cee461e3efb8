"""The `evoscope` command."""

import logging
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

# Each command imports what it needs, so that --help and an error in the options are instant.
if TYPE_CHECKING:
    from app.settings import Settings


class DefaultCommandGroup(TyperGroup):
    """Makes `serve` the default command, so that `evoscope --port 9000` means `evoscope serve --port 9000`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        is_command_missing = not args or (args[0].startswith("-") and args[0] != "--help")
        return super().parse_args(ctx, ["serve", *args] if is_command_missing else args)


cli = typer.Typer(cls=DefaultCommandGroup, add_completion=False, pretty_exceptions_enable=False)

DataOption = Annotated[
    Path | None, typer.Option(help="The data directory.", show_default="your user data directory")
]
WorkersOption = Annotated[
    int | None, typer.Option(help="Worker processes.", show_default="one per core, up to 4")
]
ProblemsOption = Annotated[Path | None, typer.Option(metavar="FILE.py", help="A file of your own problems.")]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="A Dask scheduler, whose workers do the computing.")
]


@cli.callback()
def describe_cli() -> None:
    """Genetic algorithms, evolving live in the browser. With no command, serve and open the browser."""


@cli.command("serve")
def start_server(
    host: Annotated[
        str | None, typer.Option(help="The address to listen on.", show_default="127.0.0.1")
    ] = None,
    port: Annotated[int | None, typer.Option(help="The port to listen on.", show_default="8000")] = None,
    data: DataOption = None,
    workers: WorkersOption = None,
    problems: ProblemsOption = None,
    scheduler: SchedulerOption = None,
    lessons: Annotated[Path | None, typer.Option(help="A directory of your own lessons.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not open the browser.")] = False,
    share: Annotated[
        bool, typer.Option("--share", help="Serve the local network, so that phones can join.")
    ] = False,
) -> None:
    """Serve the pages and the API. Each option is also an EVOSCOPE_* variable."""
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, _abort_startup)
    settings = _load_settings(
        1,
        host=host,
        port=port,
        data=data,
        workers=workers,
        problems=problems,
        scheduler=scheduler,
        lessons=lessons,
        no_browser=no_browser or None,
        share=share or None,
    )
    from app.cli import serve

    try:
        serve.run_server(settings)
    except serve.StartupError as error:
        _exit_with_error(str(error), 1)


@cli.command("run")
def run_config(
    config: Annotated[
        typer.FileBinaryRead,
        typer.Argument(metavar="CONFIG.json", help="A run or an experiment; - reads standard input."),
    ],
    url: Annotated[
        str | None,
        typer.Option(envvar="EVOSCOPE_URL", help="A server to submit it to.", show_default="run here"),
    ] = None,
    key: Annotated[
        str | None,
        typer.Option(
            envvar="EVOSCOPE_KEY", help="That server's key, or a token.", show_default="the key in --data"
        ),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(
            help="With --url: a local server's data directory.", show_default="your user data directory"
        ),
    ] = None,
    workers: WorkersOption = None,
    problems: ProblemsOption = None,
    scheduler: SchedulerOption = None,
    file: Annotated[
        Path | None, typer.Option(help="A file to read the problem from. The config gives its kind.")
    ] = None,
    option: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An option for reading --file.")
    ] = None,
    export: Annotated[
        list[Path] | None, typer.Option(help="A file for the best solution. Its extension is the format.")
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Show no progress.")] = False,
) -> None:
    """Execute a run or an experiment, and print the result as JSON. Ctrl-C cancels it.

    Exit codes: 0 finished, 1 failed, 2 invalid config, 3 server error, 4 stopped by another client, 130 Ctrl-C.
    """
    from app.cli import run
    from app.cli.exit_codes import CommandError, ExitCode

    logger = logging.getLogger("evoscope")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
    logger.getChild("events").setLevel(logging.WARNING)
    logger.getChild("refusals").setLevel(logging.ERROR)  # The command prints rejections itself.
    if url and (workers or problems or scheduler):
        _exit_with_error(
            "With --url, the server decides --workers, --problems and --scheduler.", ExitCode.BAD_INPUT
        )
    if option and not file:
        _exit_with_error("--option needs --file.", ExitCode.BAD_INPUT)
    try:
        request = run.parse_config(config.read())
        if file or export:
            from app.cli import files
        if file:
            files.add_problem_file(request, file, option or [], quiet=quiet)
        if export:
            files.check_export_paths(request, export)
        if url:
            server = run.create_remote_client(url, key, _load_settings(ExitCode.BAD_INPUT, data=data).data)
        else:
            server = run.create_in_process_client(
                _load_settings(ExitCode.BAD_INPUT, workers=workers, problems=problems, scheduler=scheduler),
                request,
            )
        result, exit_code = run.run_job(server, request, quiet=quiet, is_remote=bool(url))
        sys.stdout.buffer.write(result + b"\n")
        if export:
            files.export_best_solution(result, export)
    except CommandError as error:
        _exit_with_error(error.message, error.code)
    raise typer.Exit(exit_code)


@cli.command("key")
def print_key(data: DataOption = None) -> None:
    """Print the key that every client of the server needs."""
    from app.storage.data_directory import StorageError
    from app.storage.key_file import read_key, read_or_create_key

    settings = _load_settings(1, data=data)
    try:
        # An explicit --data asks for that directory's key, whatever EVOSCOPE_KEY holds in this shell.
        key = (read_key(data) or settings.key) if data else (settings.key or read_key(settings.data))
        if key is None:
            key = read_or_create_key(settings.data)
            typer.echo(f"{settings.data} had no key, so a new one was generated.", err=True)
    except StorageError as error:
        _exit_with_error(str(error), 1)
    typer.echo(key)


@cli.command("backup")
def back_up_database(
    file: Annotated[Path, typer.Argument(help="A new file.")], data: DataOption = None
) -> None:
    """Copy all runs, experiments and tokens to one file. The server may be running."""
    from app.storage.backup import create_backup
    from app.storage.data_directory import StorageError

    try:
        create_backup(data_directory := _load_settings(1, data=data).data, file)
    except StorageError as error:
        _exit_with_error(str(error), 1)
    typer.echo(f"Backed {data_directory} up to {file} ({file.stat().st_size / 1e6:,.1f} MB).", err=True)


@cli.command("restore")
def restore_database(
    file: Annotated[Path, typer.Argument(help="A backup.")], data: DataOption = None
) -> None:
    """Replace the data directory's database with a backup, and keep the old one. Stop the server first."""
    from app.storage import backup
    from app.storage.data_directory import StorageError

    try:
        previous_store_path = backup.restore_backup(file, data_directory := _load_settings(1, data=data).data)
    except StorageError as error:
        _exit_with_error(str(error), 1)
    typer.echo(
        f"Restored {file} into {data_directory}."
        + (f" Its old store is in {previous_store_path}." if previous_store_path else ""),
        err=True,
    )


@cli.command("rehearse")
def check_lessons(
    files: Annotated[list[Path], typer.Argument(help="Lessons in Markdown.")],
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds to try each claim on.")] = 10,
) -> None:
    """Check lessons, and count the seeds on which each step's claim holds."""
    from app.lessons.verification import verify_lessons

    if not verify_lessons(files, seeds, typer.echo):
        raise typer.Exit(1)


def _load_settings(exit_code: int, **options: Any) -> Settings:
    from pydantic import ValidationError

    from app.core.errors import format_validation_error
    from app.settings import Settings

    try:
        return Settings(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        _exit_with_error(
            "; ".join(": ".join(format_validation_error(field_error)) for field_error in error.errors()),
            exit_code,
        )


def _abort_startup(*_: object) -> NoReturn:
    """Exit immediately: there is no state to save yet, and an interrupted import can raise any exception."""
    os.write(2, b"Stopped while starting.\n")
    os._exit(0)


def _exit_with_error(message: str, exit_code: int) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(exit_code)
