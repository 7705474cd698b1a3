"""Loading a source as a canon. No model is called."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine.canon import library, reloading, storing
from engine.canon.intake import Source, check_whole, read_source, some_of
from engine.canon.names import read_names
from engine.canon.reading.work_reader import read_work
from engine.canon.reloading import Reload
from engine.canon.storing import Progress, Stored
from engine.canon.work import Form
from engine.errors import BadFile, NeedsConfirmation
from engine.files import quoted, stem
from engine.locks import Locks
from engine.names import MAX_NAME_LENGTH, checked_name, name_key, shorten
from engine.play.access import require_admin
from engine.play.importing.parcel import Sent, opened
from engine.play.seat import Seat
from engine.store.database import Database

Existing = Literal["add", "replace"]
"""What becomes of the files that a canon has. Unsaid, they are replaced if none was paid for."""

# An addition reads what is there and stores it again, so two at once would lose one.
_LOADING = Locks()


@dataclass(frozen=True, slots=True)
class Loaded:
    stored: Stored
    is_new: bool
    forms: Counter[Form]
    lines: int
    scenes: int
    people: Sequence[str]
    """Those with names."""
    unnamed: int
    renamed: int
    dropped: Sequence[str]
    notes: Sequence[str]


class WouldDropPaidWork(NeedsConfirmation):
    def __init__(self, name: str, paths: Sequence[str]) -> None:
        super().__init__(
            f"“{name}” has {some_of(paths)}, which the side model has read. This source would"
            " drop that text, and what was drawn from it.",
            remedy="Nothing was changed. Load it again with `existing:add` to keep the other"
            " files, or with `existing:replace` to go ahead.",
        )


def _refuse(warning: WouldDropPaidWork) -> None:
    raise warning


async def load(
    db: Database,
    seat: Seat,
    given: Path | Sent,
    name: str = "",
    *,
    existing: Existing | None = None,
    warn: Callable[[WouldDropPaidWork], None] = _refuse,
    progress: Progress | None = None,
) -> Loaded:
    """With no name, it takes the file's. The load goes on if `warn` returns."""
    server_id = require_admin(seat, "load a canon")
    async with opened(given) as parcel:
        name = checked_name(name or shorten(stem(parcel.name), MAX_NAME_LENGTH), of="canon")
        source = await asyncio.to_thread(read_source, parcel.name, parcel.files, lone=parcel.lone)
    async with _LOADING[f"{server_id} {name_key(name)}"]:
        async with db.read() as tx:
            old = await library.named(tx, server_id, name)
            paid = await reloading.paid_paths(tx, old.id) if old else set()
        held = await reloading.texts_of(db, old.id) if old else {}
        plan = await asyncio.to_thread(reloading.fit, source, held, add=existing == "add")
        await asyncio.to_thread(check_whole, name, plan.texts)
        work = await asyncio.to_thread(read_work, plan.texts)
        brought = {one.lines for one in source.texts}
        new = [one for one in work.scripts if one.text.lines in brought]
        if not any(scene.beats for one in new for scene in one.scenes):
            raise BadFile(f"{quoted(parcel.name)} has no speech or narration in it.")
        lost = [path for path in (*plan.dropped, *plan.rewritten) if path in paid]
        if old and lost and existing != "replace":
            warn(WouldDropPaidWork(old.name, lost))
        if old:
            async with db.write() as tx:
                await reloading.rename(tx, old.id, plan.renamed)
        stored = await storing.store(db, server_id, name, work, progress)
    async with db.read() as tx:
        people = (await read_names(tx, stored.canon.id)).people.values()
    return Loaded(
        stored,
        is_new=old is None,
        forms=Counter(one.form for one in work.scripts),
        lines=sum(len(one.text.lines) for one in work.scripts),
        scenes=sum(len(one.scenes) for one in work.scripts),
        people=[one.name for one in people if one.is_named],
        unnamed=sum(not one.is_named for one in people),
        renamed=len(plan.renamed),
        dropped=plan.dropped,
        notes=(*source.notes, *_kept_back(source, plan), *work.notes),
    )


def _kept_back(source: Source, plan: Reload) -> list[str]:
    kept = [one.path for one in plan.texts if one.path in source.unread]
    return [f"Kept as last loaded: {some_of(kept)}."] if kept else []
