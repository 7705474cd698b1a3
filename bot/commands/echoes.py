"""How an input that was no message is shown to the table."""

from collections.abc import Callable

from engine.story.inputs import Input
from engine.table.choices import ICONS
from engine.table.dice import roll_line, roll_of


def echo_words(said: Input, quote: Callable[[str], str]) -> str:
    """What follows the player's name, in Markdown, with their own words passed through `quote`."""
    return _words(said, quote(said.text), bold="**")


def echo_line(said: Input) -> str:
    """With the player's name, as plain text."""
    return f"{said.name} {_words(said, said.text, bold='')}"


def _words(said: Input, text: str, *, bold: str) -> str:
    if said.kind == "assist":
        return f"asks for {text}"
    words = text if said.kind == "roll" else _chose(said, text)
    roll = roll_of(said)
    return f"{words}\n{roll_line(roll, bold)}" if roll else words


def _chose(said: Input, text: str) -> str:
    details = said.details or {}
    icon, chose = ICONS.get(str(details.get("option"))), "chose"
    if "votes" in details and "voters" in details:
        chose = f"chose for the table ({details['votes']} of {details['voters']} votes)"
    return f"{chose}: {icon} {text}" if icon else f"{chose}: {text}"
