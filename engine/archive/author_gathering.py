"""Reads a line's checkpoints and their texts out of the database."""

from collections.abc import Mapping, Sequence

from engine.archive import layout, prose
from engine.archive.author import Authored, Checkpoint, Played, Revision
from engine.names import shorten
from engine.store.database import Tx
from engine.story.tree import Node
from engine.writing.author.checkpoints import (
    MAX_MESSAGE_LENGTH,
    Change,
    history_at,
    notes_in,
    whole_history,
)
from engine.writing.author.contents import digest_of, texts_at
from engine.writing.author.edited import changes_in, in_force

_IN_PART = "(Without its edits of turns that were not exported.) "


async def authored_at(tx: Tx, head: Node) -> Authored | None:
    """Without the checkpoints of the server's card and lore, which are no part of a chat."""
    if not (history := [one for one in await history_at(tx, head) if not one.of_library]):
        return None
    paths = {path for one in history for path in one.paths if path.startswith("chapters/")}
    holding = [change for path in paths for change in in_force(changes_in(history, path))]
    holding += [change for _, change in notes_in(history).values()]
    digests = (digest for one in history for change in one.changes for digest in change.digests)
    pages = _Pages(await texts_at(tx, head.chat_id, digests), sorted(holding, key=lambda i: i.id))

    sizes = {one.number: len(one.changes) for one in await whole_history(tx, head.chat_id)}

    def revision(change: Change) -> Revision:
        played = None
        if change.played_digest:
            played = Played(
                text=pages.version(change.played_digest),
                first_turn=change.first_turn,
                last_turn=change.last_turn,
                other_take=not change.on_this_take,
            )
        text, before = pages.outcome(change), pages.version(change.old_digest)
        return Revision(document=change.path, text=text, before=before, played=played)

    checkpoints = [
        Checkpoint(
            number=one.number,
            # It may have been made further on, along another line.
            turn=min(one.turn_number, head.turn_number),
            public=not one.private,
            author=shorten(one.author, MAX_MESSAGE_LENGTH),
            message=shorten(
                _IN_PART * (len(one.changes) < sizes[one.number]) + one.message, MAX_MESSAGE_LENGTH
            ),
            at=one.created_at,
            changes=list(map(revision, one.changes)),
        )
        for one in history
    ]
    return Authored(checkpoints, pages.texts)


class _Pages:
    """Names each text: after its document if it is one that holds, and else by its hash."""

    def __init__(self, stored: Mapping[str, str], holding: Sequence[Change]) -> None:
        self.texts: dict[str, str] = {}
        self._stored = {digest: prose.tidy(text) for digest, text in stored.items()}
        self._holding: dict[int, str] = {}
        for folder, kind in (("chapters", "chapter"), ("notes", "note")):
            names = {one.id: _name(one) for one in holding if one.path.startswith(f"{folder}/")}
            ids = layout.ids_for(names.values(), kind)
            self._holding |= {at: f"{folder}/{ids[name]}.md" for at, name in names.items()}

    def outcome(self, change: Change) -> str | None:
        if name := self._holding.get(change.id):
            return self._kept(name, self._stored[change.new_digest])
        return self.version(change.new_digest)

    def version(self, digest: str) -> str | None:
        text = self._stored[digest]
        return self._kept(f"{layout.VERSIONS}/text_{digest_of(text)[:16]}.md", text)

    def _kept(self, name: str, text: str) -> str | None:
        if not text:
            return None
        self.texts[name] = text
        return name


def _name(change: Change) -> str:
    name = change.path.partition("/")[2]
    return f"{name} turn {change.first_turn}" if change.played_digest else name
