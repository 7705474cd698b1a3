"""Writes docs/commands.md from the commands' own declarations."""

from collections.abc import Iterator
from pathlib import Path

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption
from typer.main import get_group

from bot.cli.app import app
from bot.commands.catalogue import COMMANDS

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"

_PAGE = """\
# Commands

Generated from the code: the [slash commands](#slash-commands), then the
[command line](#the-command-line). Arguments in brackets are optional.

## Slash commands

Discord and [the terminal](terminal.md) offer the same commands, and
[Hosting](hosting.md#who-may-do-what) says who may use each.

| Command | Does | Arguments |
|---|---|---|
{slash_commands}
## The command line

In a checkout, `python3 start.py` stands for `greenroom`. Every command takes `--help`.

| Command | Does | Arguments |
|---|---|---|
{command_line}"""


def reference() -> str:
    return _PAGE.format(
        slash_commands="".join(_slash_rows()),
        command_line="".join(_command_line_rows(["greenroom"], get_group(app))),
    )


def _slash_rows() -> Iterator[str]:
    for command in COMMANDS.values():
        names = [p.name if p.required else f"[{p.name}]" for p in command.parameters]
        arguments = [f"`{p.name}`: {p.arg.help}" for p in command.parameters]
        yield _row([f"/{command.name}", *names], command.help, arguments)


def _command_line_rows(path: list[str], command: TyperCommand | TyperGroup) -> Iterator[str]:
    if not isinstance(command, TyperGroup) or command.invoke_without_command:
        usage = [_typed(p) if p.required else f"[{_typed(p)}]" for p in command.params]
        yield _row([*path, *usage], command.help, [_explained(p) for p in command.params])
    if isinstance(command, TyperGroup):
        for name, child in sorted(command.commands.items()):
            yield from _command_line_rows([*path, name], child)


def _typed(parameter: TyperArgument | TyperOption) -> str:
    value = parameter.metavar or parameter.name.upper()
    if isinstance(parameter, TyperArgument):
        return value
    return parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]} {value}"


def _explained(parameter: TyperArgument | TyperOption) -> str:
    names = parameter.opts if isinstance(parameter, TyperOption) else [_typed(parameter)]
    default = f" By default `{parameter.default}`." if parameter.default else ""
    return f"`{'`, `'.join(names)}`: {parameter.help}{default}"


def _row(usage: list[str], does: str, arguments: list[str]) -> str:
    cells = (f"`{' '.join(usage)}`", " ".join(does.split()), "<br>".join(arguments))
    # A bar ends a cell even inside code.
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
