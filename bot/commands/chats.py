"""`/chat`."""

from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.rewinding import confirm
from bot.commands.starting import put_aside
from bot.commands.views import (
    MENU_SIZE,
    PAGE_SIZE,
    Answer,
    Choice,
    Menu,
    View,
    nearest_page,
    page_buttons,
    page_of,
)
from engine.errors import Stale
from engine.locales import tr, trn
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
    count = len(await _names(context))
    skip = nearest_page(count, page) * PAGE_SIZE
    found = await chats.list_chats(context.engine, context.seat, skip=skip, limit=PAGE_SIZE)
    if not found:
        return View(tr("You have no chats to manage here. `/start` begins one."))
    return View(
        title=tr("Chats"),
        fields=[(one.chat.name, _summary(context, one)) for one in found],
        footer=trn("{count:,} chat", "{count:,} chats", count),
        buttons=page_buttons(count, page, list_page.id),
    )


def _summary(context: Context, listing: chats.Listing) -> str:
    places = [branch.place_id for branch in listing.branches if branch.place_id]
    status = tr("paused" if listing.chat.paused else "running" if places else "put aside")
    if context.seat.place_id in places:
        status = tr("{status} here", status=status)
    elif places and places[0].isdecimal():
        status = tr("{status} in <#{place_id}>", status=status, place_id=places[0])
    cast = (
        tr("{card} and {others} more", card=listing.card, others=listing.others)
        if listing.others
        else listing.card
    )
    facts = [cast, trn("{count:,} turn", "{count:,} turns", listing.turns), status]
    if len(listing.branches) > 1:
        facts.insert(2, trn("{count:,} branch", "{count:,} branches", len(listing.branches)))
    return " · ".join(facts)


@command("chat pause")
async def pause(context: Context) -> Answer:
    """Stop answering here until the chat is resumed"""
    await chats.pause(context.engine, context.seat)
    return None


@command("chat resume")
async def resume(context: Context, name: Which = "") -> Answer:
    """Take a chat up again, here"""
    try:
        displaced = await chats.resume(context.engine, context.seat, name)
    except chats.WhichChat:
        return await picker.run(context, 0)
    return View(put_aside(displaced)) if displaced else None


@action("resumable")
async def picker(context: Context, page: int) -> Answer:
    found = list((await chats.resumable(context.engine, context.seat)).items())
    if not found:
        raise Stale(tr("There is no other chat to resume any more."))
    choices = [Choice(name, str(chat_id)) for chat_id, name in page_of(found, page, MENU_SIZE)]
    return View(
        tr("Which chat do you want to go on with here?"),
        menu=Menu(tr("Choose a chat"), picked.id(), choices),
        buttons=page_buttons(len(found), page, picker.id, MENU_SIZE),
    )


@action("resume")
async def picked(context: Context) -> Answer:
    for chat_id, name in (await chats.chat_names(context.engine, context.seat)).items():
        if str(chat_id) == context.values.get("choice"):
            return await resume.run(context, name)
    raise Stale(tr("That chat is gone, or is not yours to resume."))


@command("chat rename")
async def rename(
    context: Context, to: Annotated[str, Arg("The new name")], name: Which = ""
) -> Answer:
    """Give a chat another name"""
    called = await chats.rename(context.engine, context.seat, to, name)
    return View(tr("It is now called “{name}”.", name=called))


@command("chat delete")
async def delete(context: Context, name: Which = "") -> Answer:
    """Delete a chat for good, with its branches and saves"""
    try:
        await chats.delete(context.engine, context.seat, name)
    except chats.ConfirmDeletion as question:
        return confirm(question, tr("Delete"), really_delete.id(question.chat_id))
    return None


@action("delete")
async def really_delete(context: Context, chat_id: int) -> Answer:
    if not (name := (await chats.chat_names(context.engine, context.seat)).get(chat_id)):
        raise Stale(tr("That chat is gone already, or is not yours to delete."))
    await chats.delete(context.engine, context.seat, name, confirmed=True)
    return View(
        tr("“{name}” is deleted. Messages that were already posted stay where they are.", name=name)
    )
