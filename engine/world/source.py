"""The state as a model reads it: a line for each fact, so that only changed lines are sent."""

from collections.abc import Iterable, Sequence

from engine.locales import trc_later
from engine.prompt.budget import fit
from engine.prompt.offers import Moment, Offer
from engine.prompt.transcript import as_text
from engine.store.database import Database
from engine.story.turns import Section
from engine.world import values
from engine.world.changes import Kind, day_of
from engine.world.known_state import state_known_to
from engine.world.matching import mentioned, same_thing
from engine.world.pace import CourseAt
from engine.world.state import Arc, Character, Scene, WorldState, item_text

STATE_SHARE = 0.25
_THREADS_A_LINE = 10
_FLAGS_A_LINE = 10
_NAMES_A_LINE = 30
_EVENTS_NAMED = 6
_PLACES_NAMED = 12

_INSPECTED = trc_later("inspection", "World state")


def state_lines(
    state: WorldState, *, budget_tokens: int, with_days: bool = True, passage: str | None = None
) -> list[Section]:
    """Most important first. What does not fit is left out.

    Given a passage, only those absent people and other places that it names are described.
    """

    def since(kind: Kind, subject: str, form: str = " (since day {})") -> str:
        day = day_of(state, kind, subject)
        return form.format(day) if with_days and day < state.calendar.day else ""

    def wanted(names: Iterable[str]) -> list[str]:
        return [name for name in names if passage is None or mentioned(name, passage)]

    def people(names: Iterable[str]) -> dict[str, str]:
        return {
            f"character {name}": _character(state, name, since("status", name, ", since day {}"))
            for name in names
        }

    # A line that says "none" takes the place of the last. Without it, that one would have to be
    # withdrawn from an earlier message, and the request would no longer extend the one before.
    lines = {
        "time": f"Time: {state.time}" if state.time else "",
        "date": f"Date: {state.calendar.date}" if state.calendar.date else "",
        "place": f"Place: {state.place}" if state.place else "",
        "present": f"Present: {', '.join(state.present) or 'only the players'}",
    }
    for player_id, player in state.players.items():
        items = "; ".join(item_text(item, count) for item, count in player.inventory.items())
        lines[f"inventory {player_id}"] = f"{player.name} carries: {items or 'nothing of note'}"
        lasting = player.condition and player.condition + since("condition", player_id)
        lines[f"condition {player_id}"] = f"{player.name}'s condition: {lasting or 'none'}"
    lines |= people(state.present)
    threads = [thread + since("thread", thread) for thread in state.threads]
    lines |= _listed("threads", "Open threads", threads, _THREADS_A_LINE)
    flags = [f"{flag} = {value}{since('flag', flag)}" for flag, value in state.flags.items()]
    lines |= _listed("flags", "Flags", flags, _FLAGS_A_LINE)
    coming = [f"{what} ({when})" for what, when in state.calendar.appointments.items()]
    lines["appointments"] = f"Arranged: {'; '.join(coming) or 'none'}"
    lines |= _variables(state)
    if state.events or state.calendar.day > 1:
        ended = "; ".join(state.events[-_EVENTS_NAMED:]) or "none yet"
        lines["events"] = f"Events that have ended today: {ended}"
    arcs = {name: arc_line(name, arc) for name, arc in state.arcs.items()}
    lines |= {f"arc {name}": arcs[name] for name in arcs if state.arcs[name].progress < 100}
    if here := same_thing(state.place, state.scenes):
        lines[f"scene {here}"] = scene_line(here, state.scenes[here])
    away = [name for name in reversed(state.roster) if name not in state.present]
    # Those that the passage names come first, so that their spelling is never what is left out.
    away = list(dict.fromkeys([*(described := wanted(away)), *away]))
    lines["away"] = f"Elsewhere: {', '.join(away[:_NAMES_A_LINE]) or 'no one yet'}"
    lines |= {f"sheet {name}": _sheet(name, state.roster[name]) for name in state.present}
    lines |= people(described)
    others = [name for name in reversed(state.scenes) if name != here]
    if passage is not None and others:
        named = list(dict.fromkeys([*wanted(others), *others]))[:_PLACES_NAMED]
        lines["places"] = f"Other places: {'; '.join(named)}"
    lines |= {f"scene {name}": scene_line(name, state.scenes[name]) for name in wanted(others)}
    lines |= {f"sheet {name}": _sheet(name, state.roster[name]) for name in described}
    lines |= {f"arc {name}": line for name, line in arcs.items()}
    for start in range(_NAMES_A_LINE, len(away) if passage is None else 0, _NAMES_A_LINE):
        lines[f"away {start}"] = f"Also elsewhere: {', '.join(away[start : start + _NAMES_A_LINE])}"
    sections = (Section("state", key, as_text(text)) for key, text in lines.items() if text)
    return fit(sections, budget_tokens=budget_tokens)


def _variables(state: WorldState) -> dict[str, str]:
    """MVU cards keep a name that begins with $ from every model."""
    told = (path for path in values.leaves(state) if ".$" not in f".{path}")
    lines = {path: f"Variable {path} = {values.written(state.values[path])}" for path in told}
    return {f"value {path}": values.named(state, line) for path, line in lines.items()}


def _listed(key: str, label: str, items: Sequence[str], a_line: int) -> dict[str, str]:
    """A long list takes several lines, so that what fits of it can be sent."""
    lines = {key: f"{label}: {'; '.join(items[:a_line]) or 'none'}"}
    for start in range(a_line, len(items), a_line):
        more = "; ".join(items[start : start + a_line])
        lines[f"{key} {start}"] = f"{label}, from number {start + 1}: {more}"
    return lines


def scene_line(name: str, scene: Scene) -> str:
    triggers = "; ".join(scene.triggers)
    aspects = {"": scene.profile, "Now": scene.status, "To get in": scene.entry}
    return _described(f"The place {name}", aspects | {"Set to happen": triggers})


def arc_line(name: str, arc: Arc) -> str:
    aspects = {"": arc.profile * (arc.profile != arc.stage), "Stage": arc.stage}
    aspects |= {"Progress": f"{arc.progress}%", "Next": arc.next_trigger}
    return _described(f"The arc {name}", aspects)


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


def _blank_lines(state: WorldState) -> list[Section]:
    subjects = {f"character {name}": name for name in state.roster}
    subjects |= {f"sheet {name}": f"About {name}" for name in state.roster}
    subjects |= {f"scene {name}": f"The place {name}" for name in state.scenes}
    lines = {key: f"{who} (nothing of note)" for key, who in subjects.items()}
    for path in state.values_gone:
        lines[f"value {path}"] = values.named(state, f"Variable {path} is gone")
    for path in (path for path, value in state.values.items() if value.kind == "group"):
        lines[f"value {path}"] = values.named(state, f"Variable {path} now has members")
    return [Section("state", key, as_text(text)) for key, text in lines.items()]


class WorldSource:
    def __init__(self, db: Database, course_at: CourseAt | None = None) -> None:
        self._db, self._course_at = db, course_at

    async def offer(self, moment: Moment) -> Offer:
        known = await state_known_to(self._db, moment.viewpoint, moment.parent, self._course_at)
        for said in moment.inputs:
            known.state.admit(said.player_id, said.name)
        # A line that is no longer true of anything has no newer line to replace it.
        true = {line.key for line in state_lines(known.state, budget_tokens=2**31)}
        emptied = [line for line in _blank_lines(known.state) if line.key not in true]
        true |= {line.key for line in emptied}
        behind = f"the scribe has {known.turns_behind} more turn(s) to record"
        return Offer(
            current=state_lines(known.state, budget_tokens=int(moment.spare_tokens * STATE_SHARE)),
            withdrawn=lambda section: section.kind == "state" and section.key not in true,
            reasons=[("World state", behind)] if known.turns_behind else [],
            emptied=emptied,
        )
