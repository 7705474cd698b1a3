"""Tells the lead who a character is in its canons, and what the input calls to its mind."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

from engine.canon.attachments import Standpoint, standpoints
from engine.canon.opened import OpenCanons
from engine.canon.recall import ledger
from engine.canon.recall.recollecting import recollect
from engine.canon.recall.recollection import Evidence, Recollection
from engine.canon.recall.telling import Teller, lines_of, spelled
from engine.memory.recall_context import Context
from engine.models.tokens import estimate_tokens
from engine.names import counted, name_key
from engine.prompt.budget import section_tokens
from engine.prompt.offers import Moment, Offer
from engine.search.terms import terms
from engine.store.database import Database, Tx
from engine.story.tree import Node
from engine.story.turns import Section

CANON = "canon"
# Of the spare context: what one input may bring, and all that is quoted in one prefix before an
# input that asks nothing brings no more.
INPUT_SHARE, MENTIONS_SHARE = 0.2, 0.1

_REASON = "Canon"
_DIGEST = 8


@dataclass(slots=True)
class _Told:
    """One canon's part of an offer."""

    standpoint: Standpoint
    found: Recollection
    sections: list[Section] = field(default_factory=list)
    reasons: list[tuple[str, str]] = field(default_factory=list)


class CanonSource:
    def __init__(self, db: Database, canons: OpenCanons) -> None:
        self._db, self._canons = db, canons

    async def offer(self, moment: Moment) -> Offer:
        async with self._db.read() as tx:
            used = await standpoints(
                tx, self._canons, moment.chat.id, moment.card_id or 0, moment.character
            )
        if not used:
            return Offer(withdrawn=lambda section: section.kind == CANON)
        speaker = moment.speaker
        if moment.chat.ensemble and speaker == moment.settings.narrator:
            used = [replace(one, knows_all=one.person is None) for one in used]
        identities = [_who(Teller(one, speaker)) for one in used]

        def withdrawn(section: Section) -> bool:
            if section.kind != CANON or section in identities:
                return False
            return not any(_holds(one, section) for one in used)

        standing = [one for one in moment.told if one.kind == CANON and not withdrawn(one)]
        said = "\n".join(one.text for one in moment.inputs)
        earlier = moment.recent[: -len(moment.inputs) or None]
        others = {name_key(one.name) for one in moment.inputs}
        async with self._db.read() as tx:
            told = [
                _Told(one, await recollect(tx, one, said, "".join(earlier[-1:]), others))
                for one in used
            ]
        for one in told:
            _tell(one, told, moment, Teller(one.standpoint, speaker), standing)

        async def keep(tx: Tx, node: Node, sent: str) -> None:
            for one in told:
                await ledger.keep(tx, node, speaker, one.standpoint, one.found, sent)

        return Offer(
            current=[*identities, *(section for one in told for section in one.sections)],
            withdrawn=withdrawn,
            reasons=[reason for one in told for reason in one.reasons],
            keep=keep,
        )


def is_of_canon(what: str) -> bool:
    """Whether one of a prompt's reasons is this source's."""
    return what.startswith(f"{_REASON} “")


def _who(teller: Teller) -> Section:
    return Section(CANON, f"who {teller.standpoint.opened.canon.id}", teller.who())


def _owner(standpoint: Standpoint) -> str:
    person = standpoint.person
    return f"{standpoint.opened.canon.id}/{person.id if person else standpoint.knows_all}"


def _holds(standpoint: Standpoint, section: Section) -> bool:
    """A section's key says whose it is and what it rests on: lines, or the chat's position."""
    owner, _, *grounds = section.key.split()
    if owner != _owner(standpoint):
        return False
    if grounds[0] == "until":
        return grounds[1] == _until(standpoint)
    opened = standpoint.opened
    for script_id, digest, last in (ground.split(":") for ground in grounds):
        reached = opened.reached(int(script_id), int(last), standpoint.until)
        if not (reached and opened.scripts[int(script_id)].digest[:_DIGEST] == digest):
            return False
    return True


def _until(standpoint: Standpoint) -> str:
    return f"{standpoint.until.position}:{standpoint.until.line}"


def _tell(
    told: _Told, all_told: Sequence[_Told], moment: Moment, teller: Teller, standing: list[Section]
) -> None:
    standpoint, found = told.standpoint, told.found
    what = f"{_REASON} “{standpoint.opened.canon.name}”"
    told.reasons.append((what, summary(found)))
    sharing = max(sum(bool(one.found.evidence) for one in all_told), 1)
    room = int(moment.spare_tokens * INPUT_SHARE) // sharing
    if not found.asks and section_tokens(standing) >= moment.spare_tokens * MENTIONS_SHARE:
        room = 0
    new, given = list[Evidence](), list[Evidence]()
    for one in (*found.memories[:1], *found.relations, *found.memories[1:], *found.timeline):
        text, verdict = spelled(one), "told"
        if any(text in section.text for section in standing):
            verdict = "already in the prompt"
            given.append(one)
        elif (tokens := estimate_tokens(text)) > room:
            verdict = "left out, to keep room for the story"
        else:
            room -= tokens
            new.append(one)
        told.reasons.append((f"{what}, {lines_of(one.quote.first, one.quote.last)}", verdict))
    # An order of events is told whole, or not at all.
    events = [one for one in found.timeline if one in new or one in given]
    events = events if events[1:] and any(one in new for one in events) else []
    parts = [[one for one in some if one in new] for some in (found.memories, found.relations)]
    if quoted := [*parts[0], *parts[1], *events]:
        text, scripts = teller.found(parts[0], parts[1], events), standpoint.opened.scripts
        grounds = [
            f"{one.script_id}:{scripts[one.script_id].digest[:_DIGEST]}:{one.quote.last}"
            for one in quoted
        ]
        name = sha256(text.encode()).hexdigest()[:_DIGEST]
        told.sections.append(
            Section(CANON, " ".join([_owner(standpoint), name, *grounds]), text, 1)
        )
    if gaps := _gaps(told, all_told, moment, teller):
        key = f"{_owner(standpoint)} {moment.parent.depth} until {_until(standpoint)}"
        told.sections.append(Section(CANON, key, gaps, 2))


def _gaps(told: _Told, all_told: Sequence[_Told], moment: Moment, teller: Teller) -> str:
    """What this chat or another canon has spoken of is no gap."""
    found, elsewhere = told.found, [one.found for one in all_told if one is not told]
    if not found.asks or (not found.evidence and any(one.evidence for one in elsewhere)):
        return ""
    context = Context(moment)

    def is_in_play(words: str) -> bool:
        return all(map(context.mentions, terms(words)))

    people = [one for one in found.people if one.person or not is_in_play(one.name)]
    missing = [word for word in found.missing if not is_in_play(word)]
    return teller.gaps(people, missing, unknown=found.is_unknown)


def summary(found: Recollection) -> str:
    if not (found.evidence or found.people or found.missing):
        return "0 hits, as the input asks nothing of it"
    cover = "partial" if found.is_partial else "whole" if found.evidence else "none"
    lists = {
        "matched words": found.matched,
        "words not found": found.missing,
        "people asked about": [one.name for one in found.people],
        "people covered": [one.name for one in found.covered],
    }
    parts = (f"{name}: {', '.join(some) or 'none'}" for name, some in lists.items())
    return "; ".join([counted(len(found.evidence), "hit"), *parts, f"cover: {cover}"])
