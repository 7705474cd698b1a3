"""Looking through author mode's checkpoints, restoring one, and deciding on proposals."""

from dataclasses import dataclass

from engine.errors import PlayError, Stale
from engine.locales import tr, trc, trc_later
from engine.play.access import Table, require_admin
from engine.play.engine import Engine
from engine.play.room.author_changes import documents_at, keep_changes
from engine.play.room.authoring import author_table
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import branches, chats
from engine.story.ids import ChatId
from engine.writing.author import checkpoints, proposals, rooms
from engine.writing.author.checkpoints import Checkpoint
from engine.writing.author.documents import Documents
from engine.writing.author.hidden import hidden_at
from engine.writing.author.library import library_of
from engine.writing.author.proposals import Proposal
from engine.writing.author.restoring import plan_restore
from engine.writing.author.verdicts import tidy
from engine.writing.book.manuscript import Chapter, read_chapters

_CLOSED_AS = trc_later("proposal", "approved", "declined", "stale", "replaced", "withdrawn")


@dataclass(frozen=True, slots=True)
class History:
    chat_id: ChatId
    checkpoints: list[Checkpoint]
    """Newest first."""
    elsewhere: set[int]
    """The numbers of those that changed only turns which this line does not have."""
    hidden: list[int]
    """The numbers of those with writing that play has taken out of this line's book."""
    waiting: list[Proposal]


@dataclass(frozen=True, slots=True)
class Restored:
    number: int | None
    """Of the new checkpoint, if any of the chat's own documents changed."""
    paths: list[str]
    proposed: list[Proposal]
    told_twice: list[int]


async def history(engine: Engine, seat: Seat, chat_id: ChatId | None = None) -> History:
    """Here and below, `chat_id` is that of the chat for which a button was made."""
    async with engine.db.read() as tx:
        table = await _table(tx, seat, chat_id, tr("see author mode's history"))
        made = await checkpoints.whole_history(tx, chat_id := table.chat.id)
        here = {one.number for one in await checkpoints.history_at(tx, table.head)}
        elsewhere = {one.number for one in made} - here
        waiting = await proposals.waiting(tx, chat_id)
    hidden = await hidden_at(engine.db.read, table.head)
    return History(chat_id, made[::-1], elsewhere, hidden, waiting)


async def checkpoint(
    engine: Engine, seat: Seat, number: int, chat_id: ChatId | None = None
) -> tuple[ChatId, Checkpoint, dict[str, list[str]]]:
    """With its diff, by path."""
    async with engine.db.read() as tx:
        table = await _table(tx, seat, chat_id, tr("see author mode's history"))
        found = await _numbered(tx, table, number)
        return table.chat.id, found, await checkpoints.diff_of(tx, table.chat.id, found)


async def restore(
    engine: Engine, seat: Seat, number: int, path: str = "", chat_id: ChatId | None = None
) -> Restored:
    """Put the documents back as they were just after a checkpoint, by making a new one."""
    async with engine.db.read() as tx:
        table = await _table(tx, seat, chat_id, tr("restore a checkpoint"))
        to = await _numbered(tx, table, number) if number else None
        newest = await checkpoints.last_number(tx, table.chat.id)
        room = await rooms.room_of(tx, table.branch.id)
    chat, played = table.chat, await read_chapters(engine.db.read, table.head)

    async def chapters() -> list[Chapter]:
        return played

    documents = await documents_at(engine, table.head, chapters)
    await plan_restore(documents, to, only=tidy(path))
    if not (documents.edits or documents.asks):
        raise _nothing_to_restore(documents, number, one_only=bool(tidy(path)))
    # What was made among hosts stays closed, though it is restored from where players read.
    in_public = not any(one.private for one in documents.history if not one.of_library)
    documents.public = bool(room and not room.private) and in_public
    async with engine.db.write() as tx:
        edition = await chats.held_edition(tx, chat.id)
        if (edition, await checkpoints.last_number(tx, chat.id)) != (chat.edition, newest):
            raise Stale(
                tr("The story or its documents were changed just now."), remedy=tr("Try again.")
            )
        message = f"Restored checkpoint {number}" if number else "Restored the beginning"
        made, asked = await keep_changes(
            tx, table.branch.id, documents, by=seat.name, message=message
        )
        proposed = [await proposals.get_proposal(tx, chat.id, one) for one in asked]
    await _show_all(engine, chat.id)
    return Restored(made, list(documents.edits), proposed, sorted(documents.told_twice))


async def proposal(engine: Engine, seat: Seat, proposal_id: int) -> Proposal:
    async with engine.db.read() as tx:
        table = await author_table(tx, seat, tr("see a proposal"))
        return await proposals.get_proposal(tx, table.chat.id, proposal_id)


async def waiting_here(engine: Engine, seat: Seat) -> list[Proposal]:
    """Those that wait, if the seat is in an open room that shows them."""
    async with engine.db.read() as tx:
        room = await rooms.room_at(tx, seat.place_id)
        if not (room and room.is_open and room.private):
            return []
        table = await author_table(tx, seat, tr("decide on a proposal"))
        return await proposals.waiting(tx, table.chat.id)


async def decide(engine: Engine, seat: Seat, proposal_id: int, *, approve: bool) -> Proposal:
    require_admin(seat, tr("approve or decline a change to the card or lore"))
    async with engine.db.write() as tx:
        table = await author_table(tx, seat, tr("decide on a proposal"))
        await chats.held_edition(tx, chat_id := table.chat.id)
        found = await proposals.get_proposal(tx, chat_id, proposal_id)
        if found.state != "waiting":
            state = trc("proposal", found.state)
            raise Stale(tr("That proposal is no longer waiting: it is {state}.", state=state))
        if approve:
            library = await library_of(tx, engine.cards, chat_id)
            found = await proposals.approve(tx, table.head, library, found, by=seat.name)
        else:
            found = await proposals.close(tx, found, "declined", by=seat.name)
    await _show_all(engine, chat_id)
    if found.state == "stale":
        raise Stale(
            tr("The card or entry has been changed since this was proposed, so nothing was saved."),
            remedy=tr("Ask the co-author to propose it again."),
        )
    return found


async def _table(tx: Tx, seat: Seat, chat_id: ChatId | None, to: str) -> Table:
    table = await author_table(tx, seat, to)
    if chat_id not in (None, table.chat.id):
        raise Stale(tr("That button belongs to a chat that is no longer here."))
    return table


def _nothing_to_restore(documents: Documents, number: int, *, one_only: bool) -> PlayError:
    if number and all(one.number != number for one in documents.history):
        return PlayError(
            tr(
                "Checkpoint {number} changed only text that this line of the story does not have.",
                number=number,
            ),
            remedy=tr("It comes back with its turns, by `/load` or Undo."),
        )
    return PlayError(
        tr("That document has not changed since then, so there is nothing to restore.")
        if one_only
        else tr("The documents have not changed since then, so there is nothing to restore.")
    )


async def _numbered(tx: Tx, table: Table, number: int) -> Checkpoint:
    for one in await checkpoints.whole_history(tx, table.chat.id):
        if one.number == number:
            return one
    raise PlayError(
        tr("There is no checkpoint {number}.", number=number),
        remedy=tr("`/chat author history` lists them."),
    )


async def _show_all(engine: Engine, chat_id: ChatId) -> None:
    async with engine.db.read() as tx:
        own = await branches.branches_of(tx, chat_id)
    for branch in own:
        await engine.coauthor.show(branch.id)
