"""Starts or resumes the chat that the command line asks for."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self, cast, get_args

from bot.cli.display import Display
from bot.cli.local_file import LocalFile, typed_path
from bot.commands.views import bullets
from engine import read_card, read_lorebook
from engine.errors import PlayError, Stale
from engine.names import checked_name, name_key, pick
from engine.play import cards, chats, lorebooks, places, playing, presets
from engine.play.engine import Engine
from engine.play.preset_library import load_preset
from engine.play.seat import Seat
from engine.play.starting import Style, start_chat
from engine.tavern.preset import read_preset

_LIKE_A_PATH = re.compile(r"[/\\]|\.[a-z]{3,5}\Z", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Wish:
    card: LocalFile | str | None
    chat: str
    lorebook: LocalFile | None
    preset: LocalFile | str = ""
    style: Style = "chat"

    @classmethod
    def checked(
        cls,
        card: str | None,
        chat: str | None,
        lorebook: Path | None,
        preset: str | None = None,
        style: str = "chat",
    ) -> Self:
        """Every file is read before any is stored, so that a bad one changes nothing."""
        source: LocalFile | str | None = card
        if card and _is_file(path := typed_path(card)):
            source = LocalFile.open(path)
            read_card(source.data, source.filename)
        if book := LocalFile.open(lorebook) if lorebook else None:
            read_lorebook(book.data, book.filename)
        wanted: LocalFile | str = preset or ""
        if preset and (_is_file(path := typed_path(preset)) or _LIKE_A_PATH.search(preset)):
            wanted = LocalFile.open(path)
            read_preset(wanted.data, wanted.filename)
        name = "" if chat is None else checked_name(chat, of="chat")
        style = pick(style, get_args(Style), of="style", remedy="Give chat or adventure.")
        return cls(source, name, book, wanted, cast(Style, style))


def _is_file(path: Path) -> bool:
    """A pipe counts."""
    return os.path.exists(path) and not path.is_dir()  # noqa: PTH110


async def open_chat(engine: Engine, seat: Seat, display: Display, wish: Wish) -> None:
    card = await card_name(engine, seat, display, wish.card)
    preset = await _preset_name(engine, seat, display, wish.preset)
    if known := await _listing(engine, seat, wish.chat):
        if card and name_key(card) != name_key(known.card):
            display.note(f"“{known.chat.name}” goes on with {known.card}, whom it began with.")
        if wish.style != known.chat.settings.get("style", "chat") == "chat":
            display.note(f"“{known.chat.name}” goes on as a chat, which it began as.")
        # A run that was killed, or is still open in another window, has not let go of it.
        for branch in known.branches:
            if branch.place_id:
                await places.forget_place(engine, branch.place_id)
        await chats.resume(engine, seat, known.chat.name)
        if preset:
            await presets.use_preset(engine, seat, preset)
    else:
        card = card or await _first_card(engine, seat)
        await start_chat(engine, seat, card, name=wish.chat, preset=preset, style=wish.style)
    if file := wish.lorebook:
        opened, notes = await lorebooks.load_lorebook(engine, seat, file.data, file.filename)
        await lorebooks.attach(engine, seat, opened.book.id)
        display.note(f"This chat uses the lorebook “{opened.book.name}”.\n{bullets(notes)}".strip())


async def take_up_work(engine: Engine, seat: Seat) -> None:
    """Answer what was left waiting, and let the scribe catch up."""
    await engine.resume(lambda place_id: place_id == seat.place_id, seat.servers[0])
    with suppress(Stale):  # Nothing was left.
        await playing.retry(engine, seat)


async def card_name(
    engine: Engine, seat: Seat, display: Display, card: LocalFile | str | None
) -> str | None:
    if isinstance(card, LocalFile):
        sheet = await cards.load_card(engine, seat, card.data, card.filename)
        if sheet.notes:
            display.note(f"About “{sheet.stored.name}”:\n{bullets(sheet.notes)}")
        return sheet.stored.name
    if card is None:
        return None
    names = [stored.name for stored in await cards.playable_cards(engine, seat)]
    if name_key(card) not in map(name_key, names) and _LIKE_A_PATH.search(card):
        LocalFile.open(typed_path(card))  # Says why it is no file.
    remedy = f"Give a card file's path, or one of these: {', '.join(names[:20])}."
    return pick(card, names, of="card", remedy=remedy)


async def _preset_name(
    engine: Engine, seat: Seat, display: Display, preset: LocalFile | str
) -> str:
    if isinstance(preset, str):
        return preset
    stored, loaded = await load_preset(engine, seat, preset.data, preset.filename)
    if loaded.notes:
        display.note(f"About the preset “{stored.name}”:\n{bullets(loaded.notes)}")
    return stored.name


async def _first_card(engine: Engine, seat: Seat) -> str:
    if not (found := await cards.playable_cards(engine, seat)):
        raise PlayError("The library is empty.", remedy="Give the path of a card file.")
    return found[0].name


async def _listing(engine: Engine, seat: Seat, name: str) -> chats.Listing | None:
    for position, other in enumerate((await chats.chat_names(engine, seat)).values()):
        if name_key(other) == name_key(name):
            return (await chats.list_chats(engine, seat, skip=position, limit=1))[0]
    return None
