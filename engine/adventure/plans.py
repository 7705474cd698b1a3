"""What a chapter sets out to do, and what must be known before the first can open."""

import re
from typing import Literal

from pydantic import BaseModel

from engine.errors import PlayError
from engine.locales import tr
from engine.names import name_key

Temperature = Literal["cold", "warm", "hot"]
Need = Literal["premise", "characters", "others"]

HOOKED_CHAPTERS = 3
MAX_STEPS = 5
MAX_PLAN_LENGTH = 400
MAX_SETUP_LENGTH = 1000

_WORDS: dict[Temperature, str] = {
    "cold": r"\b(?:cold|cool)\b|冷",
    "warm": r"\bwarm\b|[温溫暖](?!度)",
    "hot": r"\bhot\b|[热熱]",
}
_STEP = re.compile("|".join(f"(?P<{name}>{words})" for name, words in _WORDS.items()), re.ASCII)


class Plan(BaseModel, frozen=True):
    """Stored as JSON, so fields are only ever added."""

    direction: str
    goal: str
    """What the chapter must achieve."""
    curve: tuple[Temperature, ...] = ("cold", "warm", "hot")
    """Its emotional temperature, from start to end. It has at least one step."""


class Setup(BaseModel, frozen=True):
    """What players said where the card and their personas were silent. Stored as JSON."""

    premise: str = ""
    characters: str = ""
    others: str = ""


def temperatures_in(text: str) -> list[Temperature]:
    found = (step.groupdict() for step in _STEP.finditer(name_key(text)))
    return [name for step in found for name in _WORDS if step[name]]


def read_curve(typed: str) -> tuple[Temperature, ...]:
    """Such as "Cold, warm → HOT" or "冷温热"."""
    if not 1 <= len(steps := temperatures_in(typed)) <= MAX_STEPS:
        raise PlayError(
            tr(
                "A curve has one to {max_steps} steps, each cold, warm or hot.", max_steps=MAX_STEPS
            ),
            remedy=tr("Such as: cold, warm, hot."),
        )
    return tuple(steps)
