"""Reads a typed line as a command's name and arguments."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import get_args

from bot.cli.local_file import LocalFile, typed_path
from bot.commands.catalogue import KNOWN_AS
from bot.commands.kit import Command, OnDisk, Parameter, Upload
from engine.errors import PlayError
from engine.files import quoted
from engine.names import name_key

_PHRASE = re.compile(r"""(?:"(.*?)"|“(.*?)”|'(.*?)')(?=\s|\Z)""", re.DOTALL)
_KEY = re.compile(r"(?<!\S)(\w+)[:：]\s*")
_YES, _NO = ("", "true", "yes", "on"), ("false", "no", "off")
# A day's commands and a chapter's share these short names.
_OF_DAY, _OF_CHAPTER = ("day plan", "day end"), ("chapter plan", "chapter end")


def with_short_names(
    commands: Mapping[str, Command], *, adventure: bool = False
) -> dict[str, Command]:
    """Each command also without its first word, where that can mean nothing else."""
    first_call = (*(_OF_CHAPTER if adventure else _OF_DAY), "chat export", "lore edit")
    first_words = {name.split()[0] for name in commands}
    shortened = [(name.partition(" ")[2], one) for name, one in commands.items() if " " in name]
    uses = Counter(short for short, _ in shortened)
    groups = {short.split()[0] for short in uses if " " in short}
    return dict(commands) | {
        short: one
        for short, one in shortened
        if (uses[short] == 1 or one.name in first_call) and short.split()[0] not in first_words
        if short not in groups
    }


def find_command(line: str, commands: Mapping[str, Command]) -> tuple[Command, str]:
    """The command that a line such as "/card load a.png" names, and the rest of the line."""
    typed, rest = "", line[1:]
    group: list[str] = []
    while True:
        word, rest = _first_word(rest)
        typed = f"{typed} {word.lower()}".strip()
        if typed in commands:
            return commands[typed], rest
        if not (inner := [name for name in commands if name.startswith(f"{typed} ")]):
            break
        group = inner
        if not rest:
            raise PlayError(f"`/{typed}` is a group of commands.", remedy=f"Try {_either(group)}.")
    close = (
        [name for name in commands if name == KNOWN_AS.get(typed)]
        or [name for name in commands if name.endswith(f" {typed}")]
        or difflib.get_close_matches(typed, group, n=1, cutoff=0.8)
        or group
        or difflib.get_close_matches(
            f"{typed} {_first_word(rest)[0].lower()}".strip(), commands, n=1, cutoff=0.75
        )
        or difflib.get_close_matches(typed, commands, n=2)
    )
    raise PlayError(
        f"There is no command {quoted('/' + typed)}.",
        remedy=f"Did you mean {_either(close)}?" if close else "`/help` lists them.",
    )


def usage(command: Command) -> str:
    """Shows as `name:` the parameters that plain words do not reach."""
    parts = [f"/{command.name}"]
    for position, parameter in enumerate(command.parameters):
        plain = position == 0 or _leaves_rest(command.parameters[position - 1], parameter)
        word = parameter.name.upper() if plain else f"{parameter.name}:"
        parts.append(word if parameter.required else f"[{word}]")
    return " ".join(parts)


def read_arguments(command: Command, text: str, known: Sequence[str] = ()) -> dict[str, object]:
    """`known` are the first parameter's values, which need no quotes even if they have spaces."""
    if text and command.parameters and (only := command.parameters[0]).arg.verbatim:
        return {only.name: text.removeprefix(f"{only.name}:").strip()}
    leading, texts = _named(command.parameters, text.strip())
    free = [parameter for parameter in command.parameters if parameter.name not in texts]
    while leading:
        if not free:
            raise PlayError(
                f"`/{command.name}` has no use for {quoted(leading)}.",
                remedy=f"It goes: `{usage(command)}`",
            )
        parameter = free.pop(0)
        if parameter.kind is int and free and not parameter.required and leading[0].isalpha():
            continue  # The number was left out, as in "/day diary Ada".
        if free and free[0].arg.bare and leading.lower() in _words_for(free[0]):
            continue  # As in "/export epub day".
        texts[parameter.name], leading = _take(leading, parameter, free[0] if free else None, known)
        known = ()
    for parameter in command.parameters:
        if parameter.required and not texts.get(parameter.name):
            raise PlayError(
                f"`/{command.name}` needs its {parameter.name}.",
                remedy=f"It goes: `{usage(command)}`",
            )
    return {p.name: _value(p, texts[p.name]) for p in command.parameters if p.name in texts}


def spelled_out(choice: str) -> str:
    return "markdown" if choice == "md" else choice


def with_namesakes(error: PlayError, line: str, commands: Mapping[str, Command]) -> PlayError:
    """`/edit` is short for `/lore edit`, which is seldom the one that was meant."""
    if _first_word(line[1:])[0].lower() != "edit":
        return error
    others = [name for name in commands if name.split()[1:] == ["edit"] and name != "lore edit"]
    remedy = f"{error.remedy}\nOr did you mean {_either(others)}?"
    return PlayError(error.problem, remedy=remedy.strip())


def _named(parameters: Sequence[Parameter], text: str) -> tuple[str, dict[str, str]]:
    """The leading text, and each `name:value`. A name that has its value already is only text."""
    unused = [parameter.name for parameter in parameters]
    pieces: dict[str, str] = {}
    name, start, position = "", 0, 0
    while True:
        while phrase := _PHRASE.match(text, position):
            position = len(text) - len(text[phrase.end() :].lstrip())
        if not (key := _KEY.search(text, position)):
            break
        position, found = key.end(), key[1].lower()
        has_leading = bool(pieces.get("", key.start()))
        if found not in unused or (has_leading and found == parameters[0].name):
            continue
        unused.remove(found)
        pieces[name] = text[start : key.start()].strip()
        name, start = found, key.end()
    pieces[name] = text[start:].strip()
    leading = pieces.pop("")
    return leading, {name: _unquoted(value) for name, value in pieces.items()}


def _take(
    text: str, parameter: Parameter, following: Parameter | None, known: Sequence[str]
) -> tuple[str, str]:
    """The parameter's share of the text, and what is left for those that follow."""
    if following is None:
        return _unquoted(text), ""
    if phrase := _PHRASE.match(text):
        rest = text[phrase.end() :].strip()
        if not rest or following.kind is str or rest.lower() in _words_for(following):
            return phrase[phrase.lastindex or 0], rest
    if not _leaves_rest(parameter, following):
        name, _, word = text.rpartition(" ")
        names = set(map(name_key, known))
        chooses = word.lower() in _words_for(following) and name_key(text) not in names
        return (name, word) if chooses and name_key(name) in names else (text, "")
    for name in sorted(known, key=len, reverse=True):
        if whole := re.match(rf"{re.escape(name)}(?:[,，：]\s*|:?\s+|\Z)", text, re.IGNORECASE):
            return name, text[whole.end() :]
    return _first_word(text)


def _leaves_rest(parameter: Parameter, following: Parameter) -> bool:
    return parameter.arg.one_word or following.required


def _words_for(parameter: Parameter) -> tuple[str, ...]:
    return (parameter.name, *_YES, *_NO) if parameter.kind is bool else get_args(parameter.kind)


def _value(parameter: Parameter, text: str) -> object:
    if parameter.kind is str:
        return text
    if parameter.kind is Upload:
        return (OnDisk if parameter.arg.folders else LocalFile.open)(typed_path(text))
    if parameter.kind is int:
        if re.fullmatch(r"[+-]?\d{1,9}", text):
            return int(text)
        wanted = "a whole number"
    elif (word := spelled_out(text.lower())) in _words_for(parameter):
        return word not in _NO if parameter.kind is bool else word
    else:
        wanted = "yes or no" if parameter.kind is bool else " or ".join(_words_for(parameter))
    raise PlayError(f"`{parameter.name}` takes {wanted}, which {quoted(text)} is not.")


def _unquoted(text: str) -> str:
    phrase = _PHRASE.match(text)
    return phrase[phrase.lastindex or 0] if phrase and phrase.end() == len(text) else text


def _first_word(text: str) -> tuple[str, str]:
    word, rest, *_ = [*text.split(maxsplit=1), "", ""]
    return word, rest


def _either(names: Sequence[str]) -> str:
    *others, last = (f"`/{name}`" for name in names)
    return f"{', '.join(others)} or {last}" if others else last
