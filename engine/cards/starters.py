"""The bundled cards. Each server gets a copy of its own, to change or remove like any other."""

from functools import cache

import sqlalchemy as sa

from engine.cards import library
from engine.cards.card import Card
from engine.cards.reader import read_card
from engine.cards.tables import starters_given
from engine.locales import trc_later
from engine.resources import CARDS
from engine.store.database import Database
from engine.story.ids import ServerId

# In the order in which they are offered.
STEMS = ("companion", "adventure", "town")
# The first lines of the English ones' notes. Whoever shows a card's pitch passes it to `trc`.
_PITCHES = trc_later(
    "starter card",
    "A retired burglar, 74, is putting back everything she stole. She needs a lookout.",
    "The tide went out three days ago. Cross the seabed and learn why, before it returns.",
)


@cache
def _starter(stem: str) -> tuple[Card, bytes]:
    path = CARDS / f"{stem}.json"
    return read_card(path.read_bytes(), path.name).card, path.with_suffix(".png").read_bytes()


async def stock(db: Database, server_id: ServerId) -> None:
    async with db.read() as tx:
        given = await tx.values(sa.select(starters_given.c.stem).filter_by(server_id=server_id))
    for stem in (stem for stem in STEMS if stem not in given):
        card, picture = _starter(stem)
        async with db.write() as tx:
            first = await tx.insert_new(starters_given, server_id=server_id, stem=stem)
            if first and not await library.namesake(tx, server_id, card):
                await library.put_card(tx, server_id, card, picture)
