"""The lead's tools for the last reply, which it may change only when a player asks."""

from engine.errors import Stale
from engine.locales import joined, tr, tr_later
from engine.models.tools import Arguments, BadCall, function
from engine.play.room.retaking import commit_revision, require_revisable
from engine.prompt.budget import head
from engine.prompt.transcript import spoken_reply
from engine.store.database import Tx
from engine.story import branches, inputs, outbox, tree, turns
from engine.story.branches import Branch
from engine.story.tables import inputs as input_rows
from engine.story.turns import Turn
from engine.writing.revising.edits import replaced
from engine.writing.tools.desk import Desk, Revision
from engine.writing.tools.drafting import Replacement
from engine.writing.tools.revision_cues import ANSWERED, also_plays, asks_for_revision

# A reply is read whole, or an edit could not quote it.
_READ_TOKENS = 4_000


@function(doing=tr_later("Reading the last reply"))
async def previous_draft_read(desk: Desk, _: Arguments) -> str:
    """Read your last reply."""
    return head(spoken_reply((await _last(desk)).reply), budget_tokens=_READ_TOKENS)


@function(doing=tr_later("Revising the last reply"))
async def previous_draft_edit(desk: Desk, given: Replacement) -> str:
    """Replace one exact passage of your last reply, only if a player asks. Ends your turn."""
    revision = desk.revision or await _begun(desk)
    if desk.oversteps(given.new) and not desk.oversteps(given.old):
        raise BadCall("That speaks or decides for a player.")
    texts, refusals = list(revision.texts), []
    for position, text in reversed(list(enumerate(texts))):
        try:
            texts[position] = replaced(text, given.old, given.new)
            break
        except BadCall as refusal:
            refusals.append(refusal)
    else:
        raise refusals[0]
    if not texts[position].strip():
        raise BadCall("That would leave the reply empty.")
    desk.revision = Revision(revision.turn, tuple(texts), revision.asked_in)
    return "Changed."


TOOLS = (previous_draft_read, previous_draft_edit)


class Revised(Exception):
    """The turn ends with a new take of the last reply, and none of its own."""

    def __init__(self, revision: Revision, desk: Desk) -> None:
        self._revision, self._desk = revision, desk

    async def commit(self, tx: Tx, branch: Branch) -> None:
        """A bare request is no part of the story. Any other inputs form the next turn."""
        if not await branches.get_branch(tx, branch.id):
            raise Stale(tr("The chat was deleted."))
        revision = self._revision
        node = await commit_revision(tx, branch, revision.turn, revision.texts)
        for said in revision.asked_in:
            if also_plays(said.text):
                await tx.update(
                    input_rows, said.id, details={**(said.details or {}), ANSWERED: True}
                )
            else:
                await inputs.set_status(tx, [said.id], "dropped")
        await self._desk.keep(tx, node, "")
        names = joined(tr(" and "), dict.fromkeys(said.name for said in revision.asked_in))
        text = tr("✏️ Revised, as {names} asked.", names=names)
        await outbox.announce(tx, branch.id, "aside", text, after_depth=node.depth)


async def _last(desk: Desk) -> Turn:
    moment = desk.moment
    if moment.parent.turn_number >= 0:
        async with desk.stacks.db.read() as tx:
            node = await tree.last_turn(tx, moment.parent)
            (turn,) = await turns.read_turns(tx, node, from_depth=node.depth)
        if turn.reply.text and moment.viewpoint.witnessed(node, turn.reply.audience):
            return turn
    raise BadCall("You have no last reply.")


async def _begun(desk: Desk) -> Revision:
    moment, turn = desk.moment, await _last(desk)
    if moment.trigger != "normal" or moment.position:
        raise BadCall("The last reply cannot be changed now. Write this one.")
    if any(ANSWERED in (said.details or ()) for said in moment.inputs):
        raise BadCall("That change is already made. Write the next reply.")
    typed = (said for said in moment.inputs if said.kind in ("message", "direction"))
    if not (asking := [said for said in typed if asks_for_revision(said.text)]):
        raise BadCall("No player asked for a change. Write the next reply.")
    if not (entitled := [one for one in asking if turn.is_of(one.player_id, moment.chat)]):
        raise BadCall("That reply answers another player. They or a host can `/play revise` it.")
    async with desk.stacks.db.read() as tx:
        await require_revisable(tx, moment.settings, moment.parent, turn)
    return Revision(turn, tuple(part.text for part in turn.reply.parts), tuple(entitled))
