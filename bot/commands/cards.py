"""`/card`."""

from typing import Annotated

from bot.commands.kit import Arg, Context, Upload, action, command
from bot.commands.starting import start_card
from bot.commands.views import Answer, Button, View, bullets, page_buttons, page_of
from engine.cards.blurb import blurb
from engine.files import check_size
from engine.locales import sentences, tr, trc, trn
from engine.names import shorten
from engine.play import cards
from engine.play.access import require_admin
from engine.play.cards import CardSheet


async def card_names(context: Context) -> list[str]:
    return [card.name for card in await cards.list_cards(context.engine, context.seat)]


Which = Annotated[str, Arg("Which card", card_names)]


async def download(context: Context, file: Upload) -> bytes:
    """Refuses first, so that nothing is fetched in vain."""
    require_admin(context.seat, tr("load files"))
    check_size(file.size, file.filename)
    return await file.read()


@command("card load")
async def load(
    context: Context, file: Annotated[Upload, Arg("A card: PNG, JSON, CHARX, BYAF or YAML")]
) -> Answer:
    """Add a character card to this server, or update it"""
    data = await download(context, file)
    sheet = await cards.load_card(context.engine, context.seat, data, file.filename)
    if sheet.stored.revision == 1:
        return card_view(sheet, tr("Loaded."))
    kept = trn("It keeps its {count:,} chat.", "It keeps its {count:,} chats.", sheet.chats)
    return card_view(sheet, sentences(tr("Updated."), kept if sheet.chats else ""))


@command("card list")
async def list_(context: Context) -> Answer:
    """List this server's cards"""
    return await list_page.run(context, 0)


@action("library")
async def list_page(context: Context, page: int) -> Answer:
    found = await cards.list_cards(context.engine, context.seat)
    return View(
        "" if found else tr("The library is empty. `/card load` adds to it."),
        title=tr("Cards"),
        fields=[
            (card.name, trc("starter card", card.pitch) or tr("No description"))
            for card in page_of(found, page)
        ],
        footer=trn("{count:,} card", "{count:,} cards", len(found)),
        buttons=page_buttons(len(found), page, list_page.id),
    )


@command("card show")
async def show(context: Context, name: Which) -> Answer:
    """Look at a card"""
    return card_view(await cards.show_card(context.engine, context.seat, name))


@command("card remove")
async def remove(context: Context, name: Which) -> Answer:
    """Take a card out of the library. Its chats go on"""
    sheet = await cards.remove_card(context.engine, context.seat, name)
    chats = (
        (
            trn(
                "It stays in {count:,} chat already begun.",
                "It stays in {count:,} chats already begun.",
                sheet.chats,
            )
        )
        if sheet.chats
        else ""
    )
    undo = Button(tr("Undo"), restore.id(sheet.stored.id))
    return View(
        (sentences(tr("“{name}” is out of the library.", name=sheet.stored.name), chats)),
        buttons=[undo],
    )


@action("restore")
async def restore(context: Context, card_id: int) -> Answer:
    sheet = await cards.restore_card(context.engine, context.seat, card_id)
    return card_view(sheet, tr("It is in the library."))


def card_view(sheet: CardSheet, outcome: str = "") -> View:
    card = sheet.card
    facts = [
        trn("{count:,} greeting", "{count:,} greetings", len(card.greetings)),
        trn("{count:,} lore entry", "{count:,} lore entries", sheet.lore_entries),
        tr("about {tokens}", tokens=trn("{count:,} token", "{count:,} tokens", sheet.tokens)),
        *([tr("by {creator}", creator=card.creator)] if card.creator else []),
    ]
    return View(
        "\n\n".join(filter(None, (outcome, shorten(blurb(card), 600)))),
        title=sheet.stored.name,
        fields=[(tr("Worth knowing"), bullets(sheet.notes))] if sheet.notes else [],
        footer=" · ".join(facts),
        picture=sheet.picture,
        buttons=[Button(tr("Start here"), start_card.id(sheet.stored.id), "main", "🎭")],
    )
