"""The chapters and paragraphs of prose, however its lines are wrapped, and what is in quotes."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from engine.canon.work import Text
from engine.names import MAX_NAME_LENGTH, shorten

HAN = "\u3400-\u9fff"
HUSH = "\0"
"""Stands for each character of speech in a paragraph's narration."""

_HAN = re.compile(f"[{HAN}]")
_COUNT = "[0-9０-９一二三四五六七八九十百千零〇○两兩]{1,8}"
_NUMBER = (
    r"(?:\d{1,4}|[IVXLC]{1,9}|(?i:(?:the )?(?:one|two|three|four|five|six|seven|eight|nine|ten"
    r"|eleven|twelve|[a-z]{3,5}teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ][a-z]{3,5})?"
    r"|first|second|third|[a-z]{3,9}th|last)))"
)
_HEADING = re.compile(
    rf"#{{1,6}} ?[^#\s].*|(?:正文 ?)?第 ?{_COUNT} ?(?:[回节節卷部篇](?:[ :：、·].*)?|章[^。]*)"
    rf"|(?:卷之?{_COUNT}|楔子|序章|序幕|引子|尾声|尾聲|终章|番外)(?:[ :：].*)?"
    rf"|(?i:chapter|book|part|volume|stave|adventure) {_NUMBER}"
    r"(?:\.|\.? ?[-–—:.] ?.*| [A-Z“\"].*)?"
    r"|(?i:prologue|epilogue|interlude)(?:\.|[.:] .*)?|[IVXL]{1,7}\. [A-Z][A-Z ,'’-]+\.?"
)
_BARE_NUMBER = re.compile(rf"(?:[IVXL]{{1,7}}|\d{{1,3}})\.?|[（(]?{_COUNT}[）)]?")
_BREAK = re.compile(r"(?:[-*_~=#•·※＊◇◆☆★—] ?){3,}|[⁂§※◇◆]")
_CONTENTS = re.compile(r"#* ?(?:(?:table of )?contents[.:]?|目 ?[录錄次])", re.IGNORECASE)
_START = re.compile(r"\*{3} ?START OF TH.{1,2} PROJECT GUTENBERG|\*END\*THE SMALL PRINT", re.I)
_END = re.compile(r"(?:\*{3} ?)?END OF (?:TH.{1,2} )?PROJECT GUTENBERG", re.IGNORECASE)
_ENDINGS = tuple(".!?:\"'”’。．！？：」』…)）*_—")
_DOUBLE = re.compile('[“”"「」＂]')
_SINGLE = re.compile(r"(?<![\w.,!?;])['‘](?=\w)|(?<=[.,!?;—-])['’](?!\w)")


@dataclass(frozen=True, slots=True)
class Paragraph:
    path: str
    numbers: tuple[int, ...]
    """Of its lines."""
    starts: tuple[int, ...]
    """Where in the text each line starts."""
    text: str
    narration: str
    """The text, hushed between quotation marks."""
    chinese: bool

    def line_at(self, offset: int) -> int:
        return self.numbers[bisect_right(self.starts, offset) - 1]

    def is_quoted(self, offset: int) -> bool:
        return self.narration[offset] == HUSH

    def addresses(self, start: int, end: int) -> bool:
        """Whether this is set off in a speech, as the name of someone who is spoken to."""
        before = self.text[max(start - 12, 0) : start].rstrip()
        opens = before.endswith((",", "“", '"', "「", "dear")) and self.is_quoted(start)
        after = self.text[end : end + 8]
        goes_on = after.startswith((", and", ", who", ", or", ", the")) or after[2:3].isupper()
        return opens and after.startswith(tuple(",.?!，？！")) and not (goes_on and after[0] == ",")


@dataclass(frozen=True, slots=True)
class Chapter:
    title: str
    first: int
    last: int
    paragraphs: tuple[Paragraph, ...]


def chapters_of(text: Text) -> list[Chapter]:
    """Its chapters, each divided at scene breaks, without front matter or a table of contents."""
    lines = [" ".join(line.lstrip("\ufeff").split()) for line in text.lines]
    body = _body(lines)
    wrapping = _Wrapping(text.lines, lines, body)
    whole = "\n".join(lines[at] for at in body)
    single = len(_SINGLE.findall(whole)) > 2 * len(_DOUBLE.findall(whole))
    untitled = text.path.rpartition("/")[2].rsplit(".", 1)[0]
    sections = list(_sections(lines, body))
    chapters = []
    for title, first, parts in sections:
        held = [lines[at] for part in parts for at in part]
        # A title page has hardly a sentence, and an entry in the contents has none.
        if len(sections) > 1 and not _is_story(held, share=0 if title else 0.15):
            continue
        for number, part in enumerate(parts, 1):
            name = shorten(title or untitled, MAX_NAME_LENGTH - 8)
            chapters.append(
                Chapter(
                    f"{name} ({number})" if number > 1 else name,
                    (first if title and number == 1 else part[0]) + 1,
                    part[-1] + 1,
                    tuple(_paragraph(text.path, lines, run, single) for run in wrapping.runs(part)),
                )
            )
    return chapters


def _is_story(lines: Sequence[str], *, share: float) -> bool:
    sentences = sum(line.endswith(_ENDINGS) and not line.istitle() for line in lines)
    return sentences > share * len(lines) or sum(map(len, lines)) > 2000


def _body(lines: Sequence[str]) -> list[int]:
    """The indexes of lines that are not blank, Project Gutenberg's or a table of contents."""
    start = next((at + 1 for at, line in enumerate(lines) if _START.match(line)), 0)
    end = next((at for at in range(start, len(lines)) if _END.match(lines[at])), len(lines))
    body: list[int] = []
    listed: set[str] | None = None
    for at in range(start, end):
        line = lines[at]
        if _CONTENTS.fullmatch(line):
            listed = set()
        elif line and listed is not None:
            entry = " ".join(re.findall(r"\w+", line.casefold())[:2])
            if entry in listed or line.startswith("#"):
                listed = None
                body.append(at)
            elif _is_heading(line) or not (len(line) > 60 or line.endswith(_ENDINGS)):
                listed.add(entry)
            elif not line.istitle() and not line.isupper() and not line.startswith(("-", "*")):
                # The story has begun, and the last entry may have been its heading.
                above = next(row for row in range(at - 1, -1, -1) if lines[row])
                body += [above, at] if _is_heading(lines[above]) else [at]
                listed = None
        elif line and not (start and len(body) < 3 and line.startswith("Produced by")):
            body.append(at)
    return body


def _is_heading(line: str) -> bool:
    return len(line) <= 120 and not line.endswith("。") and bool(_HEADING.fullmatch(line))


def _sections(
    lines: Sequence[str], body: Sequence[int]
) -> Iterator[tuple[str, int, list[list[int]]]]:
    """Each heading, its index, and the lines under it between scene breaks."""
    title, first = "", 0
    parts: list[list[int]] = [[]]
    for at in body:
        line = lines[at]
        opens = not parts[-1] or not lines[at - 1] or lines[at - 1].endswith(_ENDINGS)
        alone = opens and not any(lines[at + 1 : at + 2])
        bare = opens and _BARE_NUMBER.fullmatch(line)
        if _BREAK.fullmatch(line) or (bare and title and not _BARE_NUMBER.fullmatch(title)):
            parts.append([])
        elif bare or (_is_heading(line) and (opens or not line[0].isalpha() or line[0] == "第")):
            if any(parts):
                yield title, first, [part for part in parts if part]
            title, first, parts = line.strip("# "), at, [[]]
        elif alone and not any(parts) and 0 < title.count(" ") < 2 and _is_subtitle(line):
            title = f"{title.rstrip('.')}: {line}"
        else:
            parts[-1].append(at)
    if any(parts):
        yield title, first, [part for part in parts if part]


def _is_subtitle(line: str) -> bool:
    words = line.split()
    capitals = all(word[0].isupper() or len(word) < 5 for word in words)
    return len(words) < 12 and line[0].isupper() and capitals and not line.endswith(_ENDINGS)


class _Wrapping:
    """Tells a line that goes on with a paragraph from one that begins another."""

    def __init__(self, raw: Sequence[str], lines: Sequence[str], body: Sequence[int]) -> None:
        self.raw, self.lines = raw, lines
        widths = sorted(len(lines[at]) for at in body)
        self.width = widths[len(widths) * 9 // 10] if widths else 0
        cut = [
            after - at
            for at, after in pairwise(body)
            if len(lines[at]) > 0.7 * self.width and not lines[at].endswith(_ENDINGS)
        ]
        self.wrapped = self.width <= 130 and len(cut) > 0.15 * len(body)
        # Some files have a blank line after every wrapped one.
        self.step = 2 if len(cut) > 5 and cut.count(2) > 0.8 * len(cut) else 1

    def runs(self, part: Sequence[int]) -> list[list[int]]:
        runs = [[part[0]]]
        for above, at in pairwise(part):
            if self._goes_on(above, at):
                runs[-1].append(at)
            else:
                runs.append([at])
        return runs

    def _goes_on(self, above: int, at: int) -> bool:
        if at - above > self.step:
            return False
        line = self.lines[above]
        if not self.wrapped:
            return line.endswith((",", "，")) or self.lines[at][0].islower()
        if not line.endswith(_ENDINGS):
            return True
        indented = self.raw[at][:1].isspace() and self._indent(at) > self._indent(above)
        return len(line) > 0.8 * self.width and not indented

    def _indent(self, at: int) -> int:
        return len(self.raw[at]) - len(self.raw[at].lstrip())


def _paragraph(path: str, lines: Sequence[str], run: Sequence[int], single: bool) -> Paragraph:
    pieces = [lines[at] for at in run]
    sample = "".join(pieces)[:200]
    chinese = 5 * len(_HAN.findall(sample)) > len(sample)
    glue = "" if chinese else " "
    text = glue.join(pieces)
    starts = accumulate((len(piece) + len(glue) for piece in pieces[:-1]), initial=0)
    narration = _hushed(text, _SINGLE if single and not chinese else _DOUBLE)
    return Paragraph(path, tuple(at + 1 for at in run), tuple(starts), text, narration, chinese)


def _hushed(text: str, marks: re.Pattern[str]) -> str:
    """With every kind of quotation mark as “ and ”. A speech may run in from above, or on below."""
    pieces: list[str] = []
    done, inside = 0, False
    for mark in marks.finditer(text):
        at = mark.start()
        if marks is _SINGLE:
            opens = text[at + 1 : at + 2].isalnum()
        else:
            opens = mark[0] in "“「" or (mark[0] in '"＂' and not inside)
        if opens == inside and (opens or pieces):
            continue
        pieces += [text[done:at], "“"] if opens else [HUSH * (at - done), "”"]
        done, inside = at + 1, opens
    return "".join([*pieces, HUSH * (len(text) - done) if inside else text[done:]])
