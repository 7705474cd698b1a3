"""Reads a chat's cast out of the database, with who witnessed and who was whispered what."""

from collections.abc import Mapping, Sequence

import sqlalchemy as sa

from engine.archive import layout, prose
from engine.archive.world import Cast, Dossier, Role, Step, Unanswered, Whispered
from engine.cards.library import CardCache, Casting
from engine.store.database import Tx
from engine.story import inputs, tree
from engine.story.carried import carried_at
from engine.story.chats import Chat
from engine.story.ids import InputId, PlayerId
from engine.story.settings import settings_for
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.story.witness import Audience
from engine.table.company import company_at, hearers
from engine.table.whisper_tables import whispers


class CastIds:
    """What each card is called in a world's files."""

    def __init__(self, castings: Sequence[Casting], dossiers: Sequence[Dossier]) -> None:
        ids = layout.ids_for(prose.headings(one.card.speaker for one in dossiers), "character")
        self.by_card = dict(zip((one.stored.id for one in castings), ids.values(), strict=True))
        self.first_id = castings[0].stored.id

    def unless_first(self, card_id: int | None) -> str | None:
        return None if card_id in (None, self.first_id) else self.by_card.get(card_id)

    def keyed(self, by_card: Mapping[str, str]) -> dict[str, str]:
        return {id_: by_card[str(n)] for n, id_ in self.by_card.items() if str(n) in by_card}

    def of(self, audience: Audience | None) -> list[str] | None:
        if audience is None:
            return None
        return [id_ for card_id, id_ in self.by_card.items() if card_id in audience]


async def cast_at(
    tx: Tx, head: Node, castings: Sequence[Casting], dossiers: Sequence[Dossier], ids: CastIds
) -> Cast:
    told = sa.select(sa.func.max(nodes.c.turn_number)).where(nodes.c.id.in_(tree.line_ids(head)))
    roles = [
        Role(
            id=ids.by_card[one.stored.id],
            left=one.retired,
            knows_to_turn=await _turn(tx, told.where(nodes.c.id <= one.known_to)),
        )
        for one in castings
    ]
    return Cast(roles[0], list(zip(roles[1:], dossiers[1:], strict=True)))


async def add_witnesses(
    tx: Tx,
    cards: CardCache,
    chat: Chat,
    head: Node,
    unanswered: Mapping[InputId, Unanswered],
    ids: CastIds,
) -> None:
    """By name, since the node at which a message was said may be no step of this line."""
    settings = await settings_for(tx, chat.server_id, chat)
    company = await company_at(tx, cards, chat, settings, head, await carried_at(tx, head))
    for input_id, said in unanswered.items():
        for earshot in await inputs.earshots(tx, [input_id]):
            said.witnesses = ids.of(await hearers(tx, company, ids.first_id, earshot))


async def add_whispers(
    tx: Tx, head: Node, steps: Sequence[Step], ids: CastIds, *, only_of: PlayerId | None
) -> int:
    """Returns how many were left out, as they are other players'."""
    first_take = sa.func.coalesce(nodes.c.take_of, nodes.c.id)
    query = sa.select(nodes.c.depth, whispers).join(whispers, whispers.c.node_id == first_take)
    rows = await tx.rows(query.where(nodes.c.id.in_(tree.line_ids(head)), whispers.c.text != ""))
    shown = [row for row in rows if only_of in (None, row.player_id)]
    for row in shown:
        whisper = Whispered.model_validate(row, from_attributes=True)
        whisper.cast_id = ids.unless_first(row.card_id)
        steps[row.depth].whisper = whisper
    return len(rows) - len(shown)


async def _turn(tx: Tx, query: sa.Executable) -> int | None:
    """Everyone knows the greeting."""
    turn: int | None = await tx.value(query)
    return turn if turn and turn > 0 else None
