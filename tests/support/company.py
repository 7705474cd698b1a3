"""Several players at one table."""

import asyncio

from tests.support.panels import set_to
from tests.support.table import Table, text_of

OPTIONS = "Oda waits.\n<options>\nPay\nSwim\nHaggle\n</options>"


async def seated(table: Table, *names: str, **settings: str) -> list:
    """Start a chat with these settings, which the members of these names then join."""
    await table.start()
    for setting, value in settings.items():
        await set_to(table, setting, value)
    known = {"Ada": table.ada, "Bob": table.bob, "Hana": table.host}
    players = [known.get(name) or table.member(name) for name in names]
    for player in players:
        await do(table, player, "join")
    return players


async def do(table: Table, who, deed: str, **options):
    return await who.slash(table.channel, "play table", do=deed, **options)


async def later(table: Table, seconds: float) -> None:
    table.clock.advance(seconds)
    await table.env.bot.engine.timekeeper.wake()
    await asyncio.wait_for(table.env.bot.engine.idle(), 30)
    await table.env.settle()


def read(message) -> str:
    return text_of(message).replace("\\", "")


def showing(table: Table, mark: str, channel=None) -> list:
    """The bot's posts that hold these words."""
    return [post for post in table.posts(channel) if mark in read(post)]


def the(table: Table, mark: str):
    found = showing(table, mark)
    assert len(found) == 1, [read(post) for post in table.posts()]
    return found[0]


def card(table: Table):
    return the(table, "The table is ")


def turns(table: Table) -> int:
    return len(table.lead.requests)
