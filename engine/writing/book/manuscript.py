"""A line of the story, divided into chapters of Markdown.

A player's lines are a quote under their name in bold, a speaker in a cast is a paragraph in bold,
and a roll is a paragraph that begins with a die. Only what the whole table read is there.
"""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from engine.errors import PlayError
from engine.locales import tr
from engine.store.database import Tx
from engine.story import chats, tree, turns
from engine.story.tree import Node
from engine.story.turns import Turn
from engine.writing.book.language import Words, language_of, words_in
from engine.writing.book.passages import Passage, joined, passages_of

Division = Literal["chapter", "day"]
Reading = Callable[[], AbstractAsyncContextManager[Tx]]

_PAGE_NODES = 200
_SAMPLE_NODES = 40
_SAMPLE_CHARACTERS = 10_000

_Told = tuple[Node, list[Passage]]


@dataclass(frozen=True, slots=True)
class Chapter:
    key: str
    """`day-3`, `chapter-2` or `prologue`. It stays the same as the line grows."""
    title: str
    """Plain text."""
    text: str
    """Markdown, without the title."""
    first: Node
    last: Node
    """Its span is the nodes of the line from `first` to `last`, turns or not."""
    characters: tuple[str, ...] = ()
    players: tuple[str, ...] = ()
    turns: tuple[tuple[Node, str], ...] = ()
    """Each of its turns, with its share of the played text."""


async def read_chapters(
    reading: Reading, head: Node, *, by: Division | None = None, whole: bool = False
) -> list[Chapter]:
    """Oldest first, by adventure chapter if the line has any and else by day, unless `by` is "day".

    The text is as models may know it, or with `whole` as players read it, forgotten sentences
    and all. A day or a chapter in which nothing was told is left out. Others can use the database
    between pages.
    """
    async with reading() as tx:
        words = words_in(await language_at(tx, head))
    pages, last = [], head
    while last.depth > 0:
        before = max(last.depth - _PAGE_NODES, 0)
        async with reading() as tx:
            line = await tree.line(tx, last, from_depth=before)
            told = await turns.read_turns(tx, last, from_depth=before + 1, whole=whole)
        if len(line) <= 1:
            raise PlayError(tr("That chat was deleted while it was being read."))
        pages.append(await asyncio.to_thread(_page, line[1:], told, words))
        last = line[0]
    return await asyncio.to_thread(_divided, pages[::-1], by, words)


async def language_at(tx: Tx, head: Node) -> str:
    """By the latest replies, since a card's greeting is often in another language than its play."""
    chat = await chats.get_chat(tx, head.chat_id)
    told = await turns.read_turns(tx, head, from_depth=max(head.depth - _SAMPLE_NODES, 0))
    sample = "\n".join(turn.reply.text for turn in told)[-_SAMPLE_CHARACTERS:]
    return language_of(sample or chat.name, chat.settings.get("language", ""))


def _page(line: Sequence[Node], told: Sequence[Turn], words: Words) -> list[_Told]:
    passages = {turn.node.id: list(passages_of(turn, words)) for turn in told}
    return [(node, passages.get(node.id, [])) for node in line]


def _divided(pages: Sequence[list[_Told]], by: Division | None, words: Words) -> list[Chapter]:
    line = [told for page in pages for told in page]
    by_day = by == "day" or all(node.kind != "chapter_open" for node, _ in line)
    numbers = (node.day for node, _ in line) if by_day else _chapter_numbers(line)
    chapters = []
    for number, run in groupby(zip(numbers, line, strict=True), lambda pair: pair[0]):
        span = [told for _, told in run]
        if passages := [passage for _, own in span for passage in own]:
            chapters.append(
                Chapter(
                    *_heading(number, words, by_day=by_day),
                    text=joined(passages),
                    first=span[0][0],
                    last=span[-1][0],
                    characters=_names(passages, "named", "alone"),
                    players=_names(passages, "player"),
                    turns=tuple(_shares(span)),
                )
            )
    return chapters


def _shares(span: Sequence[_Told]) -> Iterator[tuple[Node, str]]:
    last: list[Passage] = []
    for node, own in span:
        if node.kind == "turn":
            yield node, joined([*last, *own])[len(joined(last)) :].removeprefix("\n\n")
        last = own[-1:] or last


def _names(passages: Sequence[Passage], *voices: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(one.name for one in passages if one.voice in voices))


def _chapter_numbers(line: Sequence[_Told]) -> Iterator[int]:
    number = 0
    for node, _ in line:
        number += node.kind == "chapter_open"
        yield number


def _heading(number: int, words: Words, *, by_day: bool) -> tuple[str, str]:
    if by_day:
        return f"day-{number}", words.numbered(words.day, number)
    if number == 0:
        return "prologue", words.prologue
    return f"chapter-{number}", words.numbered(words.chapter, number)
