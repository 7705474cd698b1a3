"""The ties that a script states in so many words, in its action or by a speaker of their own."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from engine.canon.bonds import ROLE_OF_WORD
from engine.canon.reading import prose_layout, prose_people
from engine.canon.reading.company import Company
from engine.canon.reading.draft import Draft, Step
from engine.canon.reading.mentions import MARK, Finder
from engine.canon.reading.prose_ties import ties_in
from engine.canon.reading.standing import standing_of
from engine.canon.reading.words import is_han
from engine.canon.stated.notes import CHINESE_ROLE, Statement
from engine.canon.stated.sentences import Paragraph
from engine.canon.stated.texts import MAX_SENTENCE_LENGTH
from engine.canon.work import Gender, Tie
from engine.settlement.answers import sentences

_MOST_LINES = 8
_WORD = re.compile("[a-z]+")
_CHINESE_ROLE = re.compile(CHINESE_ROLE)
# A comma may set off whoever is spoken to, and the last words are said to any close friend.
_UNSURE = re.compile(r",|\b(?:he|she|his|her|their|cousin)\b|[他她]|兄弟|姐妹", re.IGNORECASE)
# A question, a quotation, or "I told my sister Tom had left".
_NOT_STATED = re.compile(
    r"[?？\"“「]|\b(?:tell|told|warn|promise|assure|remind|show|give|gave|call|like)\w* my\b"
    r"|告诉|当成|当作|就像|要是|假如|[吗吧][。！]?\Z",
    re.IGNORECASE,
)
_OF_SELF = re.compile(r"\b(?:I am|I'm)(?= )|(?<![^，,。！ ])我就?是")


def stated_ties(
    draft: Draft, company: Company, finder: Finder, genders: Mapping[str, Gender]
) -> Iterator[Tie]:
    for step in (step for scene in draft.scenes for step in _paragraphs(scene.steps)):
        has_role = not ROLE_OF_WORD.keys().isdisjoint(_WORD.findall(step.text))
        if not (has_role or _CHINESE_ROLE.search(step.text)):
            continue
        if step.is_direction:
            yield from _narrated(draft.text.path, step, finder, genders)
        elif len(speakers := company.speaking(step.speakers)) == 1:
            yield from _said(draft.text.path, step, speakers[0], finder)


def _paragraphs(steps: Sequence[Step]) -> list[Step]:
    """With the action of adjacent lines as one step."""
    found: list[Step] = []
    for step in steps:
        above = found[-1] if found else step
        is_action = not (above.speech or step.speech) and above.is_direction and step.is_direction
        if is_action and step.first == above.last + 1 and step.last - above.first < _MOST_LINES:
            found[-1] = replace(above, last=step.last, text=f"{above.text}\n{step.text}")
        else:
            found.append(step)
    return found


def _narrated(
    path: str, step: Step, finder: Finder, genders: Mapping[str, Gender]
) -> Iterator[Tie]:
    """Action is prose, with a mark in the place of each name."""
    marked, mentions = finder.marked(step.text)
    is_chinese = is_han(marked)
    lines = [line.strip() + ("" if is_chinese else " ") for line in marked.split("\n")]
    text = "".join(lines)
    numbers = tuple(min(step.first + at, step.last) for at in range(len(lines)))
    starts = tuple(accumulate(map(len, lines[:-1]), initial=0))
    people: dict[str, prose_people.Person] = {}
    found = []
    for mark, mention in zip(re.finditer(MARK, text), mentions, strict=False):
        label = mention.labels[0] if mention.is_name else ""
        person = people.setdefault(label, prose_people.Person(label, gender=genders.get(label, "")))
        found.append(prose_people.Mention(mark.start(), mark.end(), label, person))
    paragraph = prose_layout.Paragraph(path, numbers, starts, text, text, is_chinese)
    return (tie for tie in ties_in(paragraph, found) if tie.who and tie.other)


def _said(path: str, step: Step, speaker: str, finder: Finder) -> Iterator[Tie]:
    if standing_of(speaker) != "named":
        return
    for sentence in map(str.strip, sentences(step.text.replace("’", "'"))):
        if len(sentence) > MAX_SENTENCE_LENGTH or _NOT_STATED.search(sentence):
            continue
        own = _OF_SELF.sub(f"{speaker}是" if is_han(sentence) else f"{speaker} is", sentence)
        for one in Paragraph(speaker).read(own):
            who = _label(_who(one, finder), finder)
            other = speaker if one.other == speaker else _label(one.other, finder)
            is_whole = f"{one.phrase}'" not in own and not _UNSURE.search(one.phrase)
            if who and other and who != other and is_whole:
                yield Tie(who, one.role, other, path, step.first, step.last, basis="reported")


def _who(statement: Statement, finder: Finder) -> str:
    """Chinese does not show where a name ends, so the longest that anyone has is taken."""
    if not statement.open_ended or "是" in statement.phrase.removesuffix(statement.who):
        return statement.who
    openings = (statement.who[:end] for end in range(len(statement.who), 1, -1))
    return next((one for one in openings if _label(one, finder)), "")


def _label(name: str, finder: Finder) -> str:
    marked, mentions = finder.marked(name)
    return (
        mentions[0].labels[0] if len(marked) == len(mentions) == 1 and mentions[0].is_name else ""
    )
