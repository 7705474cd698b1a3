"""Players' inputs: saying, choosing, editing, retrying and stopping."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import sqlalchemy as sa

from engine.adventure.assist_edits import follow_edits
from engine.budgets.pace import excused
from engine.cards import library
from engine.errors import NotAllowed, PlayError, Stale
from engine.files import storable_text
from engine.locales import tr, trn
from engine.models.call_texts import forget_quotes
from engine.play import swipes
from engine.play.access import DmsOff, NoChat, Paused, Spectating, Table, table_if_any, table_of
from engine.play.engine import Engine
from engine.play.inspection import forget_prompts
from engine.play.moves import MOVED_ON
from engine.play.seat import Seat
from engine.play.table import checks, choosing, forming, seating
from engine.play.withdrawing import withdraw_quotes
from engine.store.database import Tx
from engine.story import branches, gathering, inputs, outbox, players, tree, turns
from engine.story.gathering import OPTION_OF, OUT_OF_TURN
from engine.story.ids import NodeId, PlaceId
from engine.story.inputs import InputKind
from engine.story.tables import inputs as input_rows
from engine.table import waits
from engine.table.speakers import replied_to
from engine.table.votes import Ballot
from engine.writing.author.played import before_rewriting

# An aside that is never closed runs to the end of the message only if it opened the message.
_ASIDE = re.compile(
    r"[(（]{2}(?:(?![(（]{2}).)*?[)）]{2,}[ \t]?"
    r"|\A\s*[(（]{2}(?![^)）]*[)）]).*"
    r"|^[ \t]*[/／]{2}[^\n]*\n?",
    re.DOTALL | re.MULTILINE,
)


def in_story(text: str) -> str:
    """A message without its ((asides)) and its lines that start with //."""
    return _ASIDE.sub("", storable_text(text)).strip()


async def say(
    engine: Engine, seat: Seat, text: str, *, addressed: bool = True, answer: bool = True
) -> bool:
    """Store a message as an input, to be answered in the background. Returns whether it was one.

    A message that is not `addressed` to the bot is passed over quietly where no chat is listening.
    With `answer` false it waits, so that several can be answered together.
    """
    if not (text := in_story(text)):
        return False
    try:
        async with engine.db.write() as tx:
            table = await table_of(tx, seat, to_play=True)
            await branches.mark_heard(tx, table.branch.id, seat.event_id)
            if table.settings.listen == "mentions" and not addressed:
                return False
            stored = await store_input(engine, tx, table, "message", text)
    except DmsOff:
        # It is refused once, and not again each time that a restart reads the place back.
        async with engine.db.write() as tx:
            if branch := await branches.branch_at(tx, seat.place_id):
                await branches.mark_heard(tx, branch.id, seat.event_id)
        raise
    except Spectating:
        async with engine.db.read() as tx:
            watched = await table_if_any(tx, seat)
        if watched and (addressed or watched.settings.listen == "everything"):
            await seating.turn_away(engine, seat)
        return False
    except (NoChat, Paused):
        if addressed:
            raise
        return False
    if stored and answer:
        engine.replies.wake(table.branch.id)
    return stored


async def answer_waiting(engine: Engine, place_id: PlaceId) -> None:
    async with engine.db.read() as tx:
        branch = await branches.branch_at(tx, place_id)
    if branch:
        with excused():
            engine.replies.wake(branch.id)


async def warn(engine: Engine, place_id: PlaceId, text: str) -> None:
    """Have something said in a place the next time that it is shown."""
    async with engine.db.write() as tx:
        if branch := await branches.branch_at(tx, place_id):
            await outbox.announce(tx, branch.id, "warning", text)


async def options_on_offer(engine: Engine, seat: Seat, at: NodeId) -> tuple[str, ...]:
    """Raises Stale once anyone has answered that reply."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
        options = await _options(engine, tx, table, at)
        await choosing.right_to_choose(tx, table)
        return options


async def choose(engine: Engine, seat: Seat, at: NodeId, choice: int | str) -> None:
    """Answer a reply with one of its options, by position, or in one's own words.

    Where options go to a vote, a position is the player's ballot.
    """
    if isinstance(choice, str):
        # Words that took time to type are never refused as stale: they are the next input.
        if not (text := in_story(choice)):
            raise PlayError(tr("That answer has nothing in it for the story."))
        async with engine.db.write() as tx:
            table = await table_of(tx, seat, to_play=True)
            await store_input(engine, tx, table, "choice", text)
    else:
        async with engine.db.read() as tx:
            table = await table_of(tx, seat, to_play=True)
            await _options(engine, tx, table, at)
        # A swipe that has only just begun holds this, and is about to take the options away.
        async with engine.turn_locks[table.branch.id], engine.db.write() as tx:
            table = await table_of(tx, seat, to_play=True)
            options = await _options(engine, tx, table, at)
            if not 0 <= choice < len(options):
                raise PlayError(
                    tr(
                        "That reply has {options}.",
                        options=trn("{count:,} option", "{count:,} options", len(options)),
                    )
                )
            await _take_option(engine, tx, table, at, choice, options[choice])
    engine.replies.wake(table.branch.id)
    await engine.show(seat.place_id)


async def rewrite(engine: Engine, source_ids: Sequence[str], text: str) -> None:
    """Messages were edited to this text, or deleted if it is empty. It holds on every branch."""
    async with engine.db.write() as tx:
        before = await before_rewriting(tx, source_ids)
        changed = await inputs.rewrite_inputs(tx, source_ids, in_story(text))
        if not changed:
            return
        await follow_edits(tx, changed)
        await forget_quotes(tx, list(changed))
        await forget_prompts(tx, list(changed.values()))
        writer = await tx.value(sa.select(input_rows.c.player_id).filter_by(id=min(changed)))
        bill = partial(engine.budgets.tabs.open_or_wait, player_id=writer)
        unsettled = await withdraw_quotes(tx, changed, before, bill)
        affected = await inputs.branches_awaiting(tx, list(changed))
        for branch_id in affected:
            if not await inputs.unanswered(tx, branch_id):
                await branches.touch(tx, branch_id, notice_id=None)
        for branch_id in await gathering.branches_gathering(tx, changed):
            await waits.stir(tx, branch_id)
            affected.add(branch_id)
    for branch_id in affected:
        engine.replies.wake(branch_id)
    for branch_id in unsettled:
        engine.chores.wake(branch_id)
        await engine.coauthor.show(branch_id)


async def retry(engine: Engine, seat: Seat, notice_id: int | None = None) -> None:
    """Try again what the failure notice is about. Anyone may retry an unanswered input."""
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=True)
        notice = await outbox.get_notice(tx, table.branch.notice_id)
        held = await inputs.unanswered(tx, table.branch.id)
        failed = notice is not None and notice.details.get("origin") in ("swipe", "continue")
        if notice_id not in (None, table.branch.notice_id) or not (failed or held):
            raise Stale(tr("There is nothing to retry any more."))
        if held:
            await inputs.set_status(tx, (said.id for said in held), "waiting")
            await branches.touch(
                tx, table.branch.id, notice_id=None, age_restricted=seat.age_restricted
            )
    if held:
        engine.replies.wake(table.branch.id)
    elif notice and notice.details["origin"] == "continue":
        await swipes.continue_reply(engine, seat)
    elif notice:
        await swipes.swipe(engine, seat, note=notice.details["note"], new=True)


async def stop(engine: Engine, seat: Seat, draft_id: str | None = None) -> None:
    """End the reply that is being written. What it has so far is kept."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
    draft = engine.drafts.get(table.branch.id)
    if draft is None or draft_id not in (None, draft.id):
        raise Stale(tr("That reply has already ended."))
    if not table.is_host and seat.player_id not in draft.owners:
        raise NotAllowed(tr("Only a host, or whoever played this turn, can stop it."))
    draft.halt.set()


async def _options(engine: Engine, tx: Tx, table: Table, at: NodeId) -> tuple[str, ...]:
    last = await tree.last_turn(tx, table.head)
    if last.id != at:
        raise Stale(tr(MOVED_ON), remedy=tr("Answer the last reply instead."))
    if said := await inputs.unanswered(tx, table.branch.id):
        raise Stale(
            tr("{name} has already answered.", name=said[0].name),
            remedy=tr("You can still type a message."),
        )
    if table.branch.id in engine.drafts:
        raise Stale(tr("That reply is being rewritten."), remedy=tr("Choose from the new one."))
    return (await turns.read_turn(tx, last)).reply.options


async def _take_option(
    engine: Engine, tx: Tx, table: Table, at: NodeId, position: int, option: str
) -> None:
    player_id = table.seat.player_id
    right = await choosing.right_to_choose(tx, table)
    kind, text, details = await checks.chosen_input(tx, table, player_id, option)
    if right == "ballot":
        await seating.note_play(tx, table, await _enrol(engine, tx, table))
        ballot = Ballot(
            player_id=player_id, position=position, kind=kind, text=text, details=details or {}
        )
        await choosing.cast(tx, table, ballot)
        return
    if right == "out of turn":
        details = {**(details or {}), OUT_OF_TURN: True}
    elif table.settings.turns != "at once":
        details = {**(details or {}), OPTION_OF: at}
    await store_input(engine, tx, table, kind, text, details)


async def _enrol(engine: Engine, tx: Tx, table: Table) -> str:
    seat = table.seat
    cast = await library.speakers(tx, engine.cards, table.chat.id)
    return await players.enrol(
        tx, table.chat, seat.player_id, seat.name, cast=cast, plays=True, proxied=seat.proxied
    )


async def store_input(
    engine: Engine,
    tx: Tx,
    table: Table,
    kind: InputKind,
    text: str,
    details: Mapping[str, Any] | None = None,
) -> bool:
    """The one way in for an input. Returns False if this event's is already stored.

    `table` comes from `table_of(to_play=True)` in the same transaction. After the commit, call
    `engine.replies.wake`: the input is answered when its turn has formed.
    """
    seat, branch = table.seat, table.branch
    name = await _enrol(engine, tx, table)
    if seat.replies_to and table.chat.ensemble:
        details = {**(details or {}), **await replied_to(tx, seat.replies_to)}
    stored = await inputs.add_input(
        tx,
        branch.id,
        player_id=seat.player_id,
        name=name,
        kind=kind,
        text=text,
        source_id=seat.event_id,
        details=details,
        said_at=branch.head_id,
    )
    if stored:
        await branches.touch(tx, branch.id, age_restricted=seat.age_restricted)
    shared = branch.wait_due_at is not None or forming.takes_turns(table.settings)
    if stored and shared and kind != "direction" and not table.is_alone:
        await seating.note_play(tx, table, name)
        if OUT_OF_TURN not in (details or ()):
            await forming.take_in(tx, branch, table.settings)
        await waits.stir(tx, branch.id)
    return stored
