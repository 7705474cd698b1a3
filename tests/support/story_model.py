"""What a chat should hold, as plain lists: no tree, no database and none of the engine's code.

Every input, reply and correction has a number of its own, so whatever leaks from another line of
the story is recognised. The scribe's answer to reply N sets the hour to N and gives pebble N.
"""

from dataclasses import dataclass, field


@dataclass
class Said:
    """Shared by every line that holds it, as an edit holds on every branch."""

    number: int | None
    """None once it is deleted."""
    event_id: str | None
    """None for a clicked option."""


@dataclass(frozen=True)
class Turn:
    inputs: list[Said]
    takes: list[list[int]]
    """Shared by all takes of the turn. Each lists its replies: a continued one has several."""
    take: int = 0

    @property
    def replies(self) -> list[int]:
        return self.takes[self.take]


@dataclass(frozen=True)
class Correction:
    kind: str
    number: int


@dataclass(frozen=True)
class Plan:
    number: int


@dataclass(frozen=True)
class DayEnd:
    pass


Line = list[Turn | Correction | Plan | DayEnd]


def days(line: Line) -> list[Line]:
    """The last is today."""
    found: list[Line] = [[]]
    for step in line:
        if isinstance(step, DayEnd):
            found.append([])
        else:
            found[-1].append(step)
    return found


@dataclass
class Branch:
    place_id: str
    line: Line
    held: list[Said] = field(default_factory=list)
    button: str | None = None
    """The kind of the notice that offers Retry or Undo."""
    failed_take: str | None = None
    left: tuple[Line, list[Said]] = field(default_factory=lambda: ([], []))
    """What Undo goes back to."""

    @property
    def turns(self) -> list[Turn]:
        return [step for step in self.line if isinstance(step, Turn)]

    @property
    def unanswered(self) -> list[Said]:
        return [said for said in self.held if said.number]

    @property
    def may_swipe(self) -> bool:
        return not self.unanswered and any(isinstance(step, Turn) for step in days(self.line)[-1])

    def add(self, step: Correction | Plan | DayEnd) -> None:
        self.go([*self.line, step])
        self.button = "failure" if self.unanswered else None

    def index_of(self, turn_number: int) -> int:
        return [n for n, step in enumerate(self.line) if isinstance(step, Turn)][turn_number]

    def go(self, line: Line) -> None:
        self.line, self.button = list(line), None

    def show_take(self, take: int) -> None:
        """Corrections and plans that were made since the turn stay."""
        at, last = self.index_of(-1), self.turns[-1]
        self.go([*self.line[:at], Turn(last.inputs, last.takes, take), *self.line[at + 1 :]])

    def jump(self, line: Line, kind: str) -> None:
        self.left, self.held = (self.line, self.unanswered), []
        self.go(line)
        self.button = kind


def world(line: Line, *, turns_behind: int = 0) -> tuple[int | None, list[int]]:
    """The hour and the pebbles carried, with the last few turns not yet recorded."""
    hour, pebbles = None, []
    recorded = sum(isinstance(step, Turn) for step in line) - turns_behind
    for step in line:
        if isinstance(step, Turn):
            recorded -= 1
            if recorded >= 0 and step.inputs:
                hour, pebbles = step.replies[-1], [*pebbles, step.replies[-1]]
        elif not isinstance(step, Correction):
            continue
        elif step.kind == "time":
            hour = step.number
        else:
            pebbles = [step.number]
    return hour, pebbles
