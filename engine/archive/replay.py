"""Follows a world's steps in order, checking that they make one line with a sound state at each."""

from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from engine.archive import layout
from engine.archive.desk import Desk
from engine.archive.world import Step, World
from engine.errors import PlayError
from engine.files import MEGABYTE, one_line, quoted
from engine.world import limits
from engine.world.changes import Change, changes, dated
from engine.world.corrections import Correction, corrected
from engine.world.deltas import Json, applied, delta
from engine.world.fields import Field
from engine.world.state import AFFINITY_LIMIT, MAX_PRESSURE, WorldState
from engine.world.values import excess

_CHANGES_TOLD = 20
MAX_EDITED_LENGTH = 2000
_LISTS = {
    "roster": ("characters/index.yaml", limits.MAX_ROSTER),
    "scenes": ("scenes/index.yaml", limits.MAX_SCENES),
    "arcs": ("arcs/index.yaml", limits.MAX_ARCS),
    "flags": ("state/variables.yaml", limits.MAX_FLAGS),
    "threads": ("state/progress.yaml", limits.MAX_THREADS),
}


class Replay:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self.state: WorldState | None = WorldState()
        """The last that was recorded. None once the line is broken."""
        self.last_turn: int | None = -1
        self._json: Json = WorldState().model_dump(mode="json")
        self._recorded = True
        self._depth = self._read_to = 0
        self._steps = self._state_bytes = self._all_bytes = 0

    def lose_track(self) -> None:
        """After a day that cannot be read, what follows is not blamed for the gap."""
        self.state = self.last_turn = None
        self._depth += layout.MAX_STEPS

    def follow(self, path: str, steps: Sequence[Step], *, first: bool, closed: bool) -> None:
        marks = {at: step.mark for at, step in enumerate(steps) if step.mark}
        if first and (marks.pop(0, None) != "start" or len(steps) < 2 or steps[1].turn != 0):
            self._desk.problem(path, "should begin with `mark: start` and then turn 0.")
        if closed and marks.pop(len(steps) - 1, None) != "day_end":
            self._desk.problem(path, "should end with `mark: day_end`, as the day is closed.")
        for at, step in enumerate(steps):
            faults = [f"has `mark: {step.mark}` out of place"] * (at in marks)
            for fault in (*faults, *self._faults(step)):
                self._desk.problem(path, f"step {at + 1} {fault}.")
            if self.state and (fault := self._move_on(step)):
                self._desk.problem(path, f"step {at + 1} {fault}.")
                self.state = None

    def correct(self, world: World, stated: WorldState) -> None:
        """What was edited in the state's files becomes a correction at the head of the line."""
        assert self.state is not None
        if not (edits := list(delta(self._json, stated.model_dump(mode="json")))):
            return
        if len(stated.model_dump_json().encode()) > layout.MAX_STATE_BYTES:
            self._desk.problem("state", f"is over {layout.MAX_STATE_BYTES // MEGABYTE} MB in all.")
            return
        changed = changes(self.state, stated)
        self._check_growth(stated, changed)
        *_, head = world.steps
        correction = Correction(field=Field(kind="flags"), text="", edits=edits)
        step = Step(correction=correction, at=head.at, recorded=head.recorded)
        if head.recorded:
            step.state = list(delta(self._json, dated(self.state, stated).model_dump(mode="json")))
        world.days[-1].steps.append(step)
        told = [one_line(change.text) for change in changed]
        more = [f"and {len(told) - _CHANGES_TOLD} more"] * (len(told) > _CHANGES_TOLD)
        listed = "; ".join([*told[:_CHANGES_TOLD], *more]) or "in order or detail"
        self._desk.note("state", f"has been edited, which is imported as a correction: {listed}")

    def _check_growth(self, stated: WorldState, changed: Sequence[Change]) -> None:
        for field, (path, limit) in _LISTS.items():
            if len(getattr(stated, field)) > max(limit, len(getattr(self.state, field))):
                self._desk.problem(path, f"has more than {limit} entries.")
        for one in changed:
            longest = max(one.subject, one.detail, str(one.after), key=len)
            if one.after and one.kind != "value" and len(longest) > MAX_EDITED_LENGTH:
                fault = f"has more than {MAX_EDITED_LENGTH:,} characters."
                self._desk.problem("state", f"the edit {quoted(one.text)} {fault}")

    def _faults(self, step: Step) -> Iterator[str]:
        kinds = (step.turn, step.mark, step.plan, step.chapter, step.correction)
        if sum(kind is not None for kind in kinds) != 1:
            yield "should have exactly one of turn, mark, plan, chapter and correction"
        for what, held in (("pin", step.pin), ("whisper", step.whisper)):
            if held and not step.may_be_pinned:
                yield f"has a {what}, which only a correction with `anchor: true` can hold"
        if step.turn is None:
            if step.inputs or step.reply or step.options or step.known_options:
                yield "is no turn, so it cannot have inputs, a reply or options"
        else:
            if self.last_turn is not None and step.turn != self.last_turn + 1:
                yield f"is turn {step.turn}, where turn {self.last_turn + 1} should come"
            self.last_turn = step.turn
            if not step.reply:
                yield "has no reply"
        if step.unread_from is not None and not (
            step.recorded and self._depth > 1 and self._read_to < step.unread_from <= self._depth
        ):
            yield "has an unread_from that is no earlier step still to be read"
        self._read_to = step.unread_from or self._read_to
        self._depth += 1
        if step.recorded and not self._recorded:
            yield "is recorded, though the step before it is not"
        if not step.recorded and (step.mark == "start" or step.state or step.patch):
            yield "cannot be `recorded: false`"
        self._recorded = step.recorded

    def _move_on(self, step: Step) -> str:
        """Returns what is wrong, if anything. The step's edits are left as an export has them."""
        assert self.state is not None
        try:
            if step.correction:
                corrected(self.state, step.correction)
            if step.state:
                state = WorldState.model_validate(applied(self._json, step.state), extra="forbid")
                self._state_bytes = len(state.model_dump_json().encode())
                before, self._json = self._json, state.model_dump(mode="json")
                self.state, step.state = state, list(delta(before, self._json))
        except PlayError as refusal:
            return f"has a correction that cannot be made: {refusal.problem.rstrip('.')}"
        except ValidationError as error:
            fault = error.errors()[0]
            return f"leaves a bad state at {' > '.join(map(str, fault['loc']))}: {fault['msg']}"
        self._steps += 1
        self._all_bytes += self._state_bytes
        if step.state and not _in_range(self.state):
            return "leaves a count, an affinity, a progress, a pressure or a day out of range"
        if step.state and (too_much := excess(self.state.values)):
            return f"passes a limit: {too_much}"
        if self._steps > layout.MAX_STEPS:
            return f"is past the limit of {layout.MAX_STEPS:,} steps"
        if self._state_bytes > layout.MAX_STATE_BYTES:
            return f"leaves a state of over {layout.MAX_STATE_BYTES // MEGABYTE} MB"
        if self._all_bytes > layout.MAX_ALL_STATES_BYTES:
            return f"takes all steps' states past {layout.MAX_ALL_STATES_BYTES // MEGABYTE:,} MB"
        return ""


def _in_range(state: WorldState) -> bool:
    held = (state.kit, *(player.inventory for player in state.players.values()))
    feelings = (n for one in state.roster.values() for n in one.affinity.values())
    return (
        all(0 < count <= limits.MAX_COUNT for items in held for count in items.values())
        and all(abs(n) <= AFFINITY_LIMIT for n in feelings)
        and 0 <= state.pressure <= MAX_PRESSURE
        and all(0 <= arc.progress <= 100 for arc in state.arcs.values())
        and all(0 < day <= layout.MAX_DAYS for day in (state.calendar.day, *state.since.values()))
    )
