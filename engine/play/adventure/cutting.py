"""Cutting a reply off or taking it back, so that its turn can be played again."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from engine.adventure import gate
from engine.errors import PlayError
from engine.play import playing
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.moves import holding
from engine.play.narrate import narrate
from engine.play.seat import Seat
from engine.play.stage import Draft
from engine.play.table import forming
from engine.play.take import Take
from engine.store.database import Tx
from engine.story import branches, gathering, inputs, outbox, tree
from engine.story.ids import BranchId
from engine.story.inputs import Input, InputStatus
from engine.story.turns import Origin, Turn
from engine.table import waits

# How long a prompt may take to be composed, and how often we look whether it has been.
_COMPOSING_SECONDS = 2
_LOOK_SECONDS = 0.01


@dataclass(slots=True)
class Underway:
    """What a branch has not finished."""

    said: Sequence[Input]
    """The inputs that have no reply."""
    draft: Draft | None
    writing: bool
    """It is also true, with no draft, of a reply that a restart has yet to begin again."""
    cut: bool = False

    @property
    def origin(self) -> Origin:
        if self.draft and self.draft.replaces:
            return "continue" if self.draft.so_far else "swipe"
        return "reply" if self.said else "scene"


@asynccontextmanager
async def breaking_in(engine: Engine, seat: Seat) -> AsyncIterator[tuple[Tx, Table, Underway]]:
    """A transaction in which the reply that is under way can neither begin nor be committed."""
    await _draft_begun(engine, seat)
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        said = await inputs.unanswered(tx, table.branch.id)
        # A draft stays on the stage for a moment after its reply is committed.
        begun = table.branch.writing_since is not None
        draft = engine.drafts.get(table.branch.id) if begun else None
        draft = draft if draft and not draft.discarded else None
        writing = bool(draft) or (begun and _any_waiting(said))
        yield tx, table, (underway := Underway(said, draft, writing))
        # Last, as it cannot be rolled back, but before the writer can have its turn to commit.
        if draft and underway.cut:
            draft.discard()


async def _draft_begun(engine: Engine, seat: Seat) -> None:
    """A turn has no draft while it waits for the scribe, or its prompt is being composed."""
    async with engine.db.read() as tx:
        branch_id = (await table_of(tx, seat)).branch.id
        waiting = _any_waiting(await inputs.unanswered(tx, branch_id))
    with suppress(TimeoutError):
        async with asyncio.timeout(
            _COMPOSING_SECONDS + waiting * engine.config.scribe_wait_seconds
        ):
            lock = engine.turn_locks[branch_id]
            while lock.locked() and not _has_draft(engine, branch_id):  # noqa: ASYNC110
                await asyncio.sleep(_LOOK_SECONDS)


def _has_draft(engine: Engine, branch_id: BranchId) -> bool:
    return branch_id in engine.drafts and not engine.drafts[branch_id].discarded


def _any_waiting(said: Sequence[Input]) -> bool:
    return any(one.status == "waiting" for one in said)


async def cut_off(tx: Tx, table: Table, underway: Underway) -> None:
    """Nothing of the reply is kept, and no input is answered until someone goes on."""
    await inputs.hold(tx, [one.id for one in underway.said])
    await branches.touch(tx, table.branch.id, writing_since=None)
    underway.cut = True


async def can_take_back(tx: Tx, table: Table, turn: Turn) -> bool:
    """A greeting stays, and so does the last turn of a day or a chapter that is closed."""
    try:
        await gate.require_open_turn(tx, table.settings, table.head, turn.node)
    except PlayError:
        return False
    return turn.node.turn_number > 0 and turn.node.day == table.head.today


async def take_back(
    tx: Tx,
    table: Table,
    turn: Turn | None,
    later: Sequence[Input],
    status: InputStatus,
    *,
    new_dice: bool,
) -> None:
    """Leave the last turn, if it is given. Copies of its inputs and `later` ones make the next.

    The asides that followed it are kept, and so is what is gathered, but for its own options.
    """
    branch = table.branch
    await inputs.set_status(tx, (one.id for one in later), "dropped")
    again = [one for one in (*(turn.inputs if turn else ()), *later) if one.text]
    before_id = turn.node.parent_id if turn else None
    await inputs.copy_inputs(tx, branch.id, again, status, new_dice=new_dice, said_at=before_id)
    if not (turn and before_id):
        await branches.touch(tx, branch.id, notice_id=None)
        return
    before = await tree.get_node(tx, before_id)
    head = await tree.carry_over(tx, table.head, turn.node, onto=before)
    await branches.move_head(tx, branch, head.id)
    if branch.wait_due_at is None:
        return
    early = await gathering.gathered(tx, branch.id)
    early = [one for one in early if gathering.OPTION_OF not in (one.details or ())]
    # The table sets aside what it finds gathered when the story goes back. The copies come after
    # that, and so also after the inputs that they followed.
    await inputs.set_status(tx, (one.id for one in early), "dropped")
    await forming.follow(tx, branch, wait := await waits.wait_of(tx, branch.id), head)
    await waits.put_wait(tx, branch.id, wait)
    await inputs.copy_inputs(tx, branch.id, early, "gathered", new_dice=False)


async def pause(tx: Tx, table: Table, text: str, origin: Origin, **details: object) -> None:
    """Say why no reply is coming. Its buttons work until one is begun."""
    early = [one.id for one in await gathering.gathered(tx, table.branch.id)]
    # These would otherwise form a turn by themselves. In order, they wait for their player's go.
    if table.settings.turns != "in order":
        await inputs.set_status(tx, early, "held")
    details[gathering.EARLY] = early
    notice_id = await outbox.announce(
        tx, table.branch.id, "steering", text, origin=origin, note="", **details
    )
    await branches.touch(tx, table.branch.id, notice_id=notice_id)


async def write_again(engine: Engine, seat: Seat, notice_id: int | None = None) -> None:
    """End a pause with no new instruction."""
    async with engine.db.read() as tx:
        branch = (await table_of(tx, seat, to_play=True)).branch
        notice = await outbox.get_notice(tx, branch.notice_id)
        paused = notice and notice.kind == "steering" and notice_id in (None, notice.id)
        said = await inputs.unanswered(tx, branch.id)
    if not (notice and paused and notice.details["origin"] == "scene") or said:
        await playing.retry(engine, seat, notice_id)
        return
    async with holding(engine, seat) as table:
        async with engine.db.read() as tx:
            await gate.require_play(tx, table.settings, table.head)
        await narrate(engine, table.branch, Take(origin="scene", parent=table.head, inputs=()))
