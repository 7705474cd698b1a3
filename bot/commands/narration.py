"""`/play narrate`: a host's own words in the story."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Form, View
from engine.errors import PlayError
from engine.locales import tr
from engine.play.table.host_narration import (
    MAX_NARRATION_LENGTH,
    check_may_narrate,
    narrate_as_host,
)


@command("play narrate")
async def narrate(
    context: Context,
    text: Annotated[str, Arg("What happens. Leave it out to write more", verbatim=True)] = "",
) -> Answer:
    """As a host, tell what happens next in your own words"""
    if text.strip():
        return await _narrated(context, text)
    await check_may_narrate(context.engine, context.seat)
    return View(
        tr("Your words become the next turn."), buttons=[Button(tr("Write"), write.id(), "main")]
    )


@action("narrate", opens_form=True)
async def write(context: Context) -> Answer:
    await check_may_narrate(context.engine, context.seat)
    blank = Blank(
        "text", tr("What happens?"), max_length=MAX_NARRATION_LENGTH, long=True, required=True
    )
    return Form(tr("Narrate"), written.id(), [blank])


@action("narrated")
async def written(context: Context) -> Answer:
    return await _narrated(context, context.values.get("text", ""))


async def _narrated(context: Context, text: str) -> Answer:
    """What was typed is handed back with a refusal, as it may have taken a while."""
    try:
        await narrate_as_host(context.engine, context.seat, text)
    except PlayError as refusal:
        return View(
            tr("{refusal}\n\nYou wrote: {text}", refusal=refusal.message, text=text)
            if text.strip()
            else refusal.message
        )
    return None
