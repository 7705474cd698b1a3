"""Finds the status blocks in a text. What could be prose, a letter or code is left alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from engine.names import name_key
from engine.prompt.panel_nesting import NAMES_A_SUBJECT
from engine.prompt.panel_rows import (
    Row,
    bare_title,
    cells,
    is_heading,
    is_rule,
    is_table_line,
    may_have_rows,
    rows_of,
    status_title,
    table_rows,
)

STATUS_TAG = re.compile(
    r"[\w-]{0,20}?(?:status|(?<![a-z])stats|tracker|info_?(?:board|bar|block|box)|状态|狀態|面板)"
    r"(?!placeholder)[\w-]{0,12}|hud|panel|\w{0,8}(?:信息|属性)栏",
    re.IGNORECASE,
)
_ENCLOSED = re.compile(
    r"^[ \t]*+```(?P<language>[^`\n]{0,30})\n(?P<fenced>.*?)(?P<fence_end>```|\Z)"
    r"|`[^`\n]{1,200}`(?=[^\n])"
    rf"|<(?P<tag>details|{STATUS_TAG.pattern})(?: [^<>\n]{{0,200}})?>"
    r"(?P<body>.*?)(?P<tag_end></(?P=tag) ?>|\Z)",
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)
_SUMMARY = re.compile(r"\s*<summary[^<>]{0,200}>(.{0,300}?)</summary>", re.IGNORECASE | re.DOTALL)
_WRAPPER = re.compile(r"<([^\W\d][\w-]{0,40})>")
_NOT_CODE = ("", "text", "txt", "plaintext", "md", "markdown", "yaml", "yml")
_CODE = re.compile(r"[{};][ \t\r]*+$| = |==|=>|://|^[ \t]*+(?:\$|>>>|//) ", re.MULTILINE)
# What follows these words is something in the story, which a character is reading.
_INTRODUCES = re.compile(r"(?:[:：]|\b(?:it|note|letter|sign|screen) reads\.?|写[着道]。?)[*_]*$")
# A screen or a report in the story has these too.
_OF_A_READOUT = re.compile(
    r"\W*(?:\w+ )?(?:status|condition|position|temperature|level|objective|action)|.*(?:状态|目标)",
    re.I,
)
_ONLY_MARKUP = re.compile(r"\s*+(?:\Z|\|\||<(?!(?:[abipqsu]|em|span|font|strong)\b))")
_POINTS = re.compile(r"\d/\d{1,6} HP\b|\bHP \d{1,6}/\d")
_BRACKETS = ("[", "【")
_LEAST_UNKNOWN_ROWS = 4


@dataclass(frozen=True, slots=True)
class Panel:
    title: str
    rows: tuple[Row, ...]
    start: int
    end: int
    tag: str = ""
    closed: bool = False
    """By a tag or a fence, so that nothing which follows could be more of it."""
    unmarked: bool = False
    """No heading, rule, bracket or tag sets it apart, so only its place in the reply does."""

    @property
    def kind(self) -> tuple[str, ...]:
        """What a later edition of the same block has in common with it."""
        subjects = (row.value for row in self.rows if NAMES_A_SUBJECT.fullmatch(row.name))
        first = self.rows[0] if self.rows else Row("", "")
        # A row that is no known status may be somebody's name.
        subject = next(subjects, "" if first.is_status else first.name)
        sort = self.tag or self.title or min((row.name for row in self.rows), default="")
        return tuple(map(name_key, (sort, self.title, subject)))


def find_panels(text: str, *, unfinished: bool = False) -> list[Panel]:
    """In order. The end of an `unfinished` text counts too, if it may yet become a panel."""
    panels, at = list[Panel](), 0
    for found in _ENCLOSED.finditer(text) if may_enclose(text) else ():
        if not (found["tag"] or found["fenced"] is not None):
            continue
        panels += _bare(text, at, found.start(), unfinished=False)
        panel = (_tagged if found["tag"] else _fenced)(text, found, unfinished=unfinished)
        if panel:
            floor = panels[-1].end if panels else 0
            panels.append(_with_frame(text, panel, max(at, floor)))
        at = found.end()
    panels += _bare(text, at, len(text), unfinished=unfinished)
    return _in_place(text, panels, unfinished=unfinished)


def may_enclose(text: str) -> bool:
    return "<" in text or "`" in text


def _in_place(text: str, panels: list[Panel], *, unfinished: bool) -> list[Panel]:
    """Unmarked lines with story on both sides of them are story."""
    if not any(one.unmarked for one in panels):
        return panels
    first, last = 0, len(panels)
    above = text[: panels[0].start].strip()
    if not above or (above[0], above[-1]) == ("<", ">"):
        first = 1
        while first < last and not text[panels[first - 1].end : panels[first].start].strip():
            first += 1
    end = len(text)
    while last and _is_no_story(text[panels[last - 1].end : end], unfinished=unfinished):
        last, end, unfinished = last - 1, panels[last - 1].start, False
    return [one for at, one in enumerate(panels) if not (one.unmarked and first <= at < last)]


def _is_no_story(rest: str, *, unfinished: bool) -> bool:
    """Of what follows a panel: other blocks, or rows that hang on to it."""
    lines = rest.split("\n")[1 : -1 if unfinished else None]
    hangs_on = rest.startswith("\n") and all(map(cells, "\n".join(lines).rstrip().splitlines()))
    return bool(_ONLY_MARKUP.match(rest)) or (hangs_on and not rest.startswith("\n\n"))


def _panel(rows: Sequence[Row], start: int, end: int, title: str = "") -> Panel:
    headings = [row for row in rows if not row.value]
    if len(rows) > 1 and not rows[0].value and (len(headings) == 1 or status_title(rows[0].name)):
        title, rows = rows[0].name, rows[1:]
    return Panel(title, tuple(rows), start, end)


def _tagged(text: str, found: re.Match[str], *, unfinished: bool) -> Panel | None:
    body, title, end = found["body"], "", found.end()
    if found["tag"].lower() == "details":
        summary = _SUMMARY.match(body)
        title = status_title(re.sub("<[^<>]*>", "", summary[1])) if summary else ""
        if not (title or any(STATUS_TAG.fullmatch(tag) for tag in _WRAPPER.findall(body))):
            return None
        body = body[summary.end() :] if summary else body
    elif not (found["tag_end"] or unfinished):
        # The tag was never closed, so the block ends where prose begins again.
        paragraphs = body.split("\n\n")
        prose = (n for n, one in enumerate(paragraphs) if one.strip() and not _has_rows(one))
        body = "\n\n".join(paragraphs[: next(prose, None)])
        end = found.start("body") + len(body)
        if not body.strip() and found["body"].strip():
            return None
    panel = _panel(rows_of(body), found.start(), end, title)
    return replace(panel, tag=found["tag"], closed=bool(found["tag_end"]))


def _has_rows(paragraph: str) -> bool:
    return any(cells(line) or is_table_line(line) for line in paragraph.splitlines())


def _fenced(text: str, found: re.Match[str], *, unfinished: bool) -> Panel | None:
    language, body = found["language"].strip().lower(), found["fenced"]
    tag = _WRAPPER.match(body.lstrip())
    tagged = bool(tag and STATUS_TAG.fullmatch(tag[1]) and language in (*_NOT_CODE, "xml", "html"))
    declared = tagged or STATUS_TAG.fullmatch(language)
    if not declared and (language not in _NOT_CODE or _CODE.search(body)):
        return None
    rows = rows_of(body)
    panel = replace(_panel(rows, *found.span()), closed=bool(found["fence_end"]))
    above = _line_above(text, found.start())[1]
    if not declared and _is_introduced(above):
        return None
    if unfinished and not panel.closed and all(row.name for row in rows[1:-1]):
        return panel
    named = [row for row in panel.rows if row.name and row.value]
    remarks = sum(not row.name for row in panel.rows)
    if declared:
        return replace(panel, tag=tag[1] if tag else language) if len(named) > tagged else None
    if remarks * 2 > len(named):
        return None
    titled = bool(status_title(panel.title) or status_title(above))
    # A card may ask for fields of its own, which no list of words would hold.
    own = (
        not (language or remarks)
        and len({row.name for row in named}) == len(named) >= _LEAST_UNKNOWN_ROWS
        and not any(row.is_of_a_document or row.name.islower() for row in named)
        and sum(row.is_sentence for row in named) * 3 <= len(named)
    )
    return panel if own or _is_status(named, titled=titled, set_apart=True) else None


def _is_status(rows: Sequence[Row], *, titled: bool, set_apart: bool) -> bool:
    rows = [row for row in rows if row.value]
    known = [row for row in rows if row.is_status]
    if titled or (len(rows) > 1 and any(_POINTS.search(row.value) for row in known)):
        return bool(known) or len(rows) > 1
    if any(row.is_of_a_document for row in rows) and len(known) * 4 < len(rows) * 3:
        return False
    # Lines that only begin with an emoji are as likely to be a list, or a poem.
    worded = any(any(map(str.isalnum, row.name)) or re.search(r"\d", row.value) for row in known)
    telling = set_apart or any(row.is_condition for row in known)
    spoken = all(row.is_sentence for row in known) and len(known) < 3
    return len(known) >= max(2, len(rows) * 0.4) and worded and telling and not spoken


def _is_introduced(above: str) -> bool:
    return bool(_INTRODUCES.search(above[-20:])) and not re.search("(?i)stat(?:us|s)|状态", above)


def _line_above(text: str, at: int, floor: int = 0) -> tuple[int, str]:
    """The last line with anything on it before this place, and where it starts."""
    while at > floor and text[at - 1].isspace():
        at -= 1
    start = max(text.rfind("\n", floor, at) + 1, floor)
    return start, text[start:at].strip()


def _with_frame(text: str, panel: Panel, floor: int) -> Panel:
    """With the heading and the rule above it, and the marks that fold it away."""
    if text.endswith("||", floor, panel.start) and text.startswith("||", panel.end):
        panel = replace(panel, start=panel.start - 2, end=panel.end + 2)
    start, line = _line_above(text, panel.start, floor)
    if title := status_title(line):
        panel = replace(panel, start=start, title=panel.title or title)
        start, line = _line_above(text, start, floor)
    return replace(panel, start=start) if is_rule(line) else panel


def _bare(text: str, start: int, end: int, *, unfinished: bool) -> Iterator[Panel]:
    """Runs of rows that nothing encloses."""
    if not (unfinished or may_have_rows(text[start:end])):
        return
    run: list[tuple[int, str]] = []
    at, titled, gap = start, False, False
    for line, below in pairwise([*text[start:end].split("\n"), ""]):
        if not line.strip():
            gap = True
        elif (sort := _sort_of(line)) and not (gap and sort == "odd row" and _ends_in_a_row(run)):
            if sort == "title" and not titled and run and not _leads_in(run):
                yield from _from_run(text, run, start)
                run = []
            run.append((at, line))
            titled, gap = titled or sort == "title", False
        elif run and not gap and _goes_on(run[-1][1], line, below, titled=titled):
            run.append((at, line))
        else:
            yield from _from_run(text, run, start)
            run, titled, gap = [], False, False
        at += len(line) + 1
    panels = list(_from_run(text, run, start))
    if unfinished and run and (panels or _may_become_one(run)):
        above, line = _line_above(text, run[0][0], start)
        panels = [Panel("", (), above if _WRAPPER.fullmatch(line) else run[0][0], end)]
    yield from panels


def _sort_of(line: str) -> str:
    if is_rule(line) or is_table_line(line):
        return "frame"
    if status_title(line):
        return "title"
    if rows := cells(line):
        if any(row.is_status for row in rows):
            return "row"
        return "" if rows[-1].is_sentence else "odd row"
    return "frame" if is_heading(line) else ""


def _leads_in(run: Sequence[tuple[int, str]]) -> bool:
    """Whether a heading that follows belongs with it."""
    return is_rule(run[-1][1]) or any(row.is_status for _, one in run[-3:] for row in cells(one))


def _ends_in_a_row(run: Sequence[tuple[int, str]]) -> bool:
    return bool(run) and any(row.value for row in cells(run[-1][1]))


def _goes_on(above: str, line: str, below: str, *, titled: bool) -> bool:
    """An item of a list, or a whole sentence under a name, takes its place from its neighbours."""
    if _is_item(line) and (titled or _is_item(above) or above.rstrip("* ").endswith((":", "："))):
        return True
    return bool(cells(line)) and (titled or _sort_of(above) == _sort_of(below) == "row")


def _is_item(line: str) -> bool:
    return line.lstrip().startswith(("- ", "• ")) and len(line) < 100


def _may_become_one(run: Sequence[tuple[int, str]]) -> bool:
    rows = [row for _, line in run for row in cells(line)]
    telling = any(row.is_status or NAMES_A_SUBJECT.fullmatch(row.name) for row in rows)
    return telling or not (cells(run[0][1]) or any(row.is_sentence for row in rows))


def _from_run(text: str, run: list[tuple[int, str]], floor: int) -> Iterator[Panel]:
    while run and not cells(run[-1][1]) and (is_heading(run[-1][1]) or status_title(run[-1][1])):
        run = run[:-1]
    if not run:
        return
    start, end = run[0][0], run[-1][0] + len(run[-1][1])
    lines = [line for _, line in run]
    title = next(filter(None, map(status_title, lines[:3])), "")
    # What is folded away under another heading may be a secret, and stays folded.
    if not title and any(line.startswith("||") for line in lines):
        return
    above = _line_above(text, start, floor)[1]
    if not title and _is_introduced(above):
        return
    panel = _panel(rows_of("\n".join(lines)), start, end)
    rows = panel.rows
    if (table := list(filter(is_table_line, lines))) and not all(map(is_rule, table)):
        columns = [Row(bare_title(name), "-") for name in table[0].split("|")[2:-1]]
        rows = (*table_rows(table), *(one for one in columns if one.is_condition))
    set_apart = not above or lines[0].lstrip("*`").startswith(_BRACKETS)
    if not _is_status(rows, titled=bool(title), set_apart=set_apart):
        return
    if (tag := _WRAPPER.fullmatch(above)) and text.startswith(f"\n</{tag[1]}>", end):
        start, end = _line_above(text, start, floor)[0], end + len(tag[0]) + 2
        yield replace(panel, start=start, end=end, tag=tag[1], closed=True)
    elif title or table or any(map(is_rule, lines)) or lines[0].lstrip("*`").startswith(_BRACKETS):
        yield panel
    elif _is_plainly_status(rows, opens=not above):
        yield replace(panel, unmarked=True)


def _is_plainly_status(rows: Sequence[Row], *, opens: bool) -> bool:
    known = [row for row in rows if row.value and row.is_status]
    tracked = any(row.is_condition and not _OF_A_READOUT.fullmatch(row.name) for row in known)
    return (opens or tracked) and sum(row.is_sentence for row in known) * 2 <= len(known)
