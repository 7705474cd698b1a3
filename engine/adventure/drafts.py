"""A chapter's text so far, as a small context is sent it: a short summary, and its end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from engine.adventure.chapters import Chapter, chapter_at
from engine.adventure.draft_tables import draft_summaries as rows
from engine.models.call_texts import forget_texts
from engine.prompt.offers import Moment, Offer
from engine.prompt.panels import without_panels
from engine.prompt.templates import render
from engine.prompt.transcript import SUMMARY, as_text
from engine.store.database import Tx, record
from engine.story import tree
from engine.story.ids import ChatId
from engine.story.knowing import witnessed_all
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.story.turns import Section, Turn
from engine.story.witness import Viewpoint

PURPOSE = "draft"
WHOLE_LENGTH, SUMMARY_LENGTH, ENDING_LENGTH = 1000, 200, 800

_BROKEN_WORD = re.compile(r"\A[^\s\u2e80-\uffef]*\s*")
_LAST = (
    sa.select(nodes, rows.c.text)
    .join_from(rows, nodes)
    .where(
        rows.c.chat_id == sa.bindparam("chat_id"),
        rows.c.depth.between(sa.bindparam("from_depth"), sa.bindparam("head_depth")),
        tree.IS_ON_LINE,
    )
    .order_by(rows.c.depth.desc())
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class DraftSummary:
    through: Node
    text: str

    def ending(self, history: Sequence[Turn]) -> list[Turn]:
        """The last 800 characters of the replies, and more if this does not yet tell the rest."""
        untold = length_of([turn for turn in history if turn.node.depth > self.through.depth])
        return ending_of(history, max(untold, ENDING_LENGTH))

    async def offer(self, moment: Moment) -> Offer:
        text = render(__package__, "prompts/craft", kind="draft", summary=as_text(self.text))
        section = Section(SUMMARY, f"draft {self.through.id}", text)
        return Offer(
            current=[section],
            withdrawn=lambda told: told.kind == SUMMARY and told != section,
            reasons=[("This chapter", f"summarised through turn {self.through.turn_number}")],
            summarised=self.through.turn_number,
        )


def length_of(told: Sequence[Turn]) -> int:
    return sum(len(without_panels(part.text)) for turn in told for part in turn.reply.parts)


def ending_of(told: Sequence[Turn], length: int) -> list[Turn]:
    """The turns that hold so many of the replies' last characters. The first may begin midway."""
    kept: list[Turn] = []
    for turn in reversed(told):
        parts = []
        for part in reversed(turn.reply.parts):
            text = without_panels(part.text)
            if len(text) <= length:
                parts.append(part)
            elif length > 0 and (rest := _BROKEN_WORD.sub("", text[-length:])):
                parts.append(replace(part, text=f"…{rest}", stored=None))
            length -= len(text)
        if parts:
            kept.append(replace(turn, reply=replace(turn.reply, parts=tuple(parts[::-1]))))
        if length <= 0:
            break
    return kept[::-1]


async def summarised_chapter(tx: Tx, head: Node) -> Chapter | None:
    """The chapter in play, if it opened with long drafts summarised."""
    chapter = await chapter_at(tx, head)
    wanted = chapter and not chapter.is_over and chapter.settings.long_drafts == "summarised"
    return chapter if wanted else None


async def last_summary(tx: Tx, chapter: Chapter, head: Node) -> DraftSummary | None:
    line = tree.line_params(head, from_depth=chapter.opened.depth)
    row = await tx.row(_LAST, chat_id=head.chat_id, **line)
    return DraftSummary(record(Node, row), row.text) if row else None


async def summary_for(
    tx: Tx, chapter: Chapter, head: Node, viewpoint: Viewpoint
) -> DraftSummary | None:
    """None for one who missed any of the turns that it tells."""
    if not (summary := await last_summary(tx, chapter, head)):
        return None
    seen = await witnessed_all(tx, viewpoint, summary.through, from_depth=chapter.opened.depth)
    return summary if seen else None


async def withdraw_drafts(tx: Tx, chat_id: ChatId, turns: Sequence[Node]) -> None:
    """Delete, on every line, those that may have been written from these turns."""
    later = (rows.c.chat_id == chat_id, rows.c.depth >= min(turn.depth for turn in turns))
    if await tx.run(rows.delete().where(*later)):
        await forget_texts(tx, chat_id, purposes=[PURPOSE])
