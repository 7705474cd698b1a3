"""Writes the card of someone who has appeared in play."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Any

from engine.cards.card import Card, parse_card
from engine.models.calls import Occasion
from engine.names import name_key, shorten
from engine.prompt.budget import head, tail
from engine.prompt.forgotten import Forgotten
from engine.prompt.macro_syntax import has_macros
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Line, Paragraph
from engine.settlement.asking import Side
from engine.table.appearances import Appearances
from engine.world.state import Character

_MARK = "greenroom_promoted"
_PASSAGE_TOKENS = 1_200
_MOST_LINES = 6
_LINE_LENGTH = 240
# What the story says is text, though it is now in a card, whose macros are expanded.
_MACRO = re.compile(r"(?<=\{)(?=\{)|(?<=<)(?=[A-Za-z]+>)")


class Portrayal(Answer):
    description: Paragraph
    personality: Line


def facts_of(name: str, character: Character, forgotten: Forgotten) -> list[str]:
    """Without secrets, which the state keeps, or a passing mood."""
    text = render(__package__, "facts", name=name, character=character)
    return forgotten.from_texts(text.splitlines())


def billing_of(name: str, first: Card) -> list[str]:
    """The first card's line on them, if it lists its people: "Wick, aged ten, keeps a whale"."""
    listed = re.compile(rf"[-*• ]{{0,4}}{re.escape(name_key(name))}\*{{0,2}} ?[,:(]")
    lines = (line for line in first.description.splitlines() if len(line) <= _LINE_LENGTH)
    found = (line for line in lines if listed.match(name_key(line)) and not has_macros(line))
    return [line.lstrip("-• ") for line in islice(found, 1)]


async def portray(
    side: Side, occasion: Occasion, name: str, facts: Sequence[str], seen: Appearances, closing: str
) -> Portrayal:
    """`closing` ends the rules. Raises ModelError."""
    rules = f"{render(__package__, 'portrayal_rules')}\n{closing}"
    room = min(side.room(rules, *facts) // 2, _PASSAGE_TOKENS)
    # How someone is introduced says most of their looks, and the latest of who they have become.
    whole = "\n".join(seen.passages)
    first = head(whole, budget_tokens=room // 2)
    last = tail(whole[len(first) :], budget_tokens=room // 2)
    passages = "\n".join(filter(None, (first, last.strip())))
    question = render(__package__, "portrayal", name=name, facts=facts, passages=passages)
    return await side.ask(Portrayal, occasion, rules, question, temperature=0.3)


def promoted_card(
    name: str, facts: Sequence[str], seen: Appearances, portrayal: Portrayal | None
) -> Card:
    """Its facts and its example lines are the story's own, whatever a model makes of them."""
    about = portrayal.description if portrayal else shorten(" ".join(seen.passages[:2]), 900)
    unsaid = [fact for fact in facts if name_key(fact) not in name_key(about)]
    lines = (shorten(line, _LINE_LENGTH) for line in seen.lines[-_MOST_LINES:])
    data: dict[str, Any] = {
        "name": name,
        "description": as_text("\n".join(filter(None, (about, *unsaid)))),
        "personality": as_text(portrayal.personality if portrayal else ""),
        "mes_example": "\n".join(f"{{{{char}}}}: {as_text(line)}" for line in lines),
        "extensions": {_MARK: True},
    }
    raw = {"spec": "chara_card_v2", "spec_version": "2.0", "data": data}
    return parse_card(raw, fallback_name=name)


def was_promoted(card: Card) -> bool:
    return _MARK in card.extensions


def as_text(text: str) -> str:
    return _MACRO.sub(" ", text)
