"""Moves that scenarios make at a table, and what they look for afterwards."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import discord

from engine.story import branches, inputs
from tests.support.discord_sim import click_as_seen, overlapping, until
from tests.support.model_server import Script
from tests.support.table import Table, answer, patch, said, text_of

GREETING = '*Oda leans on her oar.* "Crossing, Hana?"'


def controls(message, action: str = "") -> list[str]:
    """The ids of a message's working buttons and menus, or of those with this action."""
    items = [item for row in message.components for item in _children(row)]
    ids = [item["custom_id"] for item in items if not item.get("disabled")]
    return [one for one in ids if action in ("", one.split(":")[1])]


def _children(row) -> list[dict]:
    return (row if isinstance(row, dict) else row.to_dict())["components"]


async def press(player, message, action: str, nth: int = 0):
    """Press a button as this copy of the message shows it. Previous and next are "take" 0 and 1."""
    message = getattr(message, "message", message)
    return await click_as_seen(player, message, controls(message, action)[nth])


def offering(table: Table, action: str, channel=None) -> list[discord.Message]:
    return [post for post in table.posts(channel) if controls(post, action)]


def story(table: Table, channel=None) -> list[str]:
    """What the characters have showing, without the bot's own notices."""
    return [post.content for post in table.posts(channel) if post.webhook_id]


def notices(table: Table, channel=None) -> list[str]:
    return [text_of(post) for post in table.posts(channel) if not post.webhook_id]


def written(table: Table) -> list[dict]:
    """The body of every post and edit so far, including those since replaced."""
    requests = [r for r in table.env.http_requests if r.method in ("POST", "PATCH")]
    return [r.json for r in requests if isinstance(r.json, dict) and r.json.get("content")]


def latest_input(table: Table) -> str:
    return table.lead.requests[-1]["messages"][-1]["content"]


def with_options(text: str, *options: str) -> str:
    return "\n".join([text, "<options>", *options, "</options>"])


def gains(item: str, count: int = 1) -> str:
    return patch({"op": "gain_item", "player": "Ada", "item": item, "count": count})


def loses(item: str, count: int = 1) -> str:
    return patch({"op": "lose_item", "player": "Ada", "item": item, "count": count})


def moves_to(place: str) -> str:
    return patch({"op": "set_place", "place": place})


async def play(table: Table, *places: str, channel=None) -> None:
    """Ada plays a turn for each place: "To the X." gets "They reach the X." and a new scene."""
    for place in places:
        table.lead.will_say(f"They reach the {place}.")
        table.scribe.will_say(moves_to(f"{place} landing"))
        await table.ada.send(channel or table.channel, f"To the {place}.")


def reached(*places: str) -> list[str]:
    return [f"They reach the {place}." for place in places]


async def open_dm(table: Table):
    """Ada starts a chat with Oda in a DM. Returns her as a user, who needs no channel named."""
    await table.start()
    await table.host.slash(table.channel, "settings", setting="dms", value="on")
    ada = table.ada.user
    await ada.slash("start", card="Oda")
    return ada


@asynccontextmanager
async def pausing(table: Table, before: str = "", after: str = "") -> AsyncIterator[Script]:
    """The lead's next reply pauses between these texts until the block ends.

    Inside the block nothing waits for the bot, so use `shows`, `answered` and `heard`.
    """
    chunks = [text for text in (before, after) if text]
    script = Script(chunks=chunks, gate=threading.Event(), gate_after=bool(before))
    table.lead.will(script)
    try:
        with overlapping(table.env):
            yield script
    finally:
        script.gate.set()
    await table.env.settle()


async def shows(table: Table, text: str, channel=None) -> discord.Message:
    return (await until(lambda: [p for p in table.posts(channel) if text in p.content]))[0]


async def answered(result) -> str:
    """The private answer to an interaction, once it has come."""
    return await until(lambda: answer(result) and answer(result).ephemeral and said(result))


async def heard(table: Table, text: str, *, gone: bool = False) -> None:
    """Wait until the bot has stored an input, or dropped it. Neither shows in the channel."""
    async with asyncio.timeout(20):
        while True:
            async with table.env.bot.engine.db.read() as tx:
                branch = await branches.branch_at(tx, str(table.channel.id))
                waiting = [one.text for one in await inputs.unanswered(tx, branch.id)]
            if (text in waiting) != gone:
                return
            await asyncio.sleep(0.005)
