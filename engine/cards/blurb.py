"""What people are told about a card before they play it."""

import re

from engine.cards.card import Card
from engine.prompt.markup import html_to_markdown

# Enough for the style sheet that some sites put ahead of the first words.
_READ_CHARACTERS = 50_000

_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\n]{0,2000}\)")
_FORMATTING = re.compile(r"\*{2,}|^#{1,6} ", re.MULTILINE)
_NAME = re.compile(r"\{\{(char|user)\}\}", re.IGNORECASE)


def blurb(card: Card) -> str:
    """The creator's notes as plain words, or failing those the description."""
    return _plain(card, card.creator_notes) or _plain(card, card.description)


def _plain(card: Card, text: str) -> str:
    text = _FORMATTING.sub("", _PICTURE.sub("", html_to_markdown(text[:_READ_CHARACTERS])))
    names = {"char": card.speaker[:100], "user": "the player"}
    return _NAME.sub(lambda match: names[match[1].lower()], text).strip()
