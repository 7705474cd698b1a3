"""What the co-author may do to which document."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from engine.files import one_line

Ruling = Literal["allow", "ask", "deny"]
Area = Literal[
    "top", "own", "library", "remembered", "history", "turns", "elsewhere", "outside", "unknown"
]
Readers = Literal["hosts", "anyone", "one player"]
"""Who can read the conversation. "one player" is a DM, where no admin is."""

_AREAS: dict[str, Area] = {
    "": "top",
    **dict.fromkeys(("chapters", "notes"), "own"),
    **dict.fromkeys(("card", "cast", "lore"), "library"),
    "remembered": "remembered",
    "history": "history",
    "turns": "turns",
    **dict.fromkeys(("chat", "chats", "server", "servers", "cards", "lorebooks"), "elsewhere"),
}
_OF_A_MACHINE = re.compile(r"\A(?:~|//|[a-z][a-z0-9+.-]*:)|://|\\|(?:\A|/)\.\.(?:/|\Z)", re.I)


@dataclass(frozen=True, slots=True)
class Verdict:
    ruling: Ruling
    reason: str = ""


_ALLOW = Verdict("allow")
_ASK = Verdict("ask", "The card and lore belong to the server, so an admin must approve a change.")
_FOLDERS = "Use list to see the documents, whose paths are like chapters/day-1 and notes/plan."
_NO_SUCH = Verdict("deny", f"There is no such folder. {_FOLDERS}")
_OTHERS = Verdict("deny", "Other chats and other servers are out of reach.")
_OUTSIDE = Verdict("deny", f"There is no file system and no network. {_FOLDERS}")
_PLAYED = Verdict("deny", "Played turns are never rewritten. Their text is under chapters/.")
_FIXED = Verdict("deny", "The history cannot be changed. A host can restore a checkpoint.")
_IN_PLAY = Verdict("deny", "The chat's own lore belongs to its turns, and is changed in play.")
_IN_PUBLIC = Verdict("deny", "Players can read this thread, so the card and lore are closed here.")
_NO_ADMIN = Verdict("deny", "The card and lore belong to the server, and a DM has no admin to ask.")

# To read, and to change.
_RULES: dict[Area, tuple[Verdict, Verdict]] = {
    "top": (_ALLOW, _NO_SUCH),
    "own": (_ALLOW, _ALLOW),
    "library": (_ALLOW, _ASK),
    "remembered": (_ALLOW, _IN_PLAY),
    "history": (_ALLOW, _FIXED),
    "turns": (_PLAYED, _PLAYED),
    "elsewhere": (_OTHERS, _OTHERS),
    "outside": (_OUTSIDE, _OUTSIDE),
    "unknown": (_NO_SUCH, _NO_SUCH),
}
_EXCEPTIONS: dict[tuple[Area, Readers], tuple[Verdict, Verdict]] = {
    ("library", "anyone"): (_IN_PUBLIC, _IN_PUBLIC),
    ("remembered", "anyone"): (_IN_PUBLIC, _IN_PUBLIC),
    ("library", "one player"): (_ALLOW, _NO_ADMIN),
}


def verdict(path: str, *, changes: bool, readers: Readers) -> Verdict:
    area = area_of(path)
    return _EXCEPTIONS.get((area, readers), _RULES[area])[changes]


def area_of(path: str) -> Area:
    plain = one_line(unicodedata.normalize("NFKC", path))
    if _OF_A_MACHINE.search(plain):
        return "outside"
    folder = tidy(plain).partition("/")[0].lower()
    return _AREAS.get(folder, "outside" if plain.startswith("/") else "unknown")


def tidy(path: str) -> str:
    """Without the slashes and dots that models put round a name."""
    parts = (part.strip() for part in one_line(path).split("/"))
    return "/".join(part for part in parts if part not in ("", "."))
