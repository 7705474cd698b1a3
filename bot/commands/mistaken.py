"""A command that was sent as a plain message, which characters would otherwise hear."""

import difflib
import re
import unicodedata

from bot.commands.catalogue import COMMANDS, GROUPS, KNOWN_AS
from engine.locales import LANGUAGES, joined, mention, tr
from engine.locales.catalogues import picker_name

_SLASHED = re.compile(r"/([a-z]+(?: [a-z]+){0,2})(?![a-z/])")
_LONGEST_READ = 100
# Only this one is looked for under a slip of the finger, since its words are a secret.
_WHISPER = "whisper"
# The last word of most other commands could open an emote, such as "/set down the oar".
_NO_EMOTES = (
    _WHISPER,
    "sheet",
    "assist",
    "impersonate",
    "safety",
    "density",
    "intensity",
    "revise",
    "btw",
)


def advice_for(words: str) -> str:
    """Empty unless they open with a command's name, or the end of one. It never repeats them."""
    opening = " ".join(unicodedata.normalize("NFKC", words[:_LONGEST_READ]).lower().split())
    found = _SLASHED.match(opening)
    names = _meant(found[1].split(), alone=found[0] == opening) if found else _localised(opening)
    if not names:
        return ""
    return tr(
        "That was sent as a message and not as a command, so it is not part of the story. Type `/`"
        " and pick {commands} from the list that opens.",
        commands=joined(tr(" or "), map(mention, names)),
    )


def _localised(opening: str) -> list[str]:
    """By the name in another language's picker. Chinese may run on after it with no space."""
    if not opening.startswith("/"):
        return []
    for locale in LANGUAGES.values():
        for name in sorted((*COMMANDS, *GROUPS), key=len, reverse=True):
            if len(local := picker_name(name, locale)) < len(name.split()):
                continue
            if opening[1:].split()[: len(local)] == local:
                return [name]
            if name.endswith(_WHISPER) and opening.startswith(f"/{local[-1]}"):
                return [name]
    return []


def _meant(typed: list[str], *, alone: bool) -> list[str]:
    if typed[0] in KNOWN_AS:
        return [KNOWN_AS[typed[0]]]
    if difflib.get_close_matches(typed[0], [_WHISPER], cutoff=0.85):
        typed = [_WHISPER]
    names = [*COMMANDS, *GROUPS]
    for count in range(len(typed), 0, -1):
        if (name := " ".join(typed[:count])) in names:
            return [name]
        ending = [one for one in names if one.endswith(f" {name}")]
        if ending and (count > 1 or name in _NO_EMOTES or (alone and count == len(typed))):
            return ending
    return []
