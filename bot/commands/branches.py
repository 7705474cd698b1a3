"""`/branch`, "Branch from here", and the offer to a thread that a player opened."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import Answer, Button, View
from engine.locales import tr
from engine.play import branching
from engine.story.branches import Branch
from engine.story.ids import NodeId


async def _idle_names(context: Context) -> list[str]:
    return await branching.idle_branch_names(context.engine, context.seat)


@command("branch")
async def branch(
    context: Context,
    name: Annotated[str, Arg("A name for it, or that of a branch to go back to", _idle_names)] = "",
) -> Answer:
    """Try another way from here, in a thread of its own"""
    return await _open(context, name, None)


@action("branch")
async def branch_from(context: Context, at: NodeId) -> Answer:
    return await _open(context, "", at)


async def branch_from_message(context: Context, message_id: str) -> Answer:
    _, at = await branching.turn_shown_by(context.engine, message_id)
    return await _open(context, "", at)


async def _open(context: Context, name: str, at: NodeId | None) -> Answer:
    opened = await branching.branch(context.engine, context.seat, context.open_place, name, at=at)
    return pointing_to(context, opened)


def pointing_to(context: Context, opened: Branch) -> Answer:
    if opened.place_id == context.seat.place_id:
        return None
    return View(tr("The story goes on in <#{place_id}>.", place_id=opened.place_id))


@action("adopt")
async def adopt(context: Context) -> Answer:
    # A thread that is opened on a message has that message's id.
    await branching.adopt(context.engine, context.seat, context.seat.place_id)
    return None


def offer() -> View:
    return View(
        tr("Play on from that reply in this thread? The story in the channel stays as it is."),
        buttons=[Button(tr("Make this a branch"), adopt.id(), "main", "🌿")],
    )
