"""`/play whisper`: telling one character something."""

from typing import Annotated

from bot.commands.kit import Arg, Context, command
from bot.commands.views import Answer, View
from engine.errors import PlayError
from engine.locales import sentences, tr, tr_later
from engine.names import shorten
from engine.play.table import whispering

_LISTED = 8
# Discord's limit for a command's argument.
_LONGEST_TYPED = 6_000
_PRIVATE = tr_later("No other player or character knows of this.")


async def _listeners(context: Context) -> list[str]:
    return list(await whispering.within_earshot(context.engine, context.seat))


@command("play whisper")
async def whisper(
    context: Context,
    to: Annotated[str, Arg("Which character", _listeners, one_word=True)] = "",
    text: Annotated[str, Arg("What you tell them. Without it, your whispers are listed")] = "",
) -> Answer:
    """Tell one character something. Only you see it, and their answer"""
    if not text.strip():
        return await _so_far(context, to)
    try:
        heard = await whispering.whisper(context.engine, context.seat, text, to=to)
    except PlayError as error:
        # What was typed into a command is gone from the box.
        return View(
            tr(
                "{error}\nNot heard: {text}",
                error=error.message,
                text=shorten(text, _LONGEST_TYPED),
            )
        )
    return View(
        heard.answer.replace("*", ""),
        title=tr("🤫 {speaker} whispers back", speaker=heard.speaker),
        fields=[(tr("You whispered"), heard.text)],
        footer=tr(_PRIVATE),
    )


async def _so_far(context: Context, to: str) -> View:
    own = await whispering.own_whispers(context.engine, context.seat, to=to)
    if not own:
        nothing = tr(
            "You have whispered nothing to them."
            if to.strip()
            else "You have whispered nothing here."
        )
        return View(sentences(nothing, tr("Name a character, and then what to tell them.")))
    return View(
        title=tr("🤫 Your latest whispers"),
        fields=[
            (
                tr("To {speaker}", speaker=one.speaker),
                f"{shorten(one.text, 300)}\n↳ {shorten(one.answer, 300)}",
            )
            for one in own[-_LISTED:]
        ],
        footer=tr(_PRIVATE),
    )
