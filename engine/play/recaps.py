"""Telling a returning player what they missed."""

from dataclasses import dataclass, replace

from engine.errors import Stale
from engine.locales import tr
from engine.memory.across import missed
from engine.memory.across.stretches import Account, Stretch, account_of, last_played
from engine.models.call_texts import forget_texts
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.play.access import Table, table_of
from engine.play.core import Core
from engine.play.rewinding import whereabouts
from engine.play.seat import Seat
from engine.settlement.asking import Side
from engine.store.database import Tx
from engine.story import players
from engine.story.chats import held_edition
from engine.story.turns import Turn
from engine.world.snapshots import state_at


@dataclass(frozen=True, slots=True)
class CatchUp:
    since_turn: int | None
    """The last that the player played on this line. None for the story so far."""
    turns: int
    scene: str
    stretches: list[Stretch]
    abridged: bool
    """Whether some of it was left out for length."""
    latest: list[str]
    """What no stretch covers: retold, or else its last turns as they were played."""
    retold: bool = False
    shortfall: str = ""
    """Why it was not retold, though it is long."""


async def catch_up(core: Core, seat: Seat, *, whole: bool = False) -> CatchUp:
    """What happened on this line since the player last played, or with `whole` since it began.

    It draws only on what was shown to the players, and makes one side call at most.
    """
    async with core.db.read() as tx:
        table = await table_of(tx, seat)
        plain, account = await _plain(tx, table, whole=whole)
        if missed.is_short(rest := account.rest):
            return plain
        subject = f"{rest[0].node.id} {rest[-1].node.id} {len(rest)} {table.settings.language}"
        text = await missed.retold_before(tx, table.chat.id, subject)
    side = Side(core.models, core.config)
    told = rest[-missed.most_turns(side) :]
    if not text:
        try:
            text = await _retell(core, side, table, told, subject)
        except ModelError as error:
            return replace(plain, shortfall=error.problem)
    if not text:
        return replace(plain, shortfall=tr("Recaps are being asked for faster than I write them."))
    return replace(plain, latest=[text], retold=True, abridged=plain.abridged or told != rest)


async def _plain(tx: Tx, table: Table, *, whole: bool) -> tuple[CatchUp, Account]:
    head, player_id = table.head, table.seat.player_id
    everyone = await players.players_of(tx, table.chat.id)
    has_played = any(one.player_id == player_id and one.first_played_at for one in everyone)
    last = await last_played(tx, head, player_id) if has_played and not whole else None
    from_depth = last.depth + 1 if last else 1
    turns = head.turn_number - (last.turn_number if last else 0)
    account = await account_of(tx, head, from_depth=from_depth)
    if missed.is_short(account.turns) and len(account.turns) >= turns:
        account = replace(account, stretches=[])
    # A day that closed after the player's last turn, with no other played, holds no news.
    first = account.turns[0].node.depth if 0 < turns <= len(account.turns) else from_depth
    account = replace(account, stretches=[s for s in account.stretches if s.last_depth >= first])
    state = (await state_at(tx, head)).state
    plain = CatchUp(
        since_turn=last.turn_number if last else None,
        turns=turns,
        scene=await whereabouts(tx, head) if state.time or state.place else "",
        stretches=account.stretches,
        abridged=not account.covers(from_depth, head),
        latest=missed.quoted_turns(account.rest),
    )
    return plain, account


async def _retell(
    core: Core, side: Side, table: Table, turns: list[Turn], subject: str
) -> str | None:
    chat, player_id = table.chat, table.seat.player_id
    async with core.db.write() as tx:
        if not (claim := await missed.claim_call(tx, chat.id, player_id, subject)):
            return None
    occasion = Occasion(missed.PURPOSE, chat.server_id, chat.id, player_id, [])
    try:
        text = await missed.retell(side, turns, occasion, language=table.settings.language)
    except ModelError:
        await _keep(core, table, claim, None)
        raise
    await _keep(core, table, claim, text)
    return text


async def _keep(core: Core, table: Table, claim: int, text: str | None) -> None:
    """Raises Stale if what was read has since been edited, forgotten or deleted."""
    async with core.db.write() as tx:
        if await held_edition(tx, table.chat.id) == table.chat.edition:
            await missed.keep_retelling(tx, claim, text)
            return
        await forget_texts(tx, table.chat.id, purposes=(missed.PURPOSE,))
    raise Stale(tr("The story changed while I was reading it."), remedy=tr("Ask again."))
