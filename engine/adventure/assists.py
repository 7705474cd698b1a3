"""The manners in which a player may have a move played, and the words that ask for each."""

import re
from dataclasses import dataclass
from typing import Any

from engine.locales import commas, tr, tr_later
from engine.names import name_key, pick
from engine.prompt.templates import render

MANNER_KEYS = ("manner", "dense")


@dataclass(frozen=True, slots=True)
class Manner:
    name: str
    """It is stored, and is in buttons' ids, so it never changes."""
    move: str
    """What a player is said to have asked for."""
    trigger: str
    dense: bool = False

    @property
    def details(self) -> dict[str, Any]:
        """For its input."""
        return {"manner": self.name} | ({"dense": True} if self.dense else {})

    def described(self, player: str) -> str:
        return render(__package__, "assist_manners", manner=self.name, name=player)


MANNERS = {
    one.name: one
    for one in (
        Manner(tr_later("bold"), tr_later("a bold move"), "主动1"),
        Manner(tr_later("strategic"), tr_later("a strategic move"), "主动2"),
        Manner(tr_later("yield to pressure"), tr_later("a move that yields to pressure"), "被动1"),
        Manner(tr_later("yield to feeling"), tr_later("a move that yields to feeling"), "被动2"),
        Manner(
            tr_later("dark in mind"), tr_later("a move that is dark in mind"), "黑暗1", dense=True
        ),
        Manner(
            tr_later("dark in deed"), tr_later("a move that is dark in deed"), "黑暗2", dense=True
        ),
        Manner(tr_later("plot turn"), tr_later("a turn of the plot"), "推进1"),
        Manner(tr_later("close-up"), tr_later("a close-up of the senses"), "推进2"),
    )
}
_BY_TRIGGER = {one.trigger: one for one in MANNERS.values()}
_ALSO_KNOWN_AS = {
    "strategy": "strategic",
    "pressure": "yield to pressure",
    "yielding to pressure": "yield to pressure",
    "feeling": "yield to feeling",
    "yielding to feeling": "yield to feeling",
    "mind": "dark in mind",
    "dark mind": "dark in mind",
    "deed": "dark in deed",
    "dark deed": "dark in deed",
    "plot": "plot turn",
    "twist": "plot turn",
    "turn of the plot": "plot turn",
    "close up": "close-up",
    "closeup": "close-up",
    "senses": "close-up",
}

_OFFER = re.compile(r"[\[［【(（]\s*[选選][项項]\s*[\]］】)）]")
_TRIGGER = re.compile(
    r"[/／]?\s*[帮幫]回\s*(?P<kind>主[动動]|被[动動]|黑暗|推[进進])\s*"
    r"(?P<number>[12１２一二])(?!\d|[下点點些](?!\w))"
    r"(?P<offer>\s*[选選][项項](?!\w))?[\s,，、:：.。!！~～]*(?P<wish>.*)",
    re.DOTALL,
)
_SIMPLIFIED = str.maketrans("動進１２一二", "动进1212")


@dataclass(frozen=True, slots=True)
class Asked:
    manner: Manner
    wish: str
    offer: bool
    """Whether directions are to be offered first."""


def asked_by(words: str) -> Asked | None:
    """What a message such as "/帮回主动1 [选项] 抢船桨" asks for."""
    words, marked = _OFFER.subn(" ", words)
    if not (found := _TRIGGER.fullmatch(words.strip())):
        return None
    manner = _BY_TRIGGER[(found["kind"] + found["number"]).translate(_SIMPLIFIED)]
    return Asked(manner, found["wish"], bool(marked or found["offer"]))


def manner_called(typed: str) -> Manner:
    if asked := asked_by(typed.strip()) or asked_by(f"帮回{typed.strip()}"):
        return asked.manner
    key = name_key(typed).rstrip(".!。").replace("_", " ")
    remedy = tr("The manners are: {items}.", items=commas(MANNERS))
    return MANNERS[pick(_ALSO_KNOWN_AS.get(key, key), MANNERS, of="manner", remedy=remedy)]
