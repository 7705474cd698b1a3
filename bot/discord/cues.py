"""What only Discord can add to a view: a countdown that runs by itself, and a ping."""

from dataclasses import replace

from bot.commands.views import View
from bot.discord.sender import Outgoing


def with_cues(drawn: Outgoing, view: View) -> Outgoing:
    if view.deadline:
        # Each reader's client counts it down, so the post needs no edits.
        countdown = f"{view.deadline.words} <t:{round(view.deadline.at)}:R>."
        if drawn.embed:
            drawn.embed.description = f"{drawn.embed.description or ''}\n\n{countdown}".strip()
        else:
            first, newline, rest = drawn.content.partition("\n")
            drawn = replace(drawn, content=f"{first} {countdown}{newline}{rest}")
    if pings := tuple(int(one) for one in view.pings if one.isdecimal()):
        mentions = " ".join(f"<@{one}>" for one in pings)
        drawn = replace(drawn, content=f"{drawn.content} {mentions}", pings=pings)
    return drawn
