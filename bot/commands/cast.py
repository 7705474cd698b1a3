"""`/chat cast`: the characters of a chat."""

from typing import Annotated

from bot.commands.cards import restore
from bot.commands.kit import Arg, Context, Upload, action, command
from bot.commands.views import (
    MENU_SIZE,
    Answer,
    Button,
    Choice,
    Menu,
    View,
    bullets,
    page_buttons,
    page_of,
)
from engine.errors import PlayError, Stale
from engine.files import check_size
from engine.locales import commas, tr, trc, trn
from engine.play.table import casting, promoting
from engine.table.cast import MAX_CHARACTERS
from engine.table.company import Company


async def _company(context: Context) -> Company:
    return (await casting.list_cast(context.engine, context.seat)).company


async def _castable(context: Context) -> list[str]:
    return [card.name for card in await casting.castable(context.engine, context.seat)]


async def _members(context: Context) -> list[str]:
    company = await _company(context)
    narrator = [company.teller] if company.narrated else []
    return [one.name for one in (*company.people, *narrator)]


async def _here(context: Context) -> list[str]:
    return [one.name for one in (await _company(context)).people if one.present]


async def _away(context: Context) -> list[str]:
    return [one.name for one in (await _company(context)).people if not one.present]


async def _promotable(context: Context) -> list[str]:
    return await promoting.promotable(context.engine, context.seat)


@command("chat cast list")
async def list_(context: Context) -> Answer:
    """See who is in the cast, and who of them is in the scene"""
    found = await casting.list_cast(context.engine, context.seat)
    company = found.company
    fields = [
        (title, bullets(names))
        for title, present in ((tr("In the scene"), True), (trc("not in the scene", "Away"), False))
        if (names := [one.name for one in company.people if one.present == present])
    ]
    if company.narrated:
        fields.append((tr("Narrator"), company.teller.name))
    uncast = await _promotable(context) if found.may_change else []
    if uncast:
        fields.append(
            (
                tr("Without a card"),
                tr("{items}\n`/chat cast promote` gives one.", items=commas(uncast)),
            )
        )
    return View(
        tr(
            "Name a character, or reply to one, and that one answers. Whoever is away hears"
            " nothing."
        ),
        title=tr("The cast"),
        fields=fields,
        footer=tr(
            "{number} of {max_characters} characters",
            number=len(company.characters),
            max_characters=MAX_CHARACTERS,
        ),
        buttons=[Button(tr("Add a character"), picker.id(0))] if found.may_change else [],
    )


@command("chat cast add")
async def add(
    context: Context,
    card: Annotated[str, Arg("Who joins", _castable)] = "",
    knows_story: Annotated[bool, Arg("Whether they know all that has happened so far")] = False,
) -> Answer:
    """Add a card of the library to the cast, and bring it into the scene"""
    if not card:
        return await picker.run(context, 0)
    notes = await casting.add_to_cast(context.engine, context.seat, card, knows_story=knows_story)
    return View("\n".join(notes)) if notes else None


@action("castable")
async def picker(context: Context, page: int) -> Answer:
    cards = await casting.castable(context.engine, context.seat)
    if not (shown := page_of(cards, page, MENU_SIZE)):
        raise PlayError(
            tr("Every card of the library is in the cast."),
            remedy=tr("An admin can `/card load` more."),
        )
    return View(
        tr("Who joins the cast?"),
        menu=Menu(
            tr("Choose a card"),
            picked.id(),
            [Choice(c.name, str(c.id), trc("starter card", c.pitch)) for c in shown],
        ),
        buttons=page_buttons(len(cards), page, picker.id, MENU_SIZE),
    )


@action("cast")
async def picked(context: Context) -> Answer:
    for card in await casting.castable(context.engine, context.seat):
        if str(card.id) == context.values.get("choice"):
            return await add.run(context, card.name)
    raise Stale(tr("That card is gone, or is in the cast already."))


@command("chat cast promote")
async def promote(
    context: Context,
    name: Annotated[str, Arg("Someone who has appeared in the story", _promotable)],
    picture: Annotated[Upload | None, Arg("Their picture")] = None,
) -> Answer:
    """Give someone who has appeared in play a card, and a place in the cast"""
    data, filename = None, ""
    if picture:
        await _promotable(context)  # Refuses before anything is fetched.
        check_size(picture.size, filename := picture.filename)
        data = await picture.read()
    seat = context.seat
    made = await promoting.promote(context.engine, seat, name, picture=data, filename=filename)
    card = made.card
    fields = [
        (tr("Personality"), card.personality),
        (tr("Has said"), card.example_dialogue.replace("{{char}}: ", "")),
        (
            tr("Worth knowing"),
            made.shortfall
            and tr("No model wrote this card. {shortfall}", shortfall=made.shortfall),
        ),
    ]
    keep = Button(tr("Put in the library"), restore.id(made.card_id))
    return View(
        card.description,
        title=card.name,
        fields=[(title, text) for title, text in fields if text],
        footer=tr(
            "Remembers {turns} · This card is in this chat only",
            turns=trn("{count:,} turn", "{count:,} turns", made.witnessed),
        ),
        picture=made.picture,
        buttons=[keep] if seat.manages_server and not seat.direct else [],
    )


@command("chat cast remove")
async def remove(context: Context, name: Annotated[str, Arg("Who leaves", _members)]) -> Answer:
    """Take a character, or the narrator, out of the cast"""
    await casting.remove_from_cast(context.engine, context.seat, name)
    return None


@command("chat cast narrator")
async def narrator(
    context: Context,
    name: Annotated[str, Arg("Its name. The first card's name makes that card narrate")] = "",
) -> Answer:
    """Add a narrator, who tells what happens in the world, or rename it"""
    await casting.set_narrator(context.engine, context.seat, name)
    return None


@command("chat cast away")
async def away(
    context: Context, name: Annotated[str, Arg("Who leaves the scene", _here)]
) -> Answer:
    """Send a character out of the scene, so that it does not learn what happens"""
    await casting.set_presence(context.engine, context.seat, name, present=False)
    return None


@command("chat cast back")
async def back(context: Context, name: Annotated[str, Arg("Who comes in", _away)]) -> Answer:
    """Bring a character into the scene"""
    await casting.set_presence(context.engine, context.seat, name, present=True)
    return None
