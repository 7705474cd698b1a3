"""Looking at the world's state, and correcting it."""

from dataclasses import dataclass

from engine.files import storable_text
from engine.locales import tr
from engine.play.access import Table, table_of
from engine.play.engine import Engine
from engine.play.moves import between_turns, moved
from engine.play.seat import Seat
from engine.store.database import Tx
from engine.story import branches, players
from engine.world import snapshots
from engine.world.corrections import Correction, corrected
from engine.world.fields import Field
from engine.world.scribe import PATIENCE, failures_of
from engine.world.snapshots import Known
from engine.world.state import WorldState


@dataclass(frozen=True, slots=True)
class StateSheet:
    chat_name: str
    turn_number: int
    state: WorldState
    """Only a host's holds secrets and triggers."""
    turns_behind: int
    scribe_problem: str
    may_correct: bool
    adventure: bool = False


async def show_state(engine: Engine, seat: Seat, *, for_secrets: bool = False) -> StateSheet:
    """`for_secrets` refuses a member, who would otherwise get the state without them."""
    async with engine.db.read() as tx:
        table = await table_of(tx, seat)
        if for_secrets:
            table.require_host(tr("see secrets and triggers"))
        known = await _known(tx, table)
        failures = await failures_of(tx, table.branch.id)
    if known.turns_behind:
        engine.chores.current(table.branch.id)
    problem = failures.problem if failures and failures.in_a_row >= PATIENCE else ""
    return StateSheet(
        table.chat.name,
        table.head.turn_number,
        known.state if table.is_host else known.state.for_players(),
        known.turns_behind,
        problem,
        table.is_host,
        table.settings.style == "adventure",
    )


async def correct_state(engine: Engine, seat: Seat, field: Field, text: str) -> None:
    """The correction is a node of the tree, so it rewinds like a turn."""
    correction = Correction(field=field, text=storable_text(text))
    corrected(WorldState(), correction)
    async with engine.db.read() as tx:
        table = await table_of(tx, seat, to_play=True)
        table.require_host(tr("correct the state"))
    await make_correction(engine, seat, correction)


async def make_correction(engine: Engine, seat: Seat, correction: Correction) -> None:
    """For any player, once the reply that is being written is done."""
    async with between_turns(engine, seat) as branch:
        async with engine.db.write() as tx:
            now = await table_of(tx, seat, to_play=True)
            node = await snapshots.add_correction(tx, now.head, correction, by=seat.player_id)
            await branches.add_aside(tx, now.branch, node.id)
        await moved(engine, branch)


async def _known(tx: Tx, table: Table) -> Known:
    known = await snapshots.state_at(tx, table.head)
    everyone = await players.players_of(tx, table.chat.id)
    for player in everyone:
        # Until someone plays, the starter sees what a player begins with.
        looking = player.player_id == table.seat.player_id
        plays = player.first_played_at or len(everyone) == 1
        if player.player_id in known.state.players or (looking and plays):
            known.state.admit(player.player_id, player.name)
    return known
