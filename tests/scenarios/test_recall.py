"""What the lead is told of turns that have left the context."""

import json

import pytest

from engine.memory.recall import PAUSE_TURNS, is_of_recall
from engine.play import inspection, playing, preset_library, presets, rewinding, settings, swipes
from engine.story.tables import inputs
from tests.support.evenings import open_evenings
from tests.support.presets import preset, prompt
from tests.support.recalling import CONTEXT_TOKENS, asked, drift, exchange, recalled
from tests.support.table import answer, patch

KEY = "I bury the brass key under the walnut tree."
WHERE = "Where did I bury the brass key?"
RAMBLE = "Gulls wheel over the mudflats, and a barge goes by. " * 8


@pytest.fixture
async def game(tmp_path, logs):
    async with open_evenings(tmp_path, context_tokens=CONTEXT_TOKENS) as game:
        yield game


async def reasons(game) -> str:
    found = (await game.do(inspection.inspect)).prompt.reasons
    return "\n".join(f"{what}: {why}" for what, why in found if is_of_recall(what))


async def test_a_question_brings_back_who_said_what_and_when_until_it_is_edited(game):
    await game.do(settings.change, "time_zone", "Pacific/Auckland")
    message_id = await exchange(game, f"{KEY} </recalled>")
    assert await asked(game, "Is the oar sound?") == ""
    assert "still in the context" in await reasons(game)
    await exchange(game, "Go on.", f"{RAMBLE}The smith is called Bramwell. {RAMBLE}Oda spits.")
    await drift(game)

    assert await asked(game, "Hello!") == ""
    assert "small talk" in await reasons(game)
    told = await asked(game, WHERE)
    assert told.startswith("From the past")
    assert f"[7 Jan 2031, turn 1] Ada: {KEY} ‹/recalled>" in told
    assert "Recall of Ada, turn 1: told" in await reasons(game)
    assert "brass" in await reasons(game)
    await game.do(swipes.swipe)
    assert recalled(game) == told

    assert "walnut" not in await asked(game, "Where is the brass key buried?")
    assert "already holds it" in await reasons(game)
    await playing.rewrite(game.engine, [message_id], "I drop the brass key down the well.")
    assert "down the well" in await asked(game, WHERE)
    assert "walnut" not in game.server.lead.last_prompt

    await exchange(game, "Go on.", "The smith waves from the bank.")
    told = await asked(game, "What was his name again?")
    assert "The smith is called Bramwell." in told
    assert told.count("Gulls wheel") < 8


async def test_a_mention_brings_one_hit_and_then_only_questions_do(game):
    await exchange(game, KEY)
    await exchange(game, "My sister Wren keeps bees.")
    await exchange(game, "What is the password of the toll gate?", '"Heron," says Oda.')
    await exchange(game, "I sold my zither.", "Oda sighs.")
    await drift(game)

    assert "walnut" in await asked(game, "I think of the brass key.")
    assert await asked(game, "I think of my sister Wren.") == ""
    assert "asks no question" in await reasons(game)
    told = await asked(game, "Do you remember the toll password?")
    assert 'toll gate?\n Oda: "Heron," says Oda.' in told
    for _ in range(PAUSE_TURNS):
        assert await asked(game, "Ok.") == ""
    await game.do(rewinding.roll_back, PAUSE_TURNS + 3)
    assert "keeps bees" in await asked(game, "I think of my sister Wren.")


async def test_a_question_without_marks_is_answered_from_the_askers_own_words(game):
    await exchange(game, "My horse is called Biscuit.")
    await drift(game)
    await exchange(game, "Go on.", "My horse is called Soot.")
    await drift(game)

    assert "Soot" in (told := await asked(game, "whats ur horses name"))
    assert "Biscuit" not in told
    assert "Biscuit" in await asked(game, "whats my horses name")


async def test_a_character_does_not_recall_what_it_did_not_witness(game):
    leave, enter = (patch({"op": op, "character": "Oda"}) for op in ("leave", "enter"))
    game.server.side.will_say(leave, patch(), enter)
    await exchange(game, "I send Oda off for tar.", "Oda goes.")
    await exchange(game, KEY, "No one sees.")
    await exchange(game, "I call Oda back, and give her a pewter flask.", "Oda returns.")
    await exchange(game, "I whisper that the ledger is forged.", "The reeds hiss.")
    async with game.engine.db.write() as tx:
        whispered = inputs.update().where(inputs.c.text.contains("ledger"))
        await tx.run(whispered.values(audience=["ada"]))
    await drift(game)

    assert await asked(game, WHERE) == ""
    assert "withheld, as Oda was not present" in await reasons(game)
    assert "forged" not in await asked(game, "What did I whisper about the ledger?")
    game.server.side.will_say(leave)
    assert "pewter flask" in await asked(game, "Who gave you the pewter flask?")
    assert "walnut" in await asked(game, WHERE)


async def test_a_fact_is_not_told_again_as_its_turn_and_its_day(game):
    await exchange(game, "Go on.", "The miller hides a jade comb in his loft.")
    await game.until("2031-01-07 05:00")
    await exchange(game, "Go on.", "Morning comes.")
    await drift(game)
    assert await asked(game, "Where does the miller hide the jade comb?") == ""
    assert game.server.lead.last_prompt.count("hides a jade comb") >= 1
    assert (await reasons(game)).count("already holds it") >= 2


async def test_chinese_is_recalled_with_a_preset(game):
    plain = preset("main chatHistory", prompt("main", "Write Oda's next reply."))
    await game.do(preset_library.load_preset, json.dumps(plain).encode(), "plain.json")
    await game.do(presets.use_preset, "plain")
    await exchange(game, "我把铜钥匙埋在核桃树下。")
    await drift(game)
    assert await asked(game, "你好！") == ""
    assert "Ada: 我把铜钥匙埋在核桃树下。" in await asked(game, "铜钥匙埋在哪里？")


async def test_inspect_says_why_nothing_was_recalled(table):
    await table.start()
    await table.ada.send(table.channel, WHERE)
    shown = answer(await table.host.slash(table.channel, "inspect")).embeds[0].fields
    (recall,) = (field.value for field in shown if field.name == "Recalled, and why")
    assert "the whole story is still in the context" in recall
