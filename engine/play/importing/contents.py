"""Finds what the library has of a file already. Nothing in it is read twice for that."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from typing import Generic

from engine.locales import mention, tr
from engine.play.importing.index import Index, T, key_of
from engine.play.importing.job import Digested, Job
from engine.store.database import Tx


def digest_of(parts: Iterable[object]) -> str:
    """The same for the same JSON values, however they were saved. It belongs in a thread."""
    digest = hashlib.sha256()
    for part in parts:
        # As it would be once stored: YAML has keys that are not texts, and cannot be sorted.
        digest.update(json.dumps([json.loads(json.dumps(part))], sort_keys=True).encode())
    return digest.hexdigest()


def file_digest_key(name: str, digest: str) -> str:
    return f"{digest} {key_of(name)}"


class Contents(Generic[T]):
    def __init__(
        self, job: Job, kind: Digested, index: Index[T], read: Callable[[Tx, T], Awaitable[str]]
    ) -> None:
        """`read` gives the digest of a stored thing as it is now."""
        self._job, self._kind, self._index, self._read = job, kind, index, read
        self._now: dict[int, str] = {}
        self._ids: dict[str, dict[int, None]] = defaultdict(dict)

    async def holding(self, tx: Tx, name: str, digest: str) -> list[T]:
        """Those of this name, numbered or not, that are now as the file is."""
        for thing in self._index.newly_alike(name):
            self._now[thing.id] = await self._read(tx, thing)
            self._ids[file_digest_key(name, self._now[thing.id])][thing.id] = None
        ids = self._ids.get(file_digest_key(name, digest), {})
        return [one for i in ids if self._now[i] == digest and (one := self._index.get(i))]

    def changed_since(self, name: str, digest: str, *, command: str) -> T | None:
        """What this very file became, if that is to be left as it now is. The report says so."""
        job = self._job
        thing = self._index.get(job.became(self._kind, file_digest_key(name, digest)))
        if thing is None or job.same_name == "replace":
            return None
        note = tr(
            "Its file is as it was, so what was changed here since is kept. {command} or"
            " `--same-name replace` goes back to the file.",
            command=mention(command.removeprefix("/")),
        )
        job.report.note(thing.name, [note])
        return thing

    async def remember(self, tx: Tx, name: str, digest: str, thing: T) -> None:
        await self._job.remember(tx, self._kind, file_digest_key(name, digest), thing.id)

    async def forget(self, tx: Tx, thing: T) -> None:
        """It is being replaced, so its earlier files are different ones again."""
        await self._job.forget(tx, self._kind, thing.id)
