"""What players do with a chat's own lore: answer proposals, read it, remove and promote entries."""

from collections.abc import Sequence
from dataclasses import replace

from engine.errors import NotAllowed, PlayError, Stale
from engine.locales import tr, tr_later
from engine.lore.library import StoredBook
from engine.names import pick
from engine.play import lorebooks
from engine.play.access import HOSTS_ARE, require_admin, require_seat, table_of
from engine.play.engine import Engine
from engine.play.pinning import forget_copies, table_to_change
from engine.play.seat import Seat
from engine.writing.lore import announcing, changes, gate
from engine.writing.lore.changes import MAX_ENTRIES, Change, ChatLore, Status
from engine.writing.lore.erasing import erase

_LIST_THEM = tr_later("`/chat lore list` shows what there is.")


class EntryGone(Stale):
    def __init__(self) -> None:
        super().__init__(tr("That entry has been changed or removed since."), remedy=tr(_LIST_THEM))


async def lore_here(engine: Engine, seat: Seat) -> ChatLore:
    """Every change was announced in the place, so whoever can read that may read these."""
    async with engine.db.read() as tx:
        return await changes.lore_at(tx, (await table_of(tx, seat)).head.id)


async def approve(engine: Engine, seat: Seat, change_id: int | None = None) -> Sequence[Change]:
    """One proposal, or all that wait on this line. Each lands on the turn that made it."""
    return await _answer(engine, seat, change_id, "landed")


async def decline(engine: Engine, seat: Seat, change_id: int | None = None) -> Sequence[Change]:
    return await _answer(engine, seat, change_id, "declined")


async def _answer(engine: Engine, seat: Seat, change_id: int | None, to: Status) -> list[Change]:
    # Not between turns: a reply that is being written need not be waited for.
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        lore = await changes.lore_at(tx, table.head.id)
        if not (chosen := [one for one in lore.waiting if change_id in (None, one.id)]):
            raise _not_waiting(lore, change_id)
        answered = [replace(one, status=to, player_id=seat.player_id) for one in chosen]
        for one in answered:
            if to == "landed" and not gate.has_room(lore, one):
                raise PlayError(
                    tr(
                        "This chat's lore has {max_entries} entries already, which is the most.",
                        max_entries=MAX_ENTRIES,
                    ),
                    remedy=tr("Make room with `/chat lore remove`."),
                )
            # Another branch may share the turn, and so the proposal.
            if not await changes.answer(tx, one):
                raise Stale(tr("That has already been answered."))
            await announcing.show_answer(tx, one)
            lore = lore.after([one])
    await engine.show(seat.place_id)
    return answered


def _not_waiting(lore: ChatLore, change_id: int | None) -> PlayError:
    if change_id is None:
        return PlayError(tr("Nothing is waiting for approval here."))
    if not (found := next((one for one in lore.changes if one.id == change_id), None)):
        return Stale(tr("That proposal has lapsed, or its reply is not on this line of the story."))
    if found.status == "proposed":
        return Stale(
            tr("That entry has been changed since this was proposed."), remedy=tr(_LIST_THEM)
        )
    return Stale(
        tr("That has already been approved.")
        if found.status == "landed"
        else tr("That has already been declined.")
    )


async def open_entry(engine: Engine, seat: Seat, which: str | int) -> Change:
    """By title, or by the id that a button carries."""
    return _find(await lore_here(engine, seat), which)


async def remove(engine: Engine, seat: Seat, which: str | int) -> Change:
    """With its earlier versions, from every line that has them. What it displaced comes back."""
    async with engine.db.write() as tx:
        table = await table_to_change(tx, seat)
        await require_seat(tx, table)
        lore = await changes.lore_at(tx, table.head.id)
        entry = _find(lore, which)
        versions = [one for one in lore.changes if one.name == entry.name]
        others = {one.player_id for one in versions if one.status == "landed"} - {seat.player_id}
        if others and not table.is_host:
            raise NotAllowed(
                tr("Only a host, or whoever asked for that entry, can remove it."),
                remedy=tr(HOSTS_ARE),
            )
        await erase(tx, table.chat.id, versions)
        await forget_copies(tx, table)
    await engine.show(seat.place_id)
    return entry


async def promote(
    engine: Engine, seat: Seat, which: str | int, book: str
) -> tuple[Change, StoredBook]:
    """Copy an entry into the server's lorebook of that name, begun if there is none."""
    require_admin(seat, tr("promote an entry to a lorebook"))
    if not (entry := await open_entry(engine, seat, which)).content:
        raise PlayError(
            tr("That only hides a lorebook's entry."), remedy=tr("`/lore remove` deletes it.")
        )
    stored = await lorebooks.put_entry(engine, seat, book, changes.as_entry(entry), entry.displaces)
    return entry, stored


def _find(lore: ChatLore, which: str | int) -> Change:
    by_title = {one.title: one for one in (*lore.entries, *lore.hidden)}
    if isinstance(which, str):
        return by_title[pick(which, by_title, of="entry", remedy=tr(_LIST_THEM))]
    if found := next((one for one in by_title.values() if one.id == which), None):
        return found
    raise EntryGone
