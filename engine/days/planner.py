"""Turns the plans, yesterday's seeds, open threads and scene triggers into an outline."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from engine.cards.library import CardCache
from engine.days import evidence, line, plans
from engine.days.briefing import briefing_for, records
from engine.days.plans import Beat, Outline, Plan
from engine.files import one_line
from engine.locales import tr
from engine.models.request import ModelError, OverBudget
from engine.models.shapes import Most
from engine.names import name_key, shorten
from engine.prompt.budget import head
from engine.prompt.forgotten import forgotten_at
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.settlement import boundaries
from engine.settlement.answers import Answer, Line, Name, Some
from engine.settlement.asking import Side
from engine.store.database import Database, Tx
from engine.story import branches, outbox, tree
from engine.story.ids import BranchId
from engine.story.tree import Node
from engine.world.snapshots import state_at
from engine.world.state import WorldState

FEWEST_BEATS, MOST_BEATS = 3, 5
_SURPRISE = "Something unforeseen"


class Sketched(Answer):
    title: Name
    time: Name = ""
    place: Name = ""
    people: Annotated[Some[Name], Most(4)] = []
    cause: Line = ""


class Sketch(Answer):
    events: Annotated[Some[Sketched], Most(MOST_BEATS)]


async def outline_day(
    db: Database, side: Side, cards: CardCache, branch_id: BranchId, at: Node
) -> None:
    """Outline the last plan if it needs it. No one waits on a model that fails: code does it."""
    async with db.read() as tx:
        if not (made := await plans.plans_of(tx, at, at.today)):
            return
        eve = await boundaries.get_boundary(tx, at.last_day_end)
        edition = eve.edition if eve else 0
        ready = await plans.outline_at(tx, made[-1].node_id, edition=edition)
    if ready and at.id == made[-1].node_id:
        async with db.write() as tx:
            await _announce(tx, branch_id, at, ready)
    if ready:
        return
    async with db.read() as tx:
        node = await tree.get_node(tx, made[-1].node_id)
        state = (await state_at(tx, node)).state
        yesterday = await line.record_at(tx, eve) if eve else None
        briefing = await briefing_for(tx, cards, at.chat_id)
        forgotten = await forgotten_at(tx, at)
    rules, seeds = briefing.rules("outline"), yesterday.seeds if yesterday else []
    room = side.room(rules)
    triggers = [
        Beat(title=_SURPRISE, cause=f"At {place}: {trigger}")
        for place, scene in reversed(state.scenes.items())
        for trigger in scene.triggers
    ]
    question = render(
        __package__,
        "prompts/outline",
        premise=head(briefing.premise, budget_tokens=room // 8),
        records=records(state, forgotten, budget_tokens=room // 3),
        yesterday=head(yesterday.summary if yesterday else "", budget_tokens=room // 8),
        seeds=seeds,
        plans=[
            head(text, budget_tokens=room // 4 // len(made))
            for text in forgotten.from_texts(map(plan_line, made))
        ],
    )
    occasion = briefing.occasion("outline", made[-1].player_id, [])
    outline = Outline(beats=[], after_events=len(state.events))
    try:
        sketch = await side.ask(Sketch, occasion, rules, question, temperature=0.7)
        beats = {name_key(one.title): Beat(**one.model_dump()) for one in sketch.events}
    except OverBudget:
        raise
    except ModelError as error:
        beats, outline.shortfall = {}, f"{error.problem} It was put together without the model."
    for beat in beats.values():
        if evidence.adds_nothing(beat.cause, briefing.premise):
            beat.cause = ""  # A small model hands the premise back.
    wanted = FEWEST_BEATS if beats else min(FEWEST_BEATS + len(made) - 1, MOST_BEATS)
    for beat in _at_hand(made, seeds, triggers, state):
        if len(beats) < wanted:
            beats.setdefault(name_key(beat.title), beat)
    outline.beats = [_without_spoiler(beat, state, made) for beat in beats.values()]
    async with db.write() as tx:
        if not await branches.get_branch(tx, branch_id):
            return
        await plans.put_outline(tx, node.id, outline, edition=edition)
        await _announce(tx, branch_id, node, outline)


async def _announce(tx: Tx, branch_id: BranchId, plan: Node, outline: Outline) -> None:
    """Once, and again if a swipe has shown another take's outline in between."""
    last = await outbox.last_of_kind(tx, branch_id, "outline")
    if not (last and last.details["node_id"] == plan.id):
        await outbox.announce(
            tx,
            branch_id,
            "outline",
            tr("Day {day} may hold", day=plan.day),
            beats=[beat.label for beat in outline.beats],
            node_id=plan.id,
            needs_node=True,
            turn_number=plan.turn_number,
            after_depth=(await tree.last_turn(tx, plan)).depth,
        )


def _without_spoiler(beat: Beat, state: WorldState, made: Sequence[Plan]) -> Beat:
    """Players read an event's title, time and place, which must not give a trigger away."""
    hidden = [trigger for scene in state.scenes.values() for trigger in scene.triggers]
    hidden += [arc.next_trigger for arc in state.arcs.values()]
    known = [*state.roster, *state.scenes, *state.threads, *(plan.text for plan in made)]
    told = evidence.telling(beat.title, known)
    if all(evidence.support(told, evidence.terms(one)) < evidence.ENOUGH for one in hidden):
        return beat
    return Beat(title=_SURPRISE, cause=beat.text)


def plan_line(plan: Plan) -> str:
    return as_text(f"{plan.name}'s plan, in their own words: {plan.text}")


def _at_hand(
    made: Sequence[Plan], seeds: Sequence[str], triggers: Sequence[Beat], state: WorldState
) -> Iterator[Beat]:
    """Events for an outline that the model left short, the best first."""
    for plan in made:
        title = shorten(one_line(plan.text), 80)
        yield Beat(title=title, people=[plan.name], cause=f"{plan.name} planned it")
    yield from (Beat(title="Yesterday catches up", cause=seed) for seed in seeds[:1])
    yield from triggers[:1]
    yield from (Beat(title=shorten(one, 80), cause="It is still open") for one in state.threads)
    yield from (Beat(title=f"A quiet moment with {name}") for name in state.present[:1])
    yield from (Beat(title=title) for title in ("Unexpected news", "The end of the day"))
