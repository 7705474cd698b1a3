"""Attaches an imported chat to its own server's canons, which it finds by name alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from engine.archive.canon_use import CanonUse, Until
from engine.archive.world import Step, World
from engine.canon import library
from engine.canon.attachments import played_by
from engine.canon.library import Canon
from engine.canon.opened import Opened
from engine.canon.tables import canon_recalls, chat_canons
from engine.files import quoted
from engine.names import MAX_NAME_LENGTH, name_key
from engine.store.database import Tx
from engine.story import bulk
from engine.story.ids import ChatId, ServerId


@dataclass(frozen=True, slots=True)
class Homes:
    """The server's canon for each that a world names."""

    uses: Sequence[CanonUse]
    by_key: Mapping[str, Canon]

    @classmethod
    async def find(cls, tx: Tx, server_id: ServerId, world: World) -> Self:
        """One that the server lacks is made empty, so that all holds once its source is loaded."""
        by_key = {
            name_key(use.name): await library.named_or_made(tx, server_id, use.name)
            for use in world.canons
        }
        return cls(world.canons, by_key)

    def of(self, name: str) -> Canon:
        return self.by_key[name_key(name)]

    def labels(self) -> defaultdict[str | None, dict[int, str]]:
        """By cast id, a card's canons and whom it plays in each."""
        found = defaultdict[str | None, dict[int, str]](dict)
        for use in self.uses:
            for card in use.cards:
                found[card.cast_id][self.of(use.name).id] = card.person or ""
        return found

    def source_rows(self, step: Step) -> bulk.Rows:
        return [
            (canon_recalls, one.model_dump(exclude={"canon"}) | {"canon_id": self.of(one.canon).id})
            for one in step.sources or ()
        ]

    async def attach_chat(self, tx: Tx, chat_id: ChatId) -> None:
        rows = [
            {
                "chat_id": chat_id,
                "canon_id": self.of(use.name).id,
                "attached": use.whole_cast,
                "until_path": use.until.path if use.until else "",
                "until_line": use.until.line if use.until else 0,
                "until_title": use.until.title if use.until else "",
            }
            for use in self.uses
            if use.whole_cast or use.until
        ]
        await tx.insert_many(chat_canons, rows)

    async def report(self, tx: Tx) -> list[str]:
        """What an admin has to do, or to check."""
        notes: list[str] = []
        for use in self.uses:
            notes += _notes(use, await Opened.read(tx, self.of(use.name)))
        return notes


def _notes(use: CanonUse, opened: Opened) -> Iterator[str]:
    name, is_used = _named(opened.canon.name), bool(use.whole_cast or use.cards)
    if not opened.scripts:
        yield _awaited(name, use, is_used=is_used)
    elif is_used:
        yield f"It uses the canon {name} here."
        if use.until and (fault := _misplaced(opened, use.until)):
            yield f"In {name}, {fault}. Set its position again with `/chat canon`."
    for person in filter(None, (card.person for card in use.cards)):
        if person.rpartition(" #")[2].isdecimal():
            fault = "is one of several of that name, whose numbers may differ here"
        elif opened.scripts and not played_by(opened, person):
            fault = "is no one"
        else:
            continue
        yield (
            f"A card plays {_named(person)}, who in {name} {fault}. `/chat canon` shows who each"
            " card is, and `/admin canon attach` sets it."
        )


def _awaited(name: str, use: CanonUse, *, is_used: bool) -> str:
    if not is_used:
        return f"The canon {name}, which this chat once used, is kept here as an empty one."
    position = f" Its position needs the file {_named(use.until.path)}." if use.until else ""
    return (
        f"The canon {name} is not loaded here, so the chat plays without it. Load its source or its"
        " export under that name, with `/admin canon load` or `greenroom canon import`. An empty"
        f" canon keeps the attachments, the position and the Sources until then.{position}"
    )


def _misplaced(opened: Opened, until: Until) -> str:
    """Why the position may not be the place that it was, in another edition of the source."""
    if (script := opened.by_path.get(until.path)) is None:
        return f"there is no file {_named(until.path)}, so the chat knows none of the source"
    ends = {one.last for one in opened.headings[script.id] if one.title == until.title}
    if until.line > script.lines or (ends and until.line not in ends):
        return (
            f"{_named(until.path)} is not the text that the chat stood in, so it may know too much"
        )
    return ""


def _named(text: str) -> str:
    return quoted(text, max_chars=MAX_NAME_LENGTH)
