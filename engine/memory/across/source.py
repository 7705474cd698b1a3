"""Tells the lead what its character remembers of a player from other chats."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from cachetools import LRUCache

from engine.memory.across import note
from engine.memory.across import recaps as stored
from engine.memory.across.acquaintances import Present, present_in, strangers
from engine.memory.across.circles import ALONE, EVERYONE, Circle
from engine.memory.across.copies import KIND, Origin
from engine.memory.across.handbook import shelf_of
from engine.memory.across.recaps import Citation, Recap
from engine.memory.indexing import Indexer
from engine.names import counted, shorten
from engine.prompt.budget import fit
from engine.prompt.offers import Moment, Offer
from engine.prompt.transcript import as_text
from engine.search import gate
from engine.search.query import Query
from engine.search.terms import terms
from engine.story.branches import Branch
from engine.story.turns import Section

# Shares of the context that is spare.
NOTE_SHARE = 0.15
HANDBOOK_SHARE = 0.05
MOST_PLAYERS = 5
# Hits from this chat, and from those that may not be told here, are passed over.
_HITS = 30

_Reason = tuple[str, str]
_Wording = dict[str, frozenset[str]]
"""A recap's lines as a prompt has them, and the terms of each."""


class AcquaintanceSource:
    def __init__(self, indexer: Indexer) -> None:
        self._indexer, self._db = indexer, indexer.db
        self._recaps: LRUCache[int, Recap] = LRUCache(2000)
        self._wording: LRUCache[int, _Wording] = LRUCache(500)
        self._notes: LRUCache[tuple[object, ...], list[Section]] = LRUCache(500)

    async def offer(self, moment: Moment) -> Offer:
        if not (branch := moment.branch):
            return Offer(withdrawn=lambda section: section.kind == KIND)
        async with self._db.read() as tx:
            present = await present_in(tx, branch)
            # The rest of a cast were never in the first card's other chats.
            own = (known for known in present if _is_of_speaker(known, moment))
            playing = [known for known in own if known.first_played_at]
            told_of = playing[:MOST_PLAYERS]
            standing = await stored.standing(tx, [known.id for known in told_of]) if told_of else []
        strangers(self._db)[branch.chat_id] = not present
        here = _circle(moment, branch, told_of[0]) if told_of else ALONE
        allowed = [one for one in standing if one.chat_id != branch.chat_id and one.may_reach(here)]
        origins = {one.origin for one in allowed}

        current: list[Section] = []
        reasons = [
            (f"{known.name}, from other chats", f"left out, as {MOST_PLAYERS} players came first")
            for known in playing[MOST_PLAYERS:]
        ]
        remembered = len({one.acquaintance_id for one in allowed})
        for known in told_of:
            cited = stored.latest(one for one in allowed if one.acquaintance_id == known.id)
            share = moment.spare_tokens // max(remembered, 1)
            resident = await self._resident(moment, known, cited, origins, int(share * NOTE_SHARE))
            found = await self._look_up(moment, known, cited, resident, int(share * HANDBOOK_SHARE))
            current += [*resident, *(section for section, _ in found)]
            reasons += [*_reasons(known, resident), *(reason for _, reason in found)]
        offered = {(section.key, section.text) for section in current}

        def withdrawn(section: Section) -> bool:
            if section.kind != KIND:
                return False
            outdated = _is_note(section) and (section.key, section.text) not in offered
            return outdated or Origin.of(section.key) not in origins

        return Offer(current=current, withdrawn=withdrawn, reasons=reasons)

    async def _resident(
        self,
        moment: Moment,
        known: Present,
        cited: Sequence[Citation],
        origins: set[Origin],
        budget_tokens: int,
    ) -> list[Section]:
        """The note. What the prompt holds of it stays while it may, since a change costs the cache.

        It is replaced only to make room for a chat of which nothing has been told.
        """
        recaps = await self._read(cited[: note.NOTE_CHATS])
        zone = moment.settings.time_zone
        key = (*(one.id for one in recaps), known.name, zone, budget_tokens)
        if key not in self._notes:
            self._notes[key] = note.write_note(
                recaps, known.name, zone, budget_tokens=budget_tokens
            )
        fresh = self._notes[key]
        told = {
            origin: section
            for section in moment.told
            if section.kind == KIND and _is_note(section)
            if (origin := Origin.of(section.key)) in origins and origin.acquaintance_id == known.id
        }
        kept = list(told.values())
        news = {origin: s for s in fresh if (origin := Origin.of(s.key)) and origin not in told}
        if note.fits(both := [*kept, *news.values()], budget_tokens=budget_tokens):
            return both
        untold = {origin.chat_id for origin in news} - {origin.chat_id for origin in told}
        return kept if not untold and note.fits(kept, budget_tokens=budget_tokens) else fresh

    async def _look_up(
        self,
        moment: Moment,
        known: Present,
        cited: Sequence[Citation],
        resident: Sequence[Section],
        budget_tokens: int,
    ) -> list[tuple[Section, _Reason]]:
        """What the player's words call to mind, of all that the note has no room for."""
        words = " ".join(said.text for said in moment.inputs if said.player_id == known.player_id)
        if not (cited and gate.calls_for_recall(words)):
            return []
        held = [*resident, *(one for one in moment.told if _is_line_of(one, cited))]
        noted = "\n".join(section.text for section in held)
        if not await self._may_add(Query.read(words), cited, noted):
            return []
        by_id = {one.id: one for one in cited}
        hits = await self._indexer.search_shelf(shelf_of(known.id), words, top=_HITS)
        hits = gate.worth_telling(words, [hit for hit in hits if hit.passage.source_id in by_id])
        found = {}
        for hit in hits:
            passage, line = hit.passage, as_text(hit.passage.text)
            for recap in await self._read([by_id[passage.source_id]]) if line not in noted else ():
                text = f"{note.heading(recap, known.name, moment.settings.time_zone)}\n- {line}"
                section = Section(KIND, recap.origin.key(f"line {passage.part}"), text, 1)
                what = f"{known.name}'s handbook, “{shorten(passage.text, 60)}”"
                found[section] = (what, hit.why)
        return [(one, found[one]) for one in fit(found, budget_tokens=budget_tokens)]

    async def _may_add(self, query: Query, cited: Sequence[Citation], noted: str) -> bool:
        """Whether a line that the prompt lacks shares a word with the query, or might by date."""
        wording = {one.id: self._wording[one.id] for one in cited if one.id in self._wording}
        if unread := await self._read([one for one in cited if one.id not in wording]):
            wording |= await asyncio.to_thread(_wording_of, unread)
            self._wording.update(wording)
        asked = set(query.terms) - query.addressed
        return any(
            (query.periods or not asked.isdisjoint(held)) and line not in noted
            for lines in wording.values()
            for line, held in lines.items()
        )

    async def _read(self, cited: Sequence[Citation]) -> list[Recap]:
        if missing := [one.id for one in cited if one.id not in self._recaps]:
            async with self._db.read() as tx:
                self._recaps.update(await stored.read_recaps(tx, missing))
        return [self._recaps[one.id] for one in cited if one.id in self._recaps]


def _is_of_speaker(known: Present, moment: Moment) -> bool:
    return not moment.chat.ensemble or known.card_id == moment.viewpoint.card_id


def _wording_of(recaps: Sequence[Recap]) -> dict[int, _Wording]:
    return {one.id: {as_text(line): frozenset(terms(line)) for line in one.lines} for one in recaps}


def _is_line_of(section: Section, cited: Sequence[Citation]) -> bool:
    """Whether it was looked up in one of these recaps."""
    if section.kind != KIND or _is_note(section):
        return False
    return Origin.of(section.key) in {one.origin for one in cited}


def _is_note(section: Section) -> bool:
    return section.key.endswith(note.PART)


def _circle(moment: Moment, branch: Branch, known: Present) -> Circle:
    # No front end has looked at the place for a scene that the clock sets, and it may have opened.
    unprompted = not moment.inputs and moment.trigger == "normal"
    circle = Circle.read(known.circle) if known.circle else None
    if moment.chat.direct:
        circle = ALONE
    elif circle is None or (unprompted and not circle.is_alone):
        circle = Circle(frozenset([EVERYONE]))
    return replace(circle, age_restricted=branch.age_restricted)


def _reasons(known: Present, resident: Sequence[Section]) -> list[_Reason]:
    """Hosts read these, so they do not show that a more private chat exists."""
    what = f"{known.name}, from other chats"
    chats = {origin.chat_id for one in resident if (origin := Origin.of(one.key))}
    length = sum(len(section.text) for section in resident)
    told = f"a note of {length:,} characters on {counted(len(chats), 'chat')}, by their choice"
    reasons = [(what, told if resident else "nothing is remembered that may be told here")]
    if known.problem:
        reasons.append((what, f"a recap is late, and will be tried again. {known.problem}"))
    return reasons
