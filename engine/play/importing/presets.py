"""Presets and regex scripts. Nothing that the server has is overwritten, unless told otherwise."""

from dataclasses import replace

from engine.files import quoted
from engine.names import name_key
from engine.play.importing.index import Index
from engine.play.importing.job import Job
from engine.tavern import library
from engine.tavern.library import StoredPreset, StoredScript
from engine.tavern.preset import LoadedPreset
from engine.tavern.scripts import LoadedScripts

_EVERYWHERE = "Regex scripts that are imported by themselves run in every chat of this server."


class Presets:
    def __init__(self, job: Job, known: list[StoredPreset]) -> None:
        self._job, self.index = job, Index(known)
        self._claimed: set[int] = set()

    async def take(self, path: str, loaded: LoadedPreset) -> None:
        job, preset = self._job, loaded.preset
        async with job.to.db.write() as tx:
            for stored in self.index.alike(preset.name):
                if (await library.get_preset(tx, stored.id)).raw == preset.raw:
                    job.report.had("preset", stored.name)
                    self._claimed.add(stored.id)
                    return
            old = self.index.named(preset.name)
            if old and job.same_name == "replace" and old.id not in self._claimed:
                job.report.changes.append(f"The preset {quoted(old.name)} was replaced.")
            elif old:
                preset = replace(preset, name=self.index.free_name(preset.name))
                job.report.changes.append(
                    f"Another preset is called {quoted(old.name)}, so {quoted(path)} is"
                    f" {quoted(preset.name)} in the library."
                )
            stored = await library.put_preset(tx, job.to.server_id, preset)
        self.index.add(stored)
        self._claimed.add(stored.id)
        job.report.load("preset", stored.name, loaded.notes)


class Scripts:
    def __init__(self, job: Job, known: list[StoredScript]) -> None:
        self._job = job
        self._raws: dict[str, list[object]] = {}
        for stored in known:
            self._raws.setdefault(name_key(stored.name), []).append(stored.raw)

    async def take(self, path: str, loaded: LoadedScripts) -> None:
        report, new, namesakes = self._job.report, [], []
        for script in loaded.scripts:
            same_name = self._raws.setdefault(name_key(script.name), [])
            if script.raw in same_name:
                report.had("regex script", script.name)
                continue
            if same_name:
                namesakes.append(script.name)
            same_name.append(script.raw)
            new.append(script)
        if not new:
            return
        async with self._job.to.db.write() as tx:
            await library.put_scripts(tx, self._job.to.server_id, [script.raw for script in new])
        for script in new:
            report.load("regex script", script.name)
        report.note(path, loaded.notes)
        for name in namesakes:
            report.note(name, ["A different regex script has this name already, and both run."])
        if _EVERYWHERE not in report.changes:
            report.changes.append(_EVERYWHERE)
