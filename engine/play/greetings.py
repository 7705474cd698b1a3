"""A card's greetings, as they are stored and shown."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.cards.card import Card
from engine.errors import PlayError
from engine.locales import tr
from engine.play.sitting import variables_of
from engine.prompt.clean import split_options
from engine.tavern.forms import Forms
from engine.tavern.scripts import Placement
from engine.tavern.shown import has_page, shown_text

MAX_TOTAL_LENGTH = 4_000_000


@dataclass(frozen=True, slots=True)
class Greeting:
    text: str
    written: str
    options: tuple[str, ...]
    carried: dict[str, Any]
    """The variables that it sets, which hold only while it is the greeting that is shown."""


def greetings_of(card: Card, new_forms: Callable[[], Forms]) -> list[Greeting]:
    """At least one, if only an empty one. A big card takes a while, so call it in a thread."""
    greetings, total = [], 0
    for greeting in card.greetings or [""]:
        forms = new_forms()
        written = forms.scope.expand(forms.stored(greeting, Placement.AI))
        if (total := total + len(written)) > MAX_TOTAL_LENGTH:
            raise PlayError(
                tr(
                    "This card's greetings come to more than {max_total_length:,} characters.",
                    max_total_length=MAX_TOTAL_LENGTH,
                ),
                remedy=tr("Remove some, and load the card again."),
            )
        text, options = split_options(forms.displayed(written, Placement.AI))
        for_browser = forms.has_scripts or has_page(text)
        text = shown_text(text, for_browser=for_browser) or shown_text(split_options(written)[0])
        greetings.append(Greeting(text, written, options, variables_of(forms.scope)))
    return greetings
