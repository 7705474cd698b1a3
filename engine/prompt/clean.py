"""Turns what the lead wrote into what players see: prose, and options for buttons."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from engine.files import one_line
from engine.names import name_key, shorten
from engine.prompt.agency import Guard, label, oversteps, settled
from engine.prompt.agency_lines import open_quote
from engine.prompt.panel_speech import masked, without_speech
from engine.prompt.panels import gap_after_panel, without_panels
from engine.prompt.transcript import EARLIER, OPENING, PANEL_ALONE, SILENCE, TAGS
from engine.prompt.unfinished import rounded_off
from engine.prompt.update_blocks import without_updates

MAX_OPTIONS = 9
MAX_OPTION_LENGTH = 300


def _block(tag: str) -> re.Pattern[str]:
    """A tagged block, or as much of it as has been written."""
    return re.compile(
        rf"(?:^```\w*\n)?(?:\*\*)?< ?(?P<tag>{tag}) ?>(?:\*\*)?(?P<body>.*?)"
        r"(?P<end>(?:\*\*)?< ?/ ?(?P=tag) ?>(?:\*\*)?(?:\n```$)?|\Z)",
        re.IGNORECASE | re.DOTALL | re.MULTILINE,
    )


_OPTIONS = _block("options")
_ECHOED = _block("|".join(TAGS))
_STRAY_TAG = re.compile(rf"< ?/ ?(?P<tag>{'|'.join(TAGS)}) ?>|</?[a-z]{{0,8}}\Z", re.IGNORECASE)
_MARKERS = "|".join(map(re.escape, (OPENING, EARLIER, SILENCE, PANEL_ALONE)))
_MARKER = re.compile(rf"(\*{{0,2}})(?:{_MARKERS})\1\s*", re.IGNORECASE)
_STRAY_END = re.compile(r"< ?/ ?options ?>", re.IGNORECASE)
_OPTION_BREAK = re.compile(r"\n|</?option>", re.IGNORECASE)
_BULLET = re.compile(
    r"^(?:[-*•+]\s+|\(?\d{1,2}(?:[.):]\s+|[.、．）](?!\d))|[A-Ea-e][.)]\s+|\[\d\]\s*)"
)
_MARK = re.compile(r"""["“”「」]|[.!?…][*_)]*(?=\s)|[。！？][*_）]*|\n""")
# Prose with no full stop in sight is released at a space instead.
_LONGEST_HOLD = 160


@dataclass(frozen=True, slots=True)
class Cleaned:
    text: str
    options: tuple[str, ...]
    overran: bool
    """The lead began a player's line. Nothing from there on is kept."""
    cut: bool = False
    """It overran, or another's line was left out of its opening or of a panel."""


def clean(
    raw: str,
    *,
    speaker: str,
    guard: Guard,
    complete: bool = True,
    others: Sequence[str] = (),
    inside: str = "",
    panel: str = "",
) -> Cleaned:
    """`complete` is false when the text was cut off, so that a half-written option is dropped.

    `others` are the rest of the cast, who speak for themselves. `inside` is the quotation mark
    that was left open by the reply which this continues, and `panel` the status block.
    """
    text, options = _prose(raw, complete=complete)
    own_label = re.compile(rf"\s*{label([speaker])}[ \t]*")
    if found := own_label.match(text):
        text = text[found.end() :]
    before, begins = panel and panel + (gap_after_panel(panel, text.lstrip()) or " "), 0
    whole = without_speech(
        before + text, guard, speaker=speaker, unfinished=not complete, after=len(before)
    )
    silenced, text = len(whole) < len(before + text), whole[len(before) :]
    prose = masked(whole, unfinished=not complete)[len(before) :]
    for found_at in oversteps(inside + prose, guard, speaker=speaker, others=others):
        start = max(found_at.start - len(inside), begins)
        # A model often opens by repeating the player, which is no reason to lose the rest.
        if found_at.repeats and not text[begins:start].strip():
            begins = found_at.line_end - len(inside)
            begins = found.end() if (found := own_label.match(text, begins)) else begins
            continue
        kept = rounded_off(text[begins:start], mid_sentence=text[start - 1 : start] != "\n")
        # Its options would follow from what the player never did.
        has_prose = any(map(str.isalnum, without_panels(kept)))
        return Cleaned(kept if has_prose else "", (), overran=True, cut=True)
    return Cleaned(text[begins:].strip(), options, overran=False, cut=begins > 0 or silenced)


def _prose(raw: str, *, complete: bool) -> tuple[str, tuple[str, ...]]:
    text = without_echoes(without_updates(raw.replace("\x00", "")))
    return split_options(text, complete=complete)


def without_echoes(text: str, *, but: Container[str] = ()) -> str:
    """A model may copy the tagged notes and the markers that it was sent."""

    def kept(found: re.Match[str]) -> str:
        return found[0] if (found["tag"] or "").lower() in but else ""

    return _STRAY_TAG.sub(kept, _ECHOED.sub(kept, _MARKER.sub("", text)))


def split_options(text: str, *, complete: bool = True) -> tuple[str, tuple[str, ...]]:
    """The text without its options blocks, and the options."""
    options: list[str] = []
    for block in _OPTIONS.finditer(text):
        lines = _OPTION_BREAK.split(block["body"])
        options += lines if block["end"] or complete else lines[:-1]
    return _STRAY_END.sub("", _OPTIONS.sub("", text)), tidy_options(options)


def judged(raw: str, guard: Guard, *, others: Sequence[str] = ()) -> str:
    """The part of a text in progress whose verdict is in, and that can so be shown."""
    if guard.labels_only or not guard.players:
        return whole_sentences(raw)
    end = settled(raw, guard, others=others)
    if len(raw) - end > _LONGEST_HOLD and not (_MARK.search(raw, end) or open_quote(raw[end:])):
        return whole_sentences(raw)
    return raw[:end]


def whole_sentences(raw: str) -> str:
    """Up to the last full stop that is outside a quotation, unless that is far back."""
    end, speaking = 0, False
    for mark in _MARK.finditer(raw):
        if mark[0] in '"“”「」':
            speaking = mark[0] in "“「" or (mark[0] == '"' and not speaking)
        elif mark[0] == "\n" or not speaking:
            end, speaking = mark.end(), False
    if len(raw) - end > _LONGEST_HOLD:
        end = max(raw.rfind(" "), raw.rfind("，") + 1, len(raw) - _LONGEST_HOLD // 2)
    return raw[:end]


def tidy_options(lines: Sequence[str]) -> tuple[str, ...]:
    """Without bullets or repeats, and as many and as long as buttons allow."""
    options: dict[str, str] = {}
    for line in lines:
        option = _BULLET.sub("", one_line(line)).strip()
        if bold := re.fullmatch(r"\*\*([^*]+)\*\*", option):
            option = bold[1]
        if any(character.isalnum() for character in option):
            options.setdefault(name_key(option), shorten(option, MAX_OPTION_LENGTH))
    return tuple(options.values())[:MAX_OPTIONS]
