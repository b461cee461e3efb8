"""The part of the OpenAPI document that FastAPI does not generate: the websockets' messages."""

from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

from app.web.responses.messages import MESSAGE_MODELS


def document_websockets(app: FastAPI) -> None:
    """Make `app.openapi` list each message model as a component, and by path under `x-websockets`."""
    generate_openapi = app.openapi

    def generate_with_websockets() -> dict[str, Any]:
        document = generate_openapi()
        if "x-websockets" not in document:
            schemas, definitions = TypeAdapter.json_schemas(
                [(path, "serialization", TypeAdapter(model)) for path, model in MESSAGE_MODELS.items()],
                ref_template="#/components/schemas/{model}",
            )
            document["components"]["schemas"] = definitions["$defs"] | document["components"]["schemas"]
            document["x-websockets"] = {path: schema for (path, _mode), schema in schemas.items()}
        return document

    app.openapi = generate_with_websockets  # type: ignore[method-assign]
