"""Tells the lead how to write: pace, temperature and style."""

from engine.adventure import craft_wishes
from engine.adventure.chapters import chapter_at
from engine.adventure.craft_restating import restating_key
from engine.adventure.craft_wishes import Pitch
from engine.adventure.density import length_range, part_length
from engine.adventure.lengths import counts_characters, is_chinese
from engine.locales import trc_later
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.store.database import Database
from engine.story.turns import Section

_ORDER = ("rules", "temperature", "pace", "part")

_INSPECTED = trc_later("inspection", "Pace")


class CraftSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        aside = moment.whispered or moment.trigger == "impersonate"
        if moment.settings.style != "adventure" or aside:
            return Offer()
        parent = moment.parent
        async with self._db.read() as tx:
            chapter = await chapter_at(tx, parent)
            later = await craft_wishes.later_wishes(tx, moment)
            pitch = await craft_wishes.pitch_after(
                tx, chapter, parent, moment.carried, inputs=moment.inputs, later=later
            )
        era = restating_key(chapter, parent)
        told = [
            _pace(moment, pitch),
            _section("rules", era, style=as_text(chapter.style) if chapter else ""),
            _section("temperature", era, temperature=pitch.temperature),
        ]
        why = "as asked" if pitch.density_asked else f"at pressure {pitch.pressure}"
        return Offer(
            current=told,
            reasons=[("Pace", f"{pitch.density}, {why}")],
            carries=pitch.carries,
        )


def _pace(moment: Moment, pitch: Pitch) -> Section:
    """Said with every reply, since a model otherwise keeps the length of its last."""
    story, language = "\n".join(moment.recent), moment.settings.language
    in_characters, density = counts_characters(story, language), pitch.density
    characters = "Chinese characters" if is_chinese(story, language) else "characters"
    key, unit = (
        f"{moment.parent.depth + 1} {moment.position}",
        characters if in_characters else "words",
    )
    if not moment.narrates:
        most = part_length(density, in_characters=in_characters)
        return _section("part", key, most=most, unit=unit)
    least, most = length_range(
        density,
        in_characters=in_characters,
        reply_tokens=moment.reply_tokens,
        after_parts=moment.position,
    )
    return _section("pace", key, density=density, least=least, most=most, unit=unit)


def _section(kind: str, key: str, **values: object) -> Section:
    text = render(__package__, "prompts/craft", kind=kind, **values)
    return Section("manner", f"{kind} {key}", text, order=_ORDER.index(kind))
