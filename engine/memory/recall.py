"""Tells the lead what the input calls to mind, of all that has left the context.

What is told stays in the prompt until the next compaction. So a question is always served, and
what a mere mention brings is rationed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from zoneinfo import ZoneInfo

from engine.locales import trc_later
from engine.memory.indexing import Indexer
from engine.memory.indexing_turns import MESSAGES
from engine.memory.recall_citing import Citation, Found, cite, place
from engine.memory.recall_context import Context
from engine.memory.recall_cues import Cue, cue_of
from engine.memory.recall_presence import missed_by
from engine.prompt.budget import section_tokens
from engine.prompt.offers import Moment, Offer
from engine.prompt.templates import render
from engine.prompt.transcript import as_text
from engine.search import gate, index
from engine.search.asking import wants_to_know
from engine.search.finding import Hit
from engine.search.terms import terms
from engine.search.view import View, Viewpoint
from engine.store.database import Tx
from engine.story.turns import Section

RECALLED = "recalled"
PAUSE_TURNS = 8
"""After something is recalled, only a question brings more for so many turns."""

# Of the spare context: all that is recalled in one prefix before mentions bring no more, and
# what one question may bring.
MENTIONS_SHARE = 0.08
QUESTION_SHARE = 0.15

_REASON = "Recall"
_LAST_RECALLED = "recalled_at"
_CANDIDATES = 10
_MENTION_TOKENS, _ANSWER_TOKENS, _FEWEST_TOKENS = 45, 110, 30
# How long a turn indexes a chat that is far behind, before it searches what there is.
_QUESTION_SECONDS, _MENTION_SECONDS = 1.5, 0.1
_SOURCES = {"summary": "a summary", "day": "a day's summary", "fact": "a fact"}

_INSPECTED = trc_later(
    "inspection",
    "Recall",
    "only part of this chat is indexed so far",
    "nothing, as the whole story is still in the context",
    "nothing, as the input is small talk",
    "nothing, as no player spoke",
    "nothing, as no match is strong enough",
    "nothing, as nothing matches",
    "nothing, as what the input mentions is still in the context",
)


@dataclass(slots=True)
class _Outcome:
    section: Section | None = None
    reasons: list[tuple[str, str]] = field(default_factory=list)

    def nothing(self, why: str) -> "_Outcome":
        self.reasons.append((_REASON, f"nothing, as {why}"))
        return self

    def note(self, found: Found, verdict: str) -> None:
        passage = found.hit.passage
        where = f"day {found.day}" if passage.kind in ("day", "fact") else ""
        source = _SOURCES.get(passage.kind, passage.speaker)
        what = f"{_REASON} of {source}, {where or f'turn {found.turn_number}'}"
        self.reasons.append((what, f"{verdict} ({found.hit.why})"))


class RecallSource:
    def __init__(self, indexer: Indexer) -> None:
        self._indexer = indexer

    async def offer(self, moment: Moment) -> Offer:
        told = [section for section in moment.told if section.kind == RECALLED]
        standing: set[int] = set()
        if told:
            async with self._indexer.db.read() as tx:
                standing = await index.present(tx, {n for one in told for n in _passage_ids(one)})

        def withdrawn(section: Section) -> bool:
            return section.kind == RECALLED and not standing.issuperset(_passage_ids(section))

        moment = replace(moment, told=[one for one in moment.told if not withdrawn(one)])
        outcome = await self._recall(moment)
        last = moment.parent.turn_number + 1 if outcome.section else None
        return Offer(
            current=[outcome.section] if outcome.section else [],
            withdrawn=withdrawn,
            reasons=outcome.reasons,
            carries={_LAST_RECALLED: last or moment.carried.get(_LAST_RECALLED)},
        )

    async def search(self, moment: Moment, query: str, *, budget_tokens: int) -> list[Section]:
        """For a lead that asks: from the whole line, whatever the prompt already holds."""
        moment = replace(
            moment,
            context_from=moment.parent.depth + 1,
            spare_tokens=int(budget_tokens / QUESTION_SHARE),
            history=(),
            recent=(),
            told=(),
        )
        cue, outcome = Cue(query, asks=True), _Outcome()
        hits = await self._hits(moment, cue)
        async with self._indexer.db.read() as tx:
            found = await _witnessed(tx, moment, cue, hits, outcome)
        _tell(moment, cue, found, Context(moment), outcome)
        return [outcome.section] if outcome.section else []

    async def _hits(self, moment: Moment, cue: Cue) -> Sequence[Hit]:
        return await self._indexer.search(
            moment.parent,
            cue.query,
            top=_CANDIDATES,
            before_depth=moment.context_from,
            viewpoint=_viewpoint(moment),
            zone=ZoneInfo(moment.settings.time_zone),
            seconds=_QUESTION_SECONDS if cue.asks else _MENTION_SECONDS,
            askers=[one.name for one in moment.inputs if wants_to_know(one.text)],
            listener=moment.speaker if cue.asks else "",
        )

    async def _recall(self, moment: Moment) -> _Outcome:
        outcome = _Outcome()
        if moment.context_from <= 1:
            return outcome.nothing("the whole story is still in the context")
        said = "\n".join(one.text for one in moment.inputs)
        if not (cue := cue_of(said, "".join(moment.earlier[-1:]))):
            return outcome.nothing("the input is small talk" if said else "no player spoke")
        if not cue.asks and (why := _rationed(moment)):
            return outcome.nothing(f"the input asks no question, and {why}")
        hits = await self._hits(moment, cue)
        if self._indexer.is_behind(moment.parent):
            outcome.reasons.append((_REASON, "only part of this chat is indexed so far"))
        if not (worthy := gate.worth_telling(cue.query, hits)):
            return outcome.nothing("no match is strong enough" if hits else "nothing matches")
        context = Context(moment)
        if not (cue.asks or any(_is_lost(hit, context) for hit in worthy)):
            return outcome.nothing("what the input mentions is still in the context")
        async with self._indexer.db.read() as tx:
            found = await _witnessed(tx, moment, cue, hits, outcome)
        _tell(moment, cue, found, context, outcome)
        return outcome


def is_of_recall(what: str) -> bool:
    """Whether one of a prompt's reasons is this source's."""
    return what == _REASON or what.startswith(f"{_REASON} of ")


def _viewpoint(moment: Moment) -> Viewpoint:
    return moment.viewpoint if moment.chat.ensemble else moment.card_id


def _passage_ids(section: Section) -> list[int]:
    return list(map(int, section.key.split()[1:]))


def _rationed(moment: Moment) -> str:
    """Why a mention may bring nothing now. A preset's prompt keeps nothing, so there it may."""
    last = moment.carried.get(_LAST_RECALLED)
    if moment.history and last and moment.parent.turn_number - last < PAUSE_TURNS:
        return f"turn {last} recalled something"
    spent = section_tokens(one for one in moment.told if one.kind == RECALLED)
    return "recall has had its share" if spent >= moment.spare_tokens * MENTIONS_SHARE else ""


def _is_lost(hit: Hit, context: Context) -> bool:
    """Whether the story in sight lacks the rarest word that the hit was found by."""
    return not (
        hit.matched and any(map(context.mentions, (hit.matched[0], *terms(hit.matched[0])[:1])))
    )


async def _witnessed(
    tx: Tx, moment: Moment, cue: Cue, hits: Sequence[Hit], outcome: _Outcome
) -> list[Found]:
    """The hits that are worth telling, of those from turns that the character did not miss."""
    head, character = moment.parent, moment.speaker
    view = await View.of(tx, head, moment.context_from, None, _viewpoint(moment))
    while worthy := gate.worth_telling(cue.query, hits):
        found = await place(tx, view, worthy)
        if moment.chat.ensemble:
            return found  # Its turns say who was there, and the search has gone by that.
        near = (one for f in found for one in (f.hit.passage, f.before, f.after) if one)
        turn_ids = {one.node_id for one in near if one.node_id and one.kind in MESSAGES}
        missed = await missed_by(tx, character, head, turn_ids)
        unseen = [f for f in found if f.hit.passage.node_id in missed]
        if not unseen:
            return [_apart_from(one, missed) for one in found]
        for one in unseen:
            outcome.note(one, f"withheld, as {character} was not present")
        # A summary or a fact that was found by the same word would give the turn away.
        secrets = {word for one in unseen for word in one.hit.matched[:1]}
        hits = [
            hit
            for hit in hits
            if hit.passage.node_id not in missed
            and (hit.passage.kind in MESSAGES or secrets.isdisjoint(hit.matched))
        ]
    return []


def _apart_from(found: Found, missed: set[int]) -> Found:
    before, after = (
        one if one and one.node_id not in missed else None for one in (found.before, found.after)
    )
    return replace(found, before=before, after=after)


def _tell(
    moment: Moment, cue: Cue, found: Sequence[Found], context: Context, outcome: _Outcome
) -> None:
    room_tokens = int(moment.spare_tokens * QUESTION_SHARE)
    each_tokens = min(_ANSWER_TOKENS if cue.asks else _MENTION_TOKENS, room_tokens // 2)
    zone, chosen = ZoneInfo(moment.settings.time_zone), list[Citation]()
    for one in found:
        citation = cite(one, cue.query, zone, budget_tokens=max(each_tokens, _FEWEST_TOKENS))
        section = _section(moment, cue, [*chosen, citation])
        texts = [text for _, text in citation.lines]
        if all(context.holds(text, one.hit.matched) for text in texts) or not (
            cue.asks or _is_lost(one.hit, context)
        ):
            outcome.note(one, "left out, as the prompt already holds it")
        elif chosen and (not cue.asks or section_tokens([section]) > room_tokens):
            outcome.note(one, "left out, to keep room for the story")
        else:
            chosen.append(citation)
            context.add("\n".join(texts))
            outcome.section = section
            outcome.note(one, "told")


def _section(moment: Moment, cue: Cue, citations: Sequence[Citation]) -> Section:
    """Its key names the passages that it quotes, and it is withdrawn when one of them is."""
    text = render(
        __package__,
        "prompts/recalled",
        citations=sorted(citations, key=lambda one: one.found.hit.passage.order),
        asks=cue.asks,
        with_days=moment.parent.today > 1,
        as_text=as_text,
    )
    ids = (str(passage.id) for one in citations for passage, _ in one.lines)
    return Section(RECALLED, " ".join([sha256(text.encode()).hexdigest()[:8], *ids]), text)
