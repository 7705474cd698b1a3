"""One run of the side model over a canon's unread stretches."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable

from engine.canon import library, renaming
from engine.canon.extraction import asking, ledger
from engine.canon.extraction.ledger import State
from engine.canon.extraction.recording import Piece, Recorder
from engine.canon.extraction.stretches import Question
from engine.canon.extraction.tables import canon_answers
from engine.canon.library import Canon
from engine.locales import tr_later
from engine.locks import Locks
from engine.models.calls import Occasion
from engine.models.request import ModelError
from engine.settlement.asking import Side
from engine.store.database import Database

CALLS_AT_ONCE = 3
MOST_FAILURES_IN_A_ROW = 8
"""Of stretches. More would be paying for a model that cannot do the work."""


class _Ended(Exception):
    """The run may make no more calls."""


class Run:
    def __init__(
        self, db: Database, side: Side, canon: Canon, told: Callable[[], Awaitable[None]]
    ) -> None:
        self._db, self._side, self._canon, self._told = db, side, canon, told
        self.runner = secrets.token_hex(8)
        self._ending: tuple[State, str] | None = None
        self._failures = 0
        self._asking = Locks()

    async def read(self) -> None:
        """Until nothing is unread, the provider fails, or the canon is no longer this run's."""
        canon_id = self._canon.id
        async with self._db.write() as tx:
            extraction = await ledger.get_extraction(tx, canon_id)
            if not extraction or extraction.state not in ("running", "halted"):
                return
            await ledger.change(
                tx, canon_id, state="running", problem="", runner=self.runner, active_at=tx.now
            )
        recorder = Recorder(self._db, self._canon, asking.stretch_tokens(self._side))
        occasion = Occasion(asking.PURPOSE, self._canon.server_id, None, extraction.player_id, ())
        await recorder.restore()
        await self._told()
        # A second pass finds what was loaded, or asked for again, during the first.
        while not self._ending and await self._pass(recorder, occasion):
            await recorder.restore()
        await renaming.follow(self._db, canon_id)
        state, problem = self._ending or ("done", "")
        async with self._db.write() as tx:
            await ledger.change(tx, canon_id, by=self.runner, state=state, problem=problem)

    async def _pass(self, recorder: Recorder, occasion: Occasion) -> bool:
        """Whether there was anything to read."""
        async with self._db.read() as tx:
            wanted = await ledger.scripts_with(tx, self._canon.id, "unread")
            scripts = await library.scripts_of(tx, self._canon.id)
        slots, found = asyncio.Semaphore(CALLS_AT_ONCE), False
        async with asyncio.TaskGroup() as group:
            for listed in (one for one in scripts if one.id in wanted):
                for piece in await recorder.unread(listed):
                    await slots.acquire()
                    if self._ending:
                        return False
                    found = True
                    task = group.create_task(self._read_piece(piece, recorder, occasion))
                    task.add_done_callback(lambda _: slots.release())
        return found

    async def _read_piece(self, piece: Piece, recorder: Recorder, occasion: Occasion) -> None:
        problem = ""
        for question in piece.stretch.questions:
            try:
                await self._answer(piece, question, occasion)
            except _Ended:
                return
            except ModelError as error:
                if not error.incurable:
                    # Calls that are under way finish, and their answers are kept.
                    self._ending = self._ending or ("halted", str(error))
                    return
                problem = (
                    tr_later("The side model gave no usable answer.")
                    if error.kind == "empty"
                    else error.problem
                )
        await recorder.record(piece, problem)
        self._failures = self._failures + (not piece.failed_before) if problem else 0
        if self._failures >= MOST_FAILURES_IN_A_ROW and not self._ending:
            self._ending = ("stopped", f"{self._failures} stretches in a row failed. {problem}")
        await self._told()

    async def _answer(self, piece: Piece, question: Question, occasion: Occasion) -> None:
        """See that its answer is stored. Two stretches that are alike pay for one."""
        canon_id, digest = self._canon.id, question.digest
        async with self._asking[digest]:
            async with self._db.write() as tx:
                if not await ledger.change(tx, canon_id, by=self.runner, active_at=tx.now):
                    self._ending = ("stopped", "")
                if self._ending or not await library.holds(tx, piece.listed):
                    raise _Ended
                if await ledger.answers_to(tx, canon_id, [digest]):
                    return
            answer = await asking.ask(self._side, question, occasion)
            async with self._db.write() as tx:
                if await ledger.change(tx, canon_id, active_at=tx.now):
                    await tx.put(canon_answers, canon_id=canon_id, digest=digest, answer=answer)
