"""Opens the browser signed in. Every local user can read a command line, so the secret travels in a private file."""

import html
import os
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from app.settings import Settings
from app.web.launch_token import LaunchToken

_REDIRECT_PAGE = """<!doctype html>
<meta charset="utf-8">
<meta name="color-scheme" content="light dark">
<meta http-equiv="refresh" content="0; url={url}">
<title>Evoscope</title>
<p><a href="{url}">Opening Evoscope…</a></p>
"""
_TOKEN_LIFETIME_SECONDS = 300


@contextmanager
def open_browser(settings: Settings, token: LaunchToken) -> Iterator[None]:
    """Open a redirect file that signs in at `settings.url` with `token`.

    The file is deleted when the token is redeemed, when its lifetime has passed, or when the context exits.
    """
    path = _write_redirect_file(settings, f"{settings.url}/sign-in#key={token.value}")

    def launch_browser() -> None:
        if not webbrowser.open(path.as_uri() if path else settings.url):
            token.expire()

    def delete_on_expiry() -> None:
        token.expired.wait(_TOKEN_LIFETIME_SECONDS)
        token.expire()
        if path:
            with suppress(OSError):  # On Windows, a browser may still have it open.
                path.unlink()

    # `webbrowser.open` can block for as long as the browser runs.
    threading.Thread(target=launch_browser, daemon=True).start()
    cleanup_thread = threading.Thread(target=delete_on_expiry, daemon=True)
    cleanup_thread.start()
    try:
        yield
    finally:
        token.expire()
        cleanup_thread.join()


def _write_redirect_file(settings: Settings, url: str) -> Path | None:
    """Return the path of a page that redirects to `url`, or None if no directory is writable.

    The home directory comes first: a Snap browser can read neither the system's /tmp nor ~/.local.
    """
    for directory in (Path("~"), settings.data):
        with suppress(OSError, RuntimeError):  # `expanduser` raises RuntimeError for a user with no home.
            path = directory.expanduser().absolute() / f"evoscope-sign-in-{settings.port}.html"
            path.unlink(missing_ok=True)  # Left by a crash.
            descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with os.fdopen(descriptor, "w", encoding="utf-8") as file:
                file.write(_REDIRECT_PAGE.format(url=html.escape(url)))
            return path
    return None
