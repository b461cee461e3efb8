"""The routes and the websocket with which a presenter runs a room."""

import asyncio
from typing import Annotated

import segno
from fastapi import APIRouter, Depends, Request, Response, WebSocket

from app.core.component import ConfigModel, define_setting
from app.core.problem import Json
from app.lessons.catalog import find_lesson
from app.rooms.display import DisplayedStep, DisplayState
from app.rooms.poll import MAX_OPTION_COUNT, Question
from app.rooms.room import Room, UnknownRoomError
from app.rooms.state import RoomSettings
from app.settings import Settings
from app.web.dependencies import AppRooms, AppSettings, CurrentUser
from app.web.public_address import BrowserUrl, get_public_address
from app.web.request_parsing import ThreadedRoute
from app.web.responses import JsonResponse
from app.web.responses.rooms import Invitation, PresenterRoom, RoomList
from app.web.routes.stream import relay_messages
from app.web.websockets import reject_websocket

router = APIRouter(prefix="/api/rooms", tags=["rooms"], route_class=ThreadedRoute)


async def _get_owned_room(code: str, rooms: AppRooms, user: CurrentUser) -> Room:
    return rooms.get_room(code, user)


OwnedRoom = Annotated[Room, Depends(_get_owned_room)]


class RevealPollRequest(ConfigModel):
    help_text = "The correct answers with which to close a poll."
    right: list[int] = define_setting(
        [], "Right", "The right options, if any, from 0.", max_length=MAX_OPTION_COUNT
    )


@router.post("", status_code=201, response_model=PresenterRoom)
async def open_room(rooms: AppRooms, user: CurrentUser, rules: RoomSettings | None = None) -> JsonResponse:
    """Open a room. Anyone who has its `code` can join it as a guest."""
    return JsonResponse((await rooms.open_room(user, rules or RoomSettings())).to_json(), 201)


@router.get("", response_model=RoomList)
async def list_rooms(rooms: AppRooms, user: CurrentUser) -> JsonResponse:
    """List your open rooms. The host receives every user's."""
    return JsonResponse({"items": [room.to_json() for room in rooms.list_rooms(user)]})


@router.get("/{code}", response_model=PresenterRoom)
async def get_room(room: OwnedRoom) -> JsonResponse:
    """Return room `code`, with its poll's vote counts and its race's leaderboard."""
    return JsonResponse(room.to_json())


@router.patch("/{code}", response_model=PresenterRoom)
async def update_room(rules: RoomSettings, room: OwnedRoom, rooms: AppRooms) -> JsonResponse:
    """Change some of a room's settings. Turning `guest_runs` off deletes the guests' runs."""
    await rooms.update_rules(room, room.rules.model_copy(update=rules.model_dump(exclude_unset=True)))
    return JsonResponse(room.to_json())


@router.delete("/{code}", status_code=204)
async def close_room(room: OwnedRoom, rooms: AppRooms) -> Response:
    """Close room `code`: revoke all guest access, and delete the guests' runs. Its results are kept."""
    await rooms.close_room(room)
    return Response(status_code=204)


@router.get("/{code}/invitation", response_model=Invitation)
def get_invitation(room: OwnedRoom, request: Request, seen: BrowserUrl = None) -> JsonResponse:
    """Return the join `url` and its `qr` code, or in `obstacle` the reason why guests cannot connect."""
    public_address = get_public_address(request, seen, room.rules.address)
    url = public_address.url and f"{public_address.url}/join/{room.code}"
    qr = url and segno.make_qr(url).svg_data_uri(border=2, light="#fff", omitsize=True)
    return JsonResponse(
        {"url": url, "qr": qr, "obstacle": public_address.error, "others": public_address.alternative_urls}
    )


@router.put("/{code}/showing", response_model=PresenterRoom)
async def set_room_display(
    display_state: DisplayState, room: OwnedRoom, settings: AppSettings
) -> JsonResponse:
    """Set the run, text and poll that guests see. They can stream only that run and its comparison run."""
    step = display_state.step
    await room.set_display(
        display_state, await asyncio.to_thread(_load_step_html, step, settings) if step else None
    )
    return JsonResponse(room.to_json())


def _load_step_html(displayed_step: DisplayedStep, settings: Settings) -> Json | None:
    """Return the HTML of `displayed_step`, or None if it does not exist. No client supplies HTML to guests."""
    lesson = find_lesson(settings, displayed_step.lesson)
    if not lesson or displayed_step.number > len(lesson.steps):
        return None
    step = lesson.steps[displayed_step.number - 1]
    if displayed_step.outputs is None:
        return {"opening": step.opening, "reveal": ""}
    return {"opening": "" if step.scene.question else step.opening, "reveal": step.reveal}


@router.delete("/{code}/showing/poll", response_model=PresenterRoom)
async def withdraw_page_poll(room: OwnedRoom, page: str = "") -> JsonResponse:
    """End the display's own poll, if `page` set the display."""
    await room.withdraw_page_poll(page)
    return JsonResponse(room.to_json())


@router.put("/{code}/poll", response_model=PresenterRoom)
async def open_poll(question: Question, room: OwnedRoom) -> JsonResponse:
    """Open a poll, which ends the previous one. The display's own poll waits until it ends."""
    await room.set_question(question)
    return JsonResponse(room.to_json())


@router.post("/{code}/poll/reveal", response_model=PresenterRoom)
async def reveal_poll(reveal_request: RevealPollRequest, room: OwnedRoom) -> JsonResponse:
    """Close the poll to answers, and send guests the vote counts and the `right` options."""
    await room.reveal_answers(reveal_request.right)
    return JsonResponse(room.to_json())


@router.delete("/{code}/poll", response_model=PresenterRoom)
async def end_poll(room: OwnedRoom) -> JsonResponse:
    """End the poll. Its answers are kept, and the display's own poll returns."""
    await room.set_question(None)
    return JsonResponse(room.to_json())


@router.put("/{code}/race", response_model=PresenterRoom)
async def start_race(room: OwnedRoom) -> JsonResponse:
    """Start a race in which guests submit tours for the displayed run's TSP instance."""
    await room.start_race()
    return JsonResponse(room.to_json())


@router.delete("/{code}/race", response_model=PresenterRoom)
async def end_race(room: OwnedRoom) -> JsonResponse:
    """End the race. The next starts with an empty leaderboard."""
    await room.end_race()
    return JsonResponse(room.to_json())


@router.delete("/{code}/race/{guest}", response_model=PresenterRoom)
async def disqualify_guest(guest: str, room: OwnedRoom) -> JsonResponse:
    """Exclude `guest` from the leaderboard for the rest of the race."""
    await room.disqualify_guest(guest)
    return JsonResponse(room.to_json())


@router.websocket("/{code}/stream")
async def stream_room(websocket: WebSocket, code: str, rooms: AppRooms, user: CurrentUser) -> None:
    try:
        room = rooms.get_room(code, user)
    except UnknownRoomError:
        await reject_websocket(websocket)
    else:
        await relay_messages(websocket, room.presenter_broadcaster.stream_messages(), room.closed)
