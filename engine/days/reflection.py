"""Brings the long-term memory up to date, and lets go of the facts that the story has ended."""

from typing import Annotated

from engine.days import evidence
from engine.days.briefing import Briefing
from engine.days.memory import Memory, without
from engine.days.record import DayRecord
from engine.models.request import ModelError
from engine.models.shapes import Most
from engine.prompt.budget import fit, head, tail
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Paragraph, Some
from engine.settlement.asking import Side
from engine.story.turns import Section

_FACTS_TOKENS = 2000


class Reflection(Answer):
    story: Paragraph
    over: Annotated[Some[int], Most(5)] = []


async def reflect(side: Side, briefing: Briefing, memory: Memory, new: DayRecord | None) -> Memory:
    """Only a day that is newly written can end a fact.

    After an answer of no use the memory is as it was, and the next day's makes up for it.
    """
    rules = briefing.rules("memory")
    room = side.room(rules)
    unread = [one for one in memory.recent if one.day > memory.long_term_day]
    lately = [f"Day {one.day}: {one.text}" for one in unread]
    lately += [_details(new)] if new else []
    touched = _touched(memory, new) if new else []
    shown = fit(touched, budget_tokens=min(room // 5, _FACTS_TOKENS))
    question = render(
        __package__,
        "prompts/memory",
        story=head(memory.long_term, budget_tokens=room // 4),
        facts=[section.text for section in shown],
        days=tail("\n".join(lately), budget_tokens=room // 2),
    )
    occasion = briefing.occasion("memory", None, [])
    try:
        answer = await side.ask(Reflection, occasion, rules, question, temperature=0.2)
    except ModelError as error:
        if not error.incurable:
            raise
        return memory
    if len(answer.story) * 3 < len(memory.long_term):
        return memory  # It has dropped the story instead of adding to it.
    guessing = not all(1 <= number <= len(shown) for number in answer.over)
    numbers = [] if guessing else sorted(set(answer.over))
    memory = without(memory, [memory.facts[int(shown[number - 1].key)] for number in numbers])
    through = max((one.day for one in unread), default=memory.long_term_day)
    if answer.story == memory.long_term:
        return memory  # It copied the old one, so these days are still to be taken in.
    return memory.model_copy(update={"long_term": answer.story, "long_term_day": through})


def _details(record: DayRecord) -> str:
    return " ".join(dict.fromkeys(fact.text for fact in [*record.key_events, *record.facts]))


def _touched(memory: Memory, record: DayRecord) -> list[Section]:
    """A weak model picks numbers at random, so it is only asked of facts that came up again."""
    names = dict.fromkeys(name for event in record.events for name in event.people)
    news = evidence.terms(f"{record.summary} {_details(record)}")
    return [
        Section("fact", str(at), fact.text)
        for at, fact in enumerate(memory.facts)
        if fact.day < record.day
        and evidence.support(evidence.telling(fact.text, names), news) >= evidence.ENOUGH
        and not any(evidence.restates(end.text, fact.text) for end in record.loose_ends)
    ]
