"""What rounds of tool calls cost, and what they teach of a chat's pace."""

from dataclasses import replace

import pytest

from engine.models.calls import Models, Occasion
from engine.models.request import Request, Round, Tool
from engine.store.database import Database
from tests.support.databases import database_url
from tests.support.prompt_caches import AtMarkers, markers_in

TOOLS = [Tool("look", "Looks it up.", {"type": "object", "properties": {}})]
RESULT = "The ferry has run since the flood. " * 20


class Chat:
    def __init__(self, server, provider, db):
        self.server, self.now, self.purpose = server, 1_000_000, "reply"
        self.messages = [{"role": "system", "content": "Keep to the rules. " * 300}]
        self.models = Models(provider, db)
        db.clock = lambda: self.now
        server.cache = AtMarkers(db.clock)

    def restart(self):
        self.models = Models(self.models.provider, self.models.db)

    async def turn(self, *, after_minutes=1, rounds=3):
        """The prompt, cached and written tokens of each of its calls."""
        self.now += 60 * after_minutes
        self.messages.append({"role": "user", "content": f"It is {self.now}. " * 20})
        request = Request("claude", list(self.messages), 100, tools=TOOLS)
        for _ in range(rounds):
            self.server.lead.will_call(("look", {}))
        while (answer := await self._call(request)).calls:
            self.now += 5
            request = replace(request, rounds=[*request.rounds, Round(answer, (RESULT,))])
        self.messages.append({"role": "assistant", "content": answer.text})
        return [served[1:] for served in self.server.cache.served[-rounds - 1 :]]

    async def _call(self, request):
        return await self.models.call(request, Occasion(self.purpose, "server", 1, None, []))


@pytest.fixture
async def chat(server, connect, tmp_path):
    db = await Database.open(database_url(tmp_path))
    yield Chat(server, connect().provider, db)
    await db.close()


async def test_each_round_reads_the_one_before_and_the_next_turn_reads_the_first(chat):
    await chat.turn()
    first, second = await chat.turn(), await chat.turn()

    assert [cached for _, cached, _ in first[1:]] == [prompt for prompt, _, _ in first[:-1]]
    assert second[0][1] == first[0][0]


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(("minutes", "lives"), [(10, {"1h"}), (300, set())])
async def test_quick_rounds_do_not_make_a_slow_chat_look_quick(chat, minutes, lives, restarts):
    for _ in range(5):
        if restarts:
            chat.restart()
        await chat.turn(after_minutes=minutes)

    first, *_, last = chat.server.lead.requests[-4:]
    assert set(markers_in(first).values()) == lives
    assert list(markers_in(last).values()) == [*lives, *lives, "5m", "5m"]


async def test_a_long_job_on_the_side_is_cached_from_its_second_round(chat):
    chat.purpose = "author"
    chat.messages[0]["content"] = "Help."

    _, first, second, third = await chat.turn()

    assert first[1:] == (0, 0)
    assert third[1] == second[0]


async def test_an_estimate_counts_the_rounds(server, caller):
    server.lead.will_call(("look", {}), usage=None)
    server.lead.will_call(("look", {}), usage=None)

    first = await caller.ask(tools=TOOLS)
    second = await caller.ask(tools=TOOLS, rounds=[Round(first, (RESULT,))])

    assert second.usage.estimated
    assert second.usage.prompt_tokens - first.usage.prompt_tokens > len(RESULT) / 4
