"""The one way that written changes reach a card or its lore, and the check that they must pass."""

from collections.abc import Mapping

from engine.cards.library import StoredCard
from engine.cards.revising import revise_card
from engine.lore import library as lore
from engine.lore.library import StoredEntry
from engine.store.database import Tx
from engine.writing.cardwright import safety
from engine.writing.cardwright.differences import differences
from engine.writing.cardwright.sheet import Patch, Sheet


def check_changes(sheet: Sheet, *, since: Patch | None = None, said: str = "") -> None:
    """Only what is new is judged, so a card that breaks the rule can still be mended.

    `said` is what its writer has said of the character. Raises `AgainstTheRule`.
    """
    known = {one.after for one in differences(since or Patch())}
    card = "\n".join(part.text for part in sheet.parts() if not part.is_lore)
    is_of_a_minor = safety.is_of_a_minor(card)
    for one in (one for one in differences(sheet.patch) if one.after not in known):
        new = one.excerpts()[1]
        safety.check(new, one.after if one.is_lore else f"{card}\n{said}")
        if one.is_lore and is_of_a_minor:
            safety.check(new, card)


async def store_changes(
    tx: Tx,
    sheet: Sheet,
    stored: StoredCard,
    held: Mapping[int, tuple[int, StoredEntry]],
    *,
    book_id: int,
) -> None:
    """`held` has each stored entry with its book's id, and new ones go into `book_id`."""
    check_changes(sheet)
    if changes := {name: after for name, (_, after) in sheet.patch.fields.items()}:
        await revise_card(tx, stored.id, changes, since=stored.revision)
    for number, change in sheet.patch.lore.items():
        book, old = held.get(number, (book_id, None))
        await lore.replace_entry(tx, book, old, change.after)
