"""The exit codes of `evoscope run`."""

from enum import IntEnum


class ExitCode(IntEnum):
    FINISHED = 0
    FAILED = 1
    BAD_INPUT = 2
    SERVER_ERROR = 3
    STOPPED = 4
    INTERRUPTED = 130


class CommandError(Exception):
    """A failure that ends the command with `message` and exit `code`, and no JSON result."""

    def __init__(self, code: ExitCode, message: str) -> None:
        self.code, self.message = code, message
