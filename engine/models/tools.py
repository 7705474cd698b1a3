"""A function that a model may call: its declaration, and the checking of what the model sent."""

import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Generic, TypeVar, get_type_hints

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import to_json

from engine.errors import PlayError
from engine.files import one_line
from engine.locales import english, speaking
from engine.models.request import Tool, ToolCall
from engine.models.shapes import read_json
from engine.models.tokens import TOKENS_PER_MESSAGE, estimate_tokens
from engine.names import shorten

C = TypeVar("C")

_LONGEST_NAME = 40
_FAULTS_TOLD = 3
# What a schema needs. All else that pydantic writes would be paid for in every request.
_KEPT = ("type", "description", "enum", "items", "properties", "required")


class BadCall(Exception):
    """Its text goes to the model, and says what to do instead."""


class Arguments(BaseModel):
    """A tool's. Keep them flat and without unions: some providers refuse anything else."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class ExactArguments(Arguments):
    """For a tool that would do the wrong thing if an argument that it lacks were passed over."""

    model_config = ConfigDict(extra="forbid")


@dataclass(frozen=True, slots=True)
class Result:
    text: str
    failed: bool = False


@dataclass(frozen=True, slots=True)
class Function(Generic[C]):
    tool: Tool
    doing: str
    """Tells players what the model is about, and so never holds what it sent."""
    arguments: type[Arguments]
    run: Callable[[C, Any], Awaitable[str]]

    @property
    def looks_up(self) -> bool:
        return self.tool.name.endswith(("_search", "_list", "_get", "_read"))

    def read(self, call: ToolCall) -> Arguments:
        given = read_json(call.arguments) if call.arguments.strip() else {}
        if isinstance(given, str):  # Some servers encode them twice.
            given = read_json(given)
        if not isinstance(given, dict):
            if self.tool.parameters.get("required"):
                raise BadCall("The arguments must be one JSON object.")
            given = {}
        try:
            return self.arguments.model_validate({k: v for k, v in given.items() if v is not None})
        except ValidationError as error:
            if odd := [one["loc"][0] for one in error.errors() if one["type"] == "extra_forbidden"]:
                name = shorten(one_line(str(odd[0])), _LONGEST_NAME)
                known = ", ".join(self.tool.parameters["properties"])
                raise BadCall(f"There is no argument {name!r}. It takes {known}.") from None
            faults = (
                f"{'.'.join(map(str, one['loc']))}: {one['msg'].removeprefix('Value error, ')}"
                for one in error.errors()[:_FAULTS_TOLD]
            )
            raise BadCall(f"{'; '.join(faults)}.") from None


def function(*, doing: str) -> Callable[[Callable[[C, Any], Awaitable[str]]], Function[C]]:
    """Declares `async def name(context, given: SomeArguments)`. Its docstring is for the model."""

    def declare(run: Callable[[C, Any], Awaitable[str]]) -> Function[C]:
        arguments = get_type_hints(run)[list(inspect.signature(run).parameters)[1]]
        schema = _lean(arguments.model_json_schema())
        schema.pop("description", None)
        tool = Tool(run.__name__, one_line(inspect.getdoc(run) or ""), schema)
        return Function(tool, doing, arguments, run)

    return declare


def declared_tokens(tools: Iterable[Tool]) -> int:
    texts = (to_json([one.name, one.description, one.parameters]).decode() for one in tools)
    return sum(estimate_tokens(text) + TOKENS_PER_MESSAGE for text in texts)


def named(functions: Sequence[Function[C]], name: str) -> Function[C] | None:
    """Some models put a namespace before the name."""
    name = name.strip().rpartition(".")[2].lower()
    return next((one for one in functions if one.tool.name == name), None)


async def run_call(functions: Sequence[Function[C]], context: C, call: ToolCall) -> Result:
    """A call that cannot be carried out gets a short result that says why."""
    try:
        if not (found := named(functions, call.name)):
            raise _unknown(shorten(one_line(call.name), _LONGEST_NAME), functions)
        with speaking("en"):
            return Result(await found.run(context, found.read(call)))
    except BadCall as refusal:
        return Result(f"Error: {refusal}", failed=True)
    except PlayError as refusal:
        return Result(f"Error: {english(refusal.problem)}", failed=True)


def _unknown(name: str, functions: Sequence[Function[C]]) -> BadCall:
    near = get_close_matches(name, [one.tool.name for one in functions], n=2)
    hint = f"Did you mean {' or '.join(near)}?" if near else "Use only the tools that you have."
    return BadCall(f"There is no tool {name!r}. {hint}")


def _lean(schema: Mapping[str, Any]) -> dict[str, Any]:
    lean = {key: schema[key] for key in _KEPT if key in schema}
    if "items" in lean:
        lean["items"] = _lean(lean["items"])
    if "properties" in lean:
        lean["properties"] = {name: _lean(one) for name, one in lean["properties"].items()}
    return lean
