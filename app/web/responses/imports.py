"""Responses of file imports."""

from typing import Literal

from app.web.responses import Json, ResponseModel


class ImportChoice(ResponseModel):
    """A decision of a file reader, which the query parameter `name` overrides. `options` has labels by value."""

    name: str
    title: str
    value: str
    options: dict[str, str]


class PreviewRow(ResponseModel):
    """A row of a table at `line` of its file. `reason` says why it is skipped, and is otherwise empty."""

    line: int
    cells: list[str]
    status: Literal["heading", "data", "skipped", "invalid"]
    reason: str


class TablePreview(ResponseModel):
    """A sample of a table as it was read. `columns` has the role of each of its first columns, in words.

    `column_choices` names the choices whose value is a column number, and `column_list_choices` those of them
    that take several, separated by commas. The options `skip` and `keep` list lines.
    """

    columns: list[str]
    column_choices: list[str]
    column_list_choices: list[str]
    rows: list[PreviewRow]
    row_count: int
    column_count: int


class ImportedProblem(ResponseModel):
    """A problem that was read from a file, with `notes` on how it was read."""

    problem: Json
    size: int
    notes: list[str]
    choices: list[ImportChoice]
    preset: str
    preview: TablePreview | None  # Null unless the file is a table.
