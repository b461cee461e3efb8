"""Responses about the polls and races that rooms keep."""

from typing import Literal

from app.web.responses import ResponseModel
from app.web.responses.rooms import PollOption


class RoomSummary(ResponseModel):
    """An open or closed room. `participants` counts the guests who answered or raced."""

    code: str
    owner: str
    owner_name: str
    opened: str
    closed: str | None
    polls: int
    races: int
    participants: int
    first_question: str | None


class RoomSummaryList(ResponseModel):
    """Rooms, newest first."""

    items: list[RoomSummary]


class ActivityResult(ResponseModel):
    """A poll or race, which is `active` until it ends. `title` names its lesson step or its problem."""

    id: int
    opened: str
    active: bool
    title: str


class PollReply(ResponseModel):
    """The options that a guest picked. A `guest` has the same number in each poll of one response."""

    guest: int
    picks: list[int]


class PollResult(ActivityResult):
    """A poll or a lesson's prediction. `tally` has a count for each option."""

    kind: Literal["poll", "prediction"]
    question: str
    options: list[PollOption]
    revealed: bool
    right: list[int]
    tally: list[int]
    answers: int
    replies: list[PollReply]


class RaceEntry(ResponseModel):
    """A guest's shortest tour. `rank` is null if the presenter removed it."""

    rank: int | None
    nickname: str
    value: float
    text: str
    tour: list[int]


class AlgorithmBest(ResponseModel):
    """The GA's best tour length by `generation`."""

    generation: int
    value: float
    text: str


class RaceResult(ActivityResult):
    """A race, with its entries in rank order."""

    kind: Literal["race"]
    algorithm: AlgorithmBest | None
    entries: list[RaceEntry]


class RoomResults(RoomSummary):
    """A room's polls and races, oldest first."""

    activities: list[PollResult | RaceResult]
