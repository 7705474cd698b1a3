"""Writes, in the background, the summaries that the next compaction will want.

Each covers turns that had one audience, so it is written once however many are in the cast.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import sqlalchemy as sa

from engine.cards import library
from engine.cards.library import CardCache
from engine.days.briefing import Briefing, briefing_for
from engine.locales import tr
from engine.memory import summaries
from engine.memory.summaries import MOST_PIECES, PURPOSE, Piece, Stored, gaps
from engine.memory.summary_tables import summaries as rows
from engine.memory.summary_writing import write_story, write_summary
from engine.models.call_texts import forget_texts
from engine.models.request import ModelError, OverBudget
from engine.models.tokens import estimate_tokens
from engine.prompt.windows import tokens_of
from engine.settlement.asking import Side
from engine.store.database import Database, Tx
from engine.story import branches, outbox, tree
from engine.story.branches import Branch
from engine.story.carried import carried_at
from engine.story.chats import Chat, held_edition
from engine.story.knowing import by_audience
from engine.story.tree import Node
from engine.story.turns import Turn, read_turn, read_turns
from engine.story.witness import NARRATOR, Viewpoint, gaps_in
from engine.world.snapshots import state_at

# One summary stands for at most this much, or in a large context for an eighth of it.
_STRETCH_TOKENS = 6_000
# Of a long past that has no summary, such as one played before there were any, the end is read.
_MOST_STRETCHES = 12
_TURNS_A_READ = 40
_ALL = 2**31 - 1


class _Overtaken(Exception):
    """The chat is gone, or its text changed while it was read, which wakes the work again."""


class Summariser:
    def __init__(self, db: Database, side: Side, cards: CardCache) -> None:
        self._db, self._side, self._cards = db, side, cards
        self._budget_tokens = summaries.budget_for(side.config.context_tokens)

    async def catch_up(self, branch: Branch, head: Node) -> None:
        async with self._db.read() as tx:
            carried = await carried_at(tx, head)
            if not (wanted := carried.get(summaries.WANTED)):
                return
            first_turn = await summaries.first_turn_today(tx, head)
            cast, speakers = await _viewpoints(tx, head, carried)
            latest = await summaries.enough_for(tx, head, speakers, first_turn)
            pieces = summaries.chain(latest, first_turn)
            through = max([wanted, *(piece.last_turn for piece in pieces)])
            chains = (_chain(latest, one, first_turn) for one in speakers)
            if not (gaps(pieces, first_turn, through) or any(map(self._too_long, chains))):
                return
            briefing = await briefing_for(tx, self._cards, head.chat_id)
        try:
            pieces = summaries.chain(await self._rows(head), first_turn)
            for gap in gaps(pieces, first_turn, through):
                await self._fill(briefing, head, gap)
            for viewpoint in speakers:
                await self._merge(briefing, await self._rows(head), first_turn, viewpoint, cast)
        except _Overtaken:
            async with self._db.write() as tx:
                await forget_texts(tx, head.chat_id, purposes=[PURPOSE])
        except OverBudget:
            return  # It is woken when the budget allows.
        except ModelError as error:
            await self._warn(branch, error)

    async def _rows(self, head: Node) -> list[Stored]:
        async with self._db.read() as tx:
            return await summaries.on_line(tx, head, most=_ALL)

    def _too_long(self, pieces: Sequence[Piece], share: float = 1) -> bool:
        tokens = sum(estimate_tokens(piece.text) for piece in pieces)
        return len(pieces) > MOST_PIECES * share or tokens > self._budget_tokens * share

    async def _fill(self, briefing: Briefing, head: Node, gap: range) -> None:
        most_tokens = max(_STRETCH_TOKENS, self._side.config.context_tokens // 8)
        turns = await self._ending(head, gap, _MOST_STRETCHES * most_tokens)
        first_turn = gap[0]
        for stretch in (one for run in by_audience(turns) for one in _stretches(run, most_tokens)):
            end = stretch[-1].node
            async with self._db.read() as tx:
                state = (await state_at(tx, end)).state
            budget_tokens = self._budget_tokens // 2
            text = await write_summary(self._side, briefing, stretch, state, budget_tokens)
            if (read_from := stretch[0].node.turn_number) > first_turn:
                text = f"(Nothing before turn {read_from} is told here.) {text}"
            async with self._db.write() as tx:
                await _check_unchanged(tx, briefing.chat)
                await tx.insert_new(
                    rows,
                    chat_id=end.chat_id,
                    node_id=end.id,
                    first_depth=stretch[0].node.depth,
                    last_depth=end.depth,
                    first_turn=first_turn,
                    last_turn=end.turn_number,
                    text=text,
                    audience=stretch[-1].reply.audience,
                    created_at=tx.now,
                )
            first_turn = end.turn_number + 1

    async def _ending(self, head: Node, gap: range, tokens: int) -> list[Turn]:
        """The gap's last turns, as many as take about so many tokens."""
        turns: list[Turn] = []
        while gap and tokens > 0:
            gap, page = gap[:-_TURNS_A_READ], gap[-_TURNS_A_READ:]
            async with self._db.read() as tx:
                first, last = [await tree.turn_numbered(tx, head, page[at]) for at in (0, -1)]
                if not (first and last):
                    raise _Overtaken
                read = await read_turns(tx, last, from_depth=first.depth)
            turns[:0] = read
            tokens -= sum(map(tokens_of, read))
        return turns

    async def _merge(
        self,
        briefing: Briefing,
        stored: Sequence[Stored],
        first_turn: int,
        viewpoint: Viewpoint,
        cast: Sequence[Viewpoint],
    ) -> None:
        """The oldest become one story in half the budget, and the latest keep the other half."""
        if not self._too_long(pieces := _chain(stored, viewpoint, first_turn)):
            return
        while len(pieces) > 1 and self._too_long(pieces[1:], 0.5):
            count = next(n for n in range(2, len(pieces) + 1) if self._ends_batch(pieces, n))
            story = await write_story(
                self._side, briefing, pieces[:count], self._budget_tokens // 2
            )
            last = pieces[count - 1]
            told = [row for row in stored if first_turn <= row.last_turn <= last.last_turn]
            async with self._db.write() as tx:
                await _check_unchanged(tx, briefing.chat)
                await _keep_story(tx, last.row_id, story, _knowing_as(viewpoint, cast, told))
            pieces[:count] = [Piece(last.row_id, first_turn, last.last_turn, 0, story)]

    def _ends_batch(self, pieces: Sequence[Piece], count: int) -> bool:
        """Whether the rest can stay as they are, or one more would be too much to read."""
        if not self._too_long(pieces[count:][: MOST_PIECES + 1], 0.5):
            return True
        return self._side.room(*(piece.text for piece in pieces[: count + 1])) < self._budget_tokens

    async def _warn(self, branch: Branch, error: ModelError) -> None:
        text = tr(
            "For the host: older turns could not be summarised. {problem} Play goes on, and it is"
            " tried again after each turn.",
            problem=error.problem,
        )
        async with self._db.write() as tx:
            if await branches.get_branch(tx, branch.id):
                await outbox.warn_once(tx, branch.id, PURPOSE, text)


async def _viewpoints(
    tx: Tx, head: Node, carried: Mapping[str, Any]
) -> tuple[list[Viewpoint], list[Viewpoint]]:
    """Everyone's, and those to merge for: the whole story's, and the last turn's speakers'."""
    if not (missed := gaps_in(carried)):
        return [Viewpoint()], [Viewpoint()]
    cast = [
        Viewpoint(one.stored.id, one.known_to, missed[one.stored.id])
        for one in await library.castings(tx, head.chat_id)
        if one.stored.id in missed
    ]
    last = await read_turn(tx, await tree.last_turn(tx, head))
    spoke = {part.card_id for part in last.reply.parts}
    speakers = {one.gaps: one for one in cast if one.gaps and one.card_id in spoke}
    return [Viewpoint(), *cast], [Viewpoint(), *speakers.values()]


def _chain(stored: Sequence[Stored], viewpoint: Viewpoint, first_turn: int) -> list[Piece]:
    return summaries.chain(summaries.known_to(stored, viewpoint), first_turn)


def _knowing_as(
    viewpoint: Viewpoint, cast: Sequence[Viewpoint], told: Sequence[Stored]
) -> list[int]:
    """Those who witnessed just the same of these."""

    def known(one: Viewpoint) -> list[int]:
        return [row.id for row in summaries.known_to(told, one)]

    return [one.card_id for one in cast if known(one) == known(viewpoint)]


async def _keep_story(tx: Tx, row_id: int, story: str, card_ids: Sequence[int]) -> None:
    values: dict[str, object] = {"story": story} if NARRATOR in card_ids else {}
    if own := {str(card_id): story for card_id in card_ids if card_id != NARRATOR}:
        others = await tx.value(sa.select(rows.c.own_stories).filter_by(id=row_id))
        values["own_stories"] = (others or {}) | own
    await tx.update(rows, row_id, **values)


def _stretches(turns: Sequence[Turn], most_tokens: int) -> list[list[Turn]]:
    """As few as will do, and of about one size."""
    sizes = list(map(tokens_of, turns))
    total = sum(sizes)
    count = -(-total // most_tokens)
    found: dict[int, list[Turn]] = {}
    for turn, so_far in zip(turns, accumulate(sizes), strict=True):
        found.setdefault((so_far - 1) * count // total, []).append(turn)
    return list(found.values())


async def _check_unchanged(tx: Tx, chat: Chat) -> None:
    if await held_edition(tx, chat.id) != chat.edition:
        raise _Overtaken
