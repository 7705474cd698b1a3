"""Other takes of the last turn: swiping to one, writing a new one, or continuing."""

from dataclasses import replace

from engine.errors import PlayError
from engine.files import storable_text
from engine.locales import tr
from engine.names import check_length
from engine.play.access import Table
from engine.play.engine import Engine
from engine.play.moves import holding, moved, require_quiet
from engine.play.narrate import narrate
from engine.play.open_turn import require_open
from engine.play.prepare import Take
from engine.play.seat import Seat
from engine.story import branches, inputs, outbox, tree, turns
from engine.story.ids import NodeId
from engine.story.tree import Node
from engine.story.turns import Origin, Turn

MAX_NOTE_LENGTH = 1000


async def swipe(
    engine: Engine, seat: Seat, *, note: str = "", at: NodeId | None = None, new: bool = False
) -> None:
    """Replace the last reply. A greeting goes on to the card's next one, unless asked for `new`."""
    check_length(note, MAX_NOTE_LENGTH, of="A note")
    note = storable_text(note).strip()
    async with holding(engine, seat, at=at) as table:
        turn, takes = await own_last_turn(engine, table, to=tr("swipe"))
        later = takes[takes.index(turn.node) + 1 :]
        if turn.reply.origin == "greeting" and later and not (note or new):
            await _go_to(engine, table, turn, later[0])
        else:
            await _write(engine, table, turn, "swipe", note)


async def turn_to(engine: Engine, seat: Seat, step: int, *, at: NodeId | None = None) -> None:
    """Show an earlier (-1) or later (1) take, going round at either end."""
    async with holding(engine, seat, at=at) as table:
        turn, takes = await own_last_turn(engine, table, to=tr("swipe"))
        if len(takes) == 1:
            raise PlayError(tr("This reply has no other takes."), remedy=tr("`/swipe` writes one."))
        await _go_to(engine, table, turn, takes[(takes.index(turn.node) + step) % len(takes)])


async def continue_reply(engine: Engine, seat: Seat, *, at: NodeId | None = None) -> None:
    """Extend the last reply. The shorter one stays a swipe away."""
    async with holding(engine, seat, at=at) as table:
        turn, _ = await own_last_turn(engine, table, to=tr("continue its reply"))
        await _write(engine, table, turn, "continue" if turn.reply.text else "swipe")


async def own_last_turn(engine: Engine, table: Table, *, to: str) -> tuple[Turn, list[Node]]:
    async with engine.db.read() as tx:
        turn = await turns.read_turn(tx, await tree.last_turn(tx, table.head))
        table.require_own([turn], to)
        await require_open(tx, table.settings, table.head, turn.node)
        await require_quiet(engine, tx, table.branch)
        if await inputs.unanswered(tx, table.branch.id):
            notice = await outbox.get_notice(tx, table.branch.notice_id)
            failed = notice and notice.kind == "failure"
            raise PlayError(
                tr("A message here has no reply yet."),
                remedy=tr("Press Retry, or take it back with `/rollback`.")
                if failed
                else tr("Play on, or take it back with `/rollback`."),
            )
        return turn, await tree.takes(tx, turn.node.parent_id, turn.node.first_take)


async def _go_to(engine: Engine, table: Table, turn: Turn, take: Node) -> None:
    async with engine.db.write() as tx:
        head = await tree.carry_over(tx, table.head, turn.node, onto=take)
        await branches.move_head(tx, table.branch, head.id)
    await moved(engine, table.branch)


async def _write(engine: Engine, table: Table, turn: Turn, origin: Origin, note: str = "") -> None:
    async with engine.db.read() as tx:
        parent = await tree.get_node(tx, turn.node.parent_id)
        (known,) = await turns.read_turns(tx, turn.node, from_depth=turn.node.depth)
    take = Take(
        origin=origin,
        parent=parent,
        inputs=known.inputs,
        replaces=known,
        note=note,
        asked_by=table.seat.player_id,
    )
    await narrate(engine, replace(table.branch, age_restricted=table.seat.age_restricted), take)
