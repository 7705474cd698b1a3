"""The lead works with its tools, whichever way its provider sends calls."""

import threading

import pytest

from engine.play import playing
from tests.support.discord_sim import overlapping, until
from tests.support.evenings import open_evenings
from tests.support.table import open_table, patch
from tests.support.tool_shapes import SHAPES

REPLY = 'Oda unties the boat. "坐稳了," she says. The weir is loud, and the eels are running. 🌊'
LOOK = ("world_state_get", {})
WRITE = ("draft_write", {"text": REPLY, "seal": True})


@pytest.mark.parametrize("name", SHAPES)
async def test_a_look_up_then_a_draft_and_again_after_a_restart(tmp_path, logs, name):
    shape = SHAPES[name]
    async with open_table(tmp_path, tools="true", provider=shape.provider) as table:
        table.server.shape = shape
        await table.start()
        table.scribe.default = lambda body: patch({"op": "set_place", "place": "Eel Weir"})
        # Anthropic's side calls carry no schema, so the server cannot tell them from the lead's.
        answer = table.lead.next_script
        table.lead.next_script = lambda body: (
            answer if "tools" in body else table.scribe.next_script
        )(body)
        looks = [LOOK] if name == "legacy" else [LOOK, ("lorebook_list", {})]

        for words in ("Cast off.", "Row on."):
            table.lead.will_call(*looks)
            table.lead.will_call(WRITE)
            await table.ada.send(table.channel, words)
            await table.restart_bot()

        assert table.texts()[1:] == [REPLY, REPLY]
        last = [body for body in table.lead.requests if "tools" in body][-1]
        earlier, _, this_turn = str(last["messages"]).partition("Ada: Row on.")
        assert "Eel Weir" in this_turn
        assert "Oda unties" in earlier and "ponder" not in earlier


@pytest.mark.parametrize(
    "name", [n for n, one in SHAPES.items() if one.streams and one.pieces != "text"]
)
async def test_the_draft_shows_before_its_answer_has_ended(tmp_path, logs, name):
    shape = SHAPES[name]
    async with open_table(tmp_path, tools="true", provider=shape.provider) as table:
        table.server.shape = shape
        await table.start()
        pieces = len(shape.make([WRITE], {"messages": []}).deltas)
        gate = threading.Event()
        table.lead.will_call(LOOK)
        table.lead.will_call(WRITE, gate=gate, gate_after=pieces)

        with overlapping(table.env):
            await table.ada.send(table.channel, "Cast off.")
            await until(lambda: any("Oda unties" in text for text in table.texts()))
            gate.set()
        await table.env.settle()

        assert table.texts()[1:] == [REPLY]


async def test_the_log_keeps_a_rounds_results_until_something_is_taken_back(tmp_path, logs):
    async with open_evenings(tmp_path, tools="true") as game:
        lead = game.server.lead
        source_id = await game.turn("The password is heron.")
        lead.will_call(("roll", {"dice": "1d1 + 76"}))
        await game.turn("I try the lock.")

        async def logged(words):
            return [row for row in await game.rows("call_texts") if words in row.prompt]

        assert len(await logged(lead.last_results[0])) == 1
        assert "I try the lock." not in (await logged(lead.last_results[0]))[0].prompt
        await playing.rewrite(game.engine, [source_id], "")
        assert await logged(lead.last_results[0]) == []
