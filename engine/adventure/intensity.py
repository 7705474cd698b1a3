"""How far a chapter's story may go."""

from typing import Literal, get_args

import sqlalchemy as sa

from engine.adventure.chapters import Chapter, chapter_at
from engine.adventure.steering_tables import intensities
from engine.locales import tr
from engine.names import name_key, pick
from engine.prompt.templates import render
from engine.store.database import Tx
from engine.story.settings import Settings
from engine.story.tree import Node

Level = Literal["green", "yellow", "red"]
LEVELS: tuple[Level, ...] = get_args(Level)

_IN_CHINESE: dict[str, Level] = {
    "绿": "green",
    "綠": "green",
    "黄": "yellow",
    "黃": "yellow",
    "红": "red",
    "紅": "red",
}
_CHOSEN = sa.select(intensities.c.level).where(intensities.c.node_id == sa.bindparam("node_id"))


def level_called(typed: str) -> Level:
    key = name_key(typed).rstrip(".!。色灯燈")
    names: dict[str, Level] = {one: one for one in LEVELS}
    remedy = tr("Choose green, yellow or red.")
    return _IN_CHINESE.get(key) or names[pick(key, names, of="intensity", remedy=remedy)]


def is_above(level: Level, other: Level) -> bool:
    return LEVELS.index(level) > LEVELS.index(other)


def lower_of(one: Level, other: Level) -> Level:
    return other if is_above(one, other) else one


def most_allowed(settings: Settings, *, age_restricted: bool) -> Level:
    return lower_of(settings.ceiling, "red" if age_restricted else "yellow")


async def chosen_in(tx: Tx, chapter: Chapter | None) -> Level:
    """What players have raised it to, whatever is allowed now."""
    level: Level | None = await tx.value(_CHOSEN, node_id=chapter.opened.id) if chapter else None
    return level or "green"


async def put_intensity(tx: Tx, chapter: Chapter, level: Level) -> None:
    await tx.put(intensities, node_id=chapter.opened.id, level=level)


async def intensity_at(tx: Tx, head: Node, settings: Settings, *, age_restricted: bool) -> Level:
    """The level in force. Give it the settings as they are now, so that a lower ceiling holds."""
    if (most := most_allowed(settings, age_restricted=age_restricted)) == "green":
        return most
    chapter = await chapter_at(tx, head)
    return lower_of(await chosen_in(tx, None if chapter and chapter.is_over else chapter), most)


def intensity_rule(level: Level) -> str:
    return render(__package__, "intensity", level=level)
