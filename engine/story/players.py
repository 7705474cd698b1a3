"""Who plays in a chat, and as whom."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from engine.files import one_line
from engine.names import unused_name
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.ids import ChatId, PlayerId, ServerId
from engine.story.tables import chats, nodes, personas, players

# Of a player's other names in a chat, so many of the latest are kept.
MAX_OTHER_NAMES = 20

_PLAYERS = (
    players.select()
    .where(players.c.chat_id == sa.bindparam("chat_id"))
    .order_by(players.c.first_played_at.asc().nulls_last(), players.c.player_id)
)
_PERSONAS = (
    personas.select()
    .where(
        personas.c.server_id == sa.bindparam("server_id"),
        personas.c.player_id.in_(sa.bindparam("player_ids")),
        personas.c.chat_id.is_(None) | (personas.c.chat_id == sa.bindparam("chat_id")),
    )
    .order_by(personas.c.chat_id.asc().nulls_first())
)


@dataclass(frozen=True, slots=True)
class Player:
    player_id: PlayerId
    name: str
    """Unique in the chat, so that the model can tell two Sams apart."""
    first_played_at: float | None
    other_names: Sequence[str] | None = None
    """Their other proxies, and their earlier nicknames and personas."""

    @property
    def names(self) -> list[str]:
        return [*(self.other_names or ()), self.name]


@dataclass(frozen=True, slots=True)
class Persona:
    player_id: PlayerId
    name: str
    description: str


async def players_of(tx: Tx, chat_id: ChatId) -> list[Player]:
    """In the order in which they first played. A starter who has not played comes last."""
    return await tx.all(Player, _PLAYERS, chat_id=chat_id)


async def enrol(
    tx: Tx,
    chat: Chat,
    player_id: PlayerId,
    display_name: str,
    *,
    cast: list[str],
    plays: bool,
    proxied: bool = False,
) -> str:
    """Returns the name that the player goes by now, which no one else in the chat has.

    A name that is `proxied` was chosen for this very message, and so outranks a persona's.
    """
    everyone = {player.player_id: player for player in await players_of(tx, chat.id)}
    known = everyone.pop(player_id, None)
    wanted = _as_label(display_name)
    if not proxied:
        wanted = await wanted_name(tx, chat.server_id, chat.id, player_id, display_name)
    taken = [*cast, chat.settings.get("narrator", ""), *(one.name for one in everyone.values())]
    name = unused_name(wanted, taken)
    since = (known and known.first_played_at) or (tx.now if plays else None)
    if not known or (known.name, known.first_played_at) != (name, since):
        others = [one for one in (known.names if known else ()) if one != name]
        await tx.put(
            players,
            chat_id=chat.id,
            player_id=player_id,
            name=name,
            first_played_at=since,
            other_names=others[-MAX_OTHER_NAMES:],
        )
    return name


async def wanted_name(
    tx: Tx, server_id: ServerId, chat_id: ChatId | None, player_id: PlayerId, display_name: str
) -> str:
    persona = (await personas_of(tx, server_id, chat_id, [player_id])).get(player_id)
    return _as_label((persona and persona.name) or display_name)


def _as_label(name: str) -> str:
    # The lead reads "name: words", so a name with a colon could put words in another's mouth.
    return one_line(re.sub("[:：]", " ", name)) or "Player"


async def personas_of(
    tx: Tx, server_id: ServerId, chat_id: ChatId | None, player_ids: list[PlayerId]
) -> dict[PlayerId, Persona]:
    """Each player's persona for the chat, else their own for the server."""
    found = await tx.all(
        Persona, _PERSONAS, server_id=server_id, chat_id=chat_id, player_ids=player_ids
    )
    return {persona.player_id: persona for persona in found}


async def put_persona(
    tx: Tx, server_id: ServerId, chat_id: ChatId | None, persona: Persona
) -> None:
    key = {"server_id": server_id, "player_id": persona.player_id, "chat_id": chat_id}
    await tx.run(personas.delete().filter_by(**key))
    said_at = await tx.value(sa.select(sa.func.max(nodes.c.id))) or 0
    await tx.insert(
        personas, **key, name=persona.name, description=persona.description, said_at=said_at
    )


async def servers_played_in(tx: Tx, player_id: PlayerId) -> set[ServerId]:
    query = sa.select(chats.c.server_id).join_from(players, chats).distinct()
    return set(await tx.values(query.where(players.c.player_id == player_id)))
