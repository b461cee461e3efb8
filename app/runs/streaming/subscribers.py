"""A run's subscribers. The feed exists only while there is one, so an unwatched run has no overhead."""

import asyncio
import logging
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager

from app.analysis.curve import BucketedHistory
from app.engine import serialization
from app.runs import checkpoint_repository
from app.runs.live_run import LiveRun
from app.runs.models import RUN_NOT_FOUND_MESSAGE, Run, UnknownRunError
from app.runs.services import Spawn
from app.runs.streaming.feed import RunFeed
from app.workers import tasks

log = logging.getLogger("evoscope")


class SubscriberGroup:
    def __init__(self, live_run: LiveRun, spawn: Spawn, root_path: str) -> None:
        self._live_run, self._spawn, self._root_path = live_run, spawn, root_path
        live_run.add_status_listener(self._publish_status)
        self._feed: RunFeed | None = None
        self._frame_task: asyncio.Task[None] | None = None

    @property
    def has_subscribers(self) -> bool:
        return self._feed is not None

    @asynccontextmanager
    async def subscribe(self) -> AsyncIterator[RunFeed]:
        async with self._live_run.lock:
            feed = self._feed = self._feed or await self._open_feed()
            feed.subscriber_count += 1
        self._schedule_missing_frames()
        try:
            yield feed
        finally:
            feed.subscriber_count -= 1
            if not feed.subscriber_count:
                self._feed = None

    async def stream_messages(self, *, is_owner: bool = False) -> AsyncGenerator[str]:
        """Yield one subscriber's messages until the final status. Raise `UnknownRunError` on deletion."""
        async with (
            self.subscribe() as feed,
            aclosing(feed.stream_messages(is_owner=is_owner)) as feed_messages,
        ):
            # The owner's form needs the table. It is encoded for each connection, so that no copy is kept.
            if is_owner and self._live_run.config.problem.table_fields:
                await anext(feed_messages)  # The shared scene.
                yield (await asyncio.to_thread(self._encode_scene, includes_table=True)).decode()
            async for message in feed_messages:
                yield message
        if feed.is_deleted:
            raise UnknownRunError(RUN_NOT_FOUND_MESSAGE)

    def publish_slice(self, progress: tasks.SliceResult) -> None:
        """Send the records and the frame of `progress`, which has just been committed."""
        feed, state = self._feed, progress.state.content
        if feed and state and not state.pending_count:
            feed.publish_records(progress.records)
            if progress.frame:
                feed.publish_frame(state.generation, progress.frame)
            self._schedule_missing_frames()
        elif feed and progress.frame:
            feed.publish_preview(progress.frame)

    def close(self) -> None:
        if self._feed:
            self._feed.close()

    def _publish_status(self, run: Run) -> None:
        if self._feed:
            self._feed.publish_status(run)

    def _encode_scene(self, *, includes_table: bool) -> bytes:
        scene = serialization.serialize_scene(self._live_run.config, includes_table=includes_table)
        return serialization.encode_json(scene)

    async def _open_feed(self) -> RunFeed:
        live_run, curve = self._live_run, BucketedHistory()
        scene = await asyncio.to_thread(self._encode_scene, includes_table=False)
        async for records in live_run.read_history(live_run.run):
            curve.append_records(records)
        feed = RunFeed(scene, curve, live_run.run, self._root_path)
        if live_run.is_deleted:
            feed.close()
        return feed

    def _get_stale_feed(self) -> RunFeed | None:
        run = self._live_run.run
        return (
            self._feed
            if self._feed and run.has_generation and self._feed.frame_generation < run.generation
            else None
        )

    def _schedule_missing_frames(self) -> None:
        """Schedule encoding of the latest generation's frame if it was computed without subscribers."""
        if self._get_stale_feed() and (self._frame_task is None or self._frame_task.done()):
            self._frame_task = self._spawn(self._encode_missing_frames())

    async def _encode_missing_frames(self) -> None:
        live_run = self._live_run
        while feed := self._get_stale_feed():
            run, frame = live_run.run, None
            try:
                async with live_run.lock:
                    run, state = live_run.run, await live_run.load_state()
                if state is None:
                    stored_state = await live_run.database.run_transaction(
                        checkpoint_repository.load_stored_state, run.id, run.generation
                    )
                    state = tasks.pack_state(stored_state) if stored_state else None
                frame = await live_run.call_worker(tasks.encode_frame, state, run.seconds)
            except Exception:
                log.exception("Run %s could not be drawn", run.id)
            feed.publish_frame(run.generation, frame)
