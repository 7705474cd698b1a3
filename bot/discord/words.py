"""A message's text as people read it."""

import re

import discord

from bot.discord.pairing import own_text

_CUSTOM_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_MENTION = re.compile(r"<((?:@[!&]?|#)\d+)>")


def words_of(message: discord.Message, me: int, original: discord.Message | None = None) -> str:
    """With names for mentions, and none of the bot. A proxy's copy may lack its original's."""
    names: dict[str, str] = {}
    for one in filter(None, (message, original)):
        names |= {f"@{user.id}": user.display_name for user in one.mentions}
        names |= {f"@&{r.id}": "" if r.is_bot_managed() else r.name for r in one.role_mentions}
        names |= {f"#{channel.id}": f"#{channel.name}" for channel in one.channel_mentions}
    names[f"@{me}"] = ""
    text = _MENTION.sub(lambda m: names.get(m[1].replace("!", ""), m[0]), own_text(message))
    return _CUSTOM_EMOJI.sub(r"\1", text)
