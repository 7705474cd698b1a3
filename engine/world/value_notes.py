"""Telling whoever loads an MVU card or lorebook what became of its variables."""

from collections.abc import Iterator

from engine.cards.card import Card
from engine.locales import tr, trn
from engine.lore.book import Lorebook
from engine.world.initial_values import initial_values

_FAULTS_TOLD = 5


def value_notes(card: Card) -> Iterator[str]:
    found = initial_values(card)
    own = [one for one in found.by_greeting if one != found.shared]
    most = max(sum(v.kind != "group" for v in one.values()) for one in (found.shared, *own))
    if found.shared or own:
        yield tr("MVU variables, which the scribe keeps and `/state` shows: {most:,}.", most=most)
        if own:
            yield tr("Greetings that set their own values: {number:,}.", number=len(own))
        yield tr("What its scripts would check, work out or draw from those values is not done.")
    faults = list(dict.fromkeys(found.faults))
    yield from faults[:_FAULTS_TOLD]
    if len(faults) > _FAULTS_TOLD:
        yield trn(
            "Its variables have {count:,} more such fault.",
            "Its variables have {count:,} more such faults.",
            len(faults) - _FAULTS_TOLD,
        )


def lorebook_value_notes(book: Lorebook) -> Iterator[str]:
    return value_notes(Card(book.name, book=book))
