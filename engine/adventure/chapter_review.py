"""How a chapter's plot is doing: what code can measure, and what the side model makes of it."""

from dataclasses import dataclass
from typing import Annotated

from engine.adventure import chapter_faults
from engine.adventure.chapter_material import Material
from engine.adventure.chapters import length_of
from engine.adventure.lengths import counts_characters, in_words
from engine.days import evidence
from engine.locales import joined, tr, trn
from engine.models.request import ModelError, OverBudget
from engine.models.shapes import Most
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Line, Paragraph, Some
from engine.settlement.asking import Side
from engine.story.ids import PlayerId
from engine.world.state import MAX_PRESSURE

# From so many turns on, a chapter in which nothing has changed is stalling.
_TURNS_TO_MOVE = 4
_MANY_THREADS = 6


class Opinion(Answer):
    health: Paragraph
    risks: Annotated[Some[Line], Most(3)] = []


@dataclass(frozen=True, slots=True)
class Review:
    health: str
    """Empty if the model had nothing of use to say."""
    measures: str
    risks: list[str]
    threads: list[str]
    departures: list[str]


async def review(side: Side, material: Material, *, by: PlayerId) -> Review:
    """Raises no ModelError but OverBudget."""
    threads = material.forgotten.from_texts(material.state.threads)
    risks = [fault.text for fault in chapter_faults.faults_in(material)]
    if material.recorded and len(material.told) >= _TURNS_TO_MOVE:
        if not chapter_faults.has_changed(material):
            risks.append(
                tr("Nothing lasting has changed in {number} turns.", number=len(material.told))
            )
        if not chapter_faults.is_left_open(material):
            risks.append(tr("No thread or question draws the story on."))
    if len(threads) >= _MANY_THREADS:
        risks.append(
            tr("{number} threads are open at once, and some may be lost.", number=len(threads))
        )
    health, feared = await _opinion(side, material, by) if material.told else ("", [])
    return Review(health, _measures(material), [*risks, *feared], threads, material.departures)


def _measures(material: Material) -> str:
    assert material.chapter is not None
    length, full = length_of(material.told), material.chapter.settings.chapter_length
    size = tr("{length:,} of about {full:,} words", length=in_words(length), full=in_words(full))
    if counts_characters(material.ending, material.briefing.settings.language):
        size = tr("{length:,} of about {full:,} characters", length=length, full=full)
    pressure = tr(
        "pressure {pressure}/{max_pressure}",
        pressure=material.state.pressure,
        max_pressure=MAX_PRESSURE,
    )
    return joined(
        " · ", (trn("{count:,} turn", "{count:,} turns", len(material.told)), size, pressure)
    )


async def _opinion(side: Side, material: Material, by: PlayerId) -> tuple[str, list[str]]:
    rules = material.rules("review")
    given = {
        "plan": material.plan,
        "departures": material.departures[-3:],
        "records": material.records(budget_tokens=side.room(rules) // 5),
    }
    room = side.room(rules, render(__package__, "prompts/chapter_review", **given, story=""))
    story, _ = material.story(budget_tokens=room)
    question = render(__package__, "prompts/chapter_review", **given, story=story)
    try:
        said = await side.ask(
            Opinion, material.occasion("review", by), rules, question, temperature=0.3
        )
    except OverBudget:
        raise
    except ModelError:
        return "", []
    lines = [rules, *question.splitlines()]

    def own(text: str) -> bool:
        """A small model answers with a word, or with a piece of what it was shown."""
        return len(evidence.terms(text)) > 1 and not any(evidence.restates(text, x) for x in lines)

    return said.health if own(said.health) else "", list(dict.fromkeys(filter(own, said.risks)))
