"""Drafting a card for someone in a canon."""

from dataclasses import dataclass

from engine.canon import attachments
from engine.canon.likeness import drafted_card, likeness_of
from engine.canon.names import Person
from engine.canon.opened import END
from engine.cards import library
from engine.cards.card import Card
from engine.cards.library import StoredCard
from engine.cards.starters import stock
from engine.days.briefing import closing_rules
from engine.errors import PlayError
from engine.locales import tr
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.names import checked_name, name_key
from engine.play.canon.attaching import label_for
from engine.play.canon.keeping import Which, find
from engine.play.core import Core
from engine.play.seat import Seat
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story.ids import ServerId
from engine.story.settings import settings_for
from engine.table.appearances import Appearances
from engine.table.portrayal import as_text, portray

_NO_PLOT = (
    "They come from a written work, and the player may not have read it. Tell nothing that happens"
    " in it, and nothing that you know of it from elsewhere."
)


@dataclass(frozen=True, slots=True)
class Drafted:
    stored: StoredCard
    card: Card
    canon: str
    person: Person
    shortfall: str
    """Why no model wrote the description, if one was asked to and did not."""


async def cast(
    core: Core, seat: Seat, which: Which, who: str, *, card_name: str = "", use_model: bool = True
) -> Drafted:
    """The card joins the library, attached as that person. No other card is ever replaced."""
    async with core.db.read() as tx:
        canon = await find(tx, seat, which)
    await stock(core.db, canon.server_id)
    async with core.db.read() as tx:
        opened = await core.features.canons.open(tx, await find(tx, seat, canon.id))
        person, label = opened.names.pick(who), label_for(opened.names, who)
        form = attachments.standpoint(opened, person, label, END).form
        given = card_name or (label if form else "")
        given = given and as_text(checked_name(given, of="card"))
        likeness = await likeness_of(tx, opened, person, given, form)
        await _check_free(tx, canon.server_id, name := likeness.name)
        closing = closing_rules((await settings_for(tx, canon.server_id, None)).language)
    portrayal, shortfall = None, ""
    if use_model and not (likeness.passages or likeness.facts[1:]):
        shortfall = tr("The source says too little of them.")
    elif use_model:
        occasion = Occasion("portrait", canon.server_id, None, seat.player_id, ())
        side, seen = Side(core.models, core.config), Appearances([], likeness.passages, [])
        try:
            rules = f"{_NO_PLOT}\n{closing}"
            portrayal = await portray(side, occasion, name, likeness.facts, seen, rules)
        except ModelError as error:
            shortfall = error.problem
    card = drafted_card(likeness, portrayal)
    async with core.db.write() as tx:
        await find(tx, seat, canon.id)
        await _check_free(tx, canon.server_id, name)
        stored = await library.write_card(tx, canon.server_id, card, None, None, old=None)
        await attachments.attach_card(tx, canon.id, stored.id, label)
    return Drafted(stored, card, canon.name, person, shortfall)


async def _check_free(tx: Tx, server_id: ServerId, name: str) -> None:
    if name_key(name) in {name_key(one.name) for one in await library.cards_of(tx, server_id)}:
        raise PlayError(
            tr("The library has a card called “{name}” already.", name=name),
            remedy=tr("Use it with `/admin canon attach`, or give the new `card` another name."),
        )
