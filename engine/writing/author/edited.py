"""Chapters with the co-author's edits over them, turn by turn."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from engine.store.database import Tx
from engine.story.tree import Node
from engine.writing.author.aligning import aligned
from engine.writing.author.checkpoints import Change, Checkpoint, Edit, Span, history_at
from engine.writing.author.contents import texts_at
from engine.writing.author.rebasing import (
    BREAK,
    is_correction,
    paragraphs_of,
    rebased,
)
from engine.writing.book.manuscript import Chapter


@dataclass(frozen=True, slots=True)
class Stretch:
    """A turn as it reads in the book, or several that a rewrite has run together."""

    span: Span
    text: str


def path_of(chapter: Chapter) -> str:
    return f"chapters/{chapter.key}"


def joined(texts: Iterable[str]) -> str:
    return BREAK.join(filter(None, texts))


def text_of(stretches: Iterable[Stretch]) -> str:
    return joined(one.text for one in stretches)


def changes_in(history: Iterable[Checkpoint], path: str) -> list[Change]:
    return [change for one in history for change in one.changes if change.path == path]


def in_force(changes: Iterable[Change]) -> list[Change]:
    """Of one chapter's changes, given oldest first, those that hold. No two share a turn."""
    held: dict[int, Change] = {}
    for one in changes:
        turns = range(one.first_turn, one.last_turn + 1)
        met = [held[turn] for turn in turns if turn in held]
        # A change that cuts into an earlier one was made on a line that did not have that.
        within = all(i.first_turn in turns and i.last_turn in turns for i in met)
        if not one.on_this_take and (len(turns) > 1 or any(i.on_this_take for i in met)):
            continue
        if within and one.new_digest != one.played_digest:
            held |= dict.fromkeys(turns, one)
        elif within:
            for turn in turns:
                held.pop(turn, None)
    return list({one.id: one for _, one in sorted(held.items())}.values())


async def stretches_of(tx: Tx, chapter: Chapter, changes: Sequence[Change]) -> list[Stretch]:
    holding = in_force(await through_corrections(tx, chapter, changes))
    texts = await texts_at(tx, chapter.last.chat_id, (d for one in holding for d in one.digests))
    if not holding:
        return _overlaid(chapter, holding, texts)
    return await asyncio.to_thread(_overlaid, chapter, holding, texts)


async def with_edits(tx: Tx, head: Node, chapters: Sequence[Chapter]) -> list[Chapter]:
    """The played chapters of the head's line, as the book has them."""
    history, found = await history_at(tx, head), []
    for one in chapters:
        stretches = await stretches_of(tx, one, changes_in(history, path_of(one)))
        found.append(replace(one, text=text_of(stretches)))
    return found


def edits_for(path: str, stretches: Sequence[Stretch], text: str) -> list[Edit]:
    """What gives the chapter this text, each of as few turns as can be."""
    owners = [at for at, one in enumerate(stretches) for _ in paragraphs_of(one.text)]
    old = [paragraph for one in stretches for paragraph in paragraphs_of(one.text)]
    new, tied = [[one] for one in old] or [[]], set[int]()
    opening: Sequence[str] = ()
    for hunk in aligned(old, paragraphs_of(text)):
        if hunk.start < hunk.end:
            emptied: list[list[str]] = [[] for _ in range(hunk.start + 1, hunk.end)]
            new[hunk.start : hunk.end] = [list(hunk.new), *emptied]
            tied.update(range(owners[hunk.start] + 1, owners[hunk.end - 1] + 1))
        elif hunk.start:
            new[hunk.start - 1] += hunk.new
        else:
            opening = hunk.new
    new[0][:0] = opening
    written: list[list[str]] = [[] for _ in stretches]
    for at, paragraphs in zip(owners or [0], new, strict=True):
        written[at] += paragraphs
    edits = []
    for run in _runs(len(stretches), tied):
        own = stretches[run]
        now = BREAK.join(paragraph for one in written[run] for paragraph in one).strip()
        if now != (before := text_of(own)).strip():
            span = Span(own[0].span.first, own[-1].span.last, joined(i.span.played for i in own))
            edits.append(Edit(path, before, now, span))
    return edits


async def through_corrections(tx: Tx, chapter: Chapter, changes: Sequence[Change]) -> list[Change]:
    """A reply that is continued or revised a little is another take, but keeps its edits."""
    others = [one for one in changes if not one.on_this_take]
    texts = await texts_at(tx, chapter.last.chat_id, (one.played_digest or "" for one in others))
    told = {node.turn_number: text for node, text in chapter.turns} if others else {}

    def holds(one: Change) -> bool:
        now = joined(told.get(turn, "") for turn in range(one.first_turn, one.last_turn + 1))
        return is_correction(texts[one.played_digest or ""], now)

    return [one if one.on_this_take else replace(one, on_this_take=holds(one)) for one in changes]


def _runs(count: int, tied: set[int]) -> Iterator[slice]:
    """Each that is `tied` goes with the one before it."""
    starts = [at for at in range(count) if at not in tied]
    return map(slice, starts, [*starts[1:], count])


def _overlaid(
    chapter: Chapter, holding: Sequence[Change], texts: Mapping[str, str]
) -> list[Stretch]:
    over = {turn: one for one in holding for turn in range(one.first_turn, one.last_turn + 1)}
    changes = [over.get(node.turn_number) for node, _ in chapter.turns]
    tied = {at for at, one in enumerate(changes) if at and one and one is changes[at - 1]}
    found = []
    for run in _runs(len(changes), tied):
        turns, change = chapter.turns[run], changes[run.start]
        text = played = joined(told for _, told in turns)
        if change:
            edited, was = texts[change.new_digest], texts[change.played_digest or ""]
            text = rebased(edited, was=was, now=played, retold=not change.on_this_take)
        found.append(Stretch(Span(turns[0][0], turns[-1][0], played), text))
    return found
