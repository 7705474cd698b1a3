"""A Chat Completion preset: its prompts in the order that counts, and its settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from engine.errors import BadFile
from engine.file_fields import Fields, plain_name
from engine.file_kinds import Kind, identify, wrong_kind
from engine.files import one_line, quoted, stem
from engine.locales import tr
from engine.lore.reader import unreadable_notes
from engine.models.request import Role
from engine.names import name_key, shorten
from engine.prompt.templates import render
from engine.tavern.preset_notes import preset_notes
from engine.tavern.scripts import Script, parse_scripts

MAX_PROMPTS = 5_000
DEFAULT_DEPTH = 4
DEFAULT_ORDER = 100
ORDER_THAT_COUNTS = "100001"

ROLES: tuple[Role, ...] = ("system", "user", "assistant")
"""In the order in which SillyTavern numbers them."""
_ROLE_NAMES: dict[str, Role] = {"model": "assistant", "ai": "assistant"}
_ROLE_NAMES |= {name: role for n, role in enumerate(ROLES) for name in (role, str(n))}

# In the order of a preset that has none of its own.
_BUILT_IN = {
    "main": "Main prompt",
    "worldInfoBefore": "Lore before the character",
    "personaDescription": "Persona",
    "charDescription": "Description",
    "charPersonality": "Personality",
    "scenario": "Scenario",
    "enhanceDefinitions": "Enhance definitions",
    "nsfw": "Auxiliary prompt",
    "worldInfoAfter": "Lore after the character",
    "dialogueExamples": "Example dialogue",
    "chatHistory": "Chat history",
    "jailbreak": "Post-history instructions",
}
_WRITTEN = ("main", "enhanceDefinitions", "nsfw", "jailbreak")
_TEXTS = {
    "new_chat_prompt": "[Start a new Chat]",
    "new_example_chat_prompt": "[Example Chat]",
    "wi_format": "{0}",
    "scenario_format": "{{scenario}}",
    "personality_format": "{{personality}}",
    "continue_postfix": " ",
    "send_if_empty": "",
}
# These are read only when a request is built, which is too late to tell of a bad value.
_NUMBERS = (
    *("temperature", "presence_penalty", "frequency_penalty", "top_p", "seed", "n"),
    *("openai_max_context", "openai_max_tokens"),
)
# A preset that was shared in haste may hold its author's addresses and keys.
_CONNECTION = {
    plain_name(name)
    for name in ("reverse_proxy", "proxy_password", "custom_url", "custom_include_headers")
}


@dataclass(frozen=True, slots=True)
class Entry:
    """A prompt, at one place in the order."""

    identifier: str
    name: str
    role: Role = "system"
    content: str = ""
    enabled: bool = True
    marker: bool = False
    """It stands for a part of the card, the lore or the chat."""
    depth: int | None = None
    """Set for a prompt that goes among the chat's messages."""
    order: int = DEFAULT_ORDER
    triggers: tuple[str, ...] = ()
    forbids_overrides: bool = False
    unplaced: bool = False
    """It claims to be built in and is not, so SillyTavern finds no place for it."""


@dataclass(frozen=True)
class Preset:
    name: str
    entries: tuple[Entry, ...]
    other_entries: tuple[Entry, ...] = ()
    """The file's own order, where SillyTavern would pass over it for the built-in one."""
    scripts: tuple[Script, ...] = ()
    raw: dict[str, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def fields(self) -> Fields:
        return Fields(self.raw)

    def text(self, name: str) -> str:
        """One of its formats or short prompts, to the letter. An empty one stays empty."""
        if self.fields.has(name):
            return _verbatim(self.fields.get(name))
        return _TEXTS[name] if name in _TEXTS else _our_wording(name)

    def arranged(self, toggles: Mapping[str, bool], *, own_order: bool = False) -> "Preset":
        """As one chat uses it."""
        if not (toggles or own_order):
            return self
        entries = (own_order and self.other_entries) or self.entries
        switched = (replace(e, enabled=toggles.get(e.identifier, e.enabled)) for e in entries)
        return replace(self, entries=tuple(switched))

    def saved_as(self, name: str, settings: Mapping[str, object]) -> "Preset":
        """A preset whose file has this one's order and switches, and these settings."""
        items = [{"identifier": e.identifier, "enabled": e.enabled} for e in self.entries]
        order = {"character_id": int(ORDER_THAT_COUNTS), "order": items}
        changes = {"prompt_order": [order], **settings}
        changed = set(map(plain_name, changes))
        kept = {key: value for key, value in self.raw.items() if plain_name(key) not in changed}
        return parse_preset(kept | changes, name=name)

    @property
    def facts(self) -> dict[str, object]:
        """Counts of what the file itself lists."""
        prompts, orders = _listed(self.fields, "prompts"), _orders(self.fields)
        chosen = ORDER_THAT_COUNTS if ORDER_THAT_COUNTS in orders else next(iter(orders), None)
        named = {prompt.text("identifier") for prompt in prompts}
        items = orders[chosen] if chosen else []
        return {
            "prompts": len(prompts),
            "order_character_id": chosen,
            "enabled_prompts": sum(on and identifier in named for identifier, on in items),
            "regex_scripts": len(self.scripts),
        }


@dataclass(frozen=True, slots=True)
class LoadedPreset:
    preset: Preset
    notes: tuple[str, ...] = ()
    unreadable: frozenset[str] = frozenset()
    """The fields whose values made no sense, which the notes name too."""


def read_preset(data: bytes, filename: str) -> LoadedPreset:
    """Read a preset file, or raise `BadFile` with the cause and the fix."""
    file = identify(data, filename)
    if file.kind is not Kind.PRESET:
        raise wrong_kind(file.kind, filename, wanted=tr("a Chat Completion preset"))
    unreadable: set[str] = set()
    preset = parse_preset(file.document, name=stem(filename), unreadable=unreadable)
    settings = Fields(preset.raw, unreadable=unreadable)
    settings.flag("stream_openai")
    for number in _NUMBERS:
        settings.number(number, default=0)
    notes = [*unreadable_notes(unreadable), *preset_notes(preset)]
    if any(value for name, value in file.document.items() if plain_name(name) in _CONNECTION):
        notes.append(
            tr("Its addresses and passwords were left out: only the operator names a model.")
        )
    return LoadedPreset(preset, tuple(notes), frozenset(unreadable))


def parse_preset(
    raw: Mapping[str, Any], *, name: str, unreadable: set[str] | None = None
) -> Preset:
    kept = {key: value for key, value in raw.items() if plain_name(key) not in _CONNECTION}
    fields = Fields(kept, unreadable=unreadable)
    listed, orders = _listed(fields, "prompts"), _orders(fields)
    if (most := max([len(listed), *map(len, orders.values())])) > MAX_PROMPTS:
        raise BadFile(
            tr(
                "The preset {name} has {most:,} prompts, and the limit is {max_prompts:,}.",
                name=quoted(name),
                most=most,
                max_prompts=MAX_PROMPTS,
            ),
            remedy=tr("Remove those that you do not use."),
        )
    prompts: dict[str, Entry] = {}
    for entry in (*map(_entry, listed), *_built_in()):
        prompts.setdefault(entry.identifier, entry)

    def arrange(order: list[tuple[str, bool]]) -> tuple[Entry, ...]:
        return tuple(replace(prompts[key], enabled=on) for key, on in order if key in prompts)

    usual = [(identifier, identifier != "enhanceDefinitions") for identifier in _BUILT_IN]
    own = orders.get(ORDER_THAT_COUNTS)
    other = [] if own else next(filter(None, orders.values()), [])
    scripts = parse_scripts(Fields(fields.get("extensions")).get("regex_scripts") or [])
    return Preset(name, arrange(own or usual), arrange(other), scripts, kept)


def role_of(value: object) -> Role:
    """A role by its name or its number."""
    return _ROLE_NAMES.get(name_key(str(value)), "system")


def role_in(fields: Fields, *names: str) -> Role:
    """One that makes no sense is `system`, and joins the unreadable fields."""
    if (name := fields.text(*names)) and name_key(name) not in _ROLE_NAMES:
        fields.unreadable.add(names[-1])
    return role_of(name)


def _listed(fields: Fields, name: str) -> list[Fields]:
    items = fields.get(name)
    if items and not isinstance(items, list):
        fields.unreadable.add(name)
    found = items if isinstance(items, list) else []
    return [Fields(item, unreadable=fields.unreadable) for item in found if isinstance(item, dict)]


def _orders(fields: Fields) -> dict[str, list[tuple[str, bool]]]:
    orders: dict[str, list[tuple[str, bool]]] = {}
    for order in _listed(fields, "prompt_order"):
        items = [(i.text("identifier"), bool(i.flag("enabled"))) for i in _listed(order, "order")]
        orders.setdefault(order.text("character_id"), items)
    return orders


def _entry(prompt: Fields) -> Entry:
    identifier = prompt.text("identifier")
    in_chat = prompt.integer("injection_position", default=0) == 1
    opening = shorten(one_line(prompt.text("content")[:200]), 40)
    return Entry(
        identifier,
        one_line(prompt.text("name")) or _BUILT_IN.get(identifier) or opening or identifier,
        role_in(prompt, "role"),
        _verbatim(prompt.get("content")),
        marker=identifier in _BUILT_IN and identifier not in _WRITTEN,
        depth=prompt.integer("injection_depth", default=DEFAULT_DEPTH) if in_chat else None,
        order=prompt.integer("injection_order", default=DEFAULT_ORDER),
        triggers=tuple(trigger.lower() for trigger in prompt.texts("injection_trigger")),
        forbids_overrides=bool(prompt.flag("forbid_overrides")),
        unplaced=bool(prompt.flag("system_prompt")) and not in_chat and identifier not in _BUILT_IN,
    )


def _built_in() -> Iterator[Entry]:
    for identifier, name in _BUILT_IN.items():
        content = _our_wording(identifier)
        yield Entry(identifier, name, content=content, marker=identifier not in _WRITTEN)


def _our_wording(name: str) -> str:
    return render(__package__, "defaults", name=name)


def _verbatim(value: object) -> str:
    return str(value) if isinstance(value, str | int | float) else ""
