"""`/chat`."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.rewinding import confirm
from bot.commands.views import PAGE_SIZE, Answer, View, counted, page_buttons
from engine.errors import Stale
from engine.play import chats


async def _names(context: Context) -> list[str]:
    return list((await chats.chat_names(context.engine, context.seat)).values())


Which = Annotated[str, Arg("Which chat, if not the one here", _names)]


@command("chat list")
async def list_(context: Context) -> Answer:
    """List the chats that you can manage"""
    return await list_page.run(context, 0)


@action("chats")
async def list_page(context: Context, page: int) -> Answer:
    skip = page * PAGE_SIZE
    found = await chats.list_chats(context.engine, context.seat, skip=skip, limit=PAGE_SIZE + 1)
    if not found:
        return View("You have no chats to manage here. `/start` begins one.")
    return View(
        title="Chats",
        fields=[(one.chat.name, _summary(context, one)) for one in found[:PAGE_SIZE]],
        buttons=page_buttons(skip + len(found), page, list_page.id),
    )


def _summary(context: Context, listing: chats.Listing) -> str:
    places = [branch.place_id for branch in listing.branches if branch.place_id]
    status = "paused" if listing.chat.paused else "running" if places else "put aside"
    if context.seat.place_id in places:
        status += " here"
    elif places and places[0].isdecimal():
        status += f" in <#{places[0]}>"
    facts = [listing.card, counted(listing.turns, "turn"), status]
    if len(listing.branches) > 1:
        facts.insert(2, counted(len(listing.branches), "branch", "branches"))
    return " · ".join(facts)


@command("chat pause")
async def pause(context: Context) -> Answer:
    """Stop answering here until the chat is resumed"""
    await chats.pause(context.engine, context.seat)
    return None


@command("chat resume")
async def resume(context: Context, name: Which = "") -> Answer:
    """Take a chat up again, here"""
    await chats.resume(context.engine, context.seat, name)
    return None


@command("chat rename")
async def rename(
    context: Context, to: Annotated[str, Arg("The new name")], name: Which = ""
) -> Answer:
    """Give a chat another name"""
    return View(f"It is now called “{await chats.rename(context.engine, context.seat, to, name)}”.")


@command("chat delete")
async def delete(context: Context, name: Which = "") -> Answer:
    """Delete a chat for good, with its branches and saves"""
    try:
        await chats.delete(context.engine, context.seat, name)
    except chats.ConfirmDeletion as question:
        return confirm(question, "Delete", really_delete.id(question.chat_id))
    return None


@action("delete")
async def really_delete(context: Context, chat_id: int) -> Answer:
    if not (name := (await chats.chat_names(context.engine, context.seat)).get(chat_id)):
        raise Stale("That chat is gone already, or is not yours to delete.")
    await chats.delete(context.engine, context.seat, name, confirmed=True)
    return View(f"“{name}” is deleted. Messages that were already posted stay where they are.")
