"""Two gateways on the same shard and two workers, while one after another is killed.

    python -m tests.benchmarks.overlap --database postgresql://postgres@127.0.0.1/empty

Each day every channel plays a turn and its day ends. Meanwhile something is stopped, and replaced
the next day. With `--without-lease` both gateways act, and the check must then fail.
"""

import argparse
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from tests.support.fleet import Fleet, open_fleet
from tests.support.loopback import Bot, Channel
from tests.support.model_server import Script

WITHOUT_LEASE = "from engine.fleet.lease import Lease; Lease._free = lambda self, _: self.wanted; "
TROUBLES = (
    "kill a worker",
    "kill the gateway in a turn",
    "stop the gateway",
    "kill the gateway in a settlement",
    "stop a worker",
    "kill both workers",
)


class Run:
    def __init__(self, fleet: Fleet, options: argparse.Namespace) -> None:
        self.fleet, self.dice = fleet, random.Random(options.seed)
        self.preamble = WITHOUT_LEASE * options.without_lease
        servers = [fleet.discord.add_server(f"Server {number}") for number in range(2)]
        self.channels = [servers[n % 2].add_channel(f"table-{n}") for n in range(options.channels)]
        self.gateways: list[Bot] = []
        self.workers: list[Bot] = []
        self.takeovers: dict[str, list[float]] = defaultdict(list)
        self.cards: dict[str, list[float]] = defaultdict(list)
        answer = fleet.models.days["summary"].default
        fleet.models.days["summary"].default = lambda body: Script(chunks=[answer(body)], delay=1)
        fleet.models.lead.default = lambda _: Script("Oda nods. She leans on the pole.", delay=0.1)

    def make_up_the_numbers(self) -> None:
        self.gateways = [one for one in self.gateways if one.running]
        self.workers = [one for one in self.workers if one.running]
        self.gateways += [
            self.fleet.gateway(preamble=self.preamble) for _ in range(2 - len(self.gateways))
        ]
        self.workers += [self.fleet.worker() for _ in range(2 - len(self.workers))]
        for one in (*self.gateways, *self.workers):
            one.wait_until_ready()
        self.gateways.sort(key=lambda one: "acting for shards" not in one.log)

    def stop_the_holder(self, *, gently: bool) -> None:
        time.sleep(self.dice.uniform(0, 1))
        holder, heir = self.gateways
        holder.terminate() if gently else holder.kill()
        gone_at = time.monotonic()
        self.fleet.discord.wait_for(lambda: "acting for shards" in heir.log, 60)
        self.takeovers["SIGTERM" if gently else "kill -9"].append(time.monotonic() - gone_at)

    def play(self, day: int, trouble: str) -> None:
        fleet, discord = self.fleet, self.fleet.discord
        said = [fleet.say(channel) for channel in self.channels]
        if trouble in ("kill the gateway in a turn", "stop the gateway"):
            self.stop_the_holder(gently=trouble == "stop the gateway")
        for one in said:
            fleet.reply_to(one)
        discord.wait_until_quiet()
        jobs_before = [one.log.count("settling") for one in self.workers]
        # A gateway that takes over looks at once for days that are due.
        by_clock = self.channels[::2] if trouble == "kill the gateway in a settlement" else []
        for channel in by_clock:
            fleet.run(f"UPDATE branches SET due_at = {time.time()} WHERE place_id = '{channel.id}'")
        by_hand = (channel for channel in self.channels if channel not in by_clock)
        for one in [discord.command(fleet.ada, channel, "day end") for channel in by_hand]:
            one.wait()
        ended_at = time.monotonic()
        time.sleep(self.dice.uniform(0.2, 0.9))
        busier = max((0, 1), key=lambda n: self.workers[n].log.count("settling") - jobs_before[n])
        if trouble == "kill the gateway in a settlement":
            self.stop_the_holder(gently=False)
        elif trouble == "stop a worker":
            self.workers[busier].terminate()
        elif "worker" in trouble:
            for worker in self.workers if "both" in trouble else [self.workers[busier]]:
                worker.kill()
        discord.wait_for(lambda: all(self.has(day, one) for one in self.channels), 90)
        self.cards[trouble].append(time.monotonic() - ended_at)

    def has(self, day: int, channel: Channel) -> bool:
        return len(self.fleet.evenings(channel)) >= day


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", metavar="URL", required=True, help="an empty PostgreSQL")
    parser.add_argument("--days", type=int, default=24)
    parser.add_argument("--channels", type=int, default=6)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--without-lease", action="store_true")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the logs")
    options = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        open_fleet(options.keep or Path(scratch), options.database) as fleet,
    ):
        run = Run(fleet, options)
        run.gateways.append(fleet.gateway(preamble=run.preamble).wait_until_ready())
        for channel in run.channels:
            fleet.begin(channel)
        faults = []
        try:
            for day in range(1, options.days + 1):
                run.make_up_the_numbers()
                run.play(day, TROUBLES[(day - 1) % len(TROUBLES)])
        except TimeoutError as error:
            faults.append(f"Day {day} was never finished: {error}")
        fleet.discord.wait_until_quiet(3)
        faults += fleet.faults(run.channels, day)
        jobs = sum(one.log.count("settling") for one in fleet.everyone)
        again = sum(one.log.count("settling again") for one in fleet.everyone)
        calls = len(fleet.models.days["summary"].requests)
    print(f"{options.days * options.channels} days, {calls} calls for their summaries")
    print(f"{jobs} jobs on workers, {again} of them taken up again")
    for name, times in (("Takeover after", run.takeovers), ("Last card after", run.cards)):
        for what, seconds in times.items():
            print(
                f"{name} {what}: median {statistics.median(seconds):.1f} s, most {max(seconds):.1f}"
            )
    print(*faults or ["Each day was settled once with one card, and nothing doubled."], sep="\n")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
