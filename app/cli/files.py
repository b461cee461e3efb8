"""The options of `evoscope run` that read the problem from a file, and write the best solution to one."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from app.cli.exit_codes import CommandError, ExitCode
from app.cli.run import Json, is_experiment
from app.core.errors import FieldValidationError
from app.engine.problem_files import (
    check_export_format,
    export_local_file,
    get_export_format,
    import_local_file,
)


def add_problem_file(request: Json, path: Path, assignments: list[str], *, quiet: bool) -> None:
    """Add the settings in the file at `path` to the problem of `request`, whose own settings take precedence.

    `assignments` are the import's options, each as NAME=VALUE. Unless `quiet`, print how the file was read.
    """
    options = {}
    for assignment in assignments:
        name, separator, options[name] = assignment.partition("=")
        if not separator:
            raise CommandError(ExitCode.BAD_INPUT, f"--option must be NAME=VALUE, got {assignment!r}")
    problem = _get_problem(request)
    with _translate_errors("--file"):
        imported = import_local_file(problem.get("kind"), path, options)
    problem.update(imported.problem | problem)
    if not quiet:
        print(f"{path.name}:", *filter(None, imported.notes), file=sys.stderr)


def check_export_paths(request: Json, paths: list[Path]) -> None:
    """Raise `CommandError` unless the best solution of `request` can be written to each of `paths`."""
    if is_experiment(request):
        raise CommandError(ExitCode.BAD_INPUT, "--export needs a run, but the config is an experiment")
    for path in paths:
        with _translate_errors("--export"):
            check_export_format(_get_problem(request).get("kind"), get_export_format(path))
        if not path.parent.is_dir():
            raise CommandError(ExitCode.BAD_INPUT, f"--export: The directory {path.parent} does not exist")


def export_best_solution(run_json: bytes, paths: list[Path]) -> None:
    """Write the best solution in `run_json`, if it has one, to each of `paths`."""
    run = json.loads(run_json)
    for path in paths if run["best"] else ():
        with _translate_errors("--export"):
            export_local_file(run["config"]["problem"], run["best"], path)


def _get_problem(request: Json) -> Json:
    config = request.get("base") if is_experiment(request) else request
    problem = config.get("problem") if isinstance(config, dict) else None
    return problem if isinstance(problem, dict) else {}


@contextmanager
def _translate_errors(option: str) -> Iterator[None]:
    try:
        yield
    except FieldValidationError as error:
        message = ": ".join(filter(None, (option, error.field, error.message)))
        raise CommandError(ExitCode.BAD_INPUT, message) from None
    except OSError as error:
        raise CommandError(ExitCode.BAD_INPUT, f"{option}: {error.filename}: {error.strerror}") from None
