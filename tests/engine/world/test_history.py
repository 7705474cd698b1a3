"""The state along a line that is really played: its log, its days and what the lead is sent."""

from itertools import pairwise

import pytest

from engine.play import cards, days, playing, rewinding, starting
from engine.play.access import table_of
from engine.play.state import correct_state, show_state
from engine.world import history
from engine.world.changes import day_of
from engine.world.fields import Field
from tests.support.list_stage import ListStage, host_at
from tests.support.model_server import ModelServer
from tests.support.table import FERRYWOMAN, card_file, make_config, patch

SEAT = host_at("channel")


class Story:
    def __init__(self, engine, server):
        self.engine, self.server = engine, server

    async def turn(self, *ops):
        """Returns what the lead was sent."""
        self.server.side.will_say(patch(*ops))
        await playing.say(self.engine, SEAT, "I row.")
        await self.engine.idle()
        return self.server.lead.requests[-1]["messages"]

    async def night(self):
        await days.end(self.engine, SEAT)
        await self.engine.idle()

    async def state(self):
        return (await show_state(self.engine, SEAT)).state

    async def log(self, from_depth):
        async with self.engine.db.read() as tx:
            head = (await table_of(tx, SEAT)).head
            steps = await history.steps(tx, head, from_depth=from_depth)
        return [(s.node.day, s.corrected_by, [one.text for one in s.changes]) for s in steps]


@pytest.fixture
async def story(tmp_path):
    with ModelServer() as server:
        engine = await ListStage().start_engine(make_config(tmp_path, server))
        try:
            filename, data = card_file(FERRYWOMAN)
            await cards.load_card(engine, SEAT, data, filename)
            await starting.start_chat(engine, SEAT, "Oda")
            yield Story(engine, server)
        finally:
            await engine.close()


def hurt(condition):
    return {"op": "set_condition", "player": "Ada", "condition": condition}


def duel(when):
    return {"op": "set_appointment", "what": "The duel", "when": when}


async def test_the_log_gives_each_change_its_cause_and_rewinds_with_the_days_of_things(story):
    await story.turn(hurt("a cough"))
    await story.turn()
    await story.night()
    await story.turn(hurt("a fever"))
    await correct_state(story.engine, SEAT, Field(kind="date"), "3 May")
    await story.engine.idle()
    first_days = [
        (1, None, ["Ada: a cough"]),
        (2, None, ["Ada: a fever"]),
        (2, "ada", ["Date: 3 May"]),
    ]
    assert await story.log(1) == first_days
    assert await story.log(3) == first_days[1:]

    await story.night()
    await story.turn(hurt("on the mend"))
    assert day_of(await story.state(), "condition", "ada") == 3
    await rewinding.roll_back(story.engine, SEAT)
    assert day_of(await story.state(), "condition", "ada") == 2
    assert await story.log(1) == first_days


async def test_a_days_end_changes_the_lines_once_and_each_request_extends_the_last(story):
    sent = [await story.turn(hurt("a cough"), duel("Friday")), await story.turn()]
    await story.night()
    sent += [await story.turn(), await story.turn()]
    await story.night()
    sent += [await story.turn(hurt(""), duel("")), await story.turn()]

    latest = [messages[-1]["content"] for messages in sent]
    assert "Arranged: The duel (Friday)" in latest[1]
    assert "Ada's condition: a cough (since day 1)" in latest[2]
    assert "<state>" not in latest[3] + latest[4]
    assert "Ada's condition: none" in latest[5] and "Arranged: none" in latest[5]
    for before, after in pairwise(sent):
        assert after[: len(before)] == before
