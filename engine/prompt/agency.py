"""Finds where the lead has begun to speak for a player."""

import re
from collections.abc import Sequence

_SAYS = "says|said|asks|asked|replies|replied|answers|answered|whispers|whispered|adds|added"
_SAYS_ZH = "(?:说道|问道|答道|说|问|回答)"


def label(names: Sequence[str]) -> str:
    """A pattern for "Name:" at the start of a line, in bold or not."""
    either = "|".join(map(re.escape, names))
    return rf"(?:\*\*(?:{either})(?:\*\*[:：]|[:：]\*\*)|(?:{either})[:：])"


def players_line(text: str, players: Sequence[str]) -> slice | None:
    """The first line that opens with a player's name as a label, or quotes speech as theirs.

    Fenced code is passed over, since a status panel may list the players.
    """
    if not players:
        return None
    name = "|".join(map(re.escape, players))
    speaks = re.compile(
        rf"^[ \t]*{label(players)}"
        rf"|[,!?…—][\"”][ *]+(?:(?:{_SAYS}) (?:{name})(?![\w'’])|(?:{name}) (?:{_SAYS})\b)"
        rf"|(?<![\w'’])(?:{name}) (?:{_SAYS})[,:]\*? [\"“]"
        rf"|(?:^|[。！？*])(?:{name}){_SAYS_ZH}[：，]\*?[“「]"
        rf"|[”」](?:{name}){_SAYS_ZH}[。，]"
    )
    start, fenced = 0, False
    for line in text.splitlines(keepends=True):
        fenced ^= line.count("```") % 2 == 1
        if not fenced and speaks.search(line):
            return slice(start, start + len(line))
        start += len(line)
    return None
