"""One turn as it reads in the book: what the players said and rolled, and then the reply."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from engine.memory.forgetting import NOTHING_LEFT
from engine.prompt.panels import without_panels
from engine.prompt.sentences import strike
from engine.story.inputs import Input
from engine.story.turns import Reply, Turn
from engine.table.dice import Roll, roll_of
from engine.writing.book.language import Words
from engine.writing.book.markup import DIE
from engine.writing.book.prose import RULE, from_discord, literal, quote, typed
from engine.writing.tools.revision_cues import ANSWERED, also_plays, asks_for_revision

_IN_STORY = ("message", "choice", "roll")
_OUT_OF_CHARACTER = re.compile(
    r"[(\[（【]{1,2}+ ?ooc\b[^()\[\]（）【】]*+[)\]）】]{1,2}|^ooc ?[:：].*", re.I | re.MULTILINE
)


@dataclass(frozen=True, slots=True)
class Passage:
    """A player's lines and rolls, or one part of a reply."""

    text: str
    name: str
    voice: Literal["player", "named", "alone", "narrator"]
    """A character is `named` in a cast, and needs no name when it plays `alone`."""


def passages_of(turn: Turn, words: Words) -> Iterator[Passage]:
    inputs = (said for said in turn.inputs if said.text and said.kind in _IN_STORY)
    for name, run in groupby(inputs, lambda said: said.name):
        if text := "\n\n".join(_played(name, list(run), words)):
            yield Passage(text, name, "player")
    reply = turn.reply
    for part in (part for part in reply.parts if part.text != NOTHING_LEFT):
        if not (text := from_discord(_OUT_OF_CHARACTER.sub("", without_panels(part.text)))):
            continue
        if _is_narration(reply, part.card_id):
            yield Passage(text, part.speaker, "narrator")
        # An imported group's characters have no cards.
        elif reply.audience is not None or part.card_id is None:
            yield Passage(f"{_named(part.speaker)}\n\n{text}", part.speaker, "named")
        else:
            yield Passage(text, part.speaker, "alone")


def joined(passages: Sequence[Passage]) -> str:
    """A rule keeps narration from reading as more of the speaker before it."""
    texts = [first.text for first in passages[:1]]
    for before, passage in pairwise(passages):
        ruled = (before.voice, passage.voice) == ("named", "narrator")
        texts.append(f"{RULE}\n\n{passage.text}" if ruled else passage.text)
    return "\n\n".join(texts)


def _is_narration(reply: Reply, card_id: int | None) -> bool:
    return reply.origin == "narration" or (reply.audience is not None and not card_id)


def _named(name: str) -> str:
    return f"**{literal(name) or '?'}**"


def _played(name: str, inputs: list[Input], words: Words) -> Iterator[str]:
    spoken = (typed(_in_character(one)) for one in inputs if one.kind != "roll")
    if lines := list(filter(None, spoken)):
        yield quote("\n\n".join([_named(name), *lines]))
    for said in inputs:
        if roll := roll_of(said):
            yield f"{DIE} {literal(_note(said, roll, words))}"


def _in_character(said: Input) -> str:
    text = _OUT_OF_CHARACTER.sub("", said.text)
    if ANSWERED in (said.details or ()):
        text = strike(text, lambda one: asks_for_revision(one) and not also_plays(one))
    return text


def _note(said: Input, roll: Roll, words: Words) -> str:
    throw = roll.throw
    # A roll's text is "rolls", what was rolled, and any reason in brackets.
    what = said.text.removeprefix("rolls ") if said.kind == "roll" else throw.score or throw.dice
    parts = [said.name, f"{what}: {roll.total}"]
    if throw.difficulty is not None:
        parts.append(words.needed.format(throw.difficulty))
        parts.append(words.success if roll.succeeded else words.failure)
    return " · ".join(parts)
