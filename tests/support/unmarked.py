"""Finds English that reaches players unmarked: `python -m tests.support.unmarked`."""

import ast
import re
from collections.abc import Iterator
from functools import cache
from typing import get_args

from engine.adventure.chapter_cards import Card
from engine.models.request import ErrorKind
from tests.support.catalogues import MARKS, called, calls_in, sources, tree_of

# Which arguments people read, by position and by name.
_SHOWN: dict[str, tuple[int | str, ...]] = {
    "View": (0, 1, "text", "title", "fields", "footer", "alt"),
    "Button": (0, "label"),
    "Choice": (0, 2, "label", "detail"),
    "Menu": (0, "prompt"),
    "Form": (0, "title"),
    "Blank": (1, 3, "label", "hint"),
    "Deadline": (0, "words"),
    "announce": (3,),
    "attach": (4,),
    "revise": (3,),
    "warn_once": (3,),
    "warn": (2,),
}
_REFUSAL = (0, "problem", "remedy")
# Only the operator reads these, in a terminal.
_FOR_THE_OPERATOR = (
    "bot/cli/",
    "bot/discord/portal.py",
    "engine/archive/",
    "engine/config.py",
    "engine/fleet/",
    "engine/models/local",
    "engine/play/worker.py",
    "engine/store/",
)
# These stand where a message usually does, and no one reads them.
_KINDS = (*get_args(ErrorKind), *get_args(Card))
_NOT_WORDS = re.compile(r"`[^`]*`|<[^>]*>|\{[^}]*\}")
_WORD = re.compile(r"[A-Za-z]{2}")
_PASS_TEXT_ON = ("join", "joined", "sentences", "bullets", "commas", "strip", "filter", "shorten")


@cache
def _refusals() -> set[str]:
    """`PlayError` and all its kinds."""
    classes = re.findall(r"^class (\w+)\((\w+)", "\n".join(sources().values()), re.MULTILINE)
    found = {"PlayError"}
    while more := {name for name, base in classes if base in found} - found:
        found |= more
    # Elsewhere a class of the same name is something else.
    return found - {name for name, base in classes if base not in found and name != "PlayError"}


def has_words(node: ast.expr) -> bool:
    pieces = node.values if isinstance(node, ast.JoinedStr) else [node]
    texts = [one.value if isinstance(one, ast.Constant) else "{}" for one in pieces]
    return all(isinstance(text, str) for text in texts) and bool(
        _WORD.search(_NOT_WORDS.sub("", "".join(texts)))
    )


def _literals(node: ast.expr) -> Iterator[ast.expr]:
    inner: list[ast.expr] = []
    match node:
        case ast.Constant() | ast.JoinedStr() if has_words(node):
            yield node
        case ast.JoinedStr():
            inner = [one.value for one in node.values if isinstance(one, ast.FormattedValue)]
        case ast.IfExp():
            inner = [node.body, node.orelse]
        case ast.BinOp():
            inner = [node.left, node.right]
        case ast.BoolOp():
            inner = node.values
        case ast.List() | ast.Tuple():
            inner = node.elts
        case ast.ListComp() | ast.GeneratorExp():
            inner = [node.elt]
        case ast.Call() if called(node) == "counted":
            yield node
        case ast.Call() if called(node) in MARKS:
            inner = [keyword.value for keyword in node.keywords]
        case ast.Call() if called(node) in _PASS_TEXT_ON:
            inner = [*node.args, *([node.func.value] if hasattr(node.func, "value") else [])]
    for one in inner:
        yield from _literals(one)


def unmarked_in(path: str) -> list[ast.expr]:
    own = [node for node in tree_of(path).body if isinstance(node, ast.ClassDef)]
    of_refusals = {id(n) for one in own if one.name in _refusals() for n in ast.walk(one)}
    found = []
    for call in calls_in(path):
        name = called(call)
        refuses = name in _refusals() or (name == "__init__" and id(call) in of_refusals)
        shown = _REFUSAL if refuses else (*_SHOWN.get(name, ()), "remedy")
        given = [*enumerate(call.args), *((one.arg, one.value) for one in call.keywords)]
        found += [text for at, value in given if at in shown for text in _literals(value)]
    found = [one for one in found if getattr(one, "value", None) not in _KINDS]
    return sorted(found, key=lambda node: node.lineno)


def unmarked() -> list[str]:
    names = "|".join((*_SHOWN, *_refusals()))
    may_show = re.compile(rf"\b(?:{names})[()]|remedy=")
    return [
        f"{path}:{node.lineno}: {ast.unparse(node)[:70]}"
        for path, text in sources().items()
        if not path.startswith(_FOR_THE_OPERATOR) and may_show.search(text)
        for node in unmarked_in(path)
    ]


if __name__ == "__main__":
    print(*unmarked(), sep="\n")
