"""Tells a script from prose, and cuts it into scenes, speeches and directions."""

import re
from collections import Counter
from collections.abc import Sequence

from engine.canon.reading.cast_list import cast_list_in
from engine.canon.reading.cues import Cue, Layout, cue_in, indent_of, layout_of
from engine.canon.reading.draft import Draft, DraftScene, Step
from engine.canon.reading.headings import Heading, heading_of, is_furniture
from engine.canon.reading.standing import is_narrator
from engine.canon.reading.words import is_han, without_form
from engine.canon.work import Form, Text

_LICENCE_ENDS = re.compile(r"\*\*\* ?START OF TH|\*END\*THE SMALL PRINT", re.I)
_LICENCE_BEGINS = re.compile(r"\*\*\* ?END OF TH|End of (?:the |this )?Project Gutenberg", re.I)
_EMPHASIS = re.compile(r"\*\*(?=[^\s*])|(?<=[^\s*])\*\*|(?<![^\W_])_|_(?![^\W_])")
_HIDDEN = re.compile(r"/\*|\*/|\[\[|\]\]|<!--|-->")
_CLOSERS = {"[": "]", "〔": "〕", "［": "］", "【": "】", "(": ")", "（": "）", "*": "*"}
_SQUARE = re.compile(r"[\[〔［]")
_ANY_BRACKET = re.compile(r"[\[〔［【(（]|\*(?=\w[^*]{1,200}\*)")
_BARE_DIRECTION = re.compile(
    r"(?:[A-Z][\w ,]{2,40}[.;] +){0,3}(?:Re-?enter|Enter|Exeunt|Exit|Mane[n]?t|ENTER|EXIT|EXEUNT)"
    r"(?:\.|\Z|,? (?:[A-Z]|all\b|an? |the |two |three |with |at |from |to |several|above|but ))"
)
_TRAILING_EXIT = re.compile(r"(?:\s{2}|[.!?] )((?:Exit|Exeunt)\b[\w ,\[\]]{0,60}\.?)\Z")
_PERSONAL = re.compile(r"[?!？！我你]|\b(?:I|[Mm]y|me|[Yy]our?|[Ww]e|us|[Tt]h(?:ou|ee|y))\b")
_ACTION = re.compile(r"\b(?:enters?|exits?|appears|comes (?:in|forward)|goes (?:out|off)|dies)\b")
_SENTENCE_ENDS = tuple(".!?\"”')]*。！？…」』）~～")


def draft_of(text: Text) -> Draft | None:
    """None if it is not a script."""
    lines = _cleaned(text.lines)
    cast, listed = cast_list_in(lines)
    # What comes before a cast list near the top is a title page, a preface or a table of contents.
    start = 0 if listed.stop < len(lines) / 2 and len(listed) > 1 else listed.start
    lines[start : listed.stop] = [""] * (listed.stop - start)
    headings: dict[int, Heading] = {}
    candidates: dict[int, Cue] = {}
    filled = 0
    for at, raw in enumerate(lines):
        if not (line := raw.strip()):
            continue
        filled += 1
        if heading := heading_of(line):
            headings[at] = heading
        elif is_furniture(line):
            lines[at] = ""
        elif cue := cue_in(line):
            candidates[at] = cue
    levels = {heading.level for heading in headings.values()}
    layout = layout_of(lines, candidates, [entry.name for entry in cast])
    if "slug" in levels and not (layout and layout.mark in ("colon", "space")):
        layout = Layout("alone", _screenplay_cues(lines, candidates))
    is_staged = bool(cast) or "act" in levels or any(h.act for h in headings.values())
    if layout is None or not ("slug" in levels or _is_script(layout, filled, is_staged)):
        return Draft(text, "play", [], cast, False) if cast and filled < 5 else None
    entrances = sum(
        bool(_BARE_DIRECTION.match(line.lstrip(" \t[("))) for line in lines if "nter" in line
    )
    form: Form = "dialogue"
    if "slug" in levels:
        form = "screenplay"
    elif layout.mark != "colon" or (is_staged and (entrances or "act" in levels)):
        form = "play"
    scenes = _Cutter(
        lines, headings, layout, form, is_classical=entrances * 60 > len(layout.cues)
    ).cut()
    return Draft(text, form, scenes, cast, abbreviates=layout.mark in ("stop", "alone"))


def _cleaned(given: Sequence[str]) -> list[str]:
    """With markup taken out, and blank where a licence or an author's note was."""
    lines: list[str] = []
    for line in given:
        line = line.rstrip().lstrip("\ufeff")
        if "*" in line or "_" in line or "utenberg" in line:
            if _LICENCE_ENDS.match(line):
                lines, line = [""] * len(lines), ""
            elif _LICENCE_BEGINS.match(line) and any(lines):
                break
            elif line.strip("*_ "):
                line = _EMPHASIS.sub("", line)
        lines.append(line)
    opened: tuple[int, int] | None = None
    for at, line in enumerate(lines):
        for mark in _HIDDEN.finditer(line):
            if mark[0] in ("/*", "[[", "<!--"):
                opened = opened or (at, mark.start())
            elif opened:
                start, column = opened
                before, after = lines[start][:column], line[mark.end() :]
                lines[start : at + 1] = [""] * (at + 1 - start)
                lines[start] = before
                lines[at], opened = (lines[at] + after).rstrip(), None
                break
    return lines


def _is_script(layout: Layout, filled: int, is_staged: bool) -> bool:
    uses = Counter(cue.labels for cue in layout.cues.values())
    regulars = [count for count in uses.values() if count > 1]
    if len(regulars) > 1 and sum(regulars) >= filled * (0.04 if is_staged else 0.1):
        return True
    is_plain = layout.mark in ("colon", "gap") or is_staged or all(u[0].isupper() for u in uses)
    return is_plain and len(layout.cues) >= filled * (0.15 if is_staged else 0.3) and bool(uses)


def _screenplay_cues(lines: Sequence[str], candidates: dict[int, Cue]) -> dict[int, Cue]:
    """A name in capitals, with a blank line above it and words right below."""
    found = {}
    for at, cue in candidates.items():
        line = lines[at].strip()
        below = lines[at + 1] if at + 1 < len(lines) else ""
        is_set_off = (
            not at or not lines[at - 1] or indent_of(lines[at]) > indent_of(lines[at - 1]) + 4
        )
        is_whole = cue.mark == "alone" or (
            cue.mark == "bracket" and line.rstrip(" ^").endswith(")")
        )
        is_name = line[0] == "@" or (
            without_form(cue.labels[0]).isupper() and not line.endswith(".")
        )
        if below and is_set_off and is_whole and is_name:
            found[at] = cue._replace(rest=cue.rest.rstrip(" ^"))
    return found


class _Cutter:
    def __init__(
        self,
        lines: Sequence[str],
        headings: dict[int, Heading],
        layout: Layout,
        form: Form,
        *,
        is_classical: bool,
    ) -> None:
        self._lines, self._headings, self._layout, self._form = lines, headings, layout, form
        self._is_classical = is_classical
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
        if self._open and self._open.is_direction and not self._ends_at_line(at):
            self._add(at + 1, line, is_direction=True)
        elif (
            line[0] in _CLOSERS
            and (is_new or self._form != "play" or not self._speakers)
            and self._opener.match(line)
        ):
            has_said = self._has_words or (
                self._speech and self._layout.cues[self._speech - 1].rest.strip()
            )
            if self._form != "play" and has_said and (is_new or self._layout.mark == "colon"):
                self._begin_speech(0, ())
            self._say(at + 1, line)
        elif self._form == "play" and self._is_bare_direction(at, line, is_new):
            self._close()
            self._add(at + 1, line, is_direction=True)
        elif self._form != "play" and self._is_narration(at, is_new):
            self._begin_speech(0, ())
            self._add(at + 1, line.lstrip("!>△▲ "), is_direction=True)
        else:
            self._say(at + 1, line, after_cue=not self._has_words)

    def _ends_at_line(self, at: int) -> bool:
        before = self._lines[at - 1]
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
            return (
                is_new or line.endswith(".") or len(line.split()) < 5 or line.split()[1].isupper()
            )
        if not self._has_words or self._layout.mark == "gap":
            return False
        if is_han(line):
            return self._lines[at - 1].endswith(
                ("", *_SENTENCE_ENDS)[not is_new :]
            ) and not _PERSONAL.search(line)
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
