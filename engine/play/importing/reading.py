"""One file, read as whatever its content says that it is. It blocks, so it belongs in a thread."""

from dataclasses import dataclass, replace

from engine.cards.png import split_png
from engine.cards.reader import LoadedCard, read_card
from engine.errors import BadFile
from engine.file_kinds import CARD_KINDS, Identified, Kind, identify
from engine.locales import sentences, tr, tr_later
from engine.lore.reader import LoadedLorebook, read_lorebook
from engine.play.importing.layout import folder_of
from engine.play.importing.tavern_settings import TavernSettings, parse_settings
from engine.play.inspecting import notes_on_card
from engine.tavern.chat_file import LoadedChat, read_chat
from engine.tavern.preset import LoadedPreset, read_preset
from engine.tavern.scripts import LoadedScripts, read_scripts
from engine.world.value_notes import lorebook_value_notes
from engine.zips import Member

# A file that cannot be read is a failure if its name promised something, and otherwise no loss.
_PROMISING = (".json", ".jsonl", ".png", ".charx", ".byaf", ".lorebook", ".yaml", ".yml", ".zip")
_PICTURES = (Kind.JPEG, Kind.WEBP, Kind.GIF)
_NO_CARD = tr_later("Pictures with no card in them have no use here.")


@dataclass(frozen=True, slots=True)
class Unused:
    reason: str


@dataclass(frozen=True, slots=True)
class ChatToCome:
    """A chat, which is read once the cards are in."""


Read = (
    LoadedCard
    | LoadedLorebook
    | LoadedPreset
    | LoadedScripts
    | LoadedChat
    | TavernSettings
    | ChatToCome
    | Unused
)


def read_file(file: Member, *, lone: bool, chats: bool) -> Read:
    """Raises BadFile. A `lone` file was chosen by someone, so no fault of it is taken lightly."""
    if file.fault and not lone:
        return Unused(tr("It {fault}", fault=tr(file.fault)))
    try:
        data = file.read()
        found = identify(data, file.path)
    except BadFile:
        if lone or file.path.lower().endswith(_PROMISING):
            raise
        return Unused(tr("It is no card, lorebook, preset, regex script or chat."))
    if found.kind is Kind.CHAT:
        return read_chat(data, file.path) if chats else ChatToCome()
    meant_as_card = lone or folder_of(file.path).lower() == "characters"
    if not meant_as_card and _is_mere_picture(found.kind, data, file.path):
        return Unused(tr(_NO_CARD))
    return _read(found, data, file.path)


def _read(found: Identified, data: bytes, path: str) -> Read:
    kind = found.kind
    if kind in CARD_KINDS:
        card = read_card(data, path)
        return replace(card, notes=notes_on_card(card))
    if kind is Kind.LOREBOOK:
        book = read_lorebook(data, path)
        return replace(book, notes=(*book.notes, *lorebook_value_notes(book.book)))
    if kind is Kind.PRESET:
        return read_preset(data, path)
    if kind is Kind.REGEX:
        return read_scripts(data, path)
    if kind in (Kind.SETTINGS, Kind.PERSONAS):
        return parse_settings(found.document, path)
    if kind is Kind.ARCHIVE:
        return Unused(tr("A zip among other files is not opened. Import it by itself."))
    what = tr("It is {description}.", description=tr(kind.description))
    return Unused(sentences(what, kind.advice))


def _is_mere_picture(kind: Kind, data: bytes, path: str) -> bool:
    if kind is not Kind.PNG:
        return kind in _PICTURES
    png = split_png(data, path)
    return png.complete and not png.cards
