"""Users and their tokens: the host, members (token holders), room guests and embeds' readers."""

import asyncio
import hashlib
import secrets
from dataclasses import dataclass, field
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import Literal

from app.core.component import ConfigModel, define_setting
from app.core.problem import Json
from app.logging_config import event_logger
from app.storage.database import Database

Role = Literal["host", "member", "guest", "reader"]


class Quota(ConfigModel, json_schema_serialization_defaults_required=True):
    help_text = "The resource limits of one user."
    active_runs: int = define_setting(4, "Runs at once", "Queued or running.", ge=0, le=10**6)
    runs: int = define_setting(1000, "Stored runs", "Deleted runs do not count.", ge=0, le=10**9)
    genes: int = define_setting(2_000_000, "Genes", "Population times genome length.", ge=1, le=10**12)
    bytes: int = define_setting(
        500_000_000, "Storage", "Of all runs and experiments.", ge=0, le=10**15, unit="bytes"
    )
    seconds: float = define_setting(
        36_000, "Computing time", "In all, deleted runs included.", ge=0, unit="s"
    )


@dataclass(eq=False)
class User:
    id: str
    name: str
    role: Role
    quota: Quota | None
    created: str = ""
    spent: float = 0.0  # Seconds of computing.
    stored_bytes: int = 0  # As `UsageTracker` last measured it.
    revoked: asyncio.Event = field(default_factory=asyncio.Event)
    sponsor: User | None = None  # A guest's presenter or an embed's owner, who also pays for the computing.
    # Held from the quota check until the job is registered, so concurrent requests cannot exceed the quota.
    admission_lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    # Held to wait for the server's parser, so that its queue has one upload per user.
    upload_lock: asyncio.Lock = field(default_factory=asyncio.Lock)

    def __str__(self) -> str:
        return f"{self.name!r} ({self.id})" if self.role == "member" else f"the {self.role}"

    @property
    def payers(self) -> list[User]:
        return [self, self.sponsor] if self.sponsor else [self]

    @property
    def scheduling_group(self) -> str:
        """The fair-queueing group. A room's guests share one, so that they cannot starve the presenter."""
        return f"guests of {self.sponsor.id}" if self.sponsor else self.id

    def can_access(self, owner_id: str) -> bool:
        return self.role == "host" or owner_id == self.id

    def to_json(self) -> Json:
        quota = self.quota and self.quota.model_dump()
        attributes = {
            name: getattr(self, name) for name in ("id", "name", "role", "created", "spent", "stored_bytes")
        }
        return attributes | {"quota": quota, "revoked": self.revoked.is_set()}


class UserRegistry:
    """All users, cached in memory so that authentication reads no disk. Only token hashes are stored."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.host = User("host", "Host", "host", None)
        self.by_id = {self.host.id: self.host}
        self._by_hash: dict[str, User] = {}

    async def load_users(self) -> None:
        rows = await self._database.run_transaction(
            lambda db: db.execute("SELECT * FROM people ORDER BY rowid").fetchall()
        )
        for user_id, token_hash, name, role, quota, created, spent, revoked in rows:
            user = User(user_id, name, role, Quota.model_validate_json(quota), created, spent)
            if revoked:
                user.revoked.set()
            self.by_id[user.id] = self._by_hash[token_hash] = user

    def find_by_token(self, token: str) -> User | None:
        user = self._by_hash.get(_hash_token(token))
        return None if user is None or user.revoked.is_set() else user

    async def issue_tokens(self, names: list[str], role: Role, quota: Quota) -> list[tuple[User, str]]:
        """Create a user with `role` and `quota` for each of `names`. Return each with its plaintext token."""
        created = datetime.now(UTC).isoformat(timespec="seconds")
        issued = [
            (User(secrets.token_hex(6), name, role, quota, created), secrets.token_hex(16)) for name in names
        ]
        rows = [
            (p.id, _hash_token(token), p.name, role, quota.model_dump_json(), created) for p, token in issued
        ]
        # Guests join in bursts, so their writes skip the fsync.
        write = self._database.transact_non_durable if role == "guest" else self._database.run_transaction
        await write(Connection.executemany, "INSERT INTO people VALUES (?, ?, ?, ?, ?, ?, 0, FALSE)", rows)
        for user, token in issued:
            self.by_id[user.id] = self._by_hash[_hash_token(token)] = user
            if role == "member":
                event_logger.info("Token issued to %s.", user)
        return issued

    async def update_user(self, user: User, name: str, quota: Quota) -> None:
        row = (name, quota.model_dump_json(), user.id)
        await self._database.run_transaction(
            Connection.execute, "UPDATE people SET name = ?, quota = ? WHERE id = ?", row
        )
        user.name, user.quota = name, quota
        event_logger.info("Token of %s changed.", user)

    async def revoke_token(self, user: User) -> None:
        await self._database.run_transaction(
            Connection.execute, "UPDATE people SET revoked = TRUE WHERE id = ?", [user.id]
        )
        user.revoked.set()
        event_logger.info("Token of %s revoked.", user)

    async def delete_users(self, users: list[User]) -> None:
        """Delete `users`, who must own no runs."""
        ids = {user.id for user in users}
        await self._database.run_transaction(
            Connection.executemany, "DELETE FROM people WHERE id = ?", [*zip(ids)]
        )
        self.by_id = {key: user for key, user in self.by_id.items() if key not in ids}
        self._by_hash = {key: user for key, user in self._by_hash.items() if user.id not in ids}


def save_time_usage(db: Connection, user: User) -> None:
    db.executemany("UPDATE people SET spent = ? WHERE id = ?", [(p.spent, p.id) for p in user.payers])


def _hash_token(token: str) -> str:
    return hashlib.sha256(token.strip().encode(errors="replace")).hexdigest()
