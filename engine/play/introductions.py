"""Tells the lead who each player is, when they first speak and whenever that changes."""

from engine.prompt.budget import fit
from engine.prompt.offers import Moment, Offer
from engine.prompt.transcript import as_text
from engine.store.database import Database
from engine.story.players import personas_of
from engine.story.turns import Section

PERSONA_SHARE = 0.25


class Introductions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        names = {said.player_id: said.name for said in moment.inputs}
        async with self._db.read() as tx:
            personas = await personas_of(tx, moment.chat.server_id, moment.chat.id, list(names))
        sections = []
        for player_id, name in names.items():
            description = personas[player_id].description if player_id in personas else ""
            text = f"{name} is a player. {description}".strip()
            sections.append(Section("players", player_id, as_text(text)))
        return Offer(current=fit(sections, budget_tokens=int(moment.spare_tokens * PERSONA_SHARE)))
