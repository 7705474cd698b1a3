"""The part of a prompt that comes from the card and the settings, and the room that it leaves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.errors import PlayError
from engine.play.core import Core
from engine.prompt.budget import section_tokens
from engine.prompt.macros import expand
from engine.prompt.templates import render
from engine.store.database import Tx
from engine.story.chats import Chat
from engine.story.players import players_of
from engine.story.settings import Settings
from engine.story.turns import Section

# Well above what each length asks for in words, so that a reply is seldom cut off.
REPLY_TOKENS = {"short": 400, "medium": 800, "long": 1800}
# The least that lore, state, history and the input can share.
MIN_SPARE_TOKENS = 400


class CardTooBig(PlayError):
    def __init__(self, name: str, *, card_tokens: int, reply_tokens: int, context: int) -> None:
        super().__init__(
            f"{name} is too big for the model: the card and its instructions take about"
            f" {card_tokens:,} tokens, the reply {reply_tokens:,} and the story at least"
            f" {MIN_SPARE_TOKENS:,}, but the context holds {context:,}.",
            remedy="Shorten the card or the house rules, or have the bot's operator raise"
            " `GREENROOM_CONTEXT_TOKENS` if the model can read more.",
        )


@dataclass(frozen=True, slots=True)
class Frame:
    stored: StoredCard
    card: Card
    players: list[str]
    model: str
    opening: list[Section]
    closing: list[Section]
    reply_tokens: int
    room_tokens: int
    spare_tokens: int
    expand: Callable[[str], str]
    reasons: list[tuple[str, str]]


async def frame_for(
    core: Core,
    tx: Tx,
    chat: Chat,
    settings: Settings,
    *,
    age_restricted: bool,
    context_tokens: int,
) -> Frame:
    """The same for every turn of a chat until its card, settings or first player's name change."""
    stored = await library.lead_card(tx, chat.id)
    card = await core.cards.card(tx, stored)
    players = [player.name for player in await players_of(tx, chat.id)]
    # Seeded by the chat, so that a random macro does not change the prompt from turn to turn.
    fill = macros_of(card, user=players[0], seed=chat.id)

    model = settings.model if settings.model in core.config.lead_choices else core.config.model
    thinking = core.models.provider.reasoning_allowance(model, settings.reasoning)
    reply_tokens = min(REPLY_TOKENS[settings.length] + thinking, context_tokens // 3)
    room_tokens = context_tokens - reply_tokens

    role = render(__package__, "role", char=card.speaker)
    adult = settings.adult == "on" and age_restricted
    sheet = {name: fill(getattr(card, name)) for name in ("description", "personality", "scenario")}
    opening = _sections(
        ("Role", fill(card.system_prompt, original=role) or role),
        ("Card", render(__package__, "card", char=card.speaker, **sheet)),
    )
    closing = _sections(
        ("Card's instructions", fill(f"{card.depth_prompt}\n\n{card.post_history_instructions}")),
        ("Rules", render(__package__, "rules", user=players[0], settings=settings, adult=adult)),
    )
    card_tokens = section_tokens([*opening, *closing])
    if room_tokens - card_tokens < MIN_SPARE_TOKENS:
        raise CardTooBig(
            stored.name, card_tokens=card_tokens, reply_tokens=reply_tokens, context=context_tokens
        )

    reasons = []
    if card.example_dialogue:
        text = render(__package__, "examples", dialogue=fill(card.example_dialogue))
        examples = _sections(("Example dialogue", text))
        if section_tokens(examples) <= (room_tokens - card_tokens) // 4:
            opening += examples
            card_tokens += section_tokens(examples)
        else:
            reasons.append(("Example dialogue", "left out, to keep room for the story"))
    return Frame(
        stored=stored,
        card=card,
        players=players,
        model=model,
        opening=opening,
        closing=closing,
        reply_tokens=reply_tokens,
        room_tokens=room_tokens,
        spare_tokens=room_tokens - card_tokens,
        expand=fill,
        reasons=reasons,
    )


def macros_of(card: Card, *, user: str, seed: object) -> Callable[..., str]:
    names = ("description", "personality", "scenario", "example_dialogue")
    fields = {name: getattr(card, name) for name in names}
    return partial(expand, char=card.speaker, user=user, seed=str(seed), fields=fields)


def _sections(*named: tuple[str, str]) -> list[Section]:
    return [Section("frame", name, text.strip()) for name, text in named if text.strip()]
