"""What an input calls to a character's mind, and what it asks that the character cannot know."""

from collections.abc import Collection, Sequence
from typing import Literal

import numpy as np

from engine.canon.attachments import Standpoint
from engine.canon.names import Person
from engine.canon.recall import weighing
from engine.canon.recall.inquiry import Inquiry, inquire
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
    memories, hits = await searches.memories()
    timeline, relations = await searches.timeline(), await searches.relations()
    matched = [topic for topic in inquiry.topics if any(topic.term in hit.matched for hit in hits)]
    related = {person for _, people in relations for person in people}
    people = await _people(tx, standpoint, inquiry, memories, related)
    strangers = _strangers(inquiry, matched, hits)
    unknown = {word for one in strangers for word in one.name.casefold().split()}
    missing = [
        topic.word
        for topic in inquiry.topics
        if topic not in matched and topic.word not in unknown and _is_telling(topic, bool(hits))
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


async def _people(
    tx: Tx,
    standpoint: Standpoint,
    inquiry: Inquiry,
    memories: Sequence[Evidence],
    related: Collection[Person],
) -> list[AskedAbout]:
    opened, seen, found = standpoint.opened, inquiry.focus.within, {}
    quoted = [opened.covering(one.script_id, one.quote.first, one.quote.last) for one in memories]
    passages = np.concatenate([NOWHERE, *quoted])
    own = standpoint.person
    close = {one.other for one in await bonds_of(tx, opened, own, standpoint.until)} if own else ()
    for (words, reference), there in zip(inquiry.people, inquiry.focus.people, strict=True):
        known: Known = "never"
        if among(there.present, seen).any() or any(one in close for one in reference.people):
            known = "met"
        elif among(there.named, seen).any():
            known = "met" if standpoint.knows_all else "heard of"
        if known != "met" and not (reference.is_name or reference.is_kin):
            continue  # "The king" may be some other king.
        covered = any(one in related for one in reference.people) or any(
            among(passages, some).any() for some in (there.present, there.named)
        )
        person = reference.people[0]
        by_name = known == "met" and not reference.is_name
        name = opened.name_of(person, standpoint.until) if by_name else words
        found[person] = AskedAbout(name, person, known, covered)
    return list(found.values())


def _strangers(inquiry: Inquiry, matched: Sequence[Topic], hits: Sequence[Hit]) -> list[AskedAbout]:
    """Names that the table lacks, and that no memory has either."""
    held = {topic.word for topic in matched}
    return [
        AskedAbout(name, None, "never", covered=False)
        for name in inquiry.proper
        if held.isdisjoint(name.casefold().split())
    ]
