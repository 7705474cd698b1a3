"""One turn, from prompt to commit. The caller holds the branch's turn lock."""

import asyncio
from collections.abc import Sequence

import structlog

from engine.errors import PlayError, Stale, reported
from engine.models.calls import Occasion
from engine.models.request import Completion, ModelError
from engine.models.tokens import fewest_tokens
from engine.names import name_key
from engine.play.core import Core, on_stage
from engine.play.inspection import keep_prompt
from engine.play.prepare import Prepared, Take, prepare
from engine.play.stage import Draft
from engine.prompt.compose import InputTooLong
from engine.store.database import Tx
from engine.story import branches, inputs, outbox, tree, turns
from engine.story.branches import Branch
from engine.story.turns import Finish, Part, Reply, Turn

log = structlog.get_logger()

# Our count of tokens is an estimate. If the provider still finds a prompt too long, it is sent
# again within these shares of the context.
_CONTEXT_SHARES = (1.0, 0.7, 0.45)
_SHORTEST_REPEAT = 60


class _Stopped(PlayError):
    def __init__(self) -> None:
        super().__init__("Stopped before the reply began.")


class _NothingLeft(PlayError):
    def __init__(self) -> None:
        super().__init__("The model wrote nothing of its own: only notes, or a player's lines.")


async def narrate(core: Core, branch: Branch, take: Take) -> None:
    """Commit a reply, or leave a notice that says why not. Either way the place is redrawn."""
    try:
        try:
            await _within_context(core, branch, take)
        except _NothingLeft:
            await _within_context(core, branch, take)
    except Stale:
        log.info("a reply was discarded, as its branch had moved", branch_id=branch.id)
    except PlayError as error:
        await _hold(core, branch, take, error)
    except Exception as fault:
        await _hold(core, branch, take, reported(fault, "a turn failed", branch_id=branch.id))
    core.chores.wake(branch.id)
    await core.show(branch.place_id)


async def _within_context(core: Core, branch: Branch, take: Take) -> None:
    refusal: ModelError | None = None
    for share in _CONTEXT_SHARES:
        context_tokens = int(core.config.context_tokens * share)
        try:
            prepared = await prepare(core, branch, take, context_tokens=context_tokens)
        except PlayError:
            if refusal:
                break
            raise
        try:
            return await _write(core, branch, take, prepared)
        except ModelError as error:
            if error.kind != "context":
                raise
            refusal = error
    assert refusal is not None
    raise refusal


async def _write(core: Core, branch: Branch, take: Take, prepared: Prepared) -> None:
    assert branch.place_id is not None
    owners = {said.player_id for said in prepared.inputs} | {take.asked_by}
    draft = Draft(
        speaker=prepared.frame.card.speaker,
        picture=prepared.picture,
        players=prepared.frame.players,
        owners=frozenset(owner for owner in owners if owner),
        replaces=take.replaces.node.id if take.replaces else None,
        so_far=take.so_far,
    )
    async with core.db.write() as tx:
        await branches.touch(tx, branch.id, notice_id=None, writing_since=tx.now)
        await keep_prompt(tx, branch.id, prepared)
    core.drafts[branch.id] = draft
    streaming = asyncio.create_task(on_stage(core.stage.stream(branch.place_id, draft)))
    try:
        answer = await core.models.call(
            prepared.request,
            Occasion(
                take.origin,
                prepared.chat.server_id,
                branch.chat_id,
                take.asked_by or (prepared.inputs[-1].player_id if prepared.inputs else None),
                [said.id for said in prepared.inputs],
            ),
            on_text=draft.add,
            on_restart=draft.restart,
            halt=draft.halt,
        )
        reply = _reply(take, prepared, draft, answer)
        async with core.db.write() as tx:
            await _commit(tx, branch, take, prepared, reply, answer)
    except asyncio.CancelledError:
        streaming.cancel()
        raise
    finally:
        del core.drafts[branch.id]
        draft.finish()
        await asyncio.wait([streaming])


def _reply(take: Take, prepared: Prepared, draft: Draft, answer: Completion) -> Reply:
    cleaned = draft.cleaned(answer.text, complete=answer.finish == "stop")
    finish: Finish = "stop" if cleaned.overran else answer.finish
    if not cleaned.text and not (take.so_far and cleaned.options):
        raise _Stopped if finish == "stopped" else _NothingLeft
    text = draft.join(cleaned.text)
    if _repeats(text, prepared.history):
        finish = "repeat"
    options = cleaned.options if prepared.settings.options != "never" else ()
    return Reply(
        parts=(Part(draft.speaker, prepared.frame.stored.id, text),),
        options=options,
        origin=take.origin,
        finish=finish,
        appended=prepared.prompt.appended,
        prefix=prepared.prompt.prefix,
    )


def _repeats(text: str, history: Sequence[Turn]) -> bool:
    earlier = {name_key(turn.reply.text) for turn in history[-20:]}
    return len(text) >= _SHORTEST_REPEAT and name_key(text) in earlier


async def _commit(
    tx: Tx, branch: Branch, take: Take, prepared: Prepared, reply: Reply, answer: Completion
) -> None:
    if not await branches.get_branch(tx, branch.id):
        raise Stale("The chat was deleted.")
    head = await turns.add_turn(
        tx,
        take.parent,
        prepared.inputs,
        reply,
        take_of=take.replaces.node.first_take if take.replaces else None,
        revisions=prepared.revisions,
        messages=[answer.message],
    )
    if take.replaces:
        old_head = await tree.get_node(tx, branch.head_id)
        head = await tree.carry_over(tx, old_head, take.replaces.node, onto=head)
    await branches.move_head(tx, branch, head.id)
    await inputs.set_status(tx, (said.id for said in prepared.inputs), "played")

    read = answer.usage.prompt_tokens
    least = sum(fewest_tokens(message["content"]) for message in prepared.prompt.messages)
    # No server has a context below 1,024 tokens: a smaller count is just a wrong one.
    if not answer.usage.estimated and 1024 <= read < least:
        await outbox.warn_once(
            tx,
            branch.id,
            "prompt cut",
            f"For the host: the model's server read only {read:,} tokens of a prompt of about"
            f" {prepared.prompt.tokens:,}, so the character is missing part of its card or story."
            " The bot's operator should raise that server's context size, or lower"
            " `GREENROOM_CONTEXT_TOKENS` to match it.",
        )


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
