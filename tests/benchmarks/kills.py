"""Kills the real bot at seeded moments while five places play, and audits what is left.

    python -m tests.benchmarks.kills --kills 200 --seed 1 [--database URL] [--without GUARD]

The seed chooses what is played and where each kill falls. How the places interleave is up to the
machine. `--database` takes an empty database. `--without` breaks a guard, to show the audit fail.
"""

import argparse
import os
import signal
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from tests.support.crashes.audit import audit
from tests.support.crashes.troupe import Troupe, open_troupe
from tests.support.loopback import Call

MOMENTS = {
    "starting": 2,
    "before a change in Discord": 3,
    "after a post, unanswered": 5,
    "after an edit or deletion, unanswered": 3,
    "asking the lead": 1,
    "asking the side model": 1,
    "by the clock": 5,
}
_DEEDS = {"say": 10, "swipe": 3, "option": 3, "rollback": 2, "day end": 2}
_AUDIT_EVERY = 5


def without_looking() -> None:
    from bot.discord import stage, strays

    async def nothing(*_: object) -> strays.Strays:
        return strays.Strays()

    strays.look, stage.DiscordStage.clear_if_stray = nothing, nothing


def without_reading_back() -> None:
    from bot.discord import missed

    async def nothing(*_: object) -> list:
        return []

    missed.said_since = nothing


GUARDS = {"looking": without_looking, "reading-back": without_reading_back}


class Killer:
    def __init__(self, troupe: Troupe, pace: float = 1) -> None:
        """`pace` scales its waits, for a bot that is hurried."""
        self._troupe, self._dice, self._pace = troupe, troupe.random, pace
        self.kills: Counter[str] = Counter()

    def kill(self, moment: str) -> None:
        """Play, kill the bot, talk on while it is down, and start it again."""
        troupe, dice, bot = self._troupe, self._dice, self._troupe.bot
        count, seconds = dice.randint(1, 4), dice.random()
        if moment == "starting":
            # From the fork, through migration and sign-in, to some way into catching up.
            self._restart_soon()
            time.sleep(seconds * 3 * self._pace)
        else:
            bot.wait_until_ready()
            time.sleep(dice.choice((0, 0.3, 1)) * self._pace)
            struck = self._arm(moment, count)
            for place in dice.sample(troupe.places, min(3, len(troupe.places))):
                troupe.act(place, *dice.choices(list(_DEEDS), list(_DEEDS.values())))
            if not struck.wait(seconds**2 * 1.5 if moment == "by the clock" else 2.5):
                moment = "by the clock"
        assert bot.running or moment != "starting", bot.log[-3000:]
        bot.kill()
        self._disarm()
        self.kills[moment] += 1
        for place in troupe.places:
            if dice.random() < 0.2:
                troupe.say_while_down(place, dice.randint(1, 3))
        bot.start(wait=False)

    def _restart_soon(self) -> None:
        """An audit has let this start finish, so a kill at start needs another."""
        bot = self._troupe.bot
        if self._troupe.discord.gateway.connected:
            bot.terminate()
            bot.start(wait=False)

    def _arm(self, moment: str, count: int) -> threading.Event:
        troupe, struck, pid = self._troupe, threading.Event(), self._troupe.bot.pid
        seen = Counter[str]()

        def reach(reached: str) -> None:
            seen[reached] += 1
            if reached == moment and seen[reached] == count:
                os.kill(pid, signal.SIGKILL)
                struck.set()

        def on_call(call: Call) -> None:
            if call.method == "GET" or "interaction" in call.path or "typing" in call.path:
                return
            if not call.done:
                reach("before a change in Discord")
            elif call.method == "POST":
                reach("after a post, unanswered")
            else:
                reach("after an edit or deletion, unanswered")

        def watching(model, reached: str):
            answer = model.next_script
            model.next_script = lambda body: (reach(reached), answer(body))[1]

        if moment.startswith("asking"):
            count = (count + 1) // 2
        count = min(count, len(troupe.places))
        troupe.discord.on_call = on_call
        watching(troupe.models.lead, "asking the lead")
        watching(troupe.models.side, "asking the side model")
        return struck

    def _disarm(self) -> None:
        self._troupe.discord.on_call = lambda call: None
        for model in (self._troupe.models.lead, self._troupe.models.side):
            vars(model).pop("next_script", None)


def run(troupe: Troupe, kills: int, patience_seconds: float) -> list[str]:
    """Stops at the first audit that finds a fault."""
    killer, faults = Killer(troupe), []
    for number in range(1, kills + 1):
        killer.kill(*troupe.random.choices(list(MOMENTS), list(MOMENTS.values())))
        if number % _AUDIT_EVERY == 0 or number == kills:
            troupe.bot.wait_until_ready()
            faults = audit(troupe, patience_seconds)
            print(f"{number} kills: {len(faults)} faults", flush=True)
            if faults:
                break
    print(*(f"{count:4} {moment}" for moment, count in killer.kills.most_common()), sep="\n")
    print(f"{len(troupe.said)} messages, {sum(map(len, troupe.together))} of them while down;")
    print(", ".join(f"{deed} {count}" for deed, count in troupe.done.most_common()))
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--database", metavar="URL")
    parser.add_argument("--without", choices=GUARDS)
    parser.add_argument("--patience", type=float, default=30, help="seconds allowed to recover")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        open_troupe(Path(folder), options.database, seed=options.seed) as troupe,
    ):
        troupe.chunk_seconds = 0.1
        troupe.begin(3, thread=True, dm=True)
        troupe.bot.before = GUARDS.get(options.without)
        faults = run(troupe, options.kills, options.patience)
        if "Traceback" in (log := troupe.bot.log):
            faults.append(f"the log has a traceback:\n{log[log.index('Traceback') :][:4000]}")
    print(*faults or ["Nothing was lost, doubled or left half-written."], sep="\n")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
