"""The settings of a chat's preset and of its author's note, as hosts type them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, get_args

from engine import typed_values
from engine.errors import PlayError
from engine.files import quoted, storable_text
from engine.locales import commas, tr, tr_later
from engine.names import check_length, name_key, pick
from engine.play.core import Core
from engine.play.presets import InUse, NoPreset, change_options
from engine.play.seat import Seat
from engine.play.settings import Chosen, Setting, read_temperature, read_value
from engine.story.ids import ChatId
from engine.tavern.options import MAX_TOKENS, AuthorNote, PersonaPosition

MAX_NOTE_LENGTH = 4_000
MAX_NOTE_NUMBER = 10_000
_SWITCH = ("on", "off")


@dataclass(frozen=True, slots=True)
class PresetSetting:
    help: str
    choices: tuple[str, ...]
    """Empty for a number."""
    value: Callable[[InUse], str]
    changes: Callable[[InUse, Any], dict[str, Any]]


def _switch(field: str, help: str, words: tuple[str, str] = _SWITCH) -> PresetSetting:
    return PresetSetting(
        help,
        words,
        lambda now: words[not getattr(now.options, field)],
        lambda now, word: {field: word == words[0]},
    )


def _size(field: str, help: str) -> PresetSetting:
    return PresetSetting(
        help,
        (),
        lambda now: f"{getattr(now.sizes, field, 0):,}",
        lambda now, typed: {field: _tokens(typed)},
    )


PRESET_SETTINGS = {
    "extras": _switch(
        "extras", tr_later("Add options, state, days, memory and the content rule at the end")
    ),
    "tools": _switch("tools", tr_later("Send the tools that the preset declares as real tools")),
    "scripts": _switch(
        "scripts", tr_later("Run the regex scripts of the server, the preset and the card")
    ),
    "context": _size("context_tokens", tr_later("Tokens for the prompt and the reply together")),
    "reply": _size("reply_tokens", tr_later("The longest reply, in tokens")),
    "temperature": PresetSetting(
        tr_later("From 0 (steady) to 2 (wild)"),
        (),
        lambda now: f"{now.temperature:g}",
        lambda now, typed: {"temperature": None if _resets(typed) else read_temperature(typed)},
    ),
    "persona": PresetSetting(
        tr_later("Where the persona goes: its marker, above or below the note, or in the chat"),
        get_args(PersonaPosition),
        lambda now: now.options.persona.position,
        lambda now, word: {"persona": now.options.persona.model_dump() | {"position": word}},
    ),
    "order": _switch(
        "own_order", tr_later("For a file whose order SillyTavern ignores"), ("file", "usual")
    ),
}


def preset_setting(name: str) -> tuple[str, PresetSetting]:
    remedy = tr("Choose from: {items}.", items=commas(PRESET_SETTINGS))
    key = pick(name, PRESET_SETTINGS, of="preset setting", remedy=remedy)
    return key, PRESET_SETTINGS[key]


async def change_preset_setting(
    core: Core, seat: Seat, name: str, typed: str, chat_id: ChatId | None = None
) -> InUse:
    key, setting = preset_setting(name)

    def changes(now: InUse) -> dict[str, Any]:
        if now.sizes is None and key != "scripts":
            raise NoPreset
        if not setting.choices:
            return setting.changes(now, typed)
        chosen = Chosen(Setting(key, key, setting.help), "", False, setting.choices)
        return setting.changes(now, read_value(chosen, typed))

    return await change_options(core, seat, changes, chat_id)


async def change_note(
    core: Core, seat: Seat, wanted: Mapping[str, Any], chat_id: ChatId | None = None
) -> AuthorNote:
    """Change these of the note's fields. With no content, there is no note."""
    values = dict(wanted)
    if "content" in values:
        values["content"] = storable_text(values["content"]).strip()
        check_length(values["content"], MAX_NOTE_LENGTH, of="An author's note")
    for name in ("depth", "interval"):
        if not 0 <= values.get(name, 0) <= MAX_NOTE_NUMBER:
            raise PlayError(
                tr(
                    "A note's {name} is a number from 0 to {max_note_number:,}.",
                    name=name,
                    max_note_number=MAX_NOTE_NUMBER,
                )
            )

    def changes(now: InUse) -> dict[str, Any]:
        return {"note": now.options.note.model_dump() | values}

    return (await change_options(core, seat, changes, chat_id)).options.note


def _resets(typed: str) -> bool:
    return name_key(typed_values.unquote(typed)) in ("", "default", "reset", "preset")


def _tokens(typed: str) -> int:
    if _resets(typed):
        return 0
    try:
        tokens = typed_values.token_count(typed_values.unquote(typed))
    except ValueError:
        tokens = 0
    if not 0 < tokens <= MAX_TOKENS:
        raise PlayError(
            tr(
                "{typed} is not a number of tokens from 1 to {max_tokens:,}.",
                typed=quoted(typed),
                max_tokens=MAX_TOKENS,
            ),
            remedy=tr("Write it as 32000 or 32k, or say default for the preset's own."),
        )
    return tokens
