"""The messages of the websockets, which their `type` distinguishes."""

from typing import Annotated, Any, Literal

from pydantic import Discriminator

from app.web.responses import Number, ResponseModel
from app.web.responses.rooms import GuestRoom, GuestState, PresenterRoom
from app.web.responses.runs import Run
from app.web.responses.scenes import Frame, Scene


class HistoryMessage(ResponseModel):
    """Buckets of `width` generations from index `start` on, with the `low` and `high` of each series."""

    type: Literal["history"]
    start: int
    width: int
    last: int
    generation: list[int]
    low: dict[str, list[Number]]
    high: dict[str, list[Number]]


class StatusMessage(ResponseModel):
    """A run without its problem and best genome."""

    type: Literal["status"]
    run: Run


class PresenterMessage(PresenterRoom):
    """A message of /api/rooms/{code}/stream."""

    type: Literal["room"]


class GuestRoomMessage(GuestRoom):
    """A room's state, for its guests."""

    type: Literal["room"]


type RunMessage = Annotated[Scene | HistoryMessage | Frame | StatusMessage, Discriminator("type")]
type GuestMessage = Annotated[GuestRoomMessage | GuestState, Discriminator("type")]

MESSAGE_MODELS: dict[str, Any] = {
    "/api/runs/{run_id}/stream": RunMessage,
    "/api/watch/{secret}/stream": RunMessage,
    "/api/join/runs/{run_id}/stream": RunMessage,
    "/embed/{secret}/api/runs/{run_id}/stream": RunMessage,
    "/api/join/{code}/stream": GuestMessage,
    "/api/rooms/{code}/stream": PresenterMessage,
}
