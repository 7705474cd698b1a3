"""Recognising a player's names and words in what models wrote, without keeping any of them."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from cachetools import LRUCache

from engine.privacy.phrases import CHINESE, TOKEN, Span, phrases_in, spans_in

STAND_IN, _CHINESE_STAND_IN = "Someone", "某人"
STAND_IN_ID = "erased"
GAP = "…"

_TEXTS_CACHED = 5_000


class Marks:
    """Salted checksums.

    `phrases` match in any case, `names` as they are written, and `labels` only as a whole value.
    """

    def __init__(self, stored: Mapping[str, Any]) -> None:
        self.stored = stored
        self._salt: str = stored["salt"]
        self._phrases, self._names = set(stored["phrases"]), set(stored["names"])
        self._name_starts, self._labels = set(stored["name_starts"]), set(stored["labels"])
        self._cleaned: LRUCache[str, str] = LRUCache(_TEXTS_CACHED)

    @classmethod
    def of(
        cls, player_id: str, labels: Iterable[str], names: Iterable[str], phrases: Iterable[str]
    ) -> Self:
        salt = secrets.token_hex(8)
        forms = {
            form for name in names for form in (name, name.upper(), name[:1].upper() + name[1:])
        }
        # Discord's ids are in mentions. The terminal's are only names.
        forms |= {player_id} if player_id.isdecimal() else set()
        spelled = [tokens for one in forms if (tokens := TOKEN.findall(one))]
        return cls(
            {
                "salt": salt,
                "id": _mark(salt, player_id),
                "labels": [_mark(salt, one) for one in labels],
                "names": [_mark(salt, " ".join(one)) for one in spelled],
                "name_starts": [_mark(salt, one[0]) for one in spelled],
                "name_lengths": sorted({len(one) for one in spelled}, reverse=True),
                "phrases": [_mark(salt, one) for one in phrases],
            }
        )

    def sparing(self, texts: Iterable[str]) -> "Marks":
        """Without what these texts have, which others have made their own."""
        used = set[str]()
        for text in texts:
            names = (name for _, _, name in self._names_in(text))
            used.update(_mark(self._salt, one) for one in (text, *names, *phrases_in(text)))
        kinds = ("labels", "names", "phrases")
        return Marks({**self.stored, **{one: list(set(self.stored[one]) - used) for one in kinds}})

    def is_id(self, value: object) -> bool:
        return isinstance(value, str) and _mark(self._salt, value) == self.stored["id"]

    def clean_label(self, text: str) -> str:
        """For a value that may be nothing but someone's name."""
        return STAND_IN if _mark(self._salt, text) in self._labels else self.clean(text)

    def clean(self, text: str) -> str:
        """With a stand-in for each of their names, and a gap for their words."""
        if (cleaned := self._cleaned.get(text)) is None:
            theirs = (one for one in spans_in(text) if _mark(self._salt, one[2]) in self._phrases)
            cleaned = self._cleaned[text] = self._replace(text, theirs)
        return cleaned

    def _replace(self, text: str, phrases: Iterable[Span]) -> str:
        stand_in = _CHINESE_STAND_IN if CHINESE.search(text) else STAND_IN
        fates = [(start, end, GAP) for start, end, _ in phrases]
        fates += [(start, end, stand_in) for start, end, _ in self._names_in(text)]
        pieces, at, last = [], 0, ""
        for start, end, fate in sorted(fates, key=lambda one: (one[0], -one[1], one[2] == GAP)):
            if end > at and (fate != last or text[at:start].strip(" ")):
                pieces += [text[at:start], last := fate]
            at = max(at, end)
        return "".join([*pieces, text[at:]])

    def _names_in(self, text: str) -> Iterator[Span]:
        tokens = list(TOKEN.finditer(text))
        for start, token in enumerate(tokens):
            if _mark(self._salt, token[0]) in self._name_starts:
                for length in self.stored["name_lengths"]:
                    named = tokens[start : start + length]
                    if _mark(self._salt, name := " ".join(one[0] for one in named)) in self._names:
                        yield token.start(), named[-1].end(), name
                        break


def _mark(salt: str, text: str) -> str:
    return hashlib.blake2b(f"{salt}{text}".encode(errors="replace"), digest_size=6).hexdigest()
