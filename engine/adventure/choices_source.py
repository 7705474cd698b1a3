"""Asks the lead for options that have a type and stakes, and holds its answer to that."""

from functools import partial

from engine.adventure import craft_wishes
from engine.adventure.density import NORMAL_FROM
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.store.database import Database, Tx
from engine.story.turns import Section
from engine.table.choices import typed_options
from engine.table.sheets import score_names
from engine.world.corrections import corrected
from engine.world.snapshots import state_at

# Read after the other notes on manner, as the options come after the prose.
_ORDER = 9


class ChoicesSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        settings, aside = moment.settings, moment.whispered or moment.trigger == "impersonate"
        if settings.style != "adventure" or settings.options == "never" or aside:
            return Offer()
        async with self._db.read() as tx:
            calm = await _pressure(tx, moment) < NORMAL_FROM
            scores = [as_text(name) for name in await score_names(tx, moment.chat.id)]
        text = render(__package__, "prompts/options", actions_alone=calm, scores=scores)
        return Offer(
            current=[Section("manner", "options", text, order=_ORDER)],
            shape_options=partial(typed_options, actions_alone=calm),
        )


async def _pressure(tx: Tx, moment: Moment) -> int:
    """A swipe also follows what was asked for since the take that it replaces."""
    state = (await state_at(tx, moment.parent)).state
    for wish in await craft_wishes.later_wishes(tx, moment):
        state = corrected(state, wish)
    return state.pressure
