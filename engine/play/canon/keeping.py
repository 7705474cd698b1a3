"""A server's canons, as its admins find, list, export and remove them."""

import asyncio
from dataclasses import dataclass

import sqlalchemy as sa

from engine.archive.saving import zipped
from engine.canon import bundles, library
from engine.canon.extraction import ledger
from engine.canon.extraction.ledger import Progress
from engine.canon.library import Canon
from engine.canon.opened import Opened
from engine.canon.reloading import paid_paths, texts_of
from engine.canon.tables import card_canons, chat_canons
from engine.cards.tables import cards
from engine.errors import NeedsConfirmation, Stale
from engine.locales import sentences, tr, tr_later, trn
from engine.play.access import require_admin
from engine.play.core import Core
from engine.play.library_exports import file_name
from engine.play.seat import Seat
from engine.store.database import Tx

Which = str | int
"""A canon's name, which may be left out if there is only one, or the id that a button carries."""

_MANAGE = tr_later("see or change canons")


@dataclass(frozen=True, slots=True)
class Shelved:
    opened: Opened
    cards: list[str]
    chats: int
    """Those that it is attached to, apart from their cards."""
    progress: Progress


class ConfirmRemoval(NeedsConfirmation):
    def __init__(self, shelved: Shelved, *, paid: bool) -> None:
        canon = shelved.opened.canon
        removes = (
            tr(
                "This removes “{name}”, with its table of names and all that the side model drew"
                " from it.",
                name=canon.name,
            )
            if paid
            else tr("This removes “{name}”, with its table of names.", name=canon.name)
        )
        attached = tr(
            "It is attached to {cards} and {chats}, which go on without it.",
            cards=trn("{count:,} card", "{count:,} cards", len(shelved.cards)),
            chats=trn("{count:,} chat", "{count:,} chats", shelved.chats),
        )
        super().__init__(
            sentences(removes, attached),
            remedy=tr("To keep a copy, use `/admin canon export` first."),
        )
        self.canon_id = canon.id


async def find(tx: Tx, seat: Seat, which: Which) -> Canon:
    """Refuses anyone but an admin of its server."""
    server_id = require_admin(seat, tr(_MANAGE))
    if isinstance(which, str):
        return await library.pick_canon(tx, server_id, which)
    canon = await library.get_canon(tx, which)
    if canon is None or canon.server_id != server_id:
        raise Stale(
            tr("That canon is no longer here."), remedy=tr("`/admin canon list` names them.")
        )
    return canon


async def found(core: Core, seat: Seat, which: Which) -> Canon:
    async with core.db.read() as tx:
        return await find(tx, seat, which)


async def progress(core: Core, canon: Canon) -> Progress:
    async with core.db.read() as tx:
        return await ledger.progress(tx, canon)


async def open_canon(core: Core, seat: Seat, which: Which) -> Opened:
    async with core.db.read() as tx:
        return await core.features.canons.open(tx, await find(tx, seat, which))


async def home_of(core: Core, seat: Seat, typed: str, person: str) -> Which:
    """The canon that was named, else the only one that has this person."""
    if typed or not person:
        return typed
    opened = [await open_canon(core, seat, one.id) for one in await canons(core, seat)]
    homes = [one for one in opened if one.names.called(person) or one.names.meant(person)]
    return homes[0].canon.id if len(homes) == 1 else typed


async def canons(core: Core, seat: Seat) -> list[Canon]:
    async with core.db.read() as tx:
        return await library.canons_of(tx, require_admin(seat, tr(_MANAGE)))


async def look_at(core: Core, seat: Seat, which: Which) -> Shelved:
    async with core.db.read() as tx:
        return await _shelved(core, tx, await find(tx, seat, which))


async def remove(core: Core, seat: Seat, which: Which, *, confirmed: bool = False) -> Canon:
    async with core.db.write() as tx:
        canon = await find(tx, seat, which)
        if not confirmed:
            paid = bool(await paid_paths(tx, canon.id))
            raise ConfirmRemoval(await _shelved(core, tx, canon), paid=paid)
        await library.touch(tx, canon.id)
        await library.remove(tx, canon)
    return canon


async def export(core: Core, seat: Seat, which: Which) -> tuple[Canon, str, bytes]:
    """It, a name for the zip, and the zip."""
    async with core.db.read() as tx:
        manifest = await bundles.manifest_of(tx, canon := await find(tx, seat, which))
    texts = list((await texts_of(core.db, canon.id)).values())
    data = await asyncio.to_thread(lambda: zipped(bundles.files_of(manifest, texts)))
    return canon, file_name(canon.name, "canon", "zip"), data


async def _shelved(core: Core, tx: Tx, canon: Canon) -> Shelved:
    names = sa.select(cards.c.name).join(card_canons).where(card_canons.c.canon_id == canon.id)
    chats = sa.select(sa.func.count()).where(
        chat_canons.c.canon_id == canon.id, chat_canons.c.attached
    )
    return Shelved(
        await core.features.canons.open(tx, canon),
        await tx.values(names.where(~cards.c.removed).order_by(cards.c.id)),
        await tx.value(chats),
        await ledger.progress(tx, canon),
    )
