"""The values that an MVU card begins with: its `[initvar]` entries, and each greeting's own."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from engine.cards.card import Card
from engine.file_fields import Fields
from engine.files import quoted
from engine.locales import tr
from engine.loose_data import BadData, read_data
from engine.lore.book import LoreEntry
from engine.lore.mvu import purpose_of
from engine.prompt.macros import expand
from engine.prompt.update_blocks import update_blocks
from engine.world import limits, values
from engine.world.checks import Refused
from engine.world.state import Value, WorldState
from engine.world.update_commands import commands_in
from engine.world.value_updates import apply_stated

MAX_SOURCE_LENGTH = 200_000
MAX_COMMANDS = 1_000
"""In all of a card's greetings."""

Values = dict[str, Value]

_INITVAR = re.compile(r"<initvar>(.*?)(?:</initvar>|\Z)", re.IGNORECASE | re.DOTALL)
_WRAPPED = re.compile(r"\s*+<([\w-]{1,40})>(.*)</\1>\s*+", re.DOTALL)
_OPEN_MARK = "$__META_EXTENSIBLE__$"
_LIKE_A_DESCRIPTION = re.compile(r"(?:\S+ ){3}|[\u3040-\u9fff][^ ]{5}")


@dataclass(slots=True)
class InitialValues:
    shared: Values = field(default_factory=dict)
    by_greeting: list[Values] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def initial_values(card: Card, linked: Sequence[LoreEntry] = (), seed: str = "") -> InitialValues:
    """`linked` are the entries of the other lorebooks that a chat with the card begins with."""
    found = InitialValues()

    def fill(text: str) -> str:
        return expand(text, char=card.speaker, user=values.USER, seed=seed)

    others = values_in(linked, fill, found.faults)
    own = values_in(card.book.entries if card.book else (), fill, found.faults)
    found.shared = joined(own, others)
    commands_left = MAX_COMMANDS
    for number, greeting in enumerate(card.greetings or [""], start=1):
        where = tr("greeting {number}", number=number)
        blocks = [fill(block[:MAX_SOURCE_LENGTH]) for block in update_blocks(greeting)]
        stated = [(where, text) for block in blocks for text in _INITVAR.findall(block)]
        # A greeting's own values take the place of the card's, and not of other books'.
        begun = read_values(stated, found.faults)
        state = WorldState(values=joined(begun, others) if begun else found.shared)
        for command in (one for block in blocks for one in commands_in(block)):
            if (commands_left := commands_left - 1) < 0:
                found.faults.append(
                    tr(
                        "Only {max_commands:,} of the greetings' updates are made.",
                        max_commands=MAX_COMMANDS,
                    )
                )
                break
            try:
                if isinstance(command, str):
                    raise Refused(tr("{command} is not plain data", command=quoted(command)))
                apply_stated(state, command)
            except Refused as refusal:
                found.faults.append(
                    tr(
                        "An update in {where} is not made: {refusal}.",
                        where=where,
                        refusal=refusal.args[0],
                    )
                )
        found.by_greeting.append(state.values)
    return found


def values_in(
    entries: Iterable[LoreEntry], fill: Callable[[str], str], faults: list[str]
) -> Values:
    """Those of the `[initvar]` entries, which authors keep switched off."""
    initial = (entry for entry in entries if purpose_of(entry) == "initial")
    return read_values([(quoted(entry.label), fill(entry.content)) for entry in initial], faults)


def joined(first: Values, second: Values) -> Values:
    """Two books share no name at the top, and the first has its way. So do the limits."""
    more = {path: one for path, one in second.items() if path.partition(".")[0] not in first}
    return first if values.excess(first | more) else first | more


def read_values(sources: Iterable[tuple[str, str]], faults: list[str]) -> Values:
    merged: dict[str, Any] = {}
    length = 0
    for where, text in sources:
        try:
            if (length := length + len(text)) > MAX_SOURCE_LENGTH:
                raise BadData(
                    tr(
                        "is past the limit of {max_source_length:,} characters.",
                        max_source_length=MAX_SOURCE_LENGTH,
                    )
                )
            merged = _merged(merged, _document(text))
        except BadData as error:
            faults.append(
                tr(
                    "The initial values in {where} are not used, as their text {error}",
                    where=where,
                    error=error.args[0],
                )
            )
    return _within_limits(_Layout(merged).walk("", merged), faults)


def _document(text: str) -> dict[str, Any]:
    text = re.sub(r"(?m)^[ \t]*+```.*$", "", text)
    for _ in range(2):
        if wrapped := _WRAPPED.fullmatch(text):
            text = wrapped[2]
    data = read_data(text) or {}
    if not isinstance(data, dict):
        raise BadData(tr("is not a set of names and values."))
    return inner if isinstance(inner := data.get("stat_data"), dict) else data


def _merged(old: Any, new: Any) -> Any:
    """Groups are merged, and anything else is replaced."""
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    old.update({name: _merged(old.get(name), inner) for name, inner in new.items()})
    return old


class _Layout:
    """Which of MVU's conventions a card follows, as that decides how its data is read."""

    def __init__(self, data: dict[str, Any]) -> None:
        ends = list(_ends(data))
        twos = [end for end in ends if _may_be_pair(end)]
        plain = any(not isinstance(first, str) for first, _ in twos)
        self.pairs = plain or 1 < len(twos) == len(ends)
        self.marks = '"$meta"' in (dumped := json.dumps(data)) or _OPEN_MARK in dumped

    def walk(self, path: str, data: Any, *, opened: bool = False) -> Iterator[tuple[str, Value]]:
        about = ""
        if _may_be_pair(data) and (self.pairs or _describes(*data)):
            data, about = data[0], values.text_from(data[1])
        if isinstance(data, list):
            data = [item for item in data if not _is_mark(item)]
        if not isinstance(data, dict):
            told = {"about": about, "required": bool(about) and not self.marks}
            yield path, values.value_from(data).model_copy(update=told)
            return
        meta = Fields(data.get("$meta"))
        said = meta.flag("extensible")
        opened = said is not False and (opened or bool(meta.flag("recursiveExtensible")))
        inner = {values.path_to(path, name): one for name, one in data.items() if name != "$meta"}
        below = [pair for at, one in inner.items() for pair in self.walk(at, one, opened=opened)]
        kinds = {value.kind for at, value in below if at in inner}
        # Cards that mark nothing leave it to a script. A group of like things is a collection.
        usual = opened or len(kinds) <= (0 if self.marks else 1)
        if template := meta.get("template"):
            about = values.text_from(f"{about} Each member is like {values.text_from(template)}")
        if path:
            yield path, Value(kind="group", about=about, open=usual if said is None else said)
        required = {values.path_to(path, name) for name in meta.texts("required")}
        for at, value in below:
            yield at, value.model_copy(update={"required": True}) if at in required else value


def _ends(data: dict[str, Any]) -> Iterator[Any]:
    for name, one in data.items():
        if name != "$meta":
            yield from _ends(one) if isinstance(one, dict) else [one]


def _may_be_pair(data: Any) -> bool:
    two = isinstance(data, list) and len(data) == 2
    return two and isinstance(data[1], str) and not any(map(_is_mark, data))


def _describes(first: str, second: str) -> bool:
    return bool(_LIKE_A_DESCRIPTION.search(second)) and len(second) > 2 * len(first)


def _is_mark(item: Any) -> bool:
    if isinstance(item, dict):
        return "$arrayMeta" in item or item.keys() == {"$meta"}
    return bool(item == _OPEN_MARK)


def _within_limits(found: Iterator[tuple[str, Value]], faults: list[str]) -> Values:
    kept: Values = {}
    room = limits.MAX_VALUES_LENGTH
    for path, value in islice(found, limits.MAX_VALUES * 10):
        if len(value.items) > limits.MAX_ITEMS:
            faults.append(
                tr(
                    "The list {path} is cut to {max_items} items.",
                    path=quoted(path),
                    max_items=limits.MAX_ITEMS,
                )
            )
            value = value.model_copy(update={"items": value.items[: limits.MAX_ITEMS]})
        if any(len(text) == limits.MAX_VALUE_LENGTH for text in (value.text, *value.items)):
            faults.append(
                tr(
                    "{path} is cut to {max_value_length} characters.",
                    path=quoted(path),
                    max_value_length=limits.MAX_VALUE_LENGTH,
                )
            )
        if fault := values.excess({path: value}):
            faults.append(tr("{path} is left out: {fault}.", path=quoted(path), fault=fault))
            continue
        room -= values.size_of(path, value)
        if room < 0 or len(kept) == limits.MAX_VALUES:
            fault = values.excess(kept | {path: value})
            faults.append(
                tr("{path} and all after it are left out: {fault}.", path=quoted(path), fault=fault)
            )
            break
        kept[path] = value
    return kept
