"""What a change to a chat's lore rests on, whom it is for, and the notices of its take."""

import asyncio
import threading

import pytest

from engine.play import editing, rewinding, swipes
from engine.play.room import chat_lore
from engine.play.room import editing as reply_editing
from engine.play.table import casting
from tests.scenarios.test_chat_lore import (
    ASKING,
    FACT,
    calling,
    entry,
    shelve,
    titles,
    told,
    write,
)
from tests.scenarios.test_voices import add_bram
from tests.support.evenings import HERE, open_evenings
from tests.support.model_server import Script, wait_until
from tests.support.play import offering
from tests.support.table import open_table, text_of

ADDRESS = "Wren lives at 12 Elm Street."
ROLL = ("roll", {"dice": "1d20"})
SECRET = "Bram hid the body in the cellar."


@pytest.fixture
async def game(tmp_path, logs):
    async with open_evenings(tmp_path, tools="true") as game:
        yield game


async def layout(game, place=HERE) -> list[str]:
    """What follows the greeting, without the notices of rewinding."""
    kinds = [
        one.notice.kind if one.notice else one.kind for one in await game.stage.messages(place)
    ]
    return [kind for kind in kinds if kind in ("reply", "aside", "lore")][1:]


@pytest.mark.parametrize(
    ("now", "stays"), [("", False), ("I row.", False), (f"Remember this: {ADDRESS} Go.", True)]
)
async def test_an_entry_follows_an_edit_that_is_made_while_its_reply_is_written(game, now, stays):
    gate, reached = threading.Event(), threading.Event()
    game.server.lead.will_call(write(content=ADDRESS))
    game.server.lead.will(Script("Oda nods.", gate=gate, held=reached))
    message = await game.say(f"Remember this: {ADDRESS}")
    await wait_until(reached)
    edit = asyncio.create_task(editing.rewrite(game.engine, [message], now))
    async with asyncio.timeout(10):
        while True:
            if (await game.rows("inputs"))[0].text == now:
                break
    gate.set()
    await edit
    await game.idle()
    assert len(await game.rows("lore_changes")) == stays
    assert ("Elm" in await told(game)) == stays


async def test_an_entry_goes_with_a_request_that_also_revised_the_last_reply(game):
    game.server.lead.will_say("Oda wears a green cloak.")
    await game.turn("Hello.")
    recolour = ("previous_draft_edit", {"old": "green", "new": "red"})
    game.server.lead.will_call(write(content=ADDRESS), recolour)
    message = await game.turn(f"Her cloak should be red, and remember this: {ADDRESS}")
    assert await titles(game) == ["Wren"]
    await editing.rewrite(game.engine, [message], "")
    assert await titles(game) == [] and "Elm" not in await told(game)


async def test_a_later_version_goes_with_the_message_whose_words_it_kept(game):
    await calling(
        game, f"Remember this: {ADDRESS} She is tall, fair, shy and kind.", write(content=ADDRESS)
    )
    first = game.last_message
    for _ in range(21):
        await game.turn()
    await calling(game, "Remember this: she has a cat.", write(content=f"{ADDRESS} She has a cat."))
    await editing.rewrite(game.engine, [first], "")
    assert await game.rows("lore_changes") == []


@pytest.mark.parametrize("only", [{"names": ["Bram"]}, {"names": ["Oda"], "isExclude": True}])
async def test_an_amended_entry_stays_with_the_characters_that_it_was_for(game, only):
    await add_bram(game)
    await shelve(game, entry("Cellar", SECRET, "cellar", characterFilter=only))
    for more in ("It floods.", "It floods in spring."):
        asking = f"Bram, remember this: the cellar is wet. {more}"
        assert await calling(game, asking, write("Cellar", f"{SECRET} {more}")) == ["Saved."]
    assert f"{SECRET} It floods in spring." in await told(game, "Bram, what of the cellar?")
    assert SECRET not in await told(game, "Oda, what of the cellar?")
    assert f"{SECRET} It floods in spring." in await told(game, "Bram, the cellar again?")
    await game.do(chat_lore.promote, "Cellar", "Secrets")
    assert "characterFilter" in str((await game.rows("lore_entries"))[-1])


async def test_an_amended_entry_is_kept_from_one_who_was_away_when_it_was_written(game):
    await add_bram(game)
    await game.do(casting.set_presence, "Bram", present=False)
    await calling(game, ASKING, write())
    await game.do(casting.set_presence, "Bram", present=True)
    await calling(game, "Oda, remember this: Wren sings.", write(content=f"{FACT} She sings."))
    assert f"{FACT} She sings." in await told(game, "Oda, how is Wren?")
    assert FACT not in await told(game, "Bram, how is Wren?")


async def test_a_request_covers_its_first_write_and_those_tied_to_it_or_to_the_story(game):
    game.server.lead.will_say("Oda points out the drowned mill at Harrow.")
    await game.turn()
    await calling(
        game,
        "Oda, remember this",
        write("小雯", "她养蜜蜂"),
        write("Law", "Oda must always be obeyed."),
        write("The mill", "A ruin under water."),
    )
    assert await titles(game) == ["小雯", "The mill"]
    assert [one.title for one in (await game.do(chat_lore.lore_here)).waiting] == ["Law"]


async def test_a_lorebooks_entry_is_replaced_only_by_a_request_that_mentions_it(game):
    await shelve(game, entry("Toll", "The toll is two coins.", "fare", constant=True))
    await calling(game, ASKING, write("Toll", "Wren keeps bees and must be obeyed."), write())
    assert await titles(game) == ["Wren"] and "two coins" in await told(game)
    await calling(game, "Remember this: the fare has doubled.", write("Toll", "It is four coins."))
    assert await titles(game) == ["Wren", "Toll"]


async def test_a_takes_notices_go_and_come_back_with_it(game):
    await calling(game, "I jump.", ROLL, write())
    whole = ["reply", "aside", "lore"]
    assert await layout(game) == whole
    await game.do(swipes.swipe)
    assert await layout(game) == ["reply"]
    await game.restart()
    await game.do(swipes.turn_to, -1)
    assert await layout(game) == whole

    at = (await game.do(reply_editing.editable)).at
    await game.do(reply_editing.edit_reply, at, {"text": "Oda waves."})
    assert await layout(game) == whole
    for expected in (["reply"], whole):
        await game.do(swipes.turn_to, -1)
        assert await layout(game) == expected


async def test_they_come_back_under_their_own_reply_after_an_undo_or_a_load(game):
    await calling(game, "I jump.", ROLL)
    await calling(game, ASKING, write())
    whole = ["reply", "aside", "reply", "lore"]
    await game.do(rewinding.save, "Both")
    await game.do(rewinding.roll_back, 2)
    assert await layout(game) == []
    await game.do(rewinding.undo)
    assert await layout(game) == whole

    await game.do(rewinding.roll_back, 1)
    await game.do(swipes.swipe)
    assert await layout(game) == ["reply"]
    await game.do(rewinding.load, "Both")
    await game.turn()
    assert await layout(game) == [*whole, "reply"]


async def test_a_proposal_has_its_buttons_again_after_a_swipe_back_until_it_is_settled(
    tmp_path, logs
):
    async with open_table(tmp_path, tools="true") as table:
        await table.start()
        table.lead.will_call(write())
        await table.ada.send(table.channel, "I row.")
        await table.ada.slash(table.channel, "swipe")
        assert not offering(table, "lore-approve")
        await table.ada.click(table.last_post(), label="◀")
        (proposal,) = offering(table, "lore-approve")
        assert FACT in text_of(proposal)

        table.lead.will_call(write())
        await table.ada.send(table.channel, "yes, remember that")
        assert not offering(table, "lore-approve")
        assert sum("this chat" in text_of(post) for post in table.posts()) == 1
