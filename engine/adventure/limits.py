"""Tells the lead how far an adventure may go. Topics to keep out go with the content rule."""

from engine.adventure.intensity import LEVELS, intensity_at, intensity_rule, is_above, most_allowed
from engine.prompt.offers import Moment, Offer
from engine.store.database import Database
from engine.story.turns import Section

_KEY = "intensity"


class LimitSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        settings = moment.settings
        if settings.style != "adventure":
            return Offer()
        restricted = bool(moment.branch and moment.branch.age_restricted)
        async with self._db.read() as tx:
            level = await intensity_at(tx, moment.parent, settings, age_restricted=restricted)
        most = most_allowed(settings, age_restricted=restricted)
        barred = {intensity_rule(one) for one in LEVELS if is_above(one, most)}
        return Offer(
            current=[Section("manner", _KEY, intensity_rule(level), order=1)],
            withdrawn=lambda told: told.key == _KEY and told.text in barred,
        )
