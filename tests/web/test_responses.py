import json

import httpx
import pytest
from fastapi.routing import APIWebSocketRoute, iter_route_contexts

from app.main import app
from app.web.responses.messages import MESSAGE_MODELS, RunMessage
from tests.support.response_validation import validate_json, validate_response


def create_response(path, status, body):
    return httpx.Response(status, json=body, request=httpx.Request("GET", f"http://localhost{path}"))


def test_openapi_describes_every_json_response():
    for path, operations in app.openapi()["paths"].items():
        for method, operation in operations.items():
            assert {"422", "default"} < operation["responses"].keys()
            for status, response in operation["responses"].items():
                content = response.get("content", {}).get("application/json")
                assert content is None or content["schema"], (
                    f"{method} {path} ({status}) needs a response_model"
                )


def test_openapi_describes_every_websocket():
    routes = iter_route_contexts(app.routes)
    paths = {route.path for route in routes if isinstance(route.original_route, APIWebSocketRoute)}
    document = app.openapi()
    assert paths == MESSAGE_MODELS.keys() == document["x-websockets"].keys()
    for schema in document["x-websockets"].values():
        assert schema["$ref"].rpartition("/")[2] in document["components"]["schemas"]


@pytest.mark.parametrize(
    ("path", "status", "body", "expected"),
    [
        ("/healthz", 200, {"status": "ok", "warm": True, "new": 1}, "Health.new: Extra"),
        ("/healthz", 200, {"status": "ok"}, "Health.warm: Field required"),
        ("/healthz", 200, {"status": "ok", "warm": 1}, "Health.warm: Input should be"),
        ("/api/runs/1/diagnosis", 200, {"findings": [{"cure": {"new": 1}}]}, "Remedy.new: Extra"),
        ("/api/runs/1/diagnosis", 202, {}, "SeekProgress.progress"),
        ("/api/runs/1", 404, {"detail": []}, "ErrorResponse.detail"),
        ("/api/runs/1", 422, {"detail": [{}]}, "FieldError.msg"),
    ],
)
def test_mismatched_response_names_the_model(path, status, body, expected):
    with pytest.raises(AssertionError, match=expected):
        validate_response(create_response(path, status, body))


def test_mismatched_message_names_the_model():
    with pytest.raises(AssertionError, match=r"HistoryMessage\.new: Extra"):
        validate_json(json.dumps({"type": "history", "new": 1}), RunMessage, "A message")


def test_server_client_validates_responses(server):
    assert validate_response in server.client.event_hooks["response"]
    assert server.get("/healthz")["status"] == "ok"
