"""Cutting a script into the passages that are searched. All of a passage has the same witnesses."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from engine.canon.work import Script
from engine.names import name_key
from engine.settlement.answers import sentences

MOST_LINES = 5
MOST_BYTES = 480
"""Of UTF-8, which counts a Chinese character as three letters, much as a model does."""
PER_SCRIPT = 1 << 20
"""A passage's order on the shelf is its script's id times this, and its number."""

_HAN = "\u2e80-\u9fff\uff00-\uffef"
_WRAP = re.compile(rf"(?<=[{_HAN}])[ \t]*+\n[ \t]*+(?=[{_HAN}])")
_NUMBERING = re.compile(r"\b(?:act|scene) \w+|\b(?:int|ext)\b|第\w{1,3}[幕场]", re.IGNORECASE)
_LONGEST_SETTING = 100
_OLD_ENDING = re.compile(r"(?<=[a-z]{3})(?:'st|'t|eth)\b")
# Old stop words, and turns of phrase that have nothing to do with praying, marrying or lords.
_OLD_WORD = re.compile(
    r"\b(?:thou|thee|thy|thine|ye|hath|hast|doth|dost|tis|shalt|wilt|i pray|pray(?= you| thee|,)"
    r"|marry(?=,)|i' ?faith|my (?:good )?lord)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Cut:
    first: int
    last: int
    text: str
    """Its lines as they stand, or a part of one very long line."""
    scene: int
    speakers: tuple[str, ...]
    present: frozenset[str]
    speaking_on: str = ""
    """Who speaks its first line, if that is in the middle of a speech and so does not say."""


def unwrapped(text: str) -> str:
    """On one line. A hard wrap may fall inside a Chinese word."""
    return " ".join(_WRAP.sub("", text).split())


def searchable(text: str) -> str:
    """In the words that a player would use: "speaketh" is "speak"."""
    return _OLD_WORD.sub("", _OLD_ENDING.sub("", unwrapped(text).replace("’", "'")))


def setting(script: Script, passage: Cut) -> str:
    """Where its scene's heading says that it happens. A chapter's tells of the whole chapter."""
    title = "" if script.form == "prose" else script.scenes[passage.scene].title
    return _NUMBERING.sub("", title[:_LONGEST_SETTING])


def cut(script: Script) -> list[Cut]:
    found: list[Cut] = []
    for piece in _pieces(script):
        if found and (both := _joined(found[-1], piece)):
            found[-1] = both
        else:
            found.append(piece)
    return found


def _joined(one: Cut, later: Cut) -> Cut | None:
    if (one.scene, one.present) != (later.scene, later.present):
        return None
    text = one.text + "\n" * (later.first - one.last) + later.text
    if later.last - one.first >= MOST_LINES or len(text.encode()) > MOST_BYTES:
        return None
    speakers = tuple(dict.fromkeys([*one.speakers, *later.speakers]))
    return replace(one, last=later.last, text=text, speakers=speakers)


def _pieces(script: Script) -> Iterator[Cut]:
    for at, scene in enumerate(script.scenes):
        before: tuple[str, ...] = ()
        for beat in scene.beats:
            speaker = "" if script.form == "prose" else next(iter(beat.speakers), "")
            # A direction, or someone's coming or going, divides a speech into beats.
            has_begun = beat.speakers == before and not _has_cue(script, beat.first, speaker)
            before = beat.speakers or before
            for number in range(beat.first, beat.last + 1):
                for part in _parts(script.text.lines[number - 1].rstrip()):
                    speaking_on = speaker if has_begun else ""
                    yield Cut(number, number, part, at, beat.speakers, beat.present, speaking_on)
                    has_begun = True


def _has_cue(script: Script, number: int, speaker: str) -> bool:
    opening = script.text.lines[number - 1].lstrip(" \t*_@【")
    return name_key(opening[: 2 * len(speaker)]).startswith(name_key(speaker))


def _parts(line: str) -> Sequence[str]:
    if len(line.encode()) <= MOST_BYTES:
        return [line] if line else []
    return [
        sentence[at : at + MOST_BYTES]
        for sentence in sentences(line)
        for at in range(0, len(sentence), MOST_BYTES)
    ]
