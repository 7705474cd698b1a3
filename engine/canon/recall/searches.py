"""The three searches: memories, relations and the timeline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.canon import bonds
from engine.canon.attachments import Standpoint
from engine.canon.claims import Claim, order_of
from engine.canon.evidence import Quote
from engine.canon.names import Person
from engine.canon.recall import lines
from engine.canon.recall.holdings import Holding, claims_at, events_of, is_witness, memories_of
from engine.canon.recall.inquiry import Inquiry
from engine.canon.recall.recollection import Evidence
from engine.canon.recall.weighing import Scales, is_whole
from engine.canon.relations import Bond, bonds_of
from engine.search.finding import Hit, search
from engine.search.focus import NOWHERE, Focus, Orders, Whereabouts, among, union
from engine.store.database import Tx

MOST_MEMORIES = 5
_MOST_WRITTEN, _MOST_OF_A_PERSON, _MOST_EVENTS, _MOST_BONDS = 2, 2, 4, 3
CANDIDATES, _CLAIMS = 30, 6
_NEARBY, _CROWDING = 6, 0.7
# Both are logarithms of odds. A remark must match better than a question, to be worth the tokens.
_FAR_BEHIND, _FOR_A_REMARK = 4.0, 1.5
_EVENT_BEHIND = 2.0
_BASES = {"direct": "", "reported": ", it is said", "inferred": ", it seems"}


def _apart(hit: Hit, spans: Sequence[tuple[lines.Span, str]]) -> float:
    """Its score, less for lying near what is already quoted: another moment may be meant."""
    near = (abs(span[len(span) // 2] - hit.passage.order) <= _NEARBY for span, _ in spans)
    return hit.score - _CROWDING * sum(near)


@dataclass(frozen=True, slots=True)
class Searches:
    tx: Tx
    standpoint: Standpoint
    inquiry: Inquiry
    scales: Scales

    async def memories(self) -> tuple[list[Evidence], list[Hit]]:
        """Those that the side model wrote, then the lines themselves; and their hits."""
        opened, inquiry = self.standpoint.opened, self.inquiry
        if not (inquiry.topics or inquiry.asks):
            return [], []
        most = MOST_MEMORIES if inquiry.topics else _MOST_OF_A_PERSON
        most, seen = most if inquiry.asks else 1, inquiry.focus.within
        spans, hits, taken = list[tuple[lines.Span, str]](), list[Hit](), set[int]()
        written = await self._claims(await memories_of(self.tx, self.standpoint))
        for hit, claim in written[: min(_MOST_WRITTEN, most)]:
            cited = opened.covering(claim.script_id, claim.first, claim.last).tolist()
            if free := [order for order in cited if order not in taken]:
                span = lines.around(opened, free[min(len(free) - 1, 1)], seen, taken)
                spans.append((span, claim.text))
                hits.append(hit)
                taken.update(span)
        left = await self._search(opened.canon.text_shelf, inquiry.focus, CANDIDATES)
        while len(spans) < most and (left := [h for h in left if h.passage.order not in taken]):
            hits.append(hit := max(left, key=lambda one: _apart(one, spans)))
            spans.append((span := lines.around(opened, hit.passage.order, seen, taken), ""))
            taken.update(span)
        return await lines.quoted(self.tx, self.standpoint, spans, seen), hits

    async def relations(self, known: Sequence[Person]) -> list[tuple[Evidence, Sequence[Person]]]:
        """What these people, who were mentioned, are to the character and to one another."""
        standpoint, found = self.standpoint, list[tuple[Evidence, Sequence[Person]]]()
        asked = [person for person in dict.fromkeys(known) if person is not standpoint.person]
        for at, person in enumerate([standpoint.person, *asked[:-1]] if asked else []):
            if person is None:
                continue
            for other in asked[at:]:
                for bond in await self._telling(await self._bonds(person, other)):
                    found.append((self._relation(person, bond), (person, other)))
        return found

    async def timeline(self) -> list[Evidence]:
        """One event is in no order."""
        if not (self.inquiry.asks and self.inquiry.topics):
            return []
        opened = self.standpoint.opened
        found = await self._claims(await events_of(self.tx, self.standpoint))
        events = [claim for hit, claim in found if hit.score > found[0][0].score - _EVENT_BEHIND]
        events = sorted(
            events[:_MOST_EVENTS],
            key=lambda one: (opened.scripts[one.script_id].position, one.first),
        )
        told = [
            self._cited(one, f"{one.time}: {one.text}" if one.time else one.text) for one in events
        ]
        return told if told[1:] else []

    async def _search(self, shelf: str, focus: Focus, top: int) -> list[Hit]:
        """Nothing, unless the hits are likely to be of what was asked."""
        inquiry = self.inquiry
        if not len(focus.within):
            return []
        hits = await search(
            self.tx, shelf, inquiry.text, top=top, focus=focus, ranker=self.scales.ranker
        )
        if not inquiry.topics:
            return [hit for hit in hits if hit.held and hit.held.people.max() == 1]
        if not any(hit.matched for hit in hits):
            return []
        if self.scales.odds(focus, hits) >= (0 if inquiry.asks else _FOR_A_REMARK):
            return [hit for hit in hits if hit.score > hits[0].score - _FAR_BEHIND]
        return list(filter(is_whole, hits)) if inquiry.asks else []

    async def _claims(self, holding: Holding) -> list[tuple[Hit, Claim]]:
        opened, on_lines = self.standpoint.opened, self.inquiry.focus

        def about(people: Sequence[Person]) -> Orders:
            return union([holding.about.get(one, NOWHERE) for one in people])

        if not len(within := holding.within(opened, on_lines.within)):
            return []
        people = [
            Whereabouts(named=about(reference.people), terms=there.terms)
            for (_, reference), there in zip(self.inquiry.people, on_lines.people, strict=True)
        ]
        preferred = holding.citing(opened, on_lines.preferred)
        focus = replace(on_lines, within=within, people=people, own=NOWHERE, preferred=preferred)
        hits = await self._search(opened.canon.claim_shelf, focus, _CLAIMS)
        by_order = {hit.passage.order: hit for hit in hits if hit.matched or not focus.topics}
        return [(by_order[order_of(one.id)], one) for one in await claims_at(self.tx, by_order)]

    async def _bonds(self, person: Person, other: Person) -> list[Bond]:
        own = self.standpoint
        key = ("known bonds", own.person or own.knows_all, own.until, person, other)
        found: list[Bond] | None = own.opened.claim_cache.get(key)
        if found is None:
            every = await bonds_of(self.tx, own.opened, person, own.until, other)
            found = own.opened.claim_cache[key] = [one for one in every if self._knows(one.claim)]
        return found

    def _knows(self, claim: Claim) -> bool:
        """Everyone in the source knows what its cast list says, and else what they witnessed."""
        standpoint = self.standpoint
        if claim.stretch:
            return is_witness(standpoint, claim.script_id, claim.witnesses)
        cited = standpoint.opened.covering(claim.script_id, claim.first, claim.last)
        return bool(among(cited, self.inquiry.focus.within).all())

    async def _telling(self, known: Sequence[Bond]) -> list[Bond]:
        """One claim for each role: that which best fits the input, else the latest."""
        by_order = {order_of(one.claim.id): one for one in known}
        best = {one.role: one for one in known}
        if len(by_order) > len(best) and self.inquiry.topics:
            focus = Focus(np.array(sorted(by_order)), self.inquiry.topics)
            shelf, text = self.standpoint.opened.canon.claim_shelf, self.inquiry.text
            hits = await search(
                self.tx, shelf, text, top=_CLAIMS, focus=focus, ranker=self.scales.ranker
            )
            best |= {one.role: one for one in (by_order[hit.passage.order] for hit in hits[::-1])}
        return sorted(best.values(), key=lambda one: bonds.KINDS.index(one.kind))[:_MOST_BONDS]

    def _relation(self, person: Person, bond: Bond) -> Evidence:
        opened, until = self.standpoint.opened, self.standpoint.until
        name, other = (opened.name_of(one, until) for one in (person, bond.other))
        whose = "your" if person is self.standpoint.person else f"{name}'s"
        said = f"{other} is {whose} {bonds.spelled(bond.role)}{_BASES[bond.claim.basis]}"
        # A note that code took is only the source's words for the same.
        note = bond.claim.text if bond.claim.stretch else ""
        return self._cited(bond.claim, f"{said}: {note}" if note else f"{said}.")

    def _cited(self, claim: Claim, text: str) -> Evidence:
        opened = self.standpoint.opened
        path, title = (
            opened.scripts[claim.script_id].path,
            opened.title_at(claim.script_id, claim.first),
        )
        return Evidence(claim.script_id, Quote(path, title, claim.first, claim.last, "", text))
