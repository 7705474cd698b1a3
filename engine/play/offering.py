"""Asks the features what the lead should know."""

from collections.abc import Iterable

from engine.play.core import Core
from engine.prompt.offers import Moment, Offer, Source


async def offers_of(core: Core, sources: Iterable[Source], moment: Moment) -> list[Offer]:
    return [await source.offer(moment) for source in sources]
