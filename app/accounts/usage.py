"""Recording what each user has used: computing time and stored bytes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from time import thread_time
from typing import Any

import orjson

from app.accounts.quotas import check_time_quota
from app.accounts.users import User, UserRegistry
from app.storage.database import Database, StorageError
from app.workers.pool_task import Account

_SYNC_INTERVAL = 1.0
# SQLite reads a blob's length from the row's header, so the cost depends on the row count only.
_STORED_BYTES_QUERY = """
    WITH own_runs AS NOT MATERIALIZED (SELECT * FROM runs WHERE owner IN (SELECT value FROM json_each(:owners))),
    own_experiments AS (SELECT number FROM experiments WHERE owner IN (SELECT value FROM json_each(:owners))),
    own_rooms AS (SELECT code FROM rooms WHERE owner IN (SELECT value FROM json_each(:owners))),
    run_ids AS (SELECT id FROM own_runs)
    SELECT total(size) FROM (
        SELECT length(summary) + length(settings) + length(champion) AS size FROM own_runs
        UNION ALL SELECT length(records) FROM history WHERE run IN run_ids
        UNION ALL SELECT length(state) FROM checkpoints WHERE run IN run_ids
        UNION ALL SELECT length(state) FROM snapshots WHERE run IN run_ids
        UNION ALL SELECT length(results) + 64 FROM evaluations WHERE run IN run_ids
        UNION ALL SELECT length(json) FROM variants WHERE experiment IN own_experiments
        UNION ALL SELECT length(curve) + length(improvements) + length(best) + 64 FROM trials
            WHERE experiment IN own_experiments
        UNION ALL SELECT length(curve) + length(state) FROM unfinished_trials WHERE experiment IN own_experiments
        UNION ALL SELECT length(json) + length(problem) FROM assignments
            WHERE owner IN (SELECT value FROM json_each(:owners))
        UNION ALL SELECT length(json) + batch_bytes FROM submissions
            WHERE student IN (SELECT value FROM json_each(:owners))
        UNION ALL SELECT length(definition) + 64 FROM activities WHERE room IN own_rooms
        UNION ALL SELECT length(json) + 64 FROM replies WHERE room IN own_rooms
        UNION ALL SELECT length(json) FROM problems WHERE hash IN (
            SELECT problem FROM own_runs UNION SELECT problem FROM variants WHERE experiment IN own_experiments
        )
    )
"""


class UsageTracker:
    def __init__(self, database: Database, users: UserRegistry) -> None:
        self._database, self._users = database, users
        self._charged_users: set[User] = set()  # Since the last `sync`.

    def create_account(self, user: User, *, enforce_quota: bool = True) -> Account:
        """Return the account for a task of `user`. With `enforce_quota`, `check_time` can end the task."""
        check_quota = partial(check_time_quota, user) if enforce_quota else lambda: None
        return Account(
            user.id, user.scheduling_group, user.role == "host", partial(self.charge_user, user), check_quota
        )

    def charge_user(self, user: User, seconds: float) -> None:
        for payer in user.payers:
            payer.spent += seconds
            if payer.quota:
                self._charged_users.add(payer)

    async def run_in_thread[Result](self, user: User, function: Callable[..., Result], *args: Any) -> Result:
        """Return `function(*args)`, and charge its thread's processor time to `user`, even if it raises."""
        loop = asyncio.get_running_loop()

        def call_and_charge() -> Result:
            start = thread_time()
            try:
                return function(*args)
            finally:
                loop.call_soon_threadsafe(self.charge_user, user, thread_time() - start)

        return await asyncio.to_thread(call_and_charge)

    async def measure_stored_bytes(self, user: User) -> None:
        """Update `stored_bytes` of `user`, which includes its guests' runs, and of its sponsor."""
        for payer in user.payers:
            await self._measure_payer(payer)

    async def measure_members(self) -> None:
        """Update `stored_bytes` of every token holder, one transaction each."""
        for user in [user for user in self._users.by_id.values() if user.role == "member"]:
            await self._measure_payer(user)

    async def sync_usage(self) -> None:
        """Store `spent`, and update `stored_bytes`, for each user who has been charged."""
        users, self._charged_users = self._charged_users, set()
        if users:
            rows = [(user.spent, user.id) for user in users]
            try:
                await self._database.transact_non_durable(
                    Connection.executemany, "UPDATE people SET spent = ? WHERE id = ?", rows
                )
            except StorageError:  # Retried at the next call.
                self._charged_users |= users
        with suppress(StorageError):
            for user in users:
                await self._measure_payer(user)

    async def run_sync_loop(self) -> None:
        while True:
            await asyncio.sleep(_SYNC_INTERVAL)
            await self.sync_usage()

    async def _measure_payer(self, payer: User) -> None:
        if payer.quota:
            guests = [] if payer.sponsor else [u.id for u in self._users.by_id.values() if u.sponsor is payer]
            payer.stored_bytes = await self._database.transact_non_durable(
                _sum_stored_bytes, [payer.id, *guests]
            )


def _sum_stored_bytes(db: Connection, owners: list[str]) -> int:
    return int(db.execute(_STORED_BYTES_QUERY, {"owners": orjson.dumps(owners).decode()}).fetchone()[0])
