"""When a turn's text changes, all that was derived from it is hidden until it is made again."""

from collections.abc import Awaitable, Callable, Iterable, Sequence

import sqlalchemy as sa

from engine.adventure.chapter_settling import withdraw_chapters
from engine.adventure.drafts import withdraw_drafts
from engine.adventure.withdrawing import withdraw_offers, withdraw_report_quotes
from engine.canon.recall.gaps import withdraw_gaps
from engine.days.redoing import withdraw_days
from engine.memory.across.handbook import withdraw_recaps
from engine.memory.copies import erase_copies
from engine.memory.forgetting import strike_again
from engine.memory.indexing import withdraw_passages
from engine.memory.lookups import withdraw_lookups
from engine.memory.summaries import withdraw_summaries
from engine.play.inspection import forget_prompts
from engine.store.database import Tx
from engine.story import branches
from engine.story.ids import BranchId, ChatId, InputId
from engine.story.tables import nodes, turn_inputs
from engine.story.tree import Node
from engine.writing.author.played import Before
from engine.writing.author.withdrawing import withdraw_authoring
from engine.writing.lore.grounds import withdraw_lore, withdraw_lore_of_turns

Bill = Callable[[Tx, ChatId], Awaitable[None]]
"""Called for a chat in which a model will have to write something again."""


async def withdraw_quotes(
    tx: Tx, input_ids: Iterable[InputId], before: Before, bill: Bill | None = None
) -> list[BranchId]:
    """For these inputs, and the turns that answer them. Returns the branches to wake."""
    input_ids = list(input_ids)
    await strike_again(tx, input_ids)
    answered = sa.select(turn_inputs.c.node_id).where(turn_inputs.c.input_id.in_(input_ids))
    by_chat: dict[ChatId, list[Node]] = {}
    # In the order in which everyone locks chats.
    query = nodes.select().where(nodes.c.id.in_(answered)).order_by(nodes.c.chat_id, nodes.c.id)
    for turn in await tx.all(Node, query):
        by_chat.setdefault(turn.chat_id, []).append(turn)
    woken = await withdraw_lore(tx, input_ids)
    for chat_id, turns in by_chat.items():
        woken += await withdraw_turns(tx, chat_id, turns, before, bill)
    return list(dict.fromkeys(woken))


async def withdraw_turns(
    tx: Tx, chat_id: ChatId, turns: Sequence[Node], before: Before, bill: Bill | None = None
) -> list[BranchId]:
    """On every line of the chat. Returns the branches to wake."""
    lost = await withdraw_days(tx, chat_id, turns)
    lost |= await withdraw_chapters(tx, chat_id, turns)
    await withdraw_report_quotes(tx, chat_id, turns)
    await withdraw_offers(tx, chat_id, turns)
    lost |= await withdraw_summaries(tx, chat_id, turns)
    await withdraw_drafts(tx, chat_id, turns)
    await withdraw_gaps(tx, turns)
    await withdraw_lore_of_turns(tx, turns)
    await erase_copies(tx, chat_id, turns)
    await withdraw_passages(tx, chat_id, turns)
    if told_of_it := await withdraw_recaps(tx, chat_id, turns):
        await forget_prompts(tx, told_of_it)
    await withdraw_lookups(tx, chat_id)
    await withdraw_authoring(tx, chat_id, turns, before)
    if bill and (lost or told_of_it):
        await bill(tx, chat_id)
    return [branch.id for branch in await branches.branches_of(tx, chat_id) if branch.place_id]
