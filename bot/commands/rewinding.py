"""`/rollback`, `/save` and `/load`."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Form, View
from engine.locales import tr
from engine.names import MAX_NAME_LENGTH
from engine.play import rewinding
from engine.story.ids import NodeId
from engine.story.saves import Save


@action("cancel")
async def cancel(context: Context) -> Answer:
    return View(tr("Nothing was changed."))


def confirm(question: Exception, label: str, action_id: str) -> View:
    buttons = [Button(label, action_id, "danger"), Button(tr("Cancel"), cancel.id())]
    return View(str(question), buttons=buttons)


@command("rollback")
async def rollback(
    context: Context, turns: Annotated[int, Arg("How many turns to go back")] = 1
) -> Answer:
    """Go back in the story. The turns that you leave are kept"""
    return await _roll_back(context, turns)


@action("back")
async def roll_back_from(context: Context, at: NodeId) -> Answer:
    return await _roll_back(context, 1, at)


async def _roll_back(context: Context, turns: int, at: NodeId | None = None) -> Answer:
    try:
        await rewinding.roll_back(context.engine, context.seat, turns, at=at)
    except rewinding.SecondRollback as question:
        return confirm(question, tr("Roll back"), roll_back_again.id(turns, question.notice_id))
    return None


@action("further")
async def roll_back_again(context: Context, turns: int, notice_id: int) -> Answer:
    await rewinding.roll_back(context.engine, context.seat, turns, confirming=notice_id)
    return None


@action("undo")
async def undo(context: Context, notice_id: int) -> Answer:
    await rewinding.undo(context.engine, context.seat, notice_id)
    return None


@command("save")
async def save(context: Context, name: Annotated[str, Arg("What to call this moment")]) -> Answer:
    """Name this moment, to come back to it later"""
    try:
        return _saved(await rewinding.save(context.engine, context.seat, name))
    except rewinding.SaveExists as question:
        return confirm(question, tr("Move it here"), save_over.id(question.save_id))


@action("saveform", opens_form=True)
async def save_form(context: Context) -> Answer:
    blank = Blank("name", tr("Name"), max_length=MAX_NAME_LENGTH, required=True)
    return Form(tr("Save this moment"), save_named.id(), [blank])


@action("save")
async def save_named(context: Context) -> Answer:
    return await save.run(context, context.values.get("name", ""))


@action("resave")
async def save_over(context: Context, save_id: int) -> Answer:
    name = (await rewinding.find_save(context.engine, context.seat, str(save_id))).name
    return _saved(await rewinding.save(context.engine, context.seat, name, confirmed=True))


def _saved(saved: Save) -> View:
    return View(
        tr(
            "Saved turn {turn_number} as “{name}”. `/load` comes back to it.",
            turn_number=saved.turn_number,
            name=saved.name,
        )
    )


async def _save_names(context: Context) -> list[str]:
    return [one.name for one in await rewinding.list_saves(context.engine, context.seat)]


@command("load")
async def load(context: Context, name: Annotated[str, Arg("Which save", _save_names)]) -> Answer:
    """Go back to a saved moment"""
    await rewinding.load(context.engine, context.seat, name)
    return None


@action("load")
async def load_picked(context: Context) -> Answer:
    """For menus in old messages, which load a save as soon as it is picked."""
    picked = await rewinding.find_save(context.engine, context.seat, context.values.get("choice"))
    return await load.run(context, picked.name)
