"""`read_problem`: a problem's settings from a file."""

import sys
from os import PathLike
from pathlib import Path

from app.engine.problem_files import import_local_file
from evoscope._environment import hide_engine_frames, translate_validation_errors
from evoscope._requests import Json


@hide_engine_frames
def read_problem(kind: str, path: str | PathLike[str], /, *, notes: bool = True, **options: object) -> Json:
    """Read a file as the run page does, and return the problem's settings, for `solve` or `compare`.

    Args:
        kind: A problem that reads files, such as `"tsp"`.
        path: The file.
        notes: Whether to print how the file was read, on standard error.
        **options: The options of the import, such as `sheet="May"` or `latitude=3`. Columns count from 1.

    Raises:
        ConfigError: The file is malformed, or ambiguous without a further option.
    """
    with translate_validation_errors():
        imported = import_local_file(kind, Path(path), {name: str(value) for name, value in options.items()})
    if notes:
        print(f"{Path(path).name}:", *filter(None, imported.notes), file=sys.stderr)
    return imported.problem
