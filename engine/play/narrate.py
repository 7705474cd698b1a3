"""One turn, from prompt to commit. The caller holds the branch's turn lock."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

import structlog

from engine import metrics
from engine.adventure.chapters import chapter_at
from engine.errors import PlayError, Stale, reported
from engine.locales import sentences, speaking, tr
from engine.outages import outage_of
from engine.play.core import Core, on_stage
from engine.play.inspection import keep_prompt
from engine.play.preset_prompt import extend_line
from engine.play.room.lead_revising import Revised
from engine.play.room.retaking import hand_on
from engine.play.take import Take
from engine.play.writing import Discarded, Writer, Written
from engine.prompt.compose import InputTooLong
from engine.store.database import Tx
from engine.story import branches, gathering, inputs, outbox, tree, turns
from engine.story.branches import Branch
from engine.story.ids import BranchId
from engine.story.tree import Node

log = structlog.get_logger()


async def narrate(core: Core, branch: Branch, take: Take) -> None:
    """Commit a reply, or leave a notice that says why not. Either way the place is redrawn."""
    core.narrating.add(branch.id)
    try:
        with speaking("en"):
            await _play_or_hold(core, branch, take)
        core.chores.wake(branch.id)
        await core.show(branch.place_id)
    except Exception as fault:
        # The inputs are still waiting. This plays them, or else clears the draft away.
        if (outage := outage_of(fault)) and branch.place_id:
            if take.replaces or take.origin != "reply":
                core.recovery.put_off(fault, branch.place_id, partial(_after_outage, core, branch))
            await on_stage(core.stage.apologise(branch.place_id, outage))
        raise
    finally:
        core.narrating.discard(branch.id)


async def or_say_why(
    core: Core, answer: Callable[[BranchId], Awaitable[None]], branch_id: BranchId
) -> None:
    """A fault before a turn has even begun must not leave its players waiting in silence."""
    try:
        await answer(branch_id)
    except Exception as fault:
        if outage_of(fault):
            raise
        error = reported(fault, "a turn could not begin", branch_id=branch_id)
        async with core.db.read() as tx:
            if not (branch := await branches.get_branch(tx, branch_id)):
                return
            head = await tree.get_node(tx, branch.head_id)
            said = await inputs.unanswered(tx, branch_id)
        if any(one.status == "waiting" for one in said):
            await _hold(core, branch, Take(origin="reply", parent=head, inputs=said), error)
            await core.show(branch.place_id)


async def own_up(core: Core, branch: Branch) -> None:
    """A reply was begun that no input is waiting for, and whatever was writing it has died."""
    async with core.db.write() as tx:
        await branches.touch(tx, branch.id, writing_since=None)
        text = tr("I was interrupted while writing. The story is as it was, so ask me again.")
        await outbox.announce(tx, branch.id, "warning", text)
    await core.show(branch.place_id)


async def _after_outage(core: Core, interrupted: Branch) -> None:
    async with core.turn_locks[interrupted.id]:
        async with core.db.read() as tx:
            branch = await branches.get_branch(tx, interrupted.id)
        if branch and branch.writing_since is not None:
            await own_up(core, branch)
        else:
            await core.show(interrupted.place_id)


async def _play_or_hold(core: Core, branch: Branch, take: Take) -> None:
    outcome = "stopped"
    try:
        if core.draining:
            await _park(core, branch, take)
        else:
            await _play(core, branch, take)
            outcome = "replied"
    except Discarded:
        await (_park if branch.id in core.parked else _set_aside)(core, branch, take)
    except Stale:
        outcome = "superseded"
        log.info("a reply was discarded, as its branch had moved", branch_id=branch.id)
    except PlayError as error:
        outcome = "refused"
        await _hold(core, branch, take, error)
    except Exception as fault:
        outcome = "failed"
        if outage_of(fault):
            raise
        await _hold(core, branch, take, reported(fault, "a turn failed", branch_id=branch.id))
    finally:
        metrics.turns.labels(outcome).inc()


async def _play(core: Core, branch: Branch, take: Take) -> None:
    writer, cancelled = Writer(core, branch), False
    try:
        written = await writer.write(take)
        async with core.db.write() as tx:
            turn = await _commit(tx, branch, take, written)
            writer.check_wanted()
        extend_line(core, branch, take, written.prepared, turn, written.takes[0][0])
    except Revised as revised:
        async with core.db.write() as tx:
            await revised.commit(tx, branch)
            writer.check_wanted()
    except asyncio.CancelledError:
        cancelled = True
        raise
    finally:
        await writer.close(at_once=cancelled)


async def _commit(tx: Tx, branch: Branch, take: Take, written: Written) -> Node:
    if not await branches.get_branch(tx, branch.id):
        raise Stale(tr("The chat was deleted."))
    prepared = written.prepared
    added: list[Node] = []
    for reply, messages in written.takes:
        first = take.replaces.node if take.replaces else next(iter(added), None)
        node = await turns.add_turn(
            tx,
            take.parent,
            prepared.inputs,
            reply,
            take_of=first.first_take if first else None,
            revisions=written.revisions,
            messages=messages,
            carried=written.carries,
        )
        added.append(node)
        if take.replaces and take.so_far:
            await hand_on(tx, take.replaces.node, node)
        for call in (*written.earlier, prepared):
            for keep in filter(None, (offer.keep for offer in call.offers)):
                await keep(tx, node, "\n".join(one["content"] for one in call.request.messages))
    head = added[0]
    if take.replaces:
        old_head = await tree.get_node(tx, branch.head_id)
        head = await tree.carry_over(tx, old_head, take.replaces.node, onto=head)
    await branches.move_head(tx, branch, head.id)
    await inputs.set_status(tx, (said.id for said in prepared.inputs), "played")
    for said in () if take.replaces else prepared.inputs:
        if said.stored is not None:
            await inputs.set_stored(tx, said)
    await keep_prompt(tx, branch.id, prepared)
    return added[0]


async def _park(core: Core, branch: Branch, take: Take) -> None:
    """Inputs wait for the next start. What no input asks for must be asked for again."""
    if take.origin != "reply" or take.replaces:
        await _hold(core, branch, take, PlayError(tr("I had to restart before I could finish.")))
        return
    async with core.db.write() as tx:
        await branches.touch(tx, branch.id, writing_since=None)


async def _set_aside(core: Core, branch: Branch, take: Take) -> None:
    """Whoever cut the reply off says so."""
    async with core.db.write() as tx:
        if await branches.get_branch(tx, branch.id):
            await inputs.hold(tx, (said.id for said in take.inputs))
            await branches.touch(tx, branch.id, writing_since=None)


async def _hold(core: Core, branch: Branch, take: Take, error: PlayError) -> None:
    """Keep the inputs for a retry, and say what happened."""
    async with core.db.write() as tx:
        if not await branches.get_branch(tx, branch.id):
            return
        await branches.touch(tx, branch.id, writing_since=None)
        ids = [said.id for said in take.inputs]
        if take.replaces:
            await outbox.announce(
                tx, branch.id, "failure", error.message, origin=take.origin, note=take.note
            )
        elif take.origin == "scene":
            await outbox.announce(tx, branch.id, "warning", await _no_scene(tx, take, error))
        elif isinstance(error, InputTooLong):
            # No retry could fit it, and it would block all that came after it.
            await inputs.set_status(tx, ids[:1], "dropped")
            await outbox.announce(tx, branch.id, "warning", error.message)
        # They may have been deleted meanwhile.
        elif any(said.id in ids for said in await inputs.unanswered(tx, branch.id)):
            await inputs.set_status(tx, ids, "held")
            text = sentences(error.message, tr("What you said is kept."))
            early = {gathering.EARLY: [one.id for one in await gathering.gathered(tx, branch.id)]}
            await outbox.announce(tx, branch.id, "failure", text, origin=take.origin, **early)


async def _no_scene(tx: Tx, take: Take, error: PlayError) -> str:
    chapter = await chapter_at(tx, take.parent)
    if chapter and chapter.opened.turn_number == take.parent.turn_number:
        return tr(
            "The first scene of chapter {number} could not be set. {problem} `/chapter confirm`"
            " tries again, or just play.",
            number=chapter.number,
            problem=error.problem,
        )
    return tr(
        "The next scene could not be set. {problem} `/day begin` tries again.",
        problem=error.problem,
    )
