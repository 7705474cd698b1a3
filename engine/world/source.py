"""The state as a model reads it: a line for each fact, so that only changed lines are sent."""

from engine.prompt.budget import fit
from engine.prompt.offers import Moment, Offer
from engine.prompt.transcript import as_text
from engine.store.database import Database
from engine.story.turns import Section
from engine.world.changes import Kind, day_of
from engine.world.matching import same_thing
from engine.world.snapshots import state_at
from engine.world.state import Arc, Character, Scene, WorldState, item_text

STATE_SHARE = 0.25
_THREADS_A_LINE = 10
_EVENTS_NAMED = 6


def state_lines(state: WorldState, *, budget_tokens: int, with_days: bool = True) -> list[Section]:
    """Most important first. What does not fit is left out."""

    def since(kind: Kind, subject: str) -> str:
        day = day_of(state, kind, subject)
        return f" (since day {day})" if with_days and day < state.calendar.day else ""

    lines = {
        "time": f"Time: {state.time}" if state.time else "",
        "date": f"Date: {state.calendar.date}" if state.calendar.date else "",
        "place": f"Place: {state.place}" if state.place else "",
        "present": f"Present: {', '.join(state.present) or 'only the players'}",
    }
    for player_id, player in state.players.items():
        items = "; ".join(item_text(item, count) for item, count in player.inventory.items())
        lines[f"inventory {player_id}"] = f"{player.name} carries: {items or 'nothing of note'}"
        if player.condition:
            lasting = player.condition + since("condition", player_id)
            lines[f"condition {player_id}"] = f"{player.name}'s condition: {lasting}"
    away = [name for name in reversed(state.roster) if name not in state.present]
    people = {name: _character(state, name, since("status", name)) for name in state.roster}
    lines |= {f"character {name}": people[name] for name in state.present}
    threads = [thread + since("thread", thread) for thread in state.threads]
    lines["threads"] = f"Open threads: {'; '.join(threads[:_THREADS_A_LINE]) or 'none'}"
    for start in range(_THREADS_A_LINE, len(threads), _THREADS_A_LINE):
        more = "; ".join(threads[start : start + _THREADS_A_LINE])
        lines[f"threads {start}"] = f"Open threads, from number {start + 1}: {more}"
    flags = [f"{flag} = {value}{since('flag', flag)}" for flag, value in state.flags.items()]
    lines["flags"] = f"Flags: {'; '.join(flags) or 'none'}"
    coming = [f"{what} ({when})" for what, when in state.calendar.appointments.items()]
    lines["appointments"] = f"Arranged: {'; '.join(coming)}" if coming else ""
    if state.events or state.calendar.day > 1:
        ended = "; ".join(state.events[-_EVENTS_NAMED:]) or "none yet"
        lines["events"] = f"Events that have ended today: {ended}"
    if here := same_thing(state.place, state.scenes):
        lines[f"scene {here}"] = scene_line(here, state.scenes[here])
    lines |= {f"sheet {name}": _sheet(name, state.roster[name]) for name in state.present}
    lines |= {f"arc {name}": arc_line(name, arc) for name, arc in state.arcs.items()}
    lines["away"] = f"Elsewhere: {', '.join(away) or 'no one yet'}"
    lines |= {f"character {name}": people[name] for name in away}
    lines |= {f"scene {name}": scene_line(name, s) for name, s in reversed(state.scenes.items())}
    lines |= {f"sheet {name}": _sheet(name, state.roster[name]) for name in away}
    sections = (Section("state", key, as_text(text)) for key, text in lines.items() if text)
    return fit(sections, budget_tokens=budget_tokens)


def scene_line(name: str, scene: Scene) -> str:
    triggers = "; ".join(scene.triggers)
    aspects = {"": scene.profile, "Now": scene.status, "To get in": scene.entry}
    return _described(f"The place {name}", aspects | {"Set to happen": triggers})


def arc_line(name: str, arc: Arc) -> str:
    aspects = {"": arc.profile * (arc.profile != arc.stage), "Stage": arc.stage}
    return _described(f"The arc {name}, {arc.progress}%", aspects | {"Next": arc.next_trigger})


def _character(state: WorldState, name: str, since: str) -> str:
    character = state.roster[name]
    facts = [character.status + since] if character.status else []
    facts += [
        f"affinity for {state.players[player_id].name} {affinity:+d}"
        for player_id, affinity in character.affinity.items()
    ]
    # Not "Name: ...", which a model would take for a line of dialogue.
    return f"{name} ({'; '.join(facts)})" if facts else ""


def _sheet(name: str, character: Character) -> str:
    aspects = {"": character.profile, "Wants": character.goals}
    aspects |= {f"To {other}": text for other, text in character.relationships.items()}
    return _described(f"About {name}", aspects | {"Hides": "; ".join(character.secrets)})


def _described(subject: str, aspects: dict[str, str]) -> str:
    told = [f"{label}: {text}" if label else text for label, text in aspects.items() if text]
    return f"{subject} ({' | '.join(told)})" if told else ""


class WorldSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        async with self._db.read() as tx:
            known = await state_at(tx, moment.parent)
        for said in moment.inputs:
            known.state.admit(said.player_id, said.name)
        # A line that is no longer true of anything has no newer line to replace it.
        true = {line.key for line in state_lines(known.state, budget_tokens=2**31)}
        behind = f"the scribe has {known.turns_behind} more turn(s) to record"
        return Offer(
            current=state_lines(known.state, budget_tokens=int(moment.spare_tokens * STATE_SHARE)),
            withdrawn=lambda section: section.kind == "state" and section.key not in true,
            reasons=[("World state", behind)] if known.turns_behind else [],
        )
