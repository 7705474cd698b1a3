"""The messages that inputs and narrations were made of, by which their edits find them."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.store.database import Tx
from engine.story.ids import ChatId, NodeId, PlayerId
from engine.story.tables import branches, inputs, narrations, nodes, reply_parts

PHRASE = "typed "
"""Before the id of a message such as "/roll d20", whose text is not what the story holds."""

_IDS: sa.BindParameter[list[str]] = sa.bindparam("ids", expanding=True)
_OF_INPUTS = (
    sa.select(inputs.c.source_id.label("id"), *inputs.c["player_id", "text"], branches.c.chat_id)
    .add_columns(sa.null().label("node_id"))
    .join_from(inputs, branches)
    .where(inputs.c.source_id.in_(_IDS))
)
_OF_NARRATIONS = (
    sa.select(narrations.c.source_id.label("id"), *narrations.c["player_id", "node_id"])
    .add_columns(reply_parts.c.text, nodes.c.chat_id)
    .join_from(narrations, nodes)
    .join_from(nodes, reply_parts)
    .where(narrations.c.source_id.in_(_IDS))
)


@dataclass(frozen=True, slots=True)
class Source:
    id: str
    chat_id: ChatId
    player_id: PlayerId
    text: str
    """As the story has it."""
    node_id: NodeId | None
    """Of a narration. None for an input."""

    @property
    def is_phrase(self) -> bool:
        return self.id.startswith(PHRASE)


async def sources_of(tx: Tx, message_ids: Sequence[str]) -> list[Source]:
    ids = [*message_ids, *(PHRASE + one for one in message_ids)]
    said = await tx.all(Source, _OF_INPUTS, ids=ids)
    return [*said, *await tx.all(Source, _OF_NARRATIONS, ids=ids)]


async def add_narration(tx: Tx, node_id: NodeId, source_id: str, player_id: PlayerId) -> None:
    await tx.insert(narrations, node_id=node_id, source_id=source_id, player_id=player_id)
