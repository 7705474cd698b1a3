"""What an input calls to a character's mind, and what it asks that the character cannot know."""

from collections.abc import Collection, Sequence

import numpy as np

from engine.canon.attachments import Standpoint
from engine.canon.names import Person
from engine.canon.recall import lines, weighing
from engine.canon.recall.inquiry import BOND_TERMS, Inquiry, Said, inquire
from engine.canon.recall.knowing import known_bonds, witnessed
from engine.canon.recall.recollection import AskedAbout, Evidence, Known, Recollection
from engine.canon.recall.searches import Searches
from engine.canon.recall.weighing import Scales
from engine.canon.wording import SYNONYM
from engine.search.finding import Hit
from engine.search.focus import NOWHERE, Topic, among
from engine.search.terms import terms
from engine.store.database import Tx

_SEQUELS = 2


async def recollect(
    tx: Tx, standpoint: Standpoint, said: Said, scales: Scales | None = None
) -> Recollection:
    if (inquiry := await inquire(tx, standpoint, said)) is None:
        return Recollection()
    searches = Searches(tx, standpoint, inquiry, scales or weighing.fitted())
    written, near = await searches.written(), await searches.lines()
    memories, hits = await searches.memories(written, near)
    timeline, events = searches.timeline(written)
    known = await _acquaintance(tx, standpoint, inquiry)
    # Who someone is does not answer a question about an event that no one remembers.
    unanswered = inquiry.asks and inquiry.topics and not (memories or timeline)
    mentioned = [
        person
        for (_, reference), how in zip(inquiry.people, known, strict=True)
        for person in reference.people
        if how != "never" and (inquiry.is_of_bonds or not unanswered)
    ]
    relations = await searches.relations(mentioned)
    related = {person for _, people in relations for person in people}
    people = _people(standpoint, inquiry, known, [*memories, *timeline], related)
    matched = _held(inquiry, [*hits, *events])
    heard = {one.term for one in _heard(inquiry, near) if one.term[1:]}
    strangers = [name for name in inquiry.strangers if heard.isdisjoint(terms(name))]
    unknown = set(terms(" ".join(strangers)))
    met = {one.person for one in people}
    missing = [words for words, one in inquiry.people if met.isdisjoint(one.people)]
    missing += [
        topic.word
        for topic in inquiry.topics
        if topic.share == 1
        and not (topic in matched or topic.term in unknown or topic.term in inquiry.borrowed)
        and not (topic.term in BOND_TERMS and (relations or strangers))
    ]
    return Recollection(
        asks=inquiry.asks,
        tests=inquiry.tests,
        memories=tuple(memories),
        relations=tuple(one for one, _ in relations),
        timeline=tuple(timeline),
        people=(*people, *(AskedAbout(name, None, "never", covered=False) for name in strangers)),
        matched=tuple(topic.word for topic in matched),
        missing=tuple(missing),
    )


async def continued(tx: Tx, standpoint: Standpoint, script_id: int, line: int) -> Recollection:
    """For "and then?": what the character witnessed next, after this line."""
    seen = await witnessed(tx, standpoint)
    spans = lines.following(standpoint.opened, script_id, line, seen, most=_SEQUELS)
    quoted = await lines.quoted(tx, standpoint, [(span, "") for span in spans], seen)
    return Recollection(asks=True, memories=tuple(quoted))


def _held(inquiry: Inquiry, hits: Sequence[Hit]) -> list[Topic]:
    """In its own word or a synonym, and not just in one that goes with it."""
    return [
        topic
        for at, topic in enumerate(inquiry.topics)
        if any(hit.held and hit.held.sure[at] >= SYNONYM for hit in hits)
    ]


def _heard(inquiry: Inquiry, hits: Sequence[Hit]) -> list[Topic]:
    """The words that are anywhere in what the character witnessed."""
    held = hits[0].held if hits else None
    return [one for at, one in enumerate(inquiry.topics) if held and held.surest[at] == 1]


async def _acquaintance(tx: Tx, standpoint: Standpoint, inquiry: Inquiry) -> list[Known]:
    """For each of the inquiry's people. One's own kin are known without sharing a scene."""
    own, seen, found = standpoint.person, inquiry.focus.within, list[Known]()

    async def is_close(other: Person) -> bool:
        bonds = await known_bonds(tx, standpoint, own, other) if own else []
        return any(one.claim.basis != "reported" for one in bonds)

    for (_, reference), there in zip(inquiry.people, inquiry.focus.people, strict=True):
        if among(there.present, seen).any() or any([await is_close(p) for p in reference.people]):
            found.append("met")
        elif among(there.named, seen).any():
            found.append("met" if standpoint.knows_all else "heard of")
        else:
            found.append("never")
    return found


def _people(
    standpoint: Standpoint,
    inquiry: Inquiry,
    known: Sequence[Known],
    evidence: Sequence[Evidence],
    related: Collection[Person],
) -> list[AskedAbout]:
    opened, found = standpoint.opened, {}
    quoted = [opened.covering(one.script_id, one.quote.first, one.quote.last) for one in evidence]
    passages = np.concatenate([NOWHERE, *quoted])
    for (name, reference), there, how in zip(
        inquiry.people, inquiry.focus.people, known, strict=True
    ):
        if how == "met" or reference.is_sure:
            covered = any(one in related for one in reference.people) or any(
                among(passages, some).any() for some in (there.present, there.named)
            )
            if how == "met" and not reference.is_name:
                name = " or ".join(opened.name_of(p, standpoint.until) for p in reference.people)
            found[reference.people[0]] = AskedAbout(name, reference.people[0], how, covered)
    return list(found.values())
