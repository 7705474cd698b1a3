"""What people read, in their own language. What models read is never translated.

A message is a whole sentence in English, written out in the call so that it can be extracted, with
a `{name}` for each value: `tr("Saved as {name}.", name=name)`.
"""

import gettext
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Literal

Locale = Literal["en", "zh_CN"]

_locale: ContextVar[Locale] = ContextVar("locale", default="en")


@contextmanager
def speaking(locale: Locale) -> Iterator[None]:
    """Messages made in this block, and in the tasks that it starts, are in this language."""
    token = _locale.set(locale)
    try:
        yield
    finally:
        _locale.reset(token)


def tr(message: str, /, **values: object) -> str:
    text = _catalogue(_locale.get()).gettext(message)
    return text.format_map(values) if values else text


def trn(one: str, many: str, count: int, /, **values: object) -> str:
    """Either form may use `{count}`."""
    return _catalogue(_locale.get()).ngettext(one, many, count).format(count=count, **values)


def tr_later(message: str, /) -> str:
    """Marks a message that is kept in a constant. Whoever shows it passes it to `tr`."""
    return message


@cache
def _catalogue(locale: Locale) -> gettext.NullTranslations:
    return gettext.NullTranslations()
