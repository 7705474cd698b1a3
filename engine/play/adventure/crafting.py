"""Seeing and changing how an adventure is written."""

from dataclasses import dataclass

from engine.adventure import craft_wishes
from engine.adventure.chapters import CHAPTER_LEVEL
from engine.adventure.craft_wishes import Pitch
from engine.adventure.density import is_auto, read_density
from engine.adventure.lengths import in_words
from engine.adventure.plans import temperatures_in
from engine.adventure.style import holds_whole, opening_of
from engine.adventure.style_sample import LEAST_SAMPLE_LENGTH, MAX_SAMPLE_LENGTH, measure
from engine.errors import PlayError
from engine.files import quoted
from engine.locales import tr
from engine.play import settings
from engine.play.access import Table
from engine.play.adventure.chapters import adventure_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.play.state import make_correction
from engine.store.database import Tx
from engine.story.carried import carried_at
from engine.world.corrections import Correction
from engine.world.fields import Field, PaceKind

_OF_STYLE = [name for name in CHAPTER_LEVEL if name.endswith(("_rules", "_sample"))]


@dataclass(frozen=True, slots=True)
class StyleSheet:
    chapter: int
    """0 before the first."""
    style: str
    changed: bool
    """Whether the next chapter will be compiled from other rules or another sample."""
    sample: str
    shortened: bool = False
    """Whether the hosts' rules did not fit in it whole."""


async def show_pitch(engine: Engine, seat: Seat) -> Pitch:
    """Of the next reply."""
    async with engine.db.read() as tx:
        table, chapter = await adventure_of(tx, seat)
        await _require_heard(engine, tx, table)
        carried = await carried_at(tx, table.head)
        return await craft_wishes.pitch_after(tx, chapter, table.head, carried)


async def ask_density(engine: Engine, seat: Seat, typed: str) -> None:
    """Until the scene changes."""
    await _wish(engine, seat, "density", read_density(typed) or "")


async def ask_temperature(engine: Engine, seat: Seat, typed: str) -> None:
    """For the next reply."""
    found = temperatures_in(typed)
    if len(found) != 1 and not is_auto(typed):
        raise PlayError(
            tr("{typed} is not a temperature.", typed=quoted(typed)),
            remedy=tr("Choose cold, warm, hot or auto."),
        )
    await _wish(engine, seat, "temperature", "".join(found))


async def show_style(engine: Engine, seat: Seat) -> StyleSheet:
    async with engine.db.read() as tx:
        table, chapter = await adventure_of(tx, seat)
    table.require_host(tr("see or change the style"))
    now = table.settings
    if chapter is None:
        return StyleSheet(0, "", False, now.writing_sample)
    changed = any(getattr(now, name) != getattr(chapter.settings, name) for name in _OF_STYLE)
    shortened = bool(chapter.style) and not holds_whole(chapter.style, chapter.settings)
    return StyleSheet(chapter.number, chapter.style, changed, now.writing_sample, shortened)


async def give_sample(engine: Engine, seat: Seat, text: str) -> int:
    """For the next chapter on. Returns the length that was kept. No text takes it away."""
    await show_style(engine, seat)
    sample = opening_of(text.strip()[: 2 * MAX_SAMPLE_LENGTH], MAX_SAMPLE_LENGTH)
    if sample and not measure(sample):
        raise PlayError(
            tr("That is too short to show a style."),
            remedy=tr(
                "Give at least {words} words, or {characters} Chinese characters.",
                words=in_words(LEAST_SAMPLE_LENGTH),
                characters=LEAST_SAMPLE_LENGTH,
            ),
        )
    await settings.change(engine, seat, "writing_sample", sample, "chat")
    return len(sample)


async def _require_heard(engine: Engine, tx: Tx, table: Table) -> None:
    kit = await engine.kits.of_chat(tx, table.chat)
    if kit.exact and not kit.options.extras:
        raise PlayError(
            tr(
                "This chat's preset has its extras off, so the model is told no pace or"
                " temperature."
            ),
            remedy=tr("A host can switch them on with `/chat preset set`."),
        )


async def _wish(engine: Engine, seat: Seat, kind: PaceKind, text: str) -> None:
    async with engine.db.read() as tx:
        table, _ = await adventure_of(tx, seat, to_play=True)
        await _require_heard(engine, tx, table)
    await make_correction(engine, seat, Correction(field=Field(kind=kind), text=text))
