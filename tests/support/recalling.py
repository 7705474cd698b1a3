"""A chat with a small context, whose turns soon have to be recalled."""

import re

from engine.play.access import table_of
from tests.support.chronicler import question, reading
from tests.support.evenings import HERE, Evenings
from tests.support.list_stage import host_at
from tests.support.model_server import Script

CONTEXT_TOKENS = 3000
_FILLER = "The water runs brown under the ferry, and the rope creaks. " * 28


async def exchange(game: Evenings, said: str, reply: str = "Oda nods.", *, place=HERE) -> str:
    game.server.lead.will(Script(chunks=[reply]))
    return await game.turn(said, place=place)


async def drift(game: Evenings, *, place: str = HERE) -> None:
    """Play until all that came before has left the context, and with a summary that omits it."""
    usual = game.side["summary"].default
    game.side["summary"].default = lambda _: reading("The ferry went to and fro.")
    last = (await game.shown("reply", place))[-1]
    for number in range(12):
        await exchange(game, "Go on.", f"Post {number} slides by. {_FILLER}", place=place)
        if last not in game.server.lead.last_prompt:
            game.side["summary"].default = usual
            return
    raise AssertionError("The context never filled.")


def recalled(game: Evenings) -> str:
    """What the last request added."""
    sent = question(game.server.lead.requests[-1])
    return "".join(re.findall(r"<recalled>\n(.*?)</recalled>", sent, re.DOTALL))


async def asked(game: Evenings, said: str, *, place: str = HERE) -> str:
    await exchange(game, said, place=place)
    return recalled(game)


async def search(game: Evenings, query: str, *, place: str = HERE, **options) -> list[str]:
    async with game.engine.db.read() as tx:
        head = (await table_of(tx, host_at(place))).head
    hits = await game.engine.features.indexer.search(head, query, top=20, **options)
    return [hit.passage.text for hit in hits]
