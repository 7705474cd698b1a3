"""Expanding the macros in cards and lore. The same text and seed always give the same result."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from types import MappingProxyType
from typing import Any, NamedTuple

from engine.file_fields import plain_name
from engine.prompt.macro_syntax import Macro, Node, parse

MAX_INSERTED_CHARS = 1_000_000
MAX_DICE = 100

_CHAR = {"char", "bot", "charifnotgroup"}
_COMMENTS = {"//", "comment", "hidden_key"}
_CONSTANTS = {"newline": "\n", "space": " ", "noop": "", "trim": ""}
_FIELDS = {
    "description": "description",
    "chardescription": "description",
    "personality": "personality",
    "charpersonality": "personality",
    "scenario": "scenario",
    "charscenario": "scenario",
    "persona": "persona",
    "mesexamples": "mesexamples",
    "mesexamplesraw": "mesexamples",
    "exampledialogue": "mesexamples",
}
_WITHOUT_ARGUMENT = {*_CHAR, "user", "original", *_CONSTANTS}
_WITH_ARGUMENT = {"random", "pick", "roll", "reverse"}
_DICE = re.compile(r"(?:(\d{0,3})d)?(\d{1,9})([+-]\d{1,9})?", re.IGNORECASE)


class Said(NamedTuple):
    role: str
    """`user`, `assistant` or `system`."""
    name: str
    text: str
    sent_at: datetime | None = None


@dataclass(kw_only=True)
class Scope:
    """What the macros of one turn can read, and the variables that they write."""

    char: str
    user: str
    seed: str = ""
    chat_seed: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    players: Sequence[str] = ()
    variables: dict[str, Any] = field(default_factory=dict)
    global_variables: dict[str, Any] = field(default_factory=dict)
    messages: Sequence[Said] = ()
    input: str = ""
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    model: str = ""
    generation: str = "normal"
    context_tokens: int = 0
    reply_tokens: int = 0
    outlets: dict[str, str] = field(default_factory=dict)
    swipe_id: int = 0

    def expand(
        self, text: str, *, original: str | None = None, escape: Callable[[str], str] | None = None
    ) -> str:
        return expand(
            text,
            char=self.char,
            user=self.user,
            seed=self.seed,
            original=original or "",
            fields=self.fields,
        )

    def card_field(self, name: str) -> str:
        """One of `fields`, expanded."""
        return self.expand(self.fields.get(name, ""))


def expand(
    text: str,
    *,
    char: str,
    user: str,
    seed: str,
    original: str = "",
    fields: Mapping[str, str] = MappingProxyType({}),
) -> str:
    """Replace the macros in `text`; unknown ones stay, with their insides expanded.

    `char` and `user` are inserted as they are. Pass `original` and `fields` (such as
    `description`, `personality`, `scenario`, `persona`) unexpanded: each is expanded in turn,
    though it cannot draw in another. Macros add at most `MAX_INSERTED_CHARS` in all.
    """
    if "{{" not in text and "<" not in text:
        return text
    sources = {_field_name(name): value for name, value in fields.items()}
    return _Expansion(text, char, user, seed, sources | {"original": original}).render(parse(text))


def unknown_macros(text: str) -> set[str]:
    """The names, in lower case, of the macros that `expand` would leave in the text."""
    unknown: set[str] = set()
    pending = parse(text) if "{{" in text else []
    while pending:
        node = pending.pop()
        if isinstance(node, Macro) and node.name not in _COMMENTS:
            pending += node.argument
            if not _is_known(node) and node.name and not node.name.startswith("/"):
                unknown.add(node.name)
    return unknown


def _field_name(name: str) -> str:
    return _FIELDS.get(plain_name(name), plain_name(name))


def _is_known(macro: Macro) -> bool:
    if macro.argument:
        return macro.name in _WITH_ARGUMENT
    return macro.name in _WITHOUT_ARGUMENT or plain_name(macro.name) in _FIELDS


class _Expansion:
    def __init__(self, text: str, char: str, user: str, seed: str, sources: dict[str, str]) -> None:
        self._text = text
        self._seed = seed
        self._values = {**_CONSTANTS, **dict.fromkeys(_CHAR, char), "user": user}
        self._sources = sources
        self._expanded_sources: dict[str, str] = {}
        self._inside_source = False
        self._room = MAX_INSERTED_CHARS

    def render(self, nodes: Sequence[Node]) -> str:
        runs: list[list[str]] = [[]]  # the text between one {{trim}} and the next
        for node in nodes:
            if isinstance(node, str):
                runs[-1].append(node)
            elif node.name == "trim" and not node.argument:
                runs.append([])
            else:
                runs[-1].append(self._evaluate(node))
        texts = ["".join(run) for run in runs]
        for index in range(len(texts) - 1):
            texts[index] = texts[index].rstrip("\r\n")
            texts[index + 1] = texts[index + 1].lstrip("\r\n")
        return "".join(texts)

    def _evaluate(self, macro: Macro) -> str:
        if macro.name in _COMMENTS:
            return ""
        if not macro.argument:
            if macro.name in self._values:
                return self._insert(self._values[macro.name])
            if _is_known(macro) or _field_name(macro.name) in self._sources:
                return self._insert(self._source(_field_name(macro.name)))
        elif macro.name in ("random", "pick"):
            options = macro.options()
            return self.render(options[self._below(len(options))]).strip(" \t")
        argument = self.render(macro.argument)
        if macro.name == "reverse" and macro.argument:
            return argument[::-1]
        if macro.name == "roll" and (total := self._roll(argument)) is not None:
            return self._insert(str(total))
        return "{{" + macro.head + argument + "}}"

    def _source(self, name: str) -> str:
        if self._inside_source:
            return ""
        if name not in self._expanded_sources:
            self._inside_source = True
            self._expanded_sources[name] = self.render(parse(self._sources.get(name, "")))
            self._inside_source = False
        return self._expanded_sources[name]

    def _insert(self, value: str) -> str:
        value = value[: self._room]
        self._room -= len(value)
        return value

    def _roll(self, formula: str) -> int | None:
        dice = _DICE.fullmatch(formula.replace(" ", ""))
        if dice is None:
            return None
        count, sides, bonus = int(dice[1] or 1), int(dice[2]), int(dice[3] or 0)
        if not 1 <= count <= MAX_DICE or sides < 1:
            return None
        return sum(self._below(sides) + 1 for _ in range(count)) + bonus

    def _below(self, limit: int) -> int:
        # Python promises the same sequence across its versions for `random()` alone.
        return int(self._random.random() * limit)

    @cached_property
    def _random(self) -> random.Random:
        # The text is part of the seed so that two fields do not make the same choices.
        return random.Random(f"{self._seed}\0{self._text}".encode(errors="replace"))
