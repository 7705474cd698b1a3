"""Reading V1, V2 and V3 character cards from JSON and PNG files."""

from dataclasses import dataclass
from typing import Any

from engine.cards.card import Card, card_fields, parse_card
from engine.cards.notes import card_notes
from engine.cards.picture import make_avatar
from engine.cards.png import SplitPng, UnpacksTooBig, split_png
from engine.errors import BadFile
from engine.file_kinds import Kind, identify, kind_of_json, wrong_kind
from engine.files import parse_json, quoted, stem
from engine.lore.reader import unreadable_notes

MAX_COPIES_TRIED = 4


MAX_GREETINGS = 200


@dataclass(frozen=True, slots=True)
class LoadedCard:
    card: Card
    picture: bytes | None = None
    """A small square PNG for the character's avatar."""
    notes: tuple[str, ...] = ()
    """Sentences for the person who loaded it, on what was assumed or has no effect here."""


def read_card(data: bytes, filename: str) -> LoadedCard:
    """Read a card file, or raise `BadFile` with the cause and the fix. Call it in a thread."""
    file = identify(data, filename)
    picture = None
    notes: list[str] = []
    if file.kind is Kind.PNG:
        png = split_png(data, filename)
        raw, notes = _best_copy(png, filename)
        picture = make_avatar(png.pixels, filename)
        if picture is None:
            notes.append("The picture is damaged, so the character has no avatar.")
    else:
        raw = _checked(file.kind, file.document, filename)
    unreadable: set[str] = set()
    card = parse_card(raw, fallback_name=stem(filename), unreadable=unreadable)
    if len(card.greetings) > MAX_GREETINGS:
        raise BadFile(
            f"{quoted(filename)} has {len(card.greetings):,} greetings, and a card can have"
            f" {MAX_GREETINGS}.",
            remedy="Remove some.",
        )
    return LoadedCard(card, picture, (*notes, *unreadable_notes(unreadable), *card_notes(card)))


def _checked(kind: Kind, document: Any, filename: str) -> dict[str, Any]:
    if kind is not Kind.CARD:
        raise wrong_kind(kind, filename, wanted="a character card")
    if not card_fields(document).has("name", "description", "personality", "scenario", "first_mes"):
        raise BadFile(
            f"{quoted(filename)} says that it is a card, but has no character in its “data”.",
            remedy="Download or export the card again.",
        )
    return dict(document)


def _best_copy(png: SplitPng, filename: str) -> tuple[dict[str, Any], list[str]]:
    """The first sound copy of the card in a picture, and notes on the choice."""
    refusals: list[BadFile] = []
    for chunk in png.cards[:MAX_COPIES_TRIED]:
        try:
            document = parse_json(chunk.json_bytes(filename), filename)
            raw = _checked(kind_of_json(document), document, filename)
        except UnpacksTooBig:
            raise
        except BadFile as refusal:
            refusals.append(refusal)
            continue
        if refusals:
            return raw, ["One copy of the card in this picture is damaged, so another was used."]
        if sum(other.keyword == chunk.keyword for other in png.cards) > 1:
            return raw, ["The picture holds several versions of the card. The first was used."]
        return raw, []
    raise refusals[0] if refusals else _no_card(png, filename)


def _no_card(png: SplitPng, filename: str) -> BadFile:
    if not png.complete:
        return BadFile(
            f"{quoted(filename)} is cut short, and the part that arrived has no character data.",
            remedy="Download it again.",
        )
    return BadFile(
        f"{quoted(filename)} is a picture with no character data in it.",
        remedy="Previews, screenshots and phone galleries drop that data. "
        "Use the site's download button, or load the card as JSON.",
    )
