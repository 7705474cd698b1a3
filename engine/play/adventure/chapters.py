"""Reviewing and ending a chapter, going back into one, and reading those that are closed."""

from collections.abc import Sequence
from dataclasses import asdict

from engine.adventure import chapter_cards, chapter_review, gate, marking
from engine.adventure.chapter_material import gather
from engine.adventure.chapter_records import ChapterRecord, closed_chapters
from engine.adventure.chapters import Chapter, chapter_at, turns_of
from engine.days import closing
from engine.errors import NotAllowed, PlayError, Stale
from engine.locales import all_of, sentences, tr
from engine.play.access import HOSTS_ARE, Table, table_of
from engine.play.adventure.chapter_play import hold_inputs, stop_table
from engine.play.engine import Engine
from engine.play.moves import MOVED_ON, Busy, between_turns, moved
from engine.play.phrases import mark_done
from engine.play.seat import Seat
from engine.settlement import owed
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story import branches, outbox
from engine.story.ids import BranchId
from engine.story.inputs import Input


async def adventure_of(
    tx: Tx, seat: Seat, *, to_play: bool = False
) -> tuple[Table, Chapter | None]:
    table = await table_of(tx, seat, to_play=to_play)
    if table.settings.style != "adventure":
        raise PlayError(
            tr("This chat is not an adventure."),
            remedy=tr("Begin one with `/start style: adventure`."),
        )
    return table, await chapter_at(tx, table.head)


async def end(
    engine: Engine, seat: Seat, *, about: int | None = None, anyway: bool = False
) -> Chapter:
    """Freeze the chapter, after any reply that is being written, and have it checked and settled.

    One that was found to have a grave fault is closed as it is, but only `anyway` or by its card,
    since two players may ask at once. One that is closed but not written up is tried again.
    `about` is the node that the player's button names: the one that opened the chapter, or its
    end. Returns the chapter as it was.
    """
    async with between_turns(engine, seat) as branch:
        async with engine.db.write() as tx:
            table, chapter = await _begun(tx, seat, to_play=True)
            await mark_done(tx, table)
            own = chapter.opened if chapter.phase == "playing" else chapter.mark
            if about not in (None, own.id):
                raise Stale(sentences(tr(MOVED_ON), tr("That button was for an earlier point.")))
            if chapter.phase == "settling":
                await owed.owe(tx, branch.id, kind="chapter")
            elif chapter.phase == "faulted" and (anyway or about):
                await _require_part(tx, table, chapter)
                await marking.close_anyway(tx, table.branch, table.head, chapter, by=seat.player_id)
                await chapter_cards.retract(tx, branch.id)
            elif refusal := gate.out_of_play(chapter):
                raise refusal
            else:
                await _freeze(engine, tx, table, chapter)
            await engine.budgets.tabs.require(tx, table.chat.id, seat.player_id)
            await engine.budgets.tabs.open(tx, table.chat.id, seat.player_id)
        await moved(engine, branch)
    return chapter


async def _freeze(engine: Engine, tx: Tx, table: Table, chapter: Chapter) -> None:
    branch, seat = table.branch, table.seat
    # A reply that was begun before we started may have died with the process before us.
    if closing.being_written(tx, branch, since=engine.opened_at):
        raise Busy
    if table.head.turn_number == chapter.opened.turn_number:
        raise PlayError(tr("Nothing has happened in chapter {number} yet.", number=chapter.number))
    await _require_part(tx, table, chapter)
    node = await marking.freeze(tx, branch, table.head, chapter, by=seat.player_id)
    await chapter_cards.retract(tx, branch.id)
    text = tr(
        "{name} ended chapter {number}. It is being checked and written up.",
        name=seat.name,
        number=chapter.number,
    )
    why = tr("chapter {number} has ended", number=chapter.number)
    if kept := await stop_table(tx, branch, why):
        names = _who_said(kept)
        text = sentences(
            text, tr("What {names} had ready is kept for the next chapter.", names=names)
        )
    await chapter_cards.announce(
        tx, branch.id, node, card="ended", text=text, **chapter_cards.standing_on(node)
    )


async def reopen(engine: Engine, seat: Seat, *, about: int | None = None) -> Chapter:
    """Go back to play from an end that has a grave fault."""
    async with between_turns(engine, seat) as branch:
        async with engine.db.write() as tx:
            table, chapter = await _begun(tx, seat, to_play=True)
            if about not in (None, chapter.mark.id):
                raise Stale(tr(MOVED_ON))
            if chapter.is_over:
                raise PlayError(
                    tr("Chapter {number} is closed.", number=chapter.number),
                    remedy=tr("`/rollback` takes back its last turn, and opens it again."),
                )
            if chapter.phase != "faulted":
                raise gate.out_of_play(chapter) or PlayError(
                    tr("Chapter {number} is in play.", number=chapter.number)
                )
            await _require_part(tx, table, chapter)
            node = await marking.reopen(tx, table.branch, table.head, chapter, by=seat.player_id)
            await chapter_cards.retract(tx, branch.id)
            text = tr(
                "{name} went back into chapter {number}. Play on, swipe or roll back.",
                name=seat.name,
                number=chapter.number,
            )
            await chapter_cards.announce(tx, branch.id, node, card="ended", text=text)
            await _offer_kept(tx, branch.id)
        await moved(engine, branch)
    return chapter


async def _offer_kept(tx: Tx, branch_id: BranchId) -> None:
    """To play it unasked would bury the reply that the players came back to mend."""
    if kept := await hold_inputs(tx, branch_id):
        text = tr(
            "What {kept} said meanwhile is kept, and goes with the next move. To swipe, first take"
            " it back with `/rollback`.",
            kept=_who_said(kept),
        )
        await outbox.announce(tx, branch_id, "failure", text, origin="reply")


def _who_said(said: Sequence[Input]) -> str:
    return all_of(dict.fromkeys(one.name for one in said))


async def review(engine: Engine, seat: Seat) -> None:
    """Post the health and the risks of the latest chapter's plot. The story stays where it is."""
    async with engine.db.read() as tx:
        branch = (await _begun(tx, seat, to_play=True))[0].branch
    await engine.caught_up(branch.id, slow=False, seconds=engine.config.scribe_wait_seconds)
    async with engine.db.read() as tx:
        table, chapter = await _begun(tx, seat, to_play=True)
        material = await gather(tx, engine.cards, chapter, table.head)
    side = Side(engine.models, engine.config)
    found = await chapter_review.review(side, material, by=seat.player_id)
    async with engine.db.write() as tx:
        await branches.check_exists(tx, table.branch)
        text = tr("Review of chapter {number}", number=chapter.number)
        plan = chapter.plan.model_dump(mode="json")
        await chapter_cards.announce(
            tx, table.branch.id, table.head, card="review", text=text, plan=plan, **asdict(found)
        )
    await engine.show(seat.place_id)


async def record_of(engine: Engine, seat: Seat, number: int | None = None) -> ChapterRecord:
    """Of a closed chapter of this line, by default the last."""
    async with engine.db.read() as tx:
        _, chapter = await _begun(tx, seat)
        if not (last := chapter.number - (not chapter.is_over)):
            raise PlayError(
                tr("No chapter is closed yet."), remedy=tr("`/chapter end` closes this one.")
            )
        number = last if number is None else number
        if not 1 <= number <= last:
            raise PlayError(
                tr(
                    "Chapter {number} is not a closed chapter: those go up to {last}.",
                    number=number,
                    last=last,
                )
            )
        if not (found := await closed_chapters(tx, chapter, first=number, last=number)):
            raise PlayError(
                tr("Chapter {number} has yet to be written up.", number=number),
                remedy=tr("Try again soon."),
            )
    return found[0].record


async def _begun(tx: Tx, seat: Seat, *, to_play: bool = False) -> tuple[Table, Chapter]:
    table, chapter = await adventure_of(tx, seat, to_play=to_play)
    if chapter is None:
        raise gate.not_open(1)
    return table, chapter


async def _require_part(tx: Tx, table: Table, chapter: Chapter) -> None:
    me = table.seat.player_id
    if table.is_host or me == table.chat.started_by:
        return
    told = await turns_of(tx, chapter, table.head)
    if not any(said.player_id == me for turn in told for said in turn.inputs):
        raise NotAllowed(
            tr("Only a host, or whoever played in this chapter, can end or reopen it."),
            remedy=tr(HOSTS_ARE),
        )
