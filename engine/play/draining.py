"""Stopping in good order: turns in flight finish, or are parked for whoever runs next."""

import asyncio
import time
from collections.abc import Callable

from engine.play.core import Core

# For taking down what parked turns had shown.
PARKING_SECONDS = 2.5
_LOOK_EVERY_SECONDS = 0.02


async def drain(core: Core, at_work: Callable[[], bool], grace_seconds: float) -> int:
    """Returns how many turns were parked. Inputs are still stored meanwhile, and stay waiting."""
    core.draining = True
    until = time.monotonic() + grace_seconds
    while (core.narrating or at_work()) and time.monotonic() < until:  # noqa: ASYNC110
        await asyncio.sleep(_LOOK_EVERY_SECONDS)
    until = time.monotonic() + PARKING_SECONDS
    while core.narrating and time.monotonic() < until:
        # A turn that is still being prepared has no draft until a later look.
        for branch_id, draft in core.drafts.items():
            if not draft.discarded:
                core.parked.add(branch_id)
                draft.discard()
        await asyncio.sleep(_LOOK_EVERY_SECONDS)
    return len(core.parked)
