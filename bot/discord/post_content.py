"""Adapts a post's text to the place it goes: a name line, a folded embed, no link previews."""

import re

import discord
import regex

from bot.discord.markdown import LINK, clip, length
from bot.discord.split import MESSAGE_LIMIT, split_text
from bot.discord.webhooks import NAME_LIMIT, readable_name
from engine.locales import tr, tr_later

_NAME_LINE_LIMIT = 100
_MISSING_EMBED = tr_later("\n-# Allow me Embed Links to show the rest.")
_SHORTEST_FOLD = 20

TEXT_LIMIT = MESSAGE_LIMIT - _NAME_LINE_LIMIT - len(_MISSING_EMBED)

_MARKDOWN = re.compile(r"[\\*_~|`<\[]")
_NAME_LINE = re.compile(r"\*\*(?:\\.|[^*\\\n])+\*\*\n")
_CODE_OR_LINK = regex.compile(rf"```.*?```|`[^`\n]*`|(?<!<)(?P<link>{LINK})", regex.DOTALL)


def with_name_line(content: str, name: str) -> str:
    """Say who is speaking, in a post that shows the bot's own name."""
    name = readable_name(name)
    limit = NAME_LIMIT
    while length(line := _name_line(clip(name, limit))) > _NAME_LINE_LIMIT:
        limit -= 1
    return (line + content).rstrip()


def has_name_line(content: str) -> bool:
    return _NAME_LINE.match(content) is not None


def with_embed_as_text(content: str, embed: discord.Embed) -> str:
    """Append what an embed says. If some of it does not fit, say which permission is missing."""
    lines = [embed.author.name, embed.title and f"**{embed.title}**", embed.description]
    lines += [f"**{field.name}**\n{field.value}" for field in embed.fields]
    lines.append(embed.footer.text and f"-# {embed.footer.text}")
    text = "\n".join(line for line in lines if line)
    head = f"{content}\n\n" if content else ""
    if text and length(head + text) <= MESSAGE_LIMIT:
        return head + text
    room = MESSAGE_LIMIT - length(head + tr(_MISSING_EMBED))
    if text and room >= _SHORTEST_FOLD:
        content = head + split_text(text, room)[0]
    return _if_it_fits((content + tr(_MISSING_EMBED)).lstrip(), otherwise=content)


def has_link(content: str) -> bool:
    return "://" in content


def with_quiet_links(content: str) -> str:
    """Put links in angle brackets, which stops their previews and leaves our own embed alone."""
    quiet = _CODE_OR_LINK.sub(lambda found: f"<{found[0]}>" if found["link"] else found[0], content)
    return _if_it_fits(quiet, otherwise=content)


def _name_line(name: str) -> str:
    return "**" + _MARKDOWN.sub(r"\\\g<0>", name) + "**\n"


def _if_it_fits(content: str, *, otherwise: str) -> str:
    return content if length(content) <= MESSAGE_LIMIT else otherwise
