"""The macros that give a value: each one's name, how many arguments it takes, and what it reads."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from engine.file_fields import plain_name
from engine.prompt import macro_time
from engine.prompt.macro_limits import MAX_INSERTED_CHARS
from engine.prompt.macro_variables import text_of

if TYPE_CHECKING:
    from engine.prompt.macros import Scope


class Definition(NamedTuple):
    value: Callable[..., str | None]
    """Takes the scope and the arguments. None leaves the macro as it was written."""
    least: int = 0
    most: int = 0
    steady: bool = False
    """Gives the same on every turn, while the names stay the same."""


_START = re.compile("<START>", re.IGNORECASE)
_COUNT = re.compile(r"[0-9]{1,9}")

# Each of a scope's fields, and the macros that insert it.
FIELDS = {
    "description": ("description", "chardescription"),
    "personality": ("personality", "charpersonality"),
    "scenario": ("scenario", "charscenario"),
    "persona": ("persona",),
    "example_dialogue": ("mesexamplesraw", "exampledialogue"),
    "system_prompt": ("charprompt", "systemprompt"),
    "post_history_instructions": ("charinstruction", "charjailbreak"),
    "depth_prompt": ("chardepthprompt",),
    "creator_notes": ("charcreatornotes", "creatornotes"),
    "character_version": ("charversion", "version"),
    "first_message": ("charfirstmessage", "greeting"),
    "authors_note": ("authorsnote",),
    "summary": ("summary",),
}
_FIELD_OF = {name: field for field, names in FIELDS.items() for name in names}
_FIELD_OF["mesexamples"] = "example_dialogue"

# These belong to text completion, image generation and settings that do not exist here.
_EMPTY = """
    noop else defaultsystemprompt charauthorsnote defaultauthorsnote chatseparator chatstart
    charprefix charnegativeprefix instructstorystringprefix instructstorystringsuffix
    instructuserprefix instructusersuffix instructassistantprefix instructassistantsuffix
    instructseparator instructsystemprefix instructsystemsuffix instructfirstassistantprefix
    instructlastassistantprefix instructfirstuserprefix instructlastuserprefix instructstop
    instructuserfiller instructsysteminstructionprefix
"""
_CONSTANTS = {
    **dict.fromkeys(_EMPTY.split(), ""),
    "ismobile": "false",
    "reasoningprefix": "<think>",
    "reasoningsuffix": "</think>",
    "reasoningseparator": "\n",
}


def definition_of(name: str) -> Definition | None:
    if name in _DEFINITIONS:
        return _DEFINITIONS[name]
    plain = plain_name(name)
    return _DEFINITIONS[plain] if plain in _FIELD_OF and plain != "systemprompt" else None


def field_name(name: str) -> str:
    """The key in a scope's `fields` for any of the names that a field goes by."""
    return name if name in FIELDS else _FIELD_OF.get(plain_name(name), plain_name(name))


def _constant(text: str) -> Definition:
    return Definition(lambda _: text, steady=True)


def _repeated(character: str) -> Definition:
    def value(_: "Scope", count: str = "1") -> str | None:
        return character * min(int(count), MAX_INSERTED_CHARS) if _COUNT.fullmatch(count) else None

    return Definition(value, 0, 1, steady=True)


def _field(name: str) -> Definition:
    return Definition(lambda scope: scope.card_field(name))


def _greeting(scope: "Scope", index: str = "0") -> str | None:
    if not _COUNT.fullmatch(index):
        return None
    return scope.card_field(f"first_message_{int(index)}" if int(index) else "first_message")


def _examples(scope: "Scope") -> str:
    blocks = _START.split(scope.card_field("example_dialogue"))
    scope.allowance.step(len(blocks))
    return "".join(f"<START>\n{block.strip()}\n" for block in blocks if block.strip())


def _last(role: str | None) -> Definition:
    def value(scope: "Scope") -> str:
        for said in reversed(scope.messages):
            if role in (None, said.role):
                return said.text
            if not scope.allowance.step():
                break
        return ""

    return Definition(value)


def _of_messages(value: Callable[["Scope"], object]) -> Definition:
    return Definition(lambda scope: str(value(scope)) if scope.messages else "")


def _idle(scope: "Scope") -> str:
    # The newest message is the one being answered, so the wait is counted from before it.
    for index in range(len(scope.messages) - 2, -1, -1):
        said = scope.messages[index]
        if said.role == "user" and said.sent_at:
            return macro_time.duration(said.sent_at, scope.now)
        if said.role == "user" or not scope.allowance.step():
            break
    return "just now"


def _date(notation: str) -> Definition:
    return Definition(lambda scope: macro_time.formatted(scope.now, notation))


def _formatted(scope: "Scope", notation: str) -> str | None:
    scope.allowance.step(2 * len(notation))
    return macro_time.formatted(scope.now, notation)


def _difference(scope: "Scope", left: str, right: str) -> str | None:
    scope.allowance.step(20)
    return macro_time.difference(left, right)


def _variable(verb: str, *, shared: bool) -> Definition:
    def value(scope: "Scope", *arguments: str) -> str:
        return str(getattr(scope.variables_of(shared=shared), verb)(*arguments))

    count = 2 if verb in ("set", "add") else 1
    return Definition(value, count, count)


_DEFINITIONS: dict[str, Definition] = {
    **{name: _constant(text) for name, text in _CONSTANTS.items()},
    "newline": _repeated("\n"),
    "space": _repeated(" "),
    "reverse": Definition(lambda _, text: text[::-1], 1, 1, steady=True),
    "banned": Definition(lambda _, word: "", 1, 1, steady=True),
    "user": Definition(lambda scope: scope.user, steady=True),
    **dict.fromkeys(("char", "bot"), Definition(lambda scope: scope.char, steady=True)),
    **dict.fromkeys(
        ("group", "groupnotmuted", "charifnotgroup"),
        Definition(lambda scope: ", ".join(scope.cast) or scope.char),
    ),
    "notchar": Definition(
        lambda scope: ", ".join(
            [*(name for name in scope.cast if name != scope.char), *(scope.players or [scope.user])]
        )
    ),
    **{name: _field(field) for name, field in _FIELD_OF.items()},
    **dict.fromkeys(FIELDS["first_message"], Definition(_greeting, 0, 1)),
    "mesexamples": Definition(_examples),
    "outlet": Definition(lambda scope, name: scope.outlets.get(name, ""), 1, 1),
    "input": Definition(lambda scope: scope.input),
    "lastmessage": _last(None),
    "lastusermessage": _last("user"),
    "lastcharmessage": _last("assistant"),
    "lastmessageid": _of_messages(lambda scope: len(scope.messages) - 1),
    "allchatrange": _of_messages(lambda scope: f"0-{len(scope.messages) - 1}"),
    **dict.fromkeys(
        ("firstincludedmessageid", "firstdisplayedmessageid"), _of_messages(lambda _: 0)
    ),
    **dict.fromkeys(
        ("lastswipeid", "currentswipeid"), _of_messages(lambda scope: scope.swipe_id + 1)
    ),
    "time": Definition(lambda scope, zone="": macro_time.clock(scope.now, zone), 0, 1),
    "date": _date("LL"),
    "weekday": _date("dddd"),
    "isotime": _date("HH:mm"),
    "isodate": _date("YYYY-MM-DD"),
    "datetimeformat": Definition(_formatted, 1, 1),
    **dict.fromkeys(("idleduration", "idle_duration"), Definition(_idle)),
    "timediff": Definition(_difference, 2, 2),
    "model": Definition(lambda scope: scope.model),
    "lastgenerationtype": Definition(lambda scope: scope.generation),
    **dict.fromkeys(
        ("maxprompt", "maxprompttokens"),
        Definition(lambda scope: str(scope.context_tokens - scope.reply_tokens)),
    ),
    **dict.fromkeys(
        ("maxcontext", "maxcontexttokens"), Definition(lambda scope: str(scope.context_tokens))
    ),
    **dict.fromkeys(
        ("maxresponse", "maxresponsetokens"), Definition(lambda scope: str(scope.reply_tokens))
    ),
    "hasextension": Definition(lambda _, name: text_of(name.lower() == "regex"), 1, 1),
    **{
        f"{verb}{kind}var": _variable(verb, shared=bool(kind))
        for verb in ("get", "set", "add", "inc", "dec", "has", "delete")
        for kind in ("", "global")
    },
}
