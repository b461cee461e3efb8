"""The routes and websockets of a room's guests. They use only the guest cookie, so a signed-in user can join."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, WebSocket
from pydantic import Field, StringConstraints
from starlette.requests import HTTPConnection

from app.core.component import ConfigModel, define_setting
from app.rooms.guest import Guest
from app.rooms.poll import MAX_OPTION_COUNT
from app.rooms.race import MAX_CITY_COUNT
from app.web.dependencies import AppRooms
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.rooms import GuestOverview, GuestUpdate, RoomCode, TourResult
from app.web.routes.stream import relay_messages
from app.web.websockets import reject_websocket

router = APIRouter(prefix="/api/join", tags=["guests"], route_class=ThreadedRoute)

Nickname = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=24, pattern=r"^\P{Cc}*$")
]


async def _get_optional_guest(connection: HTTPConnection, rooms: AppRooms) -> Guest | None:
    return rooms.get_guest(connection.app.state.authenticator.authenticate_guest(connection))


OptionalGuest = Annotated[Guest | None, Depends(_get_optional_guest)]


async def _require_guest(guest: OptionalGuest) -> Guest:
    if guest is None:
        raise HTTPException(401, "You are in no open room. Join one with its code.")
    return guest


CurrentGuest = Annotated[Guest, Depends(_require_guest)]


class JoinRoomRequest(ConfigModel):
    help_text = "The room to join."
    code: str = define_setting(..., "Code", "As the presenter's screen shows it.", max_length=100)


class PollAnswerRequest(ConfigModel):
    help_text = "A guest's answer, which replaces their previous one."
    poll: str = define_setting(..., "Poll", "Its id.", max_length=100)
    picks: list[int] = define_setting(..., "Picks", "Option indices, from 0.", max_length=MAX_OPTION_COUNT)


class TourSubmission(ConfigModel):
    help_text = "A tour for the leaderboard."
    race: str = define_setting(..., "Race", "Its id.", max_length=100)
    nickname: Nickname = define_setting(..., "Nickname", "Your name on the leaderboard.")
    tour: list[Annotated[int, Field(ge=0, lt=MAX_CITY_COUNT)]] = define_setting(
        ..., "Tour", "Every city once, from 0.", max_length=MAX_CITY_COUNT
    )


@router.post("", response_model=RoomCode)
async def join_room(
    join_request: JoinRoomRequest, rooms: AppRooms, guest: OptionalGuest, request: Request
) -> JsonResponse:
    """Join the room with `code`, and set a guest cookie. No key is required. A valid cookie for it is kept."""
    room = rooms.get_room(join_request.code)
    response = JsonResponse({"code": room.code})
    if guest is None or guest.room is not room:
        _, token = await rooms.admit_guest(room)
        request.app.state.authenticator.sign_in_guest(request, response, token)
    return response


@router.get("", response_model=GuestOverview)
async def get_guest_room(guest: CurrentGuest) -> JsonResponse:
    """Return the guests' view of your room, and your own guest state."""
    return JsonResponse({"room": guest.room.to_json(is_presenter=False), "you": guest.to_json()})


@router.put("/answer", response_model=GuestUpdate)
async def answer_poll(answer: PollAnswerRequest, guest: CurrentGuest) -> JsonResponse:
    """Answer the open poll."""
    await guest.submit_answer(answer.poll, answer.picks)
    return JsonResponse({"you": guest.to_json()})


@router.post("/tours", response_model=TourResult)
async def submit_tour(submission: TourSubmission, guest: CurrentGuest) -> JsonResponse:
    """Evaluate `tour`. The leaderboard keeps each guest's shortest tour."""
    entry = await guest.submit_tour(submission.race, submission.nickname, submission.tour)
    return JsonResponse({"value": entry.value, "text": entry.text, "you": guest.to_json()})


@router.websocket("/{code}/stream")
async def stream_guest_room(websocket: WebSocket, code: str, guest: OptionalGuest) -> None:
    if guest is None or guest.room.code != code:
        await reject_websocket(websocket)
    else:
        await relay_messages(websocket, guest.stream_messages(), guest.room.closed)


@router.websocket("/runs/{run_id}/stream")
async def stream_guest_run(websocket: WebSocket, run_id: str, guest: OptionalGuest) -> None:
    displayed_jobs = (guest.room.displayed_job, guest.room.comparison_job) if guest else ()
    job = next((job for job in displayed_jobs if job and job.run.id == run_id), None)
    if guest is None or job is None:
        await reject_websocket(websocket)
    else:
        await relay_messages(websocket, job.subscribers.stream_messages(), guest.room.display_changed)
