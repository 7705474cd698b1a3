"""Whether a change lands, waits for a player's approval, or is refused."""

from collections.abc import Sequence
from dataclasses import replace

from engine.errors import PlayError
from engine.store.database import Tx
from engine.story.ids import BranchId
from engine.story.inputs import Input
from engine.story.tree import Node
from engine.writing.lore import announcing
from engine.writing.lore.changes import (
    MAX_CHANGES,
    MAX_ENTRIES,
    Change,
    ChatLore,
    add_change,
    lore_at,
)
from engine.writing.lore.erasing import erase
from engine.writing.lore.requests import Request, request_in

# What one message may ask for. To delete more than one, it must speak of several.
WRITES_A_REQUEST = 3
DELETIONS_A_REQUEST = 3
# So many proposals may be unanswered or declined in any stretch of so many turns.
MAX_PROPOSALS = 3
PROPOSAL_TURNS = 20

# An option, a vote, a drafted line and an assist can all be the model's words.
_TYPED = ("message", "direction")


class Refused(PlayError):
    """Its text is for the model."""


def request_of(said: Input) -> Request:
    """Only what a player typed counts, as it was before any of a card's scripts."""
    return request_in(said.text) if said.kind in _TYPED else Request()


def judged(change: Change, inputs: Sequence[Input], lore: ChatLore, turn_number: int) -> Change:
    """`lore` holds this turn's earlier changes too."""
    if len(lore.changes) >= MAX_CHANGES or not has_room(lore, change):
        raise Refused("This chat's lore is full. Tell the players, and go on with the reply.")
    if asker := _asker(change, inputs, lore):
        grounds = {**change.grounds, "asked": asker.id}
        return replace(change, status="landed", player_id=asker.player_id, grounds=grounds)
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


def _asker(change: Change, inputs: Sequence[Input], lore: ChatLore) -> Input | None:
    for said in inputs:
        request = request_of(said)
        if change.content:
            allowed = WRITES_A_REQUEST * request.write
        else:
            allowed = (DELETIONS_A_REQUEST if request.several else 1) * request.delete
        granted = [one for one in lore.changes if one.grounds.get("asked") == said.id]
        if sum(bool(one.content) == bool(change.content) for one in granted) < allowed:
            return said
    return None


async def commit_change(
    tx: Tx, turn: Node, *, branch_id: BranchId, change: Change, inputs: Sequence[Input]
) -> None:
    """It is judged again, since each speaker of a cast has seen only its own changes."""
    lore = await lore_at(tx, turn.id)
    if (
        (now := lore.latest.get(change.name))
        and now.node_id == turn.id
        and now.says_the_same(change)
    ):
        return
    try:
        change = judged(change, inputs, lore, turn.turn_number)
    except Refused:
        return
    proposed = (one for one in lore.changes if one.status == "proposed")
    lapsed = turn.turn_number - PROPOSAL_TURNS if change.status == "proposed" else -1
    await erase(tx, turn.chat_id, (one for one in proposed if one.turn_number <= lapsed))
    await announcing.announce(tx, branch_id, await add_change(tx, turn, change))
