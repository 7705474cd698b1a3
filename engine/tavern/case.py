"""A folder that holds one turn: a card, a preset, a chat, and perhaps a lorebook."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from engine.cards.reader import read_card
from engine.config import Config
from engine.errors import BadFile
from engine.file_fields import Fields
from engine.files import parse_json, quoted
from engine.locales import commas, tr
from engine.lore.reader import read_lorebook
from engine.lore.shelf import ScanSettings, Shelf
from engine.prompt.macros import Said
from engine.tavern import fitting
from engine.tavern.fitting import Sizes
from engine.tavern.forms import Forms, card_scope
from engine.tavern.library import Kit
from engine.tavern.options import AuthorNote, ChatOptions, PersonaPlace
from engine.tavern.preset import ROLES, read_preset, role_in
from engine.tavern.request import Materials, build_messages
from engine.tavern.scripts import Placement

FILES = ("card.json", "card.png", "preset.json", "case.json", "lorebook.json")
"""A card and the preset are needed."""

_GENERATIONS = ("normal", "swipe", "continue", "impersonate")


@dataclass(frozen=True, slots=True)
class Played:
    body: dict[str, Any]
    """Without `model`, and without our own block."""
    after: dict[str, Any]
    """The variables, and the stored and displayed forms of the input and of any reply."""
    stopped_scripts: list[str]
    unreadable: dict[str, set[str]]
    """By file, the fields whose values made no sense and were passed over."""


def play_case(files: Mapping[str, bytes], config: Config) -> Played:
    """Build the request as a chat with this preset would. No model is called."""
    name = "card.json" if "card.json" in files else "card.png"
    card = read_card(files[name], name).card
    loaded = read_preset(files["preset.json"], "preset.json")
    preset = loaded.preset
    lore = files.get("lorebook.json")
    books = [read_lorebook(lore, "lorebook.json").book] if lore else []
    case = _case(files.get("case.json", b"{}"))
    options = ChatOptions(
        note=AuthorNote.from_tavern(case.mapping("author_note"), case.unreadable),
        persona=PersonaPlace.from_tavern(case.mapping("persona_position"), case.unreadable),
    )
    sizes = fitting.sizes_of(
        preset,
        limit_tokens=fitting.context_limit(config),
        usual=Sizes(config.context_tokens, fitting.REPLY_TOKENS),
        chosen=Sizes(0, 0),
    )
    user = case.text("user_name") or "User"
    persona = case.text("persona_description")
    scope = card_scope(card, user=user, persona=persona, note=options.note.content)
    scope.generation, scope.model = _generation(case), config.model
    scope.context_tokens, scope.reply_tokens = sizes.context_tokens, sizes.reply_tokens
    scope.variables = dict(case.mapping("variables"))
    scope.messages = chat = _history(case, user=user, char=scope.char)
    if scope.generation == "swipe" and chat and chat[-1].role == "assistant":
        chat.pop()
    forms = Forms(Kit(options, preset=preset).scripts(card), scope)
    after: dict[str, Any] = {}

    def note(name: str, store: Callable[[str], str], placement: Placement, given: str) -> str:
        if text := store(str(case.get(given))) if case.text(given) else "":
            after[f"stored_{name}"] = text
            after[f"displayed_{name}"] = forms.displayed(text, placement)
        return text

    if scope.generation == "normal" and (
        said := note("input", forms.stored_input, Placement.USER, "input")
    ):
        chat.append(Said("user", user, said))
    built = build_messages(
        Materials(
            preset=preset,
            card=card,
            options=options,
            shelf=Shelf.of_books(card.book, books),
            scan=ScanSettings.from_tavern(case.mapping("world_info_settings"), case.unreadable),
            forms=forms,
            sizes=sizes,
            chat=chat,
            user_messages=sum(one.role == "user" for one in chat),
        )
    )
    after["variables"] = dict(scope.variables)
    so_far = chat[-1].text if chat and scope.generation == "continue" else ""
    postfix = preset.text("continue_postfix")
    note("reply", lambda text: forms.stored_reply(text, so_far, postfix), Placement.AI, "reply")
    note("reasoning", forms.stored_reasoning, Placement.REASONING, "reply_reasoning")
    body = {"messages": built.messages} | fitting.samplers(preset, sizes, scope.generation)
    unreadable = {"preset.json": set(loaded.unreadable), "case.json": case.unreadable}
    return Played(body, after, forms.stopped, unreadable)


def _case(data: bytes) -> Fields:
    if not isinstance(document := parse_json(data, "case.json"), dict):
        raise BadFile(tr("“case.json” is not a JSON object."))
    return Fields(document)


def _generation(case: Fields) -> str:
    if (generation := case.text("generation_type").lower() or "normal") not in _GENERATIONS:
        raise BadFile(
            tr("“case.json” has the generation_type {generation}.", generation=quoted(generation)),
            remedy=tr("Choose from: {items}.", items=commas(_GENERATIONS)),
        )
    return generation


def _history(case: Fields, *, user: str, char: str) -> list[Said]:
    listed = case.get("history") or []
    messages = [Fields(item) for item in listed] if isinstance(listed, list) else [Fields()]
    if not all(message.has("role") and message.has("content") for message in messages):
        raise BadFile(
            tr("The history in “case.json” is not a list of messages with role and content.")
        )
    roles = [role_in(message, "role") for message in messages]
    for number, message in enumerate(messages, start=1):
        if message.unreadable:
            raise BadFile(
                tr(
                    "Message {number:,} in “case.json” has the role {value}.",
                    number=number,
                    value=quoted(message.text("role")),
                ),
                remedy=tr("Choose from: {items}.", items=commas(ROLES)),
            )
    return [
        Said(role, user if role == "user" else char, str(message.get("content") or ""))
        for role, message in zip(roles, messages, strict=True)
    ]
