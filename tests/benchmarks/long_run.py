"""The real process's memory over 20,000 turns: `python -m tests.benchmarks.long_run`.

The load is that of `tests.benchmarks.load`, again and again, so each chat is also summarised,
indexed and compacted. The default budget and turn limit are lifted, since this would pass both.
"""

from tests.benchmarks.load_rig import MEGABYTE, arguments, running

LIFTED = {"GREENROOM_SERVER_BUDGET": "off", "GREENROOM_TURNS_PER_MINUTE": "off"}
READINGS = 10


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--turns", type=int, default=20_000)
    options = parser.parse_args()
    rounds = max(1, options.turns // options.channels // READINGS)
    with running(options, LIFTED) as rig:
        print(f"  Turns  Memory, MB  CPU a turn, ms\n{0:7}  {rig.bot.rss_bytes / MEGABYTE:10.1f}")
        for reading in range(1, READINGS + 1):
            used, turns = rig.bot.cpu_seconds, rounds * len(rig.seats)
            for _ in range(rounds):
                rig.replies(rig.post(rig.seats))
                rig.forget()
            rig.settle()
            cpu = 1000 * (rig.bot.cpu_seconds - used) / turns
            print(f"{reading * turns:7,}  {rig.bot.rss_bytes / MEGABYTE:10.1f}  {cpu:14.1f}")
        print(f"Peak memory: {rig.bot.peak_rss_bytes / MEGABYTE:.0f} MB")


if __name__ == "__main__":
    main()
