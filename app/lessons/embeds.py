"""Embeds: secret links with which anonymous readers play one lesson step, within a quota."""

import asyncio
import secrets
from contextlib import suppress
from dataclasses import dataclass
from sqlite3 import Connection

from app.accounts.users import Quota, User
from app.lessons.lesson import Lesson
from app.runs.manager import RunManager
from app.storage.database import StorageError

_READER_QUOTA = Quota(active_runs=100, runs=0, bytes=200_000_000)


@dataclass(frozen=True)
class Embed:
    """All readers of an embed act as the user `reader`, whose sponsor is `owner`."""

    secret: str
    reader: User
    owner: User
    lesson_name: str
    step_title: str
    step_number: int
    step_count: int

    def find_step_number(self, lesson: Lesson | None) -> int | None:
        """Return the step's present number in `lesson`, which may have been edited, or None if it is gone."""
        steps = lesson.steps if lesson else []
        numbers = [number for number, step in enumerate(steps, 1) if step.title == self.step_title]
        if numbers:
            return min(numbers, key=lambda number: abs(number - self.step_number))
        return self.step_number if len(steps) == self.step_count else None  # The step was retitled.


class EmbedRegistry:
    """Secrets are stored unhashed, so that their owners can copy a link again."""

    def __init__(self, jobs: RunManager) -> None:
        self._jobs, self._users = jobs, jobs.services.users
        self._transact = jobs.services.database.run_transaction
        self._by_secret: dict[str, Embed] = {}
        self._watched_owners: set[User] = set()
        self._creation_lock = asyncio.Lock()

    async def load_embeds(self) -> None:
        """Load the embeds, and delete the readers of revoked ones. Call it once their scratch runs are deleted."""
        rows = await self._transact(lambda db: db.execute("SELECT * FROM embeds ORDER BY rowid").fetchall())
        for secret, reader_id, owner_id, *step in rows:
            self._register_embed(
                Embed(secret, self._users.by_id[reader_id], self._users.by_id[owner_id], *step)
            )
        readers = {user for user in self._users.by_id.values() if user.role == "reader"}
        if revoked_readers := readers - {embed.reader for embed in self._by_secret.values()}:
            await self._users.delete_users([*revoked_readers])

    def find_embed(self, secret: str) -> Embed | None:
        embed = self._by_secret.get(secret)
        return None if embed is None or embed.owner.revoked.is_set() else embed

    def list_embeds(self, user: User) -> list[Embed]:
        return [embed for embed in self._by_secret.values() if user.can_access(embed.owner.id)]

    async def create_embed(
        self, owner: User, name: str, lesson: Lesson, number: int, seconds: float
    ) -> Embed:
        """Return the embed of step `number` of `lesson`, whose slug is `name`, that belongs to `owner`.

        If there is none, it is created with a quota of `seconds`.
        """
        async with self._creation_lock:
            for embed in self._by_secret.values():
                if (embed.owner, embed.lesson_name, embed.find_step_number(lesson)) == (owner, name, number):
                    return embed
            genes = (owner.quota or _READER_QUOTA).genes
            quota = _READER_QUOTA.model_copy(update={"seconds": seconds, "genes": genes})
            # The token is discarded, so a reader can be authenticated only by the embed's own routes.
            ((reader, _),) = await self._users.issue_tokens(["Readers of an embedded step"], "reader", quota)
            secret, step = secrets.token_hex(16), (lesson.steps[number - 1].title, number, len(lesson.steps))
            row = (secret, reader.id, owner.id, name, *step)
            await self._transact(Connection.execute, "INSERT INTO embeds VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            self._register_embed(embed := Embed(secret, reader, owner, name, *step))
            return embed

    async def revoke_embed(self, embed: Embed) -> None:
        """End `embed` permanently: close its readers' websockets, and delete their runs."""
        await self._transact(Connection.execute, "DELETE FROM embeds WHERE secret = ?", [embed.secret])
        self._by_secret.pop(embed.secret, None)
        embed.reader.revoked.set()
        await self._jobs.scratch_runs.delete_jobs(embed.reader)

    def _register_embed(self, embed: Embed) -> None:
        embed.reader.sponsor = embed.owner
        self._by_secret[embed.secret] = embed
        if embed.owner not in self._watched_owners:
            self._watched_owners.add(embed.owner)
            self._jobs.services.spawn_task(self._revoke_with_owner(embed.owner))

    async def _revoke_with_owner(self, owner: User) -> None:
        await owner.revoked.wait()
        with suppress(StorageError):  # `find_embed` already refuses them, and the next start tries again.
            for embed in [embed for embed in self._by_secret.values() if embed.owner is owner]:
                await self.revoke_embed(embed)
