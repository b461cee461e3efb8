"""Import result types, text decoding and CSV formatting, shared by all importers and exporters."""

import codecs
import csv
import io
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

import chardet

from app.core.errors import FieldValidationError

_FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
# Detection is limited to these, since rarer encodings win by chance on a short list of names.
_DETECTED_ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "utf-16-le": "Unicode (UTF-16 LE)",
    "utf-16-be": "Unicode (UTF-16 BE)",
    "utf-32": "Unicode (UTF-32)",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Simplified Chinese (GB 18030)",
    "cp949": "Korean (Windows-949)",
}
_ENCODINGS = _DETECTED_ENCODINGS | {
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "cp874": "Thai (Windows-874)",
    "mac-roman": "Western (Mac Roman)",
    "cp850": "Western (DOS 850)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "koi8-r": "Cyrillic (KOI8-R)",
}


@dataclass(frozen=True)
class Choice:
    """A parser decision that the user can override by importing again with the option `name`."""

    name: str
    title: str
    value: str  # Empty if detection failed.
    options: dict[str, str]  # Value -> label.

    def resolve_value(self, user_options: dict[str, str]) -> str:
        """Return the validated value of `user_options[name]`, defaulting to the detected `value`."""
        value = user_options.get(self.name, self.value)
        if value not in self.options:
            raise FileParseError(
                f"The option '{self.name}' must be one of: {' '.join(self.options)}; got {value[:40]!r}"
            )
        return value


@dataclass(frozen=True)
class PreviewRow:
    line: int
    cells: list[str]
    status: Literal["heading", "data", "skipped", "invalid"]
    reason: str  # Why the row is skipped, or empty.


@dataclass(frozen=True)
class TablePreview:
    """A sample of a table as it was read."""

    columns: list[str]  # The role of each sampled column, in words. Empty for an unused column.
    column_choices: list[str]  # The names of the choices whose value is a column number.
    column_list_choices: list[str]  # Those of them that take several, separated by commas.
    rows: list[PreviewRow]
    row_count: int
    column_count: int


@dataclass(frozen=True)
class ImportResult:
    problem: dict[str, Any]  # The parameters that the file sets. The route adds `kind` and validates them.
    size: int  # Cities, open cells or lectures.
    notes: list[str]  # How the file was read, in sentences.
    choices: tuple[Choice, ...] = ()
    preview: TablePreview | None = None  # Set by `import_table`.


class FileParseError(FieldValidationError):
    """A malformed or ambiguous file. `line` is 1-based; `choices` are options that may resolve the error."""

    def __init__(self, cause: str, line: int | None = None, choices: tuple[Choice, ...] = ()) -> None:
        super().__init__("", cause if line is None else f"Line {line}: {cause}")
        self.choices = choices
        self.preview: TablePreview | None = None


def choose_encoding(data: bytes, options: dict[str, str]) -> Choice:
    """Return the encoding of `data`: `options["encoding"]` if set, else the detected one."""
    choice = Choice("encoding", "Encoding", "", _ENCODINGS)
    if options.get(choice.name):
        return replace(choice, value=choice.resolve_value(options))
    candidates = ["ascii", "utf-8-sig", *_DETECTED_ENCODINGS]
    encoding = chardet.detect(
        data, max_bytes=len(data) + 1, compat_names=False, include_encodings=candidates
    )["encoding"]
    if encoding is None:
        raise FileParseError("This is not a text file")
    name = codecs.lookup(encoding).name
    return replace(choice, value="utf-8" if name in ("ascii", "utf-8-sig") else name)


def decode_text(data: bytes, encoding: str | None = None) -> str:
    """Decode `data` with `encoding` (by default the detected one), and normalise line endings to LF."""
    try:
        file = io.TextIOWrapper(io.BytesIO(data), encoding or choose_encoding(data, {}).value, "replace")
        return file.read().removeprefix("\ufeff")
    except UnicodeError:  # UTF-16 and UTF-32 require a byte order mark.
        raise FileParseError(f"The file is not in the encoding {encoding}") from None


def format_csv(rows: Iterable[Iterable[object]]) -> str:
    """Format `rows` as CSV. Prefix strings that a spreadsheet would evaluate with an apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_PREFIXES) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()
