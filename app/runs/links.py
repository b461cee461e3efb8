"""Read-only links: a link's secret grants read access to its run or experiment."""

import asyncio
import secrets
from sqlite3 import Connection
from typing import Literal
from weakref import WeakValueDictionary

from app.runs.models import UnknownRunError
from app.storage.database import Database

_LINK_TABLES = {"run": "links", "experiment": "experiment_links"}


class LinkRegistry:
    """At most one link per job. Secrets are stored unhashed, since they protect only data in the same file."""

    def __init__(self, database: Database, job_type: Literal["run", "experiment"] = "run") -> None:
        self._database, self._job_type, self._table = database, job_type, _LINK_TABLES[job_type]
        self._revocation_events: WeakValueDictionary[str, asyncio.Event] = WeakValueDictionary()

    async def create_link(self, job_id: str) -> str:
        await self._query_column(
            f"INSERT OR IGNORE INTO {self._table} SELECT ?, id FROM {self._job_type}s WHERE id = ?",
            secrets.token_hex(16),
            job_id,
        )
        if secret := await self.get_secret(job_id):
            return secret
        raise UnknownRunError(f"There is no {self._job_type} with this id.")

    async def get_secret(self, job_id: str) -> str | None:
        query = f"SELECT secret FROM {self._table} WHERE {self._job_type} = ?"
        return next(iter(await self._query_column(query, job_id)), None)

    async def get_job_id(self, secret: str) -> str:
        if job_ids := await self._query_column(
            f"SELECT {self._job_type} FROM {self._table} WHERE secret = ?", secret
        ):
            return job_ids[0]
        raise UnknownRunError(f"This link has been revoked, or its {self._job_type} deleted.")

    def get_revocation_event(self, secret: str) -> asyncio.Event:
        """Return the event set when `secret` is revoked. Call this before the lookup, to avoid a race."""
        return self._revocation_events.setdefault(secret, asyncio.Event())

    async def revoke_links(self, *, job_id: str = "", owner: str = "") -> None:
        """Revoke the link of `job_id`, or the links of all jobs of `owner`."""
        for secret in await self._query_column(
            f"DELETE FROM {self._table} WHERE {self._job_type} IN "
            f"(SELECT id FROM {self._job_type}s WHERE id = ? OR owner = ?) RETURNING secret",
            job_id,
            owner,
        ):
            self.get_revocation_event(secret).set()

    async def _query_column(self, statement: str, *parameters: str) -> list[str]:
        def fetch_column(db: Connection) -> list[str]:
            return [row[0] for row in db.execute(statement, parameters)]

        return await self._database.run_transaction(fetch_column)
