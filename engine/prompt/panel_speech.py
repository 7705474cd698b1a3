"""A panel may tell how a player is, but may no more speak for them than the prose may."""

import re
from collections.abc import Sequence

from engine.prompt.agency import Guard, oversteps
from engine.prompt.agency_names import Names
from engine.prompt.panel_finding import find_panels
from engine.prompt.panel_rows import Row, cells, is_heading, rows_of

_WORDS_BETWEEN_TAGS = re.compile(r"(?P<tag></?[^<>\n]{1,200}>)|[^<\n]+\n?")
_SPEECH = re.compile(
    r"""^\W{0,2}["“「]|[?？!！]|\b(?:I|[Ww]e|[Mm]y|[Ll]et['’]s)\b|[我咱]|[吧吗呢啊]。?$"""
    r"|^(?:Yes|No|Sure|Okay|Fine|Please|Thanks)[,.] ?\w"
)
_DESCRIBES = re.compile(
    r"\d|^\W*\w+(?:ed|ing|ly|s)\b|^\W*\w+\W*$|\b(?:s?he|they|h[ie][sr]|and)\b|[他她，、]|^.{0,5}$",
    re.I,
)
_QUOTES = re.compile('["“「]')
_SAYS = re.compile(r"\b(?:says?|said|speech|dialogue|repl(?:y|ies))\b|台词|说|回答", re.IGNORECASE)
_YOU = re.compile(r"you|user|player|你|玩家|用户", re.IGNORECASE)


def masked(text: str, *, unfinished: bool) -> str:
    """With spaces for its panels, so that the prose keeps its positions."""
    pieces, at = [], 0
    for panel in find_panels(text, unfinished=unfinished):
        pieces += [text[at : panel.start], re.sub(r"[^\n]", " ", text[panel.start : panel.end])]
        at = panel.end
    return "".join([*pieces, text[at:]])


def without_speech(text: str, guard: Guard, *, speaker: str, unfinished: bool, after: int) -> str:
    """Without the lines of its panels that put words in a player's mouth, from `after` on."""
    panels = find_panels(text, unfinished=unfinished) if guard.players else []
    if not panels:
        return text
    names = guard.names(speaker)
    under_a_player = False

    def kept(found: re.Match[str]) -> str:
        nonlocal under_a_player
        if found["tag"]:
            return found[0]
        line = found[0].strip()
        rows = cells(line)
        if not any(row.value for row in rows) and (rows or is_heading(line)):
            under_a_player = names.names_a_player(line)
            return found[0]
        if under_a_player and _QUOTES.match(line):
            return ""
        if guard.labels_only:
            quoted = any(_QUOTES.match(row.value) for row in rows)
            return "" if quoted and any(oversteps(line, guard, speaker=speaker)) else found[0]
        if _is_speech(rows, names, under_a_player=under_a_player):
            return ""
        # A row's name is no label here, and the rest is read as prose is.
        prose = [row.value for row in rows if _QUOTES.search(row.value)] if rows else [line]
        overstepped = any(any(oversteps(one, guard, speaker=speaker)) for one in prose)
        return "" if overstepped else found[0]

    pieces, at = [], 0
    for panel in panels:
        under_a_player = False
        start = min(max(panel.start, after), panel.end)
        block = _WORDS_BETWEEN_TAGS.sub(kept, text[start : panel.end])
        # In JSON or a table, speech has no line of its own, and takes the panel with it.
        spoken = not guard.labels_only and _is_speech(rows_of(block), names, under_a_player=False)
        pieces += [text[at:start], "" if spoken else block]
        at = panel.end
    return "".join([*pieces, text[at:]])


def _is_speech(rows: Sequence[Row], names: Names, *, under_a_player: bool) -> bool:
    for row in rows:
        theirs = names.names_a_player(row.name) or _YOU.fullmatch(row.name)
        if theirs and _SPEECH.search(row.value):
            return True
        is_label = theirs and len(names.marked(row.name).strip()) == 1
        if is_label and row.is_sentence and not _DESCRIBES.search(row.value):
            return True
        if (theirs or under_a_player) and _SAYS.search(row.name) and row.value:
            return True
    return False
