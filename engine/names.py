"""Names as people type them: the same in any case, width or spacing."""

import difflib
import re
import unicodedata
from collections.abc import Iterable

from engine.errors import PlayError
from engine.files import one_line
from engine.locales import joined, tr, trc

# Discord's limit for a thread's name, and for an autocomplete choice.
MAX_NAME_LENGTH = 100

_NUMBER = re.compile(r" \(\d+\)\Z")


def name_key(name: str) -> str:
    """What two spellings of one name have in common."""
    return one_line(unicodedata.normalize("NFKC", name)).casefold().replace("’", "'")


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def counted(count: int, one: str, many: str = "") -> str:
    """Always in English, for a model or the operator. Players get `trn`."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def checked_name(name: str, *, of: str, limit: int = MAX_NAME_LENGTH) -> str:
    name, noun = one_line(name), trc("noun", of)
    if not name:
        raise PlayError(tr("A {noun} needs a name.", noun=noun))
    check_length(name, limit, of=tr("A {noun}'s name", noun=noun))
    return name


def check_length(text: str, limit: int, *, of: str) -> None:
    if len(text) > limit:
        raise PlayError(
            tr(
                "{noun} can have {limit:,} characters, and this has {length:,}.",
                noun=trc("noun", of),
                limit=limit,
                length=len(text),
            )
        )


def unused_name(name: str, taken: Iterable[str]) -> str:
    """The name itself, or "name (2)", "name (3)" and so on."""
    keys = {name_key(other) for other in taken}
    candidate, number = name, 1
    while name_key(candidate) in keys:
        number += 1
        candidate = numbered_name(name, number)
    return candidate


def numbered_name(name: str, number: int) -> str:
    """The first of a name has no number."""
    suffix = f" ({number})"
    return shorten(name, MAX_NAME_LENGTH - len(suffix)) + suffix if number > 1 else name


def name_keys(name: str) -> set[str]:
    """Its key, and that of the name that `unused_name` may have numbered to make it."""
    return {name_key(name), name_key(_NUMBER.sub("", name))}


def matching(typed: str, names: Iterable[str]) -> list[str]:
    """The names that contain what was typed, those that start with it first."""
    key = name_key(typed)
    found = [name for name in names if key in name_key(name)]
    return sorted(found, key=lambda name: not name_key(name).startswith(key))


def pick(typed: str, names: Iterable[str], *, of: str, remedy: str) -> str:
    """The one name that was meant. Anything less than the whole name only earns a suggestion."""
    if not name_key(typed):
        raise PlayError(tr("Which {noun}?", noun=trc("noun", of)), remedy=remedy)
    by_key = {name_key(name): name for name in names}
    if name_key(typed) in by_key:
        return by_key[name_key(typed)]
    close = matching(typed, by_key.values())[:3] or [
        by_key[key] for key in difflib.get_close_matches(name_key(typed), by_key)
    ]
    guesses = joined(tr(" or "), (f"“{name}”" for name in close))
    raise PlayError(
        tr(
            "There is no {noun} called “{name}”.",
            noun=trc("noun", of),
            name=shorten(typed, MAX_NAME_LENGTH),
        ),
        remedy=tr("Did you mean {guesses}?", guesses=guesses) if close else remedy,
    )
