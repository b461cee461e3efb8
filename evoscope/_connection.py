"""HTTP and websocket requests to a server, with its errors as exceptions."""

import json
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from app.cli.local_key_auth import LocalKeyAuth
from evoscope._requests import Json
from evoscope.errors import ConfigError, ServerError

_CONNECT_TIMEOUT_SECONDS = 10
_GATEWAY_ERRORS = (502, 504)  # From a proxy that cannot reach the server.


class UnreachableError(ServerError):
    """The server did not respond. It may be restarting."""


class Connection:
    """Requests to `url` with `key` or, if that is None and the server owns `data_directory`, the key in there."""

    def __init__(self, url: str, key: str | None, data_directory: Path) -> None:
        try:
            base_url = httpx.URL(url if "://" in url else f"http://{url}")
        except httpx.InvalidURL as error:
            raise ConfigError("url", str(error)) from None
        self._http = httpx.Client(
            base_url=base_url,
            timeout=httpx.Timeout(120, connect=_CONNECT_TIMEOUT_SECONDS),
            headers={b"Authorization": f"Bearer {key.strip()}".encode()} if key else None,
            auth=None if key else LocalKeyAuth(base_url, data_directory),
        )
        self.url = self._http.base_url

    def close(self) -> None:
        self._http.close()

    def request_json(self, method: str, path: str, body: Json | None = None) -> Json:
        """Send `body` to `path`, and return the JSON response."""
        # Unlike httpx's encoder, this passes NaN on, so that the server's error names the field.
        content = None if body is None else json.dumps(body)
        with self._translate_transport_errors():
            response = self._http.request(
                method, path, content=content, headers={"Content-Type": "application/json"}
            )
        return _parse_response(response)

    def stream_messages(self, path: str) -> Iterator[Json]:
        """Yield the messages of the websocket of the run at `path`."""
        with self._translate_transport_errors():
            with self._http.stream("GET", path) as response:
                peer_address = response.extensions["network_stream"].get_extra_info("server_addr")
                response.read()
            _parse_response(response)
            options: dict[str, Any] = {"max_size": None, "open_timeout": _CONNECT_TIMEOUT_SECONDS}
            if self._http.auth:  # The local key goes only to the address that has just proved to own it.
                options["sock"] = socket.create_connection(peer_address[:2], _CONNECT_TIMEOUT_SECONDS)
            url = "ws" + str(self.url.join(f"{path}/stream")).removeprefix("http")
            headers = {"Authorization": response.request.headers.get("Authorization", "")}
            with connect(url, additional_headers=headers, **options) as websocket:
                yield from map(json.loads, websocket)

    @contextmanager
    def _translate_transport_errors(self) -> Iterator[None]:
        try:
            yield
        except (httpx.HTTPError, WebSocketException, OSError) as error:
            cause = str(error) or type(error).__name__
            raise UnreachableError(f"The connection to {self.url} failed: {cause}") from None


def _parse_response(response: httpx.Response) -> Json:
    status_code = response.status_code
    if status_code in _GATEWAY_ERRORS:
        raise UnreachableError(f"{response.url} responded with {status_code}", status_code)
    if status_code == 401:
        raise ServerError(
            "The server needs its key, or a valid token, as `key` or EVOSCOPE_KEY. "
            "For a server on this machine, its `data` directory is enough.",
            status_code,
        )
    try:
        document = dict(response.json())
    except ValueError, TypeError:
        raise ServerError(
            f"{response.url} responded with {status_code} and no JSON object", status_code
        ) from None
    if response.is_success:
        return document
    if status_code == 422 and isinstance(errors := document.get("detail"), list):
        raise ConfigError(errors[0]["field"], errors[0]["msg"])
    raise ServerError(f"{response.url} responded with {status_code}: {document.get('detail')}", status_code)
