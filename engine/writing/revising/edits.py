"""Replacing one passage of a text, which a model has quoted more or less as it stands."""

import re

from engine.files import one_line
from engine.models.tools import BadCall
from engine.names import shorten
from engine.prompt.sentences import pieces
from engine.writing.revising.forms import changed_alike, plain

_LONGEST_HINT = 200
_LEAST_LIKENESS = 0.25
_UNSEEN = re.compile(r"[\s*\\]")
_STOPS = (".", "。")
_PAIRS = (("*", "*"), ('"', '"'), ("“", "”"), ("「", "」"))


def replaced(text: str, old: str, new: str) -> str:
    """The text with its one `old` as `new`, and all else as it was. Raises `BadCall`.

    If it is not there exactly, case, quotation marks, white space, asterisks and the width of
    marks are overlooked, and those of the text are kept.
    """
    old, new = _without_a_false_stop(text, old, new)
    start, end = located(text, old)
    passage = text[start:end]
    if passage != old:
        new = _in_the_manner_of(passage, old.strip(), new.strip())
    if _bare(passage) and not _bare(new):
        return _closed_up(text[:start], new, text[end:])
    return text[:start] + new + text[end:]


def located(text: str, old: str) -> tuple[int, int]:
    """Where the one passage starts and ends. Raises `BadCall`."""
    if not old.strip():
        raise BadCall("Quote the passage that is to be replaced.")
    if old in text:
        start = _only_place(text, old)
        return start, start + len(old)
    bare = [_bare(character) for character in text]
    sought, whole = "".join(map(_bare, old)), "".join(bare)
    if not sought or sought not in whole:
        nearest = _nearest(text, old)
        hint = f"The nearest is: {nearest}" if nearest else "Copy it exactly as it stands."
        raise BadCall(f"That passage was not found. {hint}")
    start = _only_place(whole, sought)
    origins = [at for at, characters in enumerate(bare) for _ in characters]
    return origins[start], origins[start + len(sought) - 1] + 1


def _without_a_false_stop(text: str, old: str, new: str) -> tuple[str, str]:
    """A model that quotes half a sentence often ends it with a full stop."""
    if old in text or not old.endswith(_STOPS):
        return old, new
    whole, half = _bare(text), _bare(old[:-1])
    is_false = half and half in whole and _bare(old) not in whole
    return (old[:-1], new.removesuffix(old[-1])) if is_false else (old, new)


def _bare(text: str) -> str:
    return _UNSEEN.sub("", plain(text))


def _only_place(text: str, sought: str) -> int:
    start = text.index(sought)
    if text.find(sought, start + 1) >= 0:
        times = max(2, text.count(sought))
        raise BadCall(f"That passage was found {times} times. Quote more of it, to single one out.")
    return start


def _in_the_manner_of(passage: str, old: str, new: str) -> str:
    """An action that begins or ends within the passage still does."""
    if passage[0].isupper() and old[0].islower() and new[:1] != old[0]:
        new = new[:1].upper() + new[1:]
    alike = changed_alike(old, new, passage)
    if alike is not None and alike.count("*") % 2 == passage.count("*") % 2:
        return alike
    return new.replace("*", "") + "*" * (passage.count("*") % 2)


def _closed_up(before: str, left: str, after: str) -> str:
    """A deletion leaves no empty pair of marks, and no double gap."""
    after = "*" * (left.count("*") % 2) + after
    for opening, closing in _PAIRS:
        opened = before.count(opening) % 2 if opening == closing else before.endswith(opening)
        if opened and before.endswith(opening):
            after = after.lstrip(" ")
            if after.startswith(closing):
                before, after = before[:-1], after[1:]
        elif opened and after.startswith(closing):
            before = before.rstrip(" ")
    head, tail = before.rstrip(), after.lstrip()
    gaps = (before[len(head) :], left.replace("*", ""), after[: len(after) - len(tail)])
    gap = max(gaps, key=lambda one: (one.count("\n"), bool(one)))
    return head + gap + tail if head and tail else head + tail


def _nearest(text: str, old: str) -> str:
    sought = _pairs_in(old)

    def likeness(sentence: str) -> float:
        own = _pairs_in(sentence)
        return len(own & sought) / (len(own | sought) or 1)

    best = max(pieces(text), key=likeness, default="")
    return shorten(one_line(best), _LONGEST_HINT) if likeness(best) >= _LEAST_LIKENESS else ""


def _pairs_in(text: str) -> set[str]:
    bare = _bare(text)
    return {bare[at : at + 2] for at in range(len(bare) - 1)}
