"""How a card's own variables read: a few at a glance, and all of them by the page."""

import re
from collections.abc import Mapping
from itertools import groupby

from bot.commands.views import View, bullets, nearest_page, page_of
from engine.errors import PlayError
from engine.files import quoted
from engine.locales import tr, trn
from engine.lore.notes import some
from engine.names import name_key, shorten
from engine.world.state import Value, WorldState
from engine.world.values import group_of, leaves, name_of, named

VALUES_A_PAGE = 12
_STEP = re.compile(r"\s*[.›>]\s*")
_AT_A_GLANCE = 6
_GLANCE_LENGTH = 40
# A page of values of this length fits one embed, and those of one group fit one of its fields.
_PAGE_LENGTH = 900


def glance(now: WorldState) -> str:
    paths = leaves(now)
    lines = [
        f"{title_of(now, path)}: {shorten(_plain(now, now.values[path]), _GLANCE_LENGTH)}"
        for path in paths[:_AT_A_GLANCE]
    ]
    more = len(paths) - len(lines)
    return bullets(lines) + (tr("\n…and {more} more under Variables", more=more) if more else "")


def paths_on(now: WorldState, page: int) -> list[str]:
    return list(page_of(leaves(now), page, VALUES_A_PAGE))


def values_page(now: WorldState, page: int) -> View:
    fields = []
    for group, within in groupby(paths_on(now, page), group_of):
        lines = [f"{named(now, name_of(path))}: {_plain(now, now.values[path])}" for path in within]
        fields.append((title_of(now, group) or tr("General"), bullets(_fitted(lines))))
    count = len(leaves(now))
    pages = -(-count // VALUES_A_PAGE)
    footer = trn("{count:,} variable", "{count:,} variables", count)
    if pages > 1:
        number = nearest_page(count, page, VALUES_A_PAGE) + 1
        footer += " · " + tr("Page {page} of {number}", page=number, number=pages)
    return View(title=tr("Variables"), fields=fields, footer=footer)


def title_of(now: WorldState, path: str) -> str:
    return named(now, path.replace(".", " › "))


def variable_meant(typed: str, paths: Mapping[str, str]) -> str:
    """The name whose path was typed, as it is shown or by its end; else what was typed."""
    steps = _STEP.split(name_key(typed))
    known = {name: _STEP.split(name_key(path)) for name, path in paths.items()}
    whole = [name for name, path in known.items() if path == steps]
    found = whole or [name for name, path in known.items() if path[-len(steps) :] == steps]
    if len(found) > 1:
        raise PlayError(
            tr("Several variables are called {typed}.", typed=quoted(typed)),
            remedy=tr("Choose from: {found}.", found=some(found)),
        )
    return found[0] if found else typed


def _fitted(lines: list[str]) -> list[str]:
    """The longest are shortened first. `/state` with a variable's name shows it whole."""
    limit, room = _PAGE_LENGTH // 2, _PAGE_LENGTH
    for done, length in enumerate(sorted(map(len, lines))):
        if length > (share := room // (len(lines) - done)):
            limit = min(limit, share)
            break
        room -= length
    return [shorten(line, limit) for line in lines]


def _plain(now: WorldState, value: Value) -> str:
    if value.kind == "switch":
        return tr("yes") if value.text == "true" else tr("no")
    return named(now, " · ".join(value.items) or value.text) or "—"
