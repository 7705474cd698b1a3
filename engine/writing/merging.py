"""One reply from a draft and whatever the model wrote outside its tools."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from engine.names import name_key
from engine.prompt.sentences import strike
from engine.writing.merging_blocks import Piece, pieces_of
from engine.writing.merging_talk import (
    is_announcement,
    is_task_talk,
    without_last_words,
    without_talk,
)

__all__ = ["is_task_talk", "merged"]

_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_TAGS = re.compile(r"<[^<>\n]{1,240}>")
_PARAGRAPH = re.compile(r"[^\n]+\n*")
# A passage is restated if this share of its pairs of words come again.
_RESTATED = 0.6
_SENTENCE_RESTATED = 0.85
_FEWEST_PAIRS = 4


class _Said:
    """The prose that has been kept."""

    def __init__(self) -> None:
        self._pairs: set[tuple[str, str]] = set()
        self._lines: set[str] = set()

    def add(self, text: str) -> None:
        self._pairs |= _pairs(text)
        self._lines |= set(map(name_key, text.splitlines()))

    def restates(self, text: str, share: float = _RESTATED) -> bool:
        pairs = _pairs(text)
        if len(pairs) < _FEWEST_PAIRS:
            return bool(pairs) and share == _RESTATED and name_key(text) in self._lines
        return len(pairs & self._pairs) >= share * len(pairs)

    def news_in(self, text: str) -> str:
        return _PARAGRAPH.sub(self._news_in_paragraph, text) if self._pairs else text

    def _news_in_paragraph(self, found: re.Match[str]) -> str:
        line = found[0].rstrip("\n")
        if self.restates(line):
            return ""
        kept = strike(line, lambda sentence: self.restates(sentence, _SENTENCE_RESTATED))
        return kept and kept + found[0][len(line) :]


def merged(draft: str, loose: Sequence[str]) -> str:
    """`loose` is the plain text of each round, in order. The result has yet to be cleaned.

    With a draft, only the format blocks of the rest are kept. With none, its prose is the reply.
    Any of the texts may be unfinished.
    """
    rounds = [pieces_of(text) for text in loose]
    if draft.strip():
        said = _Said()
        own = pieces_of(draft)
        said.add("\n".join(piece.text for piece in own if not piece.is_block))
        rounds = [own, *([one for one in pieces if _is_format(one, said)] for pieces in rounds)]
    else:
        rounds = _told_once(rounds)
    return _joined(_latest_blocks(rounds))


def _is_format(piece: Piece, said: _Said) -> bool:
    """A tag of the model's own choosing may hold no more than the draft again."""
    return piece.is_block and (bool(piece.kind) or not said.restates(_TAGS.sub(" ", piece.text)))


def _told_once(rounds: Sequence[Sequence[Piece]]) -> list[list[Piece]]:
    later, kept, followed = _Said(), [], False
    for pieces in reversed(rounds):
        alone = sum(not one.is_block and bool(one.text.strip()) for one in pieces) == 1
        at_work, before_story = alone and len(rounds) > 1, alone and followed
        told = [
            one if one.is_block else _prose(one, later, at_work=at_work, before_story=before_story)
            for one in pieces
        ]
        prose = "\n".join(one.text for one in told if not one.is_block)
        later.add(prose)
        kept.append(told)
        followed = followed or bool(prose.strip())
    return kept[::-1]


def _prose(piece: Piece, later: _Said, *, at_work: bool, before_story: bool) -> Piece:
    """The space around it stays, since it may be what sets a block apart."""
    words = piece.text.strip()
    story = without_talk(words, at_work=at_work)
    if before_story:
        story = "" if is_announcement(story) else without_last_words(story)
    return Piece(piece.text.replace(words, later.news_in(story), 1))


def _latest_blocks(rounds: Sequence[Sequence[Piece]]) -> list[list[Piece]]:
    """One round may hold several blocks of a kind, such as a status for each character."""
    kinds: set[str] = set()
    blocks: set[str] = set()
    kept = []
    for pieces in reversed(rounds):
        own = []
        for piece in reversed(pieces):
            key = "".join((piece.text + piece.closer).split())
            if not piece.is_block or not (key in blocks or piece.kind in kinds):
                own.append(piece)
                blocks |= {key} if piece.is_block else set()
        # A block that was broken off does not replace a whole one.
        kinds |= {one.kind for one in own if one.kind and not one.closer}
        kept.append(own[::-1])
    return kept[::-1]


def _joined(rounds: Sequence[Sequence[Piece]]) -> str:
    """Only the very last block is left open."""
    texts, closer = [], ""
    for pieces in rounds:
        if not (whole := [one for one in pieces if one.text.strip()]):
            continue
        closed = (replace(one, text=one.text + one.closer) for one in pieces)
        between = "" if any(not one.is_block for one in pieces) else "\n\n"
        texts.append(between.join(one.text for one in closed).strip())
        closer = whole[-1].closer
    return re.sub(r"\n{3,}", "\n\n", "\n\n".join(texts)).removesuffix(closer)


def _pairs(text: str) -> set[tuple[str, str]]:
    words = _WORD.findall(text.casefold())
    return set(pairwise(words))
