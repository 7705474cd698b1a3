"""Stops and starts PostgreSQL before, during and after a turn of the real bot, and audits it.

    python -m tests.benchmarks.outages --database URL --stop COMMAND --start COMMAND

Give it a server of its own, and an empty database. Each moment is tried with a restart, and with
an outage that outlasts the bot's patience for one. No message is sent to prompt the recovery.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event

from tests.support.crashes.audit import audit
from tests.support.crashes.troupe import Troupe, open_troupe
from tests.support.model_server import Script

_PATIENCE_SECONDS = 3
# Channels with no chat, whose chatter queues for the database ahead of the players.
_BYSTANDERS = 60


def impatient() -> None:
    from engine.play import recovery
    from engine.store import postgres

    postgres.RESTART_SECONDS, recovery.CALM_SECONDS = _PATIENCE_SECONDS, 0


def before(troupe: Troupe, stop: Callable[[], object]) -> None:
    stop()
    for number in range(_BYSTANDERS):
        channel = troupe.server.add_channel(f"bystanders-{len(troupe.said)}-{number}")
        troupe.discord.say(troupe.host, channel, "Pizza later?")
    for place in (*troupe.places, troupe.places[0]):
        troupe.say(place)


def during(troupe: Troupe, stop: Callable[[], object]) -> None:
    gate = troupe.half_written(lambda: troupe.say(troupe.places[0]))
    stop()
    gate.set()


def during_a_swipe(troupe: Troupe, stop: Callable[[], object]) -> None:
    gate = troupe.half_written(lambda: troupe.act(troupe.places[0], "swipe"))
    stop()
    gate.set()


def after(troupe: Troupe, stop: Callable[[], object]) -> None:
    scribe = troupe.models.side.will(Script('{"ops": []}', gate=Event()))
    troupe.say(troupe.places[0])
    scribe.held.wait(30)
    stop()
    scribe.gate.set()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("--database", "--stop", "--start"):
        parser.add_argument(name, required=True)
    options, faults = parser.parse_args(), []
    with (
        tempfile.TemporaryDirectory() as folder,
        open_troupe(Path(folder), options.database, before=impatient) as troupe,
    ):
        troupe.begin(2, dm=True)
        for seconds in (0, _PATIENCE_SECONDS * 4):
            for moment in (before, during, during_a_swipe, after):
                moment(troupe, lambda: subprocess.run(options.stop, shell=True, check=True))
                time.sleep(seconds)
                told = sum("my database" in p.text for one in troupe.places for p in one.posts)
                subprocess.run(options.start, shell=True, check=True)
                faults += (found := audit(troupe))
                print(f"{moment.__name__}, {seconds} s: {told} places told, {len(found)} faults")
        log = troupe.bot.log
    if "Traceback" in log:
        faults.append(f"the log has a traceback:\n{log[log.index('Traceback') :][:4000]}")
    print(*faults or ["Every message was answered once."], sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
