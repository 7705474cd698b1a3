"""What people read, in their own language. What models read is never translated.

A message is a whole sentence in English, written out in the call so that it can be extracted, with
a `{name}` for each value: `tr("Saved as {name}.", name=name)`.

The result remembers how it was made. So a refusal that was worded for one player can be `retold`
in a chat's language for everyone, or in `english` for a model. `+`, `sentences`, `joined` and being
a value of another message keep that. An f-string, or any method of `str`, gives plain text.
"""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, Self, TypeVar

from engine.locales.catalogues import Locale as Locale
from engine.locales.catalogues import catalogue, with_picker_names
from engine.locales.catalogues import ready as ready
from engine.scoped import scoped

T = TypeVar("T")

LANGUAGES: dict[str, Locale] = {"English": "en", "中文": "zh_CN"}
"""By the names that `/settings` offers."""

_FULL_WIDTH_STOPS = tuple("。！？：；）”")

_locale: ContextVar[Locale] = ContextVar("locale", default="en")


class Message(str):
    __slots__ = ("word",)
    word: Callable[[], str]
    """Words it in the language that is being spoken."""

    @classmethod
    def of(cls, word: Callable[[], str]) -> Self:
        message = cls(word())
        message.word = word
        return message

    def __add__(self, other: str) -> str:
        return joined("", (self, other)) if isinstance(other, str) else NotImplemented

    def __radd__(self, other: str) -> str:
        return joined("", (other, self)) if isinstance(other, str) else NotImplemented

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)


def speaking(locale: Locale) -> AbstractContextManager[None]:
    """Messages made in this block, and in the tasks that it starts, are in this language."""
    return scoped(_locale, locale)


def spoken() -> Locale:
    return _locale.get()


def tr(message: str, /, **values: object) -> str:
    return trc(None, message, **values)


def trc(context: str | None, message: str, /, **values: object) -> str:
    """For a word with several senses: `trc("verb", "Save")`."""
    if isinstance(message, Message):
        return retold(message)

    def word() -> str:
        text = catalogue(_locale.get()).find(message, context) or message
        return text.format_map(retold(values)) if values else text

    return Message.of(word)


def trn(one: str, many: str, count: int, /, **values: object) -> str:
    """Either form may use `{count}`."""

    def word() -> str:
        text = catalogue(_locale.get()).find(one, count=count) or (one if count == 1 else many)
        return text.format(count=count, **retold(values))

    return Message.of(word)


def tr_later(message: str, /) -> str:
    """Marks a message that is kept in a constant. Whoever shows it passes it to `tr`."""
    return message


def trc_later(context: str, /, *messages: str) -> tuple[str, ...]:
    """Marks stored words, such as a setting's choices. Whoever shows one passes it to `trc`."""
    return messages


def retold(value: T) -> T:
    """In the language that is now spoken: a message, or those in a list or a dictionary."""
    found: Any = value
    if isinstance(value, Message):
        found = Message.of(value.word)
    elif type(value) in (list, tuple):
        found = type(found)(map(retold, found))
    elif type(value) is dict:
        found = {key: retold(one) for key, one in found.items()}
    again: T = found
    return again


def english(text: str) -> str:
    """For a model, a log, a file or a comparison."""
    with speaking("en"):
        return str(retold(text))


def joined(separator: str, parts: Iterable[str]) -> str:
    kept = tuple(parts)
    return Message.of(lambda: retold(separator).join(retold(kept)))


def sentences(*parts: str) -> str:
    """Those that are not empty, with a space between them where the language has one."""

    def word() -> str:
        text = ""
        for part in filter(None, retold(parts)):
            close = not text or (_locale.get() != "en" and text.endswith(_FULL_WIDTH_STOPS))
            text = f"{text}{'' if close else ' '}{part}"
        return text

    return Message.of(word)


def commas(parts: Iterable[str]) -> str:
    return joined(trc("between the items of a list", ", "), parts)


def all_of(parts: Iterable[str]) -> str:
    """Such as "Ada, Bo and Cy"."""
    *most, last = list(parts) or [""]
    return tr("{most} and {last}", most=commas(most), last=last) if most else last


def one_of(parts: Iterable[str]) -> str:
    """Such as "Ada, Bo or Cy"."""
    *most, last = list(parts) or [""]
    return tr("{most} or {last}", most=commas(most), last=last) if most else last


def mention(command: str) -> str:
    """A `/command` that is not written out in a message."""
    return Message.of(lambda: with_picker_names(f"`/{command}`", _locale.get()))
