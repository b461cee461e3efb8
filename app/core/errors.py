"""Errors in a user's settings, each with the path of the field that caused it."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

_MAX_QUOTED_LENGTH = 40
# What a value must be, by Pydantic's error type. The placeholders are keys of the error's context.
_REQUIREMENTS = {
    "greater_than": "must be greater than {gt}",
    "greater_than_equal": "must be at least {ge}",
    "less_than": "must be less than {lt}",
    "less_than_equal": "must be at most {le}",
    "multiple_of": "must be a multiple of {multiple_of}",
    "finite_number": "must be a finite number",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
    "too_short": "must have a length of at least {min_length}, got {actual_length}",
    "too_long": "must have a length of at most {max_length}, got {actual_length}",
    "string_too_short": "must have a length of at least {min_length}",
    "string_too_long": "must have at most {max_length} characters",
    "string_pattern_mismatch": "has a character or a form that is not allowed",
    "string_unicode": "must be a valid Unicode string",
    "string_type": "must be a string",
    "dict_type": "must be a JSON object",
    "missing": "is required",
    "extra_forbidden": "is not a known field",
    **dict.fromkeys(("int_type", "int_parsing", "int_parsing_size", "int_from_float"), "must be an integer"),
    **dict.fromkeys(("float_type", "float_parsing"), "must be a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    **dict.fromkeys(("list_type", "tuple_type"), "must be a list"),
    **dict.fromkeys(
        ("model_type", "model_attributes_type"),
        "must be a JSON object of settings, with a `kind` where there is a choice",
    ),
}


class FieldValidationError(ValueError):
    """An invalid setting. `field` is its dotted path within the model that raises the error."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(field, message)
        self.field, self.message = field, message

    def __str__(self) -> str:
        return self.message

    def with_field(self, field: str, suffix: str = "") -> FieldValidationError:
        """Return this error at the path `field`, with `suffix` appended to its message."""
        return FieldValidationError(field, self.message + suffix)


class SizeLimitError(FieldValidationError):
    """A setting or file that is valid, but exceeds a limit of the server or a quota."""

    def with_field(self, field: str, suffix: str = "") -> FieldValidationError:
        return SizeLimitError(field, self.message + suffix)


def format_validation_error(error: Mapping[str, Any], skip: int = 0) -> tuple[str, str]:
    """Return the dotted field path, without its first `skip` segments, and the message of a Pydantic `error`."""
    path, message, context = list(error["loc"][skip:]), error["msg"], error.get("ctx", {})
    cause = context.get("error")
    if isinstance(cause, FieldValidationError):
        path, message = [*path, cause.field], cause.message
    elif isinstance(cause, ValueError):
        message = str(cause)
    elif error["type"] == "union_tag_invalid":
        path, message = [*path, "kind"], f"Unknown kind; choose one of {context['expected_tags']}"
    elif error["type"] == "union_tag_not_found":
        path, message = [*path, "kind"], "kind is required"
    elif requirement := _REQUIREMENTS.get(error["type"]):
        limits = {name: _format_limit(limit) for name, limit in context.items()}
        message = f"{_format_field_name(path)} {requirement.format_map(limits)}{_format_input(error)}"
    else:
        message = message.replace("Input should", f"{_format_field_name(path)} must")
    return _join_field_path(*path), message


@contextmanager
def prefix_field_path(path: str) -> Iterator[None]:
    """Prefix `path` to the field of any validation error raised in the `with` block."""
    try:
        yield
    except FieldValidationError as error:
        raise error.with_field(_join_field_path(path, error.field)) from None
    except ValidationError as error:
        field, message = format_validation_error(error.errors()[0])
        raise FieldValidationError(_join_field_path(path, field), message) from None


def _format_field_name(path: list[str | int]) -> str:
    """Return the last name in `path` with the indices after it, such as `bounds[0][1]`."""
    name = "The value"
    for segment in path:
        name = f"{name}[{segment}]" if isinstance(segment, int) else segment
    return name


def _format_limit(limit: object) -> str:
    if limit is None:  # Validation stopped counting at the maximum length.
        return "more"
    return f"{limit:.16g}" if isinstance(limit, float) else str(limit)


def _format_input(error: Mapping[str, Any]) -> str:
    """Return ", got VALUE" if the input of `error` is a short scalar. A text field's is omitted: it may be a key."""
    value = error.get("input")
    if not isinstance(value, int | float | str) or error["type"].startswith(("string_", "extra_")):
        return ""
    if isinstance(value, int) and abs(value) >= 10**_MAX_QUOTED_LENGTH:
        return ""
    text = json.dumps(value, ensure_ascii=False)
    return f", got {text}" if len(text) <= _MAX_QUOTED_LENGTH else ""


def _join_field_path(*segments: object) -> str:
    return ".".join(str(segment) for segment in segments if segment != "")
