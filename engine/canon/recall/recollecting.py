"""What an input calls to a character's mind, and what it asks that the character cannot know."""

from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np

from engine.canon.attachments import Standpoint
from engine.canon.names import Person
from engine.canon.recall import weighing
from engine.canon.recall.inquiry import BOND_TERMS, Inquiry, inquire
from engine.canon.recall.recollection import AskedAbout, Evidence, Recollection
from engine.canon.recall.searches import Searches
from engine.canon.recall.weighing import Scales
from engine.canon.relations import bonds_of
from engine.search.finding import Hit
from engine.search.focus import NOWHERE, Topic, among
from engine.search.terms import unspaced
from engine.store.database import Tx

Known = Literal["met", "heard of", "never"]


async def recollect(
    tx: Tx,
    standpoint: Standpoint,
    said: str,
    last_reply: str = "",
    players: Collection[str] = (),
    scales: Scales | None = None,
) -> Recollection:
    """`players` are the keys of the names of those who said it, who are no one in the source."""
    if (inquiry := await inquire(tx, standpoint, said, last_reply, players)) is None:
        return Recollection()
    searches = Searches(tx, standpoint, inquiry, scales or weighing.fitted())
    written = await searches.written()
    memories, hits = await searches.memories(written)
    timeline, events = searches.timeline(written)
    hits += events
    # Who someone is does not answer a question about an event that no one remembers.
    unanswered = inquiry.asks and inquiry.topics and not (memories or timeline)
    known = await _acquaintance(tx, standpoint, inquiry)
    mentioned = [
        person
        for (_, reference), how in zip(inquiry.people, known, strict=True)
        for person in reference.people
        if how != "never"
    ]
    relations = await searches.relations(mentioned if inquiry.is_of_bonds or not unanswered else [])
    matched = [topic for topic in inquiry.topics if any(topic.term in hit.matched for hit in hits)]
    related = {person for _, people in relations for person in people}
    people = _people(standpoint, inquiry, known, [*memories, *timeline], related)
    strangers = _strangers(inquiry, matched, hits)
    unknown = {word for one in strangers for word in one.name.casefold().split()}
    missing = [
        words for words, one in inquiry.people if all(p.person not in one.people for p in people)
    ]
    missing += [
        topic.word
        for topic in inquiry.topics
        if topic not in matched
        and topic.word not in unknown
        and _is_telling(topic, bool(hits))
        and not (relations and topic.term in BOND_TERMS)
    ]
    return Recollection(
        inquiry.asks,
        tuple(memories),
        tuple(one for one, _ in relations),
        tuple(timeline),
        (*people, *strangers),
        tuple(topic.word for topic in matched),
        tuple(missing),
    )


def _is_telling(topic: Topic, beside_others: bool) -> bool:
    """Whether its absence is worth a word. Two Chinese characters in no list may be no word."""
    return topic.share == 1 or not (beside_others or (unspaced(topic.word) and not topic.word[1:]))


async def _acquaintance(tx: Tx, standpoint: Standpoint, inquiry: Inquiry) -> list[Known]:
    """For each of the inquiry's people. One's own kin are known without sharing a scene."""
    own, seen, found = standpoint.person, inquiry.focus.within, list[Known]()

    async def is_close(other: Person) -> bool:
        bonds = await bonds_of(tx, standpoint.opened, own, standpoint.until, other) if own else []
        return any(one.claim.basis == "direct" for one in bonds)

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
    memories: Sequence[Evidence],
    related: Collection[Person],
) -> list[AskedAbout]:
    opened, found = standpoint.opened, {}
    quoted = [opened.covering(one.script_id, one.quote.first, one.quote.last) for one in memories]
    passages = np.concatenate([NOWHERE, *quoted])
    for (words, reference), there, how in zip(
        inquiry.people, inquiry.focus.people, known, strict=True
    ):
        if how == "met" or reference.is_sure:
            covered = any(one in related for one in reference.people) or any(
                among(passages, some).any() for some in (there.present, there.named)
            )
            person, by_name = reference.people[0], how == "met" and not reference.is_name
            name = opened.name_of(person, standpoint.until) if by_name else words
            found[person] = AskedAbout(name, person, how, covered)
    return list(found.values())


def _strangers(inquiry: Inquiry, matched: Sequence[Topic], hits: Sequence[Hit]) -> list[AskedAbout]:
    """Names that the table lacks, and that no memory has either."""
    held = {topic.word for topic in matched}
    return [
        AskedAbout(name, None, "never", covered=False)
        for name in inquiry.proper
        if held.isdisjoint(name.casefold().split())
    ]
