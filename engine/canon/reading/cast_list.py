"""Finds a script's cast list and splits it into entries."""

import re
from collections.abc import Sequence

from engine.canon.reading.draft import Entry
from engine.canon.reading.headings import heading_of
from engine.canon.reading.standing import standing_of
from engine.canon.reading.words import HAN, is_han, singular, without_form, words_of
from engine.files import one_line

MAX_CAST_LINES = 400
_MAX_LINE_LENGTH = 400

_TITLE = re.compile(
    r"[#\s【\[]*(?:(?:the )?(?:dramatis person(?:ae|æ)|cast(?: of characters| list)?|(?:list of )?"
    r"(?:characters|persons)(?: (?:in|of) the (?:play|drama)| represented)?)"
    r"|(?:登场|出场|主要|剧中)?(?:人\s*物|角色)(?:表|介绍|列表)?|剧中人)[\s.:：】\]]*",
    re.I,
)
_INLINE = re.compile(r"(?:登场|出场|主要)?人\s*物[\s:：]+(\S.*)")
_END = re.compile(
    r"\W*(?:(?:the )?(?:scenes?|time|place|setting|action)\b|(?:re-)?enter |时\s*间|地\s*点"
    r"|布\s*景)"
    r"|[\[〔]",
    re.I,
)
_LABEL = re.compile(r"\(([^():]{1,40}):\)")
_SPLIT = re.compile(
    rf"\t|\s{{2,}}|\s?(?:[,，:：]|——?|--|…+|\.{{3,}}| [-–] )|(?<=[{HAN}])(?:\s|(?=[(（]))"
    r"|(?<=[A-Z]{2}) (?=[a-z(](?![A-Z]+\) [A-Z]))(?!(?:and|de|of) [A-Z]{2})"
)
_BRACE = re.compile(r"[|}]")


def cast_list_in(lines: Sequence[str]) -> tuple[list[Entry], range]:
    """The entries of the first one, and the indexes of the lines that it takes up."""
    for at, line in enumerate(lines):
        if len(line) < 40 and _TITLE.fullmatch(line):
            end = _end(lines, at + 1)
            if entries := _entries(lines, at + 1, end):
                return entries, range(at, end)
        elif at < 20 and (inline := _INLINE.fullmatch(line.strip()[:_MAX_LINE_LENGTH])):
            named = re.findall(r"([^\s、，,；;。()（）]+)(?:[(（]([^()（）]*)[)）])?", inline[1])
            return [
                Entry(name, said, at + 1, at + 1) for name, said in named if words_of(name)
            ], range(at, at + 1)
    return [], range(0)


def _end(lines: Sequence[str], start: int) -> int:
    """At the next heading. With none in sight, or speeches before it, at the first blank line."""
    limit = min(len(lines), start + MAX_CAST_LINES)
    first_blank, speaking = None, set()
    has_begun = False
    for at in range(start, limit):
        line = lines[at].strip()
        if not line:
            if has_begun and first_blank is None:
                first_blank = at
            continue
        heading = heading_of(line)
        if heading and heading.level == "rule" and not has_begun:
            continue
        if heading or _END.match(line):
            return at
        has_begun = True
        name = re.match(r"([^:：(]{1,30})[:：]\s*\S|([^\s,，]{1,30})", line)
        if name and name[1] and name[1] in speaking:
            return first_blank or at
        speaking.add(name and (name[1] or name[2]))
    return first_blank or limit


def _entries(lines: Sequence[str], start: int, end: int) -> list[Entry]:
    entries: list[Entry] = []
    braced: list[Entry] = []
    shared: list[str] = []
    above: tuple[str, int] | None = None
    runs_on = False

    def close_brace() -> None:
        for entry in braced:
            entry.description = one_line(" ".join([entry.description, *shared])).strip(" .,")
            entry.first, entry.last = braced[0].first, braced[-1].last
        braced.clear()
        shared.clear()

    for number, raw in enumerate(lines[start:end], start + 1):
        labels = [one_line(label) for label in _LABEL.findall(raw[:_MAX_LINE_LENGTH])]
        line = _LABEL.sub("", raw[:_MAX_LINE_LENGTH]).strip()
        if line.startswith("*") and line[1:2] != " ":
            break
        line = line.lstrip("-*• ").replace("*", "")
        if _BRACE.search(line):
            name, words = _BRACE.split(line, maxsplit=1)
            if name.strip():
                braced.append(_entry(name.strip(), number))
                entries.append(braced[-1])
            if entries:
                entries[-1].labels += labels
            shared.append(words)
            continue
        close_brace()
        if above and not raw[:1].isspace():
            above = None
        if line and entries and (runs_on or line[0].islower()) and entries[-1].last == number - 1:
            entries[-1].description = f"{entries[-1].description} {line}".strip(" .")
            entries[-1].last = number
        elif line.endswith(":") and not line.isupper() and len(line.split()) > 1:
            above = line[:-1], number
        elif line and not heading_of(line):
            entries.append(_entry(line, number))
            if above and not entries[-1].description:
                entries[-1].description, entries[-1].first = above
        if entries:
            entries[-1].labels += labels
        runs_on = line.endswith((",", ";", "'s", " of", " to", " and", " the"))
    close_brace()
    return [
        entry
        for entry in entries
        if words_of(without_form(entry.name))
        and entry.name[0] not in "(（"
        and len(entry.name) <= 60
    ]


def _entry(line: str, number: int) -> Entry:
    # Chinese lists spread a name of two characters to the width of three.
    line = re.sub(rf"\A([{HAN}])\s+([{HAN}])(?![{HAN}])", r"\1\2", line)
    name, description = [*_SPLIT.split(line, maxsplit=1), ""][:2]
    name = one_line(name).strip(" .;:。")
    description = one_line(description).strip(" .,:;。—-")
    if description.startswith(("(", "（")) and description.endswith((")", "）")):
        description = description[1:-1]
    if re.fullmatch(r"(?:[A-Z]\.){1,3}[A-Z]", description):
        description = ""
    role = re.match(r"(?:An? )?(\w+) (?:to|attend\w+|employed) ", f"{name} {description}")
    if role and not is_han(name) and standing_of(singular(role[1].lower())) != "named":
        name, description = role[1], f"{name} {description}".strip()
    return Entry(name, description, number, number)
