"""A part of a card in a form's boxes. One that is too long for a form is given in several."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass

from engine.errors import PlayError, Stale
from engine.files import one_line, storable_text
from engine.locales import tr
from engine.lore.book import LoreEntry
from engine.writing.cardwright.sheet import Part, Sheet
from engine.writing.passages import passages, rejoined

BOX_LENGTH = 4_000
# A box is not filled, so that there is room to add to it.
_FILLED = 3_400
# Of a form's five, one is left empty for more text, and an entry's title and keys take two.
_BOXES, _LORE_BOXES = 4, 2


@dataclass(frozen=True, slots=True)
class Leaf:
    """As much of a part as one form holds."""

    part: Part
    number: int
    of: int
    before: str
    boxes: list[str]
    after: str

    @property
    def key(self) -> str:
        return f"{self.part.key}/{self.number}"

    @property
    def label(self) -> str:
        if self.of <= 1:
            return self.part.label
        return tr(
            "{label} ({number} of {count})",
            label=self.part.label,
            number=self.number + 1,
            count=self.of,
        )

    @property
    def mark(self) -> int:
        """Tells whether a form still shows this text."""
        return zlib.crc32(storable_text(self.part.text).encode())


def leaves(part: Part) -> list[Leaf]:
    boxes, size = passages(part.text, _FILLED), _LORE_BOXES if part.is_lore else _BOXES
    starts, found, at = range(0, len(boxes), size), [], 0
    for number, start in enumerate(starts):
        own = boxes[start : start + size]
        end = at + sum(map(len, own))
        found.append(Leaf(part, number, len(starts), part.text[:at], own, part.text[end:]))
        at = end
    return found


def find_leaf(sheet: Sheet, key: str, mark: int | None = None) -> Leaf:
    parts = (part for part in sheet.parts() if part.key == key.partition("/")[0])
    leaf = next((one for part in parts for one in leaves(part) if one.key == key), None)
    if leaf is None or mark not in (None, leaf.mark):
        raise Stale(tr("That part of the card has changed since."), remedy=tr("Open it again."))
    return leaf


def box_key(number: int) -> str:
    return f"text{number + 1}" if number else "text"


def fill(sheet: Sheet, leaf: Leaf, values: Mapping[str, str]) -> None:
    """An entry with no text is removed, and one with no keys is always in the prompt."""
    typed = {key: storable_text(text).replace("\r\n", "\n") for key, text in values.items()}
    boxes = [typed.get(box_key(at), old) for at, old in enumerate(leaf.boxes)]
    own = rejoined(leaf.boxes, boxes)
    if more := typed.get("more", "").strip():
        own = f"{own.rstrip()}\n{more}\n"
    text, part = leaf.before + own + leaf.after, leaf.part
    if not part.is_lore:
        sheet.put(part.key, text)
        return
    if not (text.strip() or part.entry):
        raise PlayError(tr("An entry needs some content."))
    old = part.entry or LoreEntry()
    old = old.with_keys(typed.get("keys", ", ".join(old.keys)))
    changes = {"content": text, "title": one_line(typed.get("title", old.title))}
    entry = LoreEntry.model_validate(old.model_dump() | changes)
    sheet.put_entry(part.key, entry if entry.content else None)
