"""`/chat canon`."""

from typing import Annotated

from bot.commands.canon_views import use_field
from bot.commands.kit import Arg, Context, command
from bot.commands.views import Answer, View
from engine.canon import positions
from engine.locales import tr, tr_later
from engine.play.canon import attaching

_HOW = tr_later(
    "Give a position, such as “act 3 scene 2”, “chapter 12”, “line 1200”, “start” or “end”."
)


async def _canons(context: Context) -> list[str]:
    used = await attaching.used_here(context.engine, context.seat)
    return [one.opened.canon.name for one in used]


async def _positions(context: Context) -> list[str]:
    used = await attaching.used_here(context.engine, context.seat)
    opened = attaching.chosen(used, context.values.get("canon", "")).opened
    return [positions.START, positions.END, *positions.choices(opened)]


@command("chat canon")
async def chat_canon(
    context: Context,
    position: Annotated[str, Arg("The last scene, chapter or line known here", _positions)] = "",
    canon: Annotated[str, Arg("Which canon, if this chat has several", _canons)] = "",
) -> Answer:
    """See this chat's canon, or set how far into it the chat stands"""
    if position:
        used = await attaching.stand_at(context.engine, context.seat, position, canon)
        return View(
            tr("This holds from the next reply."), title=tr("Canon"), fields=[use_field(used)]
        )
    if not (found := await attaching.used_here(context.engine, context.seat)):
        return View(tr("This chat uses no canon. An admin can `/admin canon attach` one."))
    return View(title=tr("Canon"), fields=[use_field(one) for one in found[:10]], footer=tr(_HOW))
