"""Other takes of a reply, Stop, `/continue` and the More menu."""

from tests.support.discord_sim import overlapping, until
from tests.support.model_server import Script
from tests.support.play import (
    GREETING,
    answered,
    controls,
    gains,
    latest_input,
    loses,
    offering,
    pausing,
    play,
    press,
    reached,
    shows,
    story,
)
from tests.support.table import labels, said


async def test_the_story_goes_on_from_the_take_that_is_showing(table):
    await table.start()
    ada = table.ada
    table.lead.will_say("It is blue.", "It is yellow.", "It is mauve.")
    await ada.send(table.channel, "What colour is it?")
    post = table.last_post()
    await ada.slash(table.channel, "swipe")
    await press(ada, table.last_post(), "new")
    assert "It is yellow." not in table.lead.last_prompt
    await table.restart_bot()

    for direction, colour in [(1, "blue"), (0, "mauve"), (0, "yellow")]:
        await press(ada, table.last_post(), "take", direction)
        assert (table.last_post().id, table.last_post().content) == (post.id, f"It is {colour}.")

    await ada.send(table.channel, "Which colour?")
    assert "It is yellow." in table.lead.last_prompt
    assert "It is blue." not in table.lead.last_prompt
    assert "mauve" not in table.lead.last_prompt


async def test_a_note_steers_one_reply_and_enters_no_history(table):
    await table.start()
    await play(table, "mill")
    await table.ada.slash(table.channel, "swipe", note="Add a heron")
    assert "Add a heron" in latest_input(table)
    assert "heron" not in table.scribe.last_prompt

    await table.ada.slash(table.channel, "swipe", note="Add an otter")
    assert "heron" not in table.lead.last_prompt
    await play(table, "weir")
    assert "otter" not in table.lead.last_prompt


async def test_alternate_greetings_are_the_first_swipes(table):
    await table.start()
    await press(table.host, table.last_post(), "take", 1)
    assert story(table) == ["*The ferry is adrift.*"]
    await table.host.slash(table.channel, "swipe")
    assert story(table) == ["*Oda is asleep in the stern.*"]
    assert table.lead.requests == []

    await table.host.slash(table.channel, "swipe")
    assert story(table) == ["This is reply number 1."]
    await press(table.host, table.last_post(), "take", 0)
    await play(table, "mill")
    assert "asleep in the stern" in table.lead.last_prompt
    assert "adrift" not in table.lead.last_prompt


async def test_a_fare_is_charged_once_however_often_it_is_swiped(table):
    await table.start()
    table.scribe.will_say(gains("gold", 87), *[loses("gold", 10)] * 3, loses("gold", 25))
    await table.ada.send(table.channel, "I count my gold.")
    await table.ada.send(table.channel, "I pay in gold.")
    for _ in range(3):
        await table.ada.slash(table.channel, "swipe")
    assert "62" in await table.state()

    await press(table.ada, table.last_post(), "take", 0)
    assert "77" in await table.state()
    assert len(table.scribe.requests) == 5


async def test_a_hosts_correction_is_carried_over_to_other_takes(table):
    await table.start()
    await play(table, "mill")
    await table.host.slash(table.channel, "state", correct="time", to="Midwinter")
    await table.ada.slash(table.channel, "swipe")
    assert "Midwinter" in await table.state()
    assert "mill landing" not in await table.state()

    await press(table.ada, table.last_post(), "take", 0)
    assert "Midwinter" in await table.state()
    assert "mill landing" in await table.state()


async def test_only_a_host_or_the_turns_player_may_swipe(table):
    await table.start()
    await play(table, "mill")
    for command in ("swipe", "continue"):
        assert "Only a host" in said(await table.bob.slash(table.channel, command))
    assert story(table)[1:] == reached("mill")

    await table.host.slash(table.channel, "swipe")
    assert "Only a host" in said(await press(table.bob, table.last_post(), "take"))
    assert story(table)[1:] == ["This is reply number 1."]


async def test_a_double_click_on_new_pays_for_one_take(table):
    await table.start()
    await play(table, "mill")
    with overlapping(table.env):
        for _ in range(2):
            await press(table.ada, table.last_post(), "new")
    await table.env.settle()

    assert story(table)[1:] == ["This is reply number 1."]


async def test_stop_keeps_what_was_written_and_continue_finishes_it(table):
    await table.start()
    async with pausing(table, "Oda unties the boat. She", " is never heard from.") as reply:
        await table.ada.send(table.channel, "Cast off.")
        draft = await shows(table, "unties")
        assert "Only a host" in await answered(await press(table.bob, draft, "stop"))
        assert "being written" in await answered(await table.host.slash(table.channel, "rollback"))
        await press(table.ada, draft, "stop")
        await until(reply.ended.is_set)
    assert story(table)[1:] == ["Oda unties the boat. She"]
    assert "already ended" in said(await press(table.ada, draft, "stop"))

    table.lead.will_say("rows.")
    await press(table.ada, table.last_post(), "continue")
    assert story(table)[1:] == ["Oda unties the boat. She rows."]


async def test_stop_before_the_first_word_keeps_the_input(table):
    await table.start()
    async with pausing(table, after="Too late.") as reply:
        await table.ada.send(table.channel, "Cast off.")
        (placeholder,) = await until(lambda: offering(table, "stop"))
        await press(table.host, placeholder, "stop")
        await until(reply.ended.is_set)
    assert story(table) == [GREETING]

    await press(table.ada, table.last_post(), "retry")
    assert "Cast off." in latest_input(table)
    assert table.texts() == [GREETING, "This is reply number 1."]


async def test_continue_makes_one_longer_reply_and_the_short_one_stays_a_swipe_away(table):
    await table.start()
    await play(table, "mill")
    table.lead.will_say("Its wheel is still.")
    await table.ada.slash(table.channel, "continue")
    whole = "They reach the mill.\n\nIts wheel is still."
    assert story(table)[1:] == [whole]

    await press(table.ada, table.last_post(), "take", 0)
    assert story(table)[1:] == reached("mill")
    await press(table.ada, table.last_post(), "take", 1)
    await play(table, "weir")
    assert table.lead.requests[-1]["messages"][-2] == {"role": "assistant", "content": whole}


async def test_a_reply_cut_off_among_its_options_can_be_continued(table):
    await table.start()
    table.lead.will(Script("Well?\n<options>\nPay\nSwim\nSteal the b", finish="length"))
    await table.ada.send(table.channel, "Hello.")
    assert story(table)[1:] == ["Well?"]
    assert len(controls(table.last_post(), "option")) == 2

    table.lead.will_say("<options>\nPay\nSwim\nSteal the boat\n</options>")
    await press(table.ada, table.last_post(), "continue")
    assert story(table)[1:] == ["Well?"]
    assert any("Steal the boat" in label for label in labels(table.last_post()))


async def test_a_reply_repeated_word_for_word_is_pointed_out_to_players_and_model(table):
    await table.start()
    refrain = "Oda looks at the water for a long while, and says that the river gives nothing back."
    table.lead.will_say(refrain, "She rows.", "She rests.", refrain)
    for _ in range(4):
        await table.ada.send(table.channel, "Go on.")
    assert "repeat" in " ".join(labels(table.last_post())).lower()

    await table.ada.send(table.channel, "Go on.")
    assert "repeat" in latest_input(table).lower()
    assert "repeat" not in " ".join(labels(table.last_post())).lower()


async def test_the_more_menu_does_what_the_commands_do(table):
    await table.start()
    await play(table, "mill")
    ada = table.ada

    async def more(action: str):
        menu = (await press(ada, offering(table, "more")[0], "more")).followups[-1]
        assert menu.ephemeral
        return await press(ada, menu, action)

    await ada.submit_modal(await more("saveform"), {"name": "Millside"})
    assert "Millside" in said(await ada.slash(table.channel, "load", name="Mill"))
    await ada.submit_modal(await more("note"), {"note": "Add a heron"})
    assert "Add a heron" in latest_input(table)
    await more("continue")
    assert story(table)[1:] == ["This is reply number 1.\n\nThis is reply number 2."]
    await more("branch")
    assert story(table, *table.channel.threads) == story(table)[1:]
    await more("back")
    assert story(table) == [GREETING]
