"""The language in which the bot addresses everyone in a chat."""

import sqlalchemy as sa

from engine.locales import LANGUAGES, Locale, Message, ready, retold, speaking, spoken
from engine.store.database import Tx
from engine.story.ids import BranchId, PlaceId, ServerId
from engine.story.tables import branches, chats, servers

_CHOICES = sa.select(chats.c.settings, chats.c.locale).join_from(
    branches, chats, branches.c.chat_id == chats.c.id
)
_OF_BRANCH = _CHOICES.where(branches.c.id == sa.bindparam("id"))
_OF_PLACE = _CHOICES.where(branches.c.place_id == sa.bindparam("id"))
_DEFAULTS = sa.select(servers.c.settings).where(servers.c.id == sa.bindparam("id"))


def chosen_or(settings: dict[str, object], otherwise: Locale) -> Locale:
    return LANGUAGES.get(str(settings.get("locale")), otherwise)


async def for_new_chat(tx: Tx, server_id: ServerId, *, direct: bool) -> Locale:
    """That of whoever is starting it, unless its server has chosen one."""
    defaults = None if direct else await tx.value(_DEFAULTS, id=server_id)
    return chosen_or(defaults or {}, spoken())


async def follow_server(tx: Tx, server_id: ServerId, defaults: dict[str, object]) -> None:
    """Each chat keeps a copy of its server's choice, so that drawing a turn needs no query."""
    if locale := LANGUAGES.get(str(defaults.get("locale"))):
        own = (chats.c.server_id == server_id) & ~chats.c.direct
        await tx.run(chats.update().where(own).values(locale=locale))


async def of_branch(tx: Tx, branch_id: BranchId) -> Locale:
    row = await tx.row(_OF_BRANCH, id=branch_id)
    await ready(locale := chosen_or(row.settings, row.locale) if row else "en")
    return locale


async def for_branch(tx: Tx, branch_id: BranchId, text: str) -> str:
    """A message, in the chat's language. Other text is left as it is."""
    if not isinstance(text, Message):
        return text
    with speaking(await of_branch(tx, branch_id)):
        return str(retold(text))


async def of_place(tx: Tx, place_id: PlaceId) -> Locale | None:
    row = await tx.row(_OF_PLACE, id=place_id)
    return chosen_or(row.settings, row.locale) if row else None
