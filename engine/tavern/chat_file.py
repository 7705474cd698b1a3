"""Reading a SillyTavern `.jsonl` chat, and saying what of it will not work here."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from engine.errors import BadFile
from engine.file_fields import Fields
from engine.files import MEGABYTE, decoded, parse_json, quoted, syntax_fault
from engine.locales import commas, tr, tr_later
from engine.names import name_key
from engine.prompt.markup import has_html
from engine.tavern.chat import Message, TavernChat, parse_message

MAX_CHAT_BYTES = 100 * MEGABYTE
MAX_MESSAGES = 100_000
MAX_SWIPES = 200_000
MAX_SWIPES_OF_ONE = 2_000

_LINE = re.compile(r"[^\s\ufeff][^\r\n]*")
_HEADER = ("chat_metadata", "user_name", "character_name", "create_date")
_MEDIA = ("image", "video", "file", "files", "media", "image_swipes")
_EXPORT = tr_later("In SillyTavern, open Manage chat files and export the chat as JSONL.")
_SPLIT = tr_later("Split it into smaller files, each with the first line at its top.")


@dataclass(frozen=True, slots=True)
class LoadedChat:
    chat: TavernChat
    notes: tuple[str, ...]

    @property
    def character_name(self) -> str:
        return self.chat.character_name

    @property
    def counts(self) -> dict[str, int]:
        return self.chat.counts


def read_chat(data: bytes, filename: str) -> LoadedChat:
    """Raises BadFile, naming the line at fault. A big chat takes a while, so use a thread."""
    if len(data) > MAX_CHAT_BYTES:
        limit = MAX_CHAT_BYTES // MEGABYTE
        raise BadFile(
            tr(
                "{filename} is too big: a chat can have {limit} MB.",
                filename=quoted(filename),
                limit=limit,
            ),
            remedy=tr(_SPLIT),
        )
    header, swipes = None, 0
    messages: list[Message] = []
    unreadable: set[str] = set()
    for number, raw in _objects(data, filename):
        if isinstance(raw, dict) and Fields(raw).has("mes", "swipes", "is_user"):
            messages.append(message := parse_message(raw, len(messages), unreadable))
            swipes += len(message.swipes)
            _check_counts(filename, message, swipes, number)
        elif header is None and not messages and Fields(raw).has(*_HEADER):
            header = raw
        else:
            raise _no_message(filename, raw, number, begun=bool(header or messages))
    if header is None and not messages:
        raise BadFile(
            tr("{filename} is empty.", filename=quoted(filename)),
            remedy=tr("Export the chat again."),
        )
    chat = TavernChat(header, tuple(messages))
    return LoadedChat(chat, tuple(_notes(chat, unreadable)))


def own_book_note(book: str) -> str:
    return tr(
        "It used the lorebook {book}, which `/lore attach` adds to it here.", book=quoted(book)
    )


def _objects(data: bytes, filename: str) -> Iterator[tuple[int, Any]]:
    """Each line that is not blank, with its number."""
    text = decoded(data, filename)
    if (first := _LINE.search(text)) and first[0].startswith("["):
        raise BadFile(
            tr(
                "{filename} is a JSON list, and a chat has one message on each line.",
                filename=quoted(filename),
            ),
            remedy=tr(_EXPORT),
        )
    ending = "\n" if "\n" in text else "\r"
    number, start = 1, 0
    for line in _LINE.finditer(text):
        number, start = number + text.count(ending, start, line.start()), line.start()
        try:
            yield number, parse_json(line[0].rstrip().encode(), filename)
        except BadFile as error:
            if not isinstance(error.__cause__, json.JSONDecodeError):
                raise BadFile(
                    tr("Line {number:,} of {problem}", number=number, problem=error.problem),
                    remedy=error.remedy,
                ) from error
            raise BadFile(
                tr(
                    "{filename} is not valid JSON at line {number:,}, column {column} ({fault}).",
                    filename=quoted(filename),
                    number=number,
                    column=error.__cause__.colno,
                    fault=syntax_fault(error.__cause__, of_line=True),
                ),
                remedy=tr("Each message must be whole, and on one line. Mend or remove that line."),
            ) from error


def _no_message(filename: str, raw: object, number: int, *, begun: bool) -> BadFile:
    if not begun:
        return BadFile(
            tr(
                "{filename} is not a SillyTavern chat: line {number:,} is neither a header nor a"
                " message.",
                filename=quoted(filename),
                number=number,
            ),
            remedy=tr(_EXPORT),
        )
    if Fields(raw).has(*_HEADER):
        return BadFile(
            tr(
                "{filename} has the header of another chat at line {number:,}.",
                filename=quoted(filename),
                number=number,
            ),
            remedy=tr("Put each chat in a file of its own, or remove that line."),
        )
    return BadFile(
        tr(
            "Line {number:,} of {filename} is not a message, as it has no `mes`.",
            number=number,
            filename=quoted(filename),
        ),
        remedy=tr("Mend or remove that line."),
    )


def _check_counts(filename: str, last: Message, swipes: int, number: int) -> None:
    if len(last.swipes) > MAX_SWIPES_OF_ONE:
        raise BadFile(
            tr(
                "Line {number:,} of {filename} has more than {max_swipes_of_one:,} swipes.",
                number=number,
                filename=quoted(filename),
                max_swipes_of_one=MAX_SWIPES_OF_ONE,
            ),
            remedy=tr("Delete some of them."),
        )
    if last.position >= MAX_MESSAGES or swipes > MAX_SWIPES:
        raise BadFile(
            tr(
                "{filename} is too long: a chat can have {max_messages:,} messages, and"
                " {max_swipes:,} with their swipes.",
                filename=quoted(filename),
                max_messages=MAX_MESSAGES,
                max_swipes=MAX_SWIPES,
            ),
            remedy=tr(_SPLIT),
        )


def _notes(chat: TavernChat, unreadable: set[str]) -> Iterator[str]:
    messages = chat.messages
    played = [one for one in messages if one.is_played]
    if hidden := sum(one.hidden for one in messages):
        yield tr(
            "Hidden messages are kept for export, and no model reads them: {hidden:,}.",
            hidden=hidden,
        )
    if len(speakers := _speakers(played)) > 1:
        names = commas(quoted(name, max_chars=40) for name in speakers[:8])
        yield tr(
            "Several characters speak in it: {names}. Their messages"
            " keep their names, and one card writes the replies from now on.",
            names=names + "…" * (len(speakers) > 8),
        )
    if html := sum(has_html(one.text) for one in played if one.role != "user"):
        yield tr(
            "Replies whose HTML is shown as markdown, without scripts or pictures: {html:,}.",
            html=html,
        )
    if media := sum(bool(Fields(Fields(one.raw).get("extra")).get(*_MEDIA)) for one in messages):
        yield tr(
            "Messages with pictures or files, which a chat file does not hold: {media:,}.",
            media=media,
        )
    if any(Fields(Fields(one.raw).get("extra")).text("memory") for one in messages):
        yield (
            tr(
                "The summary that SillyTavern's Summarize wrote is kept for export, and no model"
                " reads it. One is made here from the messages."
            )
        )
    if swiped := sum(one.role == "user" and len(one.swipes) > 1 for one in played):
        yield tr(
            "Messages of the user's whose other swipes are only kept for export: {swiped:,}.",
            swiped=swiped,
        )
    metadata = Fields(chat.metadata)
    if book := metadata.text("world_info"):
        yield own_book_note(book)
    if metadata.text("scenario", "mes_example", "system_prompt"):
        yield tr("Its own scenario, examples or system prompt are not used: the card's are.")
    if metadata.get("script_injects"):
        yield tr("The text that scripts injected into it is not sent.")
    if "send_date" in unreadable:
        yield tr("Some dates cannot be read. Those messages take the date of the one before.")
    if others := sorted(unreadable - {"send_date"}):
        yield tr(
            "Some values make no sense, and are only kept for export: {items}.",
            items=commas(others),
        )


def _speakers(messages: Sequence[Message]) -> list[str]:
    names = dict.fromkeys(one.name for one in messages if one.role == "character" and one.name)
    return list({name_key(name): name for name in names}.values())
