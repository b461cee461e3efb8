"""Rate-limited broadcast of a room's state, encoded once for all websockets."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from functools import cached_property

from app.core.problem import Json
from app.engine.serialization import encode_json
from app.runs.signal import Signal

_BROADCAST_INTERVAL = 0.2


class RoomStateBroadcaster:
    def __init__(self, get_state: Callable[[], Json]) -> None:
        self._get_state = get_state
        self._changed = Signal()

    def invalidate_message(self) -> None:
        vars(self).pop("_message", None)
        self._changed.notify_all()

    async def stream_messages(
        self, get_private_state: Callable[[], Json] | None = None
    ) -> AsyncGenerator[str]:
        """Yield the room's state on each change, followed by `get_private_state()` if that has changed."""
        message, private_state = None, None
        while True:
            changed = self._changed.next_event
            if message != self._message:
                yield (message := self._message)
            if get_private_state and private_state != (private_state := get_private_state()):
                yield encode_json(private_state).decode()
            await asyncio.sleep(_BROADCAST_INTERVAL)
            await changed.wait()

    @cached_property
    def _message(self) -> str:
        return encode_json({"type": "room"} | self._get_state()).decode()
