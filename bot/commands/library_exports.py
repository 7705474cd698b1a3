"""`/card export` and `/lore export`."""

import shlex
from typing import Annotated

from bot.commands.cards import Which
from bot.commands.exports import MAX_ATTACHMENT_BYTES
from bot.commands.kit import Arg, Context, command
from bot.commands.lore import Book
from bot.commands.views import Answer, View, counted
from engine.errors import PlayError
from engine.files import MEGABYTE
from engine.play import library_exports
from engine.play.library_exports import CardFormat, ExportedFile


@command("card export")
async def export_card(
    context: Context,
    name: Which,
    format: Annotated[CardFormat, Arg("PNG has the picture too. Both have the lorebook")] = "png",
) -> Answer:
    """Take a card away as a V3 file, for SillyTavern and other apps"""
    made = await library_exports.export_card(context.engine, context.seat, name, format)
    caution = "Download the original: a preview of the picture has no card in it."
    return _view(made, "card", "a V3 card", caution if format == "png" else "")


@command("lore export")
async def export_lorebook(context: Context, book: Book) -> Answer:
    """Take a lorebook away as a World Info file, for SillyTavern and other apps"""
    made = await library_exports.export_lorebook(context.engine, context.seat, book)
    return _view(made, "lore", "World Info")


def _view(made: ExportedFile, group: str, form: str, footer: str = "") -> View:
    if len(made.data) > MAX_ATTACHMENT_BYTES:
        words = ["greenroom", group, "export", made.name, "--to", made.filename]
        raise PlayError(
            f"The file comes to {len(made.data) / MEGABYTE:.1f} MiB, and Discord takes"
            f" {MAX_ATTACHMENT_BYTES / MEGABYTE:g} MiB.",
            remedy="The bot's operator can export it with"
            f" `{shlex.join([*words, '--server', made.server_id])}`",
        )
    entries = counted(made.entries, "lore entry", "lore entries")
    return View(
        " ".join((f"“{made.name}” as {form}, with {entries}.", *made.notes)),
        footer=footer,
        file=(made.filename, made.data),
    )
