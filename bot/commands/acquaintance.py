"""Letting a character remember a player from one chat to the next."""

from typing import Annotated, Literal

from bot.commands.kit import Arg, Context, action, command
from bot.commands.pages import Part, paged
from bot.commands.views import Answer, Button, View
from engine.locales import tr, trn
from engine.memory.across.progress import CHATS_TAKEN_IN
from engine.play import acquaintance
from engine.play.acquaintance import ConfirmErasure, Entry

Choice = Literal["on", "off", "erase"]


@command("chat memory carry")
async def carry(
    context: Context,
    choice: Annotated[Choice | None, Arg("Leave it out to read what is remembered")] = None,
) -> Answer:
    """Let this character remember you from one chat to the next"""
    return await _choose(context, choice, None) if choice else await _view(context, None)


@action("carry")
async def chosen(context: Context, card_id: int, choice: Choice) -> Answer:
    return await _choose(context, choice, card_id)


@action("carry-page")
async def page(context: Context, card_id: int, number: int) -> Answer:
    return await _view(context, card_id, number)


@action("carry-erase")
async def erased(context: Context, card_id: int) -> Answer:
    await acquaintance.erase(context.engine, context.seat, card_id=card_id, confirmed=True)
    return await _view(context, card_id, news=tr("It is erased."))


async def _choose(context: Context, choice: Choice, card_id: int | None) -> View:
    engine, seat = context.engine, context.seat
    if choice == "erase":
        try:
            await acquaintance.erase(engine, seat, card_id=card_id)
        except ConfirmErasure as asked:
            return View(
                asked.message, buttons=[Button(tr("Erase"), erased.id(asked.card_id), "danger")]
            )
    await acquaintance.switch(engine, seat, on=choice == "on", card_id=card_id)
    news = tr(
        "Your latest chats together, up to {chats_taken_in}, are being read in the background.",
        chats_taken_in=CHATS_TAKEN_IN,
    )
    return await _view(context, card_id, news=news if choice == "on" else "")


async def _view(context: Context, card_id: int | None, number: int = 0, *, news: str = "") -> View:
    book = await acquaintance.handbook(context.engine, context.seat, card_id)
    card, holds = book.card, bool(book.entries or book.withheld)
    if book.enabled:
        lines = [
            tr(
                "On: {name} remembers you from one chat to the next, and may speak of it in front"
                " of other players. Nothing from a DM or private channel is told anywhere more"
                " public.",
                name=card.name,
            )
        ]
        lines += [] if holds or news else [tr("Nothing is remembered yet.")]
    else:
        lines = [
            tr(
                "Off: {name} meets you afresh in each chat. If you switch it on, old plots may seep"
                " into new ones.",
                name=card.name,
            )
        ]
        lines += [tr("What is remembered is kept, untold, until you erase it.")] * holds
    if book.withheld:
        lines.append(
            tr(
                "Not shown or told here: {chats} from places that are more private, or"
                " age-restricted.",
                chats=trn("{count:,} chat", "{count:,} chats", book.withheld),
            )
        )
    if book.enabled and book.problem:
        lines.append(
            tr(
                "A recap is late, and will be tried again as you play. {problem}",
                problem=book.problem,
            )
        )
    buttons = [Button(tr("Switch on"), chosen.id(card.id, "on"), "main")]
    if book.enabled:
        buttons = [
            Button(tr("Switch off"), chosen.id(card.id, "off")),
            Button(tr("Refresh"), page.id(card.id, 0)),
        ]
    buttons += [Button(tr("Erase"), chosen.id(card.id, "erase"), "danger")] * holds
    text = "\n\n".join(filter(None, (news, *lines)))
    view = View(text, title=tr("What {name} remembers of you", name=card.name), buttons=buttons)
    return paged(view, map(_part, book.entries), number, lambda to: page.id(card.id, to))


def _part(entry: Entry) -> Part:
    chat = tr("This chat") if entry.is_here else entry.chat
    heading = tr(
        "{chat} · to turn {turn_number:,} · {played_on}",
        chat=chat,
        turn_number=entry.turn_number,
        played_on=entry.played_on.isoformat(),
    )
    return heading, [entry.recap.story, *(f"• {fact}" for fact in entry.recap.facts)]
