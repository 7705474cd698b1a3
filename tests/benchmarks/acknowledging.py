"""How soon the real process acknowledges: `python -m tests.benchmarks.acknowledging`.

A member sends a command, a button press or an autocomplete five times a second: at rest, under the
load of `tests.benchmarks.load`, and while an admin imports a canon, a zip of cards and a chat.
Each file is near the 10 MiB that Discord takes, or `--size` times that.
"""

import io
import itertools
import json
import statistics
import threading
import time
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from tests.benchmarks import canon_cost
from tests.benchmarks.load_rig import MEGABYTE, Rig, Seat, arguments, running
from tests.benchmarks.load_story import Story
from tests.support.loopback import Interaction
from tests.support.tavern_chats import HEADER, jsonl, oda, wren

SCRIPTS, CARDS, MESSAGES = 900, 900, 7000


def zipped(files: Iterable[tuple[str, str]]) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files:
            archive.writestr(name, text)
    return data.getvalue()


def canon_zip(scripts: int) -> bytes:
    dice = canon_cost.Dice()
    texts = (canon_cost._script(dice, number).text for number in range(scripts))
    return zipped((text.path, "\n".join(text.lines)) for text in texts)


def card_zip(cards: int) -> bytes:
    dice = canon_cost.Dice()

    def card(name: str) -> str:
        entries = [{"keys": [dice.words(1)], "content": dice.words(60)} for _ in range(40)]
        data = {"name": name, "description": dice.words(300), "first_mes": dice.words(80)}
        data["character_book"] = {"entries": entries}
        return json.dumps({"spec": "chara_card_v2", "data": data})

    names = ["Oda", *(f"Guest {number}" for number in range(cards))]
    return zipped((f"{name}.json", card(name)) for name in names)


def chat_file(messages: int) -> bytes:
    story, lines = Story(), [HEADER]
    for _ in range(messages // 2):
        swipes = ["".join(story.reply({}).chunks) for _ in range(3)]
        lines += [wren(story.input()), oda(swipes[1], swipes=swipes, swipe_id=1)]
    return jsonl(*lines)


@contextmanager
def probing(rig: Rig, seat: Seat, what: str) -> Iterator[None]:
    discord, (user, channel) = rig.discord, seat
    probes = {
        "command": lambda: discord.command(user, channel, "state"),
        "button": lambda: discord.press(user, channel.posts[-1], "More"),
        "autocomplete": lambda: discord.autocomplete(user, channel, "start", card="H"),
    }
    sent: list[tuple[str, Interaction]] = []
    over = threading.Event()

    def probe() -> None:
        for kind in itertools.cycle(probes):
            sent.append((kind, probes[kind]()))
            if over.wait(0.2):
                return

    (thread := threading.Thread(target=probe)).start()
    began = time.monotonic()
    try:
        yield
    finally:
        over.set()
        thread.join()
    took = time.monotonic() - began
    discord.wait_for(lambda: all(one.acknowledged_in for _, one in sent), 60)
    print(f"{what}, {took:.0f} s, {rig.bot.peak_rss_bytes / MEGABYTE:.0f} MB at the peak so far")
    for kind in probes:
        if times := [1000 * one.acknowledged_in for own, one in sent if own == kind]:
            late = sum(one > 1000 for one in times)
            print(f"  {kind:<13} median {statistics.median(times):4.0f} ms", end="")
            print(f", slowest {max(times):4.0f} ms, {late} of {len(times)} over a second")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--size", type=float, default=1.0)
    parser.add_argument("--only", choices=("load", "canon", "imports"))
    options = parser.parse_args()
    with running(options) as rig:
        rig.start_chats([seat := rig.add_seat(0)])
        rig.replies(rig.post([seat]))

        def upload(command: str, name: str, data: bytes) -> None:
            with probing(rig, seat, f"{name} ({len(data) / MEGABYTE:.1f} MB)"):
                answer = rig.discord.command(*rig.seats[0], command, file=(name, data)).wait(900)
            print(f"  answered: {answer.text[:150]!r}")
            assert "Loaded" in answer.text, "An import that failed is no load."

        with probing(rig, seat, "At rest"):
            time.sleep(2)
        if options.only in (None, "load"):
            with probing(rig, seat, f"{len(rig.seats)} turns at once, 3 times"):
                for _ in range(3):
                    rig.replies(rig.post(rig.seats))
        if options.only in (None, "canon"):
            upload("admin canon load", "canon.zip", canon_zip(int(SCRIPTS * options.size)))
            with probing(rig, seat, "That canon's first use"):
                attached = rig.discord.command(*rig.seats[0], "admin canon attach").wait(300)
                assert "now uses" in attached.text, attached.text
                rig.replies(rig.post(rig.seats[:1]))
        if options.only in (None, "imports"):
            upload("admin import", "cards.zip", card_zip(int(CARDS * options.size)))
            upload("admin import", "chat.jsonl", chat_file(int(MESSAGES * options.size)))


if __name__ == "__main__":
    main()
