"""Finds every message, and updates the catalogues: `python -m tests.support.catalogues`."""

import ast
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import get_args

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from engine.locales.catalogues import Domain, Locale, path_of

ROOT = Path(__file__).parents[2]
TRANSLATED = [locale for locale in get_args(Locale) if locale != "en"]
MARKS = ("tr", "trc", "trn", "tr_later", "trc_later")
# These take `of="card"`, and put that word in a sentence of their own.
TAKE_A_NOUN = ("check_length", "checked_name", "pick")

Key = tuple[str | None, str]


@dataclass
class Wanted:
    plural: str | None = None
    files: set[str] = field(default_factory=set)


@cache
def sources() -> dict[str, str]:
    files = sorted(file for package in ("bot", "engine") for file in (ROOT / package).rglob("*.py"))
    return {file.relative_to(ROOT).as_posix(): file.read_text("utf-8") for file in files}


@cache
def tree_of(path: str) -> ast.Module:
    return ast.parse(sources()[path], path)


def called(call: ast.Call) -> str:
    return getattr(call.func, "id", None) or getattr(call.func, "attr", "")


@cache
def calls_in(path: str) -> list[ast.Call]:
    return [node for node in ast.walk(tree_of(path)) if isinstance(node, ast.Call)]


def marking_files() -> list[str]:
    return [path for path, text in sources().items() if "locales" in text or "of=" in text]


def _texts(node: ast.expr) -> list[str]:
    if isinstance(node, ast.IfExp):
        return _texts(node.body) + _texts(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and node.value else []


def _marked(call: ast.Call) -> Iterator[tuple[Key, str | None]]:
    name, first = called(call), [_texts(argument) for argument in call.args[:2]]
    if name in ("tr", "tr_later"):
        yield from (((None, text), None) for text in first[0])
    elif name in ("trc", "trc_later") and first[0]:
        texts = [text for argument in call.args[1:] for text in _texts(argument)]
        yield from (((first[0][0], text), None) for text in texts)
    elif name == "trn" and all(first):
        yield (None, first[0][0]), first[1][0]
    elif name in TAKE_A_NOUN:
        for noun in (keyword.value for keyword in call.keywords if keyword.arg == "of"):
            yield from ((("noun", text), None) for text in _texts(noun))


def messages(paths: list[str] | None = None) -> dict[Key, Wanted]:
    found: dict[Key, Wanted] = {}
    for path in marking_files() if paths is None else paths:
        for call in sorted(calls_in(path), key=lambda call: (call.lineno, call.col_offset)):
            for key, plural in _marked(call):
                wanted = found.setdefault(key, Wanted())
                wanted.plural = wanted.plural or plural
                wanted.files.add(path)
    return found


def commands() -> dict[Key, Wanted]:
    from bot.commands.catalogue import COMMANDS, GROUPS
    from bot.discord.slash import BRANCH_FROM_HERE

    keys: list[Key] = [("menu", BRANCH_FROM_HERE)]
    for name, help in GROUPS.items():
        keys += [("command", name), (None, help)]
    for name, command in COMMANDS.items():
        keys += [("command", name), (None, command.help)]
        for parameter in command.parameters:
            keys += [("parameter", parameter.name), (None, parameter.arg.help)]
            keys += [("choice", choice) for choice in get_args(parameter.kind)]
    return {key: Wanted() for key in keys}


def read(locale: Locale, domain: Domain) -> dict[Key, str | tuple[str, ...]]:
    """Every entry, with its translation or an empty one."""
    if not path_of(locale, domain).exists():
        return {}
    with path_of(locale, domain).open("rb") as file:
        return {
            (one.context, one.id[0] if one.pluralizable else one.id): one.string
            for one in read_po(file)
            if one.id
        }


def write(
    locale: Locale,
    domain: Domain,
    wanted: dict[Key, Wanted],
    translations: dict[Key, str | tuple[str, ...]],
) -> None:
    """With no line numbers or dates, so that it changes only when a message does."""
    header = "# Greenroom's translations. docs/languages.md says how to work on them."
    entries = Catalog(locale, header_comment=header, project="Greenroom", fuzzy=False)
    for (context, text), one in wanted.items():
        local = translations.get((context, text), "")
        forms = (local,) if isinstance(local, str) else local
        entries.add(
            (text, one.plural) if one.plural else text,
            forms if one.plural else forms[0],
            locations=[(path, None) for path in sorted(one.files)],
            context=context,
        ).flags.clear()
    written = io.BytesIO()
    write_po(written, entries, width=0)
    unwanted = ("POT-", "PO-", "Report-", "Last-", "Language-Team", "Generated-", "Project-")
    lines = written.getvalue().decode().rstrip().split("\n")
    end = lines.index("")
    lines[:end] = [line for line in lines[:end] if not line[1:].startswith(unwanted)]
    path_of(locale, domain).parent.mkdir(exist_ok=True)
    whole = path_of(locale, domain).with_suffix(".new")
    whole.write_text("\n".join(lines) + "\n", "utf-8", newline="\n")
    whole.replace(path_of(locale, domain))


if __name__ == "__main__":
    for domain, wanted in (("messages", messages()), ("commands", commands())):
        for locale in TRANSLATED:
            known = read(locale, domain)
            write(locale, domain, wanted, known)
            missing = sum(not any(known.get(key, "")) for key in wanted)
            print(f"{path_of(locale, domain)}: {missing} of {len(wanted)} to translate")
