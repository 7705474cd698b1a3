"""Presets and regex scripts. No preset is overwritten unless told, and a script goes by its id."""

import asyncio
from collections import Counter
from dataclasses import replace

from engine.files import quoted
from engine.locales import tr, tr_later
from engine.names import name_key
from engine.play.importing.contents import Contents, digest_of
from engine.play.importing.index import Index
from engine.play.importing.job import Job
from engine.store.database import Tx
from engine.tavern import library
from engine.tavern.library import StoredPreset, StoredScript, script_id
from engine.tavern.preset import LoadedPreset
from engine.tavern.scripts import LoadedScripts, Script

_NAMESAKE = tr_later("A different regex script has this name already, and both run.")
_EVERYWHERE = tr_later(
    "Regex scripts that are imported by themselves run in every chat of this server."
)


class Presets:
    def __init__(self, job: Job, known: list[StoredPreset]) -> None:
        self._job, self.index = job, Index(known)
        self._claimed: set[int] = set()
        self._contents = Contents(job, "preset digest", self.index, _stored_digest)

    async def take(self, path: str, loaded: LoadedPreset) -> None:
        job, preset = self._job, loaded.preset
        name, digest = preset.name, await asyncio.to_thread(digest_of, [preset.raw])
        async with job.to.db.write() as tx:
            same = next(iter(await self._contents.holding(tx, name, digest)), None)
            same = same or self._contents.changed_since(name, digest, command="/admin preset load")
            if same:
                job.report.had("preset", same.name)
                await self._contents.remember(tx, name, digest, same)
                self._claimed.add(same.id)
                return
            old = self.index.named(preset.name)
            if old and job.same_name == "replace" and old.id not in self._claimed:
                job.report.changes.append(
                    tr("The preset {name} was replaced.", name=quoted(old.name))
                )
                await self._contents.forget(tx, old)
            elif old:
                preset = replace(preset, name=self.index.free_name(preset.name))
                job.report.changes.append(
                    tr(
                        "Another preset is called {old}, so {path} is {preset} in the library.",
                        old=quoted(old.name),
                        path=quoted(path),
                        preset=quoted(preset.name),
                    )
                )
            stored = await library.put_preset(tx, job.to.server_id, preset)
            await self._contents.remember(tx, name, digest, stored)
        self.index.add(stored)
        self._claimed.add(stored.id)
        job.report.load("preset", stored.name, loaded.notes)


async def _stored_digest(tx: Tx, stored: StoredPreset) -> str:
    return await asyncio.to_thread(digest_of, [(await library.get_preset(tx, stored.id)).raw])


class Scripts:
    def __init__(self, job: Job, known: list[StoredScript]) -> None:
        self._job = job
        self._names = Counter(name_key(stored.name) for stored in known)
        self._first: dict[str, tuple[str, Script]] = {}
        """By id, the first of this import's scripts to have it, with its file."""

    async def take(self, path: str, loaded: LoadedScripts) -> None:
        report = self._job.report
        scripts = [script for script in loaded.scripts if self._stands(path, script)]
        if not scripts:
            return
        async with self._job.to.db.write() as tx:
            raws = [script.raw for script in scripts]
            outcomes = await library.put_scripts(tx, self._job.to.server_id, raws)
        for script, outcome in zip(scripts, outcomes, strict=True):
            if outcome == "known":
                report.had("regex script", script.name)
                continue
            report.load("regex script", script.name)
            if outcome == "updated":
                report.changes.append(
                    tr("The regex script {name} was updated.", name=quoted(script.name))
                )
            elif self._names[name_key(script.name)]:
                report.note(script.name, [tr(_NAMESAKE)])
            self._names[name_key(script.name)] += 1
        if set(outcomes) != {"known"}:
            report.note(path, loaded.notes)
        if "added" in outcomes and tr(_EVERYWHERE) not in report.changes:
            report.changes.append(tr(_EVERYWHERE))

    def _stands(self, path: str, script: Script) -> bool:
        """Two files' versions of one script would undo each other at every import."""
        if not (its_id := script_id(script.raw)):
            return True
        where, first = self._first.setdefault(its_id, (path, script))
        if where == path or first.raw == script.raw:
            return True
        note = tr(
            "Its regex script {name} is left out for the one in {where}.",
            name=quoted(script.name),
            where=quoted(where),
        )
        self._job.report.note(path, [note])
        return False
