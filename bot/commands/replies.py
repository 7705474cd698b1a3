"""The last reply: its options and controls, `/swipe` and `/continue`."""

from collections.abc import Awaitable
from typing import Annotated

from bot.commands import branches, revising, rewinding, sources, state, steering
from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Blank, Button, Form, View
from engine.locales import tr
from engine.names import shorten
from engine.play import playing, swipes
from engine.play.open_turn import DayClosed
from engine.play.reasoning import reasoning_at
from engine.play.screen import Controls
from engine.story.ids import NodeId
from engine.story.turns import Turn

_LONGEST_REASONING = 3_000


async def _retake(taking: Awaitable[None]) -> Answer:
    """A closed day's last reply has no other takes, so the way back is offered instead."""
    try:
        await taking
    except DayClosed as refusal:
        back = Button(tr("Roll back"), rewinding.roll_back_from.id(refusal.turn_id), emoji="⏪")
        return View(refusal.message, buttons=[back])
    return None


@command("swipe")
async def swipe(
    context: Context,
    note: Annotated[str, Arg("Steers this one reply, and is then forgotten")] = "",
) -> Answer:
    """Replace the last reply with a new one"""
    return await _retake(swipes.swipe(context.engine, context.seat, note=note))


@command("continue")
async def continue_(context: Context) -> Answer:
    """Make the last reply longer"""
    return await _retake(swipes.continue_reply(context.engine, context.seat))


@action("option")
async def option(context: Context, at: NodeId, position: int) -> Answer:
    await playing.choose(context.engine, context.seat, at, position)
    return None


@action("free", opens_form=True)
async def free_answer(context: Context, at: NodeId) -> Answer:
    await playing.options_on_offer(context.engine, context.seat, at)
    blank = Blank("text", tr("What do you do?"), max_length=1500, long=True, required=True)
    return Form(tr("Your own answer"), answered.id(at), [blank])


@action("answer")
async def answered(context: Context, at: NodeId) -> Answer:
    await playing.choose(context.engine, context.seat, at, context.values.get("text", ""))
    return None


@action("take")
async def other_take(context: Context, at: NodeId, step: int) -> Answer:
    return await _retake(swipes.turn_to(context.engine, context.seat, step, at=at))


@action("new")
async def new_take(context: Context, at: NodeId) -> Answer:
    note = context.values.get("note", "")
    return await _retake(swipes.swipe(context.engine, context.seat, note=note, at=at, new=True))


@action("note", opens_form=True)
async def with_note(context: Context, at: NodeId) -> Answer:
    blank = Blank(
        "note",
        tr("How should it go instead?"),
        hint=tr("Shorter, and she refuses"),
        max_length=swipes.MAX_NOTE_LENGTH,
        long=True,
        required=True,
    )
    return Form(tr("Swipe with a note"), new_take.id(at), [blank])


@action("continue")
async def go_on(context: Context, at: NodeId) -> Answer:
    return await _retake(swipes.continue_reply(context.engine, context.seat, at=at))


@action("more")
async def more(context: Context, at: NodeId) -> Answer:
    return View(
        tr("What would you like to do with this reply?"),
        buttons=[
            Button(tr("Continue"), go_on.id(at), emoji="⏩"),
            Button(tr("Swipe with a note"), with_note.id(at), emoji="📝"),
            Button(tr("Roll back"), rewinding.roll_back_from.id(at), emoji="⏪"),
            Button(tr("Save"), rewinding.save_form.id(), emoji="💾"),
            Button(tr("Branch from here"), branches.branch_from.id(at), emoji="🌿"),
            Button(tr("State"), state.look.id(), emoji="🧭"),
            Button(tr("Reasoning"), reasoning.id(at), emoji="💭"),
            *revising.buttons(at),
            *await sources.sources_button(context, at),
            steering.safety_button(at),
        ],
    )


@action("reasoning")
async def reasoning(context: Context, at: NodeId) -> Answer:
    text = await reasoning_at(context.engine, context.seat, at)
    whole = ("reasoning.txt", text) if len(text) > _LONGEST_REASONING else None
    return View(shorten(text, _LONGEST_REASONING), title=tr("The model's reasoning"), file=whole)


@action("stop")
async def stop(context: Context, draft_id: str) -> Answer:
    await playing.stop(context.engine, context.seat, draft_id)
    return None


@action("retry")
async def retry(context: Context, notice_id: int) -> Answer:
    await playing.retry(context.engine, context.seat, notice_id)
    return None


def control_buttons(turn: Turn, controls: Controls) -> list[Button]:
    at, finish = turn.node.id, turn.reply.finish
    alone = controls.takes == 1
    buttons = [
        Button("◀", other_take.id(at, -1), disabled=alone),
        Button(
            "▶" if alone else f"{controls.take}/{controls.takes} ▶",
            other_take.id(at, 1),
            disabled=alone,
        ),
        Button(tr("Repeated: new"), new_take.id(at), "main")
        if finish == "repeat"
        else Button(tr("New"), new_take.id(at)),
    ]
    if finish in ("length", "cut", "stopped"):
        buttons.append(Button(tr("Continue"), go_on.id(at), "main"))
    buttons.append(Button(tr("More"), more.id(at)))
    return [*buttons, steering.safety_button(at)] if controls.adventure else buttons
