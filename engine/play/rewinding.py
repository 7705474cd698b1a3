"""Going back: rollbacks, saves, loads, and undoing any of these moves."""

from collections.abc import Sequence

from engine.errors import NeedsConfirmation, NotAllowed, PlayError, Stale
from engine.files import one_line
from engine.locales import joined, tr, tr_later, trn
from engine.names import checked_name, name_key, pick, shorten
from engine.play.access import Table, require_seat, table_of
from engine.play.engine import Engine
from engine.play.moves import MOVED_ON, holding, moved, require_quiet
from engine.play.seat import Seat
from engine.prompt.transcript import prose_of
from engine.store.database import Tx
from engine.story import branches, inputs, outbox, players, saves, tree
from engine.story import turns as stored_turns
from engine.story.ids import NodeId
from engine.story.outbox import NoticeKind
from engine.story.saves import Save
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.world.snapshots import state_at

_UNDONE = {
    "rollback": tr_later("{name} undid the rollback."),
    "load": tr_later("{name} undid the load."),
    "steering": tr_later("{name} undid the retraction."),
}


class RollbackTooFar(PlayError):
    def __init__(self, *, available: int) -> None:
        super().__init__(
            tr("That is before this chat began."),
            remedy=tr("The furthest you can go back is {available}.", available=available)
            if available
            else "",
        )


class SecondRollback(NeedsConfirmation):
    def __init__(self, notice_id: int) -> None:
        super().__init__(tr("The story has just been rolled back."), remedy=tr("Go back further?"))
        self.notice_id = notice_id


class SaveExists(NeedsConfirmation):
    def __init__(self, existing: Save) -> None:
        super().__init__(
            tr(
                "“{name}” is already the name of turn {turn_number}.",
                name=existing.name,
                turn_number=existing.turn_number,
            ),
            remedy=tr("Move it here?"),
        )
        self.save_id = existing.id


async def roll_back(
    engine: Engine,
    seat: Seat,
    turns: int = 1,
    *,
    at: NodeId | None = None,
    confirming: int | None = None,
) -> None:
    """Undo turns, which stay in the tree. Inputs that never got a reply count as the first.

    A second rollback in a row raises `SecondRollback`. Pass its `notice_id` as `confirming`.
    """
    if turns < 1:
        raise PlayError(tr("A rollback goes back at least one turn."))
    async with holding(engine, seat, at=at) as table:
        async with engine.db.write() as tx:
            await require_quiet(engine, tx, table.branch)
            held = await inputs.unanswered(tx, table.branch.id)
            if held and not table.is_host and seat.player_id not in {i.player_id for i in held}:
                raise NotAllowed(tr("Only a host, or whoever played that turn, can roll it back."))
            if turns > (available := table.head.turn_number + bool(held)):
                raise RollbackTooFar(available=available)
            target = await tree.nearest(tx, table.head, nodes.c.turn_number <= available - turns)
            assert target is not None
            undone = await stored_turns.read_turns(tx, table.head, from_depth=target.depth + 1)
            table.require_own(undone, tr("roll it back"))
            if confirming not in (None, table.branch.notice_id):
                raise Stale(tr(MOVED_ON))
            last = await outbox.get_notice(tx, table.branch.notice_id)
            if last and last.kind == "rollback" and confirming is None:
                raise SecondRollback(last.id)
            if undone:
                text = trn(
                    "{name} rolled back {count} turn.",
                    "{name} rolled back {count} turns.",
                    turns,
                    name=seat.name,
                )
            else:
                text = tr("{name} took back what had no reply.", name=seat.name)
            await _jump(tx, table, target, "rollback", text)
        await moved(engine, table.branch)


async def undo(engine: Engine, seat: Seat, notice_id: int | None = None) -> None:
    """Take back a rollback, a load or a narration's retraction, if nothing has happened since."""
    async with holding(engine, seat) as table:
        async with engine.db.write() as tx:
            move = await outbox.get_notice(tx, table.branch.notice_id)
            if not move or "left" not in move.details or notice_id not in (None, move.id):
                raise Stale(tr("That can no longer be undone."), remedy=tr(MOVED_ON))
            if not table.is_host and move.details["by"] != seat.player_id:
                raise NotAllowed(
                    tr("Only a host, or whoever went back, can undo it.")
                    if move.details["by"]
                    else tr("Only a host can undo it.")
                )
            await branches.move_head(tx, table.branch, move.details["left"])
            await inputs.set_status(tx, move.details["dropped"], "held")
            text = tr(_UNDONE[move.kind], name=seat.name)
            if await inputs.unanswered(tx, table.branch.id):
                await outbox.announce(tx, table.branch.id, "failure", text, origin="reply")
            else:
                await outbox.announce(tx, table.branch.id, "note", text)
        await moved(engine, table.branch)


async def save(engine: Engine, seat: Seat, name: str, *, confirmed: bool = False) -> Save:
    """Name the turn that the branch stands on. A name in use raises `SaveExists`."""
    name = checked_name(name, of="save")
    async with engine.db.write() as tx:
        await require_seat(tx, table := await table_of(tx, seat))
        for old in await saves.saves_of(tx, table.chat.id):
            if name_key(old.name) != name_key(name):
                continue
            if old.node_id == table.head.id:
                return old
            if not table.is_host and old.saved_by != seat.player_id:
                raise NotAllowed(tr("Someone else has a save called “{name}”.", name=old.name))
            if not confirmed:
                raise SaveExists(old)
        await saves.put_save(tx, table.chat.id, name, table.head.id, seat.player_id)
        return (await saves.saves_of(tx, table.chat.id))[0]


async def list_saves(engine: Engine, seat: Seat) -> list[Save]:
    async with engine.db.read() as tx:
        return await saves.saves_of(tx, (await table_of(tx, seat)).chat.id)


async def find_save(engine: Engine, seat: Seat, save_id: str | None) -> Save:
    """By an id from a button or a menu, which may be of another chat's save or of none."""
    for one in await list_saves(engine, seat):
        if str(one.id) == save_id:
            return one
    raise Stale(
        tr("That save has been moved since."), remedy=tr("`/saves` shows them as they are now.")
    )


async def scenes_of(engine: Engine, found: Sequence[Save]) -> list[str]:
    async with engine.db.read() as tx:
        return [await whereabouts(tx, await tree.get_node(tx, one.node_id)) for one in found]


async def load(engine: Engine, seat: Seat, name: str) -> None:
    async with holding(engine, seat) as table:
        async with engine.db.write() as tx:
            everyone = await players.players_of(tx, table.chat.id)
            playing = {one.player_id for one in everyone if one.first_played_at}
            if not table.is_host and (playing or {table.chat.started_by}) != {seat.player_id}:
                raise NotAllowed(
                    tr("Only a host can load a save in a chat that others play in."),
                    remedy=tr("`/branch` gives you a line of your own."),
                )
            by_name = {one.name: one for one in await saves.saves_of(tx, table.chat.id)}
            name = pick(name, by_name, of="save", remedy=tr("`/saves` lists them."))
            target = await tree.get_node(tx, by_name[name].node_id)
            text = tr("{name} loaded “{save}”.", name=seat.name, save=name)
            await _jump(tx, table, target, "load", text)
        await moved(engine, table.branch)


async def whereabouts(tx: Tx, head: Node) -> str:
    """The turn and its scene, or how its reply ends if no scene has been recorded."""
    state = (await state_at(tx, head)).state
    scene = state.scene
    if not (state.time or state.place):
        turn = await stored_turns.read_turn(tx, await tree.last_turn(tx, head))
        ending = one_line(prose_of(turn.reply).rpartition("\n")[2].replace("*", ""))
        scene = shorten(ending, 160) or scene
    where = (
        tr("Turn {turn_number}", turn_number=head.turn_number)
        if head.turn_number
        else tr("The opening")
    )
    return joined(" · ", (where, scene)) if scene else where


async def _jump(tx: Tx, table: Table, target: Node, kind: NoticeKind, text: str) -> None:
    branch = table.branch
    held = [said.id for said in await inputs.unanswered(tx, branch.id) if said.status == "held"]
    await inputs.set_status(tx, held, "dropped")
    await branches.move_head(tx, branch, target.id)
    await outbox.announce(
        tx,
        branch.id,
        kind,
        text,
        scene=await whereabouts(tx, target),
        left=branch.head_id,
        dropped=held,
        by=table.seat.player_id,
    )
