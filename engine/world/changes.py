"""What differs between two states: for the log, for a day's merged patch, and to date things."""

from collections.abc import Iterator
from typing import Literal, get_args

from pydantic import BaseModel

from engine.locales import english, tr, trc, trc_later
from engine.world.state import WorldState, item_text
from engine.world.values import named, written

Kind = Literal[
    "thread",
    "condition",
    "affinity",
    "item",
    "arc",
    "arc_stage",
    "arc_progress",
    "relationship",
    "appointment",
    "flag",
    "value",
    "character",
    "status",
    "goals",
    "scene_status",
    "date",
    "place",
    "time",
    "present",
    "profile",
    "scene",
    "scene_profile",
    "scene_entry",
    "arc_profile",
    "secret",
    "scene_trigger",
    "arc_trigger",
]
"""In the order in which they matter to a player."""

Value = str | int | None
_Key = tuple[Kind, str, str]
_ORDER = {kind: rank for rank, kind in enumerate(get_args(Kind))}
_DATED: tuple[Kind, ...] = ("thread", "condition", "flag", "status")
_HIDDEN: tuple[Kind, ...] = ("secret", "scene_trigger", "arc_trigger")
_WORDS = trc_later(
    "state change", "Time", "Place", "Date", "goals", "profile", "entry", "secret", "trigger"
)


class Change(BaseModel, frozen=True):
    """None stands for an entry that is not there. Players are named as they were at the time."""

    kind: Kind
    subject: str = ""
    detail: str = ""
    before: Value = None
    after: Value = None

    @property
    def hidden(self) -> bool:
        """Whether it is for the lead and hosts alone."""
        return self.kind in _HIDDEN

    @property
    def text(self) -> str:
        """In English, for models, files and comparisons."""
        return english(self.told)

    @property
    def told(self) -> str:
        who, what, after = self.subject, self.detail, self.after
        match self.kind:
            case "thread":
                return (
                    tr("New thread: {name}", name=who) if after else tr("Settled: {name}", name=who)
                )
            case "affinity":
                shift = f"{_signed(self.before)} → {_signed(after)}"
                return tr("{who}'s affinity for {whom}: {shift}", who=who, whom=what, shift=shift)
            case "item":
                gained = int(after or 0) - int(self.before or 0)
                item = item_text(what, abs(gained))
                if gained > 0:
                    return tr("{who} gained {item}", who=who, item=item)
                return tr("{who} lost {item}", who=who, item=item)
            case "arc_progress":
                return f"{who}: {self.before or 0}% → {after or 0}%"
            case "value":
                was = f"{self.before} → " if self.before else ""
                return f"{who}: {was}" + (str(after) if after else trc("state change", "gone"))
            case "relationship":
                bond = after or trc("state change", "nothing now")
                return tr("{who} to {whom}: {bond}", who=who, whom=what, bond=bond)
            case "present":
                return tr("{who} came", who=who) if after else tr("{who} left", who=who)
            case "character" | "scene" | "arc":
                return tr("New: {name}", name=who) if after else tr("Forgotten: {name}", name=who)
            case "secret" | "scene_trigger" if not after:
                return tr(
                    "{who}, {aspect} no more: {what}", who=who, aspect=self._aspect, what=what
                )
            case "secret" | "scene_trigger":
                return tr("{who}, {aspect}: {what}", who=who, aspect=self._aspect, what=what)
            case "time" | "place" | "date":
                label = trc("state change", self.kind.title())
                return tr(
                    "{label}: {value}", label=label, value=after or trc("state change", "unknown")
                )
            case "flag" if after == "true":
                return who
            case "flag" | "appointment" | "status" | "arc_stage" | "scene_status" | "condition":
                if after:
                    return tr("{label}: {value}", label=who, value=after)
                return tr("{who}: no longer {before}", who=who, before=self.before)
            case _:
                now = after or trc("state change", "none")
                return tr("{who}, {aspect}: {what}", who=who, aspect=self._aspect, what=now)

    @property
    def _aspect(self) -> str:
        return trc("state change", self.kind.rpartition("_")[2])


def _signed(number: Value) -> str:
    return f"{number:+}" if number else "0"


def changes(before: WorldState, after: WorldState) -> list[Change]:
    """The most telling first. A player's first belongings are no change."""
    if _names(before) != _names(after):
        before = before.model_copy(deep=True)
        for player_id, player in after.players.items():
            before.admit(player_id, player.name)
    old, new, names = _entries(before), _entries(after), _names(before)
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    return [
        Change(
            kind=kind,
            subject=names[who] if kind in ("condition", "item") else who,
            detail=names.get(what, what) if kind == "affinity" else what,
            before=old.get((kind, who, what)),
            after=new.get((kind, who, what)),
        )
        for kind, who, what in sorted(changed, key=lambda key: _ORDER[key[0]])
    ]


def dated(before: WorldState, after: WorldState) -> WorldState:
    """The later state, with today's number on each lasting entry that has changed."""
    if after.calendar.day == 1:
        return after
    old = _entries(before)
    since = {
        f"{key[0]} {key[1]}": day_of(before, *key[:2])
        if old.get(key) == now
        else after.calendar.day
        for key, now in _entries(after).items()
        if key[0] in _DATED
    }
    return after.model_copy(update={"since": {key: day for key, day in since.items() if day > 1}})


def day_of(state: WorldState, kind: Kind, subject: str) -> int:
    """The day of a thread, a flag, a character's status, or a player's condition (by their id)."""
    return state.since.get(f"{kind} {subject}", 1)


def _names(state: WorldState) -> dict[str, str]:
    return {player_id: player.name for player_id, player in state.players.items()}


def _entries(state: WorldState) -> dict[_Key, Value]:
    """Players are known here by their ids, since two may have gone by one name."""
    return {(kind, who, what): value for kind, who, what, value in _walk(state) if value}


def _walk(state: WorldState) -> Iterator[tuple[Kind, str, str, Value]]:
    yield "time", "", "", state.time
    yield "date", "", "", state.calendar.date
    yield "place", "", "", state.place
    yield from (("present", name, "", "here") for name in state.present)
    yield from (("thread", thread, "", "open") for thread in state.threads)
    yield from (("flag", flag, "", value) for flag, value in state.flags.items())
    yield from (("appointment", what, "", t) for what, t in state.calendar.appointments.items())
    for path, value in state.values.items():
        if value.kind != "group":
            yield "value", named(state, path), "", named(state, written(value))
    for player_id, player in state.players.items():
        yield "condition", player_id, "", player.condition
        yield from (("item", player_id, item, count) for item, count in player.inventory.items())
    for name, one in state.roster.items():
        yield "character", name, "", "known"
        yield "status", name, "", one.status
        yield "profile", name, "", one.profile
        yield "goals", name, "", one.goals
        yield from (("secret", name, secret, "kept") for secret in one.secrets)
        yield from (("relationship", name, to, text) for to, text in one.relationships.items())
        yield from (("affinity", name, to, n) for to, n in one.affinity.items())
    for name, scene in state.scenes.items():
        yield "scene", name, "", "known"
        yield "scene_profile", name, "", scene.profile
        yield "scene_entry", name, "", scene.entry
        yield "scene_status", name, "", scene.status
        yield from (("scene_trigger", name, trigger, "set") for trigger in scene.triggers)
    for name, arc in state.arcs.items():
        yield "arc", name, "", "known"
        yield "arc_profile", name, "", arc.profile
        yield "arc_stage", name, "", arc.stage
        yield "arc_progress", name, "", arc.progress
        yield "arc_trigger", name, "", arc.next_trigger
