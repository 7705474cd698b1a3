"""Draws a reply's status panels as embeds."""

import re
from collections.abc import Callable, Iterator, Sequence

import discord

from bot.discord.markdown import length
from bot.discord.split import split_text
from engine.locales import tr
from engine.names import shorten
from engine.prompt.panel_finding import Panel
from engine.prompt.panel_rows import Row

GREY = discord.Colour(0x8A9199)

# An embed this long still fits in a message as text, where the bot may not embed.
_MOST_LENGTH = 1700
_VALUE_LIMIT = 780
# A phone stacks fields, two lines to each, so a longer list is drawn a line to a row.
_MOST_FIELDS = 6
_MOST_SECTIONS = 25
_SHORT = 30
_SPOILER = re.compile(r"\|\|(.+?)\|\|")

Escape = Callable[[str], str]


def embeds(panels: Sequence[Panel], plain: Escape) -> list[discord.Embed]:
    """As few as will hold them. Whatever the model wrote is passed through `plain`."""
    if not panels:
        return []

    def escaped(text: str) -> str:
        pieces = (plain(piece).replace("<", "\\<") for piece in _SPOILER.split(text))
        return "||".join(pieces)

    rows = list(panels[0].rows)
    for panel in panels[1:]:
        rows += [Row(panel.title or tr("Status"), ""), *panel.rows]
    drawn = [discord.Embed(title=escaped(shorten(panels[0].title, 60)) or None, colour=GREY)]
    for name, text, inline in _fields(rows, escaped):
        embed = drawn[-1]
        if size(embed) + length(name + text) > _MOST_LENGTH or len(embed.fields) == _MOST_SECTIONS:
            drawn.append(embed := discord.Embed(colour=GREY))
        if name or embed.fields:
            embed.add_field(name=name or "\u200b", value=text, inline=inline)
        else:
            embed.description = f"{embed.description or ''}\n{text}".strip()
    return drawn


def size(embed: discord.Embed) -> int:
    """Its length as text."""
    texts = [embed.title, embed.description]
    texts += [text for field in embed.fields for text in (field.name, field.value)]
    return sum(length(text) + 5 for text in texts if text)


def _fields(rows: Sequence[Row], escaped: Escape) -> Iterator[tuple[str, str, bool]]:
    """Each one's name, its text, and whether it may stand beside another."""
    if len(rows) <= _MOST_FIELDS and all(row.name and row.value for row in rows):
        sections = [(row.name, [escaped(row.value)]) for row in rows]
    else:
        sections = [("", [])]
        for row in rows:
            if not row.value and (sections[-1][1] or not sections[-1][0]):
                sections.append((row.name, []))
            else:
                name = f"**{escaped(row.name)}** " if row.name else ""
                sections[-1][1].append(f"{name}{escaped(row.value)}".strip())
    for name, lines in sections:
        texts = split_text("\n".join(lines), _VALUE_LIMIT) or ["—"] * bool(name)
        for number, text in enumerate(texts):
            yield "" if number else escaped(shorten(name, 60)), text, len(text) <= _SHORT
