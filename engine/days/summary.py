"""The objective part of a day's record: what happened, and what of it lasts."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Annotated, Literal, TypeVar

from pydantic import model_validator

from engine.days import evidence, plain
from engine.days.briefing import Briefing
from engine.days.events import Played
from engine.days.record import DayRecord, Fact, FactKind, Note
from engine.models.calls import Occasion
from engine.models.shapes import Most
from engine.models.tokens import estimate_tokens
from engine.prompt.budget import head, tail
from engine.prompt.templates import render
from engine.prompt.transcript import spoken_lines, spoken_reply
from engine.settlement.answers import Answer, Line, Name, Paragraph, Some
from engine.settlement.asking import Side
from engine.story.inputs import Input
from engine.story.turns import Turn
from engine.world.matching import match_name, match_thing
from engine.world.state import WorldState

T = TypeVar("T")

# A day too long for the side model is read in parts, and at most so many of the last.
MAX_PARTS = 16
_MAX_KEY_EVENTS = 6
_MAX_FACTS = 24
_FEWEST_TO_JUDGE = 4
_WORDS_AGAIN_TOKENS = 300
_SPEECH = re.compile(r"""\A[^"“]*?\b(I|[Yy]our?)\b""")


class Cited(Answer):
    text: Line
    event: int = 0

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: object) -> object:
        return {"text": value} if isinstance(value, str) else value


class Claim(Cited):
    kind: Literal["fact", "promise", "debt", "injury", "mystery"] = "fact"


class About(Answer):
    name: Name
    text: Line


class Summary(Answer):
    summary: Paragraph


class Reading(Summary):
    key_events: Annotated[Some[Cited], Most(4)] = []
    facts: Annotated[Some[Claim], Most(8)] = []
    people: Annotated[Some[About], Most(5)] = []
    places: Annotated[Some[About], Most(3)] = []
    loose_ends: Annotated[Some[Cited], Most(3)] = []
    last_title: Name = ""
    mid_scene: bool = False


async def summarise(
    side: Side,
    briefing: Briefing,
    occasion: Occasion,
    day: int,
    played: Sequence[Played],
    state: WorldState,
    *,
    max_parts: int = MAX_PARTS,
) -> DayRecord:
    """The model is shown what was played alone: no plan, seed, outline or option not taken."""
    rules, players = briefing.rules("summary"), [one.name for one in state.players.values()]

    def question(text: str, words: str, partly: bool) -> str:
        values = {"players": players, "text": text, "words": words, "partly": partly}
        return render(__package__, "prompts/summary", **values)

    # A small model loses the players among the replies, unless their words come again at the end.
    room = side.room(rules, question("", "…", True))
    again_tokens = min(room // 6, _WORDS_AGAIN_TOKENS)
    # The scribe names the time and place with the whole state in view, which not all may know.
    parts, readings = _parts(played, room - again_tokens, placed=not briefing.chat.ensemble), []
    for text, said in parts[-max_parts:]:
        words = tail(spoken_lines(said), budget_tokens=again_tokens)
        asked = question(text, words, len(parts) > 1)
        readings.append(await side.ask(Reading, occasion, rules, asked, temperature=0.2))
    record = _checked(readings, day, played, state)
    if len(readings) > 1:
        rules = briefing.rules("merge")
        share = side.room(rules, render(__package__, "prompts/merge", parts=[])) // len(readings)
        told = [head(one.summary, budget_tokens=share - 3) for one in readings]
        merge = render(__package__, "prompts/merge", parts=told)
        record.summary = (await side.ask(Summary, occasion, rules, merge, temperature=0.2)).summary
    if _poor(readings, record):
        record.key_events = [one for one in record.key_events if not _SPEECH.search(one.text)]
        plain.back_up(record, played)
    if len(parts) > max_parts:
        record.shortfalls.append(
            f"The day was too long to read whole: its last {max_parts} parts of {len(parts)} were."
        )
    return record


def _poor(readings: Sequence[Reading], record: DayRecord) -> bool:
    """Whether a third of the claims were invented, repeated, or dialogue that was only copied."""
    claimed = sum(len(one.facts) + len(one.key_events) for one in readings)
    kept = [*record.key_events, *(fact for fact in record.facts if fact.kind != "loose_end")]
    sound = sum(not _SPEECH.search(fact.text) for fact in kept)
    enough = min(claimed * 2 / 3, _MAX_FACTS // 2)
    return claimed >= _FEWEST_TO_JUDGE * len(readings) and sound <= enough


def _passage(turn: Turn) -> str:
    return "\n".join(filter(None, (spoken_lines(turn.inputs), spoken_reply(turn.reply))))


def _parts(
    played: Sequence[Played], room_tokens: int, *, placed: bool
) -> list[tuple[str, list[Input]]]:
    """The text of each, and the inputs in it."""
    parts: list[list[str]] = [[]]
    said: list[list[Input]] = [[]]
    left = room_tokens
    for one in played:
        where = ", ".join(filter(None, (one.event.time, one.event.place))) if placed else ""
        label = f"Event {one.event.number}{f' ({where})' if where else ''}:"
        label_tokens = estimate_tokens(label) + 3
        for turn in one.turns:
            text = head(_passage(turn), budget_tokens=room_tokens - label_tokens - 3)
            tokens = estimate_tokens(text) + 3
            if parts[-1] and tokens + label_tokens > left:
                parts.append([])
                said.append([])
                left = room_tokens
            if turn is one.turns[0] or not parts[-1]:
                parts[-1].append(label)
                left -= label_tokens
            parts[-1].append(text)
            said[-1] += turn.inputs
            left -= tokens
    return [("\n\n".join(filter(None, part)), own) for part, own in zip(parts, said, strict=True)]


def _checked(
    readings: Sequence[Reading], day: int, played: Sequence[Played], state: WorldState
) -> DayRecord:
    """Keeps what the day's own text bears out, about people and places that exist."""
    sources = {
        one.event.number: evidence.terms("\n".join(map(_passage, one.turns))) for one in played
    }
    names = [*state.roster, *(player.name for player in state.players.values())]
    given = [*names, *(one.event.place for one in played)]
    dropped = 0

    def cite(text: str, cited: int = 0) -> int | None:
        nonlocal dropped
        event = evidence.citation(evidence.telling(text, given), cited, sources)
        dropped += event is None
        return event

    def facts(claims: Iterable[tuple[Cited, FactKind]]) -> list[Fact]:
        kept: list[Fact] = []
        for claim, kind in claims:
            new = not any(evidence.restates(claim.text, other.text) for other in kept)
            if new and (event := cite(claim.text, claim.event)):
                kept.append(Fact(text=claim.text, kind=kind, day=day, event=event))
        return kept

    def notes(told: Iterable[About], find: Callable[[str], list[str]]) -> list[Note]:
        about = ((find(one.name), one.text) for one in told)
        kept = {found[0]: text for found, text in about if len(found) == 1 and cite(text)}
        return [Note(name=name, text=text) for name, text in kept.items()]

    claims: list[tuple[Cited, FactKind]] = [
        (c, c.kind) for c in _in_turn(r.facts for r in readings)
    ]
    claims += [(end, "loose_end") for end in _in_turn(r.loose_ends for r in readings)]
    key_events = facts((one, "fact") for one in _in_turn(r.key_events for r in readings))
    record = DayRecord(
        day=day,
        summary=readings[-1].summary,
        key_events=key_events[:_MAX_KEY_EVENTS],
        facts=sorted(facts(claims), key=lambda fact: not fact.binding)[:_MAX_FACTS],
        people=notes((n for r in readings for n in r.people), lambda n: match_name(n, names)),
        places=notes(
            (n for r in readings for n in r.places), lambda n: match_thing(n, state.scenes)
        ),
        events=[one.event.model_copy() for one in played],
        mid_scene=readings[-1].mid_scene,
    )
    if not (last := record.events[-1]).ended:
        last.title = readings[-1].last_title or last.title
        last.result = next((one.text for one in key_events if one.event == last.number), "")
    if dropped:
        record.shortfalls.append(f"Claims left out, as no event bore them out: {dropped}.")
    return record


def _in_turn(lists: Iterable[Sequence[T]]) -> list[T]:
    """The first of each, then the second of each, so that a limit cuts none off."""
    return [item for row in zip_longest(*lists) for item in row if item is not None]
