"""Sharing what is scarce among servers, so that a busy one cannot starve another."""

import asyncio
import threading
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import partial
from itertools import chain, zip_longest
from typing import Any, TypeVar

T = TypeVar("T")

THREADS, THREADS_EACH = 16, 2

thread_share: ContextVar[Hashable] = ContextVar("thread_share", default=None)
"""Whose share of `FairThreads` this task uses, and the tasks that it starts."""


def in_turns(items: Iterable[T], whose: Callable[[T], Hashable]) -> list[T]:
    """Everyone's first, then everyone's second, and so on."""
    queues = defaultdict(list)
    for item in items:
        queues[whose(item)].append(item)
    return [one for one in chain.from_iterable(zip_longest(*queues.values())) if one is not None]


class FairSlots:
    """No one waits while a slot is free. A freed one goes to whoever holds the fewest."""

    def __init__(self, size: int) -> None:
        self._free = size
        self._held: Counter[Hashable] = Counter()
        self._waiting: dict[Hashable, deque[asyncio.Future[None]]] = {}

    async def take(self, who: Hashable) -> None:
        if self._free:
            self._free -= 1
            self._held[who] += 1
            return
        given = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(who, deque()).append(given)
        try:
            await given
        except asyncio.CancelledError:
            if not given.cancelled():
                self.give_back(who)
            raise

    def give_back(self, who: Hashable) -> None:
        self._held[who] -= 1
        if not self._held[who]:
            del self._held[who]
        while self._waiting:
            heir = min(self._waiting, key=self._held.__getitem__)
            queue = self._waiting.pop(heir)
            given = queue.popleft()
            if queue:
                self._waiting[heir] = queue  # Now last among equals.
            if not given.cancelled():
                self._held[heir] += 1
                given.set_result(None)
                return
        self._free += 1


class FairThreads(ThreadPoolExecutor):
    """A default executor in which each `thread_share` has only a few threads at a time."""

    def __init__(self, threads: int = THREADS, each: int = THREADS_EACH) -> None:
        super().__init__(threads, thread_name_prefix="work")
        self._each = each
        self._guard = threading.Lock()
        self._running: Counter[Hashable] = Counter()
        self._backlog: dict[Hashable, deque[tuple[Future[Any], Callable[[], Any]]]] = {}

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        if (who := thread_share.get()) is None:
            return super().submit(fn, *args, **kwargs)
        result: Future[T] = Future()
        with self._guard:
            self._backlog.setdefault(who, deque()).append((result, partial(fn, *args, **kwargs)))
            if self._running[who] < self._each:
                super().submit(self._work_for, who)
                self._running[who] += 1
        return result

    def _work_for(self, who: Hashable) -> None:
        while job := self._next(who):
            result, work = job
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(work())
                except BaseException as error:
                    result.set_exception(error)

    def _next(self, who: Hashable) -> tuple[Future[Any], Callable[[], Any]] | None:
        with self._guard:
            if self._backlog[who]:
                return self._backlog[who].popleft()
            self._running[who] -= 1
            if not self._running[who]:
                del self._running[who], self._backlog[who]
            return None
