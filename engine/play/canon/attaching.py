"""Giving a canon to a card or a chat, and setting how far into it a chat stands."""

from dataclasses import dataclass, field

from engine.canon import attachments, library, positions
from engine.canon.attachments import Standpoint, is_narrator, played_by, standpoints
from engine.canon.library import Canon
from engine.canon.lookalikes import likely_names
from engine.canon.names import Names, Person
from engine.canon.opened import Opened
from engine.cards import library as card_library
from engine.cards.library import StoredCard
from engine.errors import PlayError
from engine.locales import joined, tr, tr_later
from engine.names import name_key, pick
from engine.play import cards
from engine.play.access import table_if_any, table_of
from engine.play.canon.keeping import Which, find
from engine.play.core import Core
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story.ids import ChatId

_STAND = tr_later("see or set where this chat stands in its canon")


@dataclass(frozen=True, slots=True)
class InUse:
    """A canon that some of a chat's cast use."""

    opened: Opened
    cast: dict[str, Standpoint] = field(default_factory=dict)
    """By their cards' names."""

    @property
    def standpoint(self) -> Standpoint:
        """Any one, since they all stand at the same place."""
        return next(iter(self.cast.values()))

    @property
    def likely(self) -> dict[str, list[str]]:
        """Whom each card may be that is no one."""
        nobodies = (card for card, one in self.cast.items() if not (one.person or one.knows_all))
        return {card: likely_names(self.opened.names, card) for card in nobodies}


@dataclass(frozen=True, slots=True)
class Played:
    canon: Canon
    card: StoredCard
    person: Person | None
    narrates: bool = False
    likely: tuple[str, ...] = ()
    """Whom it may be, if it is no one."""


async def attach_card(core: Core, seat: Seat, which: Which, card: str, person: str = "") -> Played:
    """Every chat with the card then uses it."""
    stored = await cards.find_card(core, seat, card)
    async with core.db.write() as tx:
        opened = await core.features.canons.open(tx, await find(tx, seat, which))
        label = person if is_narrator(person) and not opened.names.meant(person) else ""
        label = label or (label_for(opened.names, person) if name_key(person) else "")
        await attachments.attach_card(tx, opened.canon.id, stored.id, label)
    name = label or stored.name
    played = played_by(opened, name)
    likely = () if played else tuple(likely_names(opened.names, name))
    return Played(opened.canon, stored, played, is_narrator(name), likely)


async def detach_card(core: Core, seat: Seat, which: Which, card: str) -> Played:
    stored = await cards.find_card(core, seat, card)
    async with core.db.write() as tx:
        canon = await find(tx, seat, which)
        if not await attachments.detach_card(tx, canon.id, stored.id):
            raise PlayError(
                tr(
                    "“{name}” is not attached to the card {card}.",
                    name=canon.name,
                    card=stored.name,
                )
            )
    return Played(canon, stored, None)


async def attach_chat(core: Core, seat: Seat, which: Which) -> InUse:
    async with core.db.write() as tx:
        canon = await find(tx, seat, which)
        if (table := await table_if_any(tx, seat)) is None:
            raise PlayError(
                tr("No chat is running here."),
                remedy=tr("Name a `card` to attach it to, or `/start` one."),
            )
        if not (await core.features.canons.open(tx, canon)).scripts:
            raise PlayError(
                tr("“{name}” has no source yet.", name=canon.name),
                remedy=tr("Load it with `/admin canon load`."),
            )
        await attachments.attach_chat(tx, canon.id, table.chat.id)
        return (await _in_use(core, tx, table.chat.id))[canon.id]


async def detach_chat(core: Core, seat: Seat, which: Which) -> tuple[Canon, list[str]]:
    """Returns it, and the cards of the cast that have it of their own."""
    async with core.db.write() as tx:
        canon = await find(tx, seat, which)
        chat = (await table_of(tx, seat)).chat
        if canon.id not in await _in_use(core, tx, chat.id):
            raise PlayError(tr("This chat does not use “{name}”.", name=canon.name))
        await attachments.attach_chat(tx, canon.id, chat.id, attached=False)
        left = (await _in_use(core, tx, chat.id)).get(canon.id)
    return canon, list(left.cast) if left else []


async def used_here(core: Core, seat: Seat) -> list[InUse]:
    async with core.db.read() as tx:
        table = await table_of(tx, seat)
        table.require_host(tr(_STAND))
        return list((await _in_use(core, tx, table.chat.id)).values())


def chosen(used: list[InUse], name: str) -> InUse:
    by_name = {one.opened.canon.name: one for one in used}
    if not used:
        raise PlayError(
            tr("This chat uses no canon."), remedy=tr("An admin can `/admin canon attach` one.")
        )
    if len(used) == 1 and not name_key(name):
        return used[0]
    remedy = tr(
        "Give `canon` as {names}.", names=joined(tr(" or "), (f"“{one}”" for one in by_name))
    )
    return by_name[pick(name, by_name, of="canon of this chat", remedy=remedy)]


async def stand_at(core: Core, seat: Seat, position: str, name: str = "") -> InUse:
    canon = chosen(await used_here(core, seat), name).opened.canon
    async with core.db.write() as tx:
        # So that no load moves its lines between their being found and their being stored.
        await library.lock(tx, canon.id)
        chat = (await table_of(tx, seat)).chat
        opened = chosen(list((await _in_use(core, tx, chat.id)).values()), canon.name).opened
        await attachments.stand_at(tx, opened.canon.id, chat.id, positions.find(opened, position))
        return (await _in_use(core, tx, chat.id))[opened.canon.id]


async def _in_use(core: Core, tx: Tx, chat_id: ChatId) -> dict[int, InUse]:
    found: dict[int, InUse] = {}
    for card in await card_library.cast_of(tx, chat_id):
        for one in await standpoints(tx, core.features.canons, chat_id, card.id, card.name):
            found.setdefault(one.opened.canon.id, InUse(one.opened)).cast[card.name] = one
    return found


def label_for(names: Names, typed: str) -> str:
    """What a card carries to be this person. It is the name as typed, which may say the form."""
    person = names.pick(typed)
    written = [one.text for one in person.aliases if one.key == name_key(typed)]
    return written[0] if written and names.meant(typed) is person else names.distinct(person)
