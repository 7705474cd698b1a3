"""Running other people's regular expressions as JavaScript, under limits on time and memory."""

import asyncio
import json
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, Self, TypeVar

import quickjs  # type: ignore[import-untyped]
from cachetools import TTLCache

_P = ParamSpec("_P")
_T = TypeVar("_T")

# Wide, so that a chat never queues behind the ones that are waiting for a pattern to be stopped.
_THREADS = ThreadPoolExecutor(max_workers=64, thread_name_prefix="patterns")

# Raw strings are cut at NUL and refused for half a character, so everything crosses as JSON.
_ENTRY = """
function enter(name, json) {
    return JSON.stringify(globalThis[name](...JSON.parse(json)) ?? null);
}
"""


class RanAway(Exception):
    """A call ran out of time or memory."""


class Sandbox:
    """Our own `program`, which takes patterns and texts as data and never evaluates them as code.

    A context crashes when a second thread touches it, so use each in one `with` block.
    """

    def __init__(self, program: str) -> None:
        self._program = program
        self._context: Any = None

    def __enter__(self) -> Self:
        self._context = quickjs.Context()
        self._context.eval(_ENTRY + self._program)
        return self

    def __exit__(self, *_: object) -> None:
        self._context = None

    def load(self, function: str, *arguments: object, spare_bytes: int) -> None:
        """Hand data over with no limit, and allow later calls this much memory beyond it."""
        self._context.set_time_limit(-1)
        self._context.set_memory_limit(-1)
        self._context.get("enter")(function, json.dumps(arguments))
        self._context.set_memory_limit(self._context.memory()["malloc_size"] + spare_bytes)

    def call(self, function: str, *arguments: object, seconds: float) -> Any:
        """Call a function that is safe to repeat, for about `seconds` of this thread's own time."""
        payload = json.dumps(arguments)
        limit = seconds * 1.25
        while True:
            self._context.set_time_limit(limit)
            started = time.thread_time()
            try:
                return json.loads(self._context.get("enter")(function, payload))
            except MemoryError:
                break
            except quickjs.JSException as error:
                if "interrupted" not in str(error) or time.thread_time() - started >= seconds:
                    break
            # The limit counts the whole process's CPU time, and other threads used some of it.
            limit *= 2
        raise RanAway


class Runaways:
    """The patterns that ran away in the last hour, which get less time on their next tries."""

    def __init__(self) -> None:
        self._known: TTLCache[int, bool] = TTLCache(maxsize=10_000, ttl=3600)
        self._lock = threading.Lock()

    def add(self, pattern: Hashable) -> None:
        with self._lock:
            self._known[hash(pattern)] = True

    def __contains__(self, pattern: Hashable) -> bool:
        with self._lock:
            return hash(pattern) in self._known


async def here_if_quick(quick: bool, work: Callable[[], _T]) -> _T:
    """The way to a thread and back costs more than what most turns would send there."""
    return work() if quick else await in_pattern_thread(work)


async def in_pattern_thread(work: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
    """Like `asyncio.to_thread`, but a runaway pattern takes no thread that other work needs."""
    loop = asyncio.get_running_loop()
    return await loop.run_in_executor(_THREADS, partial(work, *args, **kwargs))
