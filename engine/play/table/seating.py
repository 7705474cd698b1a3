"""Joining and leaving a table, passing a turn, and a host's say in who plays."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import Any

from engine.cards import library
from engine.errors import NotAllowed, PlayError, Stale
from engine.locales import tr, tr_later
from engine.play.access import Table, may_play, require_voice, table_of
from engine.play.engine import Engine
from engine.play.seat import Seat
from engine.play.table import forming, table_notices
from engine.store.database import Tx
from engine.story import branches, chats, gathering, inputs, outbox, players
from engine.story.ids import BranchId, PlayerId, ServerId
from engine.story.settings import Settings
from engine.table import roster, waits
from engine.table.roster import MAX_SEATS, Member
from engine.table.waits import Wait

# A spectator's messages get one answer in the channel in this time.
TELL_AGAIN_SECONDS = 24 * 3600

_NEED_PLAYERS = {"table", "turns", "options_go"}
_MANAGE = tr_later("decide who plays")
_NOT_SEATED = tr_later("You have no seat at this table.")


@dataclass(frozen=True, slots=True)
class Removal:
    name: str
    closed: bool
    """Whether the table is, so that it keeps them from playing."""


async def show_table(engine: Engine, seat: Seat) -> dict[str, Any] | None:
    """Post the table's card, in place of the last. For those who may not, returns its details."""
    async with _changing(engine, seat) as (tx, table):
        if table.is_alone or not (table.has_voice and await may_play(tx, table)):
            everyone = await roster.roster_of(tx, table.chat.id)
            return table_notices.card_details(table.settings, everyone) | {"alone": table.is_alone}
        await post_card(tx, table)
    return None


async def post_card(tx: Tx, table: Table) -> None:
    """The caller stirs and wakes the branch."""
    wait = await _wait(tx, table)
    await table_notices.retract(tx, table.branch.id, wait.card_id)
    everyone = await roster.roster_of(tx, table.chat.id)
    wait.card_id = await table_notices.keep_card(
        tx, table.branch.id, None, table.settings, everyone
    )
    await waits.put_wait(tx, table.branch.id, wait)


async def follow_rules(
    tx: Tx, server_id: ServerId, before: Table | None, changed: set[str]
) -> list[BranchId]:
    """After a change to a chat's settings, or its server's. Returns the branches to wake."""
    if not changed & table_notices.RULES or (before and before.is_alone):
        return []
    if before is None:
        return await waits.stir_server(tx, server_id)
    table = await table_of(tx, before.seat, lock=True)
    if changed & _NEED_PLAYERS and _needs_players(table.settings):
        await post_card(tx, table)
    return await waits.stir_chat(tx, table.chat.id)


def _needs_players(settings: Settings) -> bool:
    waits_for_them = settings.turns in ("in rounds", "in order")
    return waits_for_them or settings.table == "closed" or settings.options_go != "first click"


async def join(engine: Engine, seat: Seat) -> Member:
    """Take a seat, or come back to one. At a closed table, a spectator can only ask for one."""
    async with _changing(engine, seat) as (tx, table):
        require_voice(table)
        me = await _own(tx, table)
        if await may_play(tx, table):
            return await _seat(engine, tx, table, me)
        if me.status != "asking":
            everyone = await roster.roster_of(tx, table.chat.id)
            if sum(one.status == "asking" for one in everyone) >= MAX_SEATS:
                raise PlayError(
                    tr("{max_seats} people are already asking for a seat.", max_seats=MAX_SEATS)
                )
            await roster.put_member(tx, table.chat.id, me := replace(me, status="asking"))
            await post_card(tx, table)
        return me


async def step_away(engine: Engine, seat: Seat) -> None:
    """Keep the seat, and be waited for no more. What they said, and their vote, stand."""
    async with _changing(engine, seat) as (tx, table):
        await roster.put_member(tx, table.chat.id, replace(await _seated(tx, table), status="away"))


async def leave(engine: Engine, seat: Seat) -> None:
    """Give up the seat, or the request for one. What they said stands, and their vote does not."""
    async with _changing(engine, seat) as (tx, table):
        if not ((me := await _own(tx, table)).is_seated or me.status == "asking"):
            raise PlayError(tr(_NOT_SEATED))
        await _unseat(tx, table, me)


async def set_ping(engine: Engine, seat: Seat, wanted: bool | None = None) -> bool:
    """Ask for a ping when awaited, or stop asking. None changes it. Returns which it now is."""
    async with _changing(engine, seat) as (tx, table):
        me = await _seated(tx, table)
        me = replace(me, ping=not me.ping if wanted is None else wanted)
        await roster.put_member(tx, table.chat.id, me)
        return me.ping


async def pass_turn(engine: Engine, seat: Seat, line_id: int | None = None) -> None:
    """Sit this round out, or hand one's turn to the next player."""
    async with _changing(engine, seat, to_play=True) as (tx, table):
        wait = await _wait(tx, table, line_id)
        me = await _seated(tx, table)
        if table.settings.turns not in ("in rounds", "in order"):
            raise PlayError(tr("No one is waiting for you, as this table takes no turns."))
        if table.settings.turns == "in order" and wait.up != me.player_id:
            raise NotAllowed(tr("It is not your turn."))
        wait.passed = list(dict.fromkeys([*wait.passed, me.player_id]))
        await roster.put_member(tx, table.chat.id, replace(me, missed=0))
        await waits.put_wait(tx, table.branch.id, wait)


async def hurry(engine: Engine, seat: Seat, notice_id: int | None = None) -> None:
    """For hosts: count the vote, or go on without whoever is awaited."""
    async with _changing(engine, seat, to_play=True) as (tx, table):
        table.require_host(tr("go on without waiting"))
        wait = await _wait(tx, table)
        if wait.vote and notice_id in (None, wait.vote.notice_id):
            wait.vote.hurried = True
        elif wait.line_id and notice_id in (None, wait.line_id):
            wait.hurried = True
        else:
            raise Stale(tr("The table is no longer waiting for that."))
        await waits.put_wait(tx, table.branch.id, wait)


async def people(engine: Engine, seat: Seat) -> list[Member]:
    """For hosts: those who ask for a seat, those who have one, then others who have played."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        table.require_host(tr(_MANAGE))
        return await _people(tx, table)


async def admit(engine: Engine, seat: Seat, player_id: PlayerId | None = None) -> list[Member]:
    """Seat this player, or everyone who is asking."""
    async with _changing(engine, seat) as (tx, table):
        table.require_host(tr(_MANAGE))
        found = await _people(tx, table)
        found = (
            [find(found, player_id)] if player_id else [m for m in found if m.status == "asking"]
        )
        if not found:
            raise Stale(tr("No one is asking for a seat."))
        return [await _seat(engine, tx, table, one) for one in found]


async def remove(engine: Engine, seat: Seat, player_id: PlayerId) -> Removal:
    """Take a player's seat, with their vote and what they have ready, or refuse them one."""
    async with _changing(engine, seat) as (tx, table):
        table.require_host(tr(_MANAGE))
        await _unseat(tx, table, member := find(await _people(tx, table), player_id))
        for branch in await branches.branches_of(tx, table.chat.id):
            said = await gathering.gathered(tx, branch.id)
            if own := [one.id for one in said if one.player_id == player_id]:
                await inputs.set_status(tx, own, "dropped")
                text = tr(
                    "{name} has no seat now, so what they had ready is set aside.", name=member.name
                )
                await outbox.announce(tx, branch.id, "note", text)
        return Removal(member.name, closed=table.settings.table == "closed")


async def name_chooser(engine: Engine, seat: Seat, player_id: PlayerId) -> Member:
    """From now on the options go to this player, who is given a seat if they have none."""
    async with _changing(engine, seat) as (tx, table):
        table.require_host(tr("name the chooser"))
        member = find(await _people(tx, table), player_id)
        chosen = {**table.chat.settings, "options_go": "one player", "chooser": player_id}
        await chats.change_chat(tx, table.chat.id, settings=chosen)
        return member if member.is_seated else await _seat(engine, tx, table, member)


async def note_play(tx: Tx, table: Table, name: str) -> None:
    """Whoever plays is back from being away. To have a turn in order, they take a seat."""
    me = replace(await _own(tx, table), name=name)
    if not me.is_seated and table.settings.turns == "in order":
        await _give_seat(tx, table, me)
    elif me.status == "away" or me.missed:
        await roster.put_member(tx, table.chat.id, replace(me, status="here", missed=0))
    else:
        return
    await waits.stir_chat(tx, table.chat.id)


async def turn_away(engine: Engine, seat: Seat, *, heard: bool = True) -> None:
    """A message has no private answer, so a spectator is told in the channel, but seldom.

    `heard` is false for one that is not the latest of its place.
    """
    async with engine.db.write() as tx:
        if not (branch := await branches.branch_at(tx, seat.place_id, lock=True)):
            return
        if heard:
            await branches.mark_heard(tx, branch.id, seat.event_id)
        me = await roster.get_member(tx, branch.chat_id, seat.player_id)
        me = me or Member(seat.player_id, seat.name)
        if me.told_at is not None and tx.now < me.told_at + TELL_AGAIN_SECONDS:
            return
        await roster.put_member(tx, branch.chat_id, replace(me, told_at=tx.now))
        text = tr(
            "This table is closed, so what {name} says here is not part of the story.",
            name=seat.name,
        )
        await outbox.announce(tx, branch.id, "table", text, view="closed")
    engine.replies.wake(branch.id)


@asynccontextmanager
async def _changing(
    engine: Engine, seat: Seat, *, to_play: bool = False
) -> AsyncIterator[tuple[Tx, Table]]:
    """Afterwards each of the chat's branches looks at its table again."""
    async with engine.db.write() as tx:
        table = await table_of(tx, seat, to_play=to_play, lock=True)
        yield tx, table
        stirred = [] if table.is_alone else await waits.stir_chat(tx, table.chat.id)
    for branch_id in stirred:
        engine.replies.wake(branch_id)


async def _wait(tx: Tx, table: Table, line_id: int | None = None) -> Wait:
    wait = await waits.wait_of(tx, table.branch.id)
    await forming.follow(tx, table.branch, wait, table.head)
    if line_id not in (None, wait.line_id):
        raise Stale(tr("The table is no longer waiting for that."))
    return wait


async def _own(tx: Tx, table: Table) -> Member:
    seat = table.seat
    found = await roster.get_member(tx, table.chat.id, seat.player_id)
    return replace(found, name=seat.name) if found else Member(seat.player_id, seat.name)


async def _seated(tx: Tx, table: Table) -> Member:
    if not (me := await _own(tx, table)).is_seated:
        raise PlayError(tr(_NOT_SEATED), remedy=tr("Press Join first, under `/play table`."))
    return me


async def _seat(engine: Engine, tx: Tx, table: Table, member: Member) -> Member:
    """Someone who has played keeps their name, until they next speak."""
    known = {one.player_id: one.name for one in await players.players_of(tx, table.chat.id)}
    if not (name := known.get(member.player_id)):
        cast = await library.speakers(tx, engine.cards, table.chat.id)
        name = await players.enrol(
            tx, table.chat, member.player_id, member.name, cast=cast, plays=False
        )
    return await _give_seat(tx, table, replace(member, name=name))


async def _give_seat(tx: Tx, table: Table, member: Member) -> Member:
    if not member.is_seated:
        everyone = await roster.roster_of(tx, table.chat.id)
        if sum(one.is_seated for one in everyone) >= MAX_SEATS:
            raise PlayError(
                tr("All {max_seats} seats at this table are taken.", max_seats=MAX_SEATS),
                remedy=tr("A host can free one, under `/play table`."),
            )
        member = replace(member, position=1 + max((one.position for one in everyone), default=0))
    await roster.put_member(tx, table.chat.id, member := replace(member, status="here", missed=0))
    return member


async def _unseat(tx: Tx, table: Table, member: Member) -> None:
    await roster.put_member(tx, table.chat.id, replace(member, status="left", ping=False, missed=0))
    # Stirring holds the other branches too, whose votes are about to be changed.
    for branch_id in await waits.stir_chat(tx, table.chat.id):
        if (wait := await waits.wait_of(tx, branch_id)).vote:
            wait.vote.withdraw(member.player_id)
            await waits.put_wait(tx, branch_id, wait)


async def _people(tx: Tx, table: Table) -> list[Member]:
    found = {one.player_id: one for one in await roster.roster_of(tx, table.chat.id)}
    for one in await players.players_of(tx, table.chat.id):
        found.setdefault(one.player_id, Member(one.player_id, one.name))
    return sorted(found.values(), key=lambda one: (one.status != "asking", not one.is_seated))


def find(found: Sequence[Member], player_id: PlayerId) -> Member:
    for one in found:
        if one.player_id == player_id:
            return one
    raise Stale(tr("That player is not at this table."))
