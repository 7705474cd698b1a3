"""Tells the lead how the dice fell."""

from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.story.turns import Section
from engine.table.dice import roll_of


class DiceSource:
    async def offer(self, moment: Moment) -> Offer:
        told = [
            Section(
                "dice",
                f"input {said.id}",
                as_text(
                    render(
                        __package__, "dice", name=said.name, roll=roll, chose=said.kind != "roll"
                    )
                ),
            )
            for said in moment.inputs
            if said.text and (roll := roll_of(said))
        ]
        return Offer(current=told)
