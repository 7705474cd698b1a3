"""Has the scribe read an imported past, once the chat is taken up."""

import sqlalchemy as sa

from engine.locks import Locks
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.prompt.transcript import spoken_lines, spoken_reply
from engine.settlement import owed
from engine.store.database import Database
from engine.story import branches, chats, turns
from engine.story.branches import Branch
from engine.story.ids import BranchId
from engine.story.tables import branches as branch_rows
from engine.world import past
from engine.world.changes import dated
from engine.world.patch import Outcome
from engine.world.scribe import Scribe, gives_up
from engine.world.tables import scribe_failures, unread_stretches

_IF_UNREAD = branch_rows.select().where(
    branch_rows.c.id == sa.bindparam("branch_id"),
    sa.exists().where(unread_stretches.c.chat_id == branch_rows.c.chat_id),
)


class PastReader:
    def __init__(self, db: Database, scribe: Scribe) -> None:
        self._db, self._scribe = db, scribe
        self._locks = Locks()

    async def behind(self) -> list[Branch]:
        unread = branch_rows.c.chat_id.in_(sa.select(unread_stretches.c.chat_id))
        async with self._db.read() as tx:
            return await branches.listening(tx, unread)

    async def take_over(self, branch: Branch) -> None:
        async with self._db.write() as tx:
            await owed.owe(tx, branch.id)
            await owed.hasten(tx, branch.id)

    async def catch_up(self, branch_id: BranchId) -> None:
        """Read the stretches in order, and then what has been played since."""
        async with self._db.read() as tx:
            if not (branch := await tx.first(Branch, _IF_UNREAD, branch_id=branch_id)):
                return
        # A chat's branches share its past.
        async with self._locks[branch.chat_id]:
            while await self._read_next(branch):
                pass
        await self._scribe.catch_up(branch_id)

    async def _read_next(self, branch: Branch) -> bool:
        """Returns whether to go on. A stretch is tried until it is passed over, as a turn is."""
        async with self._db.read() as tx:
            if not (stretch := await past.next_unread(tx, branch.chat_id)):
                return False
            state = await past.state_before(tx, stretch)
            told = await turns.read_turns(tx, stretch.last, from_depth=stretch.from_depth)
            chat = await chats.get_chat(tx, branch.chat_id)
        played = [said for turn in told for said in turn.inputs]
        for said in played[-1:]:
            state.admit(said.player_id, said.name)
        texts = (
            text for one in told for text in (spoken_lines(one.inputs), spoken_reply(one.reply))
        )
        occasion = Occasion("scribe", chat.server_id, chat.id, None, [said.id for said in played])
        failure = None
        try:
            passage = "\n\n".join(filter(None, texts))
            outcome = await self._scribe.propose(occasion, state, passage, stretch.last)
        except ModelError as error:
            failure, outcome = error, Outcome(state, [], [f"Not recorded: {error.problem}"])
        async with self._db.write() as tx:
            if not await branches.get_branch(tx, branch.id):
                return False  # The chat was deleted during the call.
            if not failure:
                await tx.run(scribe_failures.delete().filter_by(branch_id=branch.id))
            elif not await gives_up(tx, branch.id, stretch.last, failure):
                return failure.incurable
            outcome.state = dated(state, outcome.state)
            await past.record_stretch(tx, stretch, state, outcome)
        return True
