"""The words of a reply that can be shown before its first sentence has been judged.

They are plain narration that stops short of any player, so however the sentence goes on, they have
neither spoken nor acted for one. A quotation is never among them: its tag may be still to come.
"""

import re
from collections.abc import Sequence

from engine.prompt.agency import Guard
from engine.prompt.agency_moves import MARKS, SPEAKER

# An opening such as "Drawing the sword," may turn out to be a player's deed.
_ENGLISH = re.compile(
    r"\*?(?![A-Za-z]+ing\b)[A-Z][A-Za-z'’-]*(?: [A-Za-z][A-Za-z'’-]*){2,}(?=[ ,])"
)
_CHINESE = re.compile(r"\*?[\u4e00-\u9fff]{6,}")
_SOMEONE_ELSE = re.compile(
    r"(?i:\b(?:you|your|yours|yourself|i|me|my|we|us|our|user|player)\b)|[你您我咱]|玩家|用户"
    rf"|(?!{SPEAKER})[{MARKS}]"
)
_MOST_CHARACTERS = 160


def first_words(raw: str, guard: Guard, *, speaker: str, others: Sequence[str] = ()) -> str:
    """At least three whole words or six Chinese characters, or else nothing."""
    text = raw[:_MOST_CHARACTERS].lstrip()
    if not (_ENGLISH.match(text) or _CHINESE.match(text)):
        return ""
    if found := _SOMEONE_ELSE.search(guard.names(speaker, others).marked(text)):
        text = text[: found.start()]
    words = _ENGLISH.match(text) or _CHINESE.match(text)
    return words[0] if words else ""
