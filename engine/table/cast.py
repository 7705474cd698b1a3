"""Who may be in a chat's cast, and what each knows on joining it."""

from collections.abc import Iterable

import sqlalchemy as sa

from engine.cards import library
from engine.cards.library import StoredCard
from engine.errors import PlayError
from engine.locales import tr
from engine.names import name_key
from engine.store.database import Tx
from engine.story import chats
from engine.story.chats import Chat
from engine.story.tables import nodes

MAX_CHARACTERS = 20
NARRATOR_NAME = "Narrator"
MAX_NARRATOR_NAME_LENGTH = 40


def check_room(count: int) -> None:
    if count >= MAX_CHARACTERS:
        raise PlayError(
            tr(
                "A cast can have {max_characters} characters, and this one has {count}.",
                max_characters=MAX_CHARACTERS,
                count=count,
            ),
            remedy=tr("`/chat cast remove` makes room."),
        )


def check_name_free(name: str, *, cast: Iterable[str], players: Iterable[str]) -> None:
    """Posts, prompts and players' words all tell people apart by name alone."""
    if name_key(name) in map(name_key, cast):
        raise PlayError(
            tr("Someone in the cast is already called “{name}”.", name=name),
            remedy=tr("Remove that one first, or use another name."),
        )
    if name_key(name) in map(name_key, players):
        raise PlayError(
            tr("A player here is called “{name}”.", name=name),
            remedy=tr("They can take another name with `/persona`."),
        )


async def become_ensemble(tx: Tx, chat: Chat) -> None:
    """From now on turns have audiences. The first card was there for all the earlier ones."""
    if not chat.ensemble:
        await chats.change_chat(tx, chat.id, ensemble=True)
        await _tell_story(tx, chat, await library.lead_card(tx, chat.id))


async def join(tx: Tx, chat: Chat, stored: StoredCard, *, knows_story: bool) -> None:
    await become_ensemble(tx, chat)
    await library.cast_in(tx, chat.id, stored)
    if knows_story:
        await _tell_story(tx, chat, stored)


async def _tell_story(tx: Tx, chat: Chat, stored: StoredCard) -> None:
    newest = await tx.value(sa.select(sa.func.max(nodes.c.id)).where(nodes.c.chat_id == chat.id))
    await library.change_casting(tx, chat.id, stored.id, known_to=newest)
