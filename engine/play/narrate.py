"""One turn, from prompt to commit. The caller holds the branch's turn lock."""

import asyncio
from contextlib import suppress

import structlog

from engine.errors import PlayError, Stale, reported
from engine.lore.sandbox import in_pattern_thread
from engine.models.calls import Occasion
from engine.models.request import Completion, ModelError
from engine.play.agency import guard_for
from engine.play.core import Core, on_stage
from engine.play.finishing import Finished, NothingLeft, finished
from engine.play.host_warnings import warn_of_context, warn_of_turn
from engine.play.inspection import keep_prompt
from engine.play.prepare import prepare
from engine.play.preset_prompt import extend_line
from engine.play.sitting import variables_of
from engine.play.stage import Draft
from engine.play.take import Prepared, Take
from engine.prompt.compose import InputTooLong
from engine.store.database import Tx
from engine.story import branches, inputs, outbox, tree, turns
from engine.story.branches import Branch
from engine.story.tree import Node

log = structlog.get_logger()

# Our count of tokens is an estimate. If the provider still finds a prompt too long, it is sent
# again within these shares of the context.
_CONTEXT_SHARES = (0.7, 0.45)


class Discarded(Exception):
    """A player cut the reply off, and wants none of it."""


async def narrate(core: Core, branch: Branch, take: Take) -> None:
    """Commit a reply, or leave a notice that says why not. Either way the place is redrawn."""
    try:
        try:
            await _within_context(core, branch, take)
        except NothingLeft:
            await _within_context(core, branch, take)
    except Discarded:
        async with core.db.write() as tx:
            await inputs.set_status(
                tx, () if take.replaces else (i.id for i in take.inputs), "held"
            )
            await branches.touch(tx, branch.id, writing_since=None)
    except Stale:
        log.info("a reply was discarded, as its branch had moved", branch_id=branch.id)
    except PlayError as error:
        await _hold(core, branch, take, error)
    except Exception as fault:
        await _hold(core, branch, take, reported(fault, "a turn failed", branch_id=branch.id))
    core.chores.wake(branch.id)
    await core.show(branch.place_id)


async def _within_context(core: Core, branch: Branch, take: Take) -> None:
    first = await prepare(core, branch, take)
    if not (refusal := await _too_long(core, branch, take, first)):
        return
    # A preset may claim a context of millions, so it is what was sent that is cut down.
    sent_tokens = first.prompt.tokens + first.request.max_tokens
    whole_tokens = sent_tokens if first.sitting.kit.exact else first.context_tokens
    for share in _CONTEXT_SHARES:
        try:
            prepared = await prepare(core, branch, take, context_tokens=int(whole_tokens * share))
        except PlayError:
            break
        if not await _too_long(core, branch, take, prepared):
            if first.sitting.kit.exact:
                await warn_of_context(core, branch, prepared)
            return
    raise refusal


async def _too_long(
    core: Core, branch: Branch, take: Take, prepared: Prepared
) -> ModelError | None:
    """Write the reply, unless the provider refuses the prompt for its length."""
    try:
        await _write(core, branch, take, prepared)
    except ModelError as error:
        if error.kind == "context":
            return error
        raise
    return None


async def _write(core: Core, branch: Branch, take: Take, prepared: Prepared) -> None:
    assert branch.place_id is not None
    sitting, request = prepared.sitting, prepared.request
    owners = {said.player_id for said in prepared.inputs} | {take.asked_by}
    draft = Draft(
        speaker=sitting.card.speaker,
        picture=sitting.picture,
        guard=guard_for(take, prepared),
        owners=frozenset(owner for owner in owners if owner),
        replaces=take.replaces.node.id if take.replaces else None,
        so_far=take.so_far,
        buffered=prepared.forms.rewrites_replies,
        adventure=sitting.settings.style == "adventure",
        for_browser=sitting.kit.exact is not None,
    )
    async with core.db.write() as tx:
        await branches.touch(tx, branch.id, notice_id=None, writing_since=tx.now)
    core.drafts[branch.id] = draft
    streaming = asyncio.create_task(on_stage(core.stage.stream(branch.place_id, draft)))
    try:
        answer = await core.models.call(
            request,
            Occasion(
                take.origin,
                sitting.chat.server_id,
                branch.chat_id,
                take.asked_by or (prepared.inputs[-1].player_id if prepared.inputs else None),
                [said.id for said in prepared.inputs],
            ),
            on_text=draft.add if request.streams else None,
            on_restart=draft.restart,
            halt=draft.halt,
        )
        if draft.discarded:
            raise Discarded
        takes = await in_pattern_thread(_takes, take, prepared, draft, answer)
        async with core.db.write() as tx:
            turn = await _commit(tx, branch, take, prepared, takes)
            await warn_of_turn(tx, branch, prepared, answer)
        extend_line(core, branch, take, prepared, turn, takes[0].reply)
    except asyncio.CancelledError:
        streaming.cancel()
        raise
    except PlayError:
        async with core.db.write() as tx:
            await keep_prompt(tx, branch.id, prepared)
        raise
    finally:
        del core.drafts[branch.id]
        draft.finish()
        await asyncio.wait([streaming])


def _takes(take: Take, prepared: Prepared, draft: Draft, answer: Completion) -> list[Finished]:
    """A preset may ask for several answers at once. The others are a swipe away."""
    takes = [finished(take, prepared, draft, answer)]
    for other in answer.others:
        with suppress(NothingLeft):
            takes.append(finished(take, prepared, draft, other))
    return takes


async def _commit(
    tx: Tx, branch: Branch, take: Take, prepared: Prepared, takes: list[Finished]
) -> Node:
    if not await branches.get_branch(tx, branch.id):
        raise Stale("The chat was deleted.")
    added: list[Node] = []
    for one in takes:
        first = take.replaces.node if take.replaces else next(iter(added), None)
        node = await turns.add_turn(
            tx,
            take.parent,
            prepared.inputs,
            one.reply,
            take_of=first.first_take if first else None,
            revisions=prepared.revisions,
            messages=[one.message],
            carried={**prepared.carries, **variables_of(prepared.forms.scope)},
        )
        added.append(node)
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
            text = f"The next scene could not be set. {error.problem} `/day begin` tries again."
            await outbox.announce(tx, branch.id, "warning", text)
        elif isinstance(error, InputTooLong):
            # No retry could fit it, and it would block all that came after it.
            await inputs.set_status(tx, ids[:1], "dropped")
            await outbox.announce(tx, branch.id, "warning", str(error))
        # They may have been deleted meanwhile.
        elif any(said.id in ids for said in await inputs.unanswered(tx, branch.id)):
            await inputs.set_status(tx, ids, "held")
            text = f"{error} What you said is kept."
            await outbox.announce(tx, branch.id, "failure", text, origin=take.origin)
