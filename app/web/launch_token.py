"""The single-use secret with which the browser that `evoscope serve` opens signs in as the host."""

import hmac
import secrets
import threading


class LaunchToken:
    """Used in place of the key, so that neither a file nor the browser's history keeps a lasting credential."""

    def __init__(self) -> None:
        self.value = secrets.token_hex(24)
        self.expired = threading.Event()

    def redeem(self, secret: str) -> bool:
        """Return whether `secret` is this token and has not expired. If so, it expires now."""
        if self.expired.is_set() or not hmac.compare_digest(
            secret.encode(errors="replace"), self.value.encode()
        ):
            return False
        self.expire()
        return True

    def expire(self) -> None:
        self.expired.set()
