"""Lays headed lists of any length out in pages that each fit one message."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from bot.commands.views import Button, View
from engine.locales import tr

Part = tuple[str, Sequence[str]]
"""A heading, and its lines."""

# These are under Discord's limits by enough for the escapes that ordinary text needs.
_FIELD_LENGTH = 900
_PAGE_LENGTH = 2400
_FIELDS_ON_A_PAGE = 10


def listed(heading: str, lines: Iterable[str]) -> Part:
    return heading, [f"• {line}" for line in lines]


def fields_of(parts: Iterable[Part]) -> list[tuple[str, str]]:
    """A part with no lines is left out, and a long one takes several fields."""
    return [
        (tr("{heading}, continued", heading=heading) if position else heading, text)
        for heading, lines in parts
        for position, text in enumerate(_joined(lines))
    ]


def paged(view: View, parts: Iterable[Part], page: int, action: Callable[[int], str]) -> View:
    """The view with one page of the parts as its fields."""
    pages: list[list[tuple[str, str]]] = [[]]
    room = _PAGE_LENGTH
    for heading, text in fields_of(parts):
        if len(text) > room or len(pages[-1]) == _FIELDS_ON_A_PAGE:
            pages.append([])
            room = _PAGE_LENGTH
        pages[-1].append((heading, text))
        room -= len(text)
    if len(pages) == 1:
        return replace(view, fields=pages[0])
    page = max(0, min(page, len(pages) - 1))
    turning = [Button(tr("Previous page"), action(page - 1))] if page else []
    turning += [Button(tr("Next page"), action(page + 1), "main")] * (page + 1 < len(pages))
    where = tr("Page {page} of {number}", page=page + 1, number=len(pages))
    return replace(
        view,
        text="" if page else view.text,
        fields=pages[page],
        footer=" · ".join(filter(None, (where, view.footer))),
        buttons=[*turning, *view.buttons],
    )


def _joined(lines: Sequence[str]) -> list[str]:
    """As few texts as hold the lines. Only a line that is too long by itself is divided."""
    texts: list[str] = []
    for line in lines:
        pieces = textwrap.wrap(line, _FIELD_LENGTH, expand_tabs=False, replace_whitespace=False)
        if pieces and texts and len(texts[-1]) + len(line) < _FIELD_LENGTH:
            texts[-1] += f"\n{line}"
        else:
            texts += pieces
    return texts
