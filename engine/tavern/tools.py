"""The tool protocols that a preset declares, as real tools. A binding's code is never run."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from engine.file_fields import Fields
from engine.files import quoted
from engine.locales import tr
from engine.models.request import Tool, ToolCall
from engine.tavern.preset import Preset
from engine.tavern.tool_forms import read_form, structured
from engine.tavern.tool_prose import Folded as Folded
from engine.tavern.tool_prose import fold
from engine.tavern.tool_text import may_declare, tools_in

MAX_TOOLS = 64
_MAX_NAME_LENGTH = 60
_ENTRY_KEYS = ("identifier", "prompt_identifier", "prompt_id", "id")

Expand = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Protocols:
    tools: tuple[Tool, ...] = ()
    used: frozenset[str] = frozenset()
    """The identifiers of the entries that became tools, and so are not sent as messages."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _Declared:
    identifier: str
    label: str
    tools: tuple[Tool, ...]
    has_code: bool = False


def declared_tools(preset: Preset, expand: Expand) -> Protocols:
    """Those of enabled bindings, and then those that other enabled entries spell out.

    An entry may be expanded and prove to be no tool, so `expand` should leave no trace.
    """
    bound = list(_bound(preset, expand))
    taken = {one.identifier for one in bound if one.tools}
    spelled = [
        _Declared(entry.identifier, entry.name, found)
        for entry in preset.entries
        if entry.enabled and not entry.marker and entry.identifier not in taken
        if may_declare(entry.content) and (found := tools_in(expand(entry.content), entry.name))
    ]
    tools: dict[str, Tool] = {}
    used, notes = set(), []
    for one in (*bound, *spelled):
        label = quoted(one.label)
        if not one.tools:
            notes.append(
                tr(
                    "The tool binding {label} has no form that can be read, and is not used.",
                    label=label,
                )
            )
            continue
        if len(tools) + len(one.tools) > MAX_TOOLS:
            notes.append(
                tr(
                    "{label} is not used as a tool: a preset can have {max_tools}.",
                    label=label,
                    max_tools=MAX_TOOLS,
                )
            )
            continue
        used.add(one.identifier)
        for declared in one.tools:
            tool = _acceptable(declared, number=len(tools) + 1)
            if tools.setdefault(tool.name, tool) is not tool:
                notes.append(
                    tr(
                        "{label} declares {name} again. The first is used.",
                        label=label,
                        name=quoted(tool.name),
                    )
                )
            else:
                notes.append(
                    tr("{label} is sent as the tool {name}.", label=label, name=quoted(tool.name))
                )
        if one.has_code:
            notes.append(tr("The script of {label} is never run.", label=label))
    used &= {entry.identifier for entry in preset.entries if not entry.marker}
    return Protocols(tuple(tools.values()), frozenset(used), tuple(notes))


def folded(text: str, calls: Sequence[ToolCall], protocols: Protocols) -> Folded:
    """The reply with the prose of its calls after it, and their choices and thoughts apart."""
    return fold(text, calls, {tool.name: tool for tool in protocols.tools})


def _bound(preset: Preset, expand: Expand) -> Iterator[_Declared]:
    entries = {entry.identifier: entry for entry in preset.entries}
    prompts = Fields(preset.raw).get("prompts")
    listed = prompts if isinstance(prompts, list) else []
    unordered = {Fields(one).text("identifier") for one in listed} - entries.keys()
    for key, binding in _bindings(preset):
        identifier = key or binding.text(*_ENTRY_KEYS)
        entry = entries.get(identifier)
        off = binding.flag("enabled") is False or binding.flag("disabled")
        if off or identifier in unordered or (entry and not entry.enabled):
            continue
        form = binding.get("form")
        form = structured(form) if isinstance(form, str) else form
        name = binding.text("resolved_name", "name")
        tool = read_form(form, name=name) if isinstance(form, dict) else None
        if tool:
            description = tool.description or (entry.content if entry else "")
            tool = Tool(expand(tool.name), expand(description), _expanded(tool.parameters, expand))
        label = (entry and entry.name) or name or identifier or (tool.name if tool else "")
        yield _Declared(identifier, label, (tool,) if tool else (), bool(binding.get("code")))


def _bindings(preset: Preset) -> list[tuple[str, Fields]]:
    own = Fields(Fields(Fields(preset.raw).get("extensions")).get("SPreset")).get("ToolBindings")
    if isinstance(own, dict):
        return [(key, Fields(one)) for key, one in own.items()]
    return [("", Fields(one)) for one in own] if isinstance(own, list) else []


def _expanded(schema: Any, expand: Expand) -> Any:
    if isinstance(schema, dict):
        return {key: _expanded(value, expand) for key, value in schema.items()}
    if isinstance(schema, list):
        return [_expanded(value, expand) for value in schema]
    return expand(schema) if isinstance(schema, str) and "{{" in schema else schema


def _acceptable(tool: Tool, *, number: int) -> Tool:
    """Providers allow a name only ASCII letters, digits, `_` and `-`."""
    name = re.sub(r"[^\w-]+", "_", tool.name, flags=re.ASCII)[:_MAX_NAME_LENGTH]
    if tool.name.isascii() and re.match("[A-Za-z_]", name):
        return replace(tool, name=name)
    # The preset's other entries call it by its own name, so the model must still be told that.
    return replace(tool, name=f"tool_{number}", description=f"{tool.name}: {tool.description}")
