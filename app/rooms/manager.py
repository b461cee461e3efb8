"""Room lifecycle and guest admission."""

import asyncio
from contextlib import suppress
from time import time

from app.accounts.quotas import QuotaError
from app.accounts.users import Quota, User
from app.rooms import repository
from app.rooms.codes import generate_code, normalize_code
from app.rooms.guest import Guest
from app.rooms.room import ROOM_NOT_FOUND_MESSAGE, Room, UnknownRoomError
from app.rooms.state import RoomSettings
from app.runs.manager import RunManager
from app.runs.models import UnknownRunError
from app.storage.database import StorageError

# Two at once, because a restart starts the new run before it cancels the old.
GUEST_QUOTA = Quota(active_runs=2, runs=30, genes=200_000, bytes=50_000_000, seconds=60)
_MAX_ROOMS_PER_TOKEN = 5
_IDLE_TIMEOUT = 24 * 3600


class RoomManager:
    def __init__(self, jobs: RunManager) -> None:
        self._jobs, self._services = jobs, jobs.services
        self._transact, self._users = jobs.services.database.run_transaction, jobs.services.users
        self._open_rooms: dict[str, Room] = {}
        self._guests: dict[str, Guest] = {}

    async def load_rooms(self) -> None:
        """Reopen the rooms that were open when the server last stopped, and keep the runs that they display."""
        stored_rooms = await self._transact(repository.load_open_rooms)
        await self._jobs.restore_scratch_runs(
            [state["showing"].get(name) for *_, state in stored_rooms for name in ("run", "rival")]
        )
        for code, owner, state in stored_rooms:
            room = Room(code, self._users.by_id[owner], self._jobs)
            await room.restore_state(state)
            if not _get_remaining_seconds(room):
                await self._transact(repository.close_room, code, room.list_activities())
                continue
            for guest_id in await self._transact(repository.list_guest_ids, code):
                self._register_guest(self._users.by_id[guest_id], room)
            self._register_room(room)
        guests = [user for user in self._users.by_id.values() if user.role == "guest"]
        # Their room has just been closed, or the server stopped halfway through closing it.
        await self._delete_guests([user for user in guests if user.id not in self._guests])

    def list_rooms(self, user: User) -> list[Room]:
        return [room for room in self._open_rooms.values() if user.can_access(room.owner.id)]

    def find_room(self, code: str) -> Room | None:
        return self._open_rooms.get(normalize_code(code))

    def get_room(self, code: str, presenter: User | None = None) -> Room:
        """Return the room `code`. Raise `UnknownRoomError` if it is missing or `presenter` lacks access."""
        room = self.find_room(code)
        if room is None or (presenter and not presenter.can_access(room.owner.id)):
            raise UnknownRoomError(ROOM_NOT_FOUND_MESSAGE)
        return room

    def get_guest(self, user: User | None) -> Guest | None:
        return None if user is None or user.revoked.is_set() else self._guests.get(user.id)

    async def open_room(self, owner: User, rules: RoomSettings) -> Room:
        if len(self._open_rooms) >= (max_count := self._services.settings.max_rooms):
            raise QuotaError(
                f"This server's limit of {max_count} open rooms (EVOSCOPE_MAX_ROOMS) is reached."
            )
        if owner.role != "host" and len(self.list_rooms(owner)) >= _MAX_ROOMS_PER_TOKEN:
            raise QuotaError(
                f"The limit of {_MAX_ROOMS_PER_TOKEN} open rooms for a token is reached. Close one."
            )
        room = Room(generate_code(), owner, self._jobs)
        self._register_room(room)
        try:
            await room.update_rules(rules)
        except StorageError:
            del self._open_rooms[room.code]
            room.closed.set()
            raise
        return room

    async def update_rules(self, room: Room, rules: RoomSettings) -> None:
        await room.update_rules(rules)
        if not rules.guest_runs:
            await self._delete_runs(room.guests)

    async def admit_guest(self, room: Room) -> tuple[Guest, str]:
        """Create a guest in `room`, and return it with its authentication token."""
        async with room.lock_open_room():
            if len(room.guests) >= (max_count := self._services.settings.max_guests):
                raise QuotaError(
                    f"The room is full, at its limit of {max_count:,} guests (EVOSCOPE_MAX_GUESTS)."
                )
            ((user, token),) = await self._users.issue_tokens(["Guest"], "guest", GUEST_QUOTA)
            await room.transact_non_durable(repository.add_guest, room.code, user.id)
            new_guest = self._register_guest(user, room)
        room.presenter_broadcaster.invalidate_message()
        return new_guest, token

    async def close_room(self, room: Room) -> None:
        """End all guest access at once, and then delete the guests with their runs. Their replies are kept."""
        if not self._open_rooms.pop(room.code, None):
            return
        room.closed.set()
        async with room.lock:
            room.display_changed.set()
            room.record_algorithm_best()
            await self._transact(repository.close_room, room.code, room.list_activities())
        await self._delete_guests(room.guests)

    def _register_guest(self, user: User, room: Room) -> Guest:
        user.revoked, user.sponsor = room.closed, room.owner
        room.guests.append(user)
        new_guest = self._guests[user.id] = Guest(user, room)
        return new_guest

    def _register_room(self, room: Room) -> None:
        self._open_rooms[room.code] = room
        self._services.spawn_task(self._close_when_expired(room))

    async def _close_when_expired(self, room: Room) -> None:
        wait_tasks = [asyncio.create_task(event.wait()) for event in (room.closed, room.owner.revoked)]
        try:
            while remaining_seconds := _get_remaining_seconds(room):
                # In short waits, since the loop's clock stops while a laptop sleeps.
                await asyncio.wait(
                    wait_tasks, timeout=min(remaining_seconds, 60), return_when=asyncio.FIRST_COMPLETED
                )
        finally:
            for wait_task in wait_tasks:
                wait_task.cancel()
        with suppress(StorageError):  # Access has ended, and the next start deletes what is left.
            await self.close_room(room)

    async def _delete_guests(self, guests: list[User]) -> None:
        await self._delete_runs(guests)
        await self._users.delete_users(guests)
        for user in guests:
            self._guests.pop(user.id, None)

    async def _delete_runs(self, guests: list[User]) -> None:
        for run_id in await self._transact(repository.list_run_ids, [user.id for user in guests]):
            with suppress(UnknownRunError):
                await (await self._jobs.get_job(run_id)).delete()


def _get_remaining_seconds(room: Room) -> float:
    has_ended = room.closed.is_set() or room.owner.revoked.is_set()
    return 0 if has_ended else max(0, room.last_change_time + _IDLE_TIMEOUT - time())
