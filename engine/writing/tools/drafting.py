"""The tools that write the reply: a draft, its seal, and a question with buttons."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, BeforeValidator, Field
from pydantic.json_schema import SkipJsonSchema
from pydantic_core import from_json

from engine.files import storable_text
from engine.models.request import ToolCall
from engine.models.shapes import read_json
from engine.models.tools import Arguments, BadCall, ExactArguments, function, named
from engine.names import counted
from engine.prompt.clean import MAX_OPTIONS, tidy_options
from engine.writing.revising.edits import replaced
from engine.writing.tools.desk import Desk

_TEXT = ("text", "content", "draft", "reply")
_LABELS = ("label", "text", "option", "title", "value")
_ESCAPED_TWICE = re.compile(r'\\n(?![a-z])|\\"')
_UNSEALED = "Edit it, or call draft_seal."


def _listed(options: Any) -> Any:
    """Models also send them as objects, as lines, and as JSON inside a text."""
    if isinstance(options, str):
        options = read_json(options) if options.lstrip().startswith("[") else options.splitlines()
    if not isinstance(options, list):
        return options
    return [
        next(filter(None, map(one.get, _LABELS)), one) if isinstance(one, dict) else one
        for one in options
    ]


def _unescaped(text: str) -> str:
    """Some models escape twice, which leaves no real line break or bare quotation mark."""
    if "\n" in text or not _ESCAPED_TWICE.search(text) or text.count('"') > text.count('\\"'):
        return text
    return text.replace("\\n", "\n").replace('\\"', '"')


class Text(ExactArguments):
    text: Annotated[str, AfterValidator(_unescaped)] = Field(validation_alias=AliasChoices(*_TEXT))
    seal: bool = False


class Last(Arguments):
    """Undeclared, but a model may give its reply to the seal."""

    text: SkipJsonSchema[str] = Field("", validation_alias=AliasChoices(*_TEXT))


class Replacement(ExactArguments):
    old: str = Field(validation_alias=AliasChoices("old", "old_string", "old_text", "find"))
    new: str = Field(validation_alias=AliasChoices("new", "new_string", "new_text", "replace"))


class Question(Arguments):
    question: str = Field("", validation_alias=AliasChoices("question", "prompt", "text"))
    options: Annotated[list[str], BeforeValidator(_listed)] = Field(
        validation_alias=AliasChoices("options", "choices")
    )


@function(doing="Writing")
async def draft_write(desk: Desk, given: Text) -> str:
    """Write the reply, in place of any draft. With seal true it is sent at once."""
    return _keep(desk, given, given.text)


@function(doing="Writing")
async def draft_append(desk: Desk, given: Text) -> str:
    """Add a paragraph to the draft."""
    return _keep(desk, given, _appended(desk.text, given.text))


@function(doing="Revising the draft")
async def draft_edit(desk: Desk, given: Replacement) -> str:
    """Replace one exact passage of the draft."""
    desk.draft = replaced(_begun(desk), given.old, given.new)
    return f"Changed. {_UNSEALED}"


@function(doing="Reading the draft")
async def draft_read(desk: Desk, _: Arguments) -> str:
    """Read the draft."""
    return _begun(desk)


@function(doing="Writing")
async def draft_seal(desk: Desk, given: Last) -> str:
    """Send the draft. Ends your turn."""
    desk.draft, desk.sealed = desk.draft or given.text, True
    return ""  # The model reads a result only if the seal did not count, and is then told why.


@function(doing="Writing")
async def ask(desk: Desk, given: Question) -> str:
    """Put a decision to the players as 2-4 buttons under the reply. Ends your turn."""
    if not (options := tidy_options(given.options))[1:]:
        raise BadCall(f"Give two to {MAX_OPTIONS} different options.")
    desk.question, desk.options, desk.sealed = given.question.strip(), options, True
    return ""


WRITERS = (draft_write, draft_append)
TOOLS = (*WRITERS, draft_edit, draft_read, draft_seal, ask)


def so_far(desk: Desk, calls: Iterable[ToolCall]) -> str:
    """The draft as these calls will leave it. The last may be unfinished."""
    draft = desk.draft
    for call in calls:
        if (writer := named(WRITERS, call.name)) and (text := _text_in(call.arguments)):
            draft = text if writer is draft_write else _appended(draft or desk.said, text)
    return draft


def _text_in(arguments: str) -> str:
    with suppress(ValueError):
        given = from_json(storable_text(arguments), allow_partial="trailing-strings")
        if isinstance(given, dict):
            texts = (given[key] for key in _TEXT if isinstance(given.get(key), str))
            return _unescaped(next(texts, ""))
    return ""


def _appended(draft: str, text: str) -> str:
    """Text that begins with a space or a mark of its own goes on where the draft stops."""
    goes_on = draft[-1:].isspace() or text[:1].isspace() or text[:1] in ",.;:!?，。；！？"
    return draft + text if goes_on or not draft else f"{draft}\n\n{text}"


def _keep(desk: Desk, given: Text, draft: str) -> str:
    if not given.text.strip():
        raise BadCall("text is empty.")
    desk.draft, desk.sealed = draft, desk.sealed or given.seal
    return f"The draft has {counted(len(draft), 'character')}. {_UNSEALED}"


def _begun(desk: Desk) -> str:
    if not desk.text:
        raise BadCall("There is no draft yet. Call draft_write.")
    return desk.text
