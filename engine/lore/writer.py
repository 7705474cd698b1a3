"""Writing a lorebook as World Info or as a card's `character_book`, whichever it came as.

An entry is written from its file's JSON, so unknown fields stay. What was edited goes over that.
"""

import re
from dataclasses import dataclass
from typing import Any

from engine.file_fields import Fields, without
from engine.lore.book import Logic, Lorebook, LoreEntry, decorators_in
from engine.lore.entries import CONTENT, entry_settings, parse_entry
from engine.lore.rules import Position, rules_of

_KEYS = ("key", "keys", "keywords")
_SECONDARY = ("keysecondary", "secondary_keys", "secondkey")
# Every format's names for what is written anew. One that was left would disagree with the rest.
_ALIASES = (
    *(*_KEYS, *_SECONDARY, *CONTENT, "displayName", "forceActivation", "alwaysActive"),
    *("enabled", "disable", "disabled", "order", "insertion_order", "insertorder"),
)
# SillyTavern would take a book with one of these for another app's, and convert it again.
_MARKS = ("lorebookVersion", "categories", "kind", "type", "ver", "spec")
_ROLES = ("system", "user", "assistant")
_SCANNED = (
    *("PersonaDescription", "CharacterDescription", "CharacterPersonality"),
    *("CharacterDepthPrompt", "Scenario", "CreatorNotes"),
)
_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(("vectorized", "ignoreBudget", "groupOverride"), False),
    **dict.fromkeys(("excludeRecursion", "preventRecursion", "delayUntilRecursion"), False),
    **{f"match{name}": False for name in _SCANNED},
    **dict.fromkeys(("scanDepth", "useGroupScoring")),
    **dict.fromkeys(("sticky", "cooldown", "delay"), 0),
    **dict.fromkeys(("group", "outletName", "automationId"), ""),
    "probability": 100,
    "useProbability": True,
    "depth": 4,
    "groupWeight": 100,
    "triggers": [],
}
# In a card's extensions these keep their capitals, and the others are spelled with underscores.
_CAMEL_IN_CARDS = ("useProbability", "selectiveLogic")
_CAPITAL = re.compile("[A-Z]")


@dataclass(frozen=True, slots=True)
class _Basics:
    """What every format has: to the letter of the entry's file, wherever it was not edited."""

    title: str
    content: str
    keys: list[str]
    secondary_keys: list[str]
    selective: bool
    constant: bool
    enabled: bool
    edited: bool


def as_world_info(book: Lorebook) -> dict[str, Any]:
    own = _own_fields(book)
    entries: dict[str, Any] = {}
    uid, edited = -1, False
    for entry in book.entries:
        # Readers put entries in the order of their numbers, so the numbers must rise.
        uid = max(uid + 1, Fields(entry.raw).integer("uid", "id", default=0) if entry.raw else 0)
        basics = _basics(entry)
        entries[str(uid)] = _world_info_entry(entry, basics, uid)
        edited |= basics.edited
    # SillyTavern puts this second copy into the cards that it exports, in the entries' place.
    copied = Fields(Fields(own).get("originalData")).get("entries")
    if isinstance(copied, list) and (edited or len(copied) != len(entries)):
        own = without(own, "originalData")
    if marks := {name: value for name, value in own.items() if not without({name: 0}, *_MARKS)}:
        own = without(own, *marks) | {"convertedFrom": marks}
    name = Fields(own).text("name") or book.name
    return {"name": name} | without(own, "name") | {"entries": entries}


def as_character_book(book: Lorebook) -> dict[str, Any]:
    entries = [_card_entry(entry, _basics(entry)) for entry in book.entries]
    return {"extensions": {}} | _own_fields(book) | {"entries": entries}


def _own_fields(book: Lorebook) -> dict[str, Any]:
    """A standalone V3 lorebook has them under `data`."""
    inner = Fields(book.raw).get("data")
    return without(book.raw, "data") | inner if isinstance(inner, dict) else book.raw


def _world_info_entry(entry: LoreEntry, basics: _Basics, uid: int) -> dict[str, Any]:
    written = {
        "uid": uid,
        "key": basics.keys,
        "keysecondary": basics.secondary_keys,
        "comment": basics.title,
        "content": basics.content,
        "constant": basics.constant,
        "selective": basics.selective,
        "order": entry.order,
        "disable": not basics.enabled,
        "displayIndex": entry_settings(entry.raw).integer("displayIndex", default=uid),
        **_settings(entry),
    }
    if Fields(entry.raw).has("key") and not basics.edited:
        # Null stands for the default, and is what SillyTavern itself writes in places.
        written |= {n: None for n in ("role", *_DEFAULTS) if entry.raw.get(n, "") is None}
    is_native = Fields(entry.raw).has("uid") and not basics.edited
    return written | without(entry.raw, *written, *(() if is_native else (*_ALIASES, "use_regex")))


def _card_entry(entry: LoreEntry, basics: _Basics) -> dict[str, Any]:
    fields = Fields(entry.raw)
    is_native = fields.has("keys") and fields.has("content")
    written: dict[str, Any] = {
        "keys": basics.keys,
        "secondary_keys": basics.secondary_keys,
        "comment": basics.title,
        "content": basics.content,
        "constant": basics.constant,
        "selective": basics.selective,
        "insertion_order": entry.order,
        "enabled": basics.enabled,
        "use_regex": bool(fields.flag("use_regex")),
        "extensions": fields.mapping("extensions"),
    }
    if is_native and fields.flag("use_regex") and not basics.edited:
        # Such keys were read as `/key/`, and the file's own spelling says the same.
        written |= {
            n: entry.raw[n] for n in ("keys", "secondary_keys") if _is_texts(entry.raw.get(n))
        }
    if not is_native:
        settings = _settings(entry)
        before = settings["position"] == Position.BEFORE_CARD
        written["position"] = "before_char" if before else "after_char"
        written["extensions"] = written["extensions"] | {
            name if name in _CAMEL_IN_CARDS else _CAPITAL.sub(r"_\g<0>", name).lower(): value
            for name, value in settings.items()
        }
    stale = () if is_native and not basics.edited else _ALIASES
    return written | without(entry.raw, *written, *stale)


def _settings(entry: LoreEntry) -> dict[str, Any]:
    fields, rules = entry_settings(entry.raw), rules_of(entry)
    settings = {name: _typed(fields, name, default) for name, default in _DEFAULTS.items()}
    if character_filter := fields.mapping("characterFilter"):
        settings["characterFilter"] = character_filter
    return settings | {
        "position": int(rules.position),
        "role": _ROLES.index(rules.role),
        "selectiveLogic": list(Logic).index(entry.logic),
        "caseSensitive": entry.case_sensitive,
        "matchWholeWords": entry.whole_words,
    }


def _typed(fields: Fields, name: str, default: Any) -> Any:
    """The file's value, with a number or a switch that was written as text made one."""
    value = fields.get(name)
    if isinstance(default, list):
        return list(fields.texts(name))
    if not isinstance(value, str) or isinstance(default, str):
        return default if value is None else value
    if (number := fields.integer(name, default=-1)) >= 0:
        return number
    return default if (flag := fields.flag(name)) is None else flag


def _basics(entry: LoreEntry) -> _Basics:
    fields, loaded = Fields(entry.raw), parse_entry(entry.raw, set())
    title, text = fields.get("comment"), fields.get(*CONTENT)
    text = text if isinstance(text, str) else fields.text(*CONTENT)
    constant, enabled = entry.constant, entry.enabled
    if (constant, enabled) != (loaded.constant, loaded.enabled):
        overruling = {"activate", "dont_activate"}
        text = "\n".join(line for line in text.split("\n") if not decorators_in(line) & overruling)
    elif decorators_in(text):
        # The decorators stay in the text, so the switches are those that they overrule.
        bare = parse_entry(without(entry.raw, *CONTENT), set())
        constant, enabled = bare.constant, bare.enabled
    if entry.content != loaded.content:
        text = "\n".join((*filter(decorators_in, text.split("\n")), entry.content))
    secondary, selective = _keys(fields, _SECONDARY, entry.secondary_keys), True
    if not entry.secondary_keys and not loaded.secondary_keys:
        # Secondary keys that the file has switched off stay there, and stay off.
        secondary = _keys(fields, _SECONDARY, tuple(dict.fromkeys(fields.texts(*_SECONDARY))))
        selective = not fields.texts(*_SECONDARY) and fields.flag("selective") is not False
    return _Basics(
        title if isinstance(title, str) and entry.title == loaded.title != "" else entry.title,
        text,
        _keys(fields, _KEYS, entry.keys),
        secondary,
        selective,
        constant,
        enabled,
        edited=entry != loaded,
    )


def _keys(fields: Fields, names: tuple[str, ...], keys: tuple[str, ...]) -> list[str]:
    listed = fields.get(*names)
    same = _is_texts(listed) and tuple(dict.fromkeys(fields.texts(*names))) == keys
    return list(listed if same else keys)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
