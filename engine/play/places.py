"""Putting a branch in a place, and taking it out."""

from collections.abc import Collection

import sqlalchemy as sa

from engine.errors import PlayError
from engine.locales import tr
from engine.memory.across import circles
from engine.memory.across.copies import quotes_acquaintance
from engine.play import gaps
from engine.play.core import Core
from engine.play.moves import Busy
from engine.play.seat import Seat
from engine.play.table import forming
from engine.play.tables import last_prompts
from engine.shards import Shards
from engine.store.database import Tx
from engine.story import branches, chats, inputs, outbox, posts, tables, tree
from engine.story.branches import Branch
from engine.story.ids import PlaceId, ServerId
from engine.story.sources import PHRASE
from engine.story.tables import posts as rows
from engine.writing.author import conversation, rooms


async def vacate(core: Core, tx: Tx, branch: Branch) -> None:
    """Its messages stay where they are, and lose their buttons when the place is next shown."""
    if branch.id in core.drafts:
        raise Busy
    await forming.put_aside(tx, branch)
    # Those who can read its co-author's thread may not be able to see where it goes next.
    await rooms.change_room(tx, branch.id, place_id=None, is_open=False)
    await branches.touch(tx, branch.id, place_id=None, notice_id=None)
    await posts.set_status(tx, "retired", rows.c.branch_id == branch.id, rows.c.status == "settled")


async def occupy(core: Core, tx: Tx, branch: Branch, place_id: PlaceId, seat: Seat) -> None:
    """Whatever was in the place leaves it, and the branch leaves wherever it was."""
    for leaving in (await branches.branch_at(tx, place_id), branch):
        if leaving and leaving.place_id:
            await vacate(core, tx, leaving)
    if (room := await rooms.room_at(tx, place_id)) and room.is_open:
        raise PlayError(
            tr("This thread is for author mode."), remedy=tr("`/chat author close` ends that.")
        )
    await rooms.leave_place(tx, place_id)
    await gaps.forget(tx, place_id)
    await branches.touch(
        tx,
        branch.id,
        place_id=place_id,
        played_at=tx.now,
        heard_id=seat.event_id,
        age_restricted=seat.age_restricted,
    )
    chat = await chats.get_chat(tx, branch.chat_id)
    await _enter_circle(tx, branch, seat, from_elsewhere=chat.home_id != seat.home_id)
    if any(said.status == "held" for said in await inputs.unanswered(tx, branch.id)):
        text = tr("The last thing said here has no reply yet.")
        await outbox.announce(tx, branch.id, "failure", text, origin="reply")


async def notice_circle(core: Core, seat: Seat) -> None:
    """A front end calls this before it acts for a seat whose place may have changed its members."""
    async with core.db.read() as tx:
        branch = await branches.branch_at(tx, seat.place_id)
        if branch is None or await circles.circle_of(tx, branch) == seat.circle:
            return
    async with core.db.write() as tx:
        if branch := await branches.branch_at(tx, seat.place_id, lock=True):
            await _enter_circle(tx, branch, seat, from_elsewhere=False)


async def _enter_circle(tx: Tx, branch: Branch, seat: Seat, *, from_elsewhere: bool) -> None:
    await circles.enter_circle(tx, branch, seat.circle, from_elsewhere=from_elsewhere)
    # `/inspect` would show these hosts what was told to those of another circle.
    told = quotes_acquaintance(last_prompts.c.prompt)
    await tx.run(last_prompts.delete().where(last_prompts.c.branch_id == branch.id, told))


async def bring_down(tx: Tx, branch: Branch) -> None:
    """Have the last reply posted again, below whatever has been said since."""
    last = await tree.last_turn(tx, await tree.get_node(tx, branch.head_id))
    own = (rows.c.branch_id == branch.id, rows.c.status != "retired")
    await posts.set_status(tx, "doomed", *own, rows.c.depth == last.depth, rows.c.kind != "notice")


async def forget_place(core: Core, place_id: PlaceId) -> None:
    """The place no longer exists. Its chat is kept, and can be resumed in another."""
    async with core.db.write() as tx:
        if branch := await branches.branch_at(tx, place_id):
            await branches.touch(tx, branch.id, place_id=None, notice_id=None)
            await rooms.change_room(tx, branch.id, place_id=None, is_open=False)
        await rooms.leave_place(tx, place_id)
        await gaps.forget(tx, place_id)
        await tx.run(rows.delete().where(rows.c.place_id == place_id))
    if branch and branch.id in core.drafts:
        core.drafts[branch.id].halt.set()


async def interrupted(core: Core, shards: Shards | None = None) -> set[PlaceId]:
    """Where an input is waiting, or what is shown is out of date."""
    async with core.db.read() as tx:
        found = await branches.interrupted(tx)
    ours = await core.served.on_shards([one.id for one in found], shards)
    return {one.place_id for one in found if one.place_id and one.id in ours}


async def last_recorded(core: Core, place_id: PlaceId) -> str | None:
    """The branch's latest post in its place, or else the event that it last heard there."""
    async with core.db.read() as tx:
        if (branch := await branches.branch_at(tx, place_id)) is None:
            return None
        own = sa.select(rows.c.message_id).filter_by(branch_id=branch.id, place_id=place_id)
        latest = own.where(rows.c.status != "retired").order_by(rows.c.id.desc()).limit(1)
        return await tx.value(latest) or branch.heard_id


async def server_at(core: Core, place_id: PlaceId) -> ServerId | None:
    async with core.db.read() as tx:
        branch = await branches.branch_at(tx, place_id)
        return (await chats.get_chat(tx, branch.chat_id)).server_id if branch else None


async def last_heard(
    core: Core, among: Collection[PlaceId] | None = None, shards: Shards | None = None
) -> dict[PlaceId, str]:
    """For each place on our shards where a chat runs, the last event there that was dealt with."""
    only = [] if among is None else [tables.branches.c.place_id.in_(among)]
    async with core.db.read() as tx:
        open_rooms = await rooms.open_rooms(tx)
        found: list[Branch | rooms.Room] = [
            *await branches.listening(tx, *only),
            *(room for room in open_rooms if among is None or room.place_id in among),
        ]
    ids = [one.id if isinstance(one, Branch) else one.branch_id for one in found]
    ours = await core.served.on_shards(ids, shards)
    here = (one for one, branch_id in zip(found, ids, strict=True) if branch_id in ours)
    return {one.place_id: one.heard_id for one in here if one.place_id and one.heard_id}


async def messages_played(core: Core, place_id: PlaceId, *, limit: int) -> list[str]:
    """The ids of the latest messages that entered the story since the place's branch came there."""
    said, notices, told = tables.inputs.c, tables.outbox.c, tables.narrations.c
    async with core.db.read() as tx:
        if (branch := await branches.branch_at(tx, place_id)) is None:
            room = await rooms.room_at(tx, place_id)
            talk = await conversation.remembered(tx, room.branch_id) if room else []
            return [one.source_id for one in talk if one.source_id][-limit:]
        # A branch that changes place opens there with a notice. Earlier messages are elsewhere.
        opened = sa.and_(notices.branch_id == branch.id, notices.kind == "opening")
        since = await tx.value(sa.select(sa.func.max(notices.created_at)).where(opened)) or 0
        query = sa.select(said.created_at, said.id, said.source_id).where(
            said.branch_id == branch.id,
            (said.kind == "message") | said.source_id.startswith(PHRASE),
            said.source_id.is_not(None),
            said.created_at > since,
        )
        narrated = sa.select(rows.c.node_id).filter_by(branch_id=branch.id, place_id=place_id)
        nodes = tables.nodes.c
        narrations = sa.select(nodes.created_at, nodes.id, told.source_id).where(
            told.node_id == nodes.id,
            told.node_id.in_(narrated),
            told.source_id.startswith(PHRASE),
            nodes.created_at > since,
        )
        found = [
            *await tx.rows(query.order_by(said.id.desc()).limit(limit)),
            *await tx.rows(narrations.order_by(nodes.id.desc()).limit(limit)),
        ]
    latest = sorted(map(tuple, found), reverse=True)[:limit]
    return [source_id.removeprefix(PHRASE) for *_, source_id in latest]


async def is_direct(core: Core, place_id: PlaceId) -> bool:
    async with core.db.read() as tx:
        branch = await branches.branch_at(tx, place_id)
        return branch is not None and (await chats.get_chat(tx, branch.chat_id)).direct


async def reply_in(core: Core, message_id: str) -> bool:
    """Whether the message shows a reply."""
    async with core.db.read() as tx:
        post = await posts.get_post(tx, message_id)
    return post is not None and post.kind in ("reply", "draft")


async def is_unrecorded(core: Core, place_id: PlaceId, message_id: str) -> bool:
    """Whether a chat is being played in the place, and the message is not among its posts."""
    async with core.db.read() as tx:
        if await posts.get_post(tx, message_id):
            return False
        return await branches.branch_at(tx, place_id) is not None
