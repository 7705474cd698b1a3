"""A status block in nested YAML, as the flat headings and rows that a panel has."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

NAMES_A_SUBJECT = re.compile(r"\W*(?:name|character|姓名|名字|角色)", re.IGNORECASE)

_KEY = re.compile(r"(?P<indent> *+)(?P<item>- )?(?P<name>[^:：\n]{1,32}+)[:：] *+(?P<value>.*)")
_DEEPEST = 3


def unnested(body: str, is_title: Callable[[str], object]) -> str:
    """A heading that holds only headings goes before each, and a list's record takes its name."""
    return "\n".join(_lines(body, is_title)) if "\n " in body else body


def _lines(body: str, is_title: Callable[[str], object]) -> Iterator[str]:
    above: list[tuple[int, str]] = []
    used = False
    for line, below in pairwise([*body.split("\n"), ""]):
        key, inner = _KEY.fullmatch(line), _KEY.fullmatch(below)
        if used or not key:
            yield from () if used else (line,)
            used = False
            continue
        above = [one for one in above if one[0] < _depth(key)]
        if key["value"] or not inner or _depth(inner) <= _depth(key) or is_title(line):
            yield _under(above, key["name"]) if above and not key["value"] else line
        elif not inner["value"]:
            above.append((_depth(key), key["name"]))
        elif used := bool(key["item"] and NAMES_A_SUBJECT.fullmatch(inner["name"])):
            yield "## " + inner["value"].strip("\"' ")
        else:
            yield _under(above, key["name"]) if above else line


def _depth(key: re.Match[str]) -> int:
    return len(key["indent"]) + bool(key["item"])


def _under(above: list[tuple[int, str]], name: str) -> str:
    return "## " + " / ".join([*(one for _, one in above), name][-_DEEPEST:])
