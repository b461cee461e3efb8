"""Client authentication with the key in a local data directory."""

import hmac
import secrets
from collections.abc import Generator
from pathlib import Path

import httpx

from app.accounts.key_proof import PROOF_HEADER, PROOF_PATH, compute_key_proof
from app.storage.key_file import read_key


class LocalKeyAuth(httpx.Auth):
    """Sends the key in `data_directory` to `base_url`, but only if the server there proves that it has that key.

    It works with `httpx.Client` and `httpx.AsyncClient`. Every request is preceded by a challenge, because another
    program can take the port while the server restarts.
    """

    def __init__(self, base_url: httpx.URL | str, data_directory: Path) -> None:
        self._proof_url = str(base_url).rstrip("/") + PROOF_PATH
        self._key = read_key(data_directory)

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response]:
        if self._key:
            challenge = secrets.token_hex(16)
            response = yield httpx.Request(
                "GET", self._proof_url, params={"challenge": challenge}, extensions=request.extensions
            )
            if _has_valid_proof(response, self._key, challenge):
                request.headers["Authorization"] = f"Bearer {self._key}"
        yield request


def _has_valid_proof(response: httpx.Response, key: str, challenge: str) -> bool:
    if PROOF_HEADER not in response.headers:
        return False
    peer_address = response.extensions["network_stream"].get_extra_info("server_addr")
    return peer_address is not None and hmac.compare_digest(
        response.headers[PROOF_HEADER].encode(), compute_key_proof(key, challenge, peer_address[:2]).encode()
    )
