"""A vote's card, from the first ballot to the input that the winner becomes."""

from collections.abc import Sequence

from engine.locales import tr
from engine.play.table import table_notices
from engine.store.database import Tx
from engine.story import inputs, players, turns
from engine.story.branches import Branch
from engine.story.ids import BranchId, PlayerId
from engine.story.tree import Node
from engine.table.roster import Member
from engine.table.votes import BACKERS, Vote, winner
from engine.table.waits import Wait


async def show(
    tx: Tx, branch: Branch, turn: Node, vote: Vote, awaited: Sequence[Member], due_at: float
) -> None:
    await _keep(tx, branch, turn, vote, awaited=[one.name for one in awaited], due_at=due_at)


async def count(tx: Tx, branch: Branch, turn: Node, vote: Vote) -> None:
    """The winner is played as the choice of whoever voted for it first."""
    won = winner(vote.ballots)
    names = await _names(tx, branch)
    first, *backers = (names[one.player_id] for one in vote.ballots if one.position == won.position)
    tally = {"votes": 1 + len(backers), "voters": len(vote.ballots), BACKERS: backers}
    await inputs.add_input(
        tx,
        branch.id,
        player_id=won.player_id,
        name=first,
        kind=won.kind,
        text=won.text,
        source_id=None,
        details=won.details | tally,
    )
    await _keep(tx, branch, turn, vote, won=won.position, open=False)


async def call_off(
    tx: Tx, branch_id: BranchId, wait: Wait, why: str, *, anew: bool = False
) -> None:
    """It is said on the vote's card, or `anew` if that goes with the reply that it was under."""
    if wait.vote and (notice_id := wait.vote.notice_id):
        if anew:
            await table_notices.retract(tx, branch_id, notice_id)
            notice_id = None
        text = tr("The vote is off, as {why}.", why=why)
        await table_notices.keep(tx, branch_id, notice_id, "vote", text, off=True, open=False)
    wait.vote = None


async def _keep(tx: Tx, branch: Branch, turn: Node, vote: Vote, **details: object) -> None:
    names = await _names(tx, branch)
    options = (await turns.read_turn(tx, turn)).reply.options
    voters = [
        [names[ballot.player_id] for ballot in vote.ballots if ballot.position == position]
        for position in range(len(options))
    ]
    details |= {"at": turn.id, "after_depth": turn.depth, "options": [*options], "voters": voters}
    vote.notice_id = await table_notices.keep(
        tx, branch.id, vote.notice_id, "vote", "Vote", **details
    )


async def _names(tx: Tx, branch: Branch) -> dict[PlayerId, str]:
    return {one.player_id: one.name for one in await players.players_of(tx, branch.chat_id)}
