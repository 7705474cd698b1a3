"""`/persona`."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Form, View
from engine.locales import tr
from engine.play import personas


async def _kept(context: Context) -> list[str]:
    return await personas.wearable(context.engine, context.seat)


@command("persona", opens_form=True)
async def persona(
    context: Context,
    name: Annotated[
        str | None, Arg("Your name in the story, or a persona you imported", _kept)
    ] = None,
    description: Annotated[str | None, Arg("What others see and know of you")] = None,
    everywhere: Annotated[bool, Arg("Use it in new chats on this server too")] = False,
) -> Answer:
    """Set who you are in the story"""
    if name is not None or description is not None:
        return await _wear(context, name, description, everywhere)
    now = await personas.get_persona(context.engine, context.seat)
    blanks = [
        Blank("name", tr("Name"), now.name, context.seat.name, personas.MAX_NAME_LENGTH),
        Blank(
            "description",
            tr("Description"),
            now.description,
            tr("What others see and know of you"),
            personas.room_for(now.description),
            long=True,
        ),
    ]
    return Form(tr("Your persona"), filled.id(everywhere), blanks)


@action("persona")
async def filled(context: Context, everywhere: bool) -> Answer:
    values = context.values
    return await _wear(context, values.get("name"), values.get("description"), everywhere)


async def _wear(
    context: Context, name: str | None, description: str | None, everywhere: bool
) -> View:
    worn = await personas.set_persona(
        context.engine, context.seat, name, description, everywhere=everywhere
    )
    text = tr(
        "From your next line on, you are {name} in this chat."
        if worn.this_chat_only
        else "From your next line on, you are {name} in each chat where you have set no other.",
        name=worn.persona.name or context.seat.name,
    )
    return View(text, footer=worn.persona.description)
