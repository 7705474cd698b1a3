"""Which canons a character of a chat uses, as whom, and how far into each the chat stands."""

from dataclasses import dataclass

import sqlalchemy as sa

from engine.canon.library import Canon
from engine.canon.names import Person
from engine.canon.opened import Heading, OpenCanons, Opened, Place
from engine.canon.tables import canons, card_canons, chat_canons
from engine.names import name_key, name_keys
from engine.store.database import Tx, record
from engine.story.ids import ChatId

_OF_CARD = (card_canons.c.canon_id == canons.c.id) & (
    card_canons.c.card_id == sa.bindparam("card_id")
)
_OF_CHAT = (chat_canons.c.canon_id == canons.c.id) & (
    chat_canons.c.chat_id == sa.bindparam("chat_id")
)
_IDS = sa.union(
    sa.select(card_canons.c.canon_id).where(card_canons.c.card_id == sa.bindparam("card_id")),
    sa.select(chat_canons.c.canon_id).where(
        chat_canons.c.chat_id == sa.bindparam("chat_id"), chat_canons.c.attached
    ),
)
_USED = (
    sa.select(
        canons, card_canons.c.label, *chat_canons.c["until_path", "until_line", "until_title"]
    )
    .select_from(canons.outerjoin(card_canons, _OF_CARD).outerjoin(chat_canons, _OF_CHAT))
    .where(canons.c.id.in_(_IDS))
    .order_by(canons.c.id)
)
_NOWHERE = {"until_path": "", "until_line": 0, "until_title": ""}


@dataclass(frozen=True, slots=True)
class Standpoint:
    """One character's place in one canon."""

    opened: Opened
    person: Person | None
    """None if the card is no one in the source, and so witnessed none of it."""
    until: Place
    until_title: str = ""
    form: str = ""
    knows_all: bool = False
    """A narrator is no one in the source, and yet knows all of it so far."""


def standpoint(
    opened: Opened, person: Person, name: str, until: Place, title: str = ""
) -> Standpoint:
    """Of a person in the form that goes by this name."""
    forms = (alias.form for alias in person.aliases if alias.key in name_keys(name))
    return Standpoint(opened, person, until, title, next(forms, ""))


async def standpoints(
    tx: Tx, open_canons: OpenCanons, chat_id: ChatId | None, card_id: int, card_name: str
) -> list[Standpoint]:
    found = []
    for row in await tx.rows(_USED, chat_id=chat_id, card_id=card_id):
        opened = await open_canons.open(tx, record(Canon, row))
        if not opened.scripts:
            # An imported world waits for its source to be loaded.
            continue
        until, name = opened.place(row.until_path, row.until_line), row.label or card_name
        if person := played_by(opened, name):
            found.append(standpoint(opened, person, name, until, row.until_title or ""))
        else:
            found.append(
                Standpoint(opened, None, until, row.until_title or "", "", is_narrator(name))
            )
    return found


def is_narrator(name: str) -> bool:
    return name_key(name).removeprefix("the ") in ("narrator", "旁白")


def played_by(opened: Opened, name: str) -> Person | None:
    """Whom a card plays that has this name, or was attached as it. None if that is not certain."""
    return opened.names.meant(name) or next(
        filter(None, map(opened.names.meant, sorted(name_keys(name)))), None
    )


async def attach_card(tx: Tx, canon_id: int, card_id: int, name: str = "") -> None:
    """`name` is one that `Names.meant` takes, if the card's own does not say whom it plays."""
    await tx.put(card_canons, canon_id=canon_id, card_id=card_id, label=name)


async def labels_of(tx: Tx, card_id: int) -> dict[int, str]:
    """The ids of a card's own canons, each with the name that it was attached as."""
    rows = await tx.rows(card_canons.select().filter_by(card_id=card_id))
    return {row.canon_id: row.label for row in rows}


async def detach_card(tx: Tx, canon_id: int, card_id: int) -> bool:
    return bool(await tx.run(card_canons.delete().filter_by(canon_id=canon_id, card_id=card_id)))


async def attach_chat(tx: Tx, canon_id: int, chat_id: ChatId, *, attached: bool = True) -> None:
    await _set(tx, canon_id, chat_id, attached=attached)


async def stand_at(tx: Tx, canon_id: int, chat_id: ChatId, until: Heading | None) -> None:
    """The chat knows the source to the last line of this, or with None the whole."""
    values = _NOWHERE
    if until:
        values = {"until_path": until.script.path, "until_line": until.last}
        values["until_title"] = until.title
    await _set(tx, canon_id, chat_id, **values)


async def _set(tx: Tx, canon_id: int, chat_id: ChatId, **values: object) -> None:
    ids = {"canon_id": canon_id, "chat_id": chat_id}
    await tx.insert_new(chat_canons, **ids, attached=False, **_NOWHERE)
    await tx.run(chat_canons.update().filter_by(**ids).values(values))
