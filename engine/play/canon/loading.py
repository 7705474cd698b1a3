"""Loading a source, or an exported canon. No model is called."""

import asyncio
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from engine.canon import bundles, library, reloading, storing
from engine.canon.bundles import Manifest
from engine.canon.intake import Source, check_whole, read_source, some_of
from engine.canon.library import Canon
from engine.canon.lookalikes import merge_notes
from engine.canon.names import read_names
from engine.canon.reloading import Reload
from engine.canon.storing import Stored
from engine.canon.work import Form, Work
from engine.errors import BadFile, NeedsConfirmation
from engine.files import quoted, stem
from engine.locales import tr
from engine.locks import Locks
from engine.names import MAX_NAME_LENGTH, checked_name, name_key, shorten
from engine.play.access import require_admin
from engine.play.canon import extracting
from engine.play.engine import Engine
from engine.play.importing.parcel import Parcel, Sent, opened
from engine.play.seat import Seat
from engine.store.database import Database

Existing = Literal["add", "replace"]
"""What becomes of the files that a canon has. Unsaid, they are replaced if no work is lost."""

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


class WouldLoseWork(NeedsConfirmation):
    def __init__(self, problem: str, *, for_good: bool) -> None:
        super().__init__(
            problem,
            remedy=tr(
                "Nothing was changed. Load it again with `existing:add` to keep what is there, or"
                " with `existing:replace` to go ahead."
            ),
        )
        self.for_good = for_good
        """If not, loading the earlier source again brings it back at no cost."""


def _refuse(warning: WouldLoseWork) -> None:
    raise warning


async def load(
    engine: Engine,
    seat: Seat,
    given: Path | Sent,
    name: str = "",
    *,
    existing: Existing | None = None,
    warn: Callable[[WouldLoseWork], None] = _refuse,
) -> Loaded:
    """With no name, it takes the file's. The load goes on if `warn` returns."""
    db, server_id = engine.db, require_admin(seat, tr("load a canon"))
    async with opened(given) as parcel:
        source, manifest = await asyncio.to_thread(_read, parcel)
    own_name = manifest.name if manifest else stem(parcel.name)
    name = checked_name(name or shorten(own_name, MAX_NAME_LENGTH), of="canon")
    async with _LOADING[f"{server_id} {name_key(name)}"]:
        async with db.read() as tx:
            old = await library.named(tx, server_id, name)
        held = await reloading.texts_of(db, old.id) if old else {}
        plan = await asyncio.to_thread(reloading.fit, source, held, add=existing == "add")
        work = await asyncio.to_thread(_work, parcel.name, source, plan)
        loss = old and await _loss(db, old, plan, names=bool(manifest) and not existing)
        if loss and existing != "replace":
            warn(loss)
        table = None if old and existing == "add" else manifest
        async with db.write() as tx:
            # One that is new here has had no load, unless another process has been quicker.
            canon = old or replace(
                await library.named_or_made(tx, server_id, name), load_revision=0
            )
            await storing.hold(tx, canon)
            await reloading.rename(tx, canon.id, plan.renamed)
            if table:
                await bundles.put_names(tx, canon.id, table)
            if manifest:
                await bundles.put_answers(tx, canon.id, manifest, seat.place_id, seat.player_id)
        stored = await storing.store(db, canon, work, carry_names=table is None)
        async with db.read() as tx:
            names = await read_names(tx, canon.id)
        await extracting.restore(engine, stored.canon)
    people = names.people.values()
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
        notes=(*source.notes, *_kept_back(source, plan), *work.notes, *merge_notes(names)),
    )


def _read(parcel: Parcel) -> tuple[Source, Manifest | None]:
    if not parcel.lone and (bundle := bundles.read_bundle(parcel.files)):
        return read_source(parcel.name, bundle[1], as_given=True), bundle[0]
    return read_source(parcel.name, parcel.files, as_given=parcel.lone), None


def _work(name: str, source: Source, plan: Reload) -> Work:
    # Its grammars take megabytes, and most processes never load a canon.
    from engine.canon.reading.work_reader import read_work

    check_whole(name, plan.texts)
    work, brought = read_work(plan.texts), {one.lines for one in source.texts}
    new = (one for one in work.scripts if one.text.lines in brought)
    if not any(scene.beats for one in new for scene in one.scenes):
        raise BadFile(tr("{name} has no speech or narration in it.", name=quoted(name)))
    return work


async def _loss(db: Database, old: Canon, plan: Reload, *, names: bool) -> WouldLoseWork | None:
    async with db.read() as tx:
        if names and await bundles.has_edits(tx, old.id):
            problem = tr(
                "“{name}” has edited names, and this export would replace them.", name=old.name
            )
            return WouldLoseWork(problem, for_good=True)
        paid = await reloading.paid_paths(tx, old.id)
    if not (lost := [path for path in (*plan.dropped, *plan.rewritten) if path in paid]):
        return None
    return WouldLoseWork(
        tr(
            "“{name}” has {lost}, which the side model has read. This source drops that text, and"
            " the memories that were drawn from it.",
            name=old.name,
            lost=some_of(lost),
        ),
        for_good=False,
    )


def _kept_back(source: Source, plan: Reload) -> list[str]:
    kept = [one.path for one in plan.texts if one.path in source.unread]
    return [tr("Kept as last loaded: {kept}.", kept=some_of(kept))] if kept else []
