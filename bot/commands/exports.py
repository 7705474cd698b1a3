"""`/chat export`."""

import shlex
from dataclasses import replace
from typing import Annotated, Literal, get_args

from bot.commands.author import hidden_notice
from bot.commands.kit import Arg, Context, command
from bot.commands.views import Answer, View
from engine.errors import PlayError
from engine.files import MEGABYTE
from engine.locales import sentences, tr, trn
from engine.play import chat_export, worlds
from engine.play.room import books
from engine.story.branches import Branch
from engine.story.chats import Chat
from engine.writing.book.manuscript import Division

# What Discord lets a bot attach in any server.
MAX_ATTACHMENT_BYTES = 10 * MEGABYTE
BOOK_FORMATS = get_args(books.Format)


@command("chat export")
async def export(
    context: Context,
    format: Annotated[
        Literal["world", "tavern", "epub", "markdown"],
        Arg("The world as a zip, a SillyTavern file, or a book: epub or markdown", one_word=True),
    ] = "world",
    title: Annotated[str, Arg("A book's title, in place of the chat's name")] = "",
    by: Annotated[
        Division | None, Arg("How to divide a book. By chapter, if there are any", bare=True)
    ] = None,
) -> Answer:
    """For hosts: take this chat away, as a book, as a whole world or for SillyTavern"""
    context = replace(context, seat=await books.seat_in_story(context.engine, context.seat))
    if format == "epub" or format == "markdown":
        return await _as_book(context, books.Order(format, by, title, context.upload_bytes))
    check_no_book_options(by, title)
    return await (_as_tavern(context) if format == "tavern" else _as_world(context))


def check_no_book_options(by: str | None, title: str) -> None:
    if by or title:
        raise PlayError(
            tr("Only a book has a title, or is divided by chapter or day."),
            remedy=tr("Choose the format epub or markdown."),
        )


def about_book(made: books.Printed, order: books.Order) -> str:
    if not made.chapters:
        return tr("nothing has been told yet, so it is only a cover.")
    size = (
        trn("{count:,} chapter", "{count:,} chapters", made.chapters)
        if made.by == "chapter"
        else trn("{count:,} day", "{count:,} days", made.chapters)
    )
    return sentences(
        tr("{size}, in {number} volumes to fit Discord's limit.", size=size, number=len(made.files))
        if len(made.files) > 1
        else tr("{statement}.", statement=size),
        tr("This story has no chapters.") * (order.by == "chapter" and made.by == "day"),
        tr("Author mode's edits are only in the book by chapter.") * made.lacks_edits,
        hidden_notice(made.hidden),
    )


def about_world(made: worlds.Export) -> str:
    return sentences(hidden_notice(made.hidden), made.warning)


async def _as_book(context: Context, order: books.Order) -> View:
    made = await books.export_here(context.engine, context.seat, order)
    return View(
        tr("“{title}”: {about}", title=made.title, about=about_book(made, order)),
        footer=tr("It holds the story as the table read it, with no whispers or secrets."),
        file=made.files[0],
        more_files=made.files[1:],
    )


async def _as_world(context: Context) -> View:
    made, chat, branch = await worlds.export_here(context.engine, context.seat)
    file, world = (made.filename, await made.zipped()), made.world
    _check_fits(file, chat, branch, "world")
    withheld = tr(
        "It leaves out {whispers} of other players'.",
        whispers=trn("{count:,} whisper", "{count:,} whispers", made.whispers_withheld),
    )
    return View(
        sentences(
            tr(
                "“{name}”: {days} and {turns}. `greenroom world import` reads it back.",
                name=chat.name,
                days=trn("{count:,} day", "{count:,} days", len(world.days)),
                turns=trn("{count:,} turn", "{count:,} turns", world.last_turn),
            ),
            withheld * bool(made.whispers_withheld),
            about_world(made),
        ),
        footer=tr("It holds the card, the story's secrets and all that the players wrote."),
        file=file,
    )


async def _as_tavern(context: Context) -> View:
    made = await chat_export.export_here(context.engine, context.seat)
    file = (made.filename, made.data)
    _check_fits(file, made.chat, made.branch, "tavern")
    return View(
        tr(
            "“{name}”: {messages}. In SillyTavern, import it under the character's Manage chat"
            " files.",
            name=made.chat.name,
            messages=trn("{count:,} message", "{count:,} messages", made.messages),
        ),
        footer=tr("It holds every swipe, the model's reasoning and all that the players wrote."),
        file=file,
    )


def _check_fits(file: tuple[str, bytes], chat: Chat, branch: Branch, format: str) -> None:
    words = ["greenroom", "chat", "export", chat.name, "--format", format]
    words += ["--to", file[0], "--server", chat.server_id, "--branch", branch.name]
    check_attachable(file[1], "zip" if format == "world" else "file", words)


def check_attachable(data: bytes, what: Literal["zip", "file"], words: list[str]) -> None:
    """`words` are the command line that exports it at any size."""
    if len(data) > MAX_ATTACHMENT_BYTES:
        raise PlayError(
            (
                tr(
                    "The zip comes to {size:.1f} MiB, and Discord takes {most:g} MiB."
                    if what == "zip"
                    else "The file comes to {size:.1f} MiB, and Discord takes {most:g} MiB.",
                    size=len(data) / MEGABYTE,
                    most=MAX_ATTACHMENT_BYTES / MEGABYTE,
                )
            ),
            remedy=tr("The bot's operator can export it with `{items}`", items=shlex.join(words)),
        )
