"""A host's own words in the story: a turn that no model writes."""

from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from engine.adventure.gate import require_play
from engine.errors import PlayError
from engine.files import storable_text
from engine.locales import tr
from engine.memory.forgetting import NOTHING_LEFT, known_once_reworded
from engine.models.call_texts import forget_since
from engine.names import check_length
from engine.play.access import table_of
from engine.play.engine import Engine
from engine.play.inspection import forget_prompts
from engine.play.moves import between_turns, moved
from engine.play.seat import Seat
from engine.play.table.voices import company_before
from engine.play.withdrawing import withdraw_turns
from engine.prompt.clean import split_options
from engine.story import branches, chats, posts, sources, tables, tree, turns
from engine.story.carried import carried_at
from engine.story.ids import NodeId, PlayerId
from engine.story.turns import Part, Reply
from engine.table.cast import NARRATOR_NAME
from engine.table.choices import typed_options
from engine.writing.author.played import before_changing

MAX_NARRATION_LENGTH = 4000


async def check_may_narrate(engine: Engine, seat: Seat) -> None:
    async with engine.db.read() as tx:
        (await table_of(tx, seat, to_play=True)).require_host(tr("narrate"))


async def narrate_as_host(engine: Engine, seat: Seat, typed: str) -> None:
    """It follows any reply that is being written. It may end with options, as a reply may."""
    await check_may_narrate(engine, seat)
    check_length(typed, MAX_NARRATION_LENGTH, of="A narration")
    text, options = split_options(storable_text(typed))
    if not (text := text.strip()):
        raise PlayError(tr("There is nothing to narrate."), remedy=tr("Say what happens."))
    async with between_turns(engine, seat), engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        source_id = seat.event_id or ""
        if await sources.sources_of(tx, [source_id]):
            return
        head, settings = table.head, table.settings
        await require_play(tx, settings, head)
        if settings.style == "adventure":
            options = typed_options(options, actions_alone=False)
        carried = await carried_at(tx, head)
        reply = Reply(
            parts=(Part(settings.narrator or NARRATOR_NAME, None, text),),
            options=options,
            origin="narration",
            prefix=await turns.last_prefix(tx, head),
        )
        if company := await company_before(engine, tx, table.chat, head):
            reply = replace(reply, audience=company.audience)
            carried |= company.knowledge_after(head, carried)
        turn = await turns.add_turn(tx, head, (), reply, revisions={}, carried=carried)
        if not source_id.startswith(sources.PHRASE):
            source_id = f"command {turn.id}"
        await sources.add_narration(tx, turn.id, source_id, seat.player_id)
        await branches.move_head(tx, table.branch, turn.id)
    if table.branch.wait_due_at is not None:
        engine.replies.wake(table.branch.id)
    await moved(engine, table.branch)


def reworded(typed: str) -> str:
    """The text of a narration whose message now has these words. Its options stand."""
    return split_options(typed[:MAX_NARRATION_LENGTH])[0].strip() or NOTHING_LEFT


async def reword(engine: Engine, node_id: NodeId, text: str, *, by: PlayerId) -> None:
    """On every branch, and wherever it is posted."""
    async with engine.db.write() as tx:
        node = await tree.get_node(tx, node_id)
        await chats.change_chat(tx, node.chat_id, edition=tables.chats.c.edition + 1)
        before = await before_changing(tx, [node_id])
        part = tables.reply_parts.c.node_id == node_id
        known = await known_once_reworded(tx, node.chat_id, node_id, text)
        await tx.run(tables.reply_parts.update().where(part).values(text=text, known=known))
        told_at = await tx.value(sa.select(tables.nodes.c.created_at).filter_by(id=node_id))
        await forget_since(tx, node.chat_id, told_at)
        bill = partial(engine.budgets.tabs.open_or_wait, player_id=by)
        placed = await withdraw_turns(tx, node.chat_id, [node], before, bill)
        everywhere = await branches.branches_of(tx, node.chat_id)
        await forget_prompts(tx, [one.id for one in everywhere])
        # Only live posts are drawn again. They settle once they have been.
        own = tables.posts.c
        shown = (own.node_id == node_id, own.kind == "reply", own.status == "settled")
        await posts.set_status(tx, "live", *shown)
        for branch_id in placed:
            await branches.touch(tx, branch_id)
    for branch_id in placed:
        engine.replies.wake(branch_id)
        engine.chores.wake(branch_id)
        await engine.coauthor.show(branch_id)
