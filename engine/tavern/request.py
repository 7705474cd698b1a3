"""The messages that SillyTavern would send, given the same preset, card, lore and chat."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from engine.cards.card import Card
from engine.locales import trc_later
from engine.lore.mvu import for_the_lead
from engine.lore.placing import Placed, place
from engine.lore.settings import ScanSettings
from engine.lore.shelf import Shelf
from engine.lore.situation import Activation, Situation
from engine.models.request import Message, Tool
from engine.models.tokens import estimate_tokens
from engine.names import counted, shorten
from engine.prompt.compose import message_tokens
from engine.prompt.macro_syntax import has_macros
from engine.prompt.macros import Said, Scope
from engine.tavern.depths import Injection, interleaved, merged
from engine.tavern.fillings import CARD_FIELDS, Fillings, fillings
from engine.tavern.fitting import PresetTooBig, Sizes, newest_that_fit
from engine.tavern.forms import Forms, expanded_input
from engine.tavern.options import ChatOptions
from engine.tavern.preset import Entry, Preset, role_of
from engine.tavern.slots import filled

_NAME_AS_FIELD, _NAME_IN_TEXT = 1, 2
_LONGEST_NAME = 64
_PARTS_NAMED = 15
_LAST_MESSAGE = re.compile(r"\{\{lastChatMessage\}\}", re.IGNORECASE)

_INSPECTED = trc_later("inspection", "History", "Options, state and memory", "The reply so far")


@dataclass(frozen=True, slots=True, kw_only=True)
class Materials:
    preset: Preset
    card: Card
    options: ChatOptions
    shelf: Shelf
    scan: ScanSettings
    forms: Forms
    sizes: Sizes
    chat: Sequence[Said]
    """The chat's end, as it is stored. It has the input, and lacks a reply that is swiped."""
    user_messages: int
    """In the whole chat."""
    timers: object = None
    extras: str = ""
    """Our own block, for the end."""
    tools: Sequence[Tool] = ()
    ensemble: bool = False
    displaced: frozenset[str] = frozenset()
    """The lore entries that the chat has hidden or replaced, as `Situation` takes them."""


@dataclass(frozen=True, slots=True)
class Built:
    messages: list[Message]
    outline: list[tuple[str, int]]
    lore: Activation
    unsent: int = 0
    """About how many of the chat's oldest messages there was no room for."""


@dataclass(slots=True)
class _Run:
    """Messages that stay together."""

    name: str
    messages: list[Message]
    opener: bool = False
    tokens: int | None = None
    unsent: int = 0


def build_messages(materials: Materials) -> Built:
    """Blocks while scripts and keys run. Macros change the variables of `materials.forms.scope`."""
    preset, scope = materials.preset, materials.forms.scope
    fields = {name: scope.card_field(name) for name in CARD_FIELDS}
    chat = materials.forms.sent(materials.chat, continuing=scope.generation == "continue")
    activation, lore = _lore(materials, chat, fields)
    scope.outlets.update(lore.outlets)
    options = materials.options
    parts = fillings(
        preset, materials.card, options, lore, scope, user_messages=materials.user_messages
    )
    slots = filled(preset, parts, options.note, scope)
    runs = _fitted(materials, slots, parts, chat)
    messages = _squashed(runs) if preset.fields.flag("squash_system_messages") else _flat(runs)
    if materials.extras:
        # A reply that the preset has begun for the model must stay last.
        position = len(messages) - _ends_in_prefill(runs, chat)
        messages.insert(position, Message(role="system", content=materials.extras))
        runs.append(_Run("Options, state and memory", [messages[position]]))
    outline: dict[str, int] = {}
    for run in runs:
        tokens = message_tokens(run.messages) if run.tokens is None else run.tokens
        outline[run.name] = outline.get(run.name, 0) + tokens
    return Built(messages, _largest(outline), activation, sum(run.unsent for run in runs))


def _largest(outline: dict[str, int]) -> list[tuple[str, int]]:
    """In their order. A preset may have hundreds of prompts, so the small ones count as one."""
    named = set(sorted(outline, key=outline.__getitem__, reverse=True)[:_PARTS_NAMED])
    rest = [tokens for name, tokens in outline.items() if name not in named]
    rows = [(shorten(name, 30), tokens) for name, tokens in outline.items() if name in named]
    return [row for row in (*rows, (counted(len(rest), "smaller prompt"), sum(rest))) if row[1]]


def _lore(
    materials: Materials, chat: Sequence[Said], fields: dict[str, str]
) -> tuple[Activation, Placed]:
    scope = materials.forms.scope
    situation = Situation(
        messages=chat,
        message_count=len(scope.messages),
        withheld=lambda entry: not for_the_lead(entry),
        displaced=materials.displaced,
        character=materials.card.name,
        trigger=scope.generation,
        fields=fields,
        expand=scope.expand,
        seed=scope.seed,
        timers=materials.timers,
        budget_tokens=materials.scan.budget_tokens(materials.sizes.room_tokens),
    )
    activation = materials.shelf.activate(situation, materials.scan)
    return activation, place(activation.fired, materials.forms.sent_lore(activation.fired))


def _fitted(
    materials: Materials, slots: list[Entry], parts: Fillings, chat: Sequence[Said]
) -> list[_Run]:
    """The prompts are all sent. Then comes the chat, newest first, and then the examples."""
    preset, scope, sizes = materials.preset, materials.forms.scope, materials.sizes
    history, examples = _Run("History", []), []
    runs: list[_Run] = []
    examples_at = None
    story, least, ending = _story(materials, slots, parts, chat)
    for slot in slots:
        if slot.identifier == "chatHistory":
            runs += [_Run("History", _system(scope.expand(preset.text("new_chat_prompt"))), True)]
            runs += [history]
        elif slot.identifier == "dialogueExamples":
            examples_at = len(runs)
        elif slot.depth is None and slot.content:
            runs.append(_Run(slot.name, [Message(role=slot.role, content=slot.content)]))
    runs += ending

    needed = message_tokens([*_flat(runs), *_system(materials.extras)])
    needed += sum(estimate_tokens(str(tool)) for tool in materials.tools)
    if needed + (newest := message_tokens(least)) > sizes.room_tokens:
        raise PresetTooBig(preset, needed + newest, sizes)
    history.messages, history.tokens = newest_that_fit(story, sizes.room_tokens - needed)
    history.unsent = len(story) - len(history.messages)
    if examples_at is None:
        return runs
    free = sizes.room_tokens - needed - history.tokens
    opener = _system(scope.expand(preset.text("new_example_chat_prompt")))
    for block in parts.examples:
        if (free := free - message_tokens([*opener, *block])) < 0:
            break
        examples += [_Run("Example dialogue", opener, True), _Run("Example dialogue", block)]
    return [*runs[:examples_at], *examples, *runs[examples_at:]]


def _story(
    materials: Materials, slots: list[Entry], parts: Fillings, chat: Sequence[Said]
) -> tuple[list[Message], list[Message], list[_Run]]:
    """The chat with the prompts among it; the part from its newest message on; and what follows."""
    preset, scope = materials.preset, materials.forms.scope
    messages = _named(chat, preset, scope, ensemble=materials.ensemble)
    ending = []
    continuing = scope.generation == "continue" and bool(messages)
    if continuing and preset.fields.flag("continue_prefill"):
        ending, continuing = [_Run("The reply so far", [messages.pop()])], False
    elif scope.generation == "impersonate":
        ending = [_Run("Impersonation", _system(scope.expand(preset.text("impersonation_prompt"))))]
    if not any(slot.identifier == "chatHistory" for slot in slots):
        return [], [], ending

    own = [Injection(s.content, s.depth, s.role, s.order) for s in slots if s.depth is not None]
    injected = merged(own, parts.additions, scope.expand)
    story = interleaved(messages, injected)
    typed = {id(message) for message in messages if message["role"] == "user"}
    for message in reversed(story):
        if has_macros(text := message["content"]):
            by_player = id(message) in typed
            message["content"] = expanded_input(text, scope) if by_player else scope.expand(text)
    after = len(injected.get(0, ())) + (not continuing)
    if continuing:
        last = messages[-1]
        story = [message for message in story if message is not last]
        pieces = _LAST_MESSAGE.split(preset.text("continue_nudge_prompt"))
        nudge = scope.expand(chat[-1].text.strip().join(pieces))
        so_far = Message(role=last["role"], content=last["content"])
        ending = [_Run("The reply so far", [so_far]), _Run("Continue", _system(nudge))]
    least = story[max(0, len(story) - after) :]
    if story and story[-1]["role"] == "assistant":
        story.append(Message(role="user", content=preset.text("send_if_empty")))
    return [message for message in story if message["content"]], least, ending


def _named(chat: Sequence[Said], preset: Preset, scope: Scope, *, ensemble: bool) -> list[Message]:
    behaviour = preset.fields.integer("names_behavior", default=0)
    # SillyTavern has one user. With several, the model must be told who is speaking.
    labelled = {"user"} if len(scope.players) > 1 else set()
    if behaviour == _NAME_IN_TEXT or ensemble:
        labelled = {"user", "assistant"}
    roles = {name: role_of(name) for name in {said.role for said in chat}}
    messages: list[Message] = [
        {"role": roles[role], "content": f"{name}: {text}" if role in labelled else text}
        for role, name, text, _ in chat
    ]
    for message, said in zip(messages, chat, strict=True):
        if "\r" in said.text:
            message["content"] = message["content"].replace("\r", "")
        if behaviour == _NAME_AS_FIELD and said.name:
            message["name"] = _field_name(said.name)
    return messages


@lru_cache(maxsize=256)
def _field_name(name: str) -> str:
    """JavaScript counts a character beyond the basic plane as two."""
    plain = re.sub(r"[^A-Za-z0-9_]", lambda other: "_" * (1 + (other[0] > "\uffff")), name)
    return plain[:_LONGEST_NAME]


def _system(text: str) -> list[Message]:
    return [Message(role="system", content=text)] if text else []


def _flat(runs: Sequence[_Run]) -> list[Message]:
    return [message for run in runs for message in run.messages if message["content"]]


def _squashed(runs: Sequence[_Run]) -> list[Message]:
    """Neighbouring system messages become one, unless they have a name or open a chat."""
    marked = (
        (message["role"] == "system" and "name" not in message and not run.opener, message)
        for run in runs
        for message in run.messages
        if message["content"]
    )
    messages = []
    for joins, group in groupby(marked, key=lambda pair: pair[0]):
        alike = [message for _, message in group]
        messages += _system("\n".join(m["content"] for m in alike)) if joins else alike
    return messages


def _ends_in_prefill(runs: Sequence[_Run], chat: Sequence[Said]) -> bool:
    last = next((run for run in reversed(runs) if run.messages), None)
    if last is None or last.messages[-1]["role"] != "assistant":
        return False
    return not (last.name == "History" and chat and chat[-1].role == "assistant")
