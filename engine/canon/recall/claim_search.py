"""Searching what the side model wrote. A claim stands alone, so it must itself hold the words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from engine.canon.claims import Claim, order_of
from engine.canon.opened import Opened
from engine.canon.recall.holdings import Holding, claims_at
from engine.canon.recall.inquiry import Inquiry
from engine.canon.wording import SYNONYM
from engine.search.finding import Hit, search
from engine.search.focus import NOWHERE, Whereabouts, union
from engine.search.ranking import Ranker
from engine.store.database import Tx

CANDIDATES = 20
_ENOUGH = 0.5


@dataclass(frozen=True, slots=True)
class Found:
    claim: Claim
    hit: Hit
    words: frozenset[int]
    people: frozenset[int]
    """The inquiry's topics and people that it has, by their places."""
    answers: bool
    """Whether it has everyone who is asked about, and most of what."""


async def find(
    tx: Tx, opened: Opened, inquiry: Inquiry, holdings: Sequence[Holding], ranker: Ranker
) -> list[Found]:
    """The best first, of those that cite only what the character witnessed."""
    on_lines = inquiry.focus
    if not len(within := union([one.within(opened, on_lines.within) for one in holdings])):
        return []
    people = [
        Whereabouts(
            named=union([h.about.get(one, NOWHERE) for h in holdings for one in reference.people]),
            terms=there.terms,
        )
        for (_, reference), there in zip(inquiry.people, on_lines.people, strict=True)
    ]
    preferred = union([one.citing(opened, on_lines.preferred) for one in holdings])
    focus = replace(on_lines, within=within, people=people, own=NOWHERE, preferred=preferred)
    shelf = opened.canon.claim_shelf
    hits = await search(tx, shelf, inquiry.text, top=CANDIDATES, focus=focus, ranker=ranker)
    by_order = {hit.passage.order: hit for hit in hits}
    return [_judged(one, by_order[order_of(one.id)]) for one in await claims_at(tx, by_order)]


def _judged(claim: Claim, hit: Hit) -> Found:
    assert hit.held is not None
    held, sure = hit.held, hit.held.sure >= SYNONYM
    answers = bool(held.people.all() and held.worths[sure].sum() >= _ENOUGH * held.worths.sum())
    words, people = (frozenset(some.nonzero()[0].tolist()) for some in (sure, held.people))
    return Found(claim, hit, words, people, answers)


def compared(found: Sequence[Found]) -> list[Found]:
    """For "which came first": the best for each of the things that the question sets apart."""
    chosen, words, people = [], set[int](), set[int]()
    for one in sorted(found, key=lambda one: not one.words):
        if one.words - words or (one.people - people and not one.words):
            chosen.append(one)
            words, people = words | one.words, people | one.people
    return chosen
