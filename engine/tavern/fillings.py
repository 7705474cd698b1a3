"""What a preset's markers stand for on one turn: the card, the persona, the note and the lore."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.cards.card import Card
from engine.lore.placing import Placed
from engine.models.request import Message
from engine.prompt.macros import Scope
from engine.tavern.depths import Injection
from engine.tavern.examples import example_blocks
from engine.tavern.options import ChatOptions
from engine.tavern.preset import Preset, role_of

CARD_FIELDS = (
    "system_prompt",
    "post_history_instructions",
    "description",
    "personality",
    "persona",
    "scenario",
    "example_dialogue",
    "depth_prompt",
    "creator_notes",
)


@dataclass(frozen=True, slots=True)
class Fillings:
    texts: dict[str, str]
    """By marker, in the order in which those that a preset does not list are appended."""
    examples: list[list[Message]]
    note: str
    """The author's note with what is placed around it, if it is due."""
    additions: list[Injection]
    """What goes among the chat's messages, besides the preset's own prompts."""


def fillings(
    preset: Preset,
    card: Card,
    options: ChatOptions,
    lore: Placed,
    scope: Scope,
    *,
    user_messages: int,
) -> Fillings:
    field, place, note = scope.card_field, options.persona, options.note
    texts = {
        "worldInfoBefore": _wrapped_lore(preset, lore.before),
        "worldInfoAfter": _wrapped_lore(preset, lore.after),
        "charDescription": field("description"),
        "charPersonality": _formatted(preset, "personality", scope),
        "scenario": _formatted(preset, "scenario", scope),
        "personaDescription": field("persona") if place.position == "marker" else "",
    }
    noted = _note(options, lore, field) if note.is_due(user_messages) else ""
    additions = [
        Injection(noted if note.position == "chat" else "", note.depth, note.role),
        Injection(field("depth_prompt"), card.depth_prompt_depth, role_of(card.depth_prompt_role)),
        Injection(field("persona") if place.position == "chat" else "", place.depth, place.role),
        *(Injection(text, depth, role) for (depth, role), text in lore.in_chat.items()),
    ]
    dialogues = (*lore.before_examples, field("example_dialogue"), *lore.after_examples)
    examples = [
        block
        for dialogue in dialogues
        for block in example_blocks(dialogue, user=scope.user, char=scope.char)
    ]
    return Fillings(texts, examples, noted, additions)


def _wrapped_lore(preset: Preset, lore: str) -> str:
    form = preset.text("wi_format")
    return form.replace("{0}", lore) if lore and form.strip() else lore


def _formatted(preset: Preset, name: str, scope: Scope) -> str:
    text, form = scope.card_field(name), preset.text(f"{name}_format")
    return scope.expand(form) if text and form else text


def _note(options: ChatOptions, lore: Placed, field: Callable[[str], str]) -> str:
    text = f"{lore.above_note}\n{options.note.content}\n{lore.below_note}"
    text = text.removeprefix("\n").removesuffix("\n")
    if options.persona.position == "above" and field("persona"):
        return f"{field('persona')}\n{text}"
    if options.persona.position == "below" and field("persona"):
        return f"{text}\n{field('persona')}"
    return text
