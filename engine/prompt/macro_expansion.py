"""Evaluating the macros of one text, from left to right and from the inside out."""

import hashlib
import random
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from cachetools import LRUCache, cached

from engine.file_fields import plain_name
from engine.prompt.macro_catalogue import FIELDS, definition_of
from engine.prompt.macro_syntax import (
    Macro,
    Node,
    dedented,
    parse,
    split_at_commas,
    stripped,
    unescaped,
    with_bodies,
)
from engine.prompt.macro_variables import is_true

if TYPE_CHECKING:
    from engine.prompt.macros import Scope

MAX_DICE = 100

_COMMENTS = {"//", "comment", "hidden_key"}
_CHOICES = {"random", "pick"}
# The least and the most arguments of the macros that need more than their arguments' values.
_FORMS = {"if": (2, 2), "trim": (0, 1), "roll": (1, 1), "original": (0, 0)}
_DICE = re.compile(r"(?:(\d{0,3})d)?(\d{1,9})([+-]\d{1,9})?", re.IGNORECASE)
_BARE_NAME = re.compile(r"[.$]?[a-zA-Z][\w-]{0,100}", re.ASCII)


class _Parsed(NamedTuple):
    nodes: list[Node]
    size_bytes: int


@cached(LRUCache(32 * 1024 * 1024, lambda parsed: parsed.size_bytes), lock=threading.Lock())
def _parsed(text: str) -> _Parsed:
    size_bytes = 500 + 4 * len(text) + 400 * (text.count("{{") + text.count("<"))
    return _Parsed(with_bodies(parse(text), _takes_body), size_bytes)


def macros_in(text: str) -> Iterator[Macro]:
    """Every macro outside comments, at any depth and in no particular order."""
    pending = list(_parsed(text).nodes)
    while pending:
        node = pending.pop()
        if isinstance(node, Macro) and node.name not in _COMMENTS:
            pending += node.argument + (node.body or [])
            yield node


def is_known(macro: Macro) -> bool:
    """Whether the macro exists, and has a number of arguments that it can take."""
    if macro.name in _COMMENTS:
        return True
    if "/" in macro.flags:
        return False
    if macro.variable:
        return macro.operator not in ("", "++", "--") or not stripped(macro.argument)
    count = len(macro.arguments()) + (macro.body is not None)
    if macro.name in _CHOICES:
        return count > 0
    least, most = _arity(macro.name)
    return least <= count <= most


def _arity(name: str) -> tuple[int, int]:
    definition = definition_of(name)
    return (definition.least, definition.most) if definition else _FORMS.get(name, (0, -1))


def _takes_body(macro: Macro) -> bool:
    if macro.name in _COMMENTS:
        return not macro.argument
    least, most = _arity(macro.name)
    return least <= len(macro.arguments()) + 1 <= most


def _is_bare(node: Node, name: str) -> bool:
    return (
        isinstance(node, Macro)
        and node.name == name
        and not node.argument
        and node.body is None
        and "/" not in node.flags
    )


class Expansion:
    def __init__(self, scope: "Scope", text: str, original: str | None = None) -> None:
        self._scope = scope
        self._text = text
        self._original = original
        self._insert = scope.allowance.insert

    def result(self, escape: Callable[[str], str] | None = None) -> str:
        return self._render(_parsed(self._text).nodes, escape)

    def _render(self, nodes: Sequence[Node], escape: Callable[[str], str] | None = None) -> str:
        runs: list[list[str]] = [[]]  # the text between one {{trim}} and the next
        for node in nodes:
            if isinstance(node, str):
                runs[-1].append(unescaped(node))
            elif _is_bare(node, "trim"):
                runs.append([])
            elif (value := self._evaluate(node)) is None:
                runs[-1].append(self._as_written(node))
            else:
                runs[-1].append(escape(value) if escape else value)
        texts = ["".join(run) for run in runs]
        for index in range(len(texts) - 1):
            texts[index] = texts[index].rstrip("\r\n")
            texts[index + 1] = texts[index + 1].lstrip("\r\n")
        return "".join(texts)

    def _evaluate(self, macro: Macro) -> str | None:
        """None, with nothing inside it evaluated yet, for a macro that is not known."""
        if not self._scope.allowance.step():
            return ""
        if not is_known(macro):
            return self._other_field(macro)
        if macro.name in _COMMENTS:
            return ""
        if macro.variable:
            variables = self._scope.variables_of(shared=macro.name == "$")
            operand = stripped(macro.argument)
            return self._insert(
                variables.operate(macro.variable, macro.operator, lambda: self._render(operand))
            )
        if macro.name in _CHOICES:
            return self._choose(macro)
        if macro.name == "if":
            return self._branch(macro)
        if macro.name == "original":
            return self._take_original()
        arguments = [self._render(argument) for argument in macro.arguments()]
        if macro.body is not None:
            arguments.append(self._body(macro, macro.body))
        if macro.name == "trim":
            return arguments[0]
        definition = definition_of(macro.name)
        value = definition.value(self._scope, *arguments) if definition else self._roll(*arguments)
        if value is None:
            return "{{" + macro.head + "::".join(arguments) + "}}"
        return self._insert(value)

    def _as_written(self, macro: Macro) -> str:
        opening = "{{" + macro.head + self._render(macro.argument) + "}}"
        return opening + self._render(macro.body or []) + macro.closing

    def _other_field(self, macro: Macro) -> str | None:
        name = plain_name(macro.name)
        if macro.argument or macro.flags or name in FIELDS or name not in self._scope.fields:
            return None
        return self._insert(self._scope.card_field(name))

    def _body(self, macro: Macro, nodes: Sequence[Node]) -> str:
        text = self._render(nodes)
        return text if "#" in macro.flags else dedented(text)

    def _take_original(self) -> str | None:
        if self._original is None:
            return None
        original, self._original = self._original, ""
        return Expansion(self._scope, original, "").result() if original else ""

    def _branch(self, macro: Macro) -> str:
        condition, *inline = macro.arguments()
        body = inline[0] if macro.body is None else macro.body
        turn = next((i for i, node in enumerate(body) if _is_bare(node, "else")), len(body))
        return self._body(macro, body[:turn] if self._holds(condition) else body[turn + 1 :])

    def _holds(self, condition: list[Node]) -> bool:
        negated = False
        match condition:
            case [str(first), *rest] if first.startswith("!"):
                negated, condition = True, stripped([first[1:], *rest])
        match condition:
            case [str(name)] if _BARE_NAME.fullmatch(name):
                named = parse("{{" + name + "}}")[1]
                if isinstance(named, Macro) and is_known(named):
                    condition = [named]
        return is_true(self._render(condition)) != negated

    def _choose(self, macro: Macro) -> str:
        options = macro.options()
        if len(options) == 1 and any(isinstance(node, Macro) for node in options[0]):
            # A list that a variable holds.
            listed = self._render(options[0])
            self._scope.allowance.step(listed.count(","))
            texts = split_at_commas(listed)
            return texts[self._index(macro, len(texts))].strip()
        return self._render(options[self._index(macro, len(options))])

    def _index(self, macro: Macro, count: int) -> int:
        if macro.name == "random" or self._scope.chat_seed in ("", self._scope.seed):
            return self._below(count)
        digest = hashlib.sha256(self._pick_seed + str(macro.position).encode()).digest()
        return int.from_bytes(digest) % count

    def _roll(self, formula: str) -> str | None:
        dice = _DICE.fullmatch(formula.replace(" ", ""))
        if dice is None:
            return None
        count, sides, bonus = int(dice[1] or 1), int(dice[2]), int(dice[3] or 0)
        if not 1 <= count <= MAX_DICE or sides < 1:
            return None
        self._scope.allowance.step(count // 10)
        return str(sum(self._below(sides) + 1 for _ in range(count)) + bonus)

    def _below(self, limit: int) -> int:
        # Python promises the same sequence across its versions for `random()` alone.
        return int(self._random.random() * limit)

    @cached_property
    def _random(self) -> random.Random:
        return self._scope.chance_for(self._text)

    @cached_property
    def _pick_seed(self) -> bytes:
        seed = f"{self._scope.chat_seed}\0{self._text}"
        return hashlib.sha256(seed.encode(errors="replace")).digest()
