"""The real process under load: `python -m tests.benchmarks.load`.

200 players in 200 channels of 20 servers post at the same instant, three times over. The lead
streams 600 characters in 25 chunks over a second, the card's lorebook triggers, and the scribe
returns a patch. Then one channel at a time plays alone. Settings are the defaults.

CPU is the bot process's, from the first message until its background work is quiet.
"""

import argparse
import re
import signal
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tests.benchmarks.load_rig import MEGABYTE, Rig, Seat, arguments, running
from tests.support.loopback import Channel

# Each SIGUSR1 starts or ends a profile, by the CPU time of the event loop's thread.
_PROFILED = """
import cProfile, itertools, signal, time
profile, switches = cProfile.Profile(time.thread_time), itertools.count()
signal.signal(
    signal.SIGUSR1, lambda *_: profile.dump_stats({!r}) if next(switches) else profile.enable()
)
from bot.cli.app import main
main()
"""


@contextmanager
def profiled(rig: Rig, options: argparse.Namespace) -> Iterator[None]:
    if options.cprofile:
        rig.bot.process.send_signal(signal.SIGUSR1)
        yield
        rig.bot.process.send_signal(signal.SIGUSR1)
        time.sleep(2)
    elif options.spy:
        kind = "flamegraph" if options.spy.suffix == ".svg" else "raw"
        command = ["py-spy", "record", "--gil", "--nonblocking", "--function", "--rate", "400"]
        command += ["--format", kind, "--output", options.spy, "--pid", str(rig.bot.pid)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as spy:
            try:
                time.sleep(1)
                yield
            finally:
                spy.send_signal(signal.SIGINT)
    else:
        yield


def _is_tidy(channel: Channel) -> bool:
    return sum(post.ends_a_reply for post in channel.posts) == 1


def play(rig: Rig, rounds: Sequence[Sequence[Seat]]) -> None:
    used, patches, calls = rig.bot.cpu_seconds, rig.story.patches, len(rig.discord.calls)
    turns = []
    for seats in rounds:
        turns += rig.replies(rig.post(seats))
        rig.discord.wait_for(lambda seats=seats: all(_is_tidy(one) for _, one in seats), 300)
        rig.settle()
    cpu = (rig.bot.cpu_seconds - used) / len(turns)
    first = sorted(turn.first_text for turn in turns)
    made = Counter(
        f"{call.method} {re.sub(r'/[^/]*[0-9][^/]*', '', call.path)}"
        for call in rig.discord.calls[calls:]
    )
    each = ", ".join(f"{count / len(turns):.2f} {name}" for name, count in made.most_common())
    print(f"{len(rounds[0])} at once, {len(rounds)} times")
    print(f"  CPU per turn      {1000 * cpu:.1f} ms")
    print(f"  first text        median {1000 * statistics.median(first):.0f} ms", end="")
    print(f", slowest {1000 * first[-1]:.0f} ms")
    for kind, speech in (("narration", False), ("speech", True)):
        if some := [turn.first_text for turn in turns if turn.opens_with_speech == speech]:
            median = 1000 * statistics.median(some)
            print(f"    with {kind:<10} median {median:.0f} ms, for {len(some)} replies")
    print(f"  whole reply       median {statistics.median(t.whole for t in turns):.2f} s", end="")
    print(f", slowest {max(turn.whole for turn in turns):.2f} s")
    print(f"  requests a turn   {each}")
    print(f"  scribe's calls    {rig.story.patches - patches} for {len(turns)} turns")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--alone", type=int, default=41, help="turns that are played alone")
    parser.add_argument("--cprofile", type=Path, metavar="FILE", help="pstats of the load")
    parser.add_argument("--spy", type=Path, metavar="FILE", help="py-spy's stacks, or FILE.svg")
    options = parser.parse_args()
    launch = {}
    if options.cprofile:
        launch["python"] = (sys.executable, "-c", _PROFILED.format(str(options.cprofile.resolve())))
    with running(options, **launch) as rig:
        print(f"Memory before       {rig.bot.rss_bytes / MEGABYTE:.0f} MB")
        with profiled(rig, options):
            play(rig, [rig.seats] * options.rounds)
        told = sum("<lore" in one["messages"][-1]["content"] for one in rig.models.lead.requests)
        print(f"  new lore          in {told} of {len(rig.models.lead.requests)} requests")
        if options.alone:
            # By several players, so that none meets the limit on turns a minute.
            play(rig, [[rig.seats[n % min(4, len(rig.seats))]] for n in range(options.alone)])
        state = rig.discord.command(*rig.seats[0], "state").wait().text
        assert "holding" in state, f"The scribe's patch is not in the state: {state}"
        print(f"Peak memory         {rig.bot.peak_rss_bytes / MEGABYTE:.0f} MB")
        print(f"429s                {rig.discord.too_many_requests}")


if __name__ == "__main__":
    main()
