"""Shows that the walk with forged ids can fail: `python -m tests.benchmarks.broken_access`.

The server is furnished once. Then each guard is broken in turn, in this process alone, and the
intruder whom it keeps out tries every move.
"""

import asyncio
import tempfile
from contextlib import aclosing
from pathlib import Path

from structlog.testing import capture_logs

from tests.benchmarks.broken_guards import broken
from tests.support.access.intruders import open_siege

# Whom it keeps out, the function, what that says, and what it is made to say.
GUARDS = {
    "hosts": ("onlooker", "play.access:require_host", "not is_host(seat, settings)", "False"),
    "admins": ("neighbour", "play.access:require_admin", "not seat.manages_server", "False"),
    "posting": ("onlooker", "play.access:require_voice", "not table.has_voice", "False"),
    "own turns": ("member", "play.access:Table.require_own", "not self.is_host", "False"),
    "hidden channels": (
        "neighbouring host",
        *("play.chats:_manageable", "seat.sees(chat.home_id)", "True"),
    ),
    "another's save": (
        "onlooker",
        "play.rewinding:save",
        "old.saved_by != seat.player_id",
        "False",
    ),
    "an onlooker's erasure": (
        "onlooker",
        *("privacy.traces:only_looked_on", "return True", "return False"),
    ),
    "another server's chats": (
        "stranger",
        *("play.chats:neighbours", "seat.servers[0]", "'home'"),
    ),
}


async def main() -> None:
    unnoticed = []
    with tempfile.TemporaryDirectory() as folder, capture_logs():
        async with open_siege(Path(folder)) as siege:
            for name, (who, *guard) in GUARDS.items():
                with broken(*guard):
                    async with aclosing(siege.holes([who])) as holes:
                        hole = await anext(holes, None)
                print(f"{name}: {hole or 'NOT NOTICED'}"[:200], flush=True)
                unnoticed += [] if hole else [name]
    if unnoticed:
        raise SystemExit(f"Broken without a way in: {', '.join(unnoticed)}")


if __name__ == "__main__":
    asyncio.run(main())
