"""CPython's own proactor loop, on a fake of the completion port that only Windows has."""

import asyncio
import gc
import socket
from asyncio.proactor_events import BaseProactorEventLoop

import pytest

from app.cli.event_loop import accept_with_retry, create_windows_loop


class FakeProactor:
    """The first two accepts fail, the third succeeds, and later ones stay pending."""

    def __init__(self):
        self.results = [OSError(22, "The specified network name is no longer available")] * 2 + [None]

    def set_loop(self, loop):
        self.loop = loop

    def accept(self, listener):
        async def accept_coro():  # Named as in asyncio.windows_events: the log filter matches this name.
            await future

        future = self.loop.create_future()
        if self.results:
            error = self.results.pop(0)
            if error:
                future.set_exception(OSError(*error.args))
            else:
                future.set_result((socket.socket(), ("127.0.0.1", 1)))
        self.loop.create_task(accept_coro())
        return future

    def recv_into(self, *_):
        return self.loop.create_future()

    def select(self, timeout):
        return []

    def _stop_serving(self, listener):
        pass

    def close(self):
        pass


def create_standard_loop():
    return BaseProactorEventLoop(FakeProactor())


@pytest.mark.parametrize(
    ("loop_factory", "is_accepted"), [(create_standard_loop, False), (create_windows_loop, True)]
)
def test_only_retrying_loop_recovers_from_failed_accept(monkeypatch, caplog, loop_factory, is_accepted):
    monkeypatch.setattr(asyncio, "IocpProactor", FakeProactor, raising=False)
    monkeypatch.setattr(asyncio, "ProactorEventLoop", BaseProactorEventLoop, raising=False)
    transports = []

    class RecordingProtocol(asyncio.Protocol):
        def connection_made(self, transport):
            transports.append(transport)

    async def serve_one_connection():
        listener = socket.create_server(("127.0.0.1", 0))
        async with await asyncio.get_running_loop().create_server(RecordingProtocol, sock=listener):
            while not transports and listener.fileno() != -1:
                await asyncio.sleep(0)
            is_listening = listener.fileno() != -1
            for transport in transports:
                transport.get_extra_info("socket")._sock.close()
                transport.close()
        return is_listening

    assert asyncio.run(asyncio.wait_for(serve_one_connection(), 30), loop_factory=loop_factory) == is_accepted
    gc.collect()
    assert len(transports) == is_accepted
    assert ("no longer available" not in caplog.text) == is_accepted


def test_accept_with_retry_raises_once_the_listener_is_closed():
    async def close_and_fail(listener):
        listener.close()
        raise ConnectionAbortedError

    with pytest.raises(ConnectionAbortedError):
        asyncio.run(accept_with_retry(close_and_fail, socket.socket()))
