"""`/play recap`: what a player missed."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, paged
from bot.commands.views import Answer, Button, View
from engine.names import counted
from engine.play.recaps import catch_up


@command("play recap")
async def recap(
    context: Context,
    whole: Annotated[bool, Arg("The story so far, and not only what you missed")] = False,
) -> Answer:
    """What happened since you last played, for your eyes only"""
    return await _view(context, whole, 0)


@action("recap")
async def page(context: Context, whole: bool, number: int) -> Answer:
    return await _view(context, whole, number)


async def _view(context: Context, whole: bool, number: int) -> View:
    found = await catch_up(context.engine, context.seat, whole=whole)
    returning = found.since_turn is not None
    buttons = [Button("The story so far", page.id(True, 0))] * returning
    if returning and not found.turns:
        text = "You have missed nothing: the last turn was yours."
        return View(text, footer=found.scene, buttons=buttons)
    text = f"{counted(found.turns, 'turn')} so far." if found.turns else "It has only just begun."
    if returning:
        text = f"{counted(found.turns, 'turn')} since you played turn {found.since_turn:,}."
    if found.abridged:
        text += " This is the latest of it. `/day show` has the earlier days."
    if found.shortfall:
        text += f" {found.shortfall} Here are the last turns as they were played."
    parts: list[Part] = [(stretch.title, [stretch.text]) for stretch in found.stretches]
    parts.append(("Lately" if found.retold else "As it was played", found.latest))
    title = "What you missed" if returning else "The story so far"
    view = View(text, title=title, footer=found.scene, buttons=buttons)
    return paged(view, parts, number, lambda to: page.id(whole, to))
