"""Storing a source that has been read. What is already stored as it stands is left alone."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from typing import Any

import sqlalchemy as sa

from engine.canon import appearances, claims, library
from engine.canon.claims import Claim
from engine.canon.enrolling import enrol
from engine.canon.extraction.tables import canon_stretches
from engine.canon.library import Canon, Listed
from engine.canon.names import Names, read_names
from engine.canon.passages import PER_SCRIPT, cut, searchable, setting
from engine.canon.tables import canon_claims, canon_scripts, canons
from engine.canon.work import Script, Tie, Work
from engine.errors import PlayError
from engine.locks import Locks
from engine.names import name_key
from engine.search import index
from engine.search.index import Passage
from engine.store.database import Database, Tx
from engine.story.ids import ServerId

Progress = Callable[[int, int], Awaitable[None]]
"""Is told how many scripts are done, and of how many."""

# A transaction of this size lets play go on between two of them.
_LINES_AT_ONCE, _PASSAGES_AT_ONCE = 6000, 2000
# Stands for the digest until a script's passages are all stored.
_UNFINISHED = ""
_LOADING = Locks()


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
    digest: str
    row: dict[str, Any]
    appearances: list[dict[str, Any]]
    passages: list[Passage]
    searched: list[str]


async def store(
    db: Database, server_id: ServerId, name: str, work: Work, progress: Progress | None = None
) -> Stored:
    """Make this work the whole of the canon of that name. After a crash, call it again."""
    async with _LOADING[f"{server_id} {name_key(name)}"]:
        return await _store(db, server_id, name, work, progress)


async def _store(
    db: Database, server_id: ServerId, name: str, work: Work, progress: Progress | None
) -> Stored:
    async with db.write() as tx:
        if not (canon := await library.named(tx, server_id, name)):
            canon_id = await tx.insert(canons, server_id=server_id, name=name, loaded_at=tx.now)
            canon = Canon(canon_id, server_id, name, 0)
        await _hold(tx, canon)
        old = {one.path: one for one in await library.scripts_of(tx, canon.id)}
        changed_keys = await enrol(tx, canon.id, work.people)
        names = await read_names(tx, canon.id)
    digests = await asyncio.to_thread(lambda: {s.text.path: _digest(s) for s in work.scripts})
    same = {path: one for path, one in old.items() if one.digest == digests.get(path)}
    await appearances.rescan(
        db, canon.id, changed_keys, but={one.id for path, one in old.items() if path not in same}
    )
    positions = {path: at for at, path in enumerate(digests)}
    done = len(same)
    for batch in _batches([one for one in work.scripts if one.text.path not in same]):
        ready = await asyncio.to_thread(_prepared, canon, batch, names, digests, positions)
        await _put(db, canon, ready, old)
        done += len(batch)
        if progress:
            await progress(done, len(work.scripts))
    dropped = [one for path, one in old.items() if path not in digests]
    async with db.write() as tx:
        await _hold(tx, canon)
        await _empty(tx, canon, [one.id for one in dropped])
        for one in dropped:
            await tx.run(canon_scripts.delete().filter_by(id=one.id))
        for path, one in same.items():
            if one.position != positions[path]:
                await tx.update(canon_scripts, one.id, position=positions[path])
        await _put_ties(tx, canon, work.ties)
        await tx.update(canons, canon.id, loaded_at=tx.now)
        canon = await library.get_canon(tx, canon.id) or canon
    added = len(digests.keys() - old.keys())
    return Stored(canon, added, len(digests) - added - len(same), len(same), len(dropped))


async def _hold(tx: Tx, canon: Canon) -> None:
    if not await library.touch(tx, canon.id):
        raise PlayError(f"“{canon.name}” was removed while it was being loaded.")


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
                speaker=next(iter(one.speakers), ""),
                at=0,
                text=one.text,
            )
            for number, one in enumerate(cuts)
        ]
        searched = [f"{searchable(one.text)} | {setting(script, one)}" for one in cuts]
        rows = appearances.found_in(script, cuts, names)
        found.append(_Ready(digests[path], row, rows, passages, searched))
    return found


async def _put(db: Database, canon: Canon, ready: Sequence[_Ready], old: dict[str, Listed]) -> None:
    passages, ids = list[Passage](), []
    async with db.write() as tx:
        await _hold(tx, canon)
        await _empty(tx, canon, [old[p].id for one in ready if (p := one.row["path"]) in old])
        for one in ready:
            if listed := old.get(one.row["path"]):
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
            await _hold(tx, canon)
            await index.add(tx, passages[some], searched[some])
    async with db.write() as tx:
        await _hold(tx, canon)
        for script_id, one in zip(ids, ready, strict=True):
            await tx.update(canon_scripts, script_id, digest=one.digest)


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
