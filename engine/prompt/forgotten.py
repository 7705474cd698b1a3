"""Keeps what a chat has forgotten out of derived text, such as state, outlines and records."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from engine.prompt.sentences import pieces, strike
from engine.prompt.traces import Trace, keys_in
from engine.store.database import Tx
from engine.story.ids import InputId
from engine.story.inputs import Input
from engine.story.tombstones import Tombstone, retellings_at, tombstones_of
from engine.story.tree import Node
from engine.story.turns import Section

# People wrote these, and change them where they wrote them.
_AUTHORED = ("pinned", "lore", "note", "players", "frame", "canon")
_LISTING = re.compile(r"(?P<label>[^:(]*(?:: | \())(?P<items>.*)", re.DOTALL)
_BETWEEN_ITEMS = re.compile(r"(; | \| )")
_BETWEEN_NAMES = re.compile("(, )")
_LISTS_OF_NAMES = ("present", "away")

Standing = tuple[tuple[Tombstone, tuple[str, ...]], ...]
"""Each tombstone, and the texts that have retold it."""


class Forgotten:
    def __init__(self, standing: Standing = ()) -> None:
        self._standing = standing
        self._by_key: dict[int, list[Trace]] = defaultdict(list)
        for trace in (Trace(tombstone, retold) for tombstone, retold in standing):
            for key in trace.keys:
                self._by_key[key].append(trace)
        # Every turn asks again about all that the prompt holds.
        self.from_section = lru_cache(maxsize=1024)(self._from_section)

    def __bool__(self) -> bool:
        return bool(self._standing)

    def is_in(self, text: str) -> bool:
        return bool(self) and any(map(self._hides, pieces(text)))

    def from_text(self, text: str) -> str:
        return strike(text, self._hides) if self else text

    def from_texts(self, texts: Iterable[str]) -> list[str]:
        return list(filter(None, map(self.from_text, texts)))

    def from_sections(self, sections: Iterable[Section]) -> list[Section]:
        return list(filter(None, map(self.from_section, sections)) if self else sections)

    def retold_by(self, inputs: Sequence[Input]) -> list[tuple[int, InputId]]:
        """The tombstones that these inputs tell afresh, in whole or in part."""
        return sorted(
            {
                (trace.tombstone.id, said.id)
                for said in inputs
                for sentence in pieces(said.text)
                for trace in self._likely(sentence)
                if said.id > trace.tombstone.last_input_id and trace.is_restated_by(sentence)
            }
        )

    def after(self, inputs: Sequence[Input]) -> "Forgotten":
        """What is still forgotten once these have been said."""
        retold = self.retold_by(inputs)
        return _forgotten(
            tuple(
                (one, (*texts, *(said.text for said in inputs if (one.id, said.id) in retold)))
                for one, texts in self._standing
            )
        )

    def _likely(self, sentence: str) -> set[Trace]:
        return {trace for key in keys_in(sentence) for trace in self._by_key.get(key, ())}

    def _hides(self, sentence: str, *, in_part: bool = True) -> bool:
        return any(one.is_restated_by(sentence, in_part=in_part) for one in self._likely(sentence))

    def _from_section(self, section: Section) -> Section | None:
        if section.kind in _AUTHORED:
            return section
        text = (
            self._from_state(section) if section.kind == "state" else self.from_text(section.text)
        )
        return replace(section, text=text) if text else None

    def _from_state(self, section: Section) -> str:
        """A line lists unrelated things, and the others must stay.

        They are so short that a longer sentence may have all of one, and be about something else.
        """
        line, hides = section.text, partial(self._hides, in_part=False)
        if not (listing := _LISTING.fullmatch(line)):
            return strike(line, hides)
        label, closing = listing["label"], ")" * listing["label"].endswith("(")
        between = _BETWEEN_NAMES if section.key.startswith(_LISTS_OF_NAMES) else _BETWEEN_ITEMS
        parts = ["", *between.split(listing["items"].removesuffix(closing))]
        listed = list(zip(parts[::2], parts[1::2], strict=True))
        kept = [
            (mark, item)
            for mark, item in listed
            if not any(map(hides, [*pieces(item), label + item]))
        ]
        if len(kept) == len(listed):
            return line
        items = "".join(mark * bool(at) + item for at, (mark, item) in enumerate(kept))
        return f"{label}{items}{closing}" if kept else ""


_forgotten = lru_cache(maxsize=64)(Forgotten)


async def forgotten_at(tx: Tx, head: Node) -> Forgotten:
    """One statement, in a chat that has forgotten nothing."""
    found = await tombstones_of(tx, head.chat_id)
    retold = await retellings_at(tx, head) if found else {}
    return _forgotten(tuple((one, retold.get(one.id, ())) for one in found))
