"""What the manner of a passage says of it, whatever is asked. These are stored with it."""

import re
from enum import IntFlag, auto

from engine.search.asking import questions_of
from engine.search.terms import terms


class Cue(IntFlag):
    TIME = auto()
    """It says when something happened."""
    SPAN = auto()
    """It says for how long."""
    NEWS = auto()
    """Its speaker tells of something that they did."""
    OWN = auto()
    """It is more about its speaker than about the listener."""
    NAMES = auto()
    ASKS = auto()
    ENDS_ASKING = auto()
    NARRATED = auto()
    """It is in the third person, so it is about whomever it names."""


_READ_CHARACTERS = 4000
_WEEKDAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_TIME = re.compile(
    rf"\b(?:yesterday|today|tonight|tomorrow|ago|recently|{_WEEKDAY}|(?:19|20)\d\d"
    r"|(?:last|next|this|past|other) (?:night|week|weekend|month|year|summer|winter|spring|fall"
    r"|autumn|day|morning))\b|[昨前今明][天晚夜日]|[上下]个?(?:周|星期|月)|[去今明]年|[天年月周]前|最近"
)
_SPAN = re.compile(r"\b(?:years?|months?|weeks?|days|hours|since)\b|[几两三半\d]个?[年月天周]")
_NEWS = re.compile(
    r"\b(?:i|we)(?:['’]ve| have)? (?:\w+ )?(?:\w+ed|went|got|had|took|made|was|were|met|saw|found"
    r"|won|bought)\b|我[^，。？！]{1,8}[了过]"
)
_FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our)\b|我")
_SECOND_PERSON = re.compile(r"\b(?:you|your)\b|[你您]")
_NARRATION = re.compile(r"\b(?:he|she|his|her)\b|[他她*\"“「]")
_SPEECH = re.compile(r'"[^"]*"|“[^“”]*”|「[^「」]*」')
_NAME = re.compile(r'(?<=[a-z] )[A-Z][a-z]|(?<=[a-z] )"[A-Z]|《|名[叫为]|叫[做作]')
_ENDS_ASKING = re.compile(r"[?？][\s\"”」*_]*(?:\[[^\[\]]*\]\s*)?\Z")


def cues_of(text: str) -> Cue:
    start = text[:_READ_CHARACTERS]
    lower = start.lower()
    told = _SPEECH.sub('"', lower)
    personal = _FIRST_PERSON.search(told) or _SECOND_PERSON.search(told)
    found = {
        Cue.TIME: _TIME.search(lower),
        Cue.SPAN: _SPAN.search(lower),
        Cue.NEWS: _NEWS.search(lower),
        Cue.OWN: len(_FIRST_PERSON.findall(lower)) > len(_SECOND_PERSON.findall(lower)),
        Cue.NAMES: _NAME.search(start),
        Cue.ASKS: "?" in text or "？" in text,
        Cue.ENDS_ASKING: _ENDS_ASKING.search(text[-300:]),
        Cue.NARRATED: not personal and _NARRATION.search(told),
    }
    return Cue(sum(cue.value for cue, holds in found.items() if holds))


def asked_terms(text: str) -> list[str]:
    """The terms of the questions near its end, which the next passage may answer."""
    return terms(" ".join(questions_of(text[-500:])))
