"""The gettext catalogues. They are read as they are written, so there is nothing to compile."""

import asyncio
import gettext
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from string import Formatter
from typing import Literal

Locale = Literal["en", "zh_CN"]
Domain = Literal["messages", "commands"]
"""`commands` is what Discord's picker shows, and is all that a start has to read."""

_MENTION = re.compile(r"`/([a-z][a-z -]*)[^`]*` ?")


@dataclass(frozen=True, slots=True)
class Catalogue:
    forms: Mapping[tuple[str | None, str], tuple[str, ...]]
    """By context and English text."""
    plural: Callable[[int], int] = lambda _: 0

    def find(self, message: str, context: str | None = None, count: int = 1) -> str | None:
        forms = self.forms.get((context, message))
        return forms[min(self.plural(count), len(forms) - 1)] if forms else None


_read: dict[tuple[Locale, Domain], Catalogue] = {
    ("en", "messages"): Catalogue({}),
    ("en", "commands"): Catalogue({}),
}
_reading = threading.RLock()


def path_of(locale: Locale, domain: Domain) -> Path:
    return Path(__file__).parent / locale / f"{domain}.po"


def catalogue(locale: Locale, domain: Domain = "messages") -> Catalogue:
    if (locale, domain) not in _read:
        with _reading:
            _read[locale, domain] = _read.get((locale, domain)) or _parse(locale, domain)
    return _read[locale, domain]


async def ready(locale: Locale, domain: Domain = "messages") -> None:
    """Read a catalogue in a thread, so that its first message does not hold up the loop."""
    if (locale, domain) not in _read:
        await asyncio.to_thread(catalogue, locale, domain)


def placeholders(text: str) -> set[str] | None:
    """None if its braces are not those of a format."""
    try:
        return {name for _, name, _, _ in Formatter().parse(text) if name is not None}
    except ValueError:
        return None


def picker_name(command: str, locale: Locale) -> list[str]:
    """Word by word, as far as they are a command's."""
    names, words, local = catalogue(locale, "commands"), command.split(), list[str]()
    for end in range(1, len(words) + 1):
        if not (name := names.find(" ".join(words[:end]), "command")):
            break
        local.append(name)
    return local


def with_picker_names(text: str, locale: Locale) -> str:
    """After each `/command`, the name that it has in this language's picker.

    Both are given, since a post is also read by those whose Discord is in English.
    """

    def both(mention: re.Match[str]) -> str:
        local = picker_name(mention[1], locale)
        return f"{mention[0].rstrip()}（`/{' '.join(local)}`）" if local else mention[0]

    return _MENTION.sub(both, text)


def _parse(locale: Locale, domain: Domain) -> Catalogue:
    """A translation that is unfinished, or asks for a value that it is not given, is left out."""
    from babel.messages.pofile import read_po

    with path_of(locale, domain).open("rb") as file:
        entries = read_po(file)
    forms = {}
    for entry in entries:
        english = (entry.id,) if isinstance(entry.id, str) else tuple(entry.id)
        local = (entry.string,) if isinstance(entry.string, str) else tuple(entry.string or ())
        if not english[0] or entry.fuzzy or not all(local):
            continue
        given = placeholders(english[-1])
        if given is not None and entry.pluralizable:
            given.add("count")
        asked = placeholders(" ".join(local))
        if given is not None and (asked is None or asked - given):
            continue
        if domain == "messages":
            local = tuple(with_picker_names(form, locale) for form in local)
        forms[entry.context, english[0]] = local
    return Catalogue(forms, gettext.c2py(entries.plural_expr))
