"""What an adventure drew from turns whose text has changed: plans, quotes and directions."""

from collections.abc import Sequence

import sqlalchemy as sa

from engine.adventure import chapter_cards
from engine.adventure.chapter_check import still_quoted
from engine.adventure.chapter_proposals import Proposal
from engine.adventure.chapter_tables import chapter_marks as marks
from engine.adventure.chapter_tables import chapter_proposals as proposals
from engine.adventure.chapters import chapter_marked, turns_of
from engine.adventure.steering_tables import assist_offers
from engine.settlement import owed
from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.story.tables import branches
from engine.story.tree import Node


async def withdraw_offers(tx: Tx, chat_id: ChatId, changed: Sequence[Node]) -> None:
    """Those made since, on every line. A plan is drawn up again, unless a player has edited it."""
    first_id = min(turn.id for turn in changed)
    own = sa.select(branches.c.id).where(branches.c.chat_id == chat_id)
    since = (assist_offers.c.branch_id.in_(own), assist_offers.c.node_id >= first_id)
    await tx.run(assist_offers.delete().where(*since))
    for row in await tx.rows(proposals.select().where(proposals.c.branch_id.in_(own))):
        old = Proposal.model_validate(row.proposal)
        if old.turn_id is None or old.turn_id < first_id:
            continue
        plan = old.plan if old.edited_by else None
        left = old.model_copy(update={"plan": plan, "departures": (), "passed_over": ()})
        key = {"branch_id": row.branch_id, "after_id": row.after_id}
        await tx.put(proposals, **key, proposal=left.model_dump(mode="json"))
        if plan is None:
            await chapter_cards.retract_plan(tx, row.branch_id, about=row.after_id)
            await owed.owe(tx, row.branch_id, kind="chapter")


async def withdraw_report_quotes(tx: Tx, chat_id: ChatId, changed: Sequence[Node]) -> None:
    """The faults stand, with those of their quotes that the chapter still has."""
    later = (marks.c.chat_id == chat_id, marks.c.node_id > min(turn.id for turn in changed))
    checked = sa.select(marks.c.node_id).where(*later, marks.c.report.is_not(None))
    for node_id in await tx.values(checked):
        chapter = await chapter_marked(tx, node_id)
        report, end = chapter.report, chapter.mark
        if not (report and any(fault.quotes for fault in report.faults)):
            continue
        if any(chapter.opened.depth < turn.depth < end.depth for turn in changed):
            left = still_quoted(report, await turns_of(tx, chapter, end)).model_dump(mode="json")
            await tx.run(marks.update().filter_by(node_id=node_id).values(report=left))
