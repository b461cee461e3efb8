"""JSON responses, and the models that describe them in OpenAPI.

A route names its model in `response_model` and returns a `Reply`, which FastAPI sends without validating it,
so large arrays are serialised once. The tests validate every response against its model instead.
"""

from typing import Any, TypedDict

from fastapi.responses import JSONResponse
from pydantic import ConfigDict, with_config

from app.engine.serialization import encode_json

type Json = dict[str, Any]  # An object whose fields depend on the problem, algorithm or operator.
Number = float | None  # An undefined number (NaN or infinity) is serialised as null.
Genes = list[float | str]  # The primitives of a tree are names.


@with_config(ConfigDict(extra="forbid"))
class ResponseModel(TypedDict):
    """The base of every response model. A `NotRequired` field is omitted where it does not apply."""


class JsonResponse(JSONResponse):
    """A JSON response whose content may hold NumPy arrays and `orjson.Fragment` objects."""

    def render(self, content: Any) -> bytes:
        return encode_json(content)
