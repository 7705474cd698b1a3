"""How a speech is delivered, which decides who hears it."""

import re
from typing import Literal

from engine.canon.reading.words import is_han

Manner = Literal["", "aloud", "aside", "offstage", "hidden", "over"]
"""A hidden speaker may be on the stage or off it. "Over" is a voice-over."""

_MANNERS: dict[Manner, str] = {
    "aside": r"(?:\A|[,.;] |and )(?:aside|apart|whisper(?:s|ing)?\b.{0,12}\bto|thinking|thinks"
    r"|thought)\b"
    r"|\bto (?:him|her)self\b|旁白|独白|心想|内心|心声|暗想|自语|耳语|背白|背供",
    "over": r"\Av\.? ?o\b|voice[- ]?over|\bon (?:the )?(?:phone|radio|tv)\b|\bfiltered\b|画外"
    r"|电话[里中]|通讯",
    "offstage": r"\A(?:(?:from|calls|calling|speaks|sings|heard) ){0,2}(?:within|without|beneath"
    r"|outside|off(?:[- ]?stage)?)\W*\Z"
    r"|\A(?:within|off-?stage)\b|\b(?:from|in) (?:his|her|the next|another) (?:room|study)\W*\Z"
    r"|\A[在从自]?(?:幕[后内]|[门窗场屋]外|内)(?:[喊叫唱说应白声，]|\Z)",
    "hidden": r"\Ao\.? ?[sc]\b|\Abehind\b|\Aoff[- ]?screen",
    "aloud": r"\A(?:aloud|to|advancing|coming forward)\b|\A[对向]|大声|高声",
}
_PATTERNS = {manner: re.compile(pattern) for manner, pattern in _MANNERS.items()}
_FORM = re.compile(
    r"young(?:er)?|old(?:er)?|elderly|child|kid|teen(?:ager)?|adult|future|past|ghost|disguised"
    r"|(?:aged? )?\d{1,3}|as an? \w+|\w+ (?:form|version)"
)
_HAN_DELIVERY = re.compile(
    r"[笑哭泣怒叹惊喊叫唱说道问答想看望地着声语对向上下头手身眼脸气急慌呆愣续白]|[，、]"
    r"|沉默|犹豫|激动|高兴|开心|害羞|疑惑|严肃|紧张|无奈|平静|冷淡|温柔|得意|兴奋|尴尬|认真|皱眉"
    r"|停顿|离开|进"
)
_FAREWELL = re.compile(
    r"\b(?:good-?bye|bye|farewell|see you|i'm off|i(?:'ll| must| have to| should) (?:go"
    r"|be going))\b"
    r"|再见|告辞|我先?走了|先走一步|失陪",
    re.I,
)


def manner_of(direction: str) -> Manner:
    """Of a direction in lower case, within a speech."""
    opening = direction.strip()[:80]
    return next((manner for manner, way in _PATTERNS.items() if way.search(opening)), "")


def is_form(note: str, *, is_before_colon: bool) -> bool:
    """Whether a note in brackets after a name is a form of the person, like "young"."""
    note = note.strip().lower()
    if not is_han(note):
        return _FORM.fullmatch(note) is not None
    is_delivery = manner_of(note) or _HAN_DELIVERY.search(note)
    return is_before_colon and 1 < len(note) < 7 and not is_delivery


def is_farewell(words: str) -> bool:
    return _FAREWELL.search(words) is not None
