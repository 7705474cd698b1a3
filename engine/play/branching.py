"""Branches: other lines of a chat, each in a place of its own."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from engine.errors import PlayError, Stale
from engine.locales import sentences, tr
from engine.names import MAX_NAME_LENGTH, checked_name, name_key, shorten, unused_name
from engine.play import places
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.moves import require_quiet
from engine.play.rewinding import whereabouts
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import branches, outbox, posts, tree
from engine.story.branches import Branch
from engine.story.ids import NodeId, PlaceId
from engine.story.tree import Node

# Given a name, makes a place for a branch. Where there are no threads, it gives the seat's own.
OpenPlace = Callable[[str], Awaitable[PlaceId]]


async def branch(
    engine: Engine,
    seat: Seat,
    open_place: OpenPlace,
    name: str = "",
    *,
    at: NodeId | None = None,
    exactly: bool = False,
) -> Branch:
    """Open a branch that inherits everything up to a turn, by default the last.

    With the name of a branch that has no place, that branch is taken up again instead.
    `exactly` takes `at` as a node of any kind, and leaves out what follows it, as a load does.
    """
    await _look_in_on(engine, seat, name)
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
        existing = await branches.branches_of(tx, table.chat.id)
        fork = await _fork(tx, table, at, exactly=exactly)
        if seat.direct:
            await require_quiet(engine, tx, table.branch)
    known = next((other for other in existing if name_key(other.name) == name_key(name)), None)
    known = known if known and known.place_id is None and at is None else None
    if known:
        name = known.name
    else:
        turn = f" · turn {fork.turn_number}"
        name = name.strip() or shorten(table.chat.name, MAX_NAME_LENGTH - len(turn)) + turn
        name = unused_name(checked_name(name, of="branch"), (other.name for other in existing))

    place_id = await open_place(name)
    async with engine.db.write() as tx:
        opened = known or await branches.add_branch(
            tx, table.chat.id, name, fork.id, forked_at=fork.id
        )
        text = (
            tr("{name} went back to the branch “{branch}”.", name=seat.name, branch=name)
            if known
            else tr("{name} opened the branch “{branch}”.", name=seat.name, branch=name)
        )
        if place_id == seat.place_id:
            way_back = tr(
                "To return, use `/branch` with the name “{name}”.", name=table.branch.name
            )
            text = sentences(text, way_back)
        await places.occupy(engine, tx, opened, place_id, seat)
        scene = await whereabouts(tx, await tree.get_node(tx, opened.head_id))
        await outbox.announce(tx, opened.id, "opening", text, scene=scene)
    engine.chores.wake(opened.id)
    engine.replies.wake(opened.id)
    await engine.show(place_id)
    return replace(opened, place_id=place_id)


async def adopt(engine: Engine, seat: Seat, message_id: str) -> None:
    """Make the seat's place, a thread that was opened on a reply, a branch from that reply."""
    async with engine.db.read() as tx:
        if await branches.branch_at(tx, seat.place_id):
            raise Stale(tr("A story is already being played in this thread."))
    source, at = await turn_shown_by(engine, message_id)

    async def this_place(_: str) -> PlaceId:
        return seat.place_id

    await branch(engine, replace(seat, place_id=source), this_place, at=at)


async def turn_shown_by(engine: Engine, message_id: str) -> tuple[PlaceId, NodeId]:
    async with engine.db.read() as tx:
        post = await posts.get_post(tx, message_id)
    if post is None or post.node_id is None:
        raise PlayError(
            tr("That message is not a finished reply."), remedy=tr("Choose one of the character's.")
        )
    return post.place_id, post.node_id


async def idle_branch_names(engine: Engine, seat: Seat) -> list[str]:
    async with engine.db.read() as tx:
        own = await branches.branches_of(tx, (await table_of(tx, seat)).chat.id)
    return [other.name for other in own if other.place_id is None]


async def _look_in_on(engine: Engine, seat: Seat, name: str) -> None:
    """The branch of this name may have lost its place unnoticed. Showing it finds that out."""
    async with engine.db.read() as tx:
        own = await branches.branches_of(tx, (await table_of(tx, seat)).chat.id)
    for other in own:
        if name_key(other.name) == name_key(name) and other.id not in engine.drafts:
            await engine.show(other.place_id)


async def _fork(tx: Tx, table: Table, at: NodeId | None, *, exactly: bool) -> Node:
    if at is None or (not exactly and at == (await tree.last_turn(tx, table.head)).id):
        return table.head
    node = await tree.find_node(tx, table.chat.id, at)
    if node is None or not (exactly or node.kind == "turn"):
        raise Stale(
            tr("That reply belongs to a chat that is no longer running here."),
            remedy=tr("`/chat resume` brings it back."),
        )
    return node
