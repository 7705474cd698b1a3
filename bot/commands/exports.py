"""`/chat export`."""

import shlex
from typing import Annotated, Literal

from bot.commands.kit import Arg, Context, command
from bot.commands.views import Answer, View, counted
from engine.errors import PlayError
from engine.files import MEGABYTE
from engine.play import chat_export, worlds
from engine.story.branches import Branch
from engine.story.chats import Chat

# What Discord lets a bot attach in any server.
MAX_ATTACHMENT_BYTES = 10 * MEGABYTE


@command("chat export")
async def export(
    context: Context,
    format: Annotated[
        Literal["world", "tavern"],
        Arg("The world, as a zip of text files, or the chat as a SillyTavern file"),
    ] = "world",
) -> Answer:
    """For hosts: take this chat away, as a whole world or for SillyTavern"""
    return await (_as_tavern(context) if format == "tavern" else _as_world(context))


async def _as_world(context: Context) -> View:
    made, chat, branch = await worlds.export_here(context.engine, context.seat)
    file, world = (made.filename, await made.zipped()), made.world
    _check_fits(file, chat, branch, "world")
    withheld = f" It leaves out {counted(made.whispers_withheld, 'whisper')} of other players'."
    return View(
        f"“{chat.name}”: {counted(len(world.days), 'day')} and {counted(world.last_turn, 'turn')}."
        f" `greenroom world import` reads it back.{withheld * bool(made.whispers_withheld)}"
        f" {made.warning}".strip(),
        footer="It holds the card, the story's secrets and all that the players wrote.",
        file=file,
    )


async def _as_tavern(context: Context) -> View:
    made = await chat_export.export_here(context.engine, context.seat)
    file = (made.filename, made.data)
    _check_fits(file, made.chat, made.branch, "tavern")
    return View(
        f"“{made.chat.name}”: {counted(made.messages, 'message')}. In SillyTavern, import it under"
        " the character's Manage chat files.",
        footer="It holds every swipe, the model's reasoning and all that the players wrote.",
        file=file,
    )


def _check_fits(file: tuple[str, bytes], chat: Chat, branch: Branch, format: str) -> None:
    words = ["greenroom", "chat", "export", chat.name, "--format", format]
    words += ["--to", file[0], "--server", chat.server_id, "--branch", branch.name]
    check_attachable(file[1], "zip" if format == "world" else "file", words)


def check_attachable(data: bytes, what: str, words: list[str]) -> None:
    """`words` are the command line that exports it at any size."""
    if len(data) > MAX_ATTACHMENT_BYTES:
        raise PlayError(
            f"The {what} comes to {len(data) / MEGABYTE:.1f} MiB,"
            f" and Discord takes {MAX_ATTACHMENT_BYTES / MEGABYTE:g} MiB.",
            remedy=f"The bot's operator can export it with `{shlex.join(words)}`",
        )
