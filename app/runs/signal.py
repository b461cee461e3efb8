"""A reusable notification for asyncio tasks."""

import asyncio


class Signal:
    """An auto-resetting event: `notify_all` wakes every task that awaits `next_event`."""

    def __init__(self) -> None:
        self.next_event = asyncio.Event()

    def notify_all(self) -> None:
        self.next_event.set()
        self.next_event = asyncio.Event()
