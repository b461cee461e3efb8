"""Error responses: their models, and the exception handlers that create them."""

from typing import Any, NotRequired

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exception_handlers import http_exception_handler
from fastapi.exceptions import RequestValidationError

from app.accounts.quotas import QuotaError
from app.core.errors import FieldValidationError, SizeLimitError, format_validation_error
from app.formats.text import FileParseError
from app.own.loader import UserCodeError
from app.rooms.room import UnknownRoomError
from app.runs.models import ConflictError, UnknownRunError
from app.runs.replay.service import ReplayTimeoutError
from app.storage.database import StorageError
from app.web.rejection_log import log_rejection
from app.web.responses import JsonResponse, ResponseModel
from app.web.responses.imports import ImportChoice, TablePreview
from app.workers.pool import TaskTimeoutError, WorkerLostError

_STATUS_BY_ERROR = {
    UnknownRunError: 404,
    UnknownRoomError: 404,
    ConflictError: 409,
    UserCodeError: 424,
    TaskTimeoutError: 424,
    QuotaError: 429,
    WorkerLostError: 503,
    StorageError: 507,
}
_LOGGED_ERRORS = (QuotaError, WorkerLostError, StorageError)
_MAX_REPORTED_ERRORS = 20


class ErrorResponse(ResponseModel):
    """An error that concerns no particular field."""

    detail: str


class FieldError(ResponseModel):
    """An invalid field. `field` is its dotted path, which is empty for the request as a whole."""

    field: str
    msg: str
    loc: list[str]


class ValidationErrorResponse(ResponseModel):
    """The invalid fields of a request. For an ambiguous file, `choices` are options that resolve it."""

    detail: list[FieldError]
    choices: NotRequired[list[ImportChoice]]
    preview: NotRequired[TablePreview | None]


ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    422: {"model": ValidationErrorResponse, "description": "A field is invalid."},
    "default": {"model": ErrorResponse, "description": "Any other error."},
}


def register_error_handlers(app: FastAPI) -> None:
    for error in _STATUS_BY_ERROR:
        app.add_exception_handler(error, _handle_application_error)
    app.exception_handler(413)(_handle_body_too_large)
    app.exception_handler(ReplayTimeoutError)(_handle_seek_in_progress)
    app.exception_handler(FieldValidationError)(_handle_field_validation_error)
    app.exception_handler(RequestValidationError)(_handle_request_validation_error)


async def _handle_body_too_large(request: Request, error: HTTPException) -> Response:
    log_rejection(request, error.status_code, error.detail)
    return await http_exception_handler(request, error)


async def _handle_application_error(request: Request, error: Exception) -> JsonResponse:
    if isinstance(error, _LOGGED_ERRORS):
        log_rejection(request, _STATUS_BY_ERROR[type(error)], str(error))
    return JsonResponse({"detail": str(error)}, _STATUS_BY_ERROR[type(error)])


async def _handle_seek_in_progress(_request: Request, error: ReplayTimeoutError) -> JsonResponse:
    return JsonResponse({"progress": error.progress}, 202)


async def _handle_field_validation_error(request: Request, error: FieldValidationError) -> JsonResponse:
    if isinstance(error, SizeLimitError):
        log_rejection(request, 422, error.message)
    extra_fields = (
        {"choices": error.choices, "preview": error.preview} if isinstance(error, FileParseError) else {}
    )
    return JsonResponse(
        {"detail": [_build_field_error("body", error.field, error.message)]} | extra_fields, 422
    )


async def _handle_request_validation_error(_request: Request, error: RequestValidationError) -> JsonResponse:
    """Respond with each invalid field of `error`. The input is omitted: it may be huge, or an unencodable NaN."""
    field_errors = []
    for cause in error.errors()[:_MAX_REPORTED_ERRORS]:
        field, message = format_validation_error(cause, skip=1)
        if cause["type"] == "json_invalid":
            field, message = (
                "",
                f"The body is not JSON: {cause['ctx']['error']} at character {cause['loc'][1]}",
            )
        elif isinstance(cause.get("input"), bytes):
            message = "Send the body as JSON, with the header Content-Type: application/json"
        field_errors.append(_build_field_error(cause["loc"][0], field, message))
    return JsonResponse({"detail": field_errors}, 422)


def _build_field_error(source: str, field: str, message: str) -> dict[str, Any]:
    # A lone surrogate in a user's text can be parsed from JSON, but not written back.
    field, message = (text[:500].encode(errors="replace").decode() for text in (field, message))
    return {"field": field, "msg": message, "loc": [source, *filter(None, field.split("."))]}
