"""The routes and pages for the polls and races that rooms keep."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Query, Request, Response

from app.core.problem import Json
from app.formats.text import format_csv
from app.rooms.result_tables import tabulate_answers, tabulate_totals
from app.rooms.results import RoomResultStore
from app.rooms.room import UnknownRoomError
from app.web.dependencies import CurrentUser
from app.web.responses import JsonResponse
from app.web.responses.room_results import RoomResults, RoomSummaryList
from app.web.templating import render_page

router = APIRouter(tags=["rooms"])


async def _get_result_store(request: Request) -> RoomResultStore:
    return RoomResultStore(request.app.state.services, request.app.state.rooms)


ResultStore = Annotated[RoomResultStore, Depends(_get_result_store)]


async def _get_owned_summary(code: str, store: ResultStore, user: CurrentUser) -> Json:
    return await store.get_summary(code, user)


OwnedSummary = Annotated[Json, Depends(_get_owned_summary)]


@router.get("/api/room-results", response_model=RoomSummaryList)
async def list_room_results(store: ResultStore, user: CurrentUser) -> JsonResponse:
    """List your open rooms, and the closed ones that have results. The host receives every user's."""
    return JsonResponse({"items": await store.list_summaries(user)})


@router.get("/api/rooms/{code}/results", response_model=RoomResults)
async def get_room_results(
    summary: OwnedSummary,
    store: ResultStore,
    format: Literal["json", "csv"] = "json",
    rows: Annotated[
        Literal["totals", "answers"],
        Query(description="For CSV: a row for each option and tour, or for each guest's answer."),
    ] = "totals",
    activity: Annotated[int | None, Query(description="The id of one poll or race.")] = None,
) -> Response:
    """Return the polls and races of room `code`, which may have closed, in `format`."""
    results = await store.load_results(summary["code"], activity)
    if format == "json":
        return JsonResponse(summary | {"activities": results})
    tabulate = tabulate_totals if rows == "totals" else tabulate_answers
    text = await asyncio.to_thread(format_csv, tabulate(results))
    name = "-".join(
        str(part) for part in ("room", summary["opened"][:10], summary["code"], activity, rows) if part
    )
    disposition = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    # Without the byte order mark, Excel garbles names with accents.
    return Response(text.encode("utf-8-sig"), headers=disposition, media_type="text/csv")


@router.delete("/api/rooms/{code}/results", status_code=204)
async def delete_room_results(summary: OwnedSummary, store: ResultStore) -> Response:
    """Delete every poll and race of the closed room `code`."""
    await store.delete_room(summary)
    return Response(status_code=204)


@router.delete("/api/rooms/{code}/results/{activity_id}", status_code=204)
async def delete_room_activity(
    activity_id: Annotated[int, Path(ge=1, lt=2**53)], summary: OwnedSummary, store: ResultStore
) -> Response:
    """Delete the poll or race `activity_id`, which must have ended."""
    await store.delete_activity(summary, activity_id)
    return Response(status_code=204)


@router.get("/rooms", include_in_schema=False)
async def render_rooms_page(request: Request) -> Response:
    return render_page(request, "rooms")


@router.get("/rooms/{code}", include_in_schema=False)
async def render_room_results_page(
    request: Request, code: str, store: ResultStore, user: CurrentUser
) -> Response:
    try:
        summary = await store.get_summary(code, user)
    except UnknownRoomError:
        return render_page(request, "not-found", 404)
    return render_page(request, "room-results", code=summary["code"])
