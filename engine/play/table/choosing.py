"""Who may take one of a reply's options, and what their click then is."""

from typing import Literal

from engine.adventure import gate
from engine.errors import NotAllowed, Stale
from engine.locales import tr, tr_later
from engine.play.access import Table
from engine.play.table import forming
from engine.play.table.table_notices import chooser_among
from engine.store.database import Tx
from engine.story import gathering
from engine.table import roster, waits
from engine.table.votes import Ballot, Vote

Right = Literal["move", "ballot", "out of turn"]

_TYPE = tr_later("You can still type a message.")


async def right_to_choose(tx: Tx, table: Table) -> Right:
    """In a round, each player's first click is their move. Otherwise a reply gets one choice."""
    settings, me = table.settings, table.seat.player_id
    if table.is_alone or not forming.takes_turns(settings):
        return "move"
    if settings.options_go == "vote":
        return "ballot"
    everyone = await roster.roster_of(tx, table.chat.id)
    chooser = chooser_among(settings, everyone)
    if chooser and chooser.player_id != me:
        raise NotAllowed(tr("At this table {name} chooses.", name=chooser.name), remedy=tr(_TYPE))
    if settings.turns == "in order" and sum(one.is_here for one in everyone) > 1:
        up = (await waits.wait_of(tx, table.branch.id)).up
        other = next((m for m in everyone if m.player_id == up != me and m.is_here), None)
        if other and chooser:
            return "out of turn"
        if other:
            raise NotAllowed(
                tr("It is {name}'s turn.", name=other.name),
                remedy=tr("What you type is kept for your own."),
            )
    for said in await gathering.gathered(tx, table.branch.id):
        rival = said.player_id == me or settings.turns != "in rounds"
        if rival and gathering.OPTION_OF in (said.details or ()):
            chosen = (
                tr("You have already chosen.")
                if said.player_id == me
                else tr("{name} has already chosen.", name=said.name)
            )
            raise Stale(chosen, remedy=tr(_TYPE))
    return "move"


async def cast(tx: Tx, table: Table, ballot: Ballot) -> None:
    """The first ballot opens the vote. The caller wakes the branch."""
    await gate.require_play(tx, table.settings, table.head)
    wait = await waits.wait_of(tx, table.branch.id)
    await forming.follow(tx, table.branch, wait, table.head)
    wait.vote = wait.vote or Vote(opened_at=tx.now)
    wait.vote.cast(ballot)
    await waits.put_wait(tx, table.branch.id, wait)
    await waits.stir(tx, table.branch.id)
