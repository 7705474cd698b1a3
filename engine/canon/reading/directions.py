"""Reads a direction, an action line or a line of narration, one sentence at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.canon.reading.directions_chinese import ChineseReader
from engine.canon.reading.directions_english import EnglishReader
from engine.canon.reading.mentions import Mention
from engine.canon.reading.moves import Move
from engine.canon.reading.words import is_han

_SENTENCE = re.compile(r"[^.!?;。！？；]+[.!?;。！？；]*")
_MAX_SENTENCE_LENGTH = 600
"""No more of one is searched for moves, which bounds what the patterns can cost."""


@dataclass(frozen=True, slots=True)
class Sentence:
    first: int
    last: int
    """Counted from the direction's first line, which is 0."""
    moves: tuple[Move, ...]


def sentences_of(marked: str, mentions: Sequence[Mention]) -> Iterator[Sentence]:
    """Of a direction as `Finder.marked` gives it."""
    reader = ChineseReader(mentions) if is_han(marked) else EnglishReader(marked, mentions)
    line = done = 0
    for found in _SENTENCE.finditer(marked):
        if not (text := found[0].strip()):
            continue
        start = found.start() + found[0].index(text[0])
        line += marked.count("\n", done, start)
        done = start
        flat = " ".join(text[:_MAX_SENTENCE_LENGTH].split()).rstrip(";")
        yield Sentence(line, line + text.count("\n"), tuple(reader.moves(flat)))
