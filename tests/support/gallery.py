"""Draws the views that players see most, at desktop and phone width, into a folder."""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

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

CHANGES = patch(
    {"op": "change_affinity", "character": "Hetty", "player": "Ada", "change": 22},
    {"op": "set_status", "character": "Hetty", "status": "pleased, and hiding it"},
    {"op": "gain_item", "player": "Ada", "item": "Gerald the pike", "count": 1},
    {"op": "set_flag", "flag": "Ada is hired", "value": "true"},
)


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


async def main(folder: Path) -> None:
    with TemporaryDirectory() as scratch:
        async with open_table(Path(scratch)) as table:
            await draw(table, folder)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))
