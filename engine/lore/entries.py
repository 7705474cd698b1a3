"""One entry of any app's lorebook, as a `LoreEntry`.

The formats differ in little but their names for the same fields, and some sites write several
formats' names at once, so each field is looked up under all of them.
"""

import re
from typing import Any

from engine.file_fields import Fields, plain_name
from engine.files import one_line
from engine.lore.book import DEFAULT_ORDER, Logic, LoreEntry, decorators_in, split_keys
from engine.lore.patterns import is_pattern

CONTENT = ("content", "text", "entry")

_LOGICS = {0: Logic.AND_ANY, 1: Logic.NOT_ALL, 2: Logic.NOT_ANY, 3: Logic.AND_ALL}
_LOGIC_NAMES = {plain_name(logic): logic for logic in Logic}
_REGEX_SYNTAX = re.compile(r"\\[bdsw]|\.[*+]|\w\|\w|\(\?")


def parse_entry(
    raw: dict[str, Any], unreadable: set[str], *, obeying: set[str] | None = None
) -> LoreEntry:
    """Map an entry, adding to `unreadable` the fields whose values had to be passed over.

    Given the decorators that SillyTavern is `obeying`, it also ignores the fields that it ignores.
    """
    exact = obeying is not None
    fields = Fields(raw, unreadable=unreadable)
    settings = entry_settings(raw, unreadable, exact=exact)
    content = fields.text(*CONTENT)
    decorators = decorators_in(content) if obeying is None else obeying
    forced = "activate" in decorators
    switched_off = fields.flag("disable", "disabled") or fields.flag("enabled") is False
    selective = fields.flag("selective")
    if selective is None:
        selective = fields.has("keysecondary")  # World Info's default; the card specs' is false
    secondary_keys = _keys(fields, "keysecondary", "secondary_keys", "secondkey", exact=exact)
    return LoreEntry(
        title=one_line(fields.text("comment", "name", "displayName", "title")),
        content=content,
        keys=_keys(fields, "key", "keys", "keywords", exact=exact),
        secondary_keys=secondary_keys if selective else (),
        logic=_logic(settings),
        constant=forced or bool(fields.flag("constant", "forceActivation", "alwaysActive")),
        enabled=not switched_off and (forced or "dont_activate" not in decorators),
        order=_order(fields),
        case_sensitive=settings.flag("case_sensitive"),
        whole_words=settings.flag("match_whole_words"),
        raw=raw,
    )


def entry_settings(
    raw: dict[str, Any], unreadable: set[str] | None = None, *, exact: bool = False
) -> Fields:
    """Where SillyTavern's own settings are: on a World Info entry, or in a card's extensions."""
    fields = Fields(raw, unreadable=unreadable)
    if fields.has("key"):
        return fields  # any `extensions` here are a stale copy from an earlier import
    beside = None if exact and is_card_entry(raw) else raw
    return Fields(fields.get("extensions"), beside, unreadable=unreadable)


def is_card_entry(raw: dict[str, Any]) -> bool:
    """Whether it has the shape of an entry in a `character_book`."""
    names = set(map(plain_name, raw))
    return "keys" in names and "content" in names and "key" not in names


def _keys(fields: Fields, *names: str, exact: bool) -> tuple[str, ...]:
    keys = fields.texts(*names)
    if isinstance(fields.get(*names), str):
        keys = split_keys("\n".join(keys))
    if fields.flag("use_regex") and not exact:
        # SillyTavern sets this on every entry that it exports, so most such keys are plain words.
        flags = "" if fields.flag("case_sensitive") else "i"
        keys = tuple(
            f"/{key}/{flags}" if _REGEX_SYNTAX.search(key) and not is_pattern(key) else key
            for key in keys
        )
    return tuple(dict.fromkeys(keys))


def _logic(settings: Fields) -> Logic:
    if named := _LOGIC_NAMES.get(plain_name(settings.text("selectiveLogic"))):
        return named
    number = settings.integer("selectiveLogic", default=0)
    if number not in _LOGICS:
        settings.unreadable.add("selectiveLogic")
    return _LOGICS.get(number, Logic.AND_ANY)


def _order(fields: Fields) -> int:
    novelai = Fields(fields.get("contextConfig")).integer("budgetPriority", default=DEFAULT_ORDER)
    return fields.integer(
        "order", "insertion_order", "insertorder", "weight", "priority", default=novelai
    )
