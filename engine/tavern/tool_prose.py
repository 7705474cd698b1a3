"""What comes back in the arguments of tool calls, sorted into prose, options and thoughts."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import from_json

from engine.files import storable_text
from engine.models.request import Tool, ToolCall
from engine.models.shapes import read_json
from engine.prompt.clean import tidy_options

_THOUGHT = re.compile(
    r"think|thought|reason|analy[sz]|scratch|\b(?:plan|planning|cot|draft|outline|reflection)\b"
    r"|思考|思维|思路|推理|分析|构思|草稿|大纲|计划"
)
_CHOICES = re.compile(r"option|choice|suggest|next actions|选项|选择|建议")
_PROSE = re.compile(
    r"(?:\b(?:content|text|reply|response|answer|message|narration|narrative|story|prose|body"
    r"|output|dialogue|speech|question|paragraph)s?|正文|回复|回答|内容|文本|叙述|故事|剧情|对话|问题)$"
)
_SAID_TO_BE_THOUGHT = re.compile(
    r"(?i)chain.of.thought|(?:not|never) (?:be )?shown|hidden from|思维链|不会?(?:显示|展示)"
)
_SENTENCE = re.compile(r"""[.!?…。！？][\s*_"”’」』)）]*$|\n|(?:\S+ ){8}|[\u3040-\u9fff]{16}""")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\u[0-9a-fA-F]{0,3}$|\\.?", re.DOTALL)
_ESCAPED = {"\\n": "\n", "\\t": "\t", "\\r": "", "\\": ""}
_MAX_DEPTH = 8
# A shorter piece, such as "No.", may well be said twice.
_SHORTEST_ECHO = 20

_Arguments = list[tuple[str, Any]]


@dataclass(frozen=True, slots=True)
class Folded:
    text: str
    options: tuple[str, ...] = ()
    reasoning: str = ""


@dataclass(slots=True)
class _Sorted:
    prose: list[str]
    options: list[str] = field(default_factory=list)
    thoughts: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    """Short values, such as a mood or a name, that are no prose."""

    def take(self, name: str, value: Any, schema: Any, levels_left: int = _MAX_DEPTH) -> None:
        schema = schema if isinstance(schema, dict) else {}
        words = _words(name)
        if not levels_left or "enum" in schema:
            return
        if _THOUGHT.search(words) or _SAID_TO_BE_THOUGHT.search(str(schema.get("description"))):
            self.thoughts += _texts(value)
        elif _CHOICES.search(words) or (
            isinstance(value, list)
            and not _PROSE.search(words)
            and _CHOICES.search(str(schema.get("description")).lower())
        ):
            self.options += _choices(value)
        elif isinstance(value, dict):
            for key, inner in value.items():
                self.take(key, inner, _properties(schema).get(key), levels_left - 1)
        elif isinstance(value, list):
            for inner in value:
                self.take(name, inner, schema.get("items"), levels_left - 1)
        elif isinstance(value, str) and (text := value.strip()):
            if _PROSE.search(words) or _SENTENCE.search(text):
                self._say(text)
            else:
                self.labels.append(text)

    def _say(self, text: str) -> None:
        """A model may write its reply twice, or begin it in the open and finish it in a call."""
        new = _plain(text)
        for number, old in enumerate(map(_plain, self.prose)):
            if new == old or (new in old and len(new) >= _SHORTEST_ECHO):
                return
            if old and (new.startswith(old) or (old in new and len(old) >= _SHORTEST_ECHO)):
                self.prose[number] = text
                return
        self.prose.append(text)


def fold(text: str, calls: Sequence[ToolCall], tools: Mapping[str, Tool]) -> Folded:
    if not calls:
        return Folded(text)
    found = _Sorted([text.strip()])
    for call in calls:
        tool = tools.get(call.name)
        fields = _properties(tool.parameters) if tool else {}
        words = _words(call.name)
        only_thinks = _THOUGHT.search(words) and not re.search(r"\b(?:and|then|with)\b", words)
        for name, value in _arguments(call.arguments, fields):
            if only_thinks:
                found.thoughts += _texts(value)
            elif isinstance(value, list) and _CHOICES.search(words) and not _PROSE.search(name):
                found.options += _choices(value)
            else:
                found.take(name, value, fields.get(name))
    prose = "\n\n".join(filter(None, found.prose)) or max(found.labels, key=len, default="")
    options = tidy_options([storable_text(option) for option in found.options])
    return Folded(storable_text(prose), options, storable_text("\n\n".join(found.thoughts)))


def _arguments(raw: str, fields: Mapping[str, Any]) -> _Arguments:
    raw = re.sub(r"\A```\w*|```\Z", "", raw.strip()).strip()
    try:
        data = json.loads(raw, strict=False)
    except (ValueError, RecursionError):
        data = _cut_off(raw)
    if isinstance(data, str) and data.lstrip().startswith("{"):
        return _arguments(data, fields)
    if isinstance(data, dict):
        return list(data.items())
    return _sloppy(raw, fields) if data is None else [("text", data)]


def _cut_off(raw: str) -> Any:
    """What sound JSON holds as far as it goes. The parser also stops quietly at a stray quote."""
    try:
        data = from_json(raw, allow_partial="trailing-strings")
    except ValueError:
        return None
    unread = _letters(_unescaped(raw)) - _letters(_unescaped(json.dumps(data)))
    half_a_name = re.search(r'[{,]\s*"(\w*)"?\s*:?\s*\Z', raw)
    return data if unread <= (len(half_a_name[1]) if half_a_name else 0) else None


def _sloppy(raw: str, fields: Mapping[str, Any]) -> _Arguments:
    """Each value runs to the next field's name, so a stray quote in it ends nothing."""
    known = "|".join(map(re.escape, fields)) or "(?!)"
    starts = re.compile(rf"""[{{,\n]\s{{0,20}}(?:["'“]?({known})["'”]?|"(\w+)") ?[:：]""")
    before, *rest = starts.split(raw)
    found: _Arguments = [("text", before)] if any(map(str.isalnum, before)) else []
    for known_name, name, value in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        if (value := value.strip()).startswith(("[", "{")):
            found.append((known_name or name, read_json(value)))
            continue
        quote = value[0] if value.startswith(('"', "'")) else ""
        bare = value.removeprefix(quote).rstrip(",}] \n")
        bare = bare if bare.endswith(f"\\{quote}") else bare.removesuffix(quote)
        found.append((known_name or name, _unescaped(bare)))
    return found


def _unescaped(text: str) -> str:
    def plain(escape: re.Match[str]) -> str:
        if escape[0].startswith("\\u"):
            return str(json.loads(f'"{escape[0]}"')) if len(escape[0]) >= 6 else ""
        return _ESCAPED.get(escape[0], escape[0][1:])

    return _ESCAPE.sub(plain, text)


def _choices(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        listed = read_json(value) if value.lstrip().startswith('["') else None
        value = listed if isinstance(listed, list) else value.splitlines()
    for one in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield max(_texts(one), key=len, default="")


def _texts(value: Any, levels_left: int = _MAX_DEPTH) -> Iterator[str]:
    if isinstance(value, str) and value.strip():
        yield value.strip()
    elif isinstance(value, dict | list) and levels_left:
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner, levels_left - 1)


def _properties(schema: Mapping[str, Any]) -> dict[str, Any]:
    return found if isinstance(found := schema.get("properties"), dict) else {}


def _words(name: str) -> str:
    return re.sub(r"[_\d-]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().strip()


def _plain(text: str) -> str:
    return "".join(text.split())


def _letters(text: str) -> int:
    return sum(map(str.isalpha, text))
