"""`/play recap`: what a player missed."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, paged
from bot.commands.views import Answer, Button, View
from engine.locales import sentences, tr, trn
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
    buttons = [Button(tr("The story so far"), page.id(True, 0))] * returning
    if returning and not found.turns:
        text = tr("You have missed nothing: the last turn was yours.")
        return View(text, footer=found.scene, buttons=buttons)
    text = (
        tr("{turns} so far.", turns=trn("{count:,} turn", "{count:,} turns", found.turns))
        if found.turns
        else tr("It has only just begun.")
    )
    if returning:
        text = tr(
            "{turns} since you played turn {since_turn:,}.",
            turns=trn("{count:,} turn", "{count:,} turns", found.turns),
            since_turn=found.since_turn,
        )
    if found.abridged:
        text = sentences(text, tr("This is the latest of it. `/day show` has the earlier days."))
    if found.shortfall:
        text = sentences(text, found.shortfall, tr("Here are the last turns as they were played."))
    parts: list[Part] = [(stretch.title, [stretch.text]) for stretch in found.stretches]
    parts.append((tr("Lately") if found.retold else tr("As it was played"), found.latest))
    title = tr("What you missed") if returning else tr("The story so far")
    view = View(text, title=title, footer=found.scene, buttons=buttons)
    return paged(view, parts, number, lambda to: page.id(whole, to))
