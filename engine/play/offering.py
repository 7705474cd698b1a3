"""Asks the features what the lead should know, and keeps from it what has been forgotten."""

from collections.abc import Iterable
from dataclasses import replace
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from engine.play.core import Core
from engine.prompt.forgotten import Forgotten, forgotten_at
from engine.prompt.offers import Moment, Offer, Source
from engine.story.ids import ChatId
from engine.story.tombstones import add_retellings
from engine.story.turns import Section

_CHATS_CACHED = 10_000
# The edition at which each chat was found to have forgotten nothing, so its turns need not look.
_UNFORGETTING: WeakKeyDictionary[Core, LRUCache[ChatId, int]] = WeakKeyDictionary()


async def offers_of(core: Core, sources: Iterable[Source], moment: Moment) -> list[Offer]:
    offers = [await source.offer(moment) for source in sources]
    unforgetting = _UNFORGETTING.setdefault(core, LRUCache(_CHATS_CACHED))
    if unforgetting.get(moment.chat.id) == moment.chat.edition:
        return offers
    async with core.db.read() as tx:
        forgotten = await forgotten_at(tx, moment.parent)
    if not forgotten:
        unforgetting[moment.chat.id] = moment.chat.edition
        return offers
    if retold := forgotten.retold_by(moment.inputs):
        # These count only once the input has been played, so a turn that fails changes nothing.
        async with core.db.write() as tx:
            await add_retellings(tx, retold)
        forgotten = forgotten.after(moment.inputs)
    # One that was told is withdrawn whole, and what is left of it is then news.
    return [_without(offer, forgotten) for offer in offers]


def _without(offer: Offer, forgotten: Forgotten) -> Offer:
    # Nothing takes the place of what these once said, which would then pass for the truth.
    silent = {
        one.key for one in offer.current if one.kind == "state" and not forgotten.from_section(one)
    }

    def withdrawn(told: Section) -> bool:
        stale = told.kind == "state" and told.key in silent
        return stale or offer.withdrawn(told) or forgotten.from_section(told) != told

    return replace(
        offer,
        standing=forgotten.from_sections(offer.standing),
        current=forgotten.from_sections(offer.current),
        emptied=forgotten.from_sections(offer.emptied),
        withdrawn=withdrawn,
    )
