"""The challenge and response with which a server proves that it has a key, without revealing it."""

import hmac

PROOF_PATH = "/api/key-proof"
PROOF_HEADER = "Evoscope-Key-Proof"


def compute_key_proof(key: str, challenge: str, server_address: tuple[str, int]) -> str:
    """Return the HMAC under `key` of the client's `challenge` and the connection's `server_address`.

    Each end takes the IP address and port from its own socket. A program that relays the challenge to the real
    server therefore obtains the proof for a different address.
    """
    host, port = server_address
    return hmac.new(key.encode(), f"proof {host} {port} {challenge}".encode(), "sha256").hexdigest()
