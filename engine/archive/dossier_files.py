"""A card, its picture and its lorebooks, as the files of one folder."""

import base64
import binascii
import json
from collections.abc import Iterator

from engine.archive import layout, prose
from engine.archive.desk import Desk
from engine.archive.shapes import Shelved
from engine.archive.world import Book, Dossier
from engine.archive.yaml_text import to_json
from engine.cards.card import Card, card_fields, parse_card
from engine.cards.picture import make_avatar
from engine.cards.reader import read_card
from engine.errors import BadFile
from engine.files import one_line, quoted
from engine.lore.reader import MAX_ENTRIES
from engine.names import MAX_NAME_LENGTH


def listed(dossier: Dossier) -> Shelved:
    ids = _book_ids(dossier)
    return Shelved(
        card=dossier.card.name,
        picture=dossier.picture is not None,
        lorebooks=ids[1:],
        linked_lorebooks=[ids[at] for at in dossier.linked] or None,
        lorebook_order=[ids[at] for at in dossier.order] or None,
    )


def dossier_files(folder: str, dossier: Dossier) -> Iterator[tuple[str, str]]:
    yield f"{folder}/card.json", to_json(dossier.card.raw)
    if dossier.picture:
        yield f"{folder}/picture.base64", base64.encodebytes(dossier.picture).decode()
    for book_id, book in zip(_book_ids(dossier), [dossier.own_book, *dossier.books], strict=True):
        yield layout.book_path(book_id, folder), to_json(book.model_dump(mode="json"))


def book_checksum(folder: str, card: Card) -> tuple[str, str]:
    """Its name and value, for the lorebook inside a card, which the library's copy has replaced."""
    book = json.dumps(card_fields(card.raw).get("character_book"), sort_keys=True)
    return f"{folder}/card.json#character_book", prose.checksum(book)


def read_dossier(desk: Desk, folder: str, shelved: Shelved, *, listed_in: str) -> Dossier | None:
    card = _card(desk, folder, shelved.card, listed_in)
    picture = _picture(desk, f"{folder}/picture.base64") if shelved.picture else None
    ids = dict.fromkeys([layout.OWN_BOOK, *shelved.lorebooks])
    places = {book_id: at for at, book_id in enumerate(ids)}
    books = [book for book_id in places if (book := _book(desk, folder, book_id))]

    def places_of(field: str, named: list[str] | None) -> tuple[int, ...]:
        for book_id in named or ():
            if book_id not in places:
                desk.problem(listed_in, f"{field} has {book_id}, which is not under lorebooks.")
        return tuple(places[one] for one in dict.fromkeys(named or ()) if one in places)

    linked = places_of("linked_lorebooks", shelved.linked_lorebooks)
    order = places_of("lorebook_order", shelved.lorebook_order)
    # A book that was added by hand is scanned last.
    order = tuple(dict.fromkeys([*order, *places.values()])) if order else ()
    if not (card and books):
        return None
    return Dossier(card, picture, books[0], books[1:], tuple(filter(None, linked)), order)


def _book_ids(dossier: Dossier) -> list[str]:
    # A book that has left the library may share its name with another.
    named = prose.headings([layout.OWN_BOOK, *(book.name for book in dossier.books)])
    return list(layout.ids_for(named, "book").values())


def _book(desk: Desk, folder: str, book_id: str) -> Book | None:
    if book := desk.json(path := layout.book_path(book_id, folder), Book):
        if len(book.entries) > MAX_ENTRIES:
            desk.problem(path, f"has more than {MAX_ENTRIES:,} entries.")
        if book_id != layout.OWN_BOOK and not 0 < len(one_line(book.name)) <= MAX_NAME_LENGTH:
            desk.problem(path, f"needs a name of up to {MAX_NAME_LENGTH} characters.")
    return book


def _card(desk: Desk, folder: str, name: str, listed_in: str) -> Card | None:
    if (data := desk.data(path := f"{folder}/card.json")) is None:
        return None
    try:
        card = parse_card(read_card(data, path).card.raw, fallback_name=one_line(name))
    except BadFile as refusal:
        desk.refused(path, refusal)
        return None
    if card.name != name:
        desk.note(listed_in, f"the card is called {quoted(card.name)}, as {path} says.")
    key, checksum = book_checksum(folder, card)
    if desk.checksums.get(key) not in (None, checksum):
        desk.note(
            path,
            "its character_book has been edited, but play does not use that copy."
            f" Edit {layout.book_path(layout.OWN_BOOK, folder)} instead.",
        )
    return card


def _picture(desk: Desk, path: str) -> bytes | None:
    if (text := desk.text(path)) is None:
        return None
    try:
        picture = base64.b64decode("".join(text.split()).encode(), validate=True)
        if make_avatar(picture, path):
            return picture
    except BadFile as refusal:
        desk.refused(path, refusal)
        return None
    except binascii.Error:
        pass
    desk.problem(path, "is not a PNG picture in base64.")
    return None
