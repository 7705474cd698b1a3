"""Follows who is there through one scene. In doubt, someone is taken to be absent."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass

from engine.canon.reading.manner import is_farewell
from engine.canon.reading.moments import Moment
from engine.canon.reading.moves import Move
from engine.canon.reading.standing import standing_of
from engine.canon.reading.words import without_form, words_of
from engine.canon.work import Form, Gender

MAX_PRESENT = 60
LINGER_SPEECHES = 8
"""In a conversation with no entrances, how long someone is still there after their last word."""
_RETURN_SPEECHES = 40


@dataclass(slots=True)
class Stay:
    """Someone is there from one moment to another, both included."""

    label: str
    start: int
    end: int
    """Until the stay is over, the last moment that shows them to be there."""
    is_announced: bool


class Stage:
    def __init__(
        self,
        moments: Sequence[Moment],
        form: Form,
        genders: Mapping[str, Gender],
        in_heading: Set[str],
        *,
        is_conversation: bool,
    ) -> None:
        self._moments, self._form, self._genders = moments, form, genders
        self._in_heading, self._is_conversation = in_heading, is_conversation
        self._stays: list[Stay] = []
        self._on: dict[str, Stay] = {}
        """Whoever spoke or acted last is last."""
        self._been: set[str] = set()
        self._speaks: defaultdict[str, list[int]] = defaultdict(list)
        self._enters: defaultdict[str, list[int]] = defaultdict(list)
        self._speeches: list[int] = []
        """The moment at which each begins."""
        self._last_speakers: tuple[str, ...] = ()
        self._last_entrance = self._vague_entrance = self._cleared = -1
        self._voices: set[str] = set()
        speech = 0
        for at, moment in enumerate(moments):
            if moment.step.speech and moment.step.speech != speech:
                speech = moment.step.speech
                self._speeches.append(at)
                for label in moment.speakers:
                    self._speaks[label].append(at)
            for move in moment.moves:
                if move.kind == "enter":
                    for mention in move.who:
                        for label in () if mention.is_group else mention.labels:
                            self._enters[label].append(at)

    def stays(self) -> list[Stay]:
        for at, moment in enumerate(self._moments):
            is_cue = moment.step.first == moment.step.speech
            if moment.speakers and (is_cue or not moment.step.is_direction):
                self._speak(at, moment)
            for move in moment.moves:
                if move.kind == "exit":
                    self._exit(at, move)
                else:
                    self._enter(at, move)
        for stay in list(self._on.values()):
            self._leave(stay.label, self._lingering(stay))
        return self._stays

    def _speak(self, at: int, moment: Moment) -> None:
        self._last_speakers = moment.speakers
        for label in moment.speakers:
            stay = self._on.get(label)
            if moment.manner == "offstage" or (not stay and moment.manner in ("over", "hidden")):
                self._voices.add(label)
                if stay:
                    self._leave(label, stay.end)
                continue
            if stay and self._has_drifted(stay, at):
                self._leave(label, self._lingering(stay))
                stay = None
            if stay:
                stay.end = at
                self._on[label] = self._on.pop(label)
            else:
                is_entering = any(m.kind == "enter" and m.actor for m in moment.moves)
                self._arrive(label, at if is_entering else self._likeliest(label, at), at, False)

    def _likeliest(self, label: str, at: int) -> int:
        """When someone came who speaks with no entrance."""
        if label in self._been or label in self._voices or standing_of(label) == "unknown":
            return at
        if label in self._in_heading and self._cleared < 0:
            return 0
        if self._is_conversation:
            is_answering = len(self._been) < 2 and self._cleared < 0 and self._count(0, at) < 6
            return 0 if is_answering else at
        is_recent = self._count(self._vague_entrance, at) <= _RETURN_SPEECHES
        if self._vague_entrance > self._cleared and is_recent:
            return self._vague_entrance
        if self._cleared >= 0 or self._count(0, at) > _RETURN_SPEECHES:
            return at
        return 0 if self._last_entrance < 0 or self._form == "screenplay" else at

    def _count(self, start: int, end: int) -> int:
        """How many speeches begin after one moment, up to another."""
        return bisect_right(self._speeches, end) - bisect_right(self._speeches, start)

    def _has_drifted(self, stay: Stay, at: int) -> bool:
        if not self._is_conversation or stay.is_announced or at - stay.end <= _RETURN_SPEECHES:
            return False
        return self._count(stay.end, at) > _RETURN_SPEECHES

    def _lingering(self, stay: Stay) -> int:
        """The last moment of a stay that no exit ends."""
        last = len(self._moments) - 1
        if not self._is_conversation or stay.is_announced:
            return last
        step = self._moments[stay.end].step
        speeches = 0 if not step.is_direction and is_farewell(step.text) else LINGER_SPEECHES
        after = bisect_right(self._speeches, stay.end) + speeches
        return self._speeches[after] - 1 if after < len(self._speeches) else last

    def _arrive(self, label: str, start: int, at: int, is_announced: bool) -> None:
        if len(self._on) >= MAX_PRESENT:
            longest_silent = next(iter(self._on.values()))
            self._leave(longest_silent.label, min(at, self._lingering(longest_silent)))
        self._on[label] = Stay(label, start, at, is_announced)
        self._stays.append(self._on[label])
        self._been.add(label)

    def _leave(self, label: str, at: int) -> None:
        self._on.pop(label).end = at

    def _enter(self, at: int, move: Move) -> None:
        is_entrance = move.kind == "enter"
        if is_entrance:
            self._last_entrance = at
            if move.is_vague:
                self._vague_entrance = at
        for mention in move.who:
            for label in mention.labels:
                stay = self._on.get(label)
                # A role that has spoken and enters again is as likely another of its kind.
                is_same = mention.is_name or not (stay and self._spoke_since(label, stay.start, at))
                if stay and is_entrance and is_same and not mention.is_group and stay.end < at - 1:
                    # They went unremarked, perhaps right after they were last seen or heard.
                    self._leave(label, stay.end)
                    stay = None
                if stay:
                    stay.end = stay.end if mention.is_group else at
                elif mention.is_group and not self._speaks_next(label, at):
                    continue
                elif is_entrance or self._can_be_found(label, at):
                    self._arrive(label, at, at, is_entrance)
        if is_entrance and move.actor in ("speaker", "male", "female") and not move.who:
            for label in self._moments[at].speakers:
                if label not in self._on:
                    self._arrive(label, at, at, True)

    def _can_be_found(self, label: str, at: int) -> bool:
        """Whether a direction that has them doing something shows that they are there."""
        if label in self._been:
            return self._speaks_next(label, at) and self._form != "play"
        if self._is_conversation or label in self._voices:
            return self._speaks_next(label, at) and label not in self._voices
        entrances = self._enters.get(label)
        return not entrances or entrances[-1] <= at or self._speaks_next(label, at)

    def _spoke_since(self, label: str, start: int, at: int) -> bool:
        speeches = self._speaks.get(label, [])
        return bisect_right(speeches, at) > bisect_right(speeches, start - 1)

    def _speaks_next(self, label: str, at: int) -> bool:
        """Whether they speak again before any entrance of their own."""
        speeches, entrances = self._speaks.get(label, []), self._enters.get(label, [])
        speech, entrance = bisect_right(speeches, at), bisect_right(entrances, at)
        if speech == len(speeches):
            return False
        return entrance == len(entrances) or speeches[speech] < entrances[entrance]

    def _exit(self, at: int, move: Move) -> None:
        named = [label for mention in move.who for label in mention.labels]
        going = {*named, *self._actors(at, move, named)}
        if move.actor in ("male", "female") and not all(self._suits(n, move) for n in named):
            going.difference_update(named)
        spared = {label for mention in move.sparing for label in mention.labels}
        going.update(label for label in self._on if without_form(label) in going)
        for label in [label for label in self._on if label in going and label not in spared]:
            if not move.sparing_ordinal or move.sparing_ordinal not in words_of(label):
                self._leave(label, at)
        for mention in move.who:
            # Whoever leaves was there, though they had no entrance and no line.
            for label in mention.labels if mention.is_name else ():
                if label not in self._been:
                    self._arrive(label, at, at, True)
                    self._leave(label, at)
        for label in spared - self._been if move.actor == "all" else ():
            self._arrive(label, at, at, True)
        if not self._on:
            self._cleared = at

    def _suits(self, label: str, move: Move) -> bool:
        return self._genders.get(label, "") in ("", move.actor)

    def _actors(self, at: int, move: Move, named: list[str]) -> Sequence[str]:
        if move.actor == "speaker":
            there = [label for label in self._last_speakers if label in self._on]
            return there or (list(self._on)[-1:] if not self._last_speakers else ())
        if move.actor in ("male", "female"):
            if named and all(self._suits(label, move) for label in named):
                return ()
            return [label for label in self._on if self._suits(label, move)][-1:]
        if move.actor != "all":
            return ()
        following = bisect_right(self._speeches, at)
        if move.sparing or following == len(self._speeches):
            return list(self._on)
        speakers = self._moments[self._speeches[following]].speakers
        if not any(label in self._on and self._speaks_next(label, at) for label in speakers):
            return list(self._on)
        # The talk goes on, so it was not everyone: a dumb show, or those with no more to say.
        if following and self._last_entrance > self._speeches[following - 1]:
            came = self._speeches[following - 1]
            return [label for label, stay in self._on.items() if stay.start > came]
        return [label for label in self._on if not self._speaks_next(label, at)]
