"""Routes whose JSON is parsed and validated in a thread. FastAPI would do both on the event loop."""

import json
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute

from app.accounts.quotas import QuotaError, check_time_quota
from app.accounts.usage import UsageTracker
from app.accounts.users import User

_LARGE_BODY_BYTES = 2**18
_BYTES_PER_CONTAINER = 16  # A parsed empty list takes 20 times the memory of its JSON text.


async def parse_upload[Result](request: Request, parse: Callable[..., Result], *args: Any) -> Result:
    """Return `parse(*args)`, computed in a thread and charged to the user of `request`.

    Uploads are parsed one at a time, since each can take many times its size in memory.
    """
    user: User = request.state.user
    usage: UsageTracker = request.app.state.services.usage
    async with user.upload_lock, request.app.state.parsing_lock:
        try:
            check_time_quota(user)
        except QuotaError as error:  # While it reads a body, FastAPI turns any other exception into a 400.
            raise HTTPException(429, str(error)) from None
        return await usage.run_in_thread(user, parse, *args)


class ThreadedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handler = super().get_route_handler()

        async def handle_validated(request: Request) -> Response:
            validated = _ValidatedRequest(request, self)
            try:
                return await handler(validated)
            except RequestValidationError as error:
                raise (RequestValidationError(validated.errors) if validated.errors else error) from None

        return handle_validated


class _ValidatedRequest(Request):
    def __init__(self, request: Request, route: APIRoute) -> None:
        super().__init__(request.scope, request.receive)
        self._field = route.body_field
        self.errors: list[dict[str, Any]] = []

    async def json(self) -> Any:
        """Return the body as a validated model, which FastAPI accepts without validating it again."""
        body = await self.body()
        if len(body) > _LARGE_BODY_BYTES:
            return await parse_upload(self, self._validate_body, body)
        return await run_in_threadpool(self._validate_body, body)

    def _validate_body(self, body: bytes) -> Any:
        max_containers = (
            max(self.app.state.services.settings.max_body_bytes, _LARGE_BODY_BYTES) // _BYTES_PER_CONTAINER
        )
        if body.count(b"[") + body.count(b"{") > max_containers:
            raise HTTPException(
                413,
                f"The body holds more than this server's limit of {max_containers:,} lists and objects "
                f"(one for every {_BYTES_PER_CONTAINER} of EVOSCOPE_MAX_BODY_BYTES).",
            )
        assert self._field is not None
        model, self.errors = self._field.validate(json.loads(body), loc=("body",))
        # No model accepts a list, so FastAPI rejects this, but only after the dependencies have checked ownership.
        return [] if self.errors else model
