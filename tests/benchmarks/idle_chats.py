"""What idle chats cost the real process: `python -m tests.benchmarks.idle_chats`.

It is started among 10,000 channels with no chats, and then again with a chat in each. discord.py
keeps every channel in memory either way, so the difference is the chats' own cost.
"""

import statistics
import time

from tests.benchmarks.load_rig import MEGABYTE, Rig, arguments, running


def restart(rig: Rig, what: str) -> int:
    rig.bot.terminate()
    rig.forget()
    began = time.monotonic()
    rig.bot.start()
    ready = time.monotonic() - began
    rig.settle()
    memory, cpu = rig.bot.rss_bytes, rig.bot.cpu_seconds
    print(f"{what}: {memory / MEGABYTE:.1f} MB, ready in {ready:.1f} s", end="")
    print(f", and quiet after {cpu:.1f} s of CPU and {len(rig.discord.calls)} requests")
    return memory


def main() -> None:
    parser = arguments(__doc__)
    parser.set_defaults(channels=10_000, servers=100)
    with running(parser.parse_args(), with_chats=False) as rig:
        rig.settle()
        empty = restart(rig, "No chats")
        rig.start_chats(rig.seats)
        print(f"Having started them: {rig.bot.rss_bytes / MEGABYTE:.1f} MB")
        full = restart(rig, f"{len(rig.seats):,} chats")
        print(f"Each chat: {(full - empty) / len(rig.seats):.0f} bytes")
        woken = [rig.replies(rig.post([seat]))[0].first_text for seat in rig.seats[:5]]
        print(f"First text in an idle chat: median {1000 * statistics.median(woken):.0f} ms")


if __name__ == "__main__":
    main()
