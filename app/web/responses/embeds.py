"""Responses about embedded lesson steps."""

from app.web.responses import ResponseModel


class EmbedResponse(ResponseModel):
    """A link whose readers have `spent` part of its `seconds` of computing. `step` is null if the step is gone."""

    id: str
    url: str
    owner: str
    lesson: str
    step: int | None
    title: str
    seconds: float
    spent: float


class EmbedList(ResponseModel):
    """Embeds, oldest first."""

    items: list[EmbedResponse]
