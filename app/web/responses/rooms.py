"""Responses about rooms, for presenters and for guests."""

from typing import Literal, NotRequired

from app.web.responses import Json, ResponseModel
from app.web.responses.scenes import Frame


class RoomStep(ResponseModel):
    """A lesson's step. Once it is revealed, `outputs` has the text of each expression."""

    lesson: str
    number: int
    outputs: list[str] | None
    remark: str


class StepHtml(ResponseModel):
    """The parts of a step's text. A part that the presenter's page hides is empty."""

    opening: str
    reveal: str


class RoomDisplay(ResponseModel):
    """What guests' screens show. `turn` increases with each change of run. Only guests receive `figure` and `html`."""

    run: str | None
    generation: int | None
    title: str
    caption: str
    rival: str | None
    labels: list[str]
    figure: NotRequired[Json | None]
    step: RoomStep | None
    html: NotRequired[StepHtml | None]
    turn: int


class PollOption(ResponseModel):
    """One option of a poll."""

    label: str
    picture: str


class Poll(ResponseModel):
    """A poll. Guests receive `tally` and `answers` only after it is revealed."""

    id: str
    question: str
    options: list[PollOption]
    picks: int
    revealed: bool
    right: list[int]
    tally: NotRequired[list[int]]
    answers: NotRequired[int]


class LeaderboardEntry(ResponseModel):
    """A guest's shortest tour."""

    guest: str
    nickname: str
    value: float
    text: str
    rank: int


class RaceStandings(ResponseModel):
    """The best of a race's `entries`."""

    id: str
    entries: int
    leaders: list[LeaderboardEntry]


class RoomState(ResponseModel):
    """The fields that both the presenter and the guests receive."""

    code: str
    guest_runs: bool
    showing: RoomDisplay
    poll: Poll | None
    race: RaceStandings | None


class PresenterRoom(RoomState):
    """A room for its presenter. Of its `guests`, `present` are connected.

    `page_poll` is the display's own poll, even while `poll` is another. A race is suspended while its map is not displayed.
    """

    page_poll: Poll | None
    suspended_race: RaceStandings | None
    owner: str
    address: str
    guests: int
    present: int


class GuestRoom(RoomState):
    """A room for its guests. `past` is the frame that the presenter has rewound to."""

    past: Frame | None


class RoomList(ResponseModel):
    """The open rooms."""

    items: list[PresenterRoom]


class Invitation(ResponseModel):
    """The URL for joining a room and its QR code, or the `obstacle` that prevents joining."""

    url: str | None
    qr: str | None
    obstacle: str | None
    others: list[str]


class RoomCode(ResponseModel):
    """The code of a room, in its canonical form."""

    code: str


class PollAnswer(ResponseModel):
    """The options that a guest chose."""

    poll: str
    picks: list[int]


class GuestState(ResponseModel):
    """A guest's own answer and leaderboard entry."""

    type: Literal["you"]
    id: str
    answer: PollAnswer | None
    place: LeaderboardEntry | None


class GuestUpdate(ResponseModel):
    """A guest's state after a request."""

    you: GuestState


class GuestOverview(GuestUpdate):
    """A guest's room and state."""

    room: GuestRoom


class TourResult(GuestUpdate):
    """The length of a submitted tour."""

    value: float
    text: str
