"""Cutting in on an adventure's reply, and having it rewritten to a new instruction."""

import re
import unicodedata
from functools import partial

from engine.errors import NotAllowed, PlayError, Stale
from engine.locales import tr
from engine.names import check_length
from engine.play import playing, swipes
from engine.play.access import Table, table_of
from engine.play.adventure.cutting import Underway, breaking_in, cut_off, pause
from engine.play.engine import Engine
from engine.play.phrases import Deed, listening_to
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import branches, inputs, outbox
from engine.story.branches import Branch
from engine.story.outbox import Notice

INTERRUPTED = "interrupted"

_CUTTING_IN = re.compile(r"(?:wait|stop|等等+|停|我要插嘴|[换換][个個]方向)+")
_LONGEST_PHRASE = 60
# Quotation marks and single asterisks stay: they make a word speech or action.
_TRIMMING = re.compile(r"\*\*|[^\w\"“”「」『』*]|_")


def bare(words: str) -> str:
    """A short message without its case, width, spaces and punctuation. A long one gives ""."""
    if len(words) > _LONGEST_PHRASE:
        return ""
    return _TRIMMING.sub("", unicodedata.normalize("NFKC", words)).casefold()


def cuts_in(words: str) -> bool:
    return bool(_CUTTING_IN.fullmatch(bare(words)))


async def interrupt(engine: Engine, seat: Seat, draft_id: str) -> None:
    async with breaking_in(engine, seat) as (tx, table, underway):
        if not underway.draft or underway.draft.id != draft_id:
            raise Stale(
                tr("That reply has already ended."), remedy=tr("`/swipe` with a note rewrites it.")
            )
        if not _may_cut(table, underway):
            await _refuse()
        await _cut_in(tx, table, underway)


async def redirect(engine: Engine, seat: Seat, typed: str) -> None:
    """Give the instruction in a form. One that comes too late is for the next reply."""
    check_length(typed, swipes.MAX_NOTE_LENGTH, of="An instruction")
    if not (text := playing.in_story(typed)):
        raise PlayError(tr("That instruction has nothing in it for the story."))
    async with breaking_in(engine, seat) as (tx, table, underway):
        if underway.writing and _may_cut(table, underway):
            await _cut_in(tx, table, underway)
            table = await table_of(tx, seat, to_play=True)
        notice = await interruption(tx, table)
        shown = tr("{name} asked for this instead: {text}", name=seat.name, text=text)
        await outbox.announce(tx, table.branch.id, "steering", shown, what=INTERRUPTED)
        deed = await _instruct(engine, tx, table, notice, text)
    await deed()


async def heed(
    engine: Engine, seat: Seat, branch: Branch, words: str, *, addressed: bool
) -> Deed | None:
    """Act on a message that cuts in, or that gives the instruction. Returns what is left to do.

    The next message may depend on this one, so its effect is stored before this returns.
    """
    if not (words and (branch.notice_id or cuts_in(words))):
        return None
    async with engine.db.read() as tx:
        heard_at = await listening_to(tx, seat, addressed=addressed)
        if not heard_at or heard_at.settings.style != "adventure":
            return None
        if not (cuts_in(words) or await interruption(tx, heard_at)):
            return None
    async with breaking_in(engine, seat) as (tx, table, underway):
        notice, deed = await interruption(tx, table), None
        if not cuts_in(words):
            if notice and notice.details["by"] == seat.player_id:
                deed = await _instruct(engine, tx, table, notice, words)
        elif underway.writing and _may_cut(table, underway):
            await _cut_in(tx, table, underway)
            deed = partial(engine.show, seat.place_id)
        elif underway.writing:
            deed = _refuse
        elif notice:
            # It was said twice, or by two at once.
            deed = partial(engine.show, seat.place_id)
        if deed:
            await branches.mark_heard(tx, table.branch.id, seat.event_id)
    return deed


def _may_cut(table: Table, underway: Underway) -> bool:
    """A new take is rewritten by a swipe, which not everyone may ask for."""
    draft = underway.draft
    return not (draft and draft.replaces) or table.is_host or table.seat.player_id in draft.owners


async def _refuse() -> None:
    raise NotAllowed(tr("Only a host, or whoever played this turn, can interrupt a new take."))


async def _cut_in(tx: Tx, table: Table, underway: Underway) -> None:
    await cut_off(tx, table, underway)
    seat = table.seat
    text = tr("{name} cut in.", name=seat.name)
    await pause(tx, table, text, underway.origin, what=INTERRUPTED, by=seat.player_id)


async def interruption(tx: Tx, table: Table) -> Notice | None:
    """The one that still waits for its instruction."""
    notice = await outbox.get_notice(tx, table.branch.notice_id)
    return notice if notice and notice.details.get("what") == INTERRUPTED else None


async def _instruct(engine: Engine, tx: Tx, table: Table, notice: Notice | None, text: str) -> Deed:
    retaking = notice and notice.details["origin"] == "swipe"
    swiped = retaking and not await inputs.unanswered(tx, table.branch.id)
    if notice:
        await branches.touch(tx, table.branch.id, notice_id=None)
    if swiped:
        return partial(swipes.swipe, engine, table.seat, note=text, new=True)
    await playing.store_input(engine, tx, table, "direction", text)
    return partial(_answer, engine, table)


async def _answer(engine: Engine, table: Table) -> None:
    engine.replies.wake(table.branch.id)
