"""An open room and its presenter's operations. Each change is stored before the response is sent."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from time import time

import orjson

from app.accounts.quotas import QuotaError, check_disk_usage, check_stored_bytes
from app.accounts.users import User
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.rooms import activities, repository
from app.rooms.activities import Activity
from app.rooms.broadcaster import RoomStateBroadcaster
from app.rooms.display import DisplayState
from app.rooms.poll import Poll, Question
from app.rooms.race import MAX_CITY_COUNT, Entry, Race
from app.rooms.state import RoomSettings, RoomState
from app.runs.job import RunJob
from app.runs.manager import RunManager
from app.runs.models import ConflictError, UnknownRunError
from app.storage.database import StorageError
from app.workers import tasks

ROOM_NOT_FOUND_MESSAGE = "No open room has this code."
_ROLLBACK_ATTRIBUTES = (
    "rules",
    "showing",
    "displayed_job",
    "comparison_job",
    "step_html",
    "_asked_poll",
    "_page_poll",
    "_race",
    "_replayed_frame",
)


class UnknownRoomError(Exception):
    """No open room has the requested code."""


class Room(RoomState):
    def __init__(self, code: str, owner: User, jobs: RunManager) -> None:
        super().__init__(code, owner)
        self.jobs = jobs
        self.transact = jobs.services.database.run_transaction
        # For guests' replies, which arrive in bursts of hundreds.
        self.transact_non_durable = jobs.services.database.transact_non_durable
        self.lock = asyncio.Lock()
        self.closed = asyncio.Event()
        self.display_changed = asyncio.Event()  # Set and replaced when the displayed run changes.
        self.guest_broadcaster = RoomStateBroadcaster(partial(self.to_json, is_presenter=False))
        self.presenter_broadcaster = RoomStateBroadcaster(partial(self.to_json, is_presenter=True))

    @asynccontextmanager
    async def lock_open_room(self) -> AsyncIterator[None]:
        async with self.lock:
            if self.closed.is_set():
                raise UnknownRoomError(ROOM_NOT_FOUND_MESSAGE)
            yield

    def broadcast_state(self) -> None:
        self.guest_broadcaster.invalidate_message()
        self.presenter_broadcaster.invalidate_message()

    async def update_rules(self, rules: RoomSettings) -> None:
        async with self._commit_changes():
            self.rules = rules

    async def set_display(self, showing: DisplayState, step_html: Json | None = None) -> None:
        """Replace the display and the page's poll with `showing`. `step_html` is the text of `showing.step`."""
        job = await self.jobs.get_job(showing.run, self.owner) if showing.run else None
        new_comparison_job = await self.jobs.get_job(showing.rival, self.owner) if showing.rival else None
        frame = await self._encode_replayed_frame(job, showing)
        async with self._commit_changes():
            self._page_poll = await self._open_poll(showing.poll, showing.right)
            if self._is_asked_poll_obsolete(showing):
                self._asked_poll = None
            if job is not self.displayed_job or new_comparison_job is not self.comparison_job:
                self._signal_display_change()
            self.showing, self.step_html, self._replayed_frame = showing, step_html, frame
            self.displayed_job, self.comparison_job = job, new_comparison_job

    async def withdraw_page_poll(self, page: str) -> None:
        """End the page's poll, unless a page other than `page` has set the display since."""
        async with self._commit_changes():
            if self.showing.page == page:
                self.showing = self.showing.model_copy(update={"poll": None, "right": None})
                self._page_poll = None

    async def set_question(self, question: Question | None) -> None:
        """Ask `question` in front of the page's poll, or end the asked poll if it is None."""
        async with self._commit_changes():
            if question != (self._asked_poll and self._asked_poll.question):
                self._asked_poll = await self._open_poll(question)

    async def reveal_answers(self, correct_options: list[int]) -> None:
        async with self._commit_changes():
            if (poll := self._asked_poll) is None:
                raise ConflictError("No poll is open.")
            self._asked_poll = replace(poll, correct_options=poll.validate_options(correct_options, "right"))

    async def start_race(self) -> None:
        async with self._commit_changes():
            problem = self.displayed_job and self.displayed_job.config.problem
            if not (
                self.displayed_job
                and problem
                and problem.supports_race
                and problem.genome.length <= MAX_CITY_COUNT
            ):
                raise ConflictError(f"To race, show a run of tours through at most {MAX_CITY_COUNT} cities.")
            if self.race is None:
                await self._check_storage()
                self._race = Race(secrets.token_hex(8), self.displayed_job.run.problem_hash, problem.title)

    async def end_race(self) -> None:
        async with self._commit_changes():
            self._race = None

    async def disqualify_guest(self, guest: str) -> None:
        async with self._commit_changes():
            if not (self._race and (entry := self._race.entries.get(guest))):
                raise FieldValidationError("guest", "This guest has no tour in the race")
            await self.save_entry(self._race, replace(entry, removed=True))

    async def save_entry(self, race: Race, entry: Entry) -> None:
        """Store `entry` and add it to `race`. The caller must hold `lock`."""
        await self.transact_non_durable(activities.save_reply, self.code, race.id, entry.guest, entry)
        race.add_entries(entry)

    async def restore_state(self, state: Json) -> None:
        self.rules, self.showing = RoomSettings(**state["rules"]), DisplayState(**state["showing"])
        self.last_change_time, self._display_version = state["touched"], state["turn"]
        self.step_html = state.get("html")
        try:
            self.displayed_job = await self.jobs.get_job(self.showing.run) if self.showing.run else None
            self.comparison_job = await self.jobs.get_job(self.showing.rival) if self.showing.rival else None
        except UnknownRunError:
            self.showing = self.showing.model_copy(update={"run": None, "rival": None, "generation": None})
            self.displayed_job = None
        # In the background, so that the replay does not delay startup.
        self.jobs.services.spawn_task(self._restore_replayed_frame())
        if poll := state["poll"]:
            self._asked_poll = await self._load_poll(Question(**poll["question"]), poll["right"])
        if self.showing.poll:
            self._page_poll = await self._load_poll(self.showing.poll, self.showing.right)
        if state["race"]:
            race = self._race = Race(*state["race"])
            entries = await self.transact(activities.load_replies, self.code, race.id)
            race.add_entries(*(Entry(**entry) for entry in entries.values()))
        if "html" not in state:  # Schema 1 had no table of activities.
            with suppress(StorageError):  # The presenter's next change stores them.
                await self._save_state()

    async def _restore_replayed_frame(self) -> None:
        showing = self.showing
        with suppress(UnknownRunError, QuotaError):
            frame = await self._encode_replayed_frame(self.displayed_job, showing)
            if frame is not None and self.showing is showing:
                self._replayed_frame = frame
                self.broadcast_state()

    async def _encode_replayed_frame(
        self, job: RunJob | None, showing: DisplayState
    ) -> orjson.Fragment | None:
        if job is None or showing.generation is None:
            return None
        replay_result = await self.jobs.replay_service.seek_generation(job, showing.generation)
        return orjson.Fragment(
            await job.call_worker(tasks.encode_frame, replay_result.cached_state, replay_result.seconds)
        )

    async def _open_poll(self, question: Question | None, right: list[int] | None = None) -> Poll | None:
        """Return the poll on `question`, with any earlier answers. `right` is None unless it is revealed."""
        if question is None:
            return None
        for poll in (self._page_poll, self._asked_poll):
            if poll and poll.question == question:
                return replace(poll, correct_options=right)
        await self._check_storage()
        return await self._load_poll(question, right)

    async def _load_poll(self, question: Question, right: list[int] | None) -> Poll:
        poll = Poll(question, right)
        poll.answers = await self.transact(activities.load_replies, self.code, poll.id)
        return poll

    async def _check_storage(self) -> None:
        """Raise `QuotaError` if the owner may store no further poll or race."""
        services = self.jobs.services
        check_disk_usage(services.database.used_bytes, services.settings)
        await services.usage.measure_stored_bytes(self.owner)
        check_stored_bytes(self.owner)

    @asynccontextmanager
    async def _commit_changes(self) -> AsyncIterator[None]:
        async with self.lock_open_room():
            previous_attributes = {name: getattr(self, name) for name in _ROLLBACK_ATTRIBUTES}
            self.record_algorithm_best()
            previous_activities = self.list_activities()
            yield
            self.last_change_time = time()
            self.broadcast_state()
            try:
                await self._save_state(*previous_activities)
            except StorageError:  # Roll back, so that guests do not see a change that failed.
                vars(self).update(previous_attributes)
                self._signal_display_change()
                self.broadcast_state()
                raise

    async def _save_state(self, *previous_activities: Activity) -> None:
        """Store the room and its activities, and the final state of `previous_activities` that have ended."""
        by_topic = {each.topic: each for each in (*previous_activities, *self.list_activities())}
        await self.transact(
            repository.save_room, self.code, self.owner.id, self._to_stored_json(), [*by_topic.values()]
        )

    def _signal_display_change(self) -> None:
        self.display_changed.set()
        self.display_changed, self._display_version = asyncio.Event(), self._display_version + 1
