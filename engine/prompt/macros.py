"""Expanding the macros in cards, lore, presets and chats. The same seed gives the same result."""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Any, NamedTuple

from engine.prompt.macro_catalogue import definition_of, field_name
from engine.prompt.macro_expansion import MAX_DICE, Expansion, is_known, macros_in
from engine.prompt.macro_limits import MAX_INSERTED_CHARS, Allowance
from engine.prompt.macro_syntax import has_macros
from engine.prompt.macro_variables import Variables

__all__ = [
    "MAX_DICE",
    "MAX_INSERTED_CHARS",
    "Said",
    "Scope",
    "expand",
    "is_steady",
    "unknown_macros",
    "with_char",
]

_NAME = re.compile(r"\{\{(?:char|user)\}\}", re.IGNORECASE)
_QUICK_CHARS = 8_000
_CHAR = re.compile(r"\{\{\s*(?:char|bot)\s*\}\}|<(?:char|bot)>", re.IGNORECASE)


class Said(NamedTuple):
    role: str
    """`user`, `assistant` or `system`."""
    name: str
    text: str
    sent_at: datetime | None = None


@dataclass(kw_only=True)
class Scope:
    """What the macros of one turn can read, and the variables that they write in place."""

    char: str
    user: str
    seed: str = ""
    """The turn's, for `random` and `roll`."""
    chat_seed: str = ""
    """The chat's, for `pick`, which otherwise follows `seed`."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """Unexpanded. The keys are those of `FIELDS`; `first_message_1` is an alternate greeting."""
    players: Sequence[str] = ()
    cast: Sequence[str] = ()
    """Where `char` is one of several."""
    variables: dict[str, Any] = field(default_factory=dict)
    global_variables: dict[str, Any] = field(default_factory=dict)
    messages: Sequence[Said] = ()
    """Oldest first."""
    input: str = ""
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    model: str = ""
    generation: str = "normal"
    context_tokens: int = 0
    reply_tokens: int = 0
    outlets: dict[str, str] = field(default_factory=dict)
    swipe_id: int = 0

    def __post_init__(self) -> None:
        self.allowance = Allowance()
        self._expanded_fields: dict[tuple[str, str], str] = {}
        self._inside_field = False
        self._chances: dict[str, random.Random] = {}
        self._stores: dict[bool, Variables] = {}

    def expand(
        self, text: str, *, original: str | None = None, escape: Callable[[str], str] | None = None
    ) -> str:
        """Replace the macros in `text`; unknown ones stay, with their insides expanded.

        What a macro inserts is never read as macros, and passes through `escape`. The first
        `{{original}}` gives `original`, expanded; with no original it stays as written.
        """
        if not has_macros(text):
            return text
        self.allowance.begin_text()
        return Expansion(self, text, original).result(escape)

    def expand_afresh(self, text: str, original: str = "") -> str:
        """As if for the first time, so that chance gives a text the same result on every use."""
        self._chances.clear()
        return self.expand(text, original=original)

    def card_field(self, name: str) -> str:
        """One of `fields`, expanded on its first use only. One field cannot draw in another."""
        if self._inside_field:
            return ""
        text = self.fields.get(name, "")
        if (name, text) not in self._expanded_fields:
            self._inside_field = True
            expanded = Expansion(self, text.strip()).result() if has_macros(text) else text.strip()
            self._inside_field = False
            self._expanded_fields[name, text] = expanded.replace("\r", "")
        return self._expanded_fields[name, text]

    def variables_of(self, *, shared: bool) -> Variables:
        values = self.global_variables if shared else self.variables
        if shared not in self._stores or self._stores[shared].values is not values:
            self._stores[shared] = Variables(values, self.allowance)
        return self._stores[shared]

    def chance_for(self, text: str) -> random.Random:
        """Each text draws from a sequence of its own, which goes on when the text is used again."""
        key = f"{self.seed}\0{text}"
        if key not in self._chances:
            self.allowance.step(20)
            self._chances[key] = random.Random(key.encode(errors="replace"))
        return self._chances[key]


def expand(
    text: str,
    *,
    char: str,
    user: str,
    seed: str,
    original: str = "",
    fields: Mapping[str, str] = MappingProxyType({}),
) -> str:
    """Expand a text that belongs to no turn, so that the variables it sets are not kept.

    Pass `original` and `fields` (such as `description`, `personality`, `scenario`, `persona`)
    unexpanded. Macros add at most `MAX_INSERTED_CHARS` in all.
    """
    if not has_macros(text):
        return text
    named = {field_name(name): value for name, value in fields.items()}
    return Scope(char=char, user=user, seed=seed, fields=named).expand(text, original=original)


def is_quick(text: str) -> bool:
    """Whether it is so short, and so free of macros but names, as to expand in no time."""
    return len(text) <= _QUICK_CHARS and "{{" not in _NAME.sub("", text)


def with_char(text: str, name: str) -> str:
    """One card's text, to be expanded later in another's scope."""
    return _CHAR.sub(lambda _: name, text)


def unknown_macros(text: str) -> set[str]:
    """The names, in lower case, of the macros that `expand` would leave in the text."""
    return {
        macro.name + macro.variable
        for macro in (macros_in(text) if "{{" in text else ())
        if macro.name and "/" not in macro.flags and not is_known(macro)
    }


def is_steady(text: str) -> bool:
    """Whether the text expands alike on every turn, for the same `char` and `user`."""
    for macro in macros_in(text) if has_macros(text) else ():
        definition = definition_of(macro.name)
        if is_known(macro) and macro.name != "trim" and not (definition and definition.steady):
            return False
    return True
