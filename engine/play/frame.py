"""The part of our own prompt that comes from the card and settings, and the room that it leaves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from engine.adventure import density
from engine.errors import PlayError
from engine.locales import tr
from engine.models.request import Tool
from engine.models.tools import declared_tokens
from engine.play.core import Core
from engine.play.sitting import Sitting
from engine.prompt.budget import section_tokens
from engine.prompt.macros import Scope, is_quick
from engine.prompt.templates import render
from engine.story.settings import Settings
from engine.story.turns import Section
from engine.story.witness import NARRATOR
from engine.tavern.adapting import adapted_rules
from engine.writing.tools.offering import guide

# Well above what each length asks for in words, so that a reply is seldom cut off.
REPLY_TOKENS = {"short": 400, "medium": 800, "long": 1800}
# The least that lore, state, history and the input can share.
MIN_SPARE_TOKENS = 400
# In an ensemble, the rest is thought of as the cards'.
_SPARE_SHARE = 0.7


class CardTooBig(PlayError):
    def __init__(self, name: str, *, card_tokens: int, reply_tokens: int, context: int) -> None:
        super().__init__(
            tr(
                "{name} is too big for the model: the card and its instructions take about"
                " {card_tokens:,} tokens, the reply {reply_tokens:,} and the story at least"
                " {min_spare_tokens:,}, but the context holds {context:,}.",
                name=name,
                card_tokens=card_tokens,
                reply_tokens=reply_tokens,
                min_spare_tokens=MIN_SPARE_TOKENS,
                context=context,
            ),
            remedy=tr(
                "Shorten the card or the house rules, or have the bot's operator raise"
                " `GREENROOM_CONTEXT_TOKENS` if the model can read more."
            ),
        )


@dataclass(frozen=True, slots=True)
class Frame:
    opening: list[Section]
    closing: list[Section]
    reply_tokens: int
    room_tokens: int
    spare_tokens: int
    expand: Callable[[str], str]
    reasons: list[tuple[str, str]]
    character: Sequence[Section] = ()
    """In an ensemble, the speaker's card. It comes with a turn, so that all share the rest."""


def reply_tokens_for(settings: Settings) -> int:
    return density.REPLY_TOKENS if settings.style == "adventure" else REPLY_TOKENS[settings.length]


def is_quick_to_frame(sitting: Sitting) -> bool:
    card = sitting.card
    texts = (card.description, card.personality, card.scenario, card.example_dialogue)
    orders = (card.system_prompt, card.depth_prompt, card.post_history_instructions)
    plain = not (sitting.kit.preset or sitting.chat.ensemble)
    return plain and all(map(is_quick, (*texts, *orders)))


def frame_for(
    core: Core, sitting: Sitting, scope: Scope, *, context_tokens: int, tools: Sequence[Tool] = ()
) -> Frame:
    """The same for every turn of a chat until its card, settings or first player's name change.

    A card's macros can take seconds, so call it `in_pattern_thread`.
    """
    card, settings, kit = sitting.card, sitting.settings, sitting.kit
    fill = scope.expand_afresh
    thinking = core.models.provider.reasoning_allowance(sitting.model, settings.reasoning)
    reply_tokens = min(reply_tokens_for(settings) + thinking, context_tokens // 3)
    room_tokens = context_tokens - reply_tokens - declared_tokens(tools)

    sheet = {name: fill(getattr(card, name)) for name in ("description", "personality", "scenario")}
    instructions = fill(f"{card.depth_prompt}\n\n{card.post_history_instructions}")
    common, character = fill, []
    if sitting.chat.ensemble:
        common = replace(sitting, card=sitting.first_card).scope({}, seed=scope.seed).expand_afresh
        about = render(__package__, "card", char=card.speaker, **sheet | {"scenario": ""})
        own = (about or f"About {card.speaker}: nothing more is known.", fill(card.system_prompt))
        character = [_character(sitting, "card", "\n".join((*own, instructions)))]
        situation = dict.fromkeys(sheet, "") | {"scenario": common(sitting.first_card.scenario)}
        instructions, opening = (
            "",
            _sections(
                ("Role", render(__package__, "ensemble")),
                ("Card", render(__package__, "card", char="", **situation)),
            ),
        )
    else:
        role = render(__package__, "role", char=card.speaker)
        opening = _sections(
            ("Role", fill(card.system_prompt, original=role) or role),
            ("Card", render(__package__, "card", char=card.speaker, **sheet)),
        )
    adapted = adapted_rules(kit.preset, kit.options.sorting, common) if kit.preset else ""
    rules = render(
        __package__, "rules", user=scope.user, settings=settings, content=sitting.content_rule
    )
    closing = _sections(
        ("Preset's rules", adapted),
        ("Card's instructions", instructions),
        ("Tools' guide", guide() if tools else ""),
        ("Rules", rules),
    )
    card_tokens = section_tokens([*opening, *closing, *character])
    if room_tokens - card_tokens < MIN_SPARE_TOKENS:
        raise CardTooBig(
            sitting.stored.name,
            card_tokens=card_tokens,
            reply_tokens=reply_tokens,
            context=context_tokens,
        )

    reasons = []
    if card.example_dialogue:
        text = render(__package__, "examples", dialogue=fill(card.example_dialogue))
        examples = _sections(("Example dialogue", text))
        if section_tokens(examples) <= (room_tokens - card_tokens) // 4:
            card_tokens += section_tokens(examples)
            if character:
                character.append(_character(sitting, "examples", text))
            else:
                opening += examples
        else:
            reasons.append(("Example dialogue", "left out, to keep room for the story"))
    spare_tokens = room_tokens - card_tokens
    if character:
        # Sources size the system message by it, so it must be the same for every speaker.
        spare_tokens = int((room_tokens - section_tokens([*opening, *closing])) * _SPARE_SHARE)
    return Frame(
        opening, closing, reply_tokens, room_tokens, spare_tokens, common, reasons, character
    )


def _character(sitting: Sitting, what: str, text: str) -> Section:
    return Section("character", f"{sitting.card_id or NARRATOR} {what}", text.strip())


def _sections(*named: tuple[str, str]) -> list[Section]:
    return [Section("frame", name, text.strip()) for name, text in named if text.strip()]
