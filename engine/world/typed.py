"""Values and lists as people type them, and written so that they read back the same."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence

from engine.errors import PlayError
from engine.files import one_line
from engine.locales import tr
from engine.names import check_length, name_key
from engine.world.limits import MAX_COUNT, MAX_FLAGS, MAX_LISTED, MAX_TEXT_LENGTH
from engine.world.state import item_text

_COUNT = r"\d{1,3}(?:,\d{3}){1,2}|\d{1,9}"
_COUNT_LAST = re.compile(
    rf"(?P<item>.+?)(?: [xX]| ?×|(?<=[\u3040-\u9fff])[xX]) ?(?P<count>{_COUNT})"
)
_COUNT_FIRST = re.compile(rf"(?P<count>{_COUNT})(?: ?[xX×])? (?P<item>.+)")
_LIST_BREAK = re.compile(r"[;；、，]|,(?!\d{3}\b)")
_PROSE_BREAK = re.compile("[;；]")
_NO_BREAK = re.compile("\n")
_BULLET = re.compile(r"^\s*[-•]\s")
# The colon of 10:30 divides nothing.
_PAIR_BREAK = re.compile(r"[=＝]|(?<!\d)[:：]|[:：](?!\d)")


def read_line(text: str) -> str:
    check_length(one_line(text), MAX_TEXT_LENGTH * 2, of="One value")
    return one_line(text)


def read_number(text: str, low: int, high: int, *, of: str, unit: str = "") -> int:
    typed = "".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())
    typed = typed.removesuffix(unit)
    if not re.fullmatch(r"[-+]?\d{1,3}", typed) or not low <= int(typed) <= high:
        raise PlayError(
            tr(
                "{of} is a whole number from {low} to {high}, which “{text}” is not.",
                of=of,
                low=low,
                high=high,
                text=text[:40],
            )
        )
    return int(typed)


def read_list(text: str, limit: int) -> list[str]:
    """One a line, or on one line with commas or semicolons between."""
    return [*map(read_line, _split(text, limit, _LIST_BREAK))]


def read_sentences(text: str, limit: int) -> list[str]:
    """One a line, or on one line with semicolons between."""
    return [*map(read_line, _split(text, limit, _PROSE_BREAK))]


def read_titles(text: str, limit: int, known: Collection[str]) -> list[str]:
    """Names that may hold commas. A comma divides a lone line only if that gives a known name."""
    titles, keys = read_sentences(text, limit), set(map(name_key, known))
    if len(titles) == 1 and name_key(titles[0]) not in keys and not _BULLET.match(text):
        parts = [part for piece in _LIST_BREAK.split(titles[0]) if (part := piece.strip())]
        if len(parts) <= limit and keys & set(map(name_key, parts)):
            titles = parts
    return spelled_as(known, titles)


def spelled_as(known: Collection[str], names: Sequence[str]) -> list[str]:
    """Each name once, and as it is already spelled."""
    return list(dict.fromkeys(spellings_of(known, names).values()))


def spellings_of(known: Collection[str], names: Iterable[str]) -> dict[str, str]:
    """For each name, how it is spelled among those known, or else where it first came."""
    by_key = {name_key(name): name for name in known}
    return {n: n if n in known else by_key.setdefault(name_key(n), n) for n in names}


def read_flags(text: str) -> dict[str, str]:
    flags = {}
    for item in _split(text, MAX_FLAGS, _LIST_BREAK):
        flag, *value = re.split(r" = " if " = " in item else r"[=:：＝]", item, maxsplit=1)
        if not flag.strip():
            raise PlayError(
                tr("“{item}” names no flag.", item=item[:40]), remedy=tr("Write it as: gate = open")
            )
        flags[read_line(flag)] = read_line("".join(value)) or "true"
    return flags


def read_pairs(text: str, held: Mapping[str, str], *, example: str) -> dict[str, str]:
    """Reads "Tom = her brother". A lone line is divided only where that leaves whole pairs."""
    breaks = next(
        (b for b in (_LIST_BREAK, _PROSE_BREAK) if all(map(_PAIR_BREAK.search, _pieces(text, b)))),
        _NO_BREAK,
    )
    # A name may itself hold " = ", so a line that was left as it was is not divided again.
    unchanged = {f"{name} = {value}": (name, value) for name, value in held.items()}
    pairs = {}
    for item in _split(text, MAX_LISTED, breaks):
        name, *rest = item.split(" = ", 1) if " = " in item else _PAIR_BREAK.split(item, 1)
        name, value = read_line(name), read_line("".join(rest))
        if not (name and value):
            raise PlayError(
                tr("“{item}” needs two parts.", item=item[:40]),
                remedy=tr("Write it as: {example}", example=example),
            )
        name, value = unchanged.get(item, (name, value))
        pairs[name] = value
    return pairs


def read_inventory(items: Sequence[str]) -> dict[str, int]:
    """Reads "rope", "12 coins" and "coin ×12"."""
    inventory: dict[str, int] = {}
    spellings: dict[str, str] = {}
    for item in items:
        count = 1
        # A count at the end wins, so that "10 foot pole ×1" can be said.
        if counted := _COUNT_LAST.fullmatch(item) or _COUNT_FIRST.fullmatch(item):
            item, count = counted["item"], int(counted["count"].replace(",", ""))
        item = spellings.setdefault(name_key(item), item)
        inventory[item] = min(inventory.get(item, 0) + count, MAX_COUNT)
    return {item: count for item, count in inventory.items() if count}


def write_list(items: Collection[str]) -> str:
    # Reading splits a lone line at its commas, and takes a bullet off each. One more protects both.
    lone_list = len(items) == 1 and any(map(_LIST_BREAK.search, items))
    return "\n".join(f"- {item}" if lone_list or _BULLET.match(item) else item for item in items)


def write_pairs(pairs: Mapping[str, str]) -> str:
    return write_list([f"{name} = {value}" for name, value in pairs.items()])


def write_inventory(inventory: Mapping[str, int]) -> str:
    return write_list([_spelled_out(item, count) for item, count in inventory.items()])


def _spelled_out(item: str, count: int) -> str:
    short = item_text(item, count)
    return short if read_inventory([short]) == {item: count} else f"{item} ×{count}"


def _pieces(text: str, breaks: re.Pattern[str]) -> list[str]:
    lines = text.strip().splitlines()
    if len(lines) == 1 and not lines[0].startswith("- "):
        lines = breaks.split(lines[0])
    return [item for line in lines if (item := one_line(_BULLET.sub("", line)))]


def _split(text: str, limit: int, breaks: re.Pattern[str]) -> list[str]:
    if len(items := _pieces(text, breaks)) > limit:
        raise PlayError(
            tr(
                "That list can have {limit} entries, and this has {number}.",
                limit=limit,
                number=len(items),
            )
        )
    return items
