"""Editing a canon's table of names. Each change holds from the next reply of every chat."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import sqlalchemy as sa

from engine.canon import library, positions, renaming
from engine.canon.attachments import attach_card, played_by
from engine.canon.editing import Editor, Since
from engine.canon.names import Person
from engine.canon.opened import Opened
from engine.canon.presence import presence_of
from engine.canon.tables import card_canons
from engine.cards.tables import cards
from engine.play.canon.keeping import Which, find, found
from engine.play.core import Core
from engine.play.seat import Seat
from engine.store.database import Tx

Edit = Callable[[Editor, Opened], Awaitable[int]]


@dataclass(frozen=True, slots=True)
class Profile:
    opened: Opened
    person: Person
    present: int
    speaks: int
    named: int
    """These three count passages."""


async def profile(core: Core, seat: Seat, which: Which, who: str | int) -> Profile | None:
    """By a name, or by an id, which may be no one's any longer."""
    async with core.db.read() as tx:
        opened = await core.features.canons.open(tx, await find(tx, seat, which))
        person = opened.names.pick(who) if isinstance(who, str) else opened.names.people.get(who)
        if person is None:
            return None
        seen = await presence_of(tx, opened, person)
    return Profile(opened, person, len(seen.present), len(seen.speaks), len(seen.named))


async def edit(core: Core, seat: Seat, which: Which, change: Edit) -> Profile | None:
    """Returns the person whom it concerned, unless it has removed them."""
    canon_id = (await found(core, seat, which)).id
    async with core.db.write() as tx:
        await library.touch(tx, canon_id)
        # Not through the cache, which must never hold a revision that may yet be rolled back.
        before = await Opened.read(tx, canon := await find(tx, seat, canon_id))
        person_id = await change(Editor(tx, canon_id, before.names), before)
        after = await Opened.read(tx, canon)
        await _keep_cards(tx, before, after, person_id)
        await renaming.note(tx, canon_id, renaming.changed_keys(before.names, after.names))
    await renaming.follow(core.db, canon_id)
    return await profile(core, seat, canon_id, person_id)


def since(opened: Opened, typed: str | None) -> Since | None:
    """Where a name is revealed, from a position as `/chat canon` takes it."""
    if typed is None:
        return None
    if (heading := positions.find(opened, typed)) is None:
        last = [*opened.scripts.values()][-1]
        return last.path, last.lines
    return (heading.script.path, heading.last) if heading.last else ("", 0)


async def _keep_cards(tx: Tx, before: Opened, after: Opened, heir_id: int) -> None:
    """A card stays its person when the name that said so is removed, or becomes two people's."""
    query = sa.select(*cards.c["id", "name"], card_canons.c.label).join(card_canons)
    for card in await tx.rows(query.where(card_canons.c.canon_id == before.canon.id)):
        name, people = card.label or card.name, after.names.people
        was = played_by(before, name)
        if was and not played_by(after, name) and (now := people.get(was.id, people.get(heir_id))):
            await attach_card(tx, before.canon.id, card.id, after.names.distinct(now))
