"""Draws the commands' views, and the story's replies, as Discord messages."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import discord

from bot.commands import replies, steering
from bot.commands.echoes import echo_words
from bot.commands.options import option_buttons
from bot.commands.views import Button, Form, Menu, View
from bot.discord import panels
from bot.discord.cues import with_cues
from bot.discord.markdown import length
from bot.discord.sender import TEXT_LIMIT, Outgoing, Voice
from bot.discord.split import close_markup, split_text
from engine.errors import PlayError
from engine.locales import retold, tr
from engine.names import shorten
from engine.play.screen import ShownReply
from engine.play.stage import Draft, Spoken
from engine.prompt.panels import prose_so_far, split_panels
from engine.story.inputs import Input

GREEN = discord.Colour(0x3FA37A)

Voiced = tuple[Outgoing, Voice | None]
"""A message, and whose it is, unless it is the bot's own."""

_ROW = 5
_STYLES = {
    "plain": discord.ButtonStyle.secondary,
    "main": discord.ButtonStyle.primary,
    "danger": discord.ButtonStyle.danger,
}
_MARKUP = re.compile(
    r"(?P<kept>`[/\w][\w /]*`)|[\\*_~|`]|\[(?=[^\]\n]{0,500}\]\()|^(?:#|>|-(?=[# ]))", re.MULTILINE
)
_ESCAPED_ITALICS = re.compile(r"(?<![\\*])\\\*([^\\]+)\\\*(?!\\\*)")


def plain(text: str) -> str:
    """Escape everything but our own `code spans`, so that names are shown as they are spelled."""
    return _MARKUP.sub(lambda match: match["kept"] or f"\\{match[0]}", text)


def components(*rows: Sequence[Button], menu: Menu | None = None) -> discord.ui.View | None:
    """Presses are dispatched by their ids alone, so the view is never kept."""
    view = discord.ui.View(timeout=None)
    if menu:
        view.add_item(_select(menu))
    filled = [row[start : start + _ROW] for row in rows for start in range(0, len(row), _ROW)]
    for number, row in enumerate(filled, start=bool(menu)):
        for button in row:
            view.add_item(
                discord.ui.Button(
                    label=shorten(button.label, 80),
                    custom_id=button.action,
                    style=_STYLES[button.style],
                    emoji=button.emoji,
                    disabled=button.disabled,
                    row=number,
                )
            )
    view.stop()
    return view if view.children else None


def _select(menu: Menu) -> discord.ui.Item[Any]:
    if menu.of_roles:
        return discord.ui.RoleSelect(custom_id=menu.action, placeholder=menu.prompt, row=0)
    options = [
        discord.SelectOption(
            label=shorten(choice.label, 100),
            value=choice.value,
            description=shorten(choice.detail, 100) or None,
        )
        for choice in menu.choices[:25]
    ]
    return discord.ui.Select(custom_id=menu.action, placeholder=menu.prompt, options=options, row=0)


def modal(form: Form) -> discord.ui.Modal:
    drawn = discord.ui.Modal(title=shorten(form.title, 45), custom_id=form.action)
    for blank in form.blanks:
        if len(blank.value) > blank.max_length:
            raise PlayError(
                tr("{label} is too long for one of Discord's forms.", label=blank.label),
                remedy=tr("Give the new text as an argument of the command instead."),
            )
        box: discord.ui.TextInput[Any] = discord.ui.TextInput(
            custom_id=blank.key,
            style=discord.TextStyle.long if blank.long else discord.TextStyle.short,
            default=blank.value or None,
            placeholder=shorten(blank.hint, 100) or None,
            max_length=blank.max_length,
            required=blank.required,
        )
        drawn.add_item(discord.ui.Label(text=shorten(blank.label, 45), component=box))
    drawn.stop()
    return drawn


def message(view: View) -> tuple[Outgoing, list[discord.File]]:
    """A view that does not fit in a message is cut, and attached whole."""
    controls = components(view.buttons, menu=view.menu)
    files = [view.file] if view.file else []
    lines = [plain(view.text), *(f"-# {plain(line)}" for line in view.footer.splitlines() if line)]
    content, embed = "\n".join(lines), None
    if view.title or view.fields or len(content) > TEXT_LIMIT:
        content, (embed, whole) = "", _embed(view)
        if not whole:
            parts = (view.title, view.text, *(f"{name}\n{text}" for name, text in view.fields))
            files.append(("in-full.txt", "\n\n".join(filter(None, parts))))
    attached = [
        discord.File(io.BytesIO(data.encode() if isinstance(data, str) else data), name)
        for name, data in files
    ]
    if view.file and view.alt:
        attached[0].description = view.alt
    if embed and view.file and view.file[0].endswith(".png"):
        embed.set_image(url=f"attachment://{view.file[0]}")
    if embed and view.picture:
        embed.set_thumbnail(url="attachment://picture.png")
        attached.append(discord.File(io.BytesIO(view.picture), "picture.png"))
    return with_cues(Outgoing(content, embed, controls), view), attached


def _embed(view: View) -> tuple[discord.Embed, bool]:
    whole = True

    def cut(text: str, limit: int) -> str:
        nonlocal whole
        text = plain(text[: limit + 1])
        whole &= len(text) <= limit
        return shorten(text, limit)

    embed = discord.Embed(
        title=cut(view.title, 256), description=cut(view.text, 4096), colour=GREEN
    )
    embed.set_footer(text=shorten(view.footer, 400) or None)
    for name, text in view.fields:
        name, text = cut(name, 256), cut(text, 1024)
        text = _ESCAPED_ITALICS.sub(r"*\1*", text) if view.with_actions else text
        if len(embed.fields) == 25 or len(embed) + len(name) + len(text) > 5500:
            return embed, False
        embed.add_field(name=name, value=text, inline=False)
    return embed, whole


def reply(shown: ShownReply) -> list[Voiced]:
    turn, first = shown.turn, shown.spoken[0]
    waiting = tr(
        "-# {name} is waiting. Say something to begin.", name=plain(shorten(first.speaker, 100))
    )
    messages = _with_panels(shown.spoken) or _voiced([replace(first, text=waiting)])
    if shown.controls is None:
        return messages
    listed, choices = option_buttons(turn)
    embed = discord.Embed(description="\n".join(listed), colour=GREEN) if listed else None
    view = components(choices, replies.control_buttons(turn, shown.controls))
    return _ending_with(messages, embed, view)


def draft(writing: Draft) -> list[Voiced]:
    text = prose_so_far(writing.preview)
    if writing.doing or not text.strip():
        text = f"{close_markup(text)}\n-# {retold(writing.doing) or tr('Writing')}…".lstrip()
    current = _voiced([Spoken(writing.speaker, writing.picture, text)])
    stop = components(
        [
            Button(tr("Stop"), replies.stop.id(writing.id), emoji="⏹️"),
            *steering.draft_buttons(writing),
        ]
    )
    return _ending_with([*_with_panels(writing.earlier), *current], None, stop)


def _voiced(spoken: Sequence[Spoken]) -> list[Voiced]:
    return [
        (Outgoing(text), Voice(part.speaker, part.picture))
        for part in spoken
        for text in split_text(close_markup(part.text), TEXT_LIMIT)
    ]


def _with_panels(spoken: Sequence[Spoken]) -> list[Voiced]:
    """Each part's panels are under its last message, if that would also hold them as text."""
    messages: list[Voiced] = []
    for part in spoken:
        prose, found = split_panels(part.text)
        own = [message for message, _ in _voiced([replace(part, text=prose)])]
        for embed in panels.embeds(found, plain):
            if (
                own
                and not own[-1].embed
                and length(own[-1].content) + panels.size(embed) < TEXT_LIMIT
            ):
                own[-1] = replace(own[-1], embed=embed)
            else:
                own.append(Outgoing(embed=embed))
        messages += [(message, Voice(part.speaker, part.picture)) for message in own]
    return messages


def _ending_with(
    messages: Sequence[Voiced], embed: discord.Embed | None, view: discord.ui.View | None
) -> list[Voiced]:
    last, voice = messages[-1]
    if embed and last.embed:
        return [*messages, (Outgoing(embed=embed, view=view), voice)]
    return [*messages[:-1], (Outgoing(last.content, embed or last.embed, view), voice)]


def echo(said: Input) -> list[Outgoing]:
    text = f"**{plain(said.name)}** {echo_words(said, _quoted)}"
    return [Outgoing(part) for part in split_text(text, TEXT_LIMIT)]


def _quoted(words: str) -> str:
    """Only italics are kept, so that no one can have the bot post what looks like a roll."""
    lines = (_ESCAPED_ITALICS.sub(r"*\1*", plain(line)) for line in words.splitlines() if line)
    return "\n> ".join(lines)
