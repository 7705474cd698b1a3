"""`/start`, and the picker behind the Start button."""

from dataclasses import replace
from typing import Annotated

from bot.commands.kit import Arg, Context, action, command
from bot.commands.views import MENU_SIZE, Answer, Button, Choice, Menu, View, page_buttons, page_of
from engine.errors import PlayError, Stale
from engine.locales import tr, trc
from engine.play.cards import playable_cards
from engine.play.starting import Style, cards_to_start, start_chat
from engine.story.chats import Chat


async def card_names(context: Context) -> list[str]:
    return [card.name for card in await playable_cards(context.engine, context.seat)]


@command("start")
async def start(
    context: Context,
    card: Annotated[str, Arg("Who to play with", card_names)] = "",
    name: Annotated[str, Arg("A name for the chat")] = "",
    style: Annotated[Style | None, Arg("An adventure has a game master, and chapters")] = None,
) -> Answer:
    """Begin a new chat here"""
    if not card:
        choosing = await _choosing(context, 0, style or "chat")
        unnamed = tr("A name is used only with a card. `/chat rename` names the chat afterwards.")
        return replace(choosing, footer=unnamed) if name else choosing
    chat, displaced = await start_chat(
        context.engine, context.seat, card, name=name, style=style or "chat"
    )
    text = tr("“{name}” has begun. Just type to play; `/help` shows the rest.", name=chat.name)
    if style == "adventure":
        text = tr(
            "“{name}” has begun. Confirm the first chapter's plan, and then type to play.",
            name=chat.name,
        )
    if displaced:
        text += f"\n{put_aside(displaced)}"
    return View(text)


def put_aside(chat: Chat) -> str:
    return tr("“{name}” is put aside, and `/chat resume` brings it back.", name=chat.name)


@action("cards")
async def picker(context: Context, page: int, style: Style = "chat") -> Answer:
    return await _choosing(context, page, style)


async def _choosing(context: Context, page: int, style: Style) -> View:
    cards = await cards_to_start(context.engine, context.seat)
    if not (shown := page_of(cards, page, MENU_SIZE)):
        raise PlayError(tr("The library is empty."), remedy=tr("An admin can `/card load` a card."))
    choices = [Choice(card.name, str(card.id), trc("starter card", card.pitch)) for card in shown]
    styled = [style] * (style != "chat")
    return View(
        tr("Who do you want to play with?"),
        menu=Menu(tr("Choose a card"), picked.id(*styled), choices),
        buttons=page_buttons(len(cards), page, lambda to: picker.id(to, *styled), MENU_SIZE),
    )


@action("start")
async def picked(context: Context, style: Style = "chat") -> Answer:
    return await start_card.press(context, [context.values.get("choice", ""), style])


@action("card")
async def start_card(context: Context, card_id: int, style: Style = "chat") -> Answer:
    for card in await cards_to_start(context.engine, context.seat):
        if card.id == card_id:
            return await start.run(context, card.name, style=style)
    raise Stale(tr("That card is no longer in the library."))


def start_button() -> Button:
    return Button(tr("Start"), picker.id(0), "main", "🎭")
