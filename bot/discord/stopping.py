"""What SIGTERM and Ctrl+C do: the first stops in good order, and a second at once."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any

import structlog

log = structlog.get_logger()

# Windows sends SIGBREAK for Ctrl+Break, which is also how service wrappers stop a program there.
_NAMES = ("SIGTERM", "SIGINT", "SIGBREAK")


async def until_stopped(
    serve: Coroutine[Any, Any, None], drain: Callable[[], Awaitable[object]]
) -> None:
    """Serve until that fails, or until a signal has come and the drain is over."""
    signals = asyncio.Semaphore(0)

    async def stop() -> None:
        await signals.acquire()
        log.info("stopping once the replies being written are done; ask again to stop at once")
        await first(asyncio.ensure_future(drain()), asyncio.ensure_future(signals.acquire()))

    with _heeding(signals.release):
        await first(asyncio.create_task(serve), asyncio.create_task(stop()))


async def first(*tasks: asyncio.Future[Any]) -> None:
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
    for task in done:
        task.result()


@contextmanager
def _heeding(heed: Callable[[], None]) -> Iterator[None]:
    """Windows's event loop takes no signal handlers, so these are Python's own everywhere."""
    loop = asyncio.get_running_loop()
    numbers = [getattr(signal, name) for name in _NAMES if hasattr(signal, name)]
    for number in numbers:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(heed))
    try:
        yield
    finally:
        # Only closing is left, and one more signal may cut that short.
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
