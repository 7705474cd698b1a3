"""Tells the lead who each player is, when they first speak and whenever that changes."""

import re

from engine.prompt.budget import fit
from engine.prompt.offers import Moment, Offer
from engine.prompt.transcript import as_text
from engine.store.database import Database
from engine.story.players import personas_of
from engine.story.turns import Section
from engine.table.proxies import proxying_in
from engine.world.snapshots import state_at

PERSONA_SHARE = 0.25

_USER = re.compile(r"\{\{user\}\}", re.IGNORECASE)


class Introductions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        names = {said.player_id: said.name for said in moment.inputs}
        async with self._db.read() as tx:
            personas = await personas_of(tx, moment.chat.server_id, moment.chat.id, list(names))
            known = (await state_at(tx, moment.parent)).state.players
            before = {p: known[p].name for p in names if p in known and known[p].name != names[p]}
            proxying = await proxying_in(tx, moment.chat.id) if before else ()
        sections = []
        for player_id, name in names.items():
            description = personas[player_id].description if player_id in personas else ""
            # In a card {{user}} is the first player. In a persona it is whoever wears it.
            description = moment.expand(name.join(_USER.split(description)))
            text = f"{name} is a player. {description}".strip()
            sections.append(Section("players", player_id, as_text(text)))
            if other := before.get(player_id):
                text = f"{name} is the player who was called {other} until now."
                if player_id in proxying:
                    # One person's proxies are as a rule different characters.
                    text = f"{name} is played by the same person as {other}."
                sections.append(Section("players", f"{player_id} renamed", as_text(text)))
        chosen = fit(sections, budget_tokens=int(moment.spare_tokens * PERSONA_SHARE))
        return Offer(
            current=chosen,
            reasons=[
                (f"{name}'s persona", "left out, as it is too long for this context")
                for player_id, name in names.items()
                if all(section.key != player_id for section in chosen)
            ],
        )
