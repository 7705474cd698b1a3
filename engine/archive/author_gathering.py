"""Reads a line's checkpoints and their texts out of the database."""

from bisect import bisect_left
from collections.abc import Sequence

import sqlalchemy as sa

from engine.archive import layout, prose
from engine.archive.author import Authored, Checkpoint, Played, Revision
from engine.archive.world import Step
from engine.names import shorten
from engine.store.database import Tx
from engine.story.tables import nodes
from engine.story.tree import Node
from engine.writing.author.checkpoints import MAX_MESSAGE_LENGTH, Change, history_at, in_force
from engine.writing.author.contents import digest_of, text_at
from engine.writing.author.tables import author_sources as sources


async def authored_at(tx: Tx, head: Node, steps: Sequence[Step]) -> Authored | None:
    """Without the checkpoints of the server's card and lore, which are no part of a chat."""
    if not (history := [one for one in await history_at(tx, head) if not one.of_library]):
        return None
    depths = [depth for depth, step in enumerate(steps) if step.turn is not None]
    spans = sa.select(*sources.c["id", "first_depth"], nodes.c.turn_number)
    spans = spans.join_from(sources, nodes).where(sources.c.chat_id == head.chat_id)
    span_of = {row.id: row for row in await tx.rows(spans)}
    pages = _Pages(tx, head, sorted(in_force(history).values(), key=lambda one: one.id))

    async def revision(change: Change, turn: int) -> Revision:
        played = None
        if span := span_of.get(change.source_id):
            last = min(span.turn_number, turn)
            played = Played(
                text=await pages.version(change.source_digest or ""),
                first_turn=min(bisect_left(depths, span.first_depth), last),
                last_turn=last,
            )
        text, before = await pages.outcome(change), await pages.version(change.old_digest)
        return Revision(document=change.path, text=text, before=before, played=played)

    checkpoints = [
        Checkpoint(
            number=one.number,
            turn=one.turn_number,
            other_take=not one.on_this_take,
            author=shorten(one.author, MAX_MESSAGE_LENGTH),
            message=one.message,
            at=one.created_at,
            changes=[await revision(change, one.turn_number) for change in one.changes],
        )
        for one in history
    ]
    return Authored(checkpoints, pages.texts)


class _Pages:
    """Names each text: after its document if it is the one that holds, and else by its hash."""

    def __init__(self, tx: Tx, head: Node, holding: Sequence[Change]) -> None:
        self.texts: dict[str, str] = {}
        self._tx, self._chat_id = tx, head.chat_id
        self._by_digest: dict[str, str | None] = {}
        self._holding: dict[int, str] = {}
        for folder, kind in (("chapters", "chapter"), ("notes", "note")):
            own = [one for one in holding if one.path.startswith(f"{folder}/")]
            names = {one.id: one.path.partition("/")[2] for one in own}
            ids = layout.ids_for(names.values(), kind)
            self._holding |= {at: f"{folder}/{ids[name]}.md" for at, name in names.items()}

    async def outcome(self, change: Change) -> str | None:
        if name := self._holding.get(change.id):
            return self._kept(name, await self._text(change.new_digest))
        return await self.version(change.new_digest)

    async def version(self, digest: str) -> str | None:
        if digest not in self._by_digest:
            text = await self._text(digest)
            name = f"{layout.VERSIONS}/text_{digest_of(text)[:16]}.md"
            self._by_digest[digest] = self._kept(name, text)
        return self._by_digest[digest]

    async def _text(self, digest: str) -> str:
        return prose.tidy(await text_at(self._tx, self._chat_id, digest))

    def _kept(self, name: str, text: str) -> str | None:
        if not text:
            return None
        self.texts[name] = text
        return name
