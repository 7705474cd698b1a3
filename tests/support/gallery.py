"""Draws the views that players see most, at desktop and phone width, into a folder."""

import asyncio
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.adventures import start_adventure
from tests.support.chronicler import reading
from tests.support.company import do, the
from tests.support.gallery_chapters import draw_chapter
from tests.support.panels import choose, press, set_to
from tests.support.screenshots import screenshot
from tests.support.table import Table, open_table, patch

REPLY = """\
*Hetty lowers the teapot.*

"Eleven years. You're a natural, duck." *She hands you the tail end of the pike.* "This is Gerald. \
The skylight doesn't lock, but there's a goose in the yard, and she remembers me."

<options>
Offer to distract the goose
Ask what the goose remembers
Volunteer for the skylight
</options>"""

LONG_OPTIONS = """\
"I sat on her," *says Hetty.* "It was dark."

<options>
Suggest that Hetty apologise to the goose, with peas
Go in by the front door, as a man come about the drains
</options>"""

RISKS = """\
*Oars knock in the fog behind you, and Oda stops rowing.* "That is no fisherman."

<options>
action: Leap for the jetty (risk: you fall among the eels) (check: Agility 14)
dialogue: "Who follows us?"
tactic: Douse the lamp and drift
</options>"""

CHANGES = patch(
    {"op": "change_affinity", "character": "Hetty", "player": "Ada", "change": 22},
    {"op": "set_status", "character": "Hetty", "status": "pleased, and hiding it"},
    {"op": "gain_item", "player": "Ada", "item": "Gerald the pike", "count": 1},
    {"op": "set_flag", "flag": "Ada is hired", "value": "true"},
)

OUTLINE = [
    {"title": "Peas for the goose", "time": "morning", "place": "The yard"},
    {"title": "A look at the skylight", "time": "noon", "place": "The museum roof"},
    {"title": "The curator comes home early", "time": "dusk"},
]
PROMISE = "Ada promised to have Gerald back on his hook by Friday."
DEBT = "Hetty owes the goose an apology and a pound of peas."
MYSTERY = "No one knows who left the skylight open."
SUMMARY = (
    "Ada bought the goose's silence with peas, and climbed to the museum roof with Hetty. They"
    " found the skylight open already, and fresh mud on the sill. Hetty wanted to go home; Ada"
    " talked her round by promising to return the pike herself."
)


def liking(character: str, change: int) -> dict:
    return {"op": "change_affinity", "character": character, "player": "Ada", "change": change}


def ending(title: str, cause: str, result: str) -> dict:
    return {"op": "end_event", "title": title, "cause": cause, "result": result}


async def draw(table: Table, folder: Path) -> None:
    ada, host, channel = table.ada, table.host, table.channel
    await host.slash(channel, "start", card="Hetty")
    await screenshot(channel, ada, folder / "greeting")
    table.lead.will_say(REPLY, LONG_OPTIONS)
    table.scribe.will_say(CHANGES)
    await ada.click(table.last_post(), label="Admit to a library book")
    await screenshot(channel, ada, folder / "reply", height=1100)
    for name in ("state", "help", "settings", "inspect"):
        await screenshot(channel, host, folder / name, only=await host.slash(channel, name))
    await ada.click(table.last_post(), label="Ask what the goose remembers")
    await screenshot(channel, ada, folder / "long-options", only=table.last_post())
    await ada.slash(channel, "rollback")
    await screenshot(channel, ada, folder / "rollback", only=table.last_post())
    town = table.guild.create_text_channel("town")
    await host.slash(town, "start", card="半升镇")
    await screenshot(town, ada, folder / "town")


async def draw_days(table: Table, folder: Path) -> None:
    ada, channel, days = table.ada, table.guild.create_text_channel("heist"), table.server.days

    async def look(name: str, shown):
        await screenshot(channel, ada, folder / name, only=shown, height=1400)
        return shown

    async def play(words: str, reply: str, *ops: dict) -> None:
        table.lead.will_say(reply)
        table.scribe.will_say(patch(*ops))
        await ada.send(channel, words)

    await table.host.slash(channel, "start", card="Hetty")
    days["outline"].will_say(json.dumps({"events": OUTLINE}))
    await ada.slash(channel, "day plan", text="Make peace with the goose, then try the roof")
    await look("outline", table.last_post(channel))
    await play(
        "I scatter peas across the yard.",
        f"*The goose considers the peas.* {DEBT}\n<options>\nClimb\nKnock\n</options>",
        {"op": "set_place", "place": "The yard"},
        {"op": "enter", "character": "The goose"},
        liking("Hetty", 12),
        liking("The goose", -15),
        ending("Peas for the goose", "The goose guards the yard", "She lets them pass, for now."),
    )
    await play(
        "I climb to the skylight.",
        f"*There is mud on the sill.* {MYSTERY} {PROMISE}",
        {"op": "set_place", "place": "The museum roof"},
        {"op": "open_thread", "thread": "Whose mud is on the sill?"},
        {"op": "set_arc", "arc": "Returning Gerald", "stage": "On the roof", "progress": 40},
        {"op": "set_appointment", "what": "The curator returns", "when": "Friday noon"},
    )
    await look("today", await ada.slash(channel, "day show"))
    kinds = {"promise": PROMISE, "debt": DEBT, "mystery": MYSTERY}
    days["summary"].will_say(
        reading(
            SUMMARY,
            key_events=["There is mud on the sill of the skylight."],
            facts=[{"text": text, "kind": kind} for kind, text in kinds.items()],
            people=[{"name": "Hetty", "text": "She owes the goose an apology."}],
            last_title="The open skylight",
        )
    )
    await ada.slash(channel, "day end")
    await look("evening", table.last_post(channel))
    for title, change in (("Tea with the curator", 9), ("A row about the ladder", -14)):
        ops = (liking("Hetty", change), liking("The goose", 20), ending(title, "", "It is done."))
        await play("I press on.", f"{title}.", *ops)
        await ada.slash(channel, "day end")
    day = await look("day", await ada.slash(channel, "day show", n=1))
    await look("event", await choose(ada, day, "Peas for the goose"))
    await look("log", await press(ada, await ada.slash(channel, "day show", n=1), "Change log"))
    await look("timeline", await ada.slash(channel, "day timeline", of="hetty"))
    for name in ("diary", "threads", "affinity"):
        await look(name, await ada.slash(channel, f"day {name}"))


async def draw_table(table: Table, folder: Path) -> None:
    ada, bob, mei, channel = table.ada, table.bob, table.member("小梅"), table.channel
    await start_adventure(table)
    await set_to(table, "options_go", "vote")
    for player in (ada, bob, mei, table.host):
        await do(table, player, "join")
    await do(table, bob, "ping")
    await do(table, table.host, "away")
    onlooker = table.member("Onlooker")
    await screenshot(channel, onlooker, folder / "table")
    await ada.slash(channel, "play sheet", scores="Agility +3")
    table.lead.will_say(RISKS, "*The jetty is slick, and further off than it looked.*")
    await ada.send(channel, "I listen.")
    await ada.click(the(table, "Oars knock"), label="1. Leap for the jetty")
    await mei.click(the(table, "What happens next?"), label="3")
    await screenshot(channel, onlooker, folder / "vote", height=1300)
    await bob.click(the(table, "What happens next?"), label="1")
    await set_to(table, "turns", "in rounds")
    await bob.slash(channel, "play roll", dice="2d6+1 to haul on the rope")
    await screenshot(channel, onlooker, folder / "roll", height=1300)


async def main(folder: Path) -> None:
    for scenes in ((draw, draw_days), (draw_table,), (draw_chapter,)):
        with TemporaryDirectory() as scratch:
            async with open_table(Path(scratch)) as table:
                for scene in scenes:
                    await scene(table, folder)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
