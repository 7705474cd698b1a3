"""Answers what hosts say in author mode, one turn at a time for each branch."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from engine.budgets.pace import acting
from engine.errors import PlayError, reported
from engine.fleet.served import Served
from engine.locales import tr
from engine.locks import Locks
from engine.models.fallback import SmallerModel
from engine.models.request import ModelError
from engine.outages import outage_of
from engine.play.background import Background
from engine.play.core import Core, on_stage
from engine.play.room.coauthor_turn import AuthorTurn, Overtaken
from engine.story.ids import BranchId, PlaceId
from engine.writing.author import conversation, rooms
from engine.writing.author.conversation import Line
from engine.writing.author.rooms import Room

# If a provider finds the request too long despite the estimate.
_SMALLER = 0.6


class Coauthor(Background):
    def __init__(self, core: Core) -> None:
        super().__init__(self._answer, core.recovery)
        self._core = core
        self.draw: Callable[[PlaceId], Awaitable[None]] | None = None
        """A front end's way to bring a room's place up to date."""
        self.halts: dict[BranchId, asyncio.Event] = {}
        self.doors = Locks()
        """By branch. Held while its room is being opened."""

    async def show(self, branch_id: BranchId) -> None:
        async with self._core.db.read() as tx:
            room = await rooms.room_of(tx, branch_id)
        if self.draw and room and room.place_id:
            await on_stage(self.draw(room.place_id))

    async def resume(self, served: Served) -> None:
        async with self._core.db.read() as tx:
            found = await rooms.open_rooms(tx)
        placed = [one.branch_id for one in found if one.place_id and served.places(one.place_id)]
        for branch_id in await served.on_shards(placed):
            self.wake(branch_id)

    async def _answer(self, branch_id: BranchId) -> None:
        """Messages that arrive during a turn form the next."""
        while True:
            async with self._core.db.write() as tx:
                room = await rooms.room_of(tx, branch_id)
                said = await conversation.unanswered(tx, branch_id)
                due = bool(room and room.is_open) and any(i.status == "waiting" for i in said)
                await conversation.take_down(tx, branch_id, "working")
                if due or not said:
                    await conversation.take_down(tx, branch_id, "failure")
                if due:
                    await conversation.set_status(tx, said, "waiting")
            await self.show(branch_id)
            if not (room and due):
                return
            try:
                with acting([one.player_id for one in said[-1:] if one.player_id]):
                    await self._play(room, said)
            except Overtaken:
                continue
            except Exception as fault:
                if outage_of(fault):
                    raise
                await self._fail(room, said, fault)

    async def _play(self, room: Room, said: list[Line]) -> None:
        halt = self.halts[room.branch_id] = asyncio.Event()
        turn = partial(AuthorTurn, self._core, room, halt, partial(self.show, room.branch_id), said)
        context = self._core.config.context_tokens
        try:
            await turn().play(context_tokens=context)
        except ModelError as error:
            if error.kind != "context":
                raise
            async with self._core.db.write() as tx:
                await conversation.take_down(tx, room.branch_id, "working")
            if isinstance(error, SmallerModel):
                context = error.context_tokens
            await turn().play(context_tokens=int(context * _SMALLER))
        finally:
            del self.halts[room.branch_id]

    async def _fail(self, room: Room, said: list[Line], fault: Exception) -> None:
        async with self._core.db.write() as tx:
            if not await rooms.room_of(tx, room.branch_id):
                return  # The chat was deleted meanwhile.
            if isinstance(fault, ModelError) and fault.kind == "no_tools":
                fault = PlayError(
                    tr(
                        "Author mode needs a model that can call tools, and this one or its"
                        " provider cannot."
                    ),
                    remedy=tr(
                        "A host can choose another in `/settings`, or the operator with `greenroom"
                        " setup`."
                    ),
                )
            error = fault if isinstance(fault, PlayError) else reported(fault, "authoring failed")
            await conversation.set_status(tx, said, "held")
            await conversation.add_line(tx, room.branch_id, "failure", error.message)
