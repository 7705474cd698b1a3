"""Storing a source that has been read. What is already stored as it stands is left alone."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import sqlalchemy as sa

from engine.canon import appearances, carrying, claims, library, renaming
from engine.canon.claims import Claim
from engine.canon.enrolling import enrol
from engine.canon.extraction.tables import canon_stretches
from engine.canon.library import Canon, Listed
from engine.canon.names import Names, read_names
from engine.canon.passages import PER_SCRIPT, cut, searchable, setting
from engine.canon.tables import canon_claims, canon_scripts, canons
from engine.canon.work import Script, Tie, Work
from engine.errors import PlayError
from engine.locales import tr
from engine.names import name_key
from engine.search import index
from engine.search.index import Passage
from engine.store.database import Database, Tx

# A transaction of this size lets play go on between two of them.
_LINES_AT_ONCE, _PASSAGES_AT_ONCE = 2000, 700
# Stands for the digest until a script's passages are all stored.
_UNFINISHED = ""


@dataclass(frozen=True, slots=True)
class Stored:
    canon: Canon
    added: int
    changed: int
    unchanged: int
    dropped: int
    """These four count scripts."""


@dataclass(frozen=True, slots=True)
class _Ready:
    script: Script
    digest: str
    row: dict[str, Any]
    appearances: list[dict[str, Any]]
    passages: list[Passage]
    searched: list[str]


async def store(db: Database, canon: Canon, work: Work, *, carry_names: bool = True) -> Stored:
    """Make this work the whole of the canon. After a crash, call it again.

    It is refused if another load has come since `canon` was read. `carry_names` is false if the
    table of names came with this work, and so goes by its lines already.
    """
    digests = await asyncio.to_thread(lambda: {s.text.path: _digest(s) for s in work.scripts})
    positions = {path: at for at, path in enumerate(digests)}
    async with db.write() as tx:
        canon = await _mark(tx, canon, is_loading=True)
        old = {one.path: one for one in await library.scripts_of(tx, canon.id)}
        await _arrange(tx, canon, list(old.values()), positions)
        noted = await renaming.note(tx, canon.id, await enrol(tx, canon.id, work.people))
        names = await read_names(tx, canon.id)
    same = {path for path, one in old.items() if one.digest == digests.get(path)}
    fresh: set[int] = set()
    for batch in _batches([one for one in work.scripts if one.text.path not in same]):
        ready = await asyncio.to_thread(_prepared, canon, batch, names, digests, positions)
        fresh.update(await _put(db, canon, ready, old, alone=len(digests) == 1, names=carry_names))
    async with db.write() as tx:
        await hold(tx, canon)
        await _put_ties(tx, canon, work.ties)
    await renaming.follow(db, canon.id, up_to=noted, but=fresh)
    async with db.write() as tx:
        canon = await _mark(tx, canon, is_loading=False, loaded_at=tx.now)
    added, dropped = len(digests.keys() - old.keys()), len(old.keys() - digests.keys())
    return Stored(canon, added, len(digests) - added - len(same), len(same), dropped)


async def hold(tx: Tx, canon: Canon) -> Canon:
    """Call first in each transaction of a load. Returns it as it now is."""
    await library.touch(tx, canon.id)
    if not (now := await library.get_canon(tx, canon.id)):
        raise PlayError(tr("“{name}” was removed while it was being loaded.", name=canon.name))
    if now.load_revision != canon.load_revision:
        raise PlayError(
            tr("Another load of “{name}” came while this one was under way.", name=canon.name),
            remedy=tr("When that has finished, load this again."),
        )
    return now


async def _mark(tx: Tx, canon: Canon, **values: Any) -> Canon:
    now = await hold(tx, canon)
    await tx.update(canons, canon.id, load_revision=now.load_revision + 1, **values)
    return await library.get_canon(tx, canon.id) or now


async def _arrange(tx: Tx, canon: Canon, old: Sequence[Listed], positions: dict[str, int]) -> None:
    """Before any file is stored, so that those that are there are always in the story's order."""
    await _empty(tx, canon, [one.id for one in old if one.path not in positions])
    for one in old:
        if one.path not in positions:
            await tx.run(canon_scripts.delete().filter_by(id=one.id))
        elif one.position != positions[one.path]:
            await tx.update(canon_scripts, one.id, position=positions[one.path])


def _digest(script: Script) -> str:
    whole = [script.text.lines, script.form, library.written_scenes(script.scenes)]
    return sha256(json.dumps(whole).encode()).hexdigest()


def _batches(scripts: Sequence[Script]) -> Iterator[list[Script]]:
    batch, lines = list[Script](), 0
    for script in scripts:
        batch.append(script)
        if (lines := lines + len(script.text.lines)) >= _LINES_AT_ONCE:
            yield batch
            batch, lines = [], 0
    if batch:
        yield batch


def _prepared(
    canon: Canon,
    scripts: Sequence[Script],
    names: Names,
    digests: dict[str, str],
    positions: dict[str, int],
) -> list[_Ready]:
    found = []
    for script in scripts:
        cuts, path = cut(script), script.text.path
        row = {
            "canon_id": canon.id,
            "path": path,
            "position": positions[path],
            "form": script.form,
            "digest": _UNFINISHED,
            "lines": len(script.text.lines),
            "passages": [[one.first, one.last, one.scene, len(one.text.encode())] for one in cuts],
            "headings": [[scene.title, scene.first, scene.last] for scene in script.scenes],
            "scenes": library.written_scenes(script.scenes),
            "text": "\n".join(script.text.lines),
        }
        passages = [
            Passage(
                shelf=canon.text_shelf,
                kind="lines",
                source_id=0,
                part=one.first,
                order=number,
                speaker=one.speaking_on,
                at=0,
                text=one.text,
            )
            for number, one in enumerate(cuts)
        ]
        searched = [f"{searchable(one.text)} | {setting(script, one)}" for one in cuts]
        rows = appearances.found_in(script, cuts, names)
        found.append(_Ready(script, digests[path], row, rows, passages, searched))
    return found


async def _put(
    db: Database,
    canon: Canon,
    ready: Sequence[_Ready],
    old: dict[str, Listed],
    *,
    alone: bool,
    names: bool,
) -> list[int]:
    passages, ids = list[Passage](), []
    async with db.write() as tx:
        await hold(tx, canon)
        await _empty(tx, canon, [old[p].id for one in ready if (p := one.row["path"]) in old])
        for one in ready:
            if listed := old.get(one.row["path"]):
                await carrying.carry(tx, canon.id, listed.id, one.script, alone=alone, names=names)
                await tx.update(canon_scripts, script_id := listed.id, **one.row)
            else:
                script_id = await tx.insert(canon_scripts, **one.row)
            await appearances.put(tx, canon.id, script_id, one.appearances)
            ids.append(script_id)
            passages += [
                replace(passage, source_id=script_id, order=script_id * PER_SCRIPT + passage.order)
                for passage in one.passages
            ]
    searched = [text for one in ready for text in one.searched]
    for at in range(0, len(passages), _PASSAGES_AT_ONCE):
        some = slice(at, at + _PASSAGES_AT_ONCE)
        async with db.write() as tx:
            await hold(tx, canon)
            await index.add(tx, passages[some], searched[some])
    async with db.write() as tx:
        await hold(tx, canon)
        for script_id, one in zip(ids, ready, strict=True):
            await tx.update(canon_scripts, script_id, digest=one.digest)
    return ids


async def _empty(tx: Tx, canon: Canon, script_ids: Sequence[int]) -> None:
    if not script_ids:
        return
    await index.remove(tx, canon.text_shelf, kind="lines", source_ids=script_ids)
    doomed: list[int] = []
    for script_id in script_ids:
        doomed += await tx.values(sa.select(canon_claims.c.id).filter_by(script_id=script_id))
        await tx.run(canon_stretches.delete().filter_by(script_id=script_id))
    await claims.remove(tx, canon, doomed)


async def _put_ties(tx: Tx, canon: Canon, ties: Sequence[Tie]) -> None:
    ids = {one.path: one.id for one in await library.scripts_of(tx, canon.id)}
    query = sa.select(canon_claims).filter_by(canon_id=canon.id, kind="relation", stretch="")
    stale = defaultdict[Claim, list[int]](list)
    for claim in await tx.all(Claim, query):
        stale[replace(claim, id=0, people=tuple(claim.people), witnesses=())].append(claim.id)
    new = []
    for tie in dict.fromkeys(ties):
        who, other = name_key(tie.who), name_key(tie.other)
        claim = Claim(
            script_id=ids[tie.path],
            kind="relation",
            who=who,
            other=other,
            people=(who, other),
            role=tie.role,
            basis=tie.basis,
            text=tie.note,
            first=tie.first,
            last=tie.last,
        )
        if not stale.pop(claim, None):
            new.append(claim)
    await claims.remove(tx, canon, [one for some in stale.values() for one in some])
    await claims.add(tx, canon, new)
