"""Where two requests differ: field by field, and message by message."""

import json
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache, partial
from pathlib import Path
from typing import Any

from bot.cli.local_file import LocalFile
from engine.errors import BadFile
from engine.files import parse_json, quoted

CONTEXT_CHARS = 30
EXCERPT_CHARS = 80
MAX_PLACES = 5
# Aligning is quadratic, so beyond this many pairs a changed stretch is compared in order.
MAX_PAIRS = 25_000_000
MAX_GUESSES = 2_500

_ABSENT = object()
_VISIBLE = {"\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\"}

_Stretch = tuple[range, range]


def read_body(path: Path | str) -> dict[str, Any]:
    """A request's body, as `greenroom capture` saves it. Raises `BadFile`."""
    file = LocalFile.open(Path(path))
    body = parse_json(file.data, file.filename)
    if not isinstance(body, dict) or not isinstance(body.get("messages"), list):
        raise BadFile(
            f"{quoted(file.filename)} is not a chat request: it has no list of `messages`.",
            remedy="Give a file that `greenroom capture` saved.",
        )
    return body


def diff_requests(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> list[str]:
    """One item, of one or more lines, for each field or message that differs. `model` may."""
    fields = (
        {name: value for name, value in body.items() if name not in ("model", "messages")}
        for body in (ours, theirs)
    )
    return [*_values("", *fields), *_messages(ours.get("messages", []), theirs.get("messages", []))]


def _messages(ours: Sequence[Any], theirs: Sequence[Any]) -> Iterator[str]:
    keys = ([json.dumps(message, sort_keys=True) for message in side] for side in (ours, theirs))
    for mine, yours in _changed(*keys):
        for here, there in _paired(mine, yours, cache(partial(_likeness, ours, theirs))):
            if here is not None and there is not None:
                if found := "\n".join(_values("", ours[here], theirs[there])):
                    also = "" if here == there else f" (their {there + 1})"
                    yield f"Message {here + 1}{also} differs:\n  " + found.replace("\n", "\n  ")
            elif here is not None:
                yield f"Message {here + 1} is only in ours: {_summary(ours[here])}"
            elif there is not None:
                yield f"Message {there + 1} is only in theirs: {_summary(theirs[there])}"


def _changed(ours: Sequence[str], theirs: Sequence[str]) -> list[_Stretch]:
    """The stretches of each side that are left once equal items are aligned."""
    start = _shared(ours, theirs)
    end = _shared(ours[start:][::-1], theirs[start:][::-1])
    mine, yours = range(start, len(ours) - end), range(start, len(theirs) - end)
    middles = ours[start : mine.stop], theirs[start : yours.stop]
    if len(mine) * len(yours) > MAX_PAIRS:
        return [(mine, yours)]
    matcher = SequenceMatcher(None, *middles, autojunk=len(mine) * len(yours) > MAX_GUESSES)
    return [(mine[a:b], yours[c:d]) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]


def _paired(
    mine: range, yours: range, likeness: Callable[[int, int], float]
) -> Iterator[tuple[int | None, int | None]]:
    """Pair the messages that are most alike first, so that an added one shifts no other."""
    if not mine or not yours:
        yield from ((here, None) for here in mine)
        yield from ((None, there) for there in yours)
    elif len(mine) * len(yours) > MAX_GUESSES:
        yield from zip(mine, yours, strict=False)
        yield from _paired(mine[len(yours) :], yours[len(mine) :], likeness)
    else:
        places = ((a, b) for a in range(len(mine)) for b in range(len(yours)))
        a, b = max(places, key=lambda place: likeness(mine[place[0]], yours[place[1]]))
        yield from _paired(mine[:a], yours[:b], likeness)
        yield mine[a], yours[b]
        yield from _paired(mine[a + 1 :], yours[b + 1 :], likeness)


def _likeness(ours: Sequence[Any], theirs: Sequence[Any], here: int, there: int) -> float:
    one, other = (
        {text[at : at + 3] for at in range(len(text))}
        for text in (_summary(ours[here]), _summary(theirs[there]))
    )
    return len(one & other) / len(one | other)


def _values(path: str, ours: Any, theirs: Any) -> Iterator[str]:
    if isinstance(ours, dict) and isinstance(theirs, dict):
        for name in ours | theirs:
            inner = f"{path}.{_visible(name)}" if path else _visible(name)
            yield from _values(inner, ours.get(name, _ABSENT), theirs.get(name, _ABSENT))
    elif isinstance(ours, list) and isinstance(theirs, list):
        for index in range(max(len(ours), len(theirs))):
            pair = (side[index] if index < len(side) else _ABSENT for side in (ours, theirs))
            yield from _values(f"{path}[{index}]", *pair)
    elif ours != theirs or isinstance(ours, bool) != isinstance(theirs, bool):
        if path.endswith(("content", "text")) and isinstance(ours, str) and isinstance(theirs, str):
            yield "\n".join(_texts(path, ours, theirs))
        else:
            yield f"{path or 'value'}: ours {_shown(ours)}, theirs {_shown(theirs)}"


def _texts(path: str, ours: str, theirs: str) -> Iterator[str]:
    my_lines, your_lines = ours.split("\n"), theirs.split("\n")
    stretches = _changed(my_lines, your_lines)
    for mine, yours in stretches[:MAX_PLACES]:
        # From the end of the line above, so that a line that one side lacks has a place on both.
        one, other = _from(my_lines, mine.start), _from(your_lines, yours.start)
        at = _shared(one, other)
        line = max(mine.start, 1) + one.count("\n", 0, at)
        column = at - one.rfind("\n", 0, at)
        yield f"{path}, at our line {line}, character {column}:"
        yield f"  ours:   {_excerpt(one, at)}"
        yield f"  theirs: {_excerpt(other, at)}"
    if len(stretches) > MAX_PLACES:
        yield f"and in {len(stretches) - MAX_PLACES:,} more places"


def _from(lines: list[str], start: int) -> str:
    return "\n".join(lines[max(start - 1, 0) :])


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    """How many items the two begin with in common."""
    different = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(different, min(len(one), len(other)))


def _excerpt(text: str, at: int = 0) -> str:
    start, end = max(at - CONTEXT_CHARS, 0), at + EXCERPT_CHARS
    shown = _visible(text[start:end])
    # A space is hard to see at the end of a line, or beside another.
    shown = shown.replace("  ", "··").replace("· ", "··").replace(" \\n", "·\\n")
    shown = shown[:-1] + "·" if shown.endswith(" ") else shown
    return f'"{"…" * (start > 0)}{shown}{"…" * (end < len(text))}"'


def _visible(text: str) -> str:
    return "".join(
        _VISIBLE.get(letter) or (f"\\u{ord(letter):04x}" if _is_hidden(letter) else letter)
        for letter in text
    )


def _is_hidden(letter: str) -> bool:
    return not letter.isprintable() or unicodedata.name(letter, "").startswith("VARIATION")


def _shown(value: Any) -> str:
    if value is _ABSENT:
        return "has none"
    if isinstance(value, str):
        return _excerpt(value)
    text = json.dumps(value, ensure_ascii=False)
    return _visible(text[:EXCERPT_CHARS]) + "…" * (len(text) > EXCERPT_CHARS)


def _summary(message: Any) -> str:
    if not isinstance(message, dict):
        return _shown(message)
    who = " ".join(str(message[key])[:40] for key in ("role", "name") if key in message)
    return f"{_visible(who)} {_shown(message.get('content'))}"
