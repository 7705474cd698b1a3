"""Writes docs/commands.md from the commands' own declarations."""

from pathlib import Path

from bot.commands.catalogue import COMMANDS

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"

_OPENING = """\
# Commands

Generated from the code. Discord and [the terminal](terminal.md) offer the same commands, and
[Playing](playing.md#who-may-do-what) says who may use each. Arguments in brackets are optional.

| Command | Does | Arguments |
|---|---|---|
"""


def reference() -> str:
    rows = []
    for command in COMMANDS.values():
        names = [p.name if p.required else f"[{p.name}]" for p in command.parameters]
        usage = " ".join([f"/{command.name}", *names])
        arguments = "<br>".join(f"`{p.name}`: {p.arg.help}" for p in command.parameters)
        rows.append(f"| `{usage}` | {command.help} | {arguments} |\n")
    return _OPENING + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
