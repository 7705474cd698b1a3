"""Changing the last reply: by hand with `/play edit`, or by the model with `/play revise`."""

from collections.abc import Sequence
from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Form, View, bullets
from engine.errors import PlayError, Stale
from engine.files import one_line
from engine.locales import joined, tr, tr_later, trc, trn
from engine.names import shorten
from engine.play.room import editing, revising
from engine.play.room.editing import OPTIONS, Editable
from engine.play.swipes import MAX_NOTE_LENGTH
from engine.story.ids import NodeId
from engine.writing.revising.boxes import BOX_LENGTH, Box
from engine.writing.revising.reviser import Edit

_QUOTED_LENGTH = 120
_WAY_BACK = tr_later("The original is one of this reply's takes.")


@command("play edit", opens_form=True)
async def edit(context: Context) -> Answer:
    """Change the last reply's words yourself. The original stays a swipe away"""
    return _opened(await editing.editable(context.engine, context.seat))


@command("play revise", opens_form=True)
async def revise(
    context: Context,
    instruction: Annotated[str, Arg("Such as: she asks three coins", verbatim=True)] = "",
) -> Answer:
    """Have the model change only what you ask in the last reply"""
    if instruction.strip():
        return await _revised(context, instruction, None)
    return _revision_form((await editing.editable(context.engine, context.seat)).at)


@action("reply-edit", opens_form=True)
async def edit_form(context: Context, at: NodeId, page: int = -1) -> Answer:
    reply = await editing.editable(context.engine, context.seat, at=at)
    if page >= len(reply.forms):
        raise Stale(tr("That button no longer works."))
    return _opened(reply) if page < 0 else _form(reply, page)


@action("reply-edited")
async def edited(context: Context, at: NodeId) -> Answer:
    try:
        changed = await editing.edit_reply(context.engine, context.seat, at, context.values)
    except PlayError as refusal:
        return _handed_back(refusal, "\n\n".join(filter(None, context.values.values())))
    return None if changed else View(tr("Nothing was changed."))


@action("reply-revise", opens_form=True)
async def revision_form(context: Context, at: NodeId) -> Answer:
    await editing.editable(context.engine, context.seat, at=at)
    return _revision_form(at)


@action("reply-revised")
async def revised(context: Context, at: NodeId) -> Answer:
    return await _revised(context, context.values.get("instruction", ""), at)


def buttons(at: NodeId) -> list[Button]:
    return [
        Button(tr("Edit reply"), edit_form.id(at), emoji="✏️"),
        Button(tr("Revise"), revision_form.id(at), emoji="🪄"),
    ]


def _opened(reply: Editable) -> Answer:
    if len(reply.forms) == 1:
        return _form(reply, 0)
    return View(
        tr("This reply is more than one form can hold. Which stretch will you edit?"),
        buttons=[
            Button(_opening(boxes), edit_form.id(reply.at, page))
            for page, boxes in enumerate(reply.forms)
        ],
    )


def _opening(boxes: Sequence[Box]) -> str:
    return shorten(
        one_line(tr("From {label}: {text}", label=boxes[0].label, text=boxes[0].text)), 60
    )


def _form(reply: Editable, page: int) -> Form:
    blanks = [
        Blank(box.key, box.label, box.text, max_length=BOX_LENGTH, long=True)
        for box in reply.forms[page]
    ]
    if reply.options is not None:
        blanks.append(
            Blank(OPTIONS, tr("Options, one a line"), "\n".join(reply.options), long=True)
        )
    return Form(tr("Edit reply"), edited.id(reply.at), blanks)


def _revision_form(at: NodeId) -> Form:
    blank = Blank(
        "instruction",
        tr("What should change?"),
        hint=tr("She asks three coins, not two"),
        max_length=MAX_NOTE_LENGTH,
        long=True,
        required=True,
    )
    return Form(tr("Revise"), revised.id(at), [blank])


async def _revised(context: Context, instruction: str, at: NodeId | None) -> Answer:
    try:
        revision = await revising.revise(context.engine, context.seat, instruction, at=at)
    except PlayError as refusal:
        return _handed_back(refusal, instruction)
    if not revision.edits:
        but = tr(
            "The reply was rewritten, but not its {items}.",
            items=joined(trc("between alternatives", " or "), map(tr, revision.kept)),
        )
        return View(
            but if revision.kept else tr("The whole reply was rewritten."), footer=tr(_WAY_BACK)
        )
    lines = [_told(one) for one in revision.edits]
    if revision.missed:
        lines.append(
            tr(
                "{changes} could not be made.",
                changes=trn("{count:,} more change", "{count:,} more changes", revision.missed),
            )
        )
    return View(tr("Revised:\n{lines}", lines=bullets(lines)), footer=tr(_WAY_BACK))


def _told(change: Edit) -> str:
    """From a little before where they first differ."""
    texts = [one_line(change.old), one_line(change.new)]
    differences = (at for at, (a, b) in enumerate(zip(*texts, strict=False)) if a != b)
    if (alike := next(differences, min(map(len, texts)))) > _QUOTED_LENGTH // 2:
        texts = [f"…{text[alike - _QUOTED_LENGTH // 6 :]}" for text in texts]
    old, new = (_quoted(shorten(text, _QUOTED_LENGTH)) for text in texts)
    return f"{old} → {new}" if texts[1] else tr("{old} is gone", old=old)


def _quoted(text: str) -> str:
    return text if any(mark in text for mark in '"“”「」') else f"“{text}”"


def _handed_back(refusal: PlayError, typed: str) -> View:
    return View(
        tr("{refusal}\n\nYou wrote: {typed}", refusal=refusal.message, typed=typed)
        if typed.strip()
        else refusal.message
    )
