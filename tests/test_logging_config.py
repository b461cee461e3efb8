import logging
import re

from app.logging_config import RateLimitedHandler

LOG_PREFIX_PATTERN = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d[+-]\d{4} \w+ +"


def emit_record(handler, message, *args):
    handler.handle(logging.makeLogRecord({"msg": message, "args": args, "levelname": "INFO"}))


def test_user_text_cannot_forge_log_line(capsys):
    forged = "2027-01-05 10:00:00+0000 INFO    Token revoked."
    emit_record(
        RateLimitedHandler(is_rate_limited=True),
        "Run failed: %s",
        "".join(f"{end}{forged}" for end in "\n\r\x0c\x85\u2028\x1b"),
    )
    first, *rest = (text := capsys.readouterr().err).splitlines()
    assert re.match(f"{LOG_PREFIX_PATTERN}Run failed", first)
    assert [line[:4] for line in rest] == ["    "]
    assert text.replace("\n", "").isprintable()


def test_repeated_messages_are_rate_limited_per_template(capsys):
    handler = RateLimitedHandler(is_rate_limited=True)
    for number in range(500):
        emit_record(handler, "Run %d submitted.", number)
    emit_record(handler, "A worker was lost.")
    handler.emit_summary()
    lines = [re.sub(LOG_PREFIX_PATTERN, "", line) for line in capsys.readouterr().err.splitlines()]
    assert lines[19:] == [
        "Run 19 submitted.",
        "A worker was lost.",
        "Run 499 submitted. (and 479 more like it)",
    ]
