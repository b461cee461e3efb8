"""The stored results of open and closed rooms: reading and deleting them."""

import asyncio
from sqlite3 import Connection
from typing import Any

from app.accounts.users import User
from app.core.problem import Json
from app.rooms import activities, repository
from app.rooms.activities import Activity
from app.rooms.codes import normalize_code
from app.rooms.manager import RoomManager
from app.rooms.poll import count_votes
from app.rooms.race import Entry, Race
from app.rooms.room import UnknownRoomError
from app.runs.models import ConflictError
from app.runs.services import Services

_UNKNOWN_QUESTION = "An earlier poll, whose question was not stored"
_ACTIVITY_NOT_FOUND_MESSAGE = "This room has no poll or race with this id."


class RoomResultStore:
    def __init__(self, services: Services, rooms: RoomManager) -> None:
        self._services, self._rooms = services, rooms
        self._transact = services.database.run_transaction

    async def list_summaries(self, user: User, code: str | None = None) -> list[Json]:
        """Summarize the rooms that `user` can access, or only room `code`."""
        summaries = await self._transact(
            repository.list_summaries, None if user.role == "host" else user.id, code
        )
        users = self._services.users.by_id
        return [summary | {"owner_name": users[summary["owner"]].name} for summary in summaries]

    async def get_summary(self, code: str, user: User) -> Json:
        """Summarize room `code`. Raise `UnknownRoomError` if it is missing or `user` lacks access."""
        for summary in await self.list_summaries(user, normalize_code(code)):
            return summary
        raise UnknownRoomError("No room has this code.")

    async def load_results(self, code: str, activity_id: int | None = None) -> list[Json]:
        """Return the result of each activity in room `code`, or only that of `activity_id`."""
        rows = await self._transact(activities.load_activities, code)
        results = await asyncio.to_thread(_build_results, rows, self._get_active_topics(code))
        selected_results = [result for result in results if activity_id in (None, result["id"])]
        if activity_id is not None and not selected_results:
            raise UnknownRoomError(_ACTIVITY_NOT_FOUND_MESSAGE)
        return selected_results

    async def delete_room(self, summary: Json) -> None:
        if not summary["closed"]:
            raise ConflictError("This room is open. End it before you delete its results.")
        await self._transact(repository.delete_room, summary["code"])
        await self._measure_usage(summary)

    async def delete_activity(self, summary: Json, activity_id: int) -> None:
        code = summary["code"]
        room = self._rooms.find_room(code)
        # The lock prevents the presenter from reopening the poll between the check and the deletion.
        async with room.lock if room else asyncio.Lock():
            await self._transact(_delete_activity, code, activity_id, self._get_active_topics(code))
        await self._measure_usage(summary)

    def _get_active_topics(self, code: str) -> set[str]:
        room = self._rooms.find_room(code)
        return {activity.topic for activity in room.list_activities()} if room else set()

    async def _measure_usage(self, summary: Json) -> None:
        await self._services.usage.measure_stored_bytes(self._services.users.by_id[summary["owner"]])


def _delete_activity(db: Connection, code: str, activity_id: int, active_topics: set[str]) -> None:
    topic = activities.find_topic(db, code, activity_id)
    if topic is None:
        raise UnknownRoomError(_ACTIVITY_NOT_FOUND_MESSAGE)
    if topic in active_topics:
        raise ConflictError("This poll or race is open. End it before you delete it.")
    activities.delete_activity(db, code, topic)
    repository.delete_room_if_empty(db, code)


def _build_results(
    rows: list[tuple[int, str, Activity, dict[str, Any]]], active_topics: set[str]
) -> list[Json]:
    """Build the result of each of `rows`. Guests are numbered from 1, consistently across the room."""
    guest_ids = dict.fromkeys(guest_id for *_, replies in rows for guest_id in replies)
    guest_numbers = {guest_id: number for number, guest_id in enumerate(guest_ids, 1)}
    return [
        {"id": number, "kind": activity.kind, "opened": opened, "active": activity.topic in active_topics}
        | (
            _build_race_result(activity, replies)
            if activity.kind == "race"
            else _build_poll_result(activity, {guest_numbers[key]: picks for key, picks in replies.items()})
        )
        for number, opened, activity, replies in rows
    ]


def _build_poll_result(activity: Activity, picks_by_guest: dict[int, list[int]]) -> Json:
    definition = activity.definition
    if not definition:
        option_count = 1 + max((max(picks, default=0) for picks in picks_by_guest.values()), default=0)
        options = [{"label": f"Option {index + 1}", "picture": ""} for index in range(option_count)]
        definition = {"title": "", "question": _UNKNOWN_QUESTION, "options": options}
    return {
        **definition,
        **count_votes(picks_by_guest.values(), len(definition["options"])),
        "revealed": activity.correct_options is not None,
        "right": activity.correct_options or [],
        "replies": [{"guest": guest, "picks": picks} for guest, picks in picks_by_guest.items() if picks],
    }


def _build_race_result(activity: Activity, replies: dict[str, Json]) -> Json:
    race = Race(activity.topic, "")
    race.add_entries(*(Entry(**reply) for reply in replies.values()))
    entries = [
        {"nickname": entry.nickname, "value": entry.value, "text": entry.text, "tour": entry.tour}
        | {"rank": race.get_rank(entry)}
        for entry in sorted(race.entries.values(), key=lambda entry: (entry.removed, entry.value))
    ]
    return {"title": "", "algorithm": None} | activity.definition | {"entries": entries}
