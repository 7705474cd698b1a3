"""`/play impersonate`."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.replies import answered
from bot.commands.views import Answer, Blank, Button, Form, View
from engine.locales import tr
from engine.play import impersonating
from engine.story.ids import NodeId


@command("play impersonate")
async def impersonate(
    context: Context,
    hint: Annotated[str, Arg("Roughly what you want to say or do", verbatim=True)] = "",
) -> Answer:
    """Have the model draft your next line. No one else sees it until you say it"""
    at, text = await impersonating.impersonate(context.engine, context.seat, hint)
    return View(
        text,
        title=tr("Your draft"),
        buttons=[
            Button(tr("Say it"), say.id(at), "main"),
            Button(tr("Edit, then say"), edit.id(at)),
            *([] if hint.strip() else [Button(tr("Another"), again.id())]),
        ],
    )


@action("draft")
async def again(context: Context) -> Answer:
    return await impersonate.run(context)


@action("draft-say")
async def say(context: Context, at: NodeId) -> Answer:
    await impersonating.say_draft(context.engine, context.seat, at)
    return None


@action("draft-edit", opens_form=True)
async def edit(context: Context, at: NodeId) -> Answer:
    text = await impersonating.draft_for(context.engine, context.seat, at)
    most = impersonating.MAX_DRAFT_LENGTH
    blank = Blank("text", tr("What do you do?"), text, max_length=most, long=True, required=True)
    return Form(tr("Your draft"), answered.id(at), [blank])
