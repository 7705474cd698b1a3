"""`/chat export`."""

import shlex
from typing import Annotated, Literal

from bot.commands.kit import Arg, Context, command
from bot.commands.views import Answer, View, counted
from engine.errors import PlayError
from engine.files import MEGABYTE
from engine.play import worlds

# What Discord lets a bot attach in any server.
MAX_ATTACHMENT_BYTES = 10 * MEGABYTE


@command("chat export")
async def export(
    context: Context,
    format: Annotated[Literal["world"], Arg("The world, as a zip of text files")] = "world",
) -> Answer:
    """For hosts: take this chat's world away, with its days, memory and card"""
    made, chat, branch = await worlds.export_here(context.engine, context.seat)
    data = await made.zipped()
    if len(data) > MAX_ATTACHMENT_BYTES:
        words = ["greenroom", "chat", "export", chat.name, "--format", format]
        words += ["--to", made.filename, "--server", chat.server_id, "--branch", branch.name]
        raise PlayError(
            f"The zip comes to {len(data) / MEGABYTE:.1f} MiB, and Discord takes"
            f" {MAX_ATTACHMENT_BYTES / MEGABYTE:g} MiB.",
            remedy=f"The bot's operator can export it with `{shlex.join(words)}`",
        )
    world = made.world
    return View(
        f"“{chat.name}”: {counted(len(world.days), 'day')} and {counted(world.last_turn, 'turn')}."
        f" `greenroom world import` reads it back. {made.warning}".strip(),
        footer="It holds the card, the story's secrets and all that the players wrote.",
        file=(made.filename, data),
    )
