"""Entries that spell out a tool: as JSON or YAML, in tags, or as labelled lines and markdown.

An entry that becomes a tool is not sent, so it must give a name, a description and fields, and be
about a tool or a function. Whatever else it says joins the description.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from engine.file_fields import Fields
from engine.models.request import Tool
from engine.tavern import tool_forms as forms
from engine.tavern.tool_forms import field_in, is_one_of, read_form, structured
from engine.tavern.tool_tags import forms_in_tags

MAX_ENTRY_LENGTH = 20_000

_Found = tuple[list[Any], str]
"""Forms, and the text that is no part of any."""

_FIELDS_WORD = re.compile(r"param|field|\barg|input|schema|参数|字段", re.IGNORECASE)
_TOOL_WORD = re.compile(r"(?<![a-z])(?:tool|function)s?(?![a-z])|工具|函数", re.IGNORECASE)
_CODE_NAME = re.compile(r"[a-z]+(?:_[a-z0-9]+|[A-Z][a-z0-9]+)+")
_NAME = re.compile(r"\w[\w.-]{0,63}(?: \w+){0,3}")
_FENCED = re.compile(r"```[a-zA-Z5]*\n(.*?)```", re.DOTALL)
_WRAPPER = re.compile(r"^ *</?[\w-]+> *$", re.MULTILINE)
_LABELLED = re.compile(
    r"(?:#+ *|[-*•] +|\d\. *)?[*_]*[\[【]?(?P<label>[^\W\d_]+(?:[ _][^\W\d_]+)?)(?: ?\d+)?"
    r"(?:[\]】][*_]*[:：]?|[*_]* *[:：](?:\*\*|__)?|[*_]*$) *(?P<rest>.*)"
)
_HEADING = re.compile(r"#+ *[*`]*(?P<name>[a-z]\w*)(?:\(\))?[*`]*(?: (?i:tool|function))?")


def may_declare(content: str) -> bool:
    """A quick test that most entries fail, to be made before macros are expanded."""
    return len(content) <= MAX_ENTRY_LENGTH and _FIELDS_WORD.search(content) is not None


@lru_cache(maxsize=256)
def tools_in(text: str, title: str) -> tuple[Tool, ...]:
    if len(text) > MAX_ENTRY_LENGTH:
        return ()
    text = text.replace("\r\n", "\n").strip("\ufeff \n")
    about_tools = _TOOL_WORD.search(f"{title}\n{text}")
    for reader in (_as_data, forms_in_tags, _as_lines):
        found, rest = reader(text)
        tools = [tool for form in found if (tool := _whole(form))]
        if not tools or len(tools) < len(found):
            continue
        if about_tools or all(_CODE_NAME.fullmatch(tool.name) for tool in tools):
            rest = re.sub(r"\n\s*\n", "\n", _WRAPPER.sub("", rest)).strip()
            first = replace(tools[0], description=f"{tools[0].description}\n\n{rest}".strip())
            return (first, *tools[1:])
    return ()


def _whole(form: object) -> Tool | None:
    tool = read_form(form)
    if not (tool and tool.description and tool.parameters["properties"]):
        return None
    name = tool.name.strip("`*\"'“”「」 ").removesuffix("()")
    return replace(tool, name=name) if _NAME.fullmatch(name) else None


def _as_data(text: str) -> _Found:
    found: list[Any] = []

    def take(block: re.Match[str]) -> str:
        found.extend(inside := list(_forms_in(structured(block[1]))))
        return "" if inside else block[0]

    rest = _FENCED.sub(take, text)
    if found:
        return found, rest
    if braces := re.search(r"\[?\s{0,20}\{", text):
        end = text.rfind("]" if braces[0][0] == "[" else "}") + 1
        if found := list(_forms_in(structured(text[braces.start() : end]))):
            return found, f"{text[: braces.start()]}\n{text[end:]}"
    data = structured(_WRAPPER.sub("", text))
    # Labelled lines can pass for YAML, which would lose those that are no part of a form.
    known = (*forms.NAME, *forms.DESCRIPTION, *forms.PARAMETERS, *forms.TOOL_WORDS, "type")
    stray = isinstance(data, dict) and [key for key in data if not is_one_of(key, known)]
    if (stray and len(data) > 1) or re.search(r"(?m)(^|\s)#", text):
        return [], ""
    return list(_forms_in(data)), ""


def _forms_in(data: Any, levels_left: int = 3) -> Iterator[Any]:
    """Looks inside a list, `tools:` and the like, and a mapping from names to forms."""
    if not levels_left:
        return
    if isinstance(data, list):
        for one in data:
            yield from _forms_in(one, levels_left - 1)
    elif Fields(Fields(data).get(*forms.TOOL_WORDS), data).has(*forms.PARAMETERS):
        yield data
    elif isinstance(data, dict):
        for name, inner in data.items():
            for form in _forms_in(inner, levels_left - 1):
                unnamed = form is inner and not Fields(form).has(*forms.NAME, *forms.TOOL_WORDS)
                yield {"name": name, **form} if unnamed else form


@dataclass(slots=True)
class _Draft:
    name: str
    description: list[str] = field(default_factory=list)
    fields: list[str] | None = None
    """The lines under the label for fields, once that has been met."""


def _as_lines(text: str) -> _Found:
    drafts: list[_Draft] = []
    rest: list[str] = []
    for line in filter(str.strip, text.split("\n")):
        draft = drafts[-1] if drafts else None
        among_fields = draft is not None and draft.fields is not None
        labelled = _LABELLED.fullmatch(line.strip())
        label, value = (labelled["label"], labelled["rest"]) if labelled else ("", "")
        # A field may itself be called "name" or "description".
        if among_fields and (line[0].isspace() or re.match(r"[-*•+] |\d\. ", line)):
            label = ""
        heading = _HEADING.fullmatch(line.strip())
        if heading and not is_one_of(label, (*forms.DESCRIPTION, *forms.PARAMETERS, *forms.NAME)):
            label, value = "name", heading["name"]
        if is_one_of(label, (*forms.NAME, *forms.TOOL_WORDS)):
            if draft and not (draft.description or among_fields):
                draft.name = value
            else:
                drafts.append(_Draft(value))
        elif draft is None:
            rest.append(line)
        elif is_one_of(label, forms.PARAMETERS):
            draft.fields = [value] if value else []
        elif is_one_of(label, forms.DESCRIPTION) and not (among_fields and draft.description):
            draft.description.append(value)
        elif not draft.name:
            draft.name = line.strip()
        elif draft.fields is not None:
            draft.fields.append(line)
        elif not _WRAPPER.match(line):
            draft.description.append(line.strip())
    return [_form_of(draft) for draft in drafts], "\n".join(rest)


def _form_of(draft: _Draft) -> dict[str, Any]:
    lines = [line for line in draft.fields or () if not _WRAPPER.match(line)]
    fields, others = _fields_in(lines)
    description = "\n".join(draft.description).strip()
    whole = "\n".join([description, *others]) if description else ""
    return {"name": draft.name, "description": whole, "parameters": fields}


def _fields_in(lines: list[str]) -> tuple[Any, list[str]]:
    """The fields at the start of the lines, and the lines after them."""
    if not lines:
        return None, []
    text = "\n".join(lines)
    if block := _FENCED.match(text.lstrip()) or re.match(r"(?s)\s*(\{.*\})", text):
        return structured(block[1]), text.lstrip()[block.end() :].splitlines()
    if lines[0].lstrip().startswith("|"):
        rows = [line.strip(" |").split("|") for line in lines if line.lstrip().startswith("|")]
        cells = [[cell.strip(" `*") for cell in row] for row in rows]
        table = [dict(zip(cells[0], row, strict=False)) for row in cells[2:]]
        return table, lines[len(rows) :]
    margin = _margin(lines[0])
    count = next((n for n, line in enumerate(lines) if not _within(margin, line)), len(lines))
    if count <= 1:
        return lines[0], lines[1:]
    block_text = "\n".join(lines[:count])
    if re.search(r"(?m)^\s+(?:type|description): ", block_text) and (
        data := structured(block_text)
    ):
        return data, lines[count:]
    fields: list[dict[str, Any]] = []
    for line in lines[:count]:
        if _margin(line) == margin and (one := field_in(line)):
            fields.append(one)
        elif fields:
            fields[-1]["description"] += f" {line.strip()}"
    return fields, lines[count:]


def _margin(line: str) -> tuple[int, bool]:
    """How far in a line begins, and whether with a bullet."""
    return len(line) - len(line.lstrip()), bool(re.match(r"\s*(?:[-*•+] |\d+[.)、])", line))


def _within(margin: tuple[int, bool], line: str) -> bool:
    own = _margin(line)
    return own[0] > margin[0] or (own == margin and (margin != (0, False) or bool(field_in(line))))
