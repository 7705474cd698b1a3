"""Tells the lead of this chapter's plan, and of the chapters before."""

from collections.abc import Sequence

from engine.adventure.chapter_records import ANCHORS_KEPT, Closed, closed_chapters
from engine.adventure.chapters import Chapter, chapter_at, departures_from
from engine.adventure.craft_restating import restating_key
from engine.adventure.plans import HOOKED_CHAPTERS
from engine.locales import trc_later
from engine.names import counted
from engine.prompt.budget import fit, head
from engine.prompt.offers import Moment, Offer
from engine.prompt.sentences import pieces
from engine.prompt.templates import render
from engine.prompt.transcript import as_text, prose_of
from engine.store.database import Database, Tx
from engine.story import knowing, tree, turns
from engine.story.turns import Section
from engine.world.snapshots import state_at

FIRST_WITH_SUMMARIES = 4
# Shares of the context that is spare.
SUMMARY_SHARE = 0.15
SETUP_SHARE = 0.12

_CHAPTERS_READ = 24
_ENDING_LENGTH = 500
# What is read later counts for more, so the anchors come after all else of the past.
_ORDER = ("setup", "summary", "ending", "anchor", "number", "plan", "hook", "departures")

_INSPECTED = trc_later("inspection", "Earlier chapters")


class ChapterSource:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def offer(self, moment: Moment) -> Offer:
        if moment.settings.style != "adventure":
            return Offer()
        async with self._db.read() as tx:
            if not (chapter := await chapter_at(tx, moment.parent)):
                return Offer()
            now = await _this_chapter(tx, moment, chapter)
            first = chapter.number - _CHAPTERS_READ
            known = [
                one
                for one in await closed_chapters(tx, chapter, first=first)
                if await knowing.witnessed_all(
                    tx, moment.viewpoint, one.end, from_depth=one.from_depth
                )
            ]
            ending = await _ending(tx, moment, chapter)
        anchors, summaries = _anchors(moment, chapter, known), _summaries(moment, chapter, known)
        # A record's id is in its keys, so that one which is written again leaves the prompt.
        sound = ("ending", *(f"{one.settlement_id} " for one in known))
        told = [(len(anchors), "anchor", ""), (len(summaries), "summary", "summaries")]
        return Offer(
            current=[*now, *anchors, *ending, *summaries],
            withdrawn=lambda one: one.kind == "chapters" and not one.key.startswith(sound),
            reasons=[("Earlier chapters", counted(*sort)) for sort in told if sort[0]],
        )


async def _this_chapter(tx: Tx, moment: Moment, chapter: Chapter) -> list[Section]:
    """A plan is drawn from the whole story, so one who has missed some of that is not told it."""
    number, viewpoint, sections = chapter.number, moment.viewpoint, []
    planned = chapter.opened
    if chapter.planned_id != planned.id:
        planned = await tree.get_node(tx, chapter.planned_id)
    if await knowing.knew_all(tx, viewpoint, planned):
        plan, key = chapter.plan, restating_key(chapter, moment.parent)
        values = {"direction": as_text(plan.direction), "goal": as_text(plan.goal)}
        sections.append(_section("chapter", "plan", key, number=number, **values))
    else:
        sections.append(_section("chapter", "number", "", number=number))
    if number <= HOOKED_CHAPTERS:
        sections.append(_section("chapter", "hook", "", number=number))
    left = departures_from(chapter, (await state_at(tx, moment.parent)).state)
    if left and planned != chapter.opened:
        taken_up = departures_from(chapter, (await state_at(tx, planned)).state)
        left = [one for one in left if one not in taken_up]
    if left and viewpoint.knows_all:
        latest = [as_text(one) for one in left[-3:]]
        sections.append(_section("chapter", "departures", "", number=number, departures=latest))
    share = int(moment.spare_tokens * SETUP_SHARE / 3)
    given = {name: as_text(head(text, budget_tokens=share)) for name, text in chapter.setup}
    return sections + [_section("chapter", "setup", "", **given)] * any(given.values())


def _anchors(moment: Moment, chapter: Chapter, known: Sequence[Closed]) -> list[Section]:
    era = restating_key(chapter, moment.parent)
    return [
        _past(one, "anchor", one.record.anchor, era)
        for one in reversed(known)
        if one.record.number >= chapter.number - ANCHORS_KEPT and one.record.anchor
    ]


def _summaries(moment: Moment, chapter: Chapter, known: Sequence[Closed]) -> list[Section]:
    if chapter.number < FIRST_WITH_SUMMARIES:
        return []
    newest_first = (_past(one, "summary", one.record.summary) for one in reversed(known))
    return fit(newest_first, budget_tokens=int(moment.spare_tokens * SUMMARY_SHARE))


async def _ending(tx: Tx, moment: Moment, chapter: Chapter) -> list[Section]:
    """Only once it has left the context, where until then it stands whole."""
    in_view = (turn.node.turn_number for turn in moment.history)
    if not (chapter.before_id and moment.context_from) or chapter.opened.turn_number in in_view:
        return []
    last = await tree.last_turn(tx, chapter.opened)
    (turn,) = await turns.read_turns(tx, last, from_depth=last.depth)
    if last.depth >= moment.context_from or not moment.viewpoint.witnessed(
        last, turn.reply.audience
    ):
        return []
    whole = prose_of(turn.reply)
    if (text := whole[-_ENDING_LENGTH:]) != whole:
        text = "".join(pieces(text)[1:]) or text
    return [_section("chapters", "ending", "", number=chapter.number - 1, text=as_text(text))]


def _past(closed: Closed, what: str, text: str, era: str = "") -> Section:
    number = closed.record.number
    told = _section("chapters", what, era, number=number, text=as_text(text))
    return Section(told.kind, f"{closed.settlement_id} {told.key}", told.text, told.order + number)


def _section(kind: str, what: str, key: str, **values: object) -> Section:
    text = render(__package__, "prompts/chapter", kind=what, **values)
    return Section(kind, f"{what} {key}".strip(), text, order=_ORDER.index(what) * 1_000_000)
