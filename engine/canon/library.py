"""A server's canons, and their scripts as they are stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from engine.canon.tables import canon_scripts, canons
from engine.canon.work import Beat, Form, Scene, Script, Text
from engine.locales import tr
from engine.names import name_key, pick
from engine.search import index
from engine.store.database import Tx
from engine.story.ids import ServerId


@dataclass(frozen=True, slots=True)
class Canon:
    id: int
    server_id: ServerId
    name: str
    revision: int
    source_revision: int = 0
    load_revision: int = 0
    is_loading: bool = False

    @property
    def text_shelf(self) -> str:
        return f"canon {self.id}"

    @property
    def claim_shelf(self) -> str:
        return f"claims {self.id}"


@dataclass(frozen=True, slots=True)
class Listed:
    """A script, without its text."""

    id: int
    path: str
    position: int
    form: Form
    digest: str
    lines: int


async def canons_of(tx: Tx, server_id: ServerId) -> list[Canon]:
    return await tx.all(Canon, sa.select(canons).filter_by(server_id=server_id).order_by("id"))


async def get_canon(tx: Tx, canon_id: int) -> Canon | None:
    return await tx.first(Canon, sa.select(canons).filter_by(id=canon_id))


async def named(tx: Tx, server_id: ServerId, name: str) -> Canon | None:
    query = sa.select(canons).filter_by(server_id=server_id, key=name_key(name))
    return await tx.first(Canon, query)


async def named_or_made(tx: Tx, server_id: ServerId, name: str) -> Canon:
    """A new one is empty. Two processes that make it at once get the same."""
    while not (canon := await named(tx, server_id, name)):
        row = {"server_id": server_id, "name": name, "key": name_key(name)}
        await tx.insert_new(canons, **row, loaded_at=tx.now)
    return canon


async def pick_canon(tx: Tx, server_id: ServerId, typed: str) -> Canon:
    """With nothing typed, the server's only one."""
    found = {one.name: one for one in await canons_of(tx, server_id)}
    if len(found) == 1 and not name_key(typed):
        return next(iter(found.values()))
    remedy = (
        tr("`/admin canon list` names them.") if found else tr("Add one with `/admin canon load`.")
    )
    return found[pick(typed, found, of="canon", remedy=remedy)]


async def lock(tx: Tx, canon_id: int) -> bool:
    """As `touch`, for a change that no cache depends on."""
    same = canons.update().filter_by(id=canon_id).values(revision=canons.c.revision)
    return bool(await tx.run(same))


async def touch(tx: Tx, canon_id: int, *, only_claims: bool = False) -> bool:
    """Call first in every change to a canon, which it locks. False if it has been removed."""
    raised = canons.update().filter_by(id=canon_id).values(revision=canons.c.revision + 1)
    if not only_claims:
        raised = raised.values(source_revision=canons.c.source_revision + 1)
    return bool(await tx.run(raised))


async def remove(tx: Tx, canon: Canon) -> None:
    await tx.run(canons.delete().filter_by(id=canon.id))
    for shelf in (canon.text_shelf, canon.claim_shelf):
        await index.clear(tx, shelf)


async def scripts_of(tx: Tx, canon_id: int) -> list[Listed]:
    """In the story's order."""
    columns = canon_scripts.c["id", "path", "position", "form", "digest", "lines"]
    query = sa.select(*columns).filter_by(canon_id=canon_id).order_by("position", "id")
    return await tx.all(Listed, query)


async def read_script(tx: Tx, script_id: int) -> Script | None:
    row = await tx.row(sa.select(canon_scripts).filter_by(id=script_id))
    if row is None:
        return None
    return Script(Text(row.path, tuple(row.text.split("\n"))), row.form, read_scenes(row.scenes))


def written_scenes(scenes: Sequence[Scene]) -> list[Any]:
    return [
        [
            scene.title,
            scene.first,
            scene.last,
            [[one.first, one.last, one.speakers, sorted(one.present)] for one in scene.beats],
        ]
        for scene in scenes
    ]


def read_scenes(written: Sequence[Any]) -> tuple[Scene, ...]:
    return tuple(
        Scene(
            title,
            first,
            last,
            tuple(Beat(a, b, tuple(speakers), frozenset(there)) for a, b, speakers, there in beats),
        )
        for title, first, last, beats in written
    )


async def holds(tx: Tx, listed: Listed) -> bool:
    """Whether the script is still as it was when it was listed."""
    query = sa.select(canon_scripts.c.digest).filter_by(id=listed.id)
    return bool(await tx.value(query) == listed.digest)
