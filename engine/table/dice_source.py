"""Tells the lead how the dice fell."""

from engine.prompt.offers import Moment, Offer
from engine.prompt.retraction import follows_retraction
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.store.database import Database
from engine.story.inputs import Input
from engine.story.turns import Section
from engine.table.dice import Roll, roll_of


class DiceSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        rolled = [(said, roll) for said in moment.inputs if said.text and (roll := roll_of(said))]
        gently = bool(rolled) and await follows_retraction(self._db, moment)
        return Offer(current=[_told(said, roll, gently=gently) for said, roll in rolled])


def _told(said: Input, roll: Roll, *, gently: bool) -> Section:
    chose = said.kind != "roll"
    text = render(__package__, "dice", name=said.name, roll=roll, chose=chose, gently=gently)
    return Section("dice", f"input {said.id}", as_text(text))
