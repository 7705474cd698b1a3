"""Chats with no Discord, a clock and one or two engines, for tests of when days settle."""

import asyncio
import itertools
import threading
from collections import namedtuple
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import sqlalchemy as sa

from engine.days import line
from engine.play import branching, cards, playing, starting
from engine.play.access import table_of
from engine.play.engine import Engine
from engine.store.schema import metadata
from tests.support import table
from tests.support.clock import Clock
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import ModelServer, Script, ScriptedModel, wait_until

HERE = "channel"
DOWN = Script(status=401)


class Evenings:
    """It begins at noon UTC on 6 January 2031, and days end at 04:00."""

    engine: Engine

    def __init__(self, config, server: ModelServer) -> None:
        self.config, self.server, self.side = config, server, server.days
        self.clock, self.stage = Clock(), ListStage()
        self.engines: list[Engine] = []
        self._ids = itertools.count(1)

    async def start(self) -> None:
        self.engine = await self.stage.start_engine(self.config, self.clock)
        self.engines.append(self.engine)

    async def second_engine(self) -> Engine:
        """Another process, on the same database and in the same places."""
        stage = self.stage.twin()
        self.engines.append(await stage.start_engine(self.config, self.clock))
        await self.idle()
        return stage.engine

    async def kill(self) -> None:
        while self.engines:
            await self.engines.pop().close()

    async def restart(self, at: str = "") -> None:
        await self.kill()
        if at:
            self.clock.set(at)
        await self.start()
        await self.idle()

    async def idle(self) -> None:
        async with asyncio.timeout(60):
            await asyncio.gather(*(engine.idle() for engine in self.engines))

    async def ring(self, moment: str = "") -> None:
        """Set the clock, and have every alarm go off."""
        if moment:
            self.clock.set(moment)
        for engine in self.engines:
            await engine.timekeeper.wake()

    async def until(self, moment: str) -> None:
        await self.ring(moment)
        await self.idle()

    async def later(self, **span: float) -> None:
        self.clock.advance(3600 * span.get("hours", 0) + 60 * span.get("minutes", 0))
        await self.until("")

    async def do(self, use_case, *arguments, place: str = HERE, **options):
        result = await use_case(self.engine, host_at(place), *arguments, **options)
        await self.idle()
        return result

    async def say(self, text: str = "I row.", *, place: str = HERE) -> str:
        """Returns the id of the player's message, without waiting for the reply."""
        message_id = f"message {next(self._ids)}"
        await playing.say(self.engine, host_at(place, event_id=message_id), text)
        return message_id

    async def turn(self, text: str = "I row.", *, place: str = HERE) -> str:
        message_id = await self.say(text, place=place)
        await self.idle()
        return message_id

    async def thread(self, name: str) -> None:
        await self.do(branching.branch, lambda _: asyncio.sleep(0, name), name)

    async def days(self, place: str = HERE) -> list[line.Day]:
        async with self.engine.db.read() as tx:
            return await line.days_of(tx, (await table_of(tx, host_at(place))).head)

    async def closed(self, place: str = HERE) -> list[str]:
        """Each closed day of the line is "whole" or "pending"."""
        found = (await self.days(place))[:-1]
        return ["whole" if day.boundary.whole else "pending" for day in found]

    async def cards(self, place: str = HERE) -> list[int]:
        """The days whose evening cards are showing."""
        notices = (message.notice for message in await self.stage.messages(place))
        return [one.details["day"] for one in notices if one and one.kind == "evening"]

    async def shown(self, kind: str, place: str = HERE) -> list[str]:
        """The texts of the replies, or of the notices of one kind."""
        messages = await self.stage.messages(place)
        return [m.text for m in messages if (m.notice.kind if m.notice else m.kind) == kind]

    async def rows(self, name: str) -> list:
        """As named tuples, since a `Row` leaves the middle of a long value out of its `repr`."""
        table = metadata.tables[name]
        whole = namedtuple(name, table.c.keys())
        async with self.engine.db.read() as tx:
            # PostgreSQL moves a row when it changes.
            in_order = table.select().order_by(*table.primary_key)
            return [whole(*row) for row in await tx.rows(in_order)]

    @property
    def calls(self) -> dict[str, int]:
        """How many requests the days have made, by purpose."""
        return {purpose: len(one.requests) for purpose, one in self.side.items() if one.requests}


@asynccontextmanager
async def open_evenings(folder, *, card: dict = table.FERRYWOMAN, **settings):
    with ModelServer() as server:
        play = Evenings(table.make_config(folder, server, **settings), server)
        await play.start()
        try:
            filename, data = table.card_file(card)
            await play.do(cards.load_card, data, filename)
            await play.do(starting.start_chat, card["name"])
            yield play
        finally:
            await play.kill()


@asynccontextmanager
async def held(model: ScriptedModel, begin) -> AsyncIterator[None]:
    """Inside the block, the model has yet to answer the request that `begin` leads to."""
    gate, usual = threading.Event(), model.default
    reached = threading.Event()

    def hold(body) -> Script:
        model.default = usual
        return Script(usual(body), gate=gate, held=reached)

    model.default = hold
    beginning = asyncio.ensure_future(begin)
    try:
        await asyncio.wait_for(wait_until(reached), 60)
        yield
    finally:
        gate.set()
        await beginning


@contextmanager
def failing(*models: ScriptedModel, script: Script = DOWN) -> Iterator[None]:
    usual = [model.default for model in models]
    for model in models:
        model.default = lambda _: script
    try:
        yield
    finally:
        for model, default in zip(models, usual, strict=True):
            model.default = default


@contextmanager
def before_each_statement(act) -> Iterator[None]:
    """`act` is given the SQL, and the statement fails if it raises."""

    def listener(connection, cursor, statement, *_):
        act(statement)

    sa.event.listen(sa.Engine, "before_cursor_execute", listener)
    try:
        yield
    finally:
        sa.event.remove(sa.Engine, "before_cursor_execute", listener)
