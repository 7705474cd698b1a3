"""How a speech is delivered, which decides who hears it."""

import re
from typing import Literal

Manner = Literal["", "aloud", "aside", "offstage", "hidden", "over"]
"""A hidden speaker may be on the stage or off it. "Over" is a voice-over."""

_MANNERS: dict[Manner, str] = {
    "aside": r"(?:\A|[,.;] |and )(?:aside|apart|whisper(?:s|ing)?\b.{0,12}\bto|thinking|thinks|thought)\b"
    r"|\bto (?:him|her)self\b|旁白|独白|心想|内心|心声|暗想|自语|耳语|背白|背供",
    "over": r"\Av\.? ?o\b|voice[- ]?over|\bon (?:the )?(?:phone|radio|tv)\b|\bfiltered\b|画外|电话[里中]|通讯",
    "offstage": r"(?:\A|(?:from|calls|calling|speaks|sings|heard) )(?:within|without|beneath|outside|off(?:[- ]?stage)?)\W*\Z"
    r"|\A(?:within|off-?stage)\b|\b(?:from|in) (?:his|her|the next|another) (?:room|study)\W*\Z"
    r"|幕后|幕内|[在门窗]外|\A在?内\Z|内声",
    "hidden": r"\Ao\.? ?[sc]\b|\Abehind\b|\Aoff[- ]?screen",
    "aloud": r"\A(?:aloud|to|advancing|coming forward)\b|\A[对向]|大声|高声",
}
_PATTERNS = {manner: re.compile(pattern) for manner, pattern in _MANNERS.items()}
_FAREWELL = re.compile(
    r"\b(?:good-?bye|bye|farewell|see you|i'm off|i(?:'ll| must| have to| should) (?:go|be going))\b"
    r"|再见|告辞|我先?走了|先走一步|失陪",
    re.I,
)


def manner_of(direction: str) -> Manner:
    """Of a direction in lower case, within a speech."""
    opening = direction.strip()[:80]
    return next((manner for manner, way in _PATTERNS.items() if way.search(opening)), "")


def is_farewell(words: str) -> bool:
    return _FAREWELL.search(words) is not None
