"""Writes a day's whole record. Only the summary is needed: code stands in for the rest."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, TypeVar

from engine.cards.library import CardCache
from engine.days import events, imported, line
from engine.days.briefing import Briefing, briefing_for, records
from engine.days.events import Played
from engine.days.evidence import adds_nothing
from engine.days.forgetting import event_without, record_without
from engine.days.plain import POOR_ACCOUNT, plain_record
from engine.days.record import DayRecord, Diary, Note
from engine.days.scenes import scenes_of
from engine.days.summary import MAX_PARTS, About, summarise
from engine.files import one_line
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.models.shapes import Most
from engine.names import shorten
from engine.prompt.budget import head, tail
from engine.prompt.forgotten import Forgotten, forgotten_at
from engine.prompt.templates import render
from engine.settlement.answers import Answer, Line, Paragraph, Some
from engine.settlement.asking import Side
from engine.settlement.boundaries import Boundary
from engine.store.database import Tx
from engine.story.ids import PlayerId
from engine.story.inputs import Input
from engine.story.players import Persona, personas_of
from engine.world import history
from engine.world.changes import changes
from engine.world.matching import match_name
from engine.world.state import WorldState

T = TypeVar("T")

# Once so many attempts have got no usable summary, one more is made, and then a plain one stands.
BAD_SUMMARIES = 2
# The busiest players' diaries are written by the model, and the others' quote their own words.
MAX_DIARIES = 12
_WORDS_TOKENS = 1200


class Entry(Answer):
    diary: Paragraph


class Tomorrow(Answer):
    seeds: Annotated[Some[Line], Most(3)]
    meanwhile: Annotated[Some[About], Most(3)] = []


@dataclass(frozen=True, slots=True)
class Material:
    """All that a day's record is made from. It holds nothing written about another day."""

    boundary: Boundary
    briefing: Briefing
    played: Sequence[Played]
    before: WorldState
    after: WorldState
    personas: dict[PlayerId, Persona]
    forgotten: Forgotten

    @property
    def said(self) -> list[Input]:
        return [said for one in self.played for turn in one.turns for said in turn.inputs]

    def occasion(self, purpose: str, player_id: PlayerId | None = None) -> Occasion:
        return self.briefing.occasion(purpose, player_id, [said.id for said in self.said])


async def gather(tx: Tx, cards: CardCache, boundary: Boundary) -> Material:
    """Call once the scribe has reached the boundary."""
    node = boundary.node
    played = await events.events_of(tx, await line.closed_day(tx, boundary), whole=False)
    forgotten = await forgotten_at(tx, node)
    played = [replace(one, event=event_without(one.event, forgotten)) for one in played]
    start = node.dawn_id or played[0].turns[0].node.id
    states = await history.states_of(tx, [start, node.id])
    briefing = await briefing_for(tx, cards, node.chat_id)
    players = list(states[node.id].players)
    personas = await personas_of(tx, briefing.chat.server_id, node.chat_id, players)
    return Material(boundary, briefing, played, states[start], states[node.id], personas, forgotten)


async def chronicle(side: Side, material: Material) -> DayRecord:
    """Raises ModelError if the model is down, or has yet to give a summary."""
    boundary, played, after = material.boundary, material.played, material.after
    if elsewhere := imported.is_imported(boundary):
        played = imported.sample(played, context_tokens=side.config.context_tokens)
    record = plain = plain_record(boundary.node.day, played)
    trusted, written = False, None
    if elsewhere or any(said.text for said in material.said):
        occasion = replace(material, played=played).occasion("summary")
        most = imported.MAX_PARTS if elsewhere else MAX_PARTS
        writing = summarise(
            side, material.briefing, occasion, record.day, played, after, max_parts=most
        )
        if boundary.bad_answers < BAD_SUMMARIES:
            record = await writing
        else:
            record = await _or_none(writing, record, "the events as they were noted") or record
        written = None if record is plain else record
        trusted = record is not plain and POOR_ACCOUNT not in record.shortfalls
        if not elsewhere:
            record = record_without(record, material.forgotten)
            record.diaries = await _diaries(side, material, record)
            await _sow(side, material, record)
        elif played is not material.played:
            record.shortfalls.append(imported.READ_IN_PART)
    record.scenes = await scenes_of(side, material.briefing, played, after, written)
    record.changes = changes(material.before, after)
    record.mid_scene = _goes_on(material, record.mid_scene if trusted else None)
    return record_without(record, material.forgotten)


def _goes_on(material: Material, model_says: bool | None) -> bool:
    """Whether the day closed mid-scene. In doubt, players who end a day mean it to be over."""
    if imported.is_imported(material.boundary):
        return True  # It was cut by its length, wherever the story stood.
    if not material.played or (last := material.played[-1]).event.ended:
        return False
    by_clock = material.boundary.closed_by is None
    if by_clock and last.turns[-1].reply.options:
        return True
    return by_clock if model_says is None else model_says


async def _or_none(asking: Awaitable[T], record: DayRecord, instead: str) -> T | None:
    try:
        return await asking
    except ModelError as error:
        if not error.incurable:
            raise
        record.shortfalls.append(f"{error.problem} In its place: {instead}.")
        return None


async def _diaries(side: Side, material: Material, record: DayRecord) -> list[Diary]:
    by_player: dict[PlayerId, list[Input]] = {}
    for said in material.said:
        if said.text:
            by_player.setdefault(said.player_id, []).append(said)
    busiest = sorted(by_player, key=lambda player_id: -len(by_player[player_id]))[:MAX_DIARIES]
    rules, diaries = material.briefing.rules("diary"), []
    room = side.room(rules)
    for player_id, own in by_player.items():
        name, persona, entry = own[-1].name, material.personas.get(player_id), None
        words = [one_line(said.text) for said in own]
        if player_id in busiest:
            question = render(
                __package__,
                "prompts/diary",
                name=name,
                persona=head(persona.description if persona else "", budget_tokens=room // 8),
                summary=head(record.summary, budget_tokens=room // 3),
                words=tail("\n".join(words), budget_tokens=min(room // 3, _WORDS_TOKENS)),
            )
            occasion = material.occasion("diary", player_id)
            asking = side.ask(Entry, occasion, rules, question, temperature=0.7)
            entry = await _or_none(asking, record, f"{name}'s own words")
        text = entry.diary if entry else shorten(" / ".join(words), 900)
        diaries.append(Diary(player_id=player_id, name=name, text=text))
    return diaries


async def _sow(side: Side, material: Material, record: DayRecord) -> None:
    state, rules = material.after, material.briefing.rules("seeds")
    room = side.room(rules)
    question = render(
        __package__,
        "prompts/seeds",
        premise=head(material.briefing.premise, budget_tokens=room // 8),
        players=[player.name for player in state.players.values()],
        records=records(state, material.forgotten, budget_tokens=room // 3),
        summary=head(record.summary, budget_tokens=room // 4),
        loose_ends=record.loose_ends[:5],
    )
    asking = side.ask(Tomorrow, material.occasion("seeds"), rules, question, temperature=0.7)
    tomorrow = await _or_none(asking, record, "the open threads") or Tomorrow(seeds=[])
    unfinished = [*(fact.text for fact in record.loose_ends), *reversed(state.threads)]

    def new(text: str) -> bool:
        """A small model hands the premise back."""
        return not adds_nothing(text, material.briefing.premise)

    record.seeds = list(dict.fromkeys([*filter(new, tomorrow.seeds)] or unfinished))[:3]
    meanwhile = (one for one in tomorrow.meanwhile if new(one.text))
    about = ((match_name(one.name, state.roster), one.text) for one in meanwhile)
    doings = {found[0]: text for found, text in about if len(found) == 1}
    record.meanwhile = [Note(name=name, text=text) for name, text in doings.items()]
