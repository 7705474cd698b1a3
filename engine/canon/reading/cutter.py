"""Cuts a script into scenes, speeches and directions."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.canon.reading.cues import Layout, indent_of
from engine.canon.reading.draft import DraftScene, Step
from engine.canon.reading.headings import Heading
from engine.canon.reading.standing import is_narrator
from engine.canon.reading.words import is_han
from engine.canon.work import Form

_CLOSERS = {"[": "]", "〔": "〕", "［": "］", "【": "】", "(": ")", "（": "）", "*": "*"}
_SQUARE = re.compile(r"[\[〔［]")
_ANY_BRACKET = re.compile(r"[\[〔［【(（]|\*(?=\w[^*]{1,200}\*)")
_BARE_DIRECTION = re.compile(
    r"(?:[A-Z][\w ,]{2,40}[.;] +){0,3}(?:Re-?enter|Enter|Exeunt|Exit|Mane[n]?t|ENTER|EXIT|EXEUNT)"
    r"(?:\.|\Z|,? (?:[A-Z]|all\b|an? |the |two |three |with |at |from |to |several|above|but ))"
)
_BRIEF_DIRECTION = re.compile(
    r"(?:Aside(?: to [A-Z][\w ]+)?|To [A-Z]{2}[A-Z ]+|Within|Dies|Sleeps|Kills (?:him|her)self"
    r"|(?:[A-Z]{2}[A-Z ]+|He|She|They|All) (?:dies|sleeps?|falls|wakes)(?: except [A-Za-z, ]+)?)\.?"
)
_TRAILING_EXIT = re.compile(r"(?:\s{2}|[.!?] )((?:Exit|Exeunt)\b[\w ,\[\]]{0,60}\.?)\Z")
_PERSONAL = re.compile(r"[?!？！我你]|\b(?:I|[Mm]y|me|[Yy]our?|[Ww]e|us|[Tt]h(?:ou|ee|y))\b")
_ACTION = re.compile(r"\b(?:enters?|exits?|appears|comes (?:in|forward)|goes (?:out|off)|dies)\b")
_SENTENCE_ENDS = tuple(".!?\"”')]*。！？…」』）~～")


def entrances_in(lines: Sequence[str]) -> int:
    return sum(
        bool(_BARE_DIRECTION.match(line.lstrip(" \t[("))) for line in lines if "nter" in line
    )


class Cutter:
    def __init__(
        self,
        lines: Sequence[str],
        headings: dict[int, Heading],
        layout: Layout,
        form: Form,
    ) -> None:
        self._lines, self._headings, self._layout, self._form = lines, headings, layout, form
        self._is_classical = entrances_in(lines) * 60 > len(layout.cues)
        """Whether it says "Enter Ann". If so, it marks its other directions too."""
        whole = "".join(lines)
        # Where square brackets hold the directions, round ones are part of what is said.
        is_square = form == "play" and whole.count("[") > whole.count("(") and not is_han(whole)
        self._opener = _SQUARE if is_square else _ANY_BRACKET
        self._scenes = [DraftScene("", 1)]
        self._act = ""
        self._speakers: tuple[str, ...] = ()
        self._speech = 0
        self._has_words = False
        self._open: Step | None = None
        self._pieces: list[str] = []
        self._closer = ""

    def cut(self) -> list[DraftScene]:
        lines, cues = self._lines, self._layout.cues
        at = 0
        while at < len(lines):
            line = lines[at].strip()
            if not line:
                self._close()
            elif at in self._headings:
                self._begin_scene(at)
            elif line[-1] == "|" and at in cues:
                at = self._shared_speech(at)
            elif cue := cues.get(at):
                self._begin_speech(at + 1, cue.labels)
                self._say(at + 1, cue.rest.strip(), after_cue=True)
            elif self._closer and _CLOSERS.get(line[0]) == self._closer != "*":
                # Chinese plays open a direction with a bracket that they never close.
                self._close()
                self._say(at + 1, line)
            elif self._closer:
                self._say(at + 1, line)
            elif not self._is_running_title(at):
                self._go_on(at, line)
            at += 1
        self._close()
        scenes = [scene for scene in self._scenes if scene.steps]
        if self._form == "play" or (self._form == "screenplay" and len(scenes) > 1):
            is_afterword = (
                self._form == "play"
                and len(scenes) > 1
                and not any(s.speech for s in scenes[-1].steps)
                and scenes[-1].title == scenes[-2].title
            )
            return scenes[self._front_matter(scenes) : -1 if is_afterword else None]
        return scenes

    def _front_matter(self, scenes: list[DraftScene]) -> int:
        """How many scenes are only a title page, a preface or a table of contents."""
        uses = Counter(cue.labels for cue in self._layout.cues.values())
        for count, scene in enumerate(scenes):
            if scene.title and self._form == "screenplay":
                return count
            if any(uses[step.speakers] > (not scene.title) for step in scene.steps):
                return count
        return 0

    def _begin_scene(self, at: int) -> None:
        heading = self._headings[at]
        is_underline = at - 1 in self._headings or (
            self._form == "screenplay" and "=" in self._lines[at]
        )
        if heading.level == "rule" and (is_underline or not self._scenes[-1].steps):
            return
        self._begin_speech(0, ())
        title, before = heading.title, self._scenes[-1]
        if heading.level == "act":
            self._act = title.partition(": ")[0]
        elif heading.level == "rule":
            title = before.title
        else:
            self._act = heading.act or self._act
            title = f"{self._act}, {title}" if self._act and heading.level == "scene" else title
        is_under_act = (
            not before.steps and before.title == self._act != "" and heading.level != "act"
        )
        self._scenes.append(DraftScene(title, before.first if is_under_act else at + 1))

    def _begin_speech(self, number: int, labels: tuple[str, ...]) -> None:
        self._close()
        is_told = len(labels) == 1 and is_narrator(labels[0])
        self._speakers, self._speech = ((), 0) if is_told else (labels, number)
        self._has_words = False

    def _shared_speech(self, start: int) -> int:
        """Several names joined by bars, with the words beside them."""
        end = start
        while end + 1 < len(self._lines) and "|" in self._lines[end + 1]:
            end += 1
        halves = [line.partition("|") for line in self._lines[start : end + 1]]
        self._begin_speech(
            start + 1, tuple(n for name, _, _ in halves if (n := name.strip(" \t:")))
        )
        said = " ".join(words.strip() for _, _, words in halves).strip()
        steps = self._scenes[-1].steps
        count = len(steps)
        self._say(start + 1, said, after_cue=True)
        self._close()
        for step in steps[count:]:
            step.last = end + 1
        return end

    def _is_running_title(self, at: int) -> bool:
        if (
            not self._lines[at].isupper()
            or self._lines[at - 1]
            or self._lines[at].lstrip()[0] in _CLOSERS
        ):
            return False
        below = next(
            (i for i in range(at + 1, min(at + 9, len(self._lines))) if self._lines[i]), None
        )
        return self._form == "play" and below in self._headings

    def _go_on(self, at: int, line: str) -> None:
        """A line with no cue: more of a speech, or a direction or narration with no brackets."""
        is_new = not at or not self._lines[at - 1]
        is_running = self._open and self._open.is_direction and not self._ends_at_line(at)
        if is_running and line[0] not in "[〔（":
            self._add(at + 1, line, is_direction=True)
        elif self._opener.match(line):
            has_said = self._has_words or (
                self._speech and self._layout.cues[self._speech - 1].rest.strip()
            )
            if self._form != "play" and has_said and (is_new or self._layout.mark == "colon"):
                self._begin_speech(0, ())
            self._say(at + 1, line)
        elif self._form == "play" and self._is_bare_direction(at, line, is_new):
            self._close()
            self._add(at + 1, line, is_direction=True)
            if _BRIEF_DIRECTION.fullmatch(line):
                self._close()
        elif self._form != "play" and self._is_narration(at, is_new):
            self._begin_speech(0, ())
            self._add(at + 1, line.lstrip("!>△▲ "), is_direction=True)
        else:
            self._say(at + 1, line, after_cue=not self._has_words)

    def _ends_at_line(self, at: int) -> bool:
        before = self._lines[at - 1]
        if self._form == "play" and self._speakers and _PERSONAL.search(self._lines[at]):
            return self._is_classical
        is_listing = self._form == "play" and not is_han(before) and not self._speakers
        return (
            before.endswith(_SENTENCE_ENDS)
            and not is_listing
            and (self._form != "play" or self._is_classical or is_han(before))
        )

    def _is_bare_direction(self, at: int, line: str, is_new: bool) -> bool:
        if not self._speakers:
            return True
        if _BARE_DIRECTION.match(line) and not _PERSONAL.search(line):
            is_short = line.endswith(".") or len(line.split()) < 5
            return is_new or is_short or bool(re.search(r"[A-Z]{3}|\. E", line))
        if _BRIEF_DIRECTION.fullmatch(line):
            return True
        if not self._has_words or self._layout.mark == "gap":
            return False
        if is_han(line):
            is_new = is_new or self._lines[at - 1].endswith(_SENTENCE_ENDS)
            return is_new and not _PERSONAL.search(line)
        paragraph = " ".join(self._lines[at : at + 2])
        return (
            is_new
            and not _PERSONAL.search(paragraph)
            and (not self._is_classical or bool(_ACTION.search(line)))
        )

    def _is_narration(self, at: int, is_new: bool) -> bool:
        if not self._speakers or not self._has_words:
            return not self._speakers
        if is_new or self._layout.mark == "alone":
            return is_new
        cue = self._speech - 1
        is_hanging = indent_of(self._lines[at]) > indent_of(self._lines[cue])
        is_wrapped = self._lines[at].lstrip()[0].islower()
        return bool(self._layout.cues[cue].rest.strip()) and not is_hanging and not is_wrapped

    def _say(self, number: int, line: str, *, after_cue: bool = False) -> None:
        """Parts the words on a line from the directions among them."""
        start = 0
        if after_cue and not line and self._speech == number:
            self._add(number, "", is_direction=False)
        while start < len(line):
            if self._closer:
                end = line.find(self._closer, start)
                self._add(number, line[start : end if end >= 0 else None], is_direction=True)
                if end < 0:
                    return
                self._close()
                start = end + 1
                continue
            opener = (
                _ANY_BRACKET if after_cue and line[0] == "(" and not start else self._opener
            ).search(line, start)
            words = line[start : opener.start() if opener else None]
            leaving = _TRAILING_EXIT.search(words[-80:]) if "Ex" in words else None
            if words.strip(" .:：") or not (start or opener):
                self._add(number, words, is_direction=not self._speakers)
                self._has_words = True
            if leaving and self._form == "play":
                self._add(number, leaving[1], is_direction=True)
                if not opener:
                    self._close()
            if not opener:
                return
            if not leaving:
                self._close()
            self._closer, start = _CLOSERS[opener[0]], opener.end()

    def _add(self, number: int, text: str, *, is_direction: bool) -> None:
        step = self._open
        if step is None or step.is_direction != is_direction:
            closer = self._closer
            self._close()
            self._closer = closer
            step = self._open = Step(number, number, "", self._speakers, self._speech, is_direction)
            self._scenes[-1].steps.append(step)
        elif number > step.last:
            self._pieces.append("\n" * (number - step.last))
        step.last = number
        self._pieces.append(text)

    def _close(self) -> None:
        if self._open:
            self._open.text = "".join(self._pieces)
            self._pieces.clear()
        self._open, self._closer = None, ""
