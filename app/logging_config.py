"""Logging configuration: timestamps, secret redaction and rate limiting."""

import logging
import re
import textwrap
import threading
from collections import Counter
from time import monotonic

# Lifecycle events of runs, experiments and tokens. `evoscope run` shows its own progress instead.
event_logger = logging.getLogger("evoscope.events")

_BURST_LIMIT, _WINDOW_SECONDS = 20, 60
_CONTROL_CHARACTER_PATTERN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_SECRET_PATTERN = re.compile(r"(/watch/|/join/|/rooms/|\?)(?:(?<=\?)\S+|[^/?\s]+)")


def configure_logging(level: str) -> None:
    logging.basicConfig(handlers=[RateLimitedHandler(is_rate_limited=level != "debug")])
    logging.getLogger("evoscope").setLevel(level.upper())
    for name in ("uvicorn.access", "uvicorn.error"):  # Started by itself, Uvicorn lists every request.
        logging.getLogger(name).addFilter(_redact_secrets)


def flush_suppressed_records() -> None:
    """Emit a summary of the records that rate limiting has suppressed."""
    for handler in logging.getLogger().handlers:
        if isinstance(handler, RateLimitedHandler):
            handler.acquire()
            try:
                handler.emit_summary()
            finally:
                handler.release()


class RateLimitedHandler(logging.StreamHandler):  # type: ignore[type-arg]
    """With `is_rate_limited`, emits `_BURST_LIMIT` records per template and minute, and counts the rest."""

    def __init__(self, *, is_rate_limited: bool) -> None:
        super().__init__()
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)-7s %(message)s", "%Y-%m-%d %H:%M:%S%z"))
        self._is_rate_limited, self._window_start = is_rate_limited, monotonic()
        self._counts: Counter[str] = Counter()
        self._suppressed_records: dict[str, logging.LogRecord] = {}

    def format(self, record: logging.LogRecord) -> str:
        """Format `record`, escaping control characters and indenting continuation lines against log injection."""
        text = _CONTROL_CHARACTER_PATTERN.sub(lambda match: ascii(match[0])[1:-1], super().format(record))
        return textwrap.indent(text, "    ").lstrip()

    def emit(self, record: logging.LogRecord) -> None:
        if monotonic() - self._window_start > _WINDOW_SECONDS:
            self.emit_summary()
        template = str(record.msg)
        self._counts[template] += 1
        if self._counts[template] <= _BURST_LIMIT or not self._is_rate_limited:
            super().emit(record)
            return
        if not self._suppressed_records:
            timer = threading.Timer(
                self._window_start + _WINDOW_SECONDS - monotonic(), flush_suppressed_records
            )
            timer.daemon = True
            timer.start()
        self._suppressed_records[template] = record

    def emit_summary(self) -> None:
        for template, last_record in self._suppressed_records.items():
            suppressed_count = self._counts[template] - _BURST_LIMIT - 1
            suffix = f" (and {suppressed_count:,} more like it)" if suppressed_count else ""
            super().emit(
                logging.makeLogRecord(
                    vars(last_record) | {"msg": last_record.getMessage() + suffix, "args": ()}
                )
            )
        self._window_start = monotonic()
        self._counts.clear()
        self._suppressed_records.clear()


def _redact_secrets(record: logging.LogRecord) -> bool:
    """Redact link secrets, room codes and query strings in `record.args`."""
    if isinstance(record.args, tuple):
        record.args = tuple(
            _SECRET_PATTERN.sub(r"\1...", a) if isinstance(a, str) else a for a in record.args
        )
    return True
