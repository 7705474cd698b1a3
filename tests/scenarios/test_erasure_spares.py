"""Erasing or exporting one player leaves alone what is other people's."""

from dataclasses import replace

import pytest

from engine.play import days, memories, personas, pinning, playing, swipes
from engine.play.privacy import erasing, requests
from engine.play.privacy.keeping import Custodian
from tests.support.echoing import echo_everything
from tests.support.evenings import HERE, held
from tests.support.list_stage import host_at
from tests.support.table import patch


def seat(game, name, player_id=None):
    own = host_at(HERE, name=name, event_id=f"event {next(game._ids)}")
    return replace(own, manages_server=False, player_id=player_id or name.lower())


async def turn(game, name, text, reply, *ops, player_id=None):
    game.server.lead.will_say(reply)
    game.server.side.will_say(patch(*ops))
    await playing.say(game.engine, seat(game, name, player_id), text)
    await game.idle()


def gains(*items):
    return [{"op": "gain_item", "player": "Ada", "item": item} for item in items]


def enters(name):
    return {"op": "enter", "character": name}


async def erase(game, player_id):
    await erasing.erase_player(game.engine, player_id, None)
    await game.idle()


async def replies(game):
    """But for the card's three greetings."""
    return [row.text for row in await game.rows("reply_parts")][3:]


async def adas(game):
    """Her messages, and the state but for the other players' parts of it."""
    state = (await game.rows("world_states"))[-1].state
    said = [row.text for row in await game.rows("inputs") if row.player_id == "ada"]
    return said, state | {"players": state["players"]["ada"]}


async def test_what_they_brought_into_the_story_stays_and_what_they_told_of_themselves_goes(game):
    await turn(game, "Ada", "I climb aboard.", "Oda nods.")
    asking = (
        "I glance around the harbour and ask Captain Marlow and Brother Anselm whether they sell"
        " a lantern, a dagger or an astrolabe. My sister jo has lupus, call 555-0142."
    )
    await turn(game, "Rose", asking, "So jo is ill?", enters("Marlow"), enters("Anselm"))
    sold = "Marlow hands Ada the lantern, the dagger and the astrolabe."
    await turn(game, "Ada", "I buy them.", sold, *gains("lantern", "dagger", "astrolabe"))
    fog = "Fog gathers around the harbour. Anselm glances at the Captain in the Rose Garden."
    await turn(game, "Ada", "Rose petals fall on me.", f"{fog} Lupus? Ring 555-0142.")
    before = await adas(game)
    assert len(before[1]["players"]["inventory"]) == 3 and "Anselm" in before[1]["roster"]

    await erase(game, "rose")

    assert await adas(game) == before
    assert await replies(game) == ["Oda nods.", "…", sold, f"{fog} …? Ring …."]


async def test_the_same_holds_in_chinese_for_a_name_that_is_a_word(game):
    await turn(game, "Ada", "我上船。", "船夫点头。")
    await turn(game, "小雨", "我打开藏经阁的大门。我妹妹王小美，住在杭州，她有抑郁症。", "她病了？")
    rain = "天上飘着小雨，小雨点打在伞上。藏经阁的大门开了。"
    await turn(game, "Ada", "外面下起了小雨，我撑开伞。", f"{rain}王小美在杭州？抑郁症不好治。")
    before = await adas(game)

    await erase(game, "小雨")

    assert await adas(game) == before
    assert await replies(game) == ["船夫点头。", "…", f"{rain}…在…？…不好治。"]


@pytest.mark.parametrize("ops", [[enters("Marlow")], []], ids=["in the roster", "only told of"])
async def test_taking_a_characters_name_does_not_erase_the_character(game, ops):
    await turn(game, "Bob", "hi", "Oda nods.")
    await turn(game, "Ada", "I look about.", "Marlow the smuggler waves.", *ops)
    await turn(game, "Marlow", "hi", "Oda nods.", player_id="bob")
    await turn(game, "Ada", "I pay Marlow.", "Oda frowns at Marlow.")
    before = await adas(game)

    await erase(game, "bob")

    assert await adas(game) == before
    assert await replies(game) == ["…", "Marlow the smuggler waves.", "…", "Oda frowns at Marlow."]


@pytest.mark.parametrize("into", ["persona", "old message"])
async def test_pasting_the_story_into_their_own_text_does_not_erase_it(game, into):
    story = ["A silver astrolabe lies in room 101b.", "The seneschal tells where the king hid it."]
    bob = seat(game, "Bob")
    await playing.say(game.engine, bob, "hi")
    await game.idle()
    for reply in story:
        await turn(game, "Ada", "I look.", reply)
    if into == "persona":
        await personas.set_persona(game.engine, seat(game, "Bob"), "Bob", " ".join(story))
    else:
        await playing.rewrite(game.engine, [bob.event_id], " ".join(story))

    await erase(game, "bob")

    assert await replies(game) == ["…", *story]


async def test_a_reply_to_several_players_loses_only_the_sentences_for_the_erased_one(game):
    await turn(game, "Ada", "I board.", "Oda nods.")
    async with held(game.server.lead, game.say("I sit.")):
        game.server.lead.will_say("Oda gives Ada an oar. A sick sister is hard. Bob waits.")
        await playing.say(game.engine, seat(game, "Bob"), "Oda, my sister is sick.")
        await game.say("I ask for an oar.")
    await game.idle()

    await erase(game, "bob")

    assert (await replies(game))[-1] == "Oda gives Ada an oar."


async def test_a_reply_that_was_continued_is_theirs_to_its_end(game):
    await turn(game, "Ada", "I board.", "Oda nods.")
    await turn(game, "Bob", "My sister is sick.", "That is hard.")
    game.server.lead.will_say("May she heal.")
    await game.do(swipes.continue_reply)
    assert "May she heal." in (await replies(game))[-1]

    await erase(game, "bob")

    assert set(await replies(game)) == {"Oda nods.", "…"}


async def test_what_another_player_repeated_stays_but_not_in_the_answer(game):
    await turn(game, "Ada", "I board.", "Oda nods.")
    await turn(game, "Bob", "My sister Philippa is at Wexcombe.", "Oda asks after Philippa.")
    await turn(game, "Ada", "How is Philippa?", "Oda shrugs.")
    before = await adas(game)

    await erase(game, "bob")

    assert await adas(game) == before
    assert await replies(game) == ["Oda nods.", "…", "Oda shrugs."]


async def test_another_players_pin_of_their_words_does_not_keep_them(game):
    await turn(game, "Ada", "I board.", "Oda nods.")
    await game.do(pinning.add, "Mind the astrolabe.")
    await turn(game, "Bob", "My sister has lupus, and an astrolabe.", "Oda knows of lupus.")
    which, found = await game.do(memories.search, "lupus")
    assert {one.memory.speaker for one in found} == {"Bob", "Oda"}
    for at in range(len(found)):
        await game.do(memories.pin_found, replace(which, position=at))
    await turn(game, "Ada", "I row.", "Oda speaks of lupus.")

    await erase(game, "bob")

    pinned = [row.text for row in await game.rows("pins")]
    assert pinned == ["Mind the astrolabe.", "Oda: “Oda knows of ….”"]
    assert (await replies(game))[-1] == "Oda speaks of …."


@pytest.mark.parametrize("said", ["I buy an astrolabe.", "I buy something."])
async def test_the_second_look_leaves_what_was_played_after_the_erasure(game, said):
    await turn(game, "Ada", "I board.", "Oda nods.")
    await turn(game, "Bob", "I polish my astrolabe.", "It gleams.")
    await erase(game, "bob")
    await turn(game, "Ada", said, "Ada's astrolabe shines.", *gains("astrolabe"))
    before = await adas(game), await replies(game)

    Custodian(game.engine)
    await game.later(minutes=11)

    assert await game.rows("erasure_marks") == []
    assert (await adas(game), await replies(game)) == before


@pytest.mark.parametrize("name", ["z", "zq77x"])
@pytest.mark.parametrize("played", [False, True])
async def test_an_export_has_nothing_of_the_story_after_their_last_turn(game, name, played):
    echo_everything(game.server)
    await game.turn("I board.")
    await personas.set_persona(game.engine, seat(game, "Eve"), name, "")
    if played:
        await playing.say(game.engine, seat(game, "Eve"), "hi")
        await game.idle()
    await game.turn("The traitor is zq77x, with zq78x.")
    await game.do(days.end)
    assert "zq78x" in str(await game.rows("settlements"))

    files = await requests.export_player(game.engine.db, "eve", None)

    assert files and not [called for called, data in files if b"zq78x" in data]
