"""`/play sheet`: the scores that a player's checks read."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Form, View, bullets
from engine.locales import tr
from engine.play.table import rolling
from engine.table.sheets import EXAMPLE, MAX_TYPED_LENGTH, Scores, listed


@command("play sheet")
async def sheet(
    context: Context,
    scores: Annotated[str, Arg(f"To add or change, such as: {EXAMPLE}", verbatim=True)] = "",
) -> Answer:
    """See or change the scores that your checks add to a d20"""
    if scores.strip():
        return _view(await rolling.write_sheet(context.engine, context.seat, scores))
    return _view(await rolling.own_sheet(context.engine, context.seat))


@action("sheet-edit", opens_form=True)
async def edit(context: Context) -> Answer:
    now = "\n".join(listed(await rolling.own_sheet(context.engine, context.seat)))
    blank = Blank(
        "scores", tr("Each score, and what it adds"), now, tr(EXAMPLE), MAX_TYPED_LENGTH, True
    )
    return Form(tr("Your sheet"), edited.id(), [blank])


@action("sheet-edited")
async def edited(context: Context) -> Answer:
    typed = context.values.get("scores", "")
    return _view(await rolling.write_sheet(context.engine, context.seat, typed, whole=True))


def _view(scores: Scores) -> View:
    return View(
        bullets(listed(scores))
        or tr("It is empty. Give it scores, such as: {example}", example=tr(EXAMPLE)),
        title=tr("Your sheet"),
        footer=tr("A check rolls a d20 and adds the score. An option's check needs no score."),
        buttons=[Button(tr("Edit"), edit.id(), emoji="✏️")],
    )
