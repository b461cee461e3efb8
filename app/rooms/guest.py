"""A guest's operations in a room: streaming, poll answers and tour submissions."""

from collections.abc import AsyncGenerator
from dataclasses import dataclass, replace

from app.accounts.users import User
from app.core.errors import FieldValidationError
from app.core.problem import Json
from app.core.rounding import round_for_ranking
from app.rooms import activities
from app.rooms.race import Entry, Race
from app.rooms.room import Room
from app.runs.job import RunJob
from app.runs.models import ConflictError
from app.workers import tasks


@dataclass(frozen=True)
class Guest:
    user: User
    room: Room

    def to_json(self) -> Json:
        poll, race, user_id = self.room.poll, self.room.race, self.user.id
        return {
            "type": "you",
            "id": user_id,
            "answer": poll and {"poll": poll.id, "picks": poll.answers.get(user_id, [])},
            "place": race and race.get_ranking(user_id),
        }

    async def stream_messages(self) -> AsyncGenerator[str]:
        room, user_id = self.room, self.user.id
        room.socket_counts[user_id] += 1
        room.presenter_broadcaster.invalidate_message()
        try:
            async for message in room.guest_broadcaster.stream_messages(self.to_json):
                yield message
        finally:
            room.socket_counts[user_id] -= 1
            if not room.socket_counts[user_id]:
                del room.socket_counts[user_id]
            room.presenter_broadcaster.invalidate_message()

    async def submit_answer(self, poll_id: str, picks: list[int]) -> None:
        room = self.room
        async with room.lock_open_room():
            poll = room.poll
            if poll is None or poll.id != poll_id or poll.correct_options is not None:
                raise ConflictError("This poll takes no more answers.")
            picks = poll.validate_options(picks, "picks")
            if len(picks) > poll.question.picks:
                raise FieldValidationError(
                    "picks", f"picks must have at most {poll.question.picks} options, got {len(picks)}"
                )
            if picks != poll.answers.get(self.user.id):
                await room.transact_non_durable(
                    activities.save_answer, room.code, poll.id, self.user.id, picks
                )
                poll.answers[self.user.id] = picks
        room.presenter_broadcaster.invalidate_message()

    async def submit_tour(self, race_id: str, nickname: str, tour: list[int]) -> Entry:
        """Evaluate `tour` for the race `race_id`, and store it if it is this guest's shortest."""
        _, job = self._get_active_race(race_id)
        problem = job.config.problem
        if error := problem.genome.get_validation_error(tour):
            raise FieldValidationError("tour", f"Not a tour of this map: {error}")
        packed_problem, genomes = job.packed_problem, problem.genome.from_json([tour])
        scores = await self.room.jobs.services.call_worker(
            self.user, tasks.evaluate_genomes, packed_problem, genomes, enforce_quota=False
        )
        (length,) = scores["values"]
        value = round_for_ranking(length)
        new_entry = Entry(self.user.id, nickname, value, problem.format_value(length), tour=tour)
        async with self.room.lock_open_room():
            race, _ = self._get_active_race(race_id)
            previous_entry = race.entries.get(self.user.id, new_entry)
            await self.room.save_entry(
                race,
                new_entry
                if new_entry.value < previous_entry.value
                else replace(previous_entry, nickname=nickname),
            )
        self.room.broadcast_state()
        return new_entry

    def _get_active_race(self, race_id: str) -> tuple[Race, RunJob]:
        race, job = self.room.race, self.room.displayed_job
        if race is None or job is None or race.id != race_id:
            raise ConflictError("This race takes no more tours.")
        if (entry := race.entries.get(self.user.id)) and entry.removed:
            raise ConflictError("The presenter has taken you off this leaderboard.")
        return race, job
