"""How a source fits onto what a canon holds: which files are kept, renamed or lost."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import sqlalchemy as sa

from engine.canon import library
from engine.canon.intake import Source
from engine.canon.numbering import story_order
from engine.canon.tables import canon_claims, canon_names, canon_scripts, chat_canons
from engine.canon.work import Text
from engine.store.database import Database, Tx

_PATHS = (
    *(canon_scripts.c.path, chat_canons.c.until_path),
    *(canon_names.c.since_path, canon_names.c.only_in),
)


@dataclass(frozen=True, slots=True)
class Reload:
    texts: list[Text]
    """All that the canon will hold."""
    renamed: dict[str, str]
    """New paths by old."""
    dropped: list[str]
    rewritten: list[str]
    """Paths that stay, with what is mostly another text."""


def fit(source: Source, held: Mapping[str, Text], *, add: bool) -> Reload:
    texts = source.texts
    if add and any(one.path in held and not _alike(held[one.path], one) for one in texts):
        # A second volume's files are numbered as the first's were.
        texts = tuple(replace(one, path=source.folder + one.path) for one in texts)
    new = {one.path: one for one in texts}
    others = {path: one for path, one in held.items() if path not in new}
    kept = {path: one for path, one in others.items() if add or path in source.unread}
    gone = {path: one for path, one in others.items() if path not in kept}
    came = {path: one for path, one in new.items() if path not in held}
    renamed = _renamed(gone, came)
    return Reload(
        sorted((kept | new).values(), key=lambda one: story_order(one.path)),
        renamed,
        [path for path in gone if path not in renamed],
        [path for path, one in new.items() if path in held and not _alike(held[path], one)],
    )


def _renamed(gone: Mapping[str, Text], came: Mapping[str, Text]) -> dict[str, str]:
    """A file is known again by its lines, by its name in another folder, or as the only one."""
    found: dict[str, str] = {}
    marks: tuple[Callable[[Text], Hashable], ...] = (
        lambda one: one.lines,
        lambda one: PurePosixPath(one.path).stem,
        lambda one: len(gone) == len(came) == len(found) + 1 or one.path,
    )
    for mark in marks:
        taken = set(found.values())
        free = {mark(one): one for path, one in came.items() if path not in taken}
        for old in [one for path, one in gone.items() if path not in found]:
            if (new := free.pop(mark(old), None)) and _alike(old, new):
                found[old.path] = new.path
    return found


def _alike(old: Text, new: Text) -> bool:
    """Whether at least half of the old one's lines are still there."""
    lines = set(map(str.strip, old.lines)) - {""}
    return 2 * len(lines.intersection(map(str.strip, new.lines))) >= len(lines)


async def texts_of(db: Database, canon_id: int) -> dict[str, Text]:
    """By path, in the story's order."""
    async with db.read() as tx:
        query = sa.select(*canon_scripts.c["path", "text"]).filter_by(canon_id=canon_id)
        rows = await tx.rows(query.order_by(canon_scripts.c.position))
    return {row.path: Text(row.path, tuple(row.text.split("\n"))) for row in rows}


async def paid_paths(tx: Tx, canon_id: int) -> set[str]:
    """Of the files from which the side model has drawn something."""
    drawn = sa.exists().where(
        canon_claims.c.script_id == canon_scripts.c.id, canon_claims.c.stretch != ""
    )
    query = sa.select(canon_scripts.c.path).filter_by(canon_id=canon_id).where(drawn)
    return set(await tx.values(query))


async def rename(tx: Tx, canon_id: int, renamed: Mapping[str, str]) -> None:
    """Chats' positions, namesakes and claims all stay with their files."""
    if renamed and await library.touch(tx, canon_id):
        for old, new in renamed.items():
            for column in _PATHS:
                mine = column.table.update().filter_by(canon_id=canon_id).where(column == old)
                await tx.run(mine.values({column: new}))
