"""Seeing and raising a chapter's intensity."""

from dataclasses import dataclass

from engine.adventure import intensity
from engine.adventure.chapters import Chapter, chapter_at
from engine.adventure.intensity import Level, is_above
from engine.errors import NotAllowed, PlayError
from engine.locales import tr, trc
from engine.play.access import Table
from engine.play.adventure.chapters import adventure_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import branches, outbox, tree
from engine.story.branches import Branch

RAISED = "intensity"


@dataclass(frozen=True, slots=True)
class Gauge:
    level: Level
    most: Level
    ceiling: Level


async def show_intensity(engine: Engine, seat: Seat) -> Gauge:
    async with engine.db.read() as tx:
        table, _ = await adventure_of(tx, seat)
        return await _gauge(tx, table)


async def raise_intensity(engine: Engine, seat: Seat, level: Level) -> None:
    """For the rest of the chapter. Any player may, and the table is told."""
    async with engine.db.write() as tx:
        table, chapter = await adventure_of(tx, seat, to_play=True)
        now = await _gauge(tx, table)
        if level == now.level:
            return
        if is_above(now.level, level):
            raise PlayError(
                tr(
                    "Intensity is {level}, and within a chapter it only rises.",
                    level=trc("setting value", now.level),
                ),
                remedy=tr(
                    "The next chapter begins at green. `/play safety` takes a reply back, and a"
                    " host can lower the ceiling in `/settings` at any time."
                ),
            )
        if is_above(level, now.ceiling):
            raise NotAllowed(
                tr("The ceiling here is {ceiling}.", ceiling=trc("setting value", now.ceiling)),
                remedy=tr("A host can raise it in `/settings`."),
            )
        if is_above(level, now.most):
            raise NotAllowed(tr("Red needs an age-restricted channel."))
        if chapter is None or chapter.is_over:
            raise PlayError(tr("No chapter is in play."), remedy=tr("Open the next one first."))
        await intensity.put_intensity(tx, chapter, level)
        word = trc("setting value", level)
        text = tr(
            "{name} raised the intensity to {level} for the rest of this chapter.",
            name=seat.name,
            level=word,
        )
        told = await _branches_in(tx, table, chapter)
        for branch in told:
            await outbox.announce(tx, branch.id, "steering", text, what=RAISED, level=level)
    for branch in told:
        if branch.id not in engine.drafts:
            await engine.show(branch.place_id)


async def _branches_in(tx: Tx, table: Table, chapter: Chapter) -> list[Branch]:
    """A chapter has one intensity, whichever branch it is played on."""
    found = []
    for branch in await branches.branches_of(tx, table.chat.id):
        there = await chapter_at(tx, await tree.get_node(tx, branch.head_id))
        if there and there.opened == chapter.opened and not there.is_over:
            found.append(branch)
    return found


async def _gauge(tx: Tx, table: Table) -> Gauge:
    settings, restricted = table.settings, table.seat.age_restricted
    return Gauge(
        await intensity.intensity_at(tx, table.head, settings, age_restricted=restricted),
        intensity.most_allowed(settings, age_restricted=restricted),
        settings.ceiling,
    )
