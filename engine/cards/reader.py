"""Reading a character card from a file of any format."""

from dataclasses import dataclass
from typing import Any

from engine.cards.assets import DEFAULT_URI, icon_of, inline_bytes, uri_of
from engine.cards.card import Card, card_fields, parse_card
from engine.cards.dialects import Unpacked, from_dialect
from engine.cards.notes import card_notes
from engine.cards.picture import make_avatar
from engine.cards.png import SplitPng, UnpacksTooBig, split_png
from engine.cards.zipped import from_byaf, from_charx
from engine.errors import BadFile
from engine.file_kinds import CARD_KINDS, Kind, identify, kind_of_json, wrong_kind
from engine.files import parse_json, quoted, stem
from engine.locales import tr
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
    portrait: bytes | None = None
    """The picture at its full size and in its own format, for exports."""


def read_card(data: bytes, filename: str) -> LoadedCard:
    """Read a card file, or raise `BadFile` with the cause and the fix. Call it in a thread."""
    unreadable: set[str] = set()
    unpacked = _unpack(data, filename, unreadable)
    notes = list(unpacked.notes)
    picture = None if unpacked.image is None else make_avatar(unpacked.image, filename)
    if unpacked.image is not None and picture is None:
        notes.append(tr("The picture is damaged, so the character has no avatar."))
    card = parse_card(unpacked.raw, fallback_name=stem(filename), unreadable=unreadable)
    if len(card.greetings) > MAX_GREETINGS:
        raise BadFile(
            tr(
                "{filename} has {number:,} greetings, and a card can have {max_greetings}.",
                filename=quoted(filename),
                number=len(card.greetings),
                max_greetings=MAX_GREETINGS,
            ),
            remedy=tr("Remove some."),
        )
    notes += [*unreadable_notes(unreadable), *card_notes(card)]
    return LoadedCard(card, picture, tuple(notes), unpacked.image if picture else None)


def _unpack(data: bytes, filename: str, unreadable: set[str]) -> Unpacked:
    file = identify(data, filename)
    kind = kind_of_json(file.document) if file.kind is Kind.YAML else file.kind
    if kind is Kind.PNG:
        png = split_png(data, filename)
        raw, notes = _best_copy(png, filename, unreadable)
        return Unpacked(raw, png.pixels, notes)
    if kind is Kind.BYAF:
        return from_byaf(data, filename, unreadable)
    if kind is Kind.CHARX:
        unpacked = from_charx(data, filename)
        _checked(Kind.CARD, unpacked.raw, filename)
        return unpacked
    if file.kind is Kind.YAML and kind not in CARD_KINDS:
        raise BadFile(
            tr("{filename} is YAML, but not a character card.", filename=quoted(filename)),
            remedy=tr("A YAML card has a `name`, and a `context` or a `greeting`."),
        )
    return _from_document(kind, file.document, filename, unreadable)


def _from_document(kind: Kind, document: Any, filename: str, unreadable: set[str]) -> Unpacked:
    if kind in (Kind.PYGMALION, Kind.AGNAI, Kind.TEXTGEN):
        return from_dialect(kind, document, unreadable)
    raw = _checked(kind, document, filename)
    icon = icon_of(raw)
    if (image := inline_bytes(icon)) is None and uri_of(icon) not in ("", DEFAULT_URI):
        return Unpacked(
            raw, notes=[tr("The card's picture is not inside it, and is never fetched.")]
        )
    return Unpacked(raw, image)


def _checked(kind: Kind, document: Any, filename: str) -> dict[str, Any]:
    if kind is not Kind.CARD:
        raise wrong_kind(kind, filename, wanted=tr("a character card"))
    if not card_fields(document).has("name", "description", "personality", "scenario", "first_mes"):
        raise BadFile(
            tr(
                "{filename} says that it is a card, but has no character in its “data”.",
                filename=quoted(filename),
            ),
            remedy=tr("Download or export the card again."),
        )
    return dict(document)


def _best_copy(
    png: SplitPng, filename: str, unreadable: set[str]
) -> tuple[dict[str, Any], list[str]]:
    """The first sound copy of the card in a picture, and notes on the choice."""
    refusals: list[BadFile] = []
    for chunk in png.cards[:MAX_COPIES_TRIED]:
        try:
            document = parse_json(chunk.json_bytes(filename), filename)
            raw = _from_document(kind_of_json(document), document, filename, unreadable).raw
        except UnpacksTooBig:
            raise
        except BadFile as refusal:
            refusals.append(refusal)
            continue
        if refusals:
            return raw, [
                tr("One copy of the card in this picture is damaged, so another was used.")
            ]
        if sum(other.keyword == chunk.keyword for other in png.cards) > 1:
            return raw, [tr("The picture holds several versions of the card. The first was used.")]
        return raw, []
    raise refusals[0] if refusals else _no_card(png, filename)


def _no_card(png: SplitPng, filename: str) -> BadFile:
    if not png.complete:
        return BadFile(
            tr(
                "{filename} is cut short, and the part that arrived has no character data.",
                filename=quoted(filename),
            ),
            remedy=tr("Download it again."),
        )
    return BadFile(
        tr("{filename} is a picture with no character data in it.", filename=quoted(filename)),
        remedy=tr(
            "Previews, screenshots and phone galleries drop that data. Use the site's download"
            " button, or load the card as JSON."
        ),
    )
