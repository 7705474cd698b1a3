"""`/play btw`: a private question about the story."""

import re
from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Form, View
from engine.errors import PlayError
from engine.files import one_line
from engine.locales import tr
from engine.names import shorten
from engine.play.room.btw import MAX_QUESTION_LENGTH, ask_aside, check_may_ask

_TITLE_LENGTH = 200
_EMPHASIS = re.compile(
    r"(`[^`\n]{1,200}`)|(?<![*0-9A-Za-z])(\*{1,3}|__)(?=[^\s*])([^*\n]{1,300}?)(?<! )\2(?![*0-9])"
)
_HEADING, _BULLET = re.compile(r"^#{1,4} ", re.M), re.compile(r"^( {0,8})[*-] ", re.M)


@command("play btw")
async def btw(
    context: Context,
    question: Annotated[str, Arg("Such as: who was the man at the gate?", verbatim=True)],
) -> Answer:
    """Ask an assistant about the story. No one else sees it, and the story does not change"""
    try:
        answer = await ask_aside(context.engine, context.seat, question)
    except PlayError as refusal:
        return View(
            tr("{refusal}\n\nYou asked: {question}", refusal=refusal.message, question=question)
            if question.strip()
            else refusal.message
        )
    return View(
        _plain(answer),
        title=shorten(one_line(question), _TITLE_LENGTH),
        footer=tr("Out of story. Each question stands alone."),
        buttons=[Button(tr("Ask another"), another.id())],
    )


@action("btw", opens_form=True)
async def another(context: Context) -> Answer:
    await check_may_ask(context.engine, context.seat)
    blank = Blank(
        "question", tr("Your question"), max_length=MAX_QUESTION_LENGTH, long=True, required=True
    )
    return Form(tr("By the way"), asked.id(), [blank])


@action("btw-asked")
async def asked(context: Context) -> Answer:
    return await btw.run(context, context.values.get("question", ""))


def _plain(answer: str) -> str:
    """A view's text is shown as it is written, and models write Markdown."""
    answer = _BULLET.sub(r"\1• ", _HEADING.sub("", answer))
    return _EMPHASIS.sub(lambda found: found[1] or found[3], answer)
