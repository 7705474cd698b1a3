"""`/chat note`: the author's note."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Form, View
from engine.locales import tr
from engine.models.request import Role
from engine.names import name_key, shorten
from engine.play.preset_settings import MAX_NOTE_LENGTH, change_note
from engine.play.presets import preset_in_use
from engine.story.ids import ChatId
from engine.tavern.options import NotePosition


@command("chat note")
async def note(
    context: Context,
    text: Annotated[str | None, Arg("What the model should keep in mind, or: none")] = None,
    position: Annotated[
        NotePosition | None, Arg("With a preset: in the chat, or after or before the main prompt")
    ] = None,
    depth: Annotated[int | None, Arg("With a preset: how many messages follow it", least=0)] = None,
    role: Annotated[Role | None, Arg("With a preset: whose message it is")] = None,
    interval: Annotated[int | None, Arg("Send it with every so many messages", least=0)] = None,
) -> Answer:
    """For hosts: an author's note, which steers every reply until you change it"""
    content = "" if text is not None and name_key(text) in ("none", "off", "clear") else text
    given = {"position": position, "depth": depth, "role": role, "interval": interval}
    wanted = {name: v for name, v in (given | {"content": content}).items() if v is not None}
    if wanted:
        await change_note(context.engine, context.seat, wanted)
    return await _view(context)


@action("author-note", opens_form=True)
async def edit(context: Context, chat_id: ChatId) -> Answer:
    now = (await preset_in_use(context.engine, context.seat, chat_id)).options.note
    hint = tr("Slow down, and let the storm build. Leave it empty for no note.")
    blank = Blank(
        "text", tr("Note"), now.content[:MAX_NOTE_LENGTH], hint, MAX_NOTE_LENGTH, long=True
    )
    return Form(tr("Author's note"), written.id(chat_id), [blank])


@action("author-noted")
async def written(context: Context, chat_id: ChatId) -> Answer:
    wanted = {"content": context.values.get("text", "")}
    await change_note(context.engine, context.seat, wanted, chat_id)
    return await _view(context)


async def _view(context: Context) -> View:
    now = await preset_in_use(context.engine, context.seat)
    noted = now.options.note
    every = tr("every {number} messages", number=noted.interval)
    often = {0: tr("never sent"), 1: ""}.get(noted.interval, every)
    where = {
        "chat": tr("at depth {depth}", depth=noted.depth),
        "after": tr("after main"),
        "before": tr("before main"),
    }[noted.position]
    facts = [often, *([where, tr("as {role}", role=noted.role)] if now.sitting.kit.exact else [])]
    return View(
        shorten(noted.content, 3500) or tr("This chat has no note."),
        title=tr("Author's note"),
        footer=" · ".join(filter(None, facts)) if noted.content else "",
        buttons=[
            Button(tr("Edit") if noted.content else tr("Write one"), edit.id(now.sitting.chat.id))
        ],
    )
