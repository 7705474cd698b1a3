"""Turns what the lead wrote into what players see: prose, and options for buttons."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass

from engine.files import one_line
from engine.names import name_key, shorten
from engine.prompt.agency import Guard, label, players_line
from engine.prompt.transcript import TAGS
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


def clean(
    raw: str, *, speaker: str, guard: Guard, complete: bool = True, others: Sequence[str] = ()
) -> Cleaned:
    """`complete` is false when the text was cut off, so that a half-written option is dropped.

    `others` are the rest of the cast, who speak for themselves.
    """
    players = [*guard.players, *others]
    text, options = _prose(raw, complete=complete)
    # A model often opens by repeating the player, which is no reason to lose the rest.
    while (line := players_line(text, players)) and not text[: line.start].strip():
        text = text[line.stop :]
    text = re.sub(rf"\A\s*{label([speaker])}[ \t]*", "", text)
    if line := players_line(text, players):
        return Cleaned(text[: line.start].strip(), (), overran=True)
    return Cleaned(text.strip(), options, overran=False)


def speaks_for(guard: Guard, raw: str) -> bool:
    """Whether `clean` would take a player's line out, from the start or from anywhere else."""
    return players_line(_prose(raw, complete=True)[0], guard.players) is not None


def _prose(raw: str, *, complete: bool) -> tuple[str, tuple[str, ...]]:
    text = without_echoes(without_updates(raw.replace("\x00", "")))
    return split_options(text, complete=complete)


def without_echoes(text: str, *, but: Container[str] = ()) -> str:
    """A model may copy the tagged notes that it was sent."""

    def kept(found: re.Match[str]) -> str:
        return found[0] if (found["tag"] or "").lower() in but else ""

    return _STRAY_TAG.sub(kept, _ECHOED.sub(kept, text))


def split_options(text: str, *, complete: bool = True) -> tuple[str, tuple[str, ...]]:
    """The text without its options blocks, and the options."""
    options: list[str] = []
    for block in _OPTIONS.finditer(text):
        lines = _OPTION_BREAK.split(block["body"])
        options += lines if block["end"] or complete else lines[:-1]
    return _STRAY_END.sub("", _OPTIONS.sub("", text)), tidy_options(options)


def whole_sentences(raw: str) -> str:
    """The part of a text in progress that can be judged, and so shown.

    Speech is held until the sentence around it ends, since that may give it to a player.
    """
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
