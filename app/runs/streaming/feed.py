"""The messages for a run's subscribers. Each is encoded once, and only a slow subscriber skips frames."""

import asyncio
import math
import random
from collections import Counter
from collections.abc import AsyncGenerator
from time import monotonic

from app.analysis.curve import BucketedHistory, Cursor
from app.analysis.statistics import Records
from app.engine.serialization import encode_json
from app.runs.models import TERMINAL_STATUSES, Run
from app.runs.signal import Signal

_FRAME_INTERVAL = 1 / 30
# Rate limits per run: each of 1,000 subscribers gets 11 frames and one history update per second.
_FRAMES_PER_SECOND, _CURVES_PER_SECOND = 11_000, 1000
_JITTER_THRESHOLD = 100


class RunFeed:
    def __init__(self, scene: bytes, curve: BucketedHistory, run: Run, root_path: str) -> None:
        self.subscriber_count = 0
        self.frame_generation = -1  # The generation of the newest frame.
        self.is_deleted = False
        self._scene, self._curve, self._root_path = scene.decode(), curve, root_path
        self._frame: str | None = None
        self._history: dict[Cursor, str] = {}
        self._changed = Signal()
        # Owners are counted apart, so a class does not slow the projector.
        self._subscriber_counts: Counter[bool] = Counter()
        self.publish_status(run)

    def publish_status(self, run: Run) -> None:
        self._status = encode_json({"type": "status", "run": run.to_outline_json(self._root_path)}).decode()
        self._has_ended = run.status in TERMINAL_STATUSES
        self._changed.notify_all()

    def publish_records(self, records: Records) -> None:
        self._curve.append_records(records)
        self._history.clear()
        self._changed.notify_all()

    def publish_frame(self, generation: int, frame: bytes | None) -> None:
        """Publish `frame` for `generation`. `frame` is None if encoding failed."""
        if generation > self.frame_generation:
            self.frame_generation, self._frame = generation, frame.decode() if frame else self._frame
            self._changed.notify_all()

    def publish_preview(self, frame: bytes) -> None:
        """Publish `frame`, which shows a partially built generation 0."""
        self._frame = frame.decode()
        self._changed.notify_all()

    def close(self) -> None:
        self.is_deleted = True
        self._changed.notify_all()

    async def stream_messages(self, *, is_owner: bool) -> AsyncGenerator[str]:
        """Yield one subscriber's messages until the final status or the run's deletion."""
        self._subscriber_counts[is_owner] += 1
        try:
            yield self._scene
            cursor, frame, status, history_sent_time, due_time = (1, 0), None, None, -math.inf, -math.inf
            while not self.is_deleted:
                changed, start_time, group_size = (
                    self._changed.next_event,
                    monotonic(),
                    self._subscriber_counts[is_owner],
                )
                batch, has_ended = [], False
                # The final status comes last of all, so it waits for the last generation's frame.
                has_new_status = status is not self._status and (
                    not self._has_ended or self.frame_generation >= self._curve.generation_count - 1
                )
                if cursor != self._curve.cursor and (
                    has_new_status or start_time >= history_sent_time + group_size / _CURVES_PER_SECOND
                ):
                    batch.append(self._encode_history_since(cursor))
                    cursor, history_sent_time = self._curve.cursor, start_time
                if frame is not self._frame and (frame := self._frame):
                    batch.append(frame)
                if has_new_status:
                    batch.append(status := self._status)
                    has_ended = self._has_ended
                is_behind = cursor != self._curve.cursor
                for message in batch:
                    yield message
                if has_ended:
                    return
                if is_behind or frame in batch:
                    # Counted from when this frame was due, so that a busy loop's lateness does not add up.
                    due_time = max(due_time + group_size / _FRAMES_PER_SECOND, start_time + _FRAME_INTERVAL)
                    await asyncio.sleep(due_time - monotonic())
                if not (is_behind or changed.is_set()):
                    await changed.wait()
                    if group_size > _JITTER_THRESHOLD:
                        # Serving all subscribers in one event loop iteration would block other requests.
                        await asyncio.sleep(random.random() * group_size / _FRAMES_PER_SECOND)
        finally:
            self._subscriber_counts[is_owner] -= 1

    def _encode_history_since(self, cursor: Cursor) -> str:
        if cursor not in self._history:
            self._history[cursor] = encode_json(
                {"type": "history"} | self._curve.serialize_since(cursor)
            ).decode()
        return self._history[cursor]
