"""The side calls of a compaction. Where the model's answers are of no use, quotations stand in."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from engine.days import evidence
from engine.days.briefing import Briefing, closing_rules
from engine.days.events import Played
from engine.days.plain import plain_record, quoted_record, speaks_for_itself
from engine.days.record import Event
from engine.days.summary import Summary, summarise
from engine.memory.summaries import PURPOSE, Piece
from engine.models.request import ModelError
from engine.models.shapes import Most
from engine.models.tokens import estimate_tokens
from engine.prompt.budget import head
from engine.prompt.templates import render
from engine.settlement.answers import Line, Some
from engine.settlement.asking import Side
from engine.story.turns import Turn
from engine.world.state import WorldState

_MOST_WORDS = 150


class Story(Summary):
    facts: Annotated[Some[Line], Most(10)] = []  # noqa: RUF012


async def write_summary(
    side: Side, briefing: Briefing, turns: Sequence[Turn], state: WorldState, budget_tokens: int
) -> str:
    """From these turns alone, as a day's record is."""
    first, last = turns[0].node, turns[-1].node
    event = Event(number=1, title="", first_turn=first.turn_number, last_turn=last.turn_number)
    played = [Played(event, turns, (), ())]
    if briefing.chat.ensemble and speaks_for_itself(turns):
        return head(quoted_record(last.day, played).summary, budget_tokens=budget_tokens)
    occasion = briefing.occasion(PURPOSE, None, [s.id for turn in turns for s in turn.inputs])
    plain = plain_record(last.day, played)
    try:
        record = await summarise(side, briefing, occasion, last.day, played, state)
    except ModelError as error:
        if not error.incurable:
            raise
        record = plain
    # What a player promised in so many words is kept, whatever the model made of it.
    facts = [fact.text for fact in (*plain.facts, *record.facts)]
    return _within(record.summary, facts, budget_tokens)


async def write_story(
    side: Side, briefing: Briefing, pieces: Sequence[Piece], budget_tokens: int
) -> str:
    words = min(budget_tokens // 3, _MOST_WORDS)
    always = closing_rules(briefing.settings.language)
    rules = f"{render(__package__, 'prompts/story_rules', words=words)}\n{always}"
    texts = [piece.text for piece in pieces]
    question = render(__package__, "prompts/story", pieces=texts)
    occasion = briefing.occasion(PURPOSE, None, [])
    try:
        story = await side.ask(Story, occasion, rules, question, temperature=0.2)
    except ModelError as error:
        if not error.incurable:
            raise
        return " ".join(head(text, budget_tokens=budget_tokens // len(texts)) for text in texts)
    source = evidence.terms(question)
    facts = [
        f for f in story.facts if evidence.support(evidence.terms(f), source) >= evidence.ENOUGH
    ]
    return _within(story.summary, facts, budget_tokens)


def _within(summary: str, facts: Iterable[str], budget_tokens: int) -> str:
    """The account, and then as many of the facts as add to it and fit."""
    facts = list(facts)
    for_facts = min(sum(map(estimate_tokens, facts)), budget_tokens // 3)
    text = head(summary, budget_tokens=budget_tokens - for_facts)
    for fact in facts:
        longer = f"{text}\n- {fact}"
        if estimate_tokens(longer) <= budget_tokens and not evidence.adds_nothing(fact, text):
            text = longer
    return text
