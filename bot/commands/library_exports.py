"""`/card export` and `/lore export`."""

import shlex
from typing import Annotated

from bot.commands.cards import Which
from bot.commands.exports import MAX_ATTACHMENT_BYTES
from bot.commands.kit import Arg, Context, command
from bot.commands.lore import Book
from bot.commands.views import Answer, View
from engine.errors import PlayError
from engine.files import MEGABYTE
from engine.locales import sentences, tr, trn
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
    caution = tr("Download the original: a preview of the picture has no card in it.")
    return _view(made, "card", tr("a V3 card"), caution if format == "png" else "")


@command("lore export")
async def export_lorebook(context: Context, book: Book) -> Answer:
    """Take a lorebook away as a World Info file, for SillyTavern and other apps"""
    made = await library_exports.export_lorebook(context.engine, context.seat, book)
    return _view(made, "lore", tr("World Info"))


def _view(made: ExportedFile, group: str, form: str, footer: str = "") -> View:
    if len(made.data) > MAX_ATTACHMENT_BYTES:
        words = ["greenroom", group, "export", made.name, "--to", made.filename]
        words += ["--server", made.server_id]
        raise PlayError(
            (
                tr(
                    "The file comes to {size:.1f} MiB, and Discord takes {most:g} MiB.",
                    size=len(made.data) / MEGABYTE,
                    most=MAX_ATTACHMENT_BYTES / MEGABYTE,
                )
            ),
            remedy=tr(
                "The bot's operator can export it with `{items}`",
                items=shlex.join(words),
            ),
        )
    entries = trn("{count:,} lore entry", "{count:,} lore entries", made.entries)
    return View(
        sentences(
            tr("“{name}” as {form}, with {entries}.", name=made.name, form=form, entries=entries),
            *made.notes,
        ),
        footer=footer,
        file=(made.filename, made.data),
    )
