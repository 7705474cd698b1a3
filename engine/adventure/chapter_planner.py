"""Draws up a chapter's plan, and finds what the players must still be asked."""

from collections.abc import Sequence
from typing import Annotated

from engine.adventure.chapter_material import Material
from engine.adventure.chapter_proposals import Proposal, planned_for
from engine.adventure.lengths import story_length
from engine.adventure.plans import HOOKED_CHAPTERS, MAX_STEPS, Need, Plan, Setup, Temperature
from engine.cards.card import Card
from engine.days import evidence
from engine.models.request import ModelError
from engine.models.shapes import Most
from engine.names import name_key
from engine.prompt.budget import head, tail
from engine.prompt.keep_out import with_keep_out
from engine.prompt.sentences import pieces
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Line, Some
from engine.settlement.asking import Side

# A card with no scenario has a premise if its description and greeting come to about 120 words.
_PREMISE_LENGTH = 200
_ENDING_TOKENS = 400
_FEWEST_TERMS = 2
# A sentence this long that only restates its prompt spoils the plan that it is in.
_COPIED_TERMS = 4


class Drafted(Answer):
    # Asked for a "direction", a small model answers "back" or "north".
    situation: Line
    goal: Line
    curve: Annotated[Some[Temperature], Most(MAX_STEPS)] = []


def needs_of(cast: Sequence[Card], material: Material, setup: Setup) -> tuple[Need, ...]:
    """What neither the cards nor the players' personas say."""
    told = story_length(f"{cast[0].description}\n{material.ending}")
    has: dict[Need, bool] = {
        "premise": bool(cast[0].scenario.strip()) or told >= _PREMISE_LENGTH,
        "characters": all(material.players.values()),
        "others": any(
            card.description.strip() or card.personality.strip() or card.book for card in cast
        ),
    }
    return tuple(need for need, known in has.items() if not (known or getattr(setup, need)))


async def draw_up(side: Side, material: Material, proposal: Proposal) -> Proposal:
    """The proposal with a plan. No one waits on a model that fails: code makes a plain one."""
    chapter, setup = material.chapter, proposal.setup
    number, under_way = planned_for(chapter)
    rules = material.rules("plan", hooked=number <= HOOKED_CHAPTERS and not under_way)
    rules = with_keep_out(rules, material.briefing.settings)
    room = side.room(rules)
    premise = head(f"{setup.premise}\n{material.briefing.premise}".strip(), budget_tokens=room // 5)
    personas = (f"{name}: {text}" if text else name for name, text in material.players.items())
    ending = tail(material.ending, budget_tokens=min(room // 5, _ENDING_TOKENS))
    question = render(
        __package__,
        "prompts/chapter_plan",
        premise=premise,
        players=head("\n".join([*personas, setup.characters]).strip(), budget_tokens=room // 8),
        others=head(setup.others, budget_tokens=room // 12),
        records=material.records(budget_tokens=room // 6),
        anchors=material.anchors,
        ending=ending,
        last_plan=material.plan,
        departures=material.departures[-3:],
        passed_over=proposal.passed_over,
        number=number,
        under_way=under_way,
    )
    plan = plain = _plain_plan(material)
    try:
        drafted = await side.ask(
            Drafted, material.occasion("plan"), rules, question, temperature=0.7
        )
    except ModelError:
        drafted = None
    # A small model hands back the premise, the last reply or its own instructions.
    asked = [rules, question.splitlines()[-1]]
    if drafted and _is_new(drafted.situation, [*asked, premise, ending, *proposal.passed_over]):
        goal = drafted.goal if _is_new(drafted.goal, [*asked, drafted.situation]) else plain.goal
        plan = Plan(
            direction=drafted.situation, goal=goal, curve=tuple(drafted.curve) or plain.curve
        )
    made = {"plan": plan, "by_model": plan is not plain, "edited_by": ""}
    return proposal.model_copy(update=made | {"departures": tuple(material.departures[-3:])})


def _is_new(text: str, given: Sequence[str]) -> bool:
    if len(evidence.terms(text)) < _FEWEST_TERMS:
        return False
    # Piece by piece too, since a "no" anywhere in a long text makes it say something else.
    whole_and_pieces = (piece for one in given for piece in (one, *pieces(one)))
    claims = [text, *(one for one in pieces(text) if len(evidence.terms(one)) >= _COPIED_TERMS)]
    return not any(
        evidence.restates(claim, one) or _is_in(claim, one)
        for one in whole_and_pieces
        for claim in claims
    )


def _is_in(text: str, source: str) -> bool:
    return name_key(text).rstrip(".。") in name_key(source)


def _plain_plan(material: Material) -> Plan:
    threads = material.forgotten.from_texts(material.state.threads)
    return plain_plan(material.departures, threads, chinese=material.chinese)


def plain_plan(
    departures: Sequence[str] = (), threads: Sequence[str] = (), *, chinese: bool
) -> Plan:
    values = {"departures": departures, "threads": threads, "chinese": chinese}
    direction, goal = (
        render(__package__, "prompts/chapter_plain", part=part, **values)
        for part in ("direction", "goal")
    )
    return Plan(direction=direction, goal=goal)
