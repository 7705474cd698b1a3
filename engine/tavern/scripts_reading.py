"""Regex scripts as SillyTavern and RisuAI save them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Literal

from engine.file_fields import Fields
from engine.files import one_line
from engine.locales import tr_later

MAX_SCRIPTS = 1_000

Use = Literal["stored", "prompt", "display"]


class Placement(IntEnum):
    USER = 1
    AI = 2
    LORE = 5
    REASONING = 6


class Substitution(IntEnum):
    """What becomes of the macros in a script's pattern."""

    NONE = 0
    RAW = 1
    ESCAPED = 2


@dataclass(frozen=True, slots=True)
class Script:
    name: str
    pattern: str
    """`/source/flags`, or a bare source, which matches once."""
    replacement: str
    placements: frozenset[int]
    uses: frozenset[Use]
    enabled: bool = True
    trims: tuple[str, ...] = ()
    substitution: Substitution = Substitution.NONE
    min_depth: int = -1
    max_depth: int = -1
    """Negative for no limit."""
    unreadable: tuple[str, ...] = ()
    """The fields whose values made no sense."""
    unsupported: str = ""
    """Why the script is never run, if it asks for what only its own app can do."""
    raw: dict[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """As it was saved, unknown fields included."""

    @property
    def runs(self) -> bool:
        return self.enabled and bool(self.pattern) and not self.unsupported

    def affects(self, placement: int, use: Use) -> bool:
        return self.runs and placement in self.placements and use in self.uses

    def reaches(self, depth: int | None) -> bool:
        if depth is None:
            return True
        return self.min_depth <= depth and (self.max_depth < 0 or depth <= self.max_depth)


_RISU_KINDS: dict[str, tuple[Use, set[int]]] = {
    "editinput": ("stored", {Placement.USER}),
    "editoutput": ("stored", {Placement.AI}),
    "editprocess": ("prompt", {Placement.USER, Placement.AI}),
    "editdisplay": ("display", {Placement.USER, Placement.AI}),
}
_RISU_TOKENS = {"$&": "$0", "{{data}}": "$0", "$n": "\n"}
_RISU_TOKEN = re.compile("|".join(map(re.escape, _RISU_TOKENS)))
_RISU_OPTION = re.compile(r"<[^<>]*>")


def parse_scripts(raw: object) -> tuple[Script, ...]:
    """The scripts in one object, a list or RisuAI's export. What is no script is passed over."""
    return tuple(
        _from_tavern(item) if Fields(item).has("findRegex") else _from_risu(item)
        for item in listed(raw)[:MAX_SCRIPTS]
        if is_script(item)
    )


def listed(raw: object) -> list[Any]:
    if isinstance(raw, Mapping) and not is_script(raw):
        raw = Fields(raw).get("data")
    return list(raw) if isinstance(raw, list | tuple) else [raw] if raw else []


def is_script(item: object) -> bool:
    fields = Fields(item)
    return fields.has("findRegex") or (fields.has("in") and fields.has("out", "type"))


def _from_tavern(raw: dict[str, Any]) -> Script:
    fields = Fields(raw)
    uses: set[Use] = set()
    if fields.flag("promptOnly"):
        uses.add("prompt")
    if fields.flag("markdownOnly"):
        uses.add("display")
    return Script(
        name=one_line(fields.text("scriptName")) or "Unnamed",
        pattern="".join(_exact(fields, "findRegex")),
        replacement="\n".join(_exact(fields, "replaceString")),
        placements=_placements(fields),
        uses=frozenset(uses or ["stored"]),
        enabled=not fields.flag("disabled"),
        trims=tuple(filter(None, _exact(fields, "trimStrings"))),
        substitution=_substitution(fields),
        min_depth=fields.integer("minDepth", default=-1),
        max_depth=fields.integer("maxDepth", default=-1),
        unreadable=tuple(sorted(fields.unreadable)),
        raw=raw,
    )


def _from_risu(raw: dict[str, Any]) -> Script:
    fields = Fields(raw)
    kind = fields.text("type").lower()
    use, placements = _RISU_KINDS.get(kind, ("display", set()))
    source, replacement = "".join(_exact(fields, "in")), "\n".join(_exact(fields, "out"))
    written = (fields.text("flag") if fields.flag("ableFlag") else "") or "g"
    flags = "".join(sorted(set(_RISU_OPTION.sub("", written)) & set("dgimsuvy")))
    unsupported = ""
    if replacement.startswith("@@") or _RISU_OPTION.search(written):
        unsupported = tr_later("it uses RisuAI's own actions")
    elif kind not in _RISU_KINDS:
        unsupported = tr_later("it changes no input, reply, request or display")
    return Script(
        name=one_line(fields.text("comment")) or "Unnamed",
        pattern=source and f"/{source}/{flags}",
        replacement=_RISU_TOKEN.sub(lambda token: _RISU_TOKENS[token[0]], replacement),
        placements=frozenset(placements),
        uses=frozenset([use]),
        enabled=kind != "disabled",
        unreadable=tuple(sorted(fields.unreadable)),
        unsupported=unsupported,
        raw=raw,
    )


def _exact(fields: Fields, name: str) -> list[str]:
    """A field's texts with their blank edges, which count in a pattern and in a replacement."""
    value = fields.get(name)
    texts = []
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, str | int | float):
            texts.append(str(item))
        elif item:
            fields.unreadable.add(name)
    return texts


def _placements(fields: Fields) -> frozenset[int]:
    words = " ".join(fields.texts("placement")).replace(",", " ").split()
    numbers = [word for word in words if word.isdecimal() and len(word) < 3]
    if numbers != words:
        fields.unreadable.add("placement")
    return frozenset(map(int, numbers))


def _substitution(fields: Fields) -> Substitution:
    # Older files have true or false here.
    if str(fields.get("substituteRegex")).strip() in ("2", "2.0"):
        return Substitution.ESCAPED
    return Substitution.RAW if fields.flag("substituteRegex") else Substitution.NONE
