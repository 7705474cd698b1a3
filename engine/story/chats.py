"""Chats: one story each, with its name and who started it."""

from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from engine.locales import Locale
from engine.store.database import Tx
from engine.story import chat_locales
from engine.story.ids import ChatId, PlaceId, PlayerId, ServerId
from engine.story.tables import chats

_CHAT = chats.select().where(chats.c.id == sa.bindparam("id"))
_HOLD = _CHAT.with_only_columns(chats.c.edition).with_for_update(key_share=True)


@dataclass(frozen=True, slots=True)
class Chat:
    id: ChatId
    server_id: ServerId
    name: str
    started_by: PlayerId
    home_id: PlaceId
    direct: bool
    """Played in a DM: it uses the server's library, and no one but its player sees it."""
    paused: bool
    settings: dict[str, Any]
    edition: int = 0
    ensemble: bool = False
    locale: Locale = "en"

    @property
    def speaks(self) -> Locale:
        """The language of what the bot itself posts there."""
        return chat_locales.chosen_or(self.settings, self.locale)


async def add_chat(
    tx: Tx, server_id: ServerId, name: str, *, started_by: PlayerId, home_id: PlaceId, direct: bool
) -> Chat:
    locale = await chat_locales.for_new_chat(tx, server_id, direct=direct)
    chat_id = await tx.insert(
        chats,
        server_id=server_id,
        name=name,
        started_by=started_by,
        home_id=home_id,
        direct=direct,
        locale=locale,
        created_at=tx.now,
    )
    return Chat(
        ChatId(chat_id), server_id, name, started_by, home_id, direct, False, {}, locale=locale
    )


async def held_edition(tx: Tx, chat_id: ChatId) -> int | None:
    """Holds the chat against edits and deletion. None if it is gone."""
    edition: int | None = await tx.value(_HOLD, id=chat_id)
    return edition


async def get_chat(tx: Tx, chat_id: ChatId) -> Chat:
    chat = await tx.first(Chat, _CHAT, id=chat_id)
    if chat is None:
        raise LookupError(f"chat {chat_id}")
    return chat


async def server_chats(tx: Tx, server_id: ServerId) -> list[Chat]:
    return await _newest_first(tx, (chats.c.server_id == server_id) & ~chats.c.direct)


async def direct_chats(tx: Tx, player_id: PlayerId) -> list[Chat]:
    return await _newest_first(tx, (chats.c.started_by == player_id) & chats.c.direct)


async def _newest_first(tx: Tx, condition: sa.ColumnElement[bool]) -> list[Chat]:
    return await tx.all(Chat, chats.select().where(condition).order_by(chats.c.id.desc()))


async def change_chat(tx: Tx, chat_id: ChatId, **changes: object) -> None:
    await tx.update(chats, chat_id, **changes)


async def erase_chat(tx: Tx, chat_id: ChatId) -> None:
    await tx.run(chats.delete().where(chats.c.id == chat_id))
