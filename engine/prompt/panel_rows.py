"""The lines of a status block as names and values, and how much they look like a status."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from html import unescape

from engine.prompt.markup import html_to_markdown
from engine.prompt.panel_nesting import unnested

_LONGEST_LINE = 600
_DEEPEST_JSON = 4

_EMOJI = "\u2300-\u23ff\u2600-\u27bf\u2b50\U0001f300-\U0001faff"
_FRAME = "\u2500-\u257f"
_RULE = re.compile(rf"[-_*=~—+|: {_FRAME}]{{3,}}")
_MAY_BE_ROW = re.compile(rf"[:：|｜\[【\d{_EMOJI}]")
# A row's mark comes early in its line, before anything that ends a clause.
_BEGINS_A_ROW = rf'[ \t]*+[^\n.!?,;。！？，；"“”:：0-9{_EMOJI}]{{0,48}}+[:：0-9{_EMOJI}]'
_FIRST_ROW, _LATER_ROW = re.compile(_BEGINS_A_ROW), re.compile(rf"\n{_BEGINS_A_ROW}")
_MARGIN = re.compile(rf"(?:[\s>{_FRAME}]|-# |[-•·▸►◆◇*+] )*+")
_BETWEEN_CELLS = re.compile(r"(?<!\|)[|｜│](?!\|)| [·•] |(?<=[\]】]) ?(?=[\[【])")
_IN_A_SERIES = re.compile(
    r"(?:[,;，；、\u3000] ?|(?<! )  ++| (?=[\u4e00-\u9fff]))(?=[^\W\d][\w ']{0,20}+[:：])"
)
_PIPED = re.compile(r"[\[【]([^\[\]【】|｜]{1,32}+)[|｜]([^\[\]【】]++)[\]】] *+")
_QUOTED = re.compile(r"""(?:"[^"]++"|'[^']++')""")
_BRACKETS = {"[": "]", "【": "】", "〔": "〕", "『": "』", "「": "」", "*": "*", "_": "_"}
_NAMED = re.compile(
    r"(?P<name>[^:：.!?,;。！？，；\"“”「」<>]{1,32}+)(?<!\d(?=:\d))[:：](?!//)(?P<value>.*)"
)
_BRACKETED = re.compile(r"[\[【](?P<name>[^\[\]【】:：]{1,20})[\]】](?!\()[:：]?(?P<value>.+)")
_PICTURED = re.compile(
    rf"(?P<name>[{_EMOJI}][{_EMOJI}\ufe0f\u200d]{{0,6}}) ?(?P<value>\w.{{0,60}})"
)
_COUNTED = re.compile(r"(?P<name>[^\W\d]{2,12}) (?P<value>[\d█▓▰■][^a-z]{0,30})")
_ELEMENT = re.compile(r"<([^\W\d][\w-]{0,30})>([^<>\n]{1,600})</\1>")
_TAG_OR_FENCE = re.compile(r"</?[^\W\d][\w-]{0,40}(?: [^<>\n]{0,200})?>|```[a-z]{0,12}")
_WORDS = re.compile(r"[^\W\d_]+")
_HAS_EMOJI = re.compile(f"[{_EMOJI}]")

_SETTING = "time|date|day|location|place|时间|日期|地点|位置|時間|地點"
_CONDITION = (
    "weather|scene|present|season|temperature|mood|emotions?|feelings?|thoughts?|status|condition"
    "|hp|mp|sp|xp|exp|ac|lv|level|health|mana|stamina|energy|sanity|hunger|thirst|fatigue|stress"
    "|affection|affinity|trust|relationship|suspicion|arousal|love|reputation|morale|injuries"
    "|inventory|items|equipment|gold|coins|money|outfit|clothes|clothing|attire|pose|posture"
    "|position|quests?|objective|goal|focus|effects|skills|action|activity|appearance|expression"
    "|天气|天氣|场景|在场|心情|情绪|内心|心声|想法|状态|狀態|生命|血量|体力|法力|灵力|精力|理智"
    "|饥饿|等级|经验|修为|境界|好感|信任|关系|亲密|声望|背包|物品|道具|装备|金币|金钱|银两|灵石"
    "|衣着|穿着|着装|服装|姿势|动作|任务|目标"
)
_OF_SETTING = re.compile(rf"(?<![a-z_-])(?:{_SETTING})(?![a-z_-])", re.IGNORECASE)
_OF_CONDITION = re.compile(rf"(?<![a-z_-])(?:{_CONDITION})(?![a-z_-])", re.IGNORECASE)
_GAUGE = re.compile(r"(?<![\d/])\d{1,6} ?/ ?\d{1,6}(?![\d/])(?! [a-z])|\d%|[█▓░▰▱■□♥❤★]{2}")
_OF_A_DOCUMENT = re.compile(
    r"to|from|cc|re|subject|dear|signed|sender|p\W?s|rsvp|dress code|ingredients|serves|wanted"
    r"|reward|host|port|image|version|url|path|server|error|(?:content|user)-\w+|[a-z]+_\w+"
    r"|[收发寄][件信]人|主题|致|落款|署名|材料|悬赏|赏金",
    re.IGNORECASE,
)
_STATUS_TITLE = re.compile(
    r"(?:[\w'’]{1,20} ){0,3}(?:status|stats|tracker|hud|info(?: ?board)?|inventory|character sheet)"
    r"(?: (?:bar|block|panel|window|screen|update|board|box))?"
    r"|\w{0,8}(?:状态|狀態|属性|面板|信息)[栏欄表板]?",
    re.IGNORECASE,
)
_DECORATION = re.compile(rf"[\s#*_`|:：\[\]【】〔〕『』=~—>{_FRAME}-]+")
_SENTENCE = re.compile(r"""[.!?…~]["”*_)]{0,3}$|[a-z]{2}[.!?] |[。！？]|^[*(（]?["“「]""")


@dataclass(frozen=True, slots=True)
class Row:
    """With no value it heads the rows after it, and with no name it is a remark."""

    name: str
    value: str

    @property
    def is_condition(self) -> bool:
        """Whether it tells what a game keeps track of, and not only when and where."""
        return bool(
            _OF_CONDITION.search(self.name)
            or _GAUGE.search(self.value[:80])
            or (_HAS_EMOJI.search(self.name) and not self.is_sentence)
        )

    @property
    def is_status(self) -> bool:
        return self.is_condition or _OF_SETTING.search(self.name) is not None

    @property
    def is_sentence(self) -> bool:
        return _SENTENCE.search(self.value) is not None

    @property
    def is_of_a_document(self) -> bool:
        """Of a letter, a notice or a configuration file."""
        return _OF_A_DOCUMENT.fullmatch(self.name) is not None


def is_rule(line: str) -> bool:
    return _RULE.fullmatch(line.strip()) is not None


def bare_title(line: str) -> str:
    return _DECORATION.sub(" ", line).strip()


def status_title(line: str) -> str:
    """The words of a heading such as `**📊 Oda's Status**`, if the line is one."""
    if len(line) > 80 or re.search(r"""[.!?,"“。！？，<]|[:：]\W*+\w""", line):
        return ""
    return bare_title(line) if _STATUS_TITLE.fullmatch(" ".join(_WORDS.findall(line))) else ""


def may_have_rows(text: str) -> bool:
    """A quick test, which most prose fails."""
    for mark in "|[｜│【·•":
        if mark in text:
            return True
    return bool(_FIRST_ROW.match(text) or _LATER_ROW.search(text))


def cells(line: str) -> list[Row]:
    """The names and values on one line, or nothing if it has anything else."""
    if len(line) > _LONGEST_LINE or not _MAY_BE_ROW.search(line) or line.endswith((";", "{")):
        return []
    line = _unframed(line)
    pieces = [piece for piece in _BETWEEN_CELLS.split(_unbracketed(line)) if piece.strip()]
    rows = [_cell(piece) for piece in pieces]
    if len(rows) > 1 and sum(row is not None for row in rows) >= max(2, len(rows) - 1):
        return [row or Row("", piece.strip()) for row, piece in zip(rows, pieces, strict=True)]
    return _piped(line) or _series(_unbracketed(line)) or ([row] if (row := _cell(line)) else [])


def _piped(line: str) -> list[Row]:
    """`[Time|Dusk]`, which cards write for their regex scripts."""
    pairs = [] if _PIPED.sub("", line) else _PIPED.findall(line)
    if any(_cell(name) for name, _ in pairs):
        return []
    return [
        Row(name.strip(), " · ".join(map(str.strip, re.split("[|｜]", values))))
        for name, values in pairs
    ]


def _series(line: str) -> list[Row]:
    """`HP: 9/10, Gold: 1,200`. A sentence may have commas and colons too."""
    pieces = _IN_A_SERIES.split(line)
    rows = [row for piece in pieces if (row := _cell(piece))] if len(pieces) > 1 else []
    if len(rows) < len(pieces) or _NAMED.fullmatch(rows[0].value):
        return []
    known = sum(row.is_status or row.value[:1].isdigit() for row in rows)
    spoken = sum(row.is_sentence for row in rows)
    return rows if known > spoken + 1 else []


def _unframed(line: str) -> str:
    line = line.replace("**", "").replace("`", "").strip()
    # A folded paragraph has one of these at each end, and a spoiler within a value has two.
    if line.startswith("||") or line.count("||") == 1:
        line = line.removeprefix("||").removesuffix("||")
    margin = _MARGIN.match(line)
    return line[margin.end() if margin else 0 :].rstrip(" │║┃")


def _unbracketed(text: str) -> str:
    text = text.strip()
    closer = _BRACKETS.get(text[:1])
    return text[1:-1].strip() if closer and text.find(closer, 1) == len(text) - 1 else text


def _cell(text: str) -> Row | None:
    text = _unbracketed(text)
    for pattern in (_BRACKETED, _NAMED, _PICTURED, _COUNTED):
        if found := pattern.fullmatch(text):
            row = Row(found["name"].strip(" *_#[]【】"), _unbracketed(found["value"]))
            if pattern is _COUNTED and not row.is_condition:
                return None
            return row if row.name and row.name.count(" ") < 4 else None
    return None


def table_rows(lines: Sequence[str]) -> list[Row]:
    """A Markdown table: of names and values, of one record, or of a record on each line."""
    head, *body = (
        [cell.strip(" *`") for cell in line.strip().strip("|").split("|")]
        for line in lines
        if not is_rule(line)
    )
    if len(body) == 1 and (len(head) > 2 or all(Row(name, "").is_status for name in head)):
        return [Row(name, value) for name, value in zip(head, body[0], strict=False) if value]
    if len(head) == 2:
        ruled = len(lines) > 1 and is_rule(lines[1])
        return [Row(one[0], " ".join(one[1:])) for one in (body if ruled else [head, *body])]
    return [
        Row(one[0], " · ".join(map(" ".join, zip(head[1:], one[1:], strict=False)))) for one in body
    ]


def is_table_line(line: str) -> bool:
    line = line.strip()
    return line[:1] == line[-1:] == "|" and line.count("|") > 2 and "||" not in line[:2]


def rows_of(body: str) -> list[Row]:
    """All that is known to be within a status block, whatever its form."""
    if (inner := _TAG_OR_FENCE.sub("", body).strip()).startswith("{"):
        try:
            return list(_flattened("", json.loads(inner), 0))
        except (ValueError, RecursionError):
            pass
    body = unnested(body, status_title)
    if "<" in body:
        body = _ELEMENT.sub(r"\n\1: \2\n", html_to_markdown(body))
    rows: list[Row] = []
    table: list[str] = []
    for line in [*unescape(_TAG_OR_FENCE.sub("\n", body)).splitlines(), ""]:
        if is_table_line(line) and (table or not is_rule(line)):
            table.append(line)
            continue
        rows += table_rows(table) if table else []
        table = []
        if line.strip() and not is_rule(line):
            rows += (not status_title(line) and cells(line)) or [_unnamed(line)]
    return _unquoted([row for row in rows if row.name or row.value])


def _unquoted(rows: list[Row]) -> list[Row]:
    """Quotation marks round several values that are no sentences are YAML's, and not speech."""
    bare = [
        replace(one, value=one.value[1:-1]) if _QUOTED.fullmatch(one.value) else one for one in rows
    ]
    plain = sum(new != old and not new.is_sentence for old, new in zip(rows, bare, strict=True))
    return bare if plain > 1 else rows


def is_heading(line: str) -> bool:
    marked = re.fullmatch(r"(?:#{1,4} .+|\*\*[^*]+\*\*|\[[^\]]+\]|【[^】]+】)", line.strip(" |"))
    return bool(marked) and len(line) < 40 and not _SENTENCE.search(bare_title(line))


def _unnamed(line: str) -> Row:
    if is_heading(line) or status_title(line) or line.startswith("## "):
        return Row(bare_title(line), "")
    return Row("", _unbracketed(_unframed(line)))


def _flattened(name: str, value: object, depth: int) -> Iterator[Row]:
    if isinstance(value, dict) and depth < _DEEPEST_JSON:
        yield from [Row(name, "")] if name else []
        for key, inner in value.items():
            yield from _flattened(key, inner, depth + 1)
    else:
        yield Row(name, ", ".join(map(str, value)) if isinstance(value, list) else str(value))
