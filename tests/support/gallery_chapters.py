"""The gallery's views of a chapter: its opening, review, grave fault and end."""

import json
from pathlib import Path

from tests.support.adventures import card_of
from tests.support.game_master import finding, planning
from tests.support.screenshots import screenshot
from tests.support.table import Table, patch

SCENE = """\
*A boy runs up the harbour steps with a bucket in each hand.* "The whale's drying out!"

<options>
action: Follow the boy to the pool
dialogue: Ask Sprake where he found the pigeon
</options>"""
GONE = "Sprake has left for the Tidehouse."
STILL_HERE = "Sprake is sitting by the pool with a clove lozenge."
RECORD = {
    "summary": "Ada left the road and followed Wick to the pool, where the whale was drying out."
    " She gave Wick her lantern, and he told her that the torn note smells of clove.",
    "anchor": "Ada is at the pool with Wick and the whale. The torn note smells of clove.",
}


async def draw_chapter(table: Table, folder: Path) -> None:
    ada, channel, side = table.ada, table.guild.create_text_channel("ebb"), table.server.chapters

    async def look(name: str, title: str) -> None:
        card = card_of(table, title, channel)
        await screenshot(channel, ada, folder / f"chapter_{name}", only=card, height=1400)

    async def play(words: str, reply: str, *ops: dict) -> None:
        table.lead.will_say(reply)
        table.scribe.will_say(patch(*ops))
        await ada.send(channel, words)

    side["plan"].will_say(
        planning(
            "The runners set out across the mud, and Mr. Sprake's men follow them.",
            "Find out who tore the keeper's note.",
            ("cold", "warm", "hot"),
        )
    )
    await table.host.slash(channel, "start", card="The Long Ebb", style="adventure")
    await look("open", "Chapter 1")
    table.lead.will_say(SCENE)
    await ada.click(card_of(table, "Chapter 1", channel), label="Confirm")
    await play(
        "I leave the road and follow Wick.",
        f"*The whale is drying out in the pool.* {GONE}",
        {"op": "set_place", "place": "Auntie's Pool"},
        {"op": "log_departure", "departure": "Ada went to help the whale instead."},
    )
    await play(
        "I give Wick my lantern.",
        f'"The torn note smells of clove," *Wick tells you.* {STILL_HERE}',
        {"op": "change_affinity", "character": "Wick", "player": "Ada", "change": 15},
        {"op": "open_thread", "thread": "Why does the note smell of clove?"},
    )
    await ada.send(channel, "帮回分析")
    await look("review", "Review")
    side["check"].will_say(finding(contradictions=[{"earlier": GONE, "later": STILL_HERE}]))
    await ada.slash(channel, "chapter end")
    await look("fault", "grave fault")
    side["record"].will_say(json.dumps(RECORD))
    await ada.click(card_of(table, "grave fault", channel), label="Close it anyway")
    await look("end", "End of chapter 1")
    await screenshot(channel, ada, folder / "chapter_channel", height=1900)
