"""The notebook widget: the site's own player in a frame, fed with the messages of a run's stream.

Messages travel as widget state, so a view that opens late, or again after a reload, is complete.
"""

from dataclasses import replace
from time import monotonic

import orjson
from anywidget import AnyWidget
from IPython.display import display
from traitlets import Int, Unicode

from app.analysis.curve import BucketedHistory, Cursor
from app.assets import STATIC_DIRECTORY
from app.engine.serialization import encode_json, serialize_frame, serialize_offline_frame, serialize_scene
from app.runs.models import Run
from app.web.standalone import render_standalone_page
from evoscope._local_run import LocalRun
from evoscope._requests import Json

_SNAPSHOT_SECONDS = 2  # Between snapshots, only the history since the last one is sent.
_MAX_FRAME_COUNT, _MAX_REPLAY_BYTES = 400, 4 * 2**20


class RunWidget(AnyWidget):  # type: ignore[misc]
    """The view of `local_run`, `height` pixels high."""

    _esm = (STATIC_DIRECTORY / "js/pages/notebook-widget.js").read_text(encoding="utf-8")

    page = Unicode().tag(sync=True)
    height = Int().tag(sync=True)
    # Both are JSON with `messages` and `frames`, as in an exported replay. `update` is relative to `snapshot`.
    snapshot = Unicode().tag(sync=True)
    update = Unicode().tag(sync=True)

    def __init__(self, local_run: LocalRun, height: int) -> None:
        recording = _encode_recording([serialize_scene(local_run.config), _build_status(local_run.run)], [])
        page = render_standalone_page(local_run.run, recording.encode(), "pages/notebook.js")
        super().__init__(page=page, height=height)
        self._local_run, self._history, self._chunk_count = local_run, BucketedHistory(), 0
        self._snapshot_cursor: Cursor = (1, 0)
        self._snapshot_time = monotonic()
        self._frames: list[bytes] = []  # Every `_frame_stride`-th frame, for the replay.
        self._latest_frames: list[bytes] = []
        self._frame_count, self._frame_stride = 0, 1

    def show(self) -> None:
        display(self)

    def publish_frame(self) -> None:
        """Show the run's latest generation."""
        self._record_frame()
        if monotonic() - self._snapshot_time >= _SNAPSHOT_SECONDS:
            self._publish_snapshot(self._local_run.run, self._latest_frames)
        else:
            messages = self._build_messages(self._local_run.run, self._snapshot_cursor)
            self.update = _encode_recording(messages, self._latest_frames)

    def publish_replay(self) -> None:
        """Show the run as ended, with the frames that replay it."""
        self._record_frame()
        problem, state = self._local_run.config.problem, self._local_run.state
        if problem.objective_space and state:
            self._latest_frames = [
                encode_json(serialize_offline_frame(problem, state, self._local_run.run.seconds))
            ]
        self._publish_snapshot(self._local_run.run, [*self._frames, *self._latest_frames])

    def publish_failure(self, error: BaseException) -> None:
        """Show that `error` ended the run."""
        run = replace(
            self._local_run.run, status="failed", error=str(error).partition("\n")[0] or repr(error)
        )
        self._publish_snapshot(run, [*self._frames, *self._latest_frames])

    def _record_frame(self) -> None:
        local_run, chunks = self._local_run, self._local_run.history_chunks
        if local_run.state is None or len(chunks) == self._chunk_count:
            return
        frame = encode_json(serialize_frame(local_run.config.problem, local_run.state, local_run.run.seconds))
        for records in chunks[self._chunk_count :]:
            self._history.append_records(records)
        self._chunk_count, self._latest_frames = len(chunks), [frame]
        if self._frame_count % self._frame_stride == 0:
            self._frames.append(frame)
        self._frame_count += 1
        is_too_large = len(self._frames) > 2 and sum(map(len, self._frames)) > _MAX_REPLAY_BYTES
        if is_too_large or len(self._frames) > _MAX_FRAME_COUNT:
            self._frames, self._frame_stride = self._frames[::2], 2 * self._frame_stride

    def _publish_snapshot(self, run: Run, frames: list[bytes]) -> None:
        with self.hold_sync():
            self.update, self.snapshot = "", _encode_recording(self._build_messages(run, (1, 0)), frames)
        self._snapshot_cursor, self._snapshot_time = self._history.cursor, monotonic()

    def _build_messages(self, run: Run, cursor: Cursor) -> list[Json]:
        return [{"type": "history"} | self._history.serialize_since(cursor), _build_status(run)]


def _build_status(run: Run) -> Json:
    return {"type": "status", "run": run.to_outline_json("")}


def _encode_recording(messages: list[Json], frames: list[bytes]) -> str:
    return encode_json(
        {"messages": messages, "frames": [orjson.Fragment(frame) for frame in frames]}
    ).decode()
