"""A scene as a row of moments: each run of spoken words, and each sentence of a direction."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.canon.reading.company import Company
from engine.canon.reading.directions import sentences_of
from engine.canon.reading.draft import Step
from engine.canon.reading.manner import Manner, manner_of
from engine.canon.reading.mentions import MARK, Finder
from engine.canon.reading.moves import Move

_LETTER = re.compile(r"\w")


@dataclass(slots=True)
class Moment:
    first: int
    last: int
    step: Step
    speakers: tuple[str, ...]
    """Of the speech that it is in, even if it is a direction."""
    moves: tuple[Move, ...] = ()
    manner: Manner = ""
    confidants: tuple[str, ...] = ()
    """Those to whom an aside is said."""


def moments_of(
    steps: Sequence[Step], company: Company, finder: Finder, *, is_conversation: bool
) -> list[Moment]:
    moments: list[Moment] = []
    manner: Manner = ""
    confidants: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()
    speech = -1
    start = 0
    for at, step in enumerate(steps):
        if step.speech != speech:
            speech, start, manner, confidants = step.speech, len(moments), "", ()
            speakers = company.speaking(step.speakers)
        if not step.is_direction:
            moments.append(Moment(step.first, step.last, step, speakers, (), manner, confidants))
            continue
        marked, mentions = finder.marked(step.text)
        has_begun = any(
            not m.step.is_direction and _LETTER.search(m.step.text)
            for m in moments[start : start + 3]
        )
        told = manner_of(marked) if speech and not re.match(MARK, marked) else ""
        # In the middle of a speech, "within" is about a noise.
        if told in ("aside", "aloud") or (told and not has_begun):
            if told != "aloud" or manner == "aside":
                manner = "" if told == "aloud" else told
            confidants = tuple(label for m in mentions if not m.is_group for label in m.labels)
            is_last = at + 1 == len(steps) or steps[at + 1].speech != speech
            # Old editions put "[Aside.]" after the words, and a screenplay's cue comes before.
            for earlier in moments[max(start, len(moments) - 1) :]:
                if (is_last and earlier.last == step.first) or not _LETTER.search(
                    earlier.step.text
                ):
                    earlier.manner, earlier.confidants = manner, confidants
            if told != "aloud" and len(marked) < 30:
                moments.append(
                    Moment(step.first, step.last, step, speakers, (), manner, confidants)
                )
                continue
        sentences = list(sentences_of(marked, mentions))
        if any(move.kind != "seen" for sentence in sentences for move in sentence.moves):
            manner = ""
        elif is_conversation and _is_whole_speech(steps, at):
            # Games put a thought in brackets.
            manner = "aside"
        for sentence in sentences:
            first, last = step.first + sentence.first, step.first + sentence.last
            if "\n" not in step.text:
                last = step.last
            moments.append(Moment(first, last, step, speakers, sentence.moves, manner, confidants))
        if not sentences:
            moments.append(Moment(step.first, step.last, step, speakers, (), manner, confidants))
    return moments


def _is_whole_speech(steps: Sequence[Step], at: int) -> bool:
    around = [*steps[max(0, at - 1) : at], *steps[at + 1 : at + 2]]
    return bool(steps[at].speech) and all(step.speech != steps[at].speech for step in around)
