"""Validation of every JSON response and websocket message that a test receives against its declared model."""

import json
import os
from functools import cache

from fastapi.routing import APIRoute, iter_route_contexts
from pydantic import TypeAdapter, ValidationError
from starlette.routing import compile_path
from websockets.sync.client import ClientConnection

_MAX_REPORTED_ERRORS = 8
# Benchmarks use the same clients, and their timings must not include validation.
_ENABLED = "PYTEST_VERSION" in os.environ
_get_adapter, _compile_path = cache(TypeAdapter), cache(compile_path)


@cache
def get_http_routes():
    from app.main import app  # Benchmarks do not need the import.

    routes = iter_route_contexts(app.routes)
    return [
        route for route in routes if isinstance(route.original_route, APIRoute) and route.include_in_schema
    ]


def validate_response(response):
    """An httpx response hook. It fails the test if a JSON `response` does not match its route's model."""
    request = response.request
    if not _ENABLED or request.method == "HEAD" or response.headers.get("content-type") != "application/json":
        return
    for route in get_http_routes():
        if request.method in route.methods and route.path_regex.match(request.url.path):
            declared_model = route.responses.get(response.status_code, route.responses["default"])["model"]
            if response.status_code == (route.status_code or 200):
                declared_model = route.response_model
            source = f"{request.method} {route.path} ({response.status_code})"
            assert declared_model, f"{source} returned JSON, but its route declares no response_model"
            validate_json(response.read(), declared_model, source)
            return


class ValidatingConnection(ClientConnection):
    """A websocket connection that fails the test if a message does not match its path's model."""

    def recv(self, *args, **options):
        message = super().recv(*args, **options)
        if _ENABLED:
            from app.web.responses.messages import MESSAGE_MODELS

            for path, model in MESSAGE_MODELS.items():
                if _compile_path(path)[0].match(self.request.path):
                    validate_json(message, model, f"A message of {path}")
        return message


def validate_json(text, model, source):
    """Raise AssertionError, naming `source` and the classes to edit, unless `text` matches `model`."""
    adapter = _get_adapter(model)
    try:
        adapter.validate_json(text, strict=True)
    except ValidationError as error:
        schema = adapter.json_schema()
        lines = {
            f"  {_find_model_name(schema, cause['loc'])}: {cause['msg']}": ".".join(map(str, cause["loc"]))
            + f" = {json.dumps(cause['input'], default=str)[:80]}"
            for cause in error.errors()
        }
        report = "\n".join(f"{line} ({value})" for line, value in list(lines.items())[:_MAX_REPORTED_ERRORS])
        raise AssertionError(
            f"{source} does not match its response model. "
            f"If the JSON is right, edit these classes in app/web/responses/:\n{report}"
        ) from None


def _find_model_name(schema, location):
    """Return "Class.field" for the innermost model of the JSON `schema` on the path `location`."""
    definitions, name = schema.get("$defs", {}), schema.get("title")
    for step in location:
        schema = schema.get("anyOf", [schema])[0]
        if "$ref" in schema:
            schema = definitions[schema["$ref"].rpartition("/")[2]]
        if "discriminator" in schema:
            schema = {"$ref": schema["discriminator"]["mapping"][step]}
        elif "properties" in schema:
            name, schema = f"{schema['title']}.{step}", schema["properties"].get(step, {})
        else:
            child = schema.get("items", schema.get("additionalProperties"))
            schema = child if isinstance(child, dict) else {}
    return name
