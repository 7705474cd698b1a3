"""Cues: the names that begin speeches. A file is searched for its own way of writing them."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from engine.canon.reading.manner import is_form
from engine.canon.reading.standing import standing_of
from engine.canon.reading.words import (
    HAN,
    PARTICLES,
    WORD,
    is_han,
    without_form,
    word_set,
    words_of,
)

Mark = Literal["colon", "gap", "stop", "alone", "bracket", "space"]
"""What sets a name off from its speech. Quotation marks and 【】 count as a colon."""

_SHORT = r"(?i:mrs?|ms|dr|st|mme|mlle|rev|prof|capt|col|sgt|lt|[12][a-z]{0,2})\. ?"
_MANNER = r"(?: ?[(（][^()（）]{1,80}[)）]){0,3}"
_COLON = re.compile(
    rf"([^\t:：。!！;；\[〔(（「【][^\t:：。!！;；\[〔(（]{{0,47}}?)({_MANNER}) ?[:：](?!//|\d\d)"
)
_ENCLOSED = re.compile(
    rf"【([^【】]{{1,20}})】({_MANNER})[:：]?|(「[^「」]{{1,12}}」|\[[^\[\]]{{1,20}}\])()[:：]"
    rf"|([^\s:：，。「『(（]{{1,12}})({_MANNER}) ?(?=[「『].*[」』]\Z)"
)
_SPACED = re.compile(
    rf"([{HAN}](?:[ 　]{{1,2}}[{HAN}](?=\s))?[{HAN}·、]{{0,11}})(?:\s+|(?=[(（])|\Z)"
)
_LATIN = re.compile(
    rf"@?((?:{_SHORT}|\w\. (?=[A-Z]\w*\.))?[\w'’#/&-]+(?:,? (?:{_SHORT})?[\w'’#/&-]+){{0,5}})"
    r"(?:(?P<gap>\t| {2})|(?P<alone>\.?\s*\^?\Z)|(?P<stop>\.\s|\.(?=--|—))"
    r"|(?P<bracket>,? ?(?=[(\[])))"
)
_NOTE = re.compile(r" ?[(（]([^()（）]+)[)）]")
_STAGING = re.compile(r"\A\s*[\[(〔（]|\b[Ee]nters?\b|\bcomes? in\b")
_JOINED = re.compile(r"\s*(?:,? and |,? AND | & |[,/、&＆])\s*")
_REPORTING = re.compile(r"[曰道说问答云喊叫想是的了着]\Z|[，、,].*[，,]|，")
_NOT_SPEAKERS = word_set("""
    title author authors credit source date draft contact copyright note notes language release
    edition editor translator scene act time place setting location characters cast contents chapter
    summary warning example version tags enter exit exeunt re-enter song http https bgm sfx music
    background bg choice option super subtitle insert footnotes introduction preface
    时间 地点 人物 场景 背景 布景 注 注释 备注 作者 标题 简介 音乐 音效 选项 字幕 幕启 第
""")


class Cue(NamedTuple):
    labels: tuple[str, ...]
    rest: str
    """What follows on its line, from any direction that comes before the mark."""
    mark: Mark


def cue_in(line: str) -> Cue | None:
    """What could be one, in a line with no blanks at its ends."""
    if "\t" in line and (name := line.partition("\t")[0]).isupper():
        line = " ".join(name.split()) + line[len(name) :]
    if (found := _COLON.match(line)) and (labels := _labels(found[1], loosely=True)):
        return _with_form(Cue(labels, found[2] + line[found.end() :], "colon"), found[2])
    if not line.isascii() or line[0] == "[":
        if found := _ENCLOSED.match(line):
            name, manner = (group for group in found.groups() if group is not None)
            name = name.strip("[]") if standing_of(name.strip("[]")) != "player" else name
            name, manner = without_form(name), name.removeprefix(without_form(name)) + manner
            rest = line[found.end() :]
            if (labels := _labels(name, loosely=True)) and (rest or len(name) < 7):
                return _with_form(Cue(labels, manner + rest, "colon"), manner)
        if (found := _SPACED.match(line)) and (labels := _labels("".join(found[1].split()))):
            return Cue(labels, line[found.end() :], "space")
    if (found := _LATIN.match(line)) and (labels := _labels(found[1])):
        marks: tuple[Mark, ...] = ("gap", "alone", "stop", "bracket")
        mark = next(mark for mark in marks if found[mark] is not None)
        cue = Cue(labels, line[found.end() :], mark)
        return _with_form(cue, cue.rest) if mark == "bracket" and line[-1] == ")" else cue
    return None


def _with_form(cue: Cue, notes: str) -> Cue:
    """Moves "(young)" from the speech to the label."""
    note = _NOTE.match(notes) if notes and len(cue.labels) == 1 else None
    if not note or not is_form(note[1], is_before_colon=cue.mark == "colon"):
        return cue
    label = cue.labels[0]
    label += f"({note[1]})" if is_han(label) else f" ({note[1].lower()})"
    return Cue((label,), cue.rest[note.end() :], cue.mark)


@lru_cache(maxsize=8192)
def _labels(text: str, *, loosely: bool = False) -> tuple[str, ...]:
    labels = tuple(" ".join(part.split()) for part in _JOINED.split(text.strip()))
    return labels if all(_could_name(label, loosely) for label in labels) else ()


def _could_name(label: str, loosely: bool) -> bool:
    if loosely and label and standing_of(label) in ("unknown", "player"):
        return len(label) < 30
    words = label.strip("\"“”'‘’「」").split()
    if not words or len(words) > 5 or not any(map(str.isalpha, label)):
        return False
    if is_han(label):
        is_field = label in _NOT_SPEAKERS or (label[0] == "第" and label[-1] in "幕场章回")
        return len(label) <= 12 and not is_field and not _REPORTING.search(label[1:])
    if re.fullmatch(_SHORT, f"{words[-1]}.") and not words[-1].isdigit():
        return False
    if words[0].lower() in _NOT_SPEAKERS or words[-1].lower() in PARTICLES or "?" in label:
        return False
    if all(word[0].isupper() or not word[0].isalpha() or word in PARTICLES for word in words):
        return not words[0].islower()
    return loosely and (len(words) == 1 or standing_of(label) != "named")


@dataclass(frozen=True, slots=True)
class Layout:
    mark: Mark
    cues: dict[int, Cue]
    """By the index of the line."""


def layout_of(
    lines: Sequence[str], candidates: dict[int, Cue], listed: Sequence[str]
) -> Layout | None:
    """Keeps the candidates that are written as most of the file's are. None if few are."""
    if not candidates:
        return None
    uses = Counter((cue.labels, cue.mark) for cue in candidates.values())
    votes: Counter[Mark] = Counter()
    for (labels, mark), count in uses.items():
        # A name that comes once is as likely a stray word, unless a colon or capitals mark it.
        votes[mark] += count * 4 if count > 1 else 1 + (mark == "colon" or labels[0].isupper())
    mark = votes.most_common(1)[0][0]
    usual = {at: cue for at, cue in candidates.items() if cue.mark == mark}
    if (
        mark == "colon"
        and len(usual) == len(candidates)
        and not any(lines[at][0].isspace() for at in usual)
    ):
        return Layout(mark, {at: cue for at, cue in usual.items() if _fits_colon(cue, uses)})
    habits = _Habits(lines, usual, uses, mark, listed)
    return Layout(mark, {at: cue for at, cue in candidates.items() if habits.allow(at, cue)})


def _fits_colon(cue: Cue, uses: Counter[tuple[tuple[str, ...], Mark]]) -> bool:
    label = cue.labels[0]
    if uses[cue.labels, "colon"] > 1 or standing_of(label) != "named":
        return True
    return len(label) <= 7 if is_han(label) else not label.islower()


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


class _Habits:
    """Where a file puts its cues and how it writes them."""

    def __init__(
        self,
        lines: Sequence[str],
        usual: dict[int, Cue],
        uses: Counter[tuple[tuple[str, ...], Mark]],
        mark: Mark,
        listed: Sequence[str],
    ) -> None:
        self._lines, self._uses, self._mark = lines, uses, mark
        sure = [at for at, cue in usual.items() if uses[cue.labels, mark] > 1] or list(usual)
        most = len(sure) * 0.8
        indent, count = Counter(indent_of(lines[at]) for at in sure).most_common(1)[0]
        # Names that are centred have no one indent.
        self._indent = indent if count >= most and indent < 12 else None
        self._after_blank = sum(map(self._opens_paragraph, sure)) >= most
        self._capitals = sum(usual[at].labels[0].isupper() for at in sure) >= len(sure) * 0.5
        self._entering = {word for name in listed for word in words_of(name)} | {
            word for line in lines if _STAGING.search(line) for word in WORD.findall(line.lower())
        }

    def allow(self, at: int, cue: Cue) -> bool:
        label, mark = cue.labels[0], self._mark
        is_placed = self._indent is None or abs(indent_of(self._lines[at]) - self._indent) < 2
        if not is_placed and mark != "space":
            return False
        is_regular = self._uses[cue.labels, mark] > 1
        if cue.mark == mark == "colon":
            is_wrapped = self._after_blank and not self._opens_paragraph(at)
            return _fits_colon(cue, self._uses) and (
                is_regular or label.isupper() or not is_wrapped
            )
        if cue.mark == mark == "gap" and (label.isupper() or "\t" in self._lines[at]):
            return True
        is_expected = standing_of(label) != "named" or self._entering.issuperset(words_of(label))
        if mark == "space":
            return cue.mark in ("space", "colon") and (
                is_regular or (is_expected and bool(cue.rest))
            )
        if (
            self._after_blank
            and not self._opens_paragraph(at)
            and not (is_regular and label.isupper())
        ):
            return False
        if cue.mark == mark:
            if label.isupper() and self._capitals:
                return len(label) > 1
            if self._capitals and mark != "gap":
                # "Yes." is a whole speech, where "Lion" with no stop is a speaker.
                is_bare = mark == "alone" and is_regular and self._lines[at][-1].isalnum()
                return is_bare or (standing_of(label) == "role" and label[-1].isalnum())
            return is_expected or is_regular
        if cue.mark == "bracket" or (cue.mark == "colon" and cue.rest.lstrip()[:1] in ("[", "(")):
            return is_regular or (self._capitals and label.isupper() and mark != "colon")
        if mark == "colon" or cue.mark == "colon":
            return mark == "gap" and is_regular
        return label.isupper() and self._capitals and (is_regular or is_expected)

    def _opens_paragraph(self, at: int) -> bool:
        before = self._lines[at - 1].strip() if at else ""
        return not before or before[-1] in "]=" or before.startswith(("Enter ", "Exit", "SCENE"))
