"""Opening and closing author mode, and speaking to the co-author. All of it is for hosts."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from engine.errors import NotAllowed, PlayError, Stale
from engine.locales import sentences, tr, tr_later
from engine.names import check_length
from engine.play import gaps
from engine.play.access import HOSTS_ARE, NoChat, Table, table_of
from engine.play.engine import Engine
from engine.play.playing import in_story
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import branches
from engine.story.ids import PlaceId
from engine.writing.author import conversation, rooms
from engine.writing.author.rooms import Room
from engine.writing.author.tables import author_lines

MAX_MESSAGE_LENGTH = 8_000

_OPENED = tr_later(
    "Author mode, for “{chat}”. What hosts say here goes to the co-author, and never into the"
    " story."
)
_IN_PUBLIC = tr_later(
    "Players can read this thread, so the card and lore are closed here. For those I need a text"
    " channel, and Create Private Threads."
)


@dataclass(frozen=True, slots=True)
class Venue:
    place_id: PlaceId
    private: bool
    """Only those who are let in can read it."""


OpenVenue = Callable[[str, Venue | None], Awaitable[Venue]]
"""Lets the seat's player into the venue that there is, or else makes one with this name."""


async def author_table(tx: Tx, seat: Seat, to: str) -> Table:
    """For a host, in the story's place or in the thread of its co-author."""
    room = await rooms.room_at(tx, seat.place_id)
    if room and not await branches.branch_at(tx, seat.place_id):
        branch = await branches.get_branch(tx, room.branch_id)
        if not (branch and branch.place_id):
            raise NoChat
        seat = replace(seat, place_id=branch.place_id)
    table = await table_of(tx, seat)
    table.require_host(to)
    return table


async def is_open_at(engine: Engine, seat: Seat) -> bool:
    async with engine.db.read() as tx:
        room = await rooms.room_at(tx, seat.place_id)
    return room is not None and room.is_open


async def open_room(engine: Engine, seat: Seat, open_venue: OpenVenue | None) -> Room:
    """Where one is alone, the story's own place changes its mode."""
    async with engine.db.read() as tx:
        branch_id = (await author_table(tx, seat, tr("open author mode"))).branch.id
    # Of two hosts who ask at once, the second joins the thread of the first.
    async with engine.coauthor.doors[branch_id]:
        async with engine.db.read() as tx:
            table = await author_table(tx, seat, tr("open author mode"))
            before = await rooms.room_of(tx, branch_id)
        venue = Venue(seat.place_id, private=True)
        if open_venue and not table.is_alone:
            known = Venue(before.place_id, before.private) if before and before.place_id else None
            venue = await open_venue(f"✍️ {table.chat.name}", known)
        if not (before and before.is_open and before.place_id == venue.place_id):
            async with engine.db.write() as tx:
                await _open(tx, table, venue)
    await engine.coauthor.show(branch_id)
    engine.coauthor.wake(branch_id)
    return Room(branch_id, venue.place_id, True, venue.private, None)


async def _open(tx: Tx, table: Table, venue: Venue) -> None:
    branch = await branches.get_branch(tx, table.branch.id)
    if not branch or branch.place_id != table.branch.place_id:
        raise Stale(tr("The chat has left this place meanwhile."))
    heard_id = table.seat.event_id
    await rooms.open_room(tx, branch.id, venue.place_id, private=venue.private, heard_id=heard_id)
    text = sentences(
        tr(_OPENED, chat=table.chat.name),
        tr(
            "It can edit the chapters of the book and keep notes, and propose changes to the card"
            " and lore."
        )
        if venue.private and not table.chat.direct
        else tr("It can edit the chapters of the book and keep notes."),
        tr(
            "`/chat author history` shows its changes, and `/chat author close` goes back to the"
            " story."
        )
        if table.is_alone
        else tr("`/chat author history` shows its changes, and `/chat author close` ends it."),
        "" if venue.private else tr(_IN_PUBLIC),
    )
    await conversation.add_line(tx, branch.id, "note", text)
    if any(one.status == "held" for one in await conversation.unanswered(tx, branch.id)):
        await conversation.take_down(tx, branch.id, "failure")
        await conversation.add_line(
            tx, branch.id, "failure", tr("The last message has no answer yet.")
        )


async def close_room(engine: Engine, seat: Seat) -> Room:
    """The conversation is kept for the next time, but for what has no answer."""
    async with engine.db.write() as tx:
        table = await author_table(tx, seat, tr("close author mode"))
        room = await rooms.room_of(tx, branch_id := table.branch.id)
        if not (room and room.is_open):
            raise PlayError(
                tr("Author mode is not open."), remedy=tr("`/chat author open` opens it.")
            )
        await rooms.change_room(tx, branch_id, is_open=False)
        await conversation.set_status(tx, await conversation.unanswered(tx, branch_id), "done")
        await conversation.take_down(tx, branch_id, "working", "failure")
        after = tr("What you say now is part of the story.") if table.is_alone else ""
        text = sentences(tr("{name} closed author mode.", name=seat.name), after)
        await conversation.add_line(tx, branch_id, "note", text)
    if halt := engine.coauthor.halts.get(branch_id):
        halt.set()
    await engine.coauthor.show(branch_id)
    return room


async def hear(engine: Engine, seat: Seat, room: Room, text: str, *, refusal: str = "") -> None:
    """Store a message, to be answered in the background. Asides are for the other hosts."""
    async with engine.db.write() as tx:
        await gaps.mark_room_heard(tx, room, seat.event_id)
        # Or a restart would read it back into the story.
        if branch := await branches.branch_at(tx, seat.place_id):
            await branches.mark_heard(tx, branch.id, seat.event_id)
        repeat = seat.event_id and await conversation.find_lines(tx, source_id=seat.event_id)
        if repeat or not (text := in_story(text)):
            return
        try:
            await author_table(tx, seat, tr("speak to the co-author"))
            check_length(text, MAX_MESSAGE_LENGTH, of="A message to the co-author")
        except NotAllowed as error:
            await _turn_away(tx, seat, room, error)
        except PlayError as error:
            await conversation.add_line(tx, room.branch_id, "note", error.message)
        else:
            await conversation.add_line(
                tx,
                room.branch_id,
                "note" if refusal else "said",
                refusal or text,
                name=seat.name,
                player_id=seat.player_id,
                source_id=seat.event_id,
            )
    engine.coauthor.wake(room.branch_id)


async def _turn_away(tx: Tx, seat: Seat, room: Room, error: NotAllowed) -> None:
    """Each is told once, since players may go on talking in a thread that they can read."""
    told = {"branch_id": room.branch_id, "player_id": seat.player_id, "source_id": None}
    if seat.direct or not await conversation.find_lines(tx, **told, kind="note"):
        text = (
            error.message
            if seat.direct
            else f"{seat.name}: " + sentences(error.problem, tr(HOSTS_ARE))
        )
        await conversation.add_line(tx, room.branch_id, "note", text, player_id=seat.player_id)


async def reword(engine: Engine, message_ids: Sequence[str], text: str) -> None:
    """Messages were edited, or deleted if the text is empty."""
    lines, text = author_lines.c, in_story(text)
    changed = (lines.source_id.in_(message_ids), lines.kind == "said", lines.text != text)
    async with engine.db.read() as tx:
        found = await conversation.find_lines(tx, *changed)
    for line in found:
        async with engine.db.write() as tx:
            if branch := await branches.get_branch(tx, line.branch_id):
                await conversation.reword_line(tx, branch.chat_id, line, text)
        engine.coauthor.wake(line.branch_id)


async def retry(engine: Engine, seat: Seat) -> None:
    async with engine.db.write() as tx:
        branch_id = (await author_table(tx, seat, tr("speak to the co-author"))).branch.id
        if not (said := await conversation.unanswered(tx, branch_id)):
            raise Stale(tr("There is nothing to retry any more."))
        await conversation.set_status(tx, said, "waiting")
    engine.coauthor.wake(branch_id)


async def stop(engine: Engine, seat: Seat) -> None:
    async with engine.db.read() as tx:
        branch_id = (await author_table(tx, seat, tr("stop the co-author"))).branch.id
    if not (halt := engine.coauthor.halts.get(branch_id)):
        raise Stale(tr("The co-author has already finished."))
    halt.set()
