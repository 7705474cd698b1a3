"""The three searches: memories, relations and the timeline."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.canon import bonds
from engine.canon.attachments import Standpoint
from engine.canon.claims import Claim, order_of
from engine.canon.evidence import cite
from engine.canon.names import Person
from engine.canon.recall import lines
from engine.canon.recall.claim_search import Found, compared, find
from engine.canon.recall.holdings import events_of, memories_of
from engine.canon.recall.inquiry import Inquiry
from engine.canon.recall.knowing import known_bonds
from engine.canon.recall.recollection import Evidence
from engine.canon.recall.weighing import Scales, is_whole
from engine.canon.relations import Bond
from engine.search.finding import Hit, search
from engine.search.focus import Focus
from engine.store.database import Tx

MOST_MEMORIES = 5
_MOST_WRITTEN, _MOST_OF_A_PERSON, _MOST_EVENTS, _MOST_BONDS = 2, 2, 4, 3
CANDIDATES, _CLAIMS = 30, 6
_NEARBY, _CROWDING = 6, 0.7
# Both are logarithms of odds. A remark must match better than a question, to be worth the tokens.
_FAR_BEHIND, _FOR_A_REMARK = 4.0, 1.5
_WORDS_OF_A_REMARK = 2
_BASES = {"direct": "", "reported": ", it is said", "inferred": ", it seems"}


def _apart(hit: Hit, spans: Sequence[tuple[lines.Span, str]]) -> float:
    """Its score, less for lying near what is already quoted: another moment may be meant."""
    near = (abs(span[len(span) // 2] - hit.passage.order) <= _NEARBY for span, _ in spans)
    return hit.score - _CROWDING * sum(near)


def _has_name(hit: Hit, focus: Focus) -> bool:
    """A brief question about a name that is not in the table is answered where it is said."""
    names = [at for at, topic in enumerate(focus.topics) if topic.is_name]
    is_brief = bool(names) and len(focus.topics) <= len(names) + 1
    return bool(
        is_brief and hit.held and (hit.held.sure[names] == 1).all() and hit.held.people.all()
    )


@dataclass(frozen=True, slots=True)
class Searches:
    tx: Tx
    standpoint: Standpoint
    inquiry: Inquiry
    scales: Scales

    async def written(self) -> list[Found]:
        """The character's memories and the events that it witnessed, as far as they match."""
        tx, standpoint = self.tx, self.standpoint
        if not self.inquiry.wants_memories:
            return []
        holdings = (await memories_of(tx, standpoint), await events_of(tx, standpoint))
        return await find(tx, standpoint.opened, self.inquiry, holdings, self.scales.ranker)

    async def memories(
        self, written: Sequence[Found], near: Sequence[Hit]
    ) -> tuple[list[Evidence], list[Hit]]:
        """Lines that the side model has put in other words, then other lines; and their hits."""
        opened, inquiry = self.standpoint.opened, self.inquiry
        if not inquiry.wants_memories:
            return [], []
        most = MOST_MEMORIES if inquiry.topics else _MOST_OF_A_PERSON
        most, seen = most if inquiry.asks else 1, inquiry.focus.within
        spans, hits, taken = list[tuple[lines.Span, str]](), list[Hit](), set[int]()
        fewest_words = 0 if inquiry.asks else _WORDS_OF_A_REMARK
        answering = (one for one in written if one.answers and len(one.words) >= fewest_words)
        for one in sorted(answering, key=lambda one: -len(one.words)):
            cited = opened.covering(one.claim.script_id, one.claim.first, one.claim.last).tolist()
            if len(spans) < min(_MOST_WRITTEN, most) and taken.isdisjoint(cited):
                span = lines.around(opened, cited[min(len(cited) - 1, 1)], seen, taken)
                spans.append((span, one.claim.text))
                hits.append(one.hit)
                taken.update(span)
                # The answer is in hand, and more lines would mostly cost tokens.
                most = min(most, _MOST_WRITTEN + 1) if is_whole(one.hit) else most
        left = self._evident(near)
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
                for bond in await self._telling(
                    await known_bonds(self.tx, standpoint, person, other)
                ):
                    found.append((self._relation(person, bond), (person, other)))
        return found

    def timeline(self, written: Sequence[Found]) -> tuple[list[Evidence], list[Hit]]:
        """One event is in no order."""
        inquiry, scripts = self.inquiry, self.standpoint.opened.scripts
        events = [one for one in written if one.claim.kind == "event"] if inquiry.asks else []
        chosen = [one for one in events if one.answers and one.words]
        if len(chosen) < 2 and inquiry.is_of_order:
            chosen = compared(events)
        chosen = chosen[:_MOST_EVENTS] if chosen[1:] else []
        told = sorted(
            (one.claim for one in chosen), key=lambda c: (scripts[c.script_id].position, c.first)
        )
        cited = [self._cited(c, f"{c.time}: {c.text}" if c.time else c.text) for c in told]
        return cited, [one.hit for one in chosen]

    async def lines(self) -> list[Hit]:
        """The passages that come nearest, which may be far off."""
        inquiry, ranker = self.inquiry, self.scales.ranker
        if not (len(inquiry.focus.within) and inquiry.wants_memories):
            return []
        shelf, focus = self.standpoint.opened.canon.text_shelf, inquiry.focus
        return await search(
            self.tx, shelf, inquiry.text, top=CANDIDATES, focus=focus, ranker=ranker
        )

    def _evident(self, hits: Sequence[Hit]) -> list[Hit]:
        """None, unless they are likely to be of what was asked."""
        inquiry, focus = self.inquiry, self.inquiry.focus
        if not inquiry.topics:
            return [hit for hit in hits if hit.held and hit.held.people.max() == 1]
        if not any(hit.matched for hit in hits):
            return []
        if self.scales.odds(focus, hits) >= (0 if inquiry.asks else _FOR_A_REMARK):
            return [hit for hit in hits if hit.score > hits[0].score - _FAR_BEHIND]
        return (
            [hit for hit in hits if is_whole(hit) or _has_name(hit, focus)] if inquiry.asks else []
        )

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
        quote = cite(self.standpoint.opened, claim.script_id, claim.first, claim.last, "", text)
        return Evidence(claim.script_id, quote)
