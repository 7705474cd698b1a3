"""What a chat's lorebooks tell the scribe about its variables."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import sqlalchemy as sa
from cachetools import LRUCache

from engine.lore import library
from engine.lore.book import LoreEntry
from engine.lore.library import StoredBook
from engine.lore.mvu import purpose_of, without_scripts
from engine.lore.tables import lore_entries
from engine.models.tokens import estimate_tokens
from engine.prompt.budget import head
from engine.prompt.templates import render
from engine.store.database import Tx
from engine.story.ids import ChatId
from engine.world import values
from engine.world.initial_values import joined, values_in
from engine.world.state import WorldState

_CHARACTERS_A_TOKEN = 8
# A small model that is shown MVU's commands writes them in place of ours.
_SAMPLE = re.compile(r"<(update_?variables?)>[^\S\n]*+\n.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)


@dataclass(slots=True)
class Workings:
    """The initial values in the card's own book and in the others, and the rules in any."""

    own: list[LoreEntry] = field(default_factory=list)
    others: list[LoreEntry] = field(default_factory=list)
    rules: list[LoreEntry] = field(default_factory=list)

    def provide(self, state: WorldState, fill: Callable[[str], str]) -> None:
        """Gives its values to a chat that began before it had the book, or was imported."""
        begun = state.values or state.values_gone
        held = state.values if begun else values_in(self.own, fill, [])
        state.values = joined(held, values_in(self.others, fill, []))

    def briefing(self, state: WorldState, fill: Callable[[str], str], *, budget_tokens: int) -> str:
        """When variables change matters most, and how MVU would write it least."""
        described = [
            f"{path}: {value.about}" for path, value in state.values.items() if value.about
        ]
        rules = [
            fill(_SAMPLE.sub("", without_scripts(entry.content))).strip()
            for entry in sorted(self.rules, key=lambda one: purpose_of(one) == "format")
        ]
        groups = [path for path, value in state.values.items() if value.open]
        facts = {"groups": [values.named(state, g) for g in groups if g.count(".") < 2][:20]}
        budget_tokens -= estimate_tokens(render(__package__, "values", rules=" ", **facts))
        text = values.named(state, "\n".join(filter(None, [*described, *rules])))
        text = head(
            text[: max(budget_tokens, 0) * _CHARACTERS_A_TOKEN], budget_tokens=budget_tokens
        )
        return render(__package__, "values", rules=text, **facts)


class WorkingsCache:
    def __init__(self) -> None:
        self._initial: LRUCache[StoredBook, list[LoreEntry]] = LRUCache(512)
        self._rules: LRUCache[StoredBook, list[LoreEntry]] = LRUCache(128)

    async def of_chat(self, tx: Tx, chat_id: ChatId, *, has_values: bool) -> Workings:
        """Only a chat with variables has its books read in full."""
        books = await library.books_in_chat(tx, chat_id)
        found = Workings()
        for book in books:
            if (initial := self._initial.get(book)) is None:
                initial = self._initial[book] = await _initial_entries(tx, book)
            (found.own if book.belongs_to_card else found.others).extend(initial)
        for book in books if has_values or found.own or found.others else ():
            if (rules := self._rules.get(book)) is None:
                entries = (stored.entry for stored in await library.entries_of(tx, book.id))
                rules = [e for e in entries if e.enabled and purpose_of(e) in ("rules", "format")]
                self._rules[book] = rules
            found.rules += rules
        return found


async def linked_entries(tx: Tx, chat_id: ChatId) -> list[LoreEntry]:
    """The `[initvar]` entries of the chat's books, but for the card's own."""
    books = [book for book in await library.books_in_chat(tx, chat_id) if not book.belongs_to_card]
    return [entry for book in books for entry in await _initial_entries(tx, book)]


async def _initial_entries(tx: Tx, book: StoredBook) -> list[LoreEntry]:
    query = sa.select(lore_entries.c.entry).where(
        lore_entries.c.lorebook_id == book.id,
        lore_entries.c.removed_in.is_(None),
        sa.cast(lore_entries.c.entry, sa.Text).ilike("%initvar%"),
    )
    rows = await tx.rows(query.order_by(lore_entries.c.position))
    entries = (LoreEntry.model_validate(row.entry) for row in rows)
    return [entry for entry in entries if purpose_of(entry) == "initial"]
