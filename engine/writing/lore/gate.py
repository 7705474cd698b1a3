"""Whether a change lands, waits for a player's approval, or is refused."""

from collections.abc import Sequence
from dataclasses import replace

from engine.errors import PlayError
from engine.locales import tr
from engine.store.database import Tx
from engine.story import outbox
from engine.story.ids import BranchId
from engine.story.inputs import Input
from engine.story.tree import Node
from engine.writing.lore import announcing, grounds
from engine.writing.lore.changes import (
    MAX_CHANGES,
    MAX_ENTRIES,
    Change,
    ChatLore,
    add_change,
    lore_at,
)
from engine.writing.lore.claims import Claim
from engine.writing.lore.erasing import erase

# What one message may ask for. To delete more than one, it must speak of several.
WRITES_A_REQUEST = 3
DELETIONS_A_REQUEST = 3
# So many proposals may be unanswered or declined in any stretch of so many turns.
MAX_PROPOSALS = 3
PROPOSAL_TURNS = 20


class Refused(PlayError):
    """Its text is for the model."""


def judged(claim: Claim, inputs: Sequence[Input], lore: ChatLore, turn_number: int) -> Change:
    """`lore` holds this turn's earlier changes too."""
    change = claim.change
    if len(lore.changes) >= MAX_CHANGES or not has_room(lore, change):
        raise Refused("This chat's lore is full. Tell the players, and go on with the reply.")
    if asker := _asker(claim, inputs, lore):
        asked = {**change.grounds, "asked": asker.id}
        return replace(change, status="landed", player_id=asker.player_id, grounds=asked)
    recent = [
        one
        for one in lore.changes
        if one.status != "landed" and one.turn_number > turn_number - PROPOSAL_TURNS
    ]
    if same := next((one for one in recent if one.name == change.name), None):
        answer = "declined that" if same.status == "declined" else "have yet to approve that"
        raise Refused(f"Nothing was changed: the players {answer}. Go on with the reply.")
    if len(recent) >= MAX_PROPOSALS:
        raise Refused(
            "Nothing was changed: no player asked for it, and they have had enough proposals."
            " Go on with the reply."
        )
    return replace(change, status="proposed")


def has_room(lore: ChatLore, change: Change) -> bool:
    return len(lore.after([replace(change, status="landed")]).entries) <= MAX_ENTRIES


def _asker(claim: Claim, inputs: Sequence[Input], lore: ChatLore) -> Input | None:
    """A request's first write may be in any words, as a model may paraphrase or translate."""
    writes = bool(claim.change.content)
    for said in inputs:
        request = claim.cast.request_of(said)
        granted = sum(
            one.grounds.get("asked") == said.id and bool(one.content) == writes
            for one in lore.changes
        )
        if not writes:
            allowed = (DELETIONS_A_REQUEST if request.several else 1) * request.delete
        elif request.write and claim.spares_the_unmentioned(said):
            allowed = WRITES_A_REQUEST if claim.is_tied_to(said) else 1
        else:
            allowed = 0
        if granted < allowed:
            return said
    return None


async def commit_change(
    tx: Tx, turn: Node, *, branch_id: BranchId, claim: Claim, inputs: Sequence[Input]
) -> None:
    """It is judged again, since each speaker of a cast has seen only its own changes.

    `inputs` are as the model read them, and may have been edited or deleted since.
    """
    lore, change = await lore_at(tx, turn.id), claim.change
    if (
        (now := lore.latest.get(change.name))
        and now.node_id == turn.id
        and now.says_the_same(change)
    ):
        return
    try:
        change = judged(claim, inputs, lore, turn.turn_number)
    except Refused:
        return
    if not await grounds.still_stands(tx, change, claim.cast):
        if change.status == "landed":
            await outbox.attach(tx, branch_id, turn, "lore", tr(grounds.WITHDRAWN))
        return
    await erase(tx, turn.chat_id, _ended_by(change, lore, turn.turn_number))
    await announcing.announce(tx, branch_id, turn, await add_change(tx, turn, change))


def _ended_by(change: Change, lore: ChatLore, turn_number: int) -> list[Change]:
    """The proposals that a new one outlives, or that a change which lands has settled."""
    proposed = [one for one in lore.changes if one.status == "proposed"]
    if change.status == "proposed":
        return [one for one in proposed if one.turn_number <= turn_number - PROPOSAL_TURNS]
    return [
        one
        for one in proposed
        if one.name == change.name or (one.content and one.content == change.content)
    ]
