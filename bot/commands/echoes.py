"""How an input that was no message is shown to the table."""

from collections.abc import Callable

from engine.adventure.assists import MANNERS
from engine.locales import tr
from engine.story.inputs import Input
from engine.table.choices import ICONS
from engine.table.dice import roll_line, roll_of


def echo_words(said: Input, quote: Callable[[str], str]) -> str:
    """What follows the player's name, in Markdown, with their own words passed through `quote`."""
    return _words(said, quote(_text(said)), bold="**")


def echo_line(said: Input) -> str:
    """With the player's name, as plain text."""
    return f"{said.name} {_words(said, _text(said), bold='')}"


def _text(said: Input) -> str:
    """Rolls and assists are stored in English, with the player's own words at the end."""
    if said.kind == "roll" and said.text.startswith("rolls "):
        return tr("rolls {dice}", dice=said.text.removeprefix("rolls "))
    manner = MANNERS.get(str((said.details or {}).get("manner")))
    if said.kind == "assist" and manner and said.text.startswith(manner.move):
        return tr(manner.move) + said.text.removeprefix(manner.move)
    return said.text


def _words(said: Input, text: str, *, bold: str) -> str:
    if said.kind == "assist":
        return tr("asks for {text}", text=text)
    words = text if said.kind == "roll" else _chose(said, text)
    roll = roll_of(said)
    return f"{words}\n{roll_line(roll, bold)}" if roll else words


def _chose(said: Input, text: str) -> str:
    details = said.details or {}
    if icon := ICONS.get(str(details.get("option"))):
        text = f"{icon} {text}"
    if "votes" in details and "voters" in details:
        return tr(
            "chose for the table ({votes} of {voters} votes): {text}",
            votes=details["votes"],
            voters=details["voters"],
            text=text,
        )
    return tr("chose: {text}", text=text)
