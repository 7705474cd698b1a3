"""Keeps, in the background, the summary of a chapter that is too long to be sent whole."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from engine.adventure import drafts
from engine.adventure.draft_tables import draft_summaries
from engine.adventure.drafts import ENDING_LENGTH, SUMMARY_LENGTH, WHOLE_LENGTH, DraftSummary
from engine.adventure.style import opening_of
from engine.cards.library import CardCache
from engine.days import evidence
from engine.days.briefing import Briefing, briefing_for, closing_rules
from engine.files import one_line
from engine.locales import tr
from engine.models.call_texts import forget_texts
from engine.models.request import ModelError, OverBudget
from engine.models.shapes import Most
from engine.prompt.budget import tail
from engine.prompt.templates import render
from engine.prompt.transcript import spoken_lines, spoken_reply
from engine.prompt.windows import tokens_of
from engine.settlement.answers import Answer
from engine.settlement.asking import Side
from engine.store.database import Database, Tx
from engine.story import outbox
from engine.story.branches import Branch, get_branch
from engine.story.chats import held_edition
from engine.story.ids import BranchId
from engine.story.tree import Node
from engine.story.turns import Turn, read_turns
from engine.story.witness import Viewpoint

# A longer answer is cut at a sentence's end, where the schema would cut it in the middle of a word.
_ANSWER_LENGTH = SUMMARY_LENGTH * 3 // 2


class SoFar(Answer):
    so_far: Annotated[str, Most(_ANSWER_LENGTH)]


class DraftWriter:
    def __init__(self, db: Database, side: Side, cards: CardCache) -> None:
        self._db, self._side, self._cards = db, side, cards
        # Those whose last reply asked for a summary, so that other chats cost no query.
        self._asking: set[BranchId] = set()

    async def summary_for(
        self, tx: Tx, branch: Branch, head: Node, viewpoint: Viewpoint
    ) -> DraftSummary | None:
        """What a reply may be sent in place of most of the chapter, if anything."""
        if not (chapter := await drafts.summarised_chapter(tx, head)):
            return None
        self._asking.add(branch.id)
        return await drafts.summary_for(tx, chapter, head, viewpoint)

    async def catch_up(self, branch: Branch, head: Node) -> None:
        if branch.id not in self._asking:
            return
        async with self._db.read() as tx:
            if not (chapter := await drafts.summarised_chapter(tx, head)):
                self._asking.discard(branch.id)
                return
            briefing = await briefing_for(tx, self._cards, head.chat_id)
            last = await drafts.last_summary(tx, chapter, head)
            since = last.through if last else chapter.opened
            untold = await read_turns(tx, head, from_depth=since.depth + 1)
        if drafts.length_of(untold) <= (ENDING_LENGTH if last else WHOLE_LENGTH):
            return
        staying = drafts.ending_of(untold, ENDING_LENGTH)
        try:
            await self._fold(briefing, last, [turn for turn in untold if turn not in staying])
        except OverBudget:
            return  # It is woken when the budget allows.
        except ModelError as error:
            await self._warn(branch, error)

    async def _fold(
        self, briefing: Briefing, last: DraftSummary | None, leaving: Sequence[Turn]
    ) -> None:
        chat, text = briefing.chat, last.text if last else ""
        for batch in _batches(leaving, self._side.room() // 2):
            text, end = await self._summary(briefing, text, batch), batch[-1].node
            async with self._db.write() as tx:
                if await held_edition(tx, chat.id) != chat.edition:
                    # The text changed while it was read, which wakes the work again.
                    await forget_texts(tx, chat.id, purposes=[drafts.PURPOSE])
                    return
                await tx.insert_new(
                    draft_summaries, node_id=end.id, chat_id=chat.id, depth=end.depth, text=text
                )

    async def _summary(self, briefing: Briefing, before: str, told: Sequence[Turn]) -> str:
        """Where the model's answer is of no use, what was there stays, or a quotation stands in."""
        task = render(__package__, "prompts/draft_rules", limit=SUMMARY_LENGTH)
        rules = f"{task}\n{closing_rules(briefing.settings.language)}"
        texts = (
            text for turn in told for text in (spoken_lines(turn.inputs), spoken_reply(turn.reply))
        )
        room = self._side.room(rules, render(__package__, "prompts/draft", before=before, story=""))
        story = tail("\n\n".join(filter(None, texts)), budget_tokens=room - 2)
        question = render(__package__, "prompts/draft", before=before, story=story)
        quotes = [said.id for turn in told for said in turn.inputs]
        occasion = briefing.occasion(drafts.PURPOSE, None, quotes)
        try:
            text = (await self._side.ask(SoFar, occasion, rules, question, temperature=0.2)).so_far
        except ModelError as error:
            if not error.incurable:
                raise
            text = ""
        borne_out = evidence.support(evidence.terms(text), evidence.terms(f"{before}\n{story}"))
        if borne_out < evidence.ENOUGH:
            text = before or told[0].reply.text
        return opening_of(one_line(text), SUMMARY_LENGTH)

    async def _warn(self, branch: Branch, error: ModelError) -> None:
        text = tr(
            "For the host: this chapter could not be summarised. {problem} Its text is sent whole"
            " meanwhile, and it is tried again after each turn.",
            problem=error.problem,
        )
        async with self._db.write() as tx:
            if await get_branch(tx, branch.id):
                await outbox.warn_once(tx, branch.id, drafts.PURPOSE, text)


def _batches(told: Sequence[Turn], most_tokens: int) -> Iterator[list[Turn]]:
    batch: list[Turn] = []
    tokens = 0
    for turn in told:
        if batch and tokens + tokens_of(turn) > most_tokens:
            yield batch
            batch, tokens = [], 0
        batch.append(turn)
        tokens += tokens_of(turn)
    yield batch
