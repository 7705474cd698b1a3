"""A card's greetings, as they are shown."""

from collections.abc import Callable

from engine.cards.card import Card
from engine.errors import PlayError
from engine.names import shorten
from engine.prompt.clean import Cleaned, split_options
from engine.prompt.markup import html_to_markdown

MAX_SHOWN_LENGTH = 24_000
MAX_TOTAL_LENGTH = 4_000_000


def greetings_of(card: Card, fill: Callable[[str], str]) -> list[Cleaned]:
    """At least one, if only an empty one. A big card takes a while, so call it in a thread."""
    shown, total = [], 0
    for greeting in card.greetings or [""]:
        text = fill(greeting)
        if (total := total + len(text)) > MAX_TOTAL_LENGTH:
            raise PlayError(
                f"This card's greetings come to more than {MAX_TOTAL_LENGTH:,} characters.",
                remedy="Remove some, and load the card again.",
            )
        text, options = split_options(text)
        text = shorten(html_to_markdown(text).strip(), MAX_SHOWN_LENGTH)
        shown.append(Cleaned(text, options, overran=False))
    return shown
