"""One turn, from prompt to commit. The caller holds the branch's turn lock."""

import asyncio

import structlog

from engine.adventure.chapters import chapter_at
from engine.errors import PlayError, Stale, reported
from engine.play.core import Core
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
from engine.story.tree import Node

log = structlog.get_logger()


async def narrate(core: Core, branch: Branch, take: Take) -> None:
    """Commit a reply, or leave a notice that says why not. Either way the place is redrawn."""
    try:
        await _play(core, branch, take)
    except Discarded:
        await _set_aside(core, branch, take)
    except Stale:
        log.info("a reply was discarded, as its branch had moved", branch_id=branch.id)
    except PlayError as error:
        await _hold(core, branch, take, error)
    except Exception as fault:
        await _hold(core, branch, take, reported(fault, "a turn failed", branch_id=branch.id))
    core.chores.wake(branch.id)
    await core.show(branch.place_id)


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
        raise Stale("The chat was deleted.")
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
                tx, branch.id, "failure", str(error), origin=take.origin, note=take.note
            )
        elif take.origin == "scene":
            await outbox.announce(tx, branch.id, "warning", await _no_scene(tx, take, error))
        elif isinstance(error, InputTooLong):
            # No retry could fit it, and it would block all that came after it.
            await inputs.set_status(tx, ids[:1], "dropped")
            await outbox.announce(tx, branch.id, "warning", str(error))
        # They may have been deleted meanwhile.
        elif any(said.id in ids for said in await inputs.unanswered(tx, branch.id)):
            await inputs.set_status(tx, ids, "held")
            text = f"{error} What you said is kept."
            early = {gathering.EARLY: [one.id for one in await gathering.gathered(tx, branch.id)]}
            await outbox.announce(tx, branch.id, "failure", text, origin=take.origin, **early)


async def _no_scene(tx: Tx, take: Take, error: PlayError) -> str:
    chapter = await chapter_at(tx, take.parent)
    if chapter and chapter.opened.turn_number == take.parent.turn_number:
        return (
            f"The first scene of chapter {chapter.number} could not be set. {error.problem}"
            " `/chapter confirm` tries again, or just play."
        )
    return f"The next scene could not be set. {error.problem} `/day begin` tries again."
