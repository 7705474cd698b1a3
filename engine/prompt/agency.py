"""Finds where the lead has begun to speak for a player."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

_SAYS = "says|said|asks|asked|replies|replied|answers|answered|whispers|whispered|adds|added"
_SAYS_ZH = "(?:说道|问道|答道|说|问|回答)"
_SENTENCE_END = re.compile(r"""[.!?][*_"”]*\s""")
_PANEL_TAG = re.compile(
    r"<(/?)(?:[\w-]{0,20}?(?:stat(?:us|s)|tracker|panel|info|inventory|sheet|summary|状态|面板)"
    r"[\w-]{0,20}|details|table|hud)(?: [^<>]{0,200})?>",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Guard:
    players: Sequence[str]
    """Those whom the reply may not speak for."""


def label(names: Sequence[str]) -> str:
    """A pattern for "Name:" at the start of a line, in bold or not."""
    either = "|".join(map(re.escape, names))
    return rf"(?:\*\*(?:{either})(?:\*\*[:：]|[:：]\*\*)|(?:{either})[:：])"


def players_line(text: str, players: Sequence[str]) -> slice | None:
    """From where a player's name is first a label, or speech is given to them, to the line's end.

    Fenced code and tagged status panels are passed over, since they may list the players.
    """
    if not players:
        return None
    name = "|".join(map(re.escape, players))
    speaks = re.compile(
        rf"^[ \t]*{label(players)}"
        rf"|(?P<after>[,!?…—][\"”])[ *]+"
        rf"(?:(?:{_SAYS}) (?:{name})(?![\w'’])|(?:{name}) (?:{_SAYS})\b)"
        rf"|(?<![\w'’])(?P<before>{name}) (?:{_SAYS})[,:]\*? [\"“]"
        rf"|(?<![^。！？*])(?:{name}){_SAYS_ZH}[：，]\*?[“「]"
        rf"|(?P<after_zh>[”」])(?:{name}){_SAYS_ZH}[。，]"
    )
    start, fenced, panels = 0, False, 0
    for line in text.splitlines(keepends=True):
        fenced ^= line.count("```") % 2 == 1
        for tag in _PANEL_TAG.finditer(line):
            panels = max(0, panels - 1) if tag[1] else panels + 1
        if not (fenced or panels) and (found := speaks.search(line)):
            begins = found.start()
            if found["after"] or found["after_zh"]:
                begins = max(0, *(line.rfind(quote, 0, begins) for quote in '"“「'))
            elif found["before"]:
                ends = [end.end() for end in _SENTENCE_END.finditer(line, 0, begins)]
                begins = max(ends, default=0)
            return slice(start + begins, start + len(line))
        start += len(line)
    return None
