"""A character who has missed something still remembers all that it did witness."""

import json
import re
from itertools import pairwise

import pytest

from engine.play import (
    acquaintance,
    cards,
    days,
    impersonating,
    lorebooks,
    pinning,
    playing,
    presets,
    rewinding,
    starting,
    swipes,
)
from engine.play.preset_library import load_preset
from engine.play.table import casting
from engine.play.table.host_narration import narrate_as_host
from engine.play.table.whispering import whisper
from tests.scenarios.test_voices import BOTH, add_bram, extends
from tests.support.chronicler import question, reading
from tests.support.evenings import open_evenings
from tests.support.model_server import prompt_of
from tests.support.presets import preset
from tests.support.presets import prompt as preset_prompt
from tests.support.recalling import CONTEXT_TOKENS
from tests.support.recapper import recapping
from tests.support.table import card_file

SEEN = "Bram, I promise you a copper lantern."
SECRET = "Oda, the gold is under the jetty."
LONG = "The water runs brown under the ferry, and the rope creaks. " * 14


@pytest.fixture
async def duo(tmp_path, logs):
    async with open_evenings(tmp_path, context_tokens=CONTEXT_TOKENS + 500) as game:
        await add_bram(game)
        yield game


async def turn(game, said, *ops, reply=None) -> str:
    """Returns the last speaker's prompt."""
    game.server.side.will_say(json.dumps({"ops": ops}))
    game.server.lead.will_say(*filter(None, [reply]))
    await game.turn(said)
    return game.server.lead.last_prompt


async def while_away(game, said, *ops, name="Bram", reply=None) -> None:
    await game.do(casting.set_presence, name, present=False)
    await turn(game, said, *ops, reply=reply)
    await game.do(casting.set_presence, name, present=True)


def block(prompt: str, tag: str) -> str:
    return "\n".join(re.findall(rf"<{tag}>\n(.*?)</{tag}>", prompt, re.DOTALL))


def players_words(body) -> str:
    return reading(" ".join(dict.fromkeys(re.findall(r"^Ada: (.*)", question(body), re.M))) or "Hm")


async def drift(game, name="Bram", turns=12) -> None:
    for number in range(turns):
        await turn(game, f"{name}, go on.", reply=f"Post {number} slides by. {LONG}")


def coins(op: str, count: int) -> dict:
    return {"op": op, "player": "Ada", "item": "coin", "count": count}


async def test_the_state_is_as_a_character_last_saw_it(duo):
    await turn(duo, "Bram, see my coins.", coins("gain_item", 5))
    hoard = {"op": "set_flag", "flag": "hoard", "value": "under the jetty"}
    moved = {"op": "set_place", "place": "The mill, where the gold was counted"}
    await while_away(duo, SECRET, coins("gain_item", 90), hoard, moved)
    copied = {"op": "set_status", "character": "Oda", "status": "thinking of the jetty"}
    await turn(duo, "Bram, a coin for the fog.", coins("lose_item", 1), copied, _thread("The fog"))
    for _ in range(10):
        await turn(duo, "Bram, row.")
    await duo.restart()
    state = block(await turn(duo, "Bram, well?"), "state")

    assert "coin ×4" in state and "The fog" in state and "Place: The mill\n" in state
    assert not re.search("jetty|gold|9[045]", state) and await duo.rows("known_states")
    assert re.search(r"coin ×94.*jetty", block(await turn(duo, "Oda, well?"), "state"), re.S)
    duo.server.lead.will_say("Hush.")
    await duo.do(whisper, "Any news?", to="Bram")
    assert "coin ×4" in duo.server.lead.last_prompt and "jetty" not in duo.server.lead.last_prompt
    await duo.do(rewinding.roll_back, 13)
    assert "The fog" not in await turn(duo, "Bram, well?")


def _thread(text: str) -> dict:
    return {"op": "open_thread", "thread": text}


async def test_what_it_witnessed_outlasts_its_context_and_what_it_missed_is_not_recalled(duo):
    duo.side["summary"].default = players_words
    duo.side["merge"].default = lambda body: reading(question(body)[:300])
    await turn(duo, SEEN, reply=f"I will hold you to it. {LONG}")
    await while_away(duo, SECRET, reply=f"No one will hear of it. {LONG}")
    await turn(duo, "Bram, good.", reply="The otter is called Pemberton.")
    await drift(duo)

    bram = await turn(duo, "Bram, what was the otter called? Where is the gold?")
    assert "hold you to it" not in bram and "copper lantern" in block(bram, "earlier")
    assert "Pemberton" in bram and "jetty" not in bram
    assert "jetty" in await turn(duo, "Oda, where is the gold?")


async def test_a_newcomer_recalls_the_past_only_if_it_was_told_the_story(tmp_path, logs):
    async with open_evenings(tmp_path, context_tokens=CONTEXT_TOKENS + 500) as game:
        game.side["summary"].default = lambda _: reading("The ferry went to and fro.")
        await turn(game, "The comb is in the loft.")
        await add_bram(game)
        await turn(game, SECRET)
        filename, data = card_file({"name": "Cass", "description": "A passenger."})
        await game.do(cards.load_card, data, filename)
        await game.do(casting.add_to_cast, "Cass", knows_story=True)
        await while_away(game, "Oda, the flask is in the well.", name="Cass")
        await drift(game, "Cass")

        assert "loft" not in await turn(game, "Bram, where is the comb?")
        assert "loft" in block(await turn(game, "Cass, where is the comb?"), "recalled")
        assert "jetty" in block(await turn(game, "Cass, where is the gold?"), "recalled")
        assert "in the well" not in await turn(game, "Cass, where is the flask?")


async def test_old_days_are_remembered_scene_by_scene(duo):
    duo.side["summary"].default = players_words
    said = await duo.turn(SEEN)
    await while_away(duo, SECRET, reply=LONG)
    await turn(duo, "Bram, the heron is lame.", reply=LONG)
    await duo.do(days.end)
    for day in range(2, 6):
        await turn(duo, f"Bram, it is day {day}.")
        await duo.do(days.end)
    await duo.restart()
    await drift(duo)

    memory = block(bram := await turn(duo, "Bram, well?"), "memory")
    assert re.search("Day 1, promise: .*copper lantern", memory) and "heron is lame" in memory
    assert "it is day 5" in memory and "jetty" not in bram and "brings a letter" not in bram
    oda = await turn(duo, "Oda, well?")
    assert "jetty" in block(oda, "memory") and "brings a letter" in oda

    await playing.rewrite(duo.engine, [said], "Bram, I promise you a tin whistle.")
    await duo.idle()
    bram = await turn(duo, "Bram, well?")
    assert "tin whistle" in block(bram, "memory") and "copper lantern" not in bram


async def test_a_day_costs_the_same_calls_however_many_are_in_the_cast(duo):
    names = ["Bram", *(f"Cass{letter}" for letter in "abcde")]
    for name in names[1:]:
        filename, data = card_file({"name": name, "description": "A passenger."})
        await duo.do(cards.load_card, data, filename)
        await duo.do(casting.add_to_cast, name)
    await turn(duo, "Oda, row.", reply=LONG)
    await while_away(duo, SECRET, reply=LONG)
    await duo.do(days.end)
    assert duo.calls["summary"] == 1 + 2

    await turn(duo, "Oda, row.", reply=LONG)
    await duo.do(days.end)
    assert duo.calls["summary"] == 3 + 1


async def test_pins_and_plans_are_part_of_the_scene_that_they_were_made_in(duo):
    await turn(duo, BOTH)
    await duo.do(pinning.add, "Ada cannot swim.")
    await turn(duo, BOTH)
    await duo.do(casting.set_presence, "Bram", present=False)
    await duo.do(pinning.add, "The gold is under the jetty.")
    await turn(duo, "Oda, hush.")
    await duo.do(days.plan, "Dig up the gold")
    await duo.do(casting.set_presence, "Bram", present=True)
    await turn(duo, BOTH)

    oda, bram = map(prompt_of, duo.server.lead.requests[-2:])
    assert all(text in oda for text in ("cannot swim", "jetty", "Dig up", "An outline"))
    assert "cannot swim" in bram and not re.search("gold|An outline", bram)


async def test_lore_that_an_unseen_turn_set_off_does_not_stick_to_the_absent(duo):
    entry = {"uid": 0, "key": ["jetty"], "content": "Smugglers use it.", "sticky": 12}
    book = json.dumps({"entries": {"0": entry | {"comment": "A place"}}}).encode()
    opened, _ = await duo.do(lorebooks.load_lorebook, book, "book.json")
    await duo.do(lorebooks.attach, opened.book.id)
    await while_away(duo, SECRET)

    assert "Smugglers" in duo.server.lead.last_prompt
    assert "Smugglers" not in await turn(duo, "Bram, hello.")


async def test_each_has_the_variables_that_it_saw_set(duo):
    shown = preset_prompt("mine", "<vars>\n{{getvar::boat}}/{{getvar::gold}}</vars>")
    await duo.do(load_preset, json.dumps(preset("mine chatHistory", shown)).encode(), "Mine.json")
    await duo.do(presets.use_preset, "mine")

    async def variables(said):
        return block(await turn(duo, said), "vars")

    await turn(duo, "Oda, row.{{setvar::boat::Heron}}{{setvar::gold::none}}")
    await while_away(duo, "Oda, hush.{{setvar::gold::jetty}}")
    await duo.do(narrate_as_host, "Rain falls.")
    assert await variables("Bram, well?") == "Heron/none"
    await duo.do(swipes.continue_reply)
    await turn(duo, "Bram, listen.{{setvar::boat::Gull}}{{setvar::gold::spent}}")
    await duo.restart()
    assert await variables("Oda, well?") == "Gull/jetty"
    assert await variables(BOTH) == "Gull/spent"
    await duo.do(rewinding.roll_back, 3)
    assert await variables("Bram, well?") == "Heron/none"


async def test_a_character_takes_to_other_chats_what_it_saw_and_tells_no_one_else(game):
    recapper = recapping(game.server)
    await add_bram(game)
    await game.do(acquaintance.switch, on=True)
    await turn(game, "Oda, I keep a three-legged dog called Biscuit.")
    await while_away(game, "Bram, I hid the gold under the old jetty.", name="Oda")
    await turn(game, "Oda, good night.")
    await game.do(days.end)
    await game.do(starting.start_chat, "Oda")
    await game.do(casting.add_to_cast, "Bram")
    await turn(game, BOTH)

    oda, bram = map(prompt_of, game.server.lead.requests[-2:])
    assert recapper.requests and not any("jetty" in prompt_of(one) for one in recapper.requests)
    assert "Biscuit" in oda and "Biscuit" not in bram


async def test_those_who_missed_the_same_share_a_prompt(duo):
    filename, data = card_file({"name": "Cass", "description": "A passenger."})
    await duo.do(cards.load_card, data, filename)
    await duo.do(casting.add_to_cast, "Cass")
    await duo.do(casting.set_presence, "Cass", present=False)
    await while_away(duo, SECRET, coins("gain_item", 90))
    await duo.do(casting.set_presence, "Cass", present=True)
    for number in range(3):
        await turn(duo, "Bram, Cass, is it far?", _thread(f"Bend {number}"))
        await duo.do(days.end)

    theirs = duo.server.lead.requests[1:]
    assert len(theirs) == 6 and all(extends(later, first) for first, later in pairwise(theirs))
    assert "Bend 1" in block(prompt_of(theirs[-1]), "state")


async def test_an_edit_takes_a_days_words_out_of_the_log_of_drafts_and_whispers(game):
    said = await game.turn(SECRET)
    game.side["summary"].default = players_words
    await game.do(days.end)
    await game.do(impersonating.impersonate)
    await game.do(whisper, "Well?")

    async def logged():
        return [
            row for row in await game.rows("call_texts") if "Day 1: Oda, the gold" in row.prompt
        ]

    before = len(await logged())
    await playing.rewrite(game.engine, [said], "Oda, hello.")
    await game.idle()
    assert before >= 2 and not await logged()
