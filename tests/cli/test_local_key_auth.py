"""The stored key reaches the server that owns the data directory, and no other program."""

import http.server
import threading
from types import SimpleNamespace

import httpx
import pytest

from app.accounts.key_proof import PROOF_HEADER, PROOF_PATH, compute_key_proof
from app.cli.local_key_auth import LocalKeyAuth
from app.storage.key_file import read_or_create_key


def get_current_user(url, data_directory):
    return httpx.get(f"{url}/api/me", auth=LocalKeyAuth(url, data_directory), trust_env=False)


@pytest.fixture
def mock_server():
    """Answers challenges with `get_proof(request_path)`, and records every Authorization header."""
    mock = SimpleNamespace(get_proof=None, authorizations=[])

    class Handler(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            mock.authorizations.append(self.headers["Authorization"])
            self.send_response(204)
            if self.path.startswith(PROOF_PATH) and (proof := mock.get_proof(self.path)):
                self.send_header(PROOF_HEADER, proof)
            self.end_headers()

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listener:
        mock.address, mock.url = listener.server_address, f"http://127.0.0.1:{listener.server_port}"
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield mock
        listener.shutdown()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_key_is_sent_to_owning_server(server, host):
    assert get_current_user(f"http://{host}:{server.port}", server.data_directory).json()["role"] == "host"


def test_key_is_not_sent_to_server_of_another_directory(server, tmp_path):
    assert get_current_user(server.url, tmp_path).status_code == 401
    read_or_create_key(tmp_path)
    response = get_current_user(server.url, tmp_path)
    assert (response.status_code, response.request.headers.get("Authorization")) == (401, None)


@pytest.mark.parametrize("proof", ["missing", "malformed", "relayed"])
def test_key_is_not_sent_to_another_program(server, mock_server, proof):
    mock_server.get_proof = {
        "missing": lambda path: None,
        "malformed": lambda path: "é",
        "relayed": lambda path: server.client.get(path).headers[PROOF_HEADER],
    }[proof]
    get_current_user(mock_server.url, server.data_directory)
    assert mock_server.authorizations == [None, None]


def test_key_is_withheld_once_another_program_takes_the_port(mock_server, tmp_path):
    key, proofs = read_or_create_key(tmp_path), []

    def compute_proof(path):
        proofs.append(compute_key_proof(key, path.rpartition("=")[2], mock_server.address))
        return proofs[0]  # Valid the first time, and a replay after that.

    mock_server.get_proof = compute_proof
    with httpx.Client(auth=LocalKeyAuth(mock_server.url, tmp_path), trust_env=False) as client:
        for _ in range(2):
            client.get(mock_server.url)
    assert mock_server.authorizations == [None, f"Bearer {key}", None, None]
