"""Who a player is in the story."""

from dataclasses import dataclass

import sqlalchemy as sa

from engine.cards import library
from engine.errors import PlayError
from engine.files import one_line, storable_text
from engine.locales import tr
from engine.names import check_length, name_key
from engine.play.access import is_host, table_if_any, usable_servers
from engine.play.core import Core
from engine.play.seat import Seat
from engine.play.tables import kept_personas
from engine.store.database import Tx
from engine.story import players
from engine.story.ids import ChatId, PlayerId, ServerId
from engine.story.players import Persona
from engine.story.settings import settings_for

MAX_NAME_LENGTH = 40
MAX_DESCRIPTION_LENGTH = 1500
# For one that was imported. It is the most that a form in Discord holds.
MAX_IMPORTED_LENGTH = 4000


@dataclass(frozen=True, slots=True)
class Worn:
    persona: Persona
    this_chat_only: bool


@dataclass(frozen=True, slots=True)
class Kept:
    """An imported persona, ready to be worn."""

    label: str
    """What it is asked for by, since several often share a name."""
    name: str
    description: str


def room_for(description: str) -> int:
    """How long a description may become. An imported one need not be cut down to be edited."""
    long = len(description) > MAX_DESCRIPTION_LENGTH
    return MAX_IMPORTED_LENGTH if long else MAX_DESCRIPTION_LENGTH


async def kept_by(tx: Tx, server_id: ServerId, player_id: PlayerId | None) -> list[Kept]:
    """A player's own, or with no player the hosts'."""
    query = sa.select(kept_personas).filter_by(server_id=server_id, player_id=player_id)
    return await tx.all(Kept, query.order_by(kept_personas.c.id))


async def wearable(core: Core, seat: Seat) -> list[str]:
    async with core.db.read() as tx:
        servers, _ = await _where(tx, seat)
        return [kept.label for kept in (await _wardrobe(tx, seat, servers)).values()]


async def get_persona(core: Core, seat: Seat) -> Persona:
    async with core.db.read() as tx:
        servers, chat_id = await _where(tx, seat)
        return await _current(tx, seat, servers[0], chat_id)


async def set_persona(
    core: Core, seat: Seat, name: str | None, description: str | None, *, everywhere: bool = False
) -> Worn:
    """For the chat here, or for all the server's chats. Earlier lines keep the earlier name.

    What is None stays as it is. An empty name means the player's display name. A name alone
    that is a kept persona's puts that one on, with its description.
    """
    async with core.db.write() as tx:
        servers, chat_id = await _where(tx, seat)
        old = await _current(tx, seat, servers[0], chat_id)
        room = room_for(old.description)
        if name and description is None:
            kept = (await _wardrobe(tx, seat, servers)).get(name_key(name))
            if kept:
                name, description, room = kept.name, kept.description, MAX_IMPORTED_LENGTH
        new = Persona(
            seat.player_id,
            old.name if name is None else one_line(name),
            old.description if description is None else storable_text(description).strip(),
        )
        check_length(new.name, MAX_NAME_LENGTH, of="A persona's name")
        check_length(new.description, room, of="A persona's description")
        if chat_id:
            if name_key(new.name) != name_key(old.name):
                await _require_free(core, tx, chat_id, new)
            await players.put_persona(tx, servers[0], chat_id, new)
        if everywhere or not chat_id:
            for server_id in servers:
                await players.put_persona(tx, server_id, None, new)
    return Worn(new, this_chat_only=bool(chat_id) and not everywhere)


async def _wardrobe(tx: Tx, seat: Seat, servers: list[ServerId]) -> dict[str, Kept]:
    found: dict[str, Kept] = {}
    for server_id in servers:
        owners: list[PlayerId | None] = [seat.player_id]
        # Anyone hosts their own DM, which does not make them one of the server's hosts.
        if not seat.direct and is_host(seat, await settings_for(tx, server_id, None)):
            owners.append(None)
        for owner in owners:
            for kept in await kept_by(tx, server_id, owner):
                found.setdefault(name_key(kept.label), kept)
    return found


async def _require_free(core: Core, tx: Tx, chat_id: ChatId, persona: Persona) -> None:
    everyone = await players.players_of(tx, chat_id)
    taken = [player.name for player in everyone if player.player_id != persona.player_id]
    taken += await library.speakers(tx, core.cards, chat_id)
    if name_key(persona.name) in map(name_key, taken):
        raise PlayError(
            tr("Someone in this story is already called “{name}”.", name=persona.name),
            remedy=tr("Choose another name, so that the model can tell you apart."),
        )


async def _where(tx: Tx, seat: Seat) -> tuple[list[ServerId], ChatId | None]:
    if table := await table_if_any(tx, seat):
        return [table.chat.server_id], table.chat.id
    return await usable_servers(tx, seat), None


async def _current(tx: Tx, seat: Seat, server_id: ServerId, chat_id: ChatId | None) -> Persona:
    found = await players.personas_of(tx, server_id, chat_id, [seat.player_id])
    return found.get(seat.player_id, Persona(seat.player_id, "", ""))
