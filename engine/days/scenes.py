"""An ensemble's day, cut wherever someone came or went, with an account of each piece.

Each turn is read once more at most, however many are in the cast.
"""

from collections.abc import Sequence

from engine.days.briefing import Briefing
from engine.days.events import Played
from engine.days.plain import quoted_record, speaks_for_itself
from engine.days.record import DayRecord, Event, SceneRecord
from engine.days.summary import summarise
from engine.models.request import ModelError
from engine.prompt.windows import tokens_of
from engine.settlement.asking import Side
from engine.story.knowing import by_audience
from engine.story.turns import Turn
from engine.world.state import WorldState

# The longest are written up by the model, and the others are quoted.
MAX_WRITTEN = 12


async def scenes_of(
    side: Side,
    briefing: Briefing,
    played: Sequence[Played],
    state: WorldState,
    written: DayRecord | None,
) -> list[SceneRecord]:
    """`written` is the model's account of the whole day, if it gave one."""
    runs = by_audience(turn for one in played for turn in one.turns)
    if all(run[-1].reply.audience is None for run in runs):
        return []
    if written and len(runs) == 1:
        return [_scene(runs[0], written)]
    longest = sorted(runs, key=lambda run: -sum(map(tokens_of, run)))[:MAX_WRITTEN]
    scenes = []
    for run in runs:
        within = _events_within(played, run)
        record = quoted_record(run[-1].node.day, within)
        if written and any(run is one for one in longest) and not speaks_for_itself(run):
            quotes = [said.id for turn in run for said in turn.inputs]
            occasion = briefing.occasion("summary", None, quotes)
            try:
                record = await summarise(side, briefing, occasion, record.day, within, state)
            except ModelError as error:
                if not error.incurable:
                    raise
        scenes.append(_scene(run, record))
    return scenes


def _events_within(played: Sequence[Played], run: Sequence[Turn]) -> list[Played]:
    """Without what the scribe said of them, which may be of turns outside the run."""
    first, last = run[0].node.turn_number, run[-1].node.turn_number
    found = []
    for one in played:
        if turns := [turn for turn in one.turns if first <= turn.node.turn_number <= last]:
            event = Event(number=one.event.number, title="", first_turn=first, last_turn=last)
            found.append(Played(event, turns, (), ()))
    return found


def _scene(run: Sequence[Turn], record: DayRecord) -> SceneRecord:
    return SceneRecord(
        first_turn=run[0].node.turn_number,
        last_turn=run[-1].node.turn_number,
        summary=record.summary,
        key_events=record.key_events,
        facts=record.facts,
        people=record.people,
        places=record.places,
    )
