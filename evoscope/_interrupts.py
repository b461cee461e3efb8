"""Ctrl-C during a computation in this process."""

import signal
import threading
from types import TracebackType
from typing import Self


class InterruptGuard:
    """A context manager that Ctrl-C leaves without an exception. `is_interrupted` then is true.

    The signal is recorded, since compiled code and users' code can replace `KeyboardInterrupt` with another
    exception, or discard it.
    """

    def __init__(self) -> None:
        self.is_interrupted = False
        self._has_handler = False

    def __enter__(self) -> Self:
        # A handler of the caller's own is left in place, and only the main thread may set one.
        self._has_handler = (
            threading.current_thread() is threading.main_thread()
            and signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )
        if self._has_handler:
            signal.signal(signal.SIGINT, self._handle_signal)
        return self

    def __exit__(
        self, _type: type[BaseException] | None, error: BaseException | None, _traceback: TracebackType | None
    ) -> bool:
        if self._has_handler:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        self.is_interrupted |= isinstance(error, KeyboardInterrupt)
        return self.is_interrupted

    def raise_if_interrupted(self) -> None:
        if self.is_interrupted:
            raise KeyboardInterrupt

    def _handle_signal(self, _signal_number: int, _frame: object) -> None:
        self.is_interrupted = True
        raise KeyboardInterrupt
