"""Tells the lead who a character is in its canons, and what the input calls to its mind."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256

from engine.canon.attachments import Standpoint, standpoints
from engine.canon.opened import OpenCanons
from engine.canon.recall import gaps, ledger
from engine.canon.recall.cues import asks_what_followed
from engine.canon.recall.gaps import CANON, Surroundings
from engine.canon.recall.inquiry import Said
from engine.canon.recall.recollecting import continued, recollect
from engine.canon.recall.recollection import Evidence, Recollection
from engine.canon.recall.telling import Teller, lines_of, spelled, summary
from engine.models.tokens import estimate_tokens
from engine.names import name_key
from engine.prompt.budget import section_tokens
from engine.prompt.offers import Moment, Offer
from engine.store.database import Database, Tx
from engine.story.tree import Node
from engine.story.turns import Section

# Of the spare context: what one input may bring, and all that is quoted in one prefix before an
# input that asks nothing brings no more.
INPUT_SHARE, MENTIONS_SHARE = 0.2, 0.1

_REASON = "Canon"
_DIGEST = 8


@dataclass(slots=True)
class _Told:
    """One canon's part of an offer."""

    teller: Teller
    found: Recollection
    sections: list[Section] = field(default_factory=list)
    reasons: list[tuple[str, str]] = field(default_factory=list)


class CanonSource:
    def __init__(self, db: Database, canons: OpenCanons) -> None:
        self._db, self._canons = db, canons

    async def offer(self, moment: Moment) -> Offer:
        if not (used := await self._standpoints(moment)):
            return Offer(withdrawn=lambda section: section.kind == CANON)
        speaker = moment.speaker
        identities = [_who(Teller(one, speaker)) for one in used]
        owners = {_owner(one): one for one in used}

        def withdrawn(section: Section) -> bool:
            if section.kind != CANON or section in identities:
                return False
            if own := owners.get(section.key.partition(" ")[0]):
                return not _holds(own, section)
            return not any(gaps.holds(one, section) for one in used)

        standing = [one for one in moment.told if one.kind == CANON and not withdrawn(one)]
        said = _said(moment)
        async with self._db.read() as tx:
            told = [
                _Told(Teller(one, speaker), await _found(tx, one, moment, said)) for one in used
            ]
        is_spent = section_tokens(standing) >= moment.spare_tokens * MENTIONS_SHARE
        room = int(moment.spare_tokens * INPUT_SHARE)
        offer = _offer(told, moment, said, standing, room, 0 if is_spent else room)
        return replace(offer, current=[*identities, *offer.current], withdrawn=withdrawn)

    async def search(self, moment: Moment, query: str, *, budget_tokens: int) -> Offer | None:
        """For a lead that asks. None if the chat has no canon."""
        if not (used := await self._standpoints(moment)):
            return None
        said = replace(_said(moment), text=query, last_reply="", is_search=True)
        async with self._db.read() as tx:
            told = [
                _Told(Teller(one, moment.speaker), await recollect(tx, one, said)) for one in used
            ]
        return _offer(told, moment, said, (), budget_tokens, budget_tokens)

    async def _standpoints(self, moment: Moment) -> Sequence[Standpoint]:
        async with self._db.read() as tx:
            used = await standpoints(
                tx, self._canons, moment.chat.id, moment.card_id or 0, moment.character
            )
        if used and moment.chat.ensemble and moment.speaker == moment.settings.narrator:
            return [replace(one, knows_all=one.person is None) for one in used]
        return used


def _offer(
    told: Sequence[_Told],
    moment: Moment,
    said: Said,
    standing: Sequence[Section],
    question_tokens: int,
    mention_tokens: int,
) -> Offer:
    answering = [one for one in told if one.found.evidence]
    for one in told:
        room = question_tokens if one.found.asks else mention_tokens
        _tell(one, standing, room_tokens=room // max(len(answering), 1))
        # What another canon has answered is no gap.
        if (one in answering or not answering) and (
            text := one.teller.gaps(one.found, said.is_in_play)
        ):
            one.sections.append(gaps.gap_section(one.teller.standpoint, moment.parent.depth, text))

    async def keep(tx: Tx, node: Node, sent: str) -> None:
        for one in told:
            teller = one.teller
            await ledger.keep(tx, node, teller.character, teller.standpoint, one.found, sent)

    return Offer(
        current=[section for one in told for section in one.sections],
        reasons=[reason for one in told for reason in one.reasons],
        keep=keep,
    )


def is_of_canon(what: str) -> bool:
    """Whether one of a prompt's reasons is this source's."""
    return what.startswith(f"{_REASON} “")


def _said(moment: Moment) -> Said:
    return Said(
        "\n".join(one.text for one in moment.inputs),
        "".join(moment.earlier[-1:]),
        {name_key(one.name) for one in moment.inputs},
        Surroundings(moment).have,
    )


async def _found(tx: Tx, standpoint: Standpoint, moment: Moment, said: Said) -> Recollection:
    if not asks_what_followed(said.text, moment.speaker):
        return await recollect(tx, standpoint, said)
    last = await ledger.best_given(tx, moment.parent, moment.speaker, standpoint)
    return await continued(tx, standpoint, *last) if last else Recollection()


def _who(teller: Teller) -> Section:
    return Section(CANON, f"who {teller.standpoint.opened.canon.id}", teller.who())


def _owner(standpoint: Standpoint) -> str:
    """It changes with the labels that are the character's, and with the names that are secret."""
    names, person = standpoint.opened.names, standpoint.person
    labels = [
        (one.key, one.only_in, one.person_id == person.id)
        for key in (sorted(person.keys) if person else ())
        for one in names.by_key[key]
        if person and (one.is_label or one.origin != "source")
    ]
    secret = [one.key for one in standpoint.opened.secret_names(standpoint.until)]
    whole = (sorted(labels), sorted(secret), standpoint.knows_all)
    digest = sha256(repr(whole).encode()).hexdigest()[:_DIGEST]
    return f"{standpoint.opened.canon.id}/{digest}"


def _holds(standpoint: Standpoint, section: Section) -> bool:
    """The key of a section of evidence says whose it is, and on which lines it rests."""
    opened = standpoint.opened
    for script_id, digest, last in (ground.split(":") for ground in section.key.split()[2:]):
        reached = opened.reached(int(script_id), int(last), standpoint.until)
        if not (reached and opened.scripts[int(script_id)].digest[:_DIGEST] == digest):
            return False
    return True


def _tell(told: _Told, standing: Sequence[Section], *, room_tokens: int) -> None:
    standpoint, found = told.teller.standpoint, told.found
    what = f"{_REASON} “{standpoint.opened.canon.name}”"
    told.reasons.append((what, summary(found)))
    new, given = list[Evidence](), list[Evidence]()
    for one in (*found.memories[:1], *found.relations, *found.memories[1:], *found.timeline):
        text, verdict = spelled(one), "told"
        if any(text in section.text for section in standing):
            verdict = "already in the prompt"
            given.append(one)
        elif (tokens := estimate_tokens(text)) > room_tokens:
            verdict = "left out, to keep room for the story"
        else:
            room_tokens -= tokens
            new.append(one)
        told.reasons.append((f"{what}, {lines_of(one.quote.first, one.quote.last)}", verdict))
    # An order of events is told whole, or not at all.
    events = [one for one in found.timeline if one in new or one in given]
    events = events if events[1:] and any(one in new for one in events) else []
    parts = [[one for one in some if one in new] for some in (found.memories, found.relations)]
    if quoted := [*parts[0], *parts[1], *events]:
        text, scripts = told.teller.found(parts[0], parts[1], events), standpoint.opened.scripts
        grounds = [
            f"{one.script_id}:{scripts[one.script_id].digest[:_DIGEST]}:{one.quote.last}"
            for one in quoted
        ]
        key = " ".join([_owner(standpoint), sha256(text.encode()).hexdigest()[:_DIGEST], *grounds])
        told.sections.append(Section(CANON, key, text, order=1))
