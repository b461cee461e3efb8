"""Import of a problem from a file, and export of a solution to one, for every interface."""

from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from app.core.errors import FieldValidationError, prefix_field_path
from app.core.problem import Json, Problem
from app.formats.protocols import FileExporter, FileImporter
from app.formats.text import FileParseError, ImportResult
from app.problems import PROBLEMS

_MAX_LISTED_VALUES = 12


def import_problem(
    importer: type[FileImporter], data: bytes, filename: str, options: dict[str, str]
) -> ImportResult:
    """Parse `data` with `importer` and the user's `options`. The result's `problem` is valid, and has its `kind`."""
    for name in options:
        if not any(fnmatchcase(name, pattern) for pattern in importer.import_options):
            valid_names = ", ".join(importer.import_options) or "none"
            raise FileParseError(f"Unknown option {name[:40]!r}; the valid options are: {valid_names}")
    if not data.strip():
        raise FileParseError("The file is empty")
    imported = importer.read_file(data, filename, options)
    with prefix_field_path("problem"):
        kind = importer.model_validate(imported.problem).kind
    return replace(imported, problem={"kind": kind} | imported.problem)


def import_local_file(kind: object, path: Path, options: dict[str, str]) -> ImportResult:
    """Parse the file at `path` as a problem of `kind`. An error lists the `options` that need a value."""
    importer = PROBLEMS.find_class({"kind": kind})
    if not (importer and issubclass(importer, FileImporter)):
        kinds = ", ".join(
            name for name, problem in PROBLEMS.kinds.items() if issubclass(problem, FileImporter)
        )
        raise FieldValidationError(
            "problem.kind", f"To read a file, kind must be one of {kinds}; got {kind!r}"
        )
    try:
        return import_problem(importer, path.read_bytes(), path.name, options)
    except FileParseError as error:
        hints = (
            f"\nOption {choice.name}: "
            + ", ".join(
                [f"{value} ({label})" for value, label in choice.options.items()][:_MAX_LISTED_VALUES]
            )
            for choice in error.choices
            if not choice.value
        )
        raise FieldValidationError("", f"{path.name}: {error.message}{''.join(hints)}") from None


def encode_solution_file(problem: Problem, format: str, best: Json) -> bytes:
    """Return the file in `format` for `best`, which has the `genome` and `solution` of a run of `problem`."""
    assert isinstance(problem, FileExporter)
    genes = problem.genome.parse_rows([best["genome"]], "genome")[0]
    text = problem.export_solution(format, genes, best["solution"])
    # Without the byte order mark, Excel garbles names with accents.
    return text.encode("utf-8-sig" if format == "csv" else "utf-8")


def check_export_format(kind: object, format: str) -> None:
    """Raise `FieldValidationError` unless the problem of `kind` exports `format`."""
    problem = PROBLEMS.find_class({"kind": kind})
    formats: dict[str, str] = problem.exports if problem and issubclass(problem, FileExporter) else {}
    if format not in formats:
        expected = f"expected one of: {', '.join(formats)}" if formats else f"problem {kind} exports none"
        raise FieldValidationError("", f"Unknown format {format[:100]!r}; {expected}.")


def export_local_file(settings: Json, best: Json, path: Path) -> None:
    """Write `best`, a solution of the problem with `settings`, to `path` in the format of its extension."""
    check_export_format(settings["kind"], format := get_export_format(path))
    problem = PROBLEMS.kinds[settings["kind"]].model_validate(settings)
    path.write_bytes(encode_solution_file(problem, format, best))


def get_export_format(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")
