"""Tools that are spelled out in tags, which need not be well-formed XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from engine.file_fields import Fields
from engine.tavern import tool_forms as forms
from engine.tavern.tool_forms import is_one_of

_TAG = re.compile(r"<(?P<end>/?)(?P<name>\w[\w-]*+)(?P<attributes>[^<>]*+)>")
_ATTRIBUTE = re.compile(r"""(?<![\w-])([\w-]++) ?= ?["“']([^"”]*?)["”'](?=[\s/]|$)""")
_FIELD_TAGS = ("parameter", "param", "field", "argument", "arg", "property", "参数", "字段")
_MAX_DEPTH = 12


@dataclass(slots=True)
class _Element:
    name: str
    attributes: dict[str, str]
    start: int
    inside: int
    end: int = 0
    text: str = ""
    children: list["_Element"] = field(default_factory=list)

    def facts(self) -> dict[str, Any]:
        return {child.name: child.text for child in self.children} | self.attributes


def forms_in_tags(text: str) -> tuple[list[Any], str]:
    """The forms, and the text outside them."""
    found, rest, position = [], [], 0
    for element, form in _forms(_elements(text), text):
        found.append(form)
        rest.append(text[position : element.start])
        position = element.end
    return found, "\n".join([*rest, text[position:]])


def _elements(text: str) -> list[_Element]:
    """A tag that is never closed, such as `<user>`, is only text."""
    stack = [_Element("", {}, 0, 0)]
    for tag in _TAG.finditer(text):
        if not tag["end"]:
            attributes = dict(_ATTRIBUTE.findall(tag["attributes"]))
            element = _Element(tag["name"].lower(), attributes, tag.start(), tag.end(), tag.end())
            if tag["attributes"].endswith("/"):
                stack[-1].children.append(element)
            elif len(stack) < _MAX_DEPTH:
                stack.append(element)
        elif tag["name"].lower() in (one.name for one in stack):
            while (element := stack.pop()).name != tag["name"].lower():
                stack[-1].children += element.children
            element.text, element.end = text[element.inside : tag.start()].strip("\n"), tag.end()
            stack[-1].children.append(element)
    return [child for element in stack for child in element.children]


def _forms(elements: list[_Element], text: str) -> Iterator[tuple[_Element, dict[str, Any]]]:
    for element in elements:
        lists = [one for one in element.children if is_one_of(one.name, forms.PARAMETERS)]
        fields = [one for one in element.children if one.name in _FIELD_TAGS and one.attributes]
        if not (lists or fields):
            yield from _forms(element.children, text)
            continue
        fields = fields or lists[0].children
        listed = [_field(one) for one in fields] or lists[0].text
        known = (*forms.NAME, *forms.DESCRIPTION, *forms.PARAMETERS, *_FIELD_TAGS)
        rest, position = [], element.inside
        for child in (one for one in element.children if is_one_of(one.name, known)):
            rest.append(text[position : child.start].strip())
            position = child.end
        rest.append(text[position : text.rfind("<", 0, element.end)].strip())
        facts = Fields(element.facts())
        description = "\n".join(filter(None, [facts.text(*forms.DESCRIPTION), *rest]))
        name = facts.text(*forms.NAME)
        yield element, {"name": name, "description": description, "parameters": listed}


def _field(element: _Element) -> dict[str, Any]:
    named = {} if element.name in _FIELD_TAGS else {"name": element.name}
    said = {} if element.children else {"description": element.text}
    return named | said | element.facts()
