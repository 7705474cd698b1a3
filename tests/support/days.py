"""A chat with no Discord, for tests of what is written about its days."""

import itertools
from contextlib import asynccontextmanager

from engine.days import line, plans
from engine.days.memory import memory_at
from engine.play import cards, days, playing, starting
from engine.play.access import table_of
from engine.world.snapshots import state_at
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import ModelServer
from tests.support.table import FERRYWOMAN, card_file, make_config, patch


class Campaign:
    def __init__(self, engine, stage, server) -> None:
        self.engine, self.stage, self.server = engine, stage, server
        self.lead, self.side = server.lead, server.days
        self.seat = host_at("here")
        self._ids = itertools.count(1)

    async def turn(self, reply: str, *ops: dict, says: str = "Go on.", name: str = "Ada") -> str:
        """Returns the id of the player's message."""
        self.lead.will_say(reply)
        self.server.side.will_say(patch(*ops))
        message_id = f"message {next(self._ids)}"
        await playing.say(self.engine, host_at("here", name=name, event_id=message_id), says)
        await self.engine.idle()
        return message_id

    async def do(self, use_case, *arguments, name: str = "Ada", **options):
        result = await use_case(self.engine, host_at("here", name=name), *arguments, **options)
        await self.engine.idle()
        return result

    async def end(self):
        """Returns the record of the day that it closed, if that is settled."""
        await self.do(days.end)
        return (await self.days())[-2].record

    async def days(self) -> list[line.Day]:
        async with self.engine.db.read() as tx:
            return await line.days_of(tx, (await table_of(tx, self.seat)).head)

    async def memory(self):
        boundary = (await self.days())[-2].boundary
        async with self.engine.db.read() as tx:
            return await memory_at(tx, boundary)

    async def state(self):
        async with self.engine.db.read() as tx:
            return (await state_at(tx, (await table_of(tx, self.seat)).head)).state

    async def plans(self):
        today = (await self.days())[-1]
        async with self.engine.db.read() as tx:
            made = await plans.plans_of(tx, today.last, today.number)
            return made, await plans.outline_at(tx, made[-1].node_id) if made else None

    @property
    def news(self) -> str:
        """The last message that the lead was sent."""
        return self.lead.requests[-1]["messages"][-1]["content"]


@asynccontextmanager
async def open_campaign(folder, **settings):
    with ModelServer() as server:
        stage = ListStage()
        await stage.messages("here")
        engine = await stage.start_engine(make_config(folder, server, **settings))
        try:
            filename, data = card_file(FERRYWOMAN)
            await cards.load_card(engine, host_at("here"), data, filename)
            await starting.start_chat(engine, host_at("here"), "Oda")
            yield Campaign(engine, stage, server)
        finally:
            await engine.close()


def ends(title: str, result: str = "") -> dict:
    return {"op": "end_event", "title": title, "cause": "", "result": result}
