"""Chapters with the co-author's edits over them."""

from collections.abc import Sequence
from dataclasses import replace

from engine.store.database import Tx
from engine.story.tree import Node
from engine.writing.author.checkpoints import Change, history_at, in_force
from engine.writing.author.contents import text_at
from engine.writing.author.rebasing import rebased
from engine.writing.book.manuscript import Chapter


def path_of(chapter: Chapter) -> str:
    return f"chapters/{chapter.key}"


async def with_edits(tx: Tx, head: Node, chapters: Sequence[Chapter]) -> list[Chapter]:
    """The played chapters of the head's line, each with the text that it has in author mode."""
    versions = in_force(await history_at(tx, head))
    return [
        replace(one, text=await edited_text(tx, one, versions.get(path_of(one))))
        for one in chapters
    ]


async def edited_text(tx: Tx, played: Chapter, version: Change | None) -> str:
    if version is None or version.source_digest is None:
        return played.text
    chat_id = played.last.chat_id
    was = await text_at(tx, chat_id, version.source_digest)
    return rebased(await text_at(tx, chat_id, version.new_digest), was=was, now=played.text)
