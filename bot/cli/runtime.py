"""How the interpreter is set up for a process that serves for months."""

import asyncio
import gc
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

# Python's own 700 collects many times a turn, and nearly always finds nothing.
_GC_THRESHOLDS = (5_000, 5, 5)
# Each query and each socket write lets go of the interpreter. While a thread is reading an
# import, the event loop waits this long to have it back, and Python's own 5 ms add up to seconds.
_SWITCH_SECONDS = 0.0002


def serve(work: Coroutine[Any, Any, T]) -> T:
    """Call it once the imports are done."""
    # Or every full collection walks all the modules again, and a turn waits for it.
    gc.collect()
    gc.freeze()
    gc.set_threshold(*_GC_THRESHOLDS)
    sys.setswitchinterval(_SWITCH_SECONDS)
    with asyncio.Runner(loop_factory=_fastest_loop()) as runner:
        return runner.run(work)


def _fastest_loop() -> Callable[[], asyncio.AbstractEventLoop] | None:
    try:
        import uvloop
    except ImportError:  # There is none for Windows.
        return None
    return uvloop.new_event_loop
