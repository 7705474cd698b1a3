"""What can be recorded of a day with no model: quotations, which are true as they stand."""

import re
from collections.abc import Iterable, Sequence

from engine.days.events import Played
from engine.days.record import NOTHING_PLAYED, DayRecord, Fact, FactKind
from engine.files import one_line
from engine.locales import tr_later
from engine.names import shorten
from engine.prompt.transcript import prose_of, spoken_reply
from engine.prompt.windows import tokens_of
from engine.settlement.answers import sentences
from engine.story.turns import Turn

POOR_ACCOUNT = tr_later("The side model's account was poor, so the players' words are added.")

_SUMMARY_LENGTH = 900
_SHORTEST_SHARE = 80
_MAX_PLEDGES = 6
# A summary of less than this would be no shorter.
_QUOTED_TOKENS = 120
# Each must open a clause, so that "I never said I owe you" and another's quoted words do not count.
_CLAUSE = r"""(?:\A[\s"“「*]*|[,;，；—] ?)(?:(?:and|but|so|then) |那|所以)?"""
_PLEDGES: dict[FactKind, re.Pattern[str]] = {
    "promise": re.compile(rf"{_CLAUSE}(?:I (?:promise|swear|vow)\b|我(?:保证|发誓|答应))", re.I),
    "debt": re.compile(
        rf"{_CLAUSE}(?:(?:I|we) (?:still |now )?owe\b(?!.*\b(?:no|nothing|nobody)\b)"
        r"|我们?还?欠(?:[你她他了]|.{1,8}[钱两块元情]))",
        re.I,
    ),
}


def plain_record(day: int, played: Sequence[Played]) -> DayRecord:
    """Each event as the scribe put it, or else in the story's own words."""
    told: list[str] = []
    for one in played:
        if result := one.event.result:
            told.append(f"{one.event.title}: {result.rstrip('.。')}.")
        else:
            # A greeting is the same for everyone, so it says nothing of this day.
            told += [_gist(turn) for turn in one.turns if turn.node.turn_number]
    return DayRecord(
        day=day,
        summary=digest(told, _SUMMARY_LENGTH) or NOTHING_PLAYED,
        facts=_pledges(day, played),
        events=[one.event for one in played],
    )


def speaks_for_itself(turns: Sequence[Turn]) -> bool:
    return sum(tokens_of(turn) for turn in turns if turn.node.turn_number) <= _QUOTED_TOKENS


def quoted_record(day: int, played: Sequence[Played]) -> DayRecord:
    """In the story's own words alone, and whole if it is short."""
    turns = [turn for one in played for turn in one.turns if turn.node.turn_number]
    told = [one_line(f"{_words(turn)} {spoken_reply(turn.reply)}") for turn in turns]
    summary = " ".join(told) if speaks_for_itself(turns) else digest(told, _SUMMARY_LENGTH)
    return DayRecord(day=day, summary=summary, facts=_pledges(day, played))


def back_up(record: DayRecord, played: Sequence[Played]) -> None:
    """Add the players' own words to a record that a weak model wrote, and drop its trimmings."""
    words = [_words(turn) for one in played for turn in one.turns]
    record.summary = f"{record.summary} {digest(words, _SUMMARY_LENGTH // 2)}".strip()
    # It calls anything a promise, and those would be held against the story for months.
    demoted = [fact.model_copy(update={"kind": "fact"}) for fact in record.facts]
    record.facts = [*_pledges(record.day, played), *demoted]
    record.people, record.places, record.events = [], [], [one.event for one in played]
    record.shortfalls.append(POOR_ACCOUNT)


def _words(turn: Turn) -> str:
    return " ".join(f"{said.name}: “{one_line(said.text)}”" for said in turn.inputs if said.text)


def _gist(turn: Turn) -> str:
    opening = sentences(prose_of(turn.reply).replace("*", ""))[:1]
    return " ".join([_words(turn), *opening]).strip()


def digest(texts: Iterable[str], length: int) -> str:
    """The same share of each, or of as many as fit, spread over the whole day."""
    kept = list(filter(None, texts))
    kept = kept[:: len(kept) * _SHORTEST_SHARE // length + 1]
    return " ".join(shorten(text, length // len(kept)) for text in kept)


def _pledges(day: int, played: Sequence[Played]) -> list[Fact]:
    """The sentences in which a player promised or owned to a debt in so many words."""
    found = [
        Fact(
            text=f"{said.name}: “{shorten(sentence.strip(), 200)}”",
            kind=kind,
            day=day,
            event=one.event.number,
        )
        for one in played
        for turn in one.turns
        for said in turn.inputs
        for sentence in sentences(said.text)
        for kind, pattern in _PLEDGES.items()
        if pattern.search(sentence) and not sentence.strip().endswith(("?", "？"))
    ]
    return found[-_MAX_PLEDGES:]
