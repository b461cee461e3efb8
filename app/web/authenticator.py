"""Maps credentials to users: the host's key, personal tokens, and the cookies of sessions and guests."""

import hashlib
import hmac

from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from app.accounts.users import User, UserRegistry
from app.settings import Settings
from app.storage.key_file import read_or_create_key
from app.web.launch_token import LaunchToken

_COOKIE_LIFETIME_SECONDS = 180 * 24 * 3600


class Authenticator:
    """The client's address grants nothing: a proxy and every other local user connect from loopback too."""

    def __init__(
        self, settings: Settings, users: UserRegistry, launch_token: LaunchToken | None = None
    ) -> None:
        self._users, self._launch_token, self._public_url = users, launch_token, settings.public_url
        self.key = settings.key or read_or_create_key(settings.data)
        # Derived from the key, so that the cookie does not reveal it and a new key signs the host out.
        self._host_cookie = hmac.new(self.key.encode(), b"cookie", "sha256").hexdigest()

    def authenticate(self, connection: HTTPConnection) -> User | None:
        """Return the user of `connection`'s bearer token, else of its session cookie, else of its guest cookie."""
        scheme, _, secret = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return (
                self._users.host if _is_equal(secret.strip(), self.key) else self._users.find_by_token(secret)
            )
        cookie = connection.cookies.get(self._get_cookie_name(connection, "session"), "")
        if _is_equal(cookie, self._host_cookie):
            return self._users.host
        return self._users.find_by_token(cookie) or self.authenticate_guest(connection)

    def authenticate_guest(self, connection: HTTPConnection) -> User | None:
        """Return the guest of `connection`. Guests have their own cookie, so joining a room signs nobody out."""
        return self._users.find_by_token(
            connection.cookies.get(self._get_cookie_name(connection, "guest"), "")
        )

    def sign_in(self, request: Request, response: Response, secret: str) -> bool:
        """Set the session cookie on `response`, and return True, if `secret` is the key or a valid token."""
        if _is_equal(secret, self.key) or (self._launch_token and self._launch_token.redeem(secret)):
            cookie = self._host_cookie
        elif self._users.find_by_token(secret):
            cookie = secret
        else:
            return False
        self._set_cookie(request, response, "session", cookie)
        return True

    def sign_out(self, request: Request, response: Response) -> None:
        self._set_cookie(request, response, "session", "")

    def sign_in_guest(self, request: Request, response: Response, token: str) -> None:
        self._set_cookie(request, response, "guest", token)

    def _get_cookie_name(self, connection: HTTPConnection, purpose: str) -> str:
        """Browsers share cookies between ports, so the name depends on the site's address, port included."""
        site = self._public_url or connection.headers.get("host", "").lower()
        return f"evoscope-{purpose}-{hashlib.sha256(site.encode()).hexdigest()[:8]}"

    def _set_cookie(self, request: Request, response: Response, purpose: str, value: str) -> None:
        response.set_cookie(
            self._get_cookie_name(request, purpose),
            value,
            max_age=_COOKIE_LIFETIME_SECONDS if value else 0,
            path=request.scope.get("root_path") or "/",
            secure=request.headers.get("origin", str(request.url)).startswith("https:"),
            httponly=True,
            samesite="lax",
        )


def _is_equal(candidate: str, secret: str) -> bool:
    return hmac.compare_digest(candidate.encode(errors="replace"), secret.encode())
